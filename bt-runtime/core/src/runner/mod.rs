//! Ticking a tree until it ends, and sleeping in between.
//!
//! Where the OS is "unknown", as in a browser, reading `std`'s clocks panics. So all that reads them is left out there.

#[cfg(all(feature = "std", not(target_os = "unknown")))]
mod blocking;
#[cfg(all(feature = "std", not(target_os = "unknown")))]
mod clock;
mod driver;
pub(crate) mod fairness;
mod future;
mod scope;
#[cfg(all(feature = "std", not(target_os = "unknown")))]
mod suspend;
mod timer;
#[cfg(all(feature = "tokio", not(target_os = "unknown")))]
mod tokio;

#[cfg(all(feature = "tokio", not(target_os = "unknown")))]
pub use self::tokio::TokioTimer;
pub use future::RunFuture;
pub use scope::{AsyncBTreeRunner, BTreeRunner};
pub use timer::Timer;

use crate::Tree;
#[cfg(all(feature = "std", not(target_os = "unknown")))]
use {crate::Outcome, core::time::Duration};

/// Runs a tree to its end. Every [`Tree`] has these methods, `dyn Tree` included.
///
/// Between ticks the tree sleeps until a deadline comes or something wakes it. While it polls
/// something, it is also ticked once per period, which is 10 ms unless told otherwise.
///
/// A run that is under way is continued. The result is never [`Outcome::Running`](crate::Outcome::Running).
pub trait Run<Context: ?Sized, Value = (), Event = ()>: Tree<Context, Value, Event> {
    /// Runs on tokio's clock, so paused time works. Dropping the future halts the tree.
    ///
    /// ```
    /// # use bt_runtime::prelude::*;
    /// #[action]
    /// async fn double(n: u32) -> u32 { n * 2 }
    ///
    /// bt! { tree Answer(half: u32) -> u32 { wait(1ms); let n = double(*half); yield n } }
    ///
    /// # tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
    /// assert_eq!(Answer::new().run(&mut 21).await, Outcome::Success(42));
    /// # });
    /// ```
    ///
    /// # Panics
    ///
    /// If the tree has to sleep outside a tokio runtime that has time enabled.
    #[cfg(all(feature = "tokio", not(target_os = "unknown")))]
    #[inline]
    fn run<'a>(&'a mut self, cx: &'a mut Context) -> RunFuture<'a, Self, Context, Value, Event, TokioTimer> {
        self.run_with(cx, TokioTimer)
    }

    /// Runs on any executor, by the clock of `timer`. Dropping the future halts the tree.
    #[inline]
    fn run_with<'a, C: Timer>(
        &'a mut self,
        cx: &'a mut Context,
        timer: C,
    ) -> RunFuture<'a, Self, Context, Value, Event, C> {
        RunFuture::new(self, cx, timer)
    }

    /// Runs on this thread, with no executor. Async actions work, unless they need a particular runtime.
    ///
    /// ```
    /// # use bt_runtime::prelude::*;
    /// bt! { tree Count(n: u32) { repeat_n(3, pause = 1ms) { action(*n += 1) } } }
    ///
    /// let mut n = 0;
    /// assert!(Count::new().run_blocking(&mut n).is_success());
    /// assert_eq!(n, 3);
    /// ```
    #[cfg(all(feature = "std", not(target_os = "unknown")))]
    fn run_blocking(&mut self, cx: &mut Context) -> Outcome<Value> {
        self.run_blocking_every(cx, driver::DEFAULT_PERIOD)
    }

    /// [`Run::run_blocking`] with another period. The async forms have [`RunFuture::every`].
    #[cfg(all(feature = "std", not(target_os = "unknown")))]
    fn run_blocking_every(&mut self, cx: &mut Context, period: Duration) -> Outcome<Value> {
        let mut driver = driver::Driver::new(self, cx);
        driver.period = period;
        blocking::run(driver)
    }
}

impl<T: Tree<Context, Value, Event> + ?Sized, Context: ?Sized, Value, Event> Run<Context, Value, Event> for T {}
