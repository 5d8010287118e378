//! Asks a type what it can do. An inherent constant wins over a trait's, but only where its impl applies.

use super::saving::Codec;
use super::slot::{Slot, Stored, known, put, typed};
use super::{Fields, Shape, Ty, Types};
use crate::expressions::Arguments;
use bt_core::machine::{self, AnyKey, Fallible, IsKey, Signals};
use bt_core::{Exists, Observable, Stamp};
use std::any::Any;
use std::cmp::Ordering;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;
use std::task::Waker;

pub type Duplicate = fn(&dyn Any, &mut dyn Slot);
pub type ReadSignal = fn(&dyn Any, Option<&Waker>) -> Signals<[Stamp; 1]>;
pub type Follow = fn(&dyn Any) -> &dyn Any;
pub type Part = fn(&dyn Any, usize) -> &dyn Any;
type Compare<Answer> = fn(&dyn Any, &dyn Any) -> Answer;
type Temporary = fn(&mut dyn FnMut(&mut dyn Slot));
type Build = fn(usize, &Arguments<'_>, &dyn Fields, &mut dyn Slot) -> Fallible<()>;
type Find = fn(&mut Types) -> Ty;

#[derive(Clone, Copy)]
pub struct Structure {
    pub shape: fn(&mut Types) -> Shape,
    pub variant: fn(&dyn Any) -> usize,
    pub part: Part,
    pub build: Build,
    pub split: fn(&mut dyn Slot, &mut [Stored]),
}

type ReadKey = fn(&dyn Any, &machine::Input<'_>, &mut dyn FnMut(&dyn Any));

#[derive(Clone, Copy)]
pub struct KeyAccess {
    pub value: Find,
    pub read: ReadKey,
    pub signal: ReadSignal,
}

#[derive(Clone, Copy)]
pub struct Existence {
    pub exists: fn(&dyn Any) -> bool,
    pub can_expire: bool,
}

pub struct Has<T: ?Sized>(PhantomData<T>);

macro_rules! abilities {
    ($($field:ident, $constant:ident: $ty:ty, if [$($bounds:tt)*] = $value:expr;)*) => {
        #[derive(Clone, Copy, Default)]
        pub struct Abilities { $(pub $field: Option<$ty>,)* pub codec: Option<Codec> }

        pub trait Lacks<T: ?Sized> {
            $(const $constant: Option<$ty> = None;)*

            /// Only with the feature `serde` does a type have these.
            const CODEC: Option<Codec> = None;
            const SLOT_CODEC: Option<Codec> = None;

            /// How a leaf that takes a `&T` finds that in a value.
            const BORROW: Option<fn(&dyn Any) -> &T> = None;

            fn any(_: &T) -> &dyn Any {
                &()
            }
        }

        $(impl<T: Any + $($bounds)*> Has<T> { pub const $constant: Option<$ty> = Some($value); })*
    };
}

impl<T: ?Sized> Lacks<T> for Has<T> {}

abilities! {
    temporary, TEMPORARY: Temporary, if [] = |with| with(&mut None::<T>);
    stored, STORED: fn() -> Stored, if [Send + Sync] = || Box::new(None::<T>);
    copy, COPY: Duplicate, if [Copy] = |value, out| put(out, *known::<T>(value));
    clone, CLONE: Duplicate, if [Clone] = |value, out| put(out, known::<T>(value).clone());
    equals, EQUALS: Compare<bool>, if [PartialEq] = |left, right| known::<T>(left) == known::<T>(right);
    order, ORDER: Compare<Option<Ordering>>, if [PartialOrd] = |left, right| known::<T>(left).partial_cmp(known(right));
    debug, DEBUG: fn(&dyn Any) -> &dyn Debug, if [Debug] = |value| known::<T>(value);
    signal, SIGNAL: ReadSignal, if [Observable] = |source, waker| machine::signal(known::<T>(source), waker);
    existence, EXISTENCE: Existence, if [Exists] = Existence {
        exists: |value| known::<T>(value).exists(),
        can_expire: T::CAN_EXPIRE,
    };
    pointer, POINTER: (Find, Follow), if [Deref<Target: Any + Sized>] =
        (Types::of::<T::Target>, |pointer| &**known::<T>(pointer));
    key, KEY: KeyAccess, if [IsKey<Source: AnyKey<Value: Any>>] = KeyAccess {
        value: Types::of::<<T::Source as AnyKey>::Value>,
        read: |key, input, with| with(&**known::<T>(key).source().read(input)),
        signal: |key, waker| machine::signal(known::<T>(key).source(), waker),
    };
    structure, STRUCTURE: Structure, if [Fields] = Structure {
        shape: T::shape,
        variant: |value| known::<T>(value).variant(),
        part: |value, index| known::<T>(value).part(index),
        build: |variant, parts, cx, out| T::build(variant, parts, cx).map(|value| put(out, value)),
        split: |whole, parts| machine::taken(typed::<T>(whole)).split(parts),
    };
}

impl<T: Any> Has<T> {
    pub const BORROW: Option<fn(&dyn Any) -> &T> = Some(known);

    pub fn any(value: &T) -> &dyn Any {
        value
    }
}

impl Has<str> {
    pub const BORROW: Option<fn(&dyn Any) -> &str> = Some(text);
}

impl<T: Any> Has<[T]> {
    pub const BORROW: Option<fn(&dyn Any) -> &[T]> = Some(|items| known::<Vec<T>>(items));
}

/// What is in a `String` or a `&'static str`.
#[inline]
pub fn text(value: &dyn Any) -> &str {
    value.downcast_ref::<String>().map_or_else(|| *known::<&str>(value), String::as_str)
}

/// Adds a type to `$types`, with all that it can do. Files may call it `$alias` too.
#[doc(hidden)]
#[macro_export]
macro_rules! __describe {
    ($types:expr, $ty:ty, $alias:expr) => {{
        use $crate::__private::{Has, Lacks as _};
        let abilities = $crate::__private::Abilities {
            temporary: Has::<$ty>::TEMPORARY,
            stored: Has::<$ty>::STORED,
            copy: Has::<$ty>::COPY,
            clone: Has::<$ty>::CLONE,
            equals: Has::<$ty>::EQUALS,
            order: Has::<$ty>::ORDER,
            debug: Has::<$ty>::DEBUG,
            signal: Has::<$ty>::SIGNAL,
            existence: Has::<$ty>::EXISTENCE,
            pointer: Has::<$ty>::POINTER,
            key: Has::<$ty>::KEY,
            structure: Has::<$ty>::STRUCTURE,
            codec: Has::<$ty>::CODEC,
        };
        $types.describe::<$ty>(abilities, $alias)
    }};
}
