use bt_runtime::prelude::*;
use std::task::Waker;

#[action]
fn owned(_: &(), #[waker] _waker: Waker) {}

#[action]
async fn future(#[waker] _waker: &Waker) {}

#[control]
fn parent(_: &mut (), _: &mut impl Children<()>, #[waker] _waker: &Waker) {}

fn main() {}
