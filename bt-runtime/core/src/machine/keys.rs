//! The built-in conditions on keys: `bb_key_exists`, `bb_key_equals` and `bb_key_greater`.

use super::{Input, Signals, signal};
use crate::{Exists, Key, Observable, Stamp};
use core::ops::Deref;
use core::task::Waker;
#[cfg(feature = "std")]
use {crate::SharedKey, alloc::sync::Arc};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Key`",
    note = "the `bb_key_` conditions observe a key: wrap the field as `Key<{Self}>`, or test it in plain Rust"
)]
pub trait IsKey {
    /// The key itself, behind any pointers.
    type Source: AnyKey;

    fn source(&self) -> &Self::Source;
}

/// A `Key` or a `SharedKey`.
pub trait AnyKey: Observable {
    type Value;

    /// The next write from outside wakes the run, even if whoever reads it is polled, and so reads no signals.
    fn read(&self, input: &Input<'_>) -> impl Deref<Target = Key<Self::Value>>;
}

impl<T> AnyKey for Key<T> {
    type Value = T;

    #[inline]
    fn read(&self, _: &Input<'_>) -> impl Deref<Target = Self> {
        self
    }
}

#[cfg(feature = "std")]
impl<T> AnyKey for SharedKey<T> {
    type Value = T;

    #[inline]
    fn read(&self, input: &Input<'_>) -> impl Deref<Target = Key<T>> {
        self.snapshot_for(input.given_waker())
    }
}

macro_rules! keys {
    ($key:ty) => {
        #[diagnostic::do_not_recommend]
        impl<T> IsKey for $key {
            type Source = Self;

            #[inline]
            fn source(&self) -> &Self {
                self
            }
        }
    };
}

keys!(Key<T>);
#[cfg(feature = "std")]
keys!(SharedKey<T>);

macro_rules! keys_behind {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<K: IsKey> IsKey for $pointer {
            type Source = K::Source;

            #[inline]
            fn source(&self) -> &K::Source {
                K::source(self)
            }
        }
    )*};
}

keys_behind!(&K, &mut K);
#[cfg(feature = "alloc")]
keys_behind!(alloc::boxed::Box<K>, alloc::rc::Rc<K>);
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
keys_behind!(alloc::sync::Arc<K>);

#[inline]
pub fn key<K: IsKey>(key: &K) -> &K::Source {
    key.source()
}

/// What `bb_key_exists` knows of a key. The test and the observer both get it from [`presence`], so a
/// value that is not [`Exists`] is reported once.
pub struct Presence<'a, K, T> {
    key: &'a K,
    test: fn(&T) -> bool,
    can_expire: bool,
}

#[inline]
pub fn presence<K: AnyKey<Value = T>, T: Exists>(key: &K) -> Presence<'_, K, T> {
    Presence { key, test: T::exists, can_expire: T::CAN_EXPIRE }
}

impl<K: AnyKey<Value = T>, T> Presence<'_, K, T> {
    #[inline]
    #[must_use]
    pub fn exists(&self, input: &Input<'_>) -> bool {
        (self.test)(&self.key.read(input))
    }

    /// A handle that can die with no write to its key is polled.
    #[inline]
    #[must_use]
    pub fn signal(&self, waker: Option<&Waker>) -> Signals<[Stamp; 1]> {
        Signals { complete: !self.can_expire, ..signal(self.key, waker) }
    }
}

/// `presence(key).__refined()`: a `Some` that holds a handle exists only while the handle does.
///
/// Lookup tries the inherent method, and then this on a value, a `&` and a `&mut`: the deepest handle first.
pub trait Refine<'a, K, T> {
    fn __refined(self) -> Presence<'a, K, T>;
}

impl<K, H: Exists> Presence<'_, K, Option<Option<Option<H>>>> {
    #[inline]
    #[must_use]
    pub fn __refined(self) -> Self {
        Self {
            test: |held| matches!(held, Some(Some(Some(handle))) if handle.exists()),
            can_expire: H::CAN_EXPIRE,
            ..self
        }
    }
}

impl<'a, K, H: Exists> Refine<'a, K, Option<Option<H>>> for Presence<'a, K, Option<Option<H>>> {
    #[inline]
    fn __refined(self) -> Self {
        Self { test: |held| matches!(held, Some(Some(handle)) if handle.exists()), can_expire: H::CAN_EXPIRE, ..self }
    }
}

impl<'a, K, H: Exists> Refine<'a, K, Option<H>> for &Presence<'a, K, Option<H>> {
    #[inline]
    fn __refined(self) -> Presence<'a, K, Option<H>> {
        Presence { key: self.key, test: |held| held.as_ref().is_some_and(H::exists), can_expire: H::CAN_EXPIRE }
    }
}

impl<'a, K, T> Refine<'a, K, T> for &mut Presence<'a, K, T> {
    #[inline]
    fn __refined(self) -> Presence<'a, K, T> {
        Presence { ..*self }
    }
}

/// A key's value, and what it is compared with: another key, a reference, or else a value.
/// `(&&&Operands(..)).__pair(..)` finds the first of those that fits.
pub struct Operands<'a, K, V>(pub &'a K, pub &'a V);

pub trait AgainstKey<'a, K> {
    type Other;

    fn __pair(&self, input: &Input<'_>) -> (&'a K, Self::Other);
}

impl<'a, K, T> AgainstKey<'a, K> for &&Operands<'a, K, Key<T>> {
    type Other = &'a T;

    #[inline]
    fn __pair(&self, _: &Input<'_>) -> (&'a K, &'a T) {
        (self.0, self.1)
    }
}

#[cfg(feature = "std")]
impl<'a, K, T> AgainstKey<'a, K> for &&Operands<'a, K, SharedKey<T>> {
    type Other = Snapshot<T>;

    #[inline]
    fn __pair(&self, input: &Input<'_>) -> (&'a K, Snapshot<T>) {
        (self.0, Snapshot(self.1.snapshot_for(input.given_waker())))
    }
}

/// The value that a shared key had.
#[cfg(feature = "std")]
pub struct Snapshot<T>(Arc<Key<T>>);

#[cfg(feature = "std")]
impl<T> Deref for Snapshot<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub trait AgainstReference<'a, K> {
    fn __pair(&self, input: &Input<'_>) -> (&'a K, &'a K);
}

impl<'a, K> AgainstReference<'a, K> for &Operands<'a, K, &K> {
    #[inline]
    fn __pair(&self, _: &Input<'_>) -> (&'a K, &'a K) {
        (self.0, self.1)
    }
}

pub trait AgainstValue<'a, K, V> {
    fn __pair(&self, input: &Input<'_>) -> (&'a K, &'a V);
}

impl<'a, K, V> AgainstValue<'a, K, V> for Operands<'a, K, V> {
    #[inline]
    fn __pair(&self, _: &Input<'_>) -> (&'a K, &'a V) {
        (self.0, self.1)
    }
}
