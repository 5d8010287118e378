use super::Timer;
use super::driver::{Driver, Next};
use super::fairness::Turn;
use crate::{Outcome, Request, Time, Tree};
use core::fmt;
use core::future::Pending;
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;

// A named type rather than an `async fn`: the compiler cannot prove the opaque future of a trait's
// method `Send` once the tree's context or value has a lifetime in it, even `'static`.
pin_project_lite::pin_project! {
    /// A tree's run to its end, from [`Run`](super::Run). Each poll begins with a tick. Dropping it halts the tree.
    #[must_use = "the tree is not ticked until this is awaited"]
    pub struct RunFuture<'a, T, Cx: ?Sized, V, E, C, U = Pending<()>>
    where
        T: Tree<Cx, V, E>,
        T: ?Sized,
        C: Timer,
    {
        driver: Driver<'a, T, Cx, V, E>,
        #[pin]
        sleep: Option<C::Sleep>,
        // What `sleep` waits for.
        deadline: Option<Time>,
        timer: C,
        // Empty once it has ended.
        #[pin]
        until: Option<U>,
        turn: Turn,
    }
}

impl<'a, T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E, C: Timer> RunFuture<'a, T, Cx, V, E, C> {
    #[inline]
    pub(super) fn new(tree: &'a mut T, cx: &'a mut Cx, timer: C) -> Self {
        Self { driver: Driver::new(tree, cx), sleep: None, deadline: None, timer, until: None, turn: Turn::default() }
    }

    /// [Stops](Tree::stop) the run when `signal` ends, and goes on until its clean-up has ended too.
    ///
    /// The result then [`is_stopped`](Outcome::is_stopped). If `signal` is ready at once, nothing is started.
    #[inline]
    pub fn until<U: IntoFuture>(self, signal: U) -> RunFuture<'a, T, Cx, V, E, C, U::IntoFuture> {
        let Self { driver, timer, turn, .. } = self;
        RunFuture { driver, sleep: None, deadline: None, timer, until: Some(signal.into_future()), turn }
    }
}

impl<T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E, C: Timer, U> RunFuture<'_, T, Cx, V, E, C, U> {
    /// Sets the time between ticks while the tree polls something.
    ///
    /// With zero, it then only yields to the executor.
    #[inline]
    pub fn every(mut self, period: Duration) -> Self {
        self.driver.period = period;
        self
    }
}

impl<T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E, C: Timer, U: Future> Future for RunFuture<'_, T, Cx, V, E, C, U> {
    type Output = Outcome<V>;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Outcome<V>> {
        let mut this = self.project();
        if let Some(until) = this.until.as_mut().as_pin_mut()
            && this.turn.take(None, task.waker(), || until.poll(task)).is_ready()
        {
            this.until.set(None);
            this.driver.request = Request::Stop;
        }
        match this.driver.poll(&|| this.timer.now(), task.waker()) {
            Next::End(outcome) => {
                this.sleep.set(None);
                return Poll::Ready(outcome);
            }
            Next::Yield => task.waker().wake_by_ref(),
            Next::Sleep(deadline) => {
                if *this.deadline != deadline {
                    *this.deadline = deadline;
                    this.sleep.set(deadline.map(|deadline| this.timer.sleep_until(deadline)));
                }
                // If the time has come already, the tick still waits for the next poll, so others get a turn.
                if this.sleep.as_mut().as_pin_mut().is_some_and(|sleep| sleep.poll(task).is_ready()) {
                    *this.deadline = None;
                    this.sleep.set(None);
                    task.waker().wake_by_ref();
                }
            }
        }
        Poll::Pending
    }
}

impl<T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E, C: Timer, U> fmt::Debug for RunFuture<'_, T, Cx, V, E, C, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunFuture").field("deadline", &self.deadline).finish_non_exhaustive()
    }
}
