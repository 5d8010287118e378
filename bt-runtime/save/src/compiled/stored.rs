//! The user's types that a tree stores, and the places that hold them.

use super::Source;
use crate::format::Read;
use alloc::boxed::Box;
use core::any::Any;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

#[diagnostic::on_unimplemented(
    message = "the tree cannot save what it stores here",
    label = "its type lacks `Serialize`",
    note = "parameters, bindings, items, `#[state]` and `#[memory]` of a tree that is saved need `Serialize`"
)]
pub trait Savable: Serialize {}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Savable for T {}

#[diagnostic::on_unimplemented(
    message = "the tree cannot load what it stores here",
    label = "its type lacks `Deserialize`",
    note = "parameters, bindings, items, `#[state]` and `#[memory]` of a tree that is loaded need `DeserializeOwned`"
)]
pub trait Loadable: DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned> Loadable for T {}

/// A place that may be empty. It is saved by being there or not, since JSON would read `Some(())` as `None`.
#[diagnostic::on_unimplemented(message = "this leaf's `#[memory]` cannot be saved: its type needs `Serialize`")]
pub trait SaveSlot {
    fn contents(&self) -> Option<&dyn erased_serde::Serialize>;
}

#[diagnostic::on_unimplemented(message = "this leaf's `#[memory]` cannot be loaded: its type needs `DeserializeOwned`")]
pub trait LoadSlot<'de>: Sized {
    fn filled(source: Source<'_, 'de>) -> Read<Self>;
}

impl<T: Savable> SaveSlot for Option<T> {
    fn contents(&self) -> Option<&dyn erased_serde::Serialize> {
        Some(self.as_ref()?)
    }
}

impl<'de, T: Loadable> LoadSlot<'de> for Option<T> {
    fn filled(source: Source<'_, 'de>) -> Read<Self> {
        source.value().map(Some)
    }
}

/// The memory of a leaf that has none.
impl SaveSlot for () {
    fn contents(&self) -> Option<&dyn erased_serde::Serialize> {
        None
    }
}

impl<'de> LoadSlot<'de> for () {
    fn filled(source: Source<'_, 'de>) -> Read<Self> {
        source.unknown()
    }
}

/// A slot that holds a value between ticks only while a race or a control node that has succeeded waits for clean-up.
/// That is rare, so its type need not be serializable. Method lookup finds out whether it is.
pub struct Passing<'a, T>(pub &'a Option<T>);

pub trait IsSavable<'a> {
    fn __contents(self) -> Option<&'a dyn erased_serde::Serialize>;
}

impl<'a, T: Serialize + DeserializeOwned> IsSavable<'a> for Passing<'a, T> {
    fn __contents(self) -> Option<&'a dyn erased_serde::Serialize> {
        self.0.contents()
    }
}

pub trait IsLoadable {
    fn __read(self, source: Source<'_, '_>) -> Read<Box<dyn Any>>;
}

impl<T: DeserializeOwned + 'static> IsLoadable for Passing<'_, T> {
    fn __read(self, source: Source<'_, '_>) -> Read<Box<dyn Any>> {
        source.slot_like(self.0)
    }
}

pub trait IsNotStorable<'a> {
    fn __contents(&self) -> Option<&'a dyn erased_serde::Serialize>;

    fn __read(&self, source: Source<'_, '_>) -> Read<Box<dyn Any>> {
        source.unknown()
    }
}

impl<'a, T> IsNotStorable<'a> for Passing<'a, T> {
    fn __contents(&self) -> Option<&'a dyn erased_serde::Serialize> {
        self.0.as_ref().map(|_| &Unserializable as _)
    }
}

struct Unserializable;

impl Serialize for Unserializable {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("it waits for a clean-up, and its type lacks `Serialize` or `Deserialize`"))
    }
}
