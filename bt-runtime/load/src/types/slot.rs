//! Room for one value whose type is known only once a file is loaded.

use bt_core::machine::corrupt;
use std::any::Any;

/// An `Option<T>`.
pub trait Slot: Any {
    fn get(&self) -> Option<&dyn Any>;
    fn get_mut(&mut self) -> Option<&mut dyn Any>;
    fn clear(&mut self);
    /// Empties another of the same type into this one.
    fn take_from(&mut self, other: &mut dyn Slot);
}

/// One that a tree keeps between ticks.
pub type Stored = Box<dyn Slot + Send + Sync>;

impl<T: Any> Slot for Option<T> {
    fn get(&self) -> Option<&dyn Any> {
        self.as_ref().map(|value| value as _)
    }

    fn get_mut(&mut self) -> Option<&mut dyn Any> {
        self.as_mut().map(|value| value as _)
    }

    fn clear(&mut self) {
        drop(self.take());
    }

    fn take_from(&mut self, other: &mut dyn Slot) {
        *self = typed(other).take();
    }
}

pub fn typed<T: Any>(slot: &mut dyn Slot) -> &mut Option<T> {
    (slot as &mut dyn Any).downcast_mut().unwrap_or_else(|| corrupt())
}

pub fn put<T: Any>(slot: &mut dyn Slot, value: T) {
    *typed(slot) = Some(value);
}

/// The value in a slot that is known to be full.
#[inline]
pub fn held(slot: &dyn Slot) -> &dyn Any {
    slot.get().unwrap_or_else(|| corrupt())
}

/// A value whose type has been checked on loading.
#[inline]
pub fn known<T: Any>(value: &dyn Any) -> &T {
    value.downcast_ref().unwrap_or_else(|| corrupt())
}
