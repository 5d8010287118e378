//! A waker of a future's own, so that it is polled only when it has woken.

use crate::machine::Extras;
use alloc::sync::Arc;
use alloc::task::Wake;
use core::sync::atomic::{AtomicBool, Ordering};
use core::task::Waker;

/// A relay takes an allocation, which pays only for a future that has this many running before it,
const MIN_SIBLINGS: u8 = 8;
/// or that has been polled this often, and is not alone.
const MIN_POLLS: u8 = 3;

#[derive(Default)]
pub struct Relaying {
    relay: Option<(Arc<Relay>, Waker)>,
    polls: u8,
}

struct Relay {
    is_woken: AtomicBool,
    /// Never changed, so that no wake-up can go to an old one. Another outer waker gets another relay.
    outer: Waker,
}

impl Relaying {
    /// Whether this poll needs no relay. If so, it is counted.
    #[inline]
    pub fn goes_without(&mut self, siblings: u8, is_alone: bool) -> bool {
        let goes_without = self.relay.is_none() && siblings < MIN_SIBLINGS && (self.polls < MIN_POLLS || is_alone);
        if goes_without {
            self.polls = self.polls.saturating_add(1);
        }
        goes_without
    }

    /// Whether polling would be in vain. A tick with no waker polls anyway, for futures that never wake.
    #[inline]
    pub fn is_asleep(&self, extras: &Extras<'_>) -> bool {
        let (Some((relay, _)), Some(outer)) = (&self.relay, extras.given_waker()) else { return false };
        !relay.is_woken.load(Ordering::Acquire) && relay.outer.will_wake(outer)
    }

    /// The waker for a poll that is about to be made.
    #[inline]
    pub fn waker<'a>(&'a mut self, extras: &Extras<'a>) -> &'a Waker {
        if let (Some(outer), Some(exchange)) = (extras.given_waker(), extras.exchange)
            && !self.goes_without(exchange.running_futures.get(), false)
            && self.relay.as_ref().is_none_or(|(relay, _)| !relay.outer.will_wake(outer))
        {
            self.relay_to(outer);
        }
        let Some((relay, waker)) = &self.relay else { return extras.waker };
        relay.is_woken.swap(false, Ordering::Acquire);
        waker
    }

    #[cold]
    fn relay_to(&mut self, outer: &Waker) {
        let relay = Arc::new(Relay { is_woken: AtomicBool::new(false), outer: outer.clone() });
        self.relay = Some((Arc::clone(&relay), relay.into()));
    }
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.is_woken.store(true, Ordering::Release);
        self.outer.wake_by_ref();
    }
}
