use bt_runtime::prelude::*;
use std::collections::HashMap;

type Reply = Result<u8, String>;

#[action]
fn next(_: &()) -> Option<Reply> {
    None
}

#[action]
fn poll_all(_: &()) -> (Status, HashMap<u8, Reply>) {
    (Status::Success, HashMap::new())
}

#[action]
fn key(#[event] _: Option<&()>) -> Option<Status> {
    None
}

fn send() -> Reply {
    Ok(1)
}

bt! {
    tree Sync(cx: ()) {
        // error
        next;
        // error
        poll_all;
        // error
        key;
        // error
        action((send(), 1, send()));
        let _reply = next;
        action((1, "plain data", [false]))
    }
}

fn main() {}
