//! The state of an async action.

#[cfg(target_has_atomic = "ptr")]
mod relay;

use super::Input;
use crate::runner::fairness::Turn;
use crate::{Outcome, Wake};
use alloc::boxed::Box;
use core::fmt;
use core::pin::Pin;
use core::task::{Context, Poll};
#[cfg(target_has_atomic = "ptr")]
use relay::Relaying;
use sync_wrapper::SyncWrapper;

/// Without compare-and-swap there is no `Arc` to make a waker of, so each tick polls every future.
#[cfg(not(target_has_atomic = "ptr"))]
#[derive(Default)]
struct Relaying {}

#[cfg(not(target_has_atomic = "ptr"))]
impl Relaying {
    fn is_asleep(&self, _: &Input<'_>) -> bool {
        false
    }

    fn waker<'a>(&'a mut self, input: &Input<'a>, _: u8) -> &'a core::task::Waker {
        input.waker
    }
}

pub type SendFuture<T> = dyn Future<Output = Outcome<T>> + Send;
pub type LocalFuture<T> = dyn Future<Output = Outcome<T>>;

pin_project_lite::pin_project! {
    /// A future, and what decides when it is polled. That is kept in its box, where it does not enlarge the tree.
    pub struct Started<F: ?Sized> {
        relaying: Relaying,
        turn: Turn,
        #[pin]
        future: F,
    }
}

impl<F> Started<F> {
    #[inline]
    pub fn boxed(future: F) -> Pin<Box<Self>> {
        Box::pin(Self { relaying: Relaying::default(), turn: Turn::default(), future })
    }
}

impl<F: Future + ?Sized> Started<F> {
    #[inline]
    fn poll(self: Pin<&mut Self>, input: &Input<'_>) -> Poll<F::Output> {
        let this = self.project();
        let siblings = input.exchange.map_or(0, |exchange| exchange.running_futures.get());
        let answer = if this.relaying.is_asleep(input) {
            Poll::Pending
        } else {
            let poll = || this.future.poll(&mut Context::from_waker(this.relaying.waker(input, siblings)));
            this.turn.take(input.exchange.and_then(|exchange| exchange.round), input.waker, poll)
        };
        match (input.exchange, &answer) {
            (Some(exchange), Poll::Pending) => exchange.running_futures.set(siblings.saturating_add(1)),
            (Some(exchange), Poll::Ready(_)) => exchange.future_ended.set(true),
            (None, _) => {}
        }
        answer
    }
}

/// A boxed future, once the action has started. The wrapper makes a tree that holds one `Sync`.
pub struct Task<F: ?Sized>(Option<SyncWrapper<Pin<Box<Started<F>>>>>);

impl<T, F: Future<Output = Outcome<T>> + ?Sized> Task<F> {
    /// Keeps the future and polls it for the first time.
    #[inline]
    pub fn start(&mut self, future: Pin<Box<Started<F>>>, input: &Input<'_>) -> Outcome<T> {
        self.0 = Some(SyncWrapper::new(future));
        self.resume(input).unwrap_or(Outcome::Running)
    }

    /// `None` if it has not started.
    #[inline]
    pub fn resume(&mut self, input: &Input<'_>) -> Option<Outcome<T>> {
        match self.0.as_mut()?.get_mut().as_mut().poll(input) {
            Poll::Pending => Some(Outcome::Running),
            Poll::Ready(outcome) => {
                // If the future's own answer is "running", the next tick calls the action afresh.
                self.0 = None;
                Some(outcome)
            }
        }
    }

    #[inline]
    #[must_use]
    pub fn wake(&self) -> Wake {
        if self.0.is_some() { Wake::Idle } else { Wake::NextTick }
    }
}

#[inline]
pub fn send_future<T, F>(future: F) -> Pin<Box<Started<SendFuture<T>>>>
where
    F: Future<Output = Outcome<T>> + 'static,
    // rustc quotes the next line in its error.
    F: Send, // For a future that stays on one thread, write `#[action(local)]`.
{
    Started::boxed(future)
}

#[inline]
pub fn local_future<T>(future: impl Future<Output = Outcome<T>> + 'static) -> Pin<Box<Started<LocalFuture<T>>>> {
    Started::boxed(future)
}

impl<F: ?Sized> Default for Task<F> {
    #[inline]
    fn default() -> Self {
        Self(None)
    }
}

impl<F: ?Sized> fmt::Debug for Task<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<future>")
    }
}
