use bt_runtime::prelude::*;

fn tidy(_: &mut u32) {}

fn slow(_: &mut u32) -> Status {
    Status::Running
}

// error
#[condition(on_exit = tidy)]
fn ready(_: &u32) -> bool {
    true
}

// error
#[action(on_exit = tidy)]
fn fire(_: &mut u32, #[state] _shots: &mut u8) {}

// error
#[action(on_exit = slow)]
fn walk(_: &mut u32) {}

// error
#[action(on_exit = tidy)]
async fn fetch() {}

#[condition]
fn pressed(_: &u32, #[event] key: Option<&char>) -> bool {
    key.is_some()
}

bt! {
    #[event(u8)]
    tree Sentry(hp: u32) {
        // error
        guard(pressed) { success }
    }
}

fn main() {}
