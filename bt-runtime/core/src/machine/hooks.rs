//! A leaf's `on_halt` and `on_exit`. What `on_halt` returns says whether it can take time.

use super::{Fallible, Maybe};
use crate::{Failure, Outcome, Wake};
use core::fmt;
use core::pin::Pin;
use core::task::{Context, Poll};

/// The outcome of a hook that has ended.
pub const DONE: Outcome = Outcome::Success(());

/// The outcome of a hook, in the type of its leaf's. Only "running" and an error mean anything.
#[inline]
#[must_use]
pub fn unvalued<V>(outcome: Outcome) -> Outcome<V> {
    match outcome {
        Outcome::Running => Outcome::Running,
        Outcome::Success(()) => Outcome::Failure(Failure::new()),
        Outcome::Failure(failure) => Outcome::Failure(failure),
    }
}

#[inline]
#[must_use]
pub fn hook_outcome<V>(result: Fallible<()>) -> Outcome<V> {
    Outcome::Failure(result.map_or_else(Failure::from, |()| Failure::new()))
}

/// What an `on_halt` has returned. Method lookup tells a future from what ends at once, and both from the rest.
pub struct Halting<T>(T);

#[inline(always)]
pub fn halting<T>(returned: T) -> Halting<T> {
    Halting(returned)
}

pub enum Hook<T, F> {
    Now(T),
    Later(F),
}

/// The future of a hook that returns none.
pub enum NoFuture {}

impl Future for NoFuture {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        match *self {}
    }
}

/// A [`Pace`] as a type, since a constant cannot call the hook.
pub struct Paced<const LINGERS: bool, const IS_FUTURE: bool>;

impl<F: Future> Halting<F> {
    #[inline(always)]
    pub fn __split(self) -> Hook<(), F> {
        Hook::Later(self.0)
    }

    pub fn __pace(self) -> Paced<true, true> {
        Paced
    }
}

pub trait IsNoFuture<T> {
    fn __split(self) -> Hook<T, NoFuture>;
}

impl<T> IsNoFuture<T> for Halting<T> {
    #[inline(always)]
    fn __split(self) -> Hook<T, NoFuture> {
        Hook::Now(self.0)
    }
}

pub trait EndsAtOnce: Sized {
    fn __pace(self) -> Paced<false, false> {
        Paced
    }
}

impl EndsAtOnce for Halting<()> {}
impl EndsAtOnce for Halting<bool> {}
impl<E> EndsAtOnce for Halting<Result<(), E>> {}

pub trait MayLinger {
    fn __pace(&self) -> Paced<true, false> {
        Paced
    }
}

impl<T> MayLinger for Halting<T> {}

/// How long an `on_halt` can take.
pub struct Pace {
    pub lingers: bool,
    pub is_future: bool,
}

impl Pace {
    pub const ANY: Self = Self { lingers: true, is_future: true };
}

pub const fn pace_of<Cx: ?Sized, S, const LINGERS: bool, const IS_FUTURE: bool>(
    _: &impl Fn(&mut Cx, &mut S) -> Paced<LINGERS, IS_FUTURE>,
) -> Pace {
    Pace { lingers: LINGERS, is_future: IS_FUTURE }
}

/// The state of a leaf with `on_halt`, and room for that hook's future if it may return one.
#[derive(Default)]
pub struct Hooked<S, Room> {
    pub own: S,
    room: Room,
}

impl<S, Room> Hooked<S, Room> {
    #[inline]
    pub fn clean_up<Task>(&mut self) -> Option<&mut Task>
    where
        Room: Maybe<Task>,
    {
        self.room.get_mut()
    }

    /// `Idle` while the hook's future runs.
    #[inline]
    pub fn wake_of_clean_up<Task>(&self, wake: fn(&Task) -> Wake) -> Option<Wake>
    where
        Room: Maybe<Task>,
    {
        self.room.get().map(wake).filter(|wake| *wake == Wake::Idle)
    }
}

impl<S, Room: Default> From<S> for Hooked<S, Room> {
    fn from(own: S) -> Self {
        Self { own, room: Room::default() }
    }
}

/// A future cannot be cloned, so a clone that is stopping calls the hook again.
impl<S: Clone, Room: Default> Clone for Hooked<S, Room> {
    fn clone(&self) -> Self {
        self.own.clone().into()
    }
}

impl<S: fmt::Debug, Room> fmt::Debug for Hooked<S, Room> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.own.fmt(f)
    }
}
