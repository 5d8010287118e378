use bt_runtime::{Time, Timer};
use embassy_time::Instant;

/// Embassy's clock, for `run_with`.
pub struct EmbassyClock;

impl Timer for EmbassyClock {
    type Sleep = embassy_time::Timer;

    fn now(&self) -> Time {
        Time::from_micros(Instant::now().as_micros())
    }

    fn sleep_until(&self, deadline: Time) -> embassy_time::Timer {
        embassy_time::Timer::at(Instant::try_from_micros(deadline.as_nanos().div_ceil(1000)).unwrap_or(Instant::MAX))
    }
}
