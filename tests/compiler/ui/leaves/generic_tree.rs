use bt_runtime::prelude::*;

trait Device {
    type Output;

    fn go(&mut self) -> Self::Output;
}

#[action]
fn next<D: Device>(device: &mut D) -> Option<D::Output> {
    Some(device.go())
}

#[action(value)]
fn sample<D: Device>(device: &mut D) -> D::Output {
    device.go()
}

bt! {
    tree Drive<D: Device>(device: D) {
        // error
        action(device.go());
        // error
        next;
        sample;
        action(device.go(););
        action(String::new())
    }
}

fn main() {}
