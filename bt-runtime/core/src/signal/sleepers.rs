//! The wakers of the runs that wait for a shared key.
//!
//! A waker does not say when its task has ended, and a key such as "shut down" outlives any number of tasks. So
//! whenever the set has doubled, the old wakers in it are woken and dropped. A run that still waits comes back.

use alloc::collections::BTreeMap;
use core::task::Waker;
use core::time::Duration;
use core::{mem, ptr};

const MIN_SWEPT: usize = 256;
/// Long enough for those that were woken to come back, so that they do not push each other out for ever.
const MIN_AGE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Sleepers {
    wakers: BTreeMap<[usize; 2], (Waker, Since)>,
    kept_by_last_sweep: usize,
}

impl Sleepers {
    /// Adds a waker, unless it is there. Returns those that have lapsed, to be woken.
    #[must_use]
    pub fn add(&mut self, waker: &Waker) -> Self {
        if self.wakers.contains_key(&identity(waker)) {
            return Self::default();
        }
        let waker = waker.clone();
        self.wakers.insert(identity(&waker), (waker, Since::now()));
        if self.wakers.len() < MIN_SWEPT.max(2 * self.kept_by_last_sweep) {
            return Self::default();
        }
        let lapsed;
        (lapsed, self.wakers) = mem::take(&mut self.wakers).into_iter().partition(|(_, (_, since))| since.is_old());
        self.kept_by_last_sweep = self.wakers.len();
        Self { wakers: lapsed, kept_by_last_sweep: 0 }
    }

    pub fn wake(self) {
        self.wakers.into_values().for_each(|(waker, _)| waker.wake());
    }
}

/// What [`Waker::will_wake`] compares.
fn identity(waker: &Waker) -> [usize; 2] {
    [waker.data().addr(), ptr::from_ref(waker.vtable()).addr()]
}

/// Empty where the OS is "unknown" and has no clock.
struct Since(Option<std::time::Instant>);

impl Since {
    fn now() -> Self {
        Self(cfg!(not(target_os = "unknown")).then(std::time::Instant::now))
    }

    fn is_old(&self) -> bool {
        self.0.is_some_and(|since| since.elapsed() >= MIN_AGE)
    }
}
