//! A waker of a future's own, so that it is polled only when it has woken.

use crate::machine::Input;
use alloc::sync::Arc;
use alloc::task::Wake;
use core::sync::atomic::{AtomicBool, Ordering};
use core::task::Waker;

/// A relay takes an allocation, which pays only for a future that has this many running before it,
const MIN_SIBLINGS: u8 = 8;
/// or that has been polled this often.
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
    /// Whether polling would be in vain. A tick with no waker polls anyway, for futures that never wake.
    #[inline]
    pub fn is_asleep(&self, input: &Input<'_>) -> bool {
        let (Some((relay, _)), Some(outer)) = (&self.relay, input.given_waker()) else { return false };
        !relay.is_woken.load(Ordering::Acquire) && relay.outer.will_wake(outer)
    }

    /// The waker for a poll that is about to be made.
    #[inline]
    pub fn waker<'a>(&'a mut self, input: &Input<'a>, siblings: u8) -> &'a Waker {
        if let Some(outer) = input.given_waker() {
            if self.polls < MIN_POLLS && siblings < MIN_SIBLINGS {
                self.polls += 1;
            } else if self.relay.as_ref().is_none_or(|(relay, _)| !relay.outer.will_wake(outer)) {
                self.relay_to(outer);
            }
        }
        let Some((relay, waker)) = &self.relay else { return input.waker };
        relay.is_woken.swap(false, Ordering::Acquire);
        waker
    }

    #[cold]
    fn relay_to(&mut self, outer: &Waker) {
        let relay = Arc::new(Relay { is_woken: AtomicBool::new(false), outer: outer.clone() });
        *self = Self { relay: Some((Arc::clone(&relay), relay.into())), polls: MIN_POLLS };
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
