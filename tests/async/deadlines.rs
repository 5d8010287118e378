//! Under a runner, a deadline counts from when it is set, however long the tick has taken so far.

use crate::support::{Jumping, ms};
use bt_runtime::prelude::*;
use futures_lite::future::block_on;
use std::rc::Rc;

type Clock = Rc<Jumping>;

/// Blocks for 250 ms.
#[action]
fn slow(clock: &Clock) {
    clock.now.set(clock.now() + ms(250));
}

macro_rules! deadlines {
    ($($nodes:tt)*) => {{
        bt! { tree Subject(clock: Clock) { $($nodes)* } }
        let clock = Clock::default();
        block_on(Subject::new().run_with(&mut clock.clone(), &*clock));
        clock.deadlines.take()
    }};
}

#[test]
fn a_pause_counts_from_the_end_of_the_iteration() {
    assert_eq!(deadlines!(retry(3, pause = 200ms) { slow; failure }), [450, 900]);
}

#[test]
fn a_wait_and_a_timeout_count_from_their_entry() {
    assert_eq!(deadlines!(slow; wait(100ms)), [350]);
    assert_eq!(deadlines!(slow; timeout(100ms) { running }), [350]);
}

#[test]
fn so_they_do_inside_dyn() {
    bt! { tree Naps(clock: Clock) { slow; wait(100ms) } }
    assert_eq!(deadlines!(dyn (Box::new(Naps::new()))), [350]);
}

#[test]
fn a_polling_rate_counts_from_the_guards_entry() {
    assert_eq!(deadlines!(slow; guard(true, observer_abort = self, polling_rate = 60ms) { wait(100ms) }), [310, 350]);
}

#[test]
fn a_cooldown_counts_from_the_end_of_its_child() {
    bt! { tree Rests(clock: Clock) { cooldown(100ms) { slow } } }
    let (clock, mut tree) = (Clock::default(), Rests::new());
    assert!(block_on(tree.run_with(&mut clock.clone(), &*clock)).is_success());
    assert!(tree.tick(&mut clock.clone(), Time::from_millis(349)).is_failure());
    assert!(tree.tick(&mut clock.clone(), Time::from_millis(350)).is_success());
}
