//! The state of an async action.

#[cfg(target_has_atomic = "ptr")]
mod relay;

use super::{Extras, Input};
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
    fn goes_without(&mut self, _: u8, _: bool) -> bool {
        true
    }

    fn is_asleep(&self, _: &Extras<'_>) -> bool {
        false
    }

    fn waker<'a>(&'a mut self, extras: &Extras<'a>) -> &'a core::task::Waker {
        extras.waker
    }
}

pub type SendFuture<T> = dyn Resume<T> + Send;
pub type LocalFuture<T> = dyn Resume<T>;

/// A future that has started.
pub trait Resume<T> {
    /// Polls it, unless it is asleep or others have their turn.
    fn resume(self: Pin<&mut Self>, extras: &Extras<'_>) -> Poll<Outcome<T>>;
}

pin_project_lite::pin_project! {
    /// A future, and what decides when it is polled. That is kept in its box, where it does not enlarge the tree.
    struct Started<F> {
        relaying: Relaying,
        turn: Turn,
        #[pin]
        future: F,
    }
}

impl<F> Started<F> {
    #[inline(always)]
    fn boxed(future: F) -> Pin<Box<Self>> {
        // With the room made first, the future is not copied on its way there.
        Box::write(Box::new_uninit(), Self { relaying: Relaying::default(), turn: Turn::default(), future }).into()
    }
}

impl<T, F: Future<Output = Outcome<T>>> Resume<T> for Started<F> {
    fn resume(self: Pin<&mut Self>, extras: &Extras<'_>) -> Poll<Outcome<T>> {
        let this = self.project();
        // Most polls are a runner's, of one of a few futures, with budget to spare.
        if let Some(exchange) = extras.exchange
            && let Some(round) = exchange.round
            && round.is_open()
            && this.relaying.goes_without(exchange.running_futures.get(), round.is_alone)
        {
            this.turn.end(Some(round), true, true);
            return this.future.poll(&mut Context::from_waker(extras.waker));
        }
        if this.relaying.is_asleep(extras) {
            Poll::Pending
        } else {
            take_turn(this.future, this.relaying, this.turn, extras)
        }
    }
}

#[inline(never)]
fn take_turn<T>(
    future: Pin<&mut dyn Future<Output = T>>,
    relaying: &mut Relaying,
    turn: &mut Turn,
    extras: &Extras<'_>,
) -> Poll<T> {
    let poll = || future.poll(&mut Context::from_waker(relaying.waker(extras)));
    turn.take(extras.exchange.and_then(|exchange| exchange.round), extras.waker, poll)
}

/// A boxed future, once the action has started. The wrapper makes a tree that holds one `Sync`.
pub struct Task<F: ?Sized>(Option<SyncWrapper<Pin<Box<F>>>>);

impl<F: ?Sized> Task<F> {
    /// Keeps the future and polls it for the first time.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn start<T>(&mut self, future: Pin<Box<F>>, input: &Input<'_>) -> Outcome<T>
    where
        F: Resume<T>,
    {
        self.0 = Some(SyncWrapper::new(future));
        self.resume(input).unwrap_or(Outcome::Running)
    }

    /// `None` if it has not started.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn resume<T>(&mut self, input: &Input<'_>) -> Option<Outcome<T>>
    where
        F: Resume<T>,
    {
        match self.0.as_mut()?.get_mut().as_mut().resume(input.extras) {
            Poll::Pending => {
                input.exchange.inspect(|exchange| exchange.running_futures.update(|count| count.saturating_add(1)));
                Some(Outcome::Running)
            }
            Poll::Ready(outcome) => {
                input.exchange.inspect(|exchange| exchange.future_ended.set(true));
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
pub fn send_future<T, F>(future: F) -> Pin<Box<SendFuture<T>>>
where
    F: Future<Output = Outcome<T>> + 'static,
    // rustc quotes the next line in its error.
    F: Send, // For a future that stays on one thread, write `#[action(local)]`.
{
    Started::boxed(future)
}

#[inline]
pub fn local_future<T>(future: impl Future<Output = Outcome<T>> + 'static) -> Pin<Box<LocalFuture<T>>> {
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
