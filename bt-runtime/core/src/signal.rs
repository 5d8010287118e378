//! Values that tell observers when they may have changed.
//!
//! No change is pushed to a tree. A source has a [`Stamp`] that changes with it, and an observer
//! compares that with the stamp it saw last. So any number of trees can watch one source, and a
//! source that is replaced or swapped is noticed like one that is written to.

use core::fmt;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::Ordering;
use core::task::Waker;

// Emulating 64-bit atomics takes a spin lock, on which a write to a key in an interrupt could deadlock.
#[cfg(all(target_has_atomic = "32", not(target_has_atomic = "64")))]
use core::sync::atomic::AtomicU32 as Counter;
#[cfg(target_has_atomic = "64")]
use core::sync::atomic::AtomicU64 as Counter;
#[cfg(not(target_has_atomic = "32"))]
use portable_atomic::AtomicU32 as Counter;

#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod loading;
mod same;
#[cfg(feature = "std")]
mod shared;
#[cfg(feature = "std")]
mod sleepers;

#[cfg(feature = "std")]
pub use shared::SharedKey;

/// A source that a guard can `observe`.
///
/// ```
/// # use bt_runtime::prelude::*;
/// struct Door { open: bool }
///
/// impl Observable for Door {
///     fn stamp(&self) -> Stamp { Stamp::new(self.open.into()) }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be observed",
    label = "not a `Key` or a `Signal`",
    note = "wrap the field as `Key<{Self}>`, or implement `Observable` for it"
)]
pub trait Observable {
    /// A stamp that differs from the last one whenever the source may have changed, or another
    /// source has taken its place.
    fn stamp(&self) -> Stamp;

    /// Takes a waker to wake at the next change. In a tick that has a waker, this is called just before
    /// an observer reads the stamp, or a `#[condition]` that lists the source is evaluated. By default the waker is ignored.
    #[inline]
    fn wake_on_change(&self, waker: &Waker) {
        let _ = waker;
    }

    /// Whether a runner has to look at it once per period, which it does by default.
    ///
    /// Say no if each change wakes the waker, or if it changes only through `&mut self`.
    #[inline]
    fn needs_polling(&self) -> bool {
        true
    }

    /// Whether that answer holds even if it is reached through a call, which might give another source at any time.
    ///
    /// Say yes only if whoever ticks the tree tracks all that such a call reads, as the Bevy plugin does.
    #[inline]
    fn is_tracked(&self) -> bool {
        false
    }
}

macro_rules! observable_behind {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Observable + ?Sized> Observable for $pointer {
            #[inline]
            fn stamp(&self) -> Stamp {
                T::stamp(self)
            }

            #[inline]
            fn wake_on_change(&self, waker: &Waker) {
                T::wake_on_change(self, waker);
            }

            #[inline]
            fn needs_polling(&self) -> bool {
                T::needs_polling(self)
            }

            #[inline]
            fn is_tracked(&self) -> bool {
                T::is_tracked(self)
            }
        }
    )*};
}

observable_behind!(&T, &mut T);
#[cfg(feature = "alloc")]
observable_behind!(alloc::boxed::Box<T>, alloc::rc::Rc<T>);
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
observable_behind!(alloc::sync::Arc<T>);

/// The version of an [`Observable`]. Only equality matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(pub(crate) u64);

impl Stamp {
    /// What an observer holds before its first look; no source has it.
    pub(crate) const UNKNOWN: Self = Self(u64::MAX);

    /// A stamp from a version number of your own, in `0..u64::MAX`.
    #[inline]
    #[must_use]
    pub const fn new(version: u64) -> Self {
        Self(if version == u64::MAX { version - 1 } else { version })
    }

    /// A stamp that no key, signal or earlier call has had.
    #[inline]
    #[must_use]
    pub fn unique() -> Self {
        Self(next_version())
    }
}

const BLOCK: u64 = if cfg!(feature = "std") { 1 << 16 } else { 1 };

/// The first of `BLOCK` versions that nobody else gets.
#[inline]
fn reserve_block() -> u64 {
    static NEXT: Counter = Counter::new(1);
    #[allow(clippy::useless_conversion, reason = "the counter is narrower on some targets")]
    u64::from(NEXT.fetch_add(1, Ordering::Relaxed)).wrapping_mul(BLOCK)
}

/// Each thread counts through a block of its own, which keeps writers off the shared counter.
#[cfg(feature = "std")]
#[inline]
fn next_version() -> u64 {
    std::thread_local!(static NEXT: core::cell::Cell<u64> = const { core::cell::Cell::new(0) });
    NEXT.with(|next| {
        let is_spent = next.get().is_multiple_of(BLOCK);
        #[cfg(feature = "serde")]
        let is_spent = is_spent || loading::is_stale(next.get());
        let version = if is_spent { reserve_block() } else { next.get() };
        next.set(version + 1);
        version
    })
}

#[cfg(not(feature = "std"))]
use reserve_block as next_version;

/// An event with no value, which guards can observe.
#[derive(Clone)]
pub struct Signal(Stamp);

impl Signal {
    /// A signal that differs from all others.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self(Stamp::unique())
    }

    /// Makes each guard that observes it look again.
    #[inline]
    pub fn emit(&mut self) {
        *self = Self::new();
    }
}

impl Observable for Signal {
    #[inline]
    fn stamp(&self) -> Stamp {
        self.0
    }

    #[inline]
    fn needs_polling(&self) -> bool {
        false
    }
}

impl Default for Signal {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Signal {
    /// Signals hold no value, so they do not make the contexts that have them unequal.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Signal {}

impl fmt::Debug for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Signal")
    }
}

/// A context field that signals when it is written to.
///
/// It reports writes to itself, not to a `Cell` or a lock inside it.
///
/// ```
/// # use bt_runtime::prelude::*;
/// let mut hp = Key::new(100);
/// let before = hp.stamp();
/// hp.set(100);
/// assert_eq!(hp.stamp(), before);
/// *hp -= 30;
/// assert_ne!(hp.stamp(), before);
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Key<T> {
    value: T,
    changed: Signal,
}

impl<T> Key<T> {
    /// A key that holds `value`.
    pub fn new(value: T) -> Self {
        Self { value, changed: Signal::new() }
    }

    /// Stores `value`, and signals unless it equals the old one. `Weak`s are equal if they point at one thing.
    #[inline]
    pub fn set<How>(&mut self, value: T)
    where
        T: same::Same<How>,
    {
        if !self.value.is_same(&value) {
            self.changed.emit();
        }
        self.value = value;
    }

    /// The value.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> Observable for Key<T> {
    #[inline]
    fn stamp(&self) -> Stamp {
        self.changed.stamp()
    }

    #[inline]
    fn needs_polling(&self) -> bool {
        false
    }
}

impl<T> Deref for Key<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Key<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.changed.emit();
        &mut self.value
    }
}

impl<T> From<T> for Key<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: fmt::Debug> fmt::Debug for Key<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: fmt::Display> fmt::Display for Key<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// What `bb_key_exists` asks of a key's value.
#[diagnostic::on_unimplemented(
    message = "`bb_key_exists` cannot tell whether a `{Self}` exists",
    note = "it works on a `Key` of an `Option` or a `Weak`; implement `Exists` for a handle of your own"
)]
pub trait Exists {
    /// Whether the answer can change with no write to the key, as a `Weak`'s can. Such a key is
    /// polled; set this to `false` to have it evaluated only on a signal.
    const CAN_EXPIRE: bool = true;

    /// Whether there is something behind the handle.
    fn exists(&self) -> bool;
}

impl<T> Exists for Option<T> {
    const CAN_EXPIRE: bool = false;

    #[inline]
    fn exists(&self) -> bool {
        self.is_some()
    }
}

#[cfg(feature = "alloc")]
impl<T: ?Sized> Exists for alloc::rc::Weak<T> {
    fn exists(&self) -> bool {
        self.strong_count() > 0
    }
}

#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
impl<T: ?Sized> Exists for alloc::sync::Weak<T> {
    fn exists(&self) -> bool {
        self.strong_count() > 0
    }
}
