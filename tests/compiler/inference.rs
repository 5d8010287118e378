//! The wrappers that word errors about durations and conditions leave correct code as it is.

use bt_runtime::prelude::*;
use std::cell::RefCell;

#[test]
fn a_duration_may_be_inferred() {
    struct Frames(u32);
    impl From<Frames> for Duration {
        fn from(frames: Frames) -> Self {
            Self::from_millis(16) * frames.0
        }
    }
    bt! { tree Nap(frames: u32) { wait(Default::default()); wait(Frames(*frames).into()) } }
    let mut nap = Nap::new();
    nap.tick(&mut 2, Time::ZERO);
    assert_eq!(nap.next_wake(&2), Wake::At(Time::from_millis(32)));
}

#[test]
fn a_condition_calls_methods_on_a_reference_to_the_context() {
    bt! {
        tree Check(lists: Vec<RefCell<Vec<u8>>>) {
            condition(lists.into_iter().count() == 1);
            condition(lists[0].borrow_mut().pop() == Some(7));
            condition([vec![1]].into_iter().any(|mut lists| lists.pop().is_some()));
            guard(let Some(length): Option<usize> = lists.first().map(|list| list.borrow().len())) { condition(length == 0) }
        }
    }
    assert!(Check::new().tick(&mut vec![RefCell::new(vec![7])], Time::ZERO).is_success());
}
