use crate::Time;

/// An executor's clock, for [`Run::run_with`](super::Run::run_with).
///
/// With `std`, [`Time`] converts to and from `Instant`, so each method is usually one line:
///
/// ```
/// # use bt_runtime::prelude::*;
/// # use std::time::Instant;
/// struct WallClock;
///
/// impl Timer for WallClock {
///     type Sleep = tokio::time::Sleep;
///
///     fn now(&self) -> Time { Instant::now().into() }
///
///     fn sleep_until(&self, deadline: Time) -> Self::Sleep {
///         tokio::time::sleep_until(Instant::from(deadline).into())
///     }
/// }
/// ```
pub trait Timer {
    /// What [`Timer::sleep_until`] returns. Its output is ignored.
    type Sleep: Future;

    /// The time now. Cooldowns outlive a run, so keep to one epoch for all the runs of a tree.
    fn now(&self) -> Time;

    /// A future that ends when [`Timer::now`] has reached `deadline`. Ending early only costs a tick.
    fn sleep_until(&self, deadline: Time) -> Self::Sleep;
}

impl<T: Timer + ?Sized> Timer for &T {
    type Sleep = T::Sleep;

    #[inline]
    fn now(&self) -> Time {
        T::now(self)
    }

    #[inline]
    fn sleep_until(&self, deadline: Time) -> T::Sleep {
        T::sleep_until(self, deadline)
    }
}
