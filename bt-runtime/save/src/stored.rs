//! The user's types that a tree stores, and the places that hold them.

use super::source::{Read, Source};
use alloc::vec::Vec;
use bt_core::machine::{CloneItems, RangeItems};
use serde::Serialize;
use serde::de::DeserializeOwned;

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

/// The iterator of a `for_each`, from the items that are left.
pub trait LoadItems: Iterator + Sized {
    fn of(items: Vec<Self::Item>) -> Option<Self>;
}

impl<T: Clone + Send + Sync + 'static> LoadItems for CloneItems<T> {
    fn of(items: Vec<T>) -> Option<Self> {
        Some(Self::new(items))
    }
}

impl<T: Clone + PartialEq> LoadItems for RangeItems<T>
where
    Self: Iterator<Item = T>,
{
    fn of(items: Vec<T>) -> Option<Self> {
        let range =
            items.first().zip(items.last()).map_or(Self::Empty, |(first, last)| (first.clone()..=last.clone()).into());
        range.clone().eq(items).then_some(range)
    }
}
