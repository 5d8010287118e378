//! The state of an async action.

use super::Input;
use crate::{Outcome, Wake};
use alloc::boxed::Box;
use core::fmt;
use core::pin::Pin;
use core::task::{Context, Poll};
use sync_wrapper::SyncWrapper;

pub type SendFuture<T> = dyn Future<Output = Outcome<T>> + Send;
pub type LocalFuture<T> = dyn Future<Output = Outcome<T>>;

/// A boxed future, once the action has started. The wrapper makes a tree that holds one `Sync`.
pub struct Task<F: ?Sized>(Option<SyncWrapper<Pin<Box<F>>>>);

impl<T, F: Future<Output = Outcome<T>> + ?Sized> Task<F> {
    /// Keeps the future and polls it for the first time.
    #[inline]
    pub fn start(&mut self, future: Pin<Box<F>>, input: &Input<'_>) -> Outcome<T> {
        self.0 = Some(SyncWrapper::new(future));
        self.resume(input).unwrap_or(Outcome::Running)
    }

    /// `None` if it has not started.
    #[inline]
    pub fn resume(&mut self, input: &Input<'_>) -> Option<Outcome<T>> {
        match self.0.as_mut()?.get_mut().as_mut().poll(&mut Context::from_waker(input.waker)) {
            Poll::Pending => Some(Outcome::Running),
            Poll::Ready(outcome) => {
                // If the future's own answer is "running", the next tick calls the action afresh.
                self.0 = None;
                input.exchange.inspect(|exchange| exchange.future_ended.set(true));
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
pub fn send_future<T, F>(future: F) -> Pin<Box<SendFuture<T>>>
where
    F: Future<Output = Outcome<T>> + 'static,
    // rustc quotes the next line in its error.
    F: Send, // For a future that stays on one thread, write `#[action(local)]`.
{
    Box::pin(future)
}

#[inline]
pub fn local_future<T>(future: impl Future<Output = Outcome<T>> + 'static) -> Pin<Box<LocalFuture<T>>> {
    Box::pin(future)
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
