use bt_runtime::prelude::*;

#[action]
fn aim(_: &()) -> Status {
    Status::Running
}

bt! {
    tree Attack(cx: ()) {
        sequence(reactive) {
            // error
            aim;
            // error
            wait(1s);
            running
        }
    }
}

fn main() {}
