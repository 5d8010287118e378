//! The parts of a machine that hold nothing of the user's.

use crate::model::Plain;
use bt_core::machine::{self as rt, Maybe, Stage};
use bt_core::signal::loading::FIRED;
use bt_core::{Failure, Time};

/// Where a region stands. Its nodes are numbered as their own tree numbers them.
pub struct Position {
    pub node: u32,
    pub is_before: bool,
    pub halter: rt::Halter,
    pub held: Option<Failure>,
    /// The node that has to start afresh, or 0.
    pub renewal: u16,
}

/// A part of a machine that a snapshot has a copy of.
pub trait Piece {
    /// `None` if it has nothing to say.
    fn to_plain(&self) -> Option<Plain>;

    fn set(&mut self, plain: Plain);
}

macro_rules! pieces {
    ($($ty:ty as $variant:ident,)*) => {$(
        impl Piece for $ty {
            fn to_plain(&self) -> Option<Plain> {
                Some(Plain::$variant(self.clone()))
            }

            fn set(&mut self, plain: Plain) {
                if let Plain::$variant(value) = plain {
                    *self = value;
                }
            }
        }
    )*};
}

pieces! {
    Time as Time, u64 as Count, rt::Pause as Pause, rt::Beat as Beat, rt::Tally as Tally, rt::PollingRate as Poll,
    rt::RetryAfter as Retry,
}

impl Piece for Stage {
    fn to_plain(&self) -> Option<Plain> {
        (*self != Self::Running).then_some(Plain::Stage(*self))
    }

    fn set(&mut self, plain: Plain) {
        if let Plain::Stage(stage) = plain {
            *self = stage;
        }
    }
}

impl Piece for Option<Failure> {
    fn to_plain(&self) -> Option<Plain> {
        self.clone().map(Plain::Failure)
    }

    fn set(&mut self, plain: Plain) {
        if let Plain::Failure(failure) = plain {
            *self = Some(failure);
        }
    }
}

impl<const N: usize> Piece for rt::Order<N> {
    fn to_plain(&self) -> Option<Plain> {
        Some(Plain::Order(self.children[..usize::from(self.left)].iter().rev().copied().collect()))
    }

    fn set(&mut self, plain: Plain) {
        if let Plain::Order(untried) = plain {
            self.children.iter_mut().zip(untried.iter().rev()).for_each(|(slot, &child)| *slot = child);
            self.left = untried.len().min(N) as u16;
        }
    }
}

/// The snapshot of a guard with `retrigger`.
impl<S: rt::Stamps> Piece for rt::Seen<S> {
    fn to_plain(&self) -> Option<Plain> {
        self.0.find(&|stamp| stamp == FIRED).map(|_| Plain::Flag)
    }

    fn set(&mut self, _: Plain) {
        self.0 = S::filled(FIRED);
    }
}

impl<T: Piece> Piece for rt::Present<T> {
    fn to_plain(&self) -> Option<Plain> {
        self.get()?.to_plain()
    }

    fn set(&mut self, plain: Plain) {
        self.get_mut().into_iter().for_each(|piece| piece.set(plain.clone()));
    }
}

impl Piece for rt::Absent {
    fn to_plain(&self) -> Option<Plain> {
        None
    }

    fn set(&mut self, _: Plain) {}
}
