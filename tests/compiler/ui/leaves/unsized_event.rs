use bt_runtime::prelude::*;

#[action]
fn read(
    // error
    #[event] _: Option<&str>,
) {
}

bt! {
    // error
    #[event([u8])]
    tree Modem(cx: ()) { success }
}

fn main() {}
