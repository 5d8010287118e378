//! A key that other tasks and threads write.

use super::same::Same;
use super::sleepers::Sleepers;
use super::{Key, Observable, Stamp};
use alloc::sync::Arc;
use core::task::Waker;
use core::{fmt, mem};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A key that other tasks and threads write. A write wakes each run that observes it.
///
/// A clone is another handle to the same key.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Work(stop: SharedKey<bool>) { guard(bb_key_equals(stop, false), observer_abort = self) { running } } }
///
/// let mut stop = SharedKey::new(false);
/// let button = stop.clone();
/// std::thread::spawn(move || button.set(true));
/// assert!(Work::new().run_blocking(&mut stop).is_failure());
/// ```
pub struct SharedKey<T>(Arc<Mutex<Shared<T>>>);

struct Shared<T> {
    /// Readers take this with them, so a condition may name one key twice, and holds up no writer.
    key: Arc<Key<T>>,
    sleepers: Sleepers,
}

impl<T> SharedKey<T> {
    /// A key that holds `value`.
    pub fn new(value: T) -> Self {
        Self::sharing(Key::new(value))
    }

    pub(crate) fn sharing(key: Key<T>) -> Self {
        Self(Arc::new(Mutex::new(Shared { key: Arc::new(key), sleepers: Sleepers::default() })))
    }

    /// A copy of the value.
    #[must_use]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.snapshot().value.clone()
    }

    /// Stores `value`, and signals unless it equals the old one, as [`Key::set`] does.
    pub fn set<How>(&self, value: T)
    where
        T: Same<How>,
    {
        self.write(|key| Key {
            changed: if key.value.is_same(&value) { key.changed.clone() } else { Default::default() },
            value,
        });
    }

    /// Stores what `change` makes of the value, with no other write in between, and always signals.
    ///
    /// The key is locked meanwhile, so `change` must not use it.
    pub fn update(&self, change: impl FnOnce(&T) -> T) {
        self.write(|key| Key::new(change(key)));
    }

    pub(crate) fn snapshot(&self) -> Arc<Key<T>> {
        Arc::clone(&self.lock().key)
    }

    /// The same, for a run that the next change has to wake.
    pub(crate) fn snapshot_for(&self, waker: Option<&Waker>) -> Arc<Key<T>> {
        waker.inspect(|waker| self.wake_on_change(waker));
        self.snapshot()
    }

    fn write(&self, next: impl FnOnce(&Key<T>) -> Key<T>) {
        let mut shared = self.lock();
        let next = next(&shared.key);
        let woken = (next.stamp() != shared.key.stamp()).then(|| mem::take(&mut shared.sleepers));
        // A destructor or a waker may use this key, so those run once it is unlocked.
        let _old = match Arc::get_mut(&mut shared.key) {
            Some(unread) => Ok(mem::replace(unread, next)),
            None => Err(mem::replace(&mut shared.key, Arc::new(next))),
        };
        drop(shared);
        woken.into_iter().for_each(Sleepers::wake);
    }

    /// A panic under the lock comes before any change, so the key is still whole.
    fn lock(&self) -> MutexGuard<'_, Shared<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Observable for SharedKey<T> {
    fn stamp(&self) -> Stamp {
        self.lock().key.stamp()
    }

    fn wake_on_change(&self, waker: &Waker) {
        let lapsed = self.lock().sleepers.add(waker);
        lapsed.wake();
    }

    fn needs_polling(&self) -> bool {
        false
    }
}

impl<T> Clone for SharedKey<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: Default> Default for SharedKey<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> From<T> for SharedKey<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

/// Compares the values.
impl<T: PartialEq> PartialEq for SharedKey<T> {
    fn eq(&self, other: &Self) -> bool {
        // Each lock is given back before the next is taken, since both may be one key.
        self.snapshot() == other.snapshot()
    }
}

impl<T: Eq> Eq for SharedKey<T> {}

impl<T: fmt::Display> fmt::Display for SharedKey<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for SharedKey<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}
