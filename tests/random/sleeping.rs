//! Checks that no wake-up is lost, be it that of a timer, a signal, a future, a clean-up or a run that has parked.

use crate::comparison::compare;
use crate::player::{Trace, play_by};
use crate::world::World;
use bt_runtime::{Time, Wake};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{self, Poll, Waker};
use test_model::scenario::{Call, Scenario};
use test_model::stage::Entry;
use test_model::syntax::Tree;

#[derive(Default)]
struct Woken(AtomicBool);

impl task::Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

/// Plays a scenario without the ticks that `next_wake` and the waker let it skip, and says how many those were.
/// The trace must be the `eager` one.
pub fn sleep_through<A>(
    (tree, scenario, eager): (&Tree, &Scenario, &Trace),
    mut agent: A,
    next_wake: impl Fn(&A, &mut World) -> Wake,
    make: impl Fn(&mut A, &mut World, Call, Option<&Waker>) -> Entry,
) -> Result<usize, String> {
    let (woken, mut skipped) = (Arc::new(Woken::default()), 0);
    let waker = Waker::from(woken.clone());
    let mut later_calls = eager.iter().skip(1).map(|record| record.call);
    let lazy = play_by(tree, scenario, |world, call| {
        let is_asleep = match (call, next_wake(&agent, world)) {
            (Call::Tick { event: None, .. }, Wake::Idle) => true,
            (Call::Tick { event: None, millis }, Wake::At(time)) => Time::from_millis(millis) < time,
            _ => false,
        };
        // `halt` is given no time, and so takes that of the last tick.
        let precedes_halt = later_calls.next().is_some_and(|next| next.millis().is_none());
        let may_skip = !woken.0.swap(false, Relaxed) && is_asleep && !precedes_halt;
        skipped += usize::from(may_skip);
        // The other calls take no waker.
        woken.0.store(!matches!(call, Call::Tick { event: None, .. }), Relaxed);
        if may_skip { Entry::Ticked(Poll::Pending) } else { make(&mut agent, world, call, Some(&waker)) }
    });
    compare(scenario, eager, &lazy).map(|()| skipped)
}
