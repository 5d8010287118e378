//! Asks whether a type implements a trait, mostly so that a [`check`](super::check) can word the answer.
//!
//! An inherent item wins over a trait's, but only where its impl applies.

use super::{Accepts, Compiled, Machine, Route};
use core::fmt::Debug;
use core::marker::PhantomData;

pub struct Is<T: ?Sized, U: ?Sized = ()>(PhantomData<T>, PhantomData<U>);

pub trait Otherwise {
    const CLONE: bool = false;
    const DEBUG: bool = false;
    const DEFAULT: bool = false;
    const TREE: bool = false;
    const ACCEPTING: bool = false;
    const ROUTED: bool = false;
    const CONTROL_FOR: bool = false;
    const SCRIPTS: bool = false;
    const OPTION: bool = false;
    const ARRAY_OF_ONE: bool = false;
    const TUPLE_LENGTH: Option<usize> = None;

    #[inline(always)]
    fn copied<T>(_: &T) -> Option<T> {
        None
    }
}

impl<T: ?Sized, U: ?Sized> Otherwise for Is<T, U> {}

/// A control node that can be given this context.
pub trait RunsIn<Cx: ?Sized> {}

impl<T: Clone> Is<T> {
    pub const CLONE: bool = true;
}

impl<T: Copy> Is<T> {
    #[inline(always)]
    pub fn copied(value: &T) -> Option<T> {
        Some(*value)
    }
}

impl<T: Debug + ?Sized> Is<T> {
    pub const DEBUG: bool = true;
}

impl<T: Default> Is<T> {
    pub const DEFAULT: bool = true;
}

impl<T: Compiled> Is<T> {
    pub const TREE: bool = true;
}

impl<T: Accepts<E>, E> Is<T, E> {
    pub const ACCEPTING: bool = true;
}

impl<R: Route<Cx>, S: Machine<R::Inner>, Cx: ?Sized> Is<(R, S), Cx> {
    pub const ROUTED: bool = true;
}

impl<T: RunsIn<Cx>, Cx: ?Sized> Is<T, Cx> {
    pub const CONTROL_FOR: bool = true;
}

impl<T> Is<Option<T>> {
    pub const OPTION: bool = true;
}

impl<T> Is<[T; 1]> {
    pub const ARRAY_OF_ONE: bool = true;
}

macro_rules! tuples {
    ($($length:literal: $($part:ident)*;)*) => {$(
        impl<$($part),*> Is<($($part,)*)> {
            pub const TUPLE_LENGTH: Option<usize> = Some($length);
        }
    )*};
}

tuples! { 0:; 1: A; 2: A B; 3: A B C; 4: A B C D; 5: A B C D E; 6: A B C D E F; 7: A B C D E F G; 8: A B C D E F G H; }
