use bt_runtime::prelude::*;

#[action]
async fn fetch() {}

#[control(children = 1)]
fn through<C>(cx: &mut C, children: &mut impl Children<C>) -> Status {
    children.tick(0, cx)
}

bt! {
    tree Nap(hp: u32) { wait(1s) }

    tree Sentry(hp: u32) {
        // error
        sequence(reactive) { Nap; success }
        // error
        sequence(reactive) { fetch; success }
        // error
        sequence(reactive) { through { success } success }
        // error
        sequence(reactive) { repeat_n(2) { success } success }
        // error
        sequence(reactive) { guard(*hp > 0) { wait_until(*hp > 1) } success }
        // error
        sequence(reactive) { parallel { success; running } success }
        // error
        sequence(reactive) { action(Status::Running); success }
        sequence(reactive) { action(*hp += 1); action(u8::try_from(*hp)); success }
    }
}

fn main() {}
