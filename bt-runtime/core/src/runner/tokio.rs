use super::{Timer, clock, suspend};
use crate::Time;
use tokio::time::{Instant, Sleep};

/// Tokio's clock, which [`Run::run`](super::Run::run) goes by.
#[derive(Clone, Copy, Debug, Default)]
pub struct TokioTimer;

impl Timer for TokioTimer {
    type Sleep = Sleep;

    #[inline]
    fn now(&self) -> Time {
        Instant::now().into_std().into()
    }

    #[inline]
    fn sleep_until(&self, deadline: Time) -> Sleep {
        // A run has just asked for the time, so the clocks need not be read again.
        tokio::time::sleep_until(Instant::from_std(clock::instant_at(deadline, suspend::last_nanos())))
    }
}
