//! Reads the user's values as the types that a compiled tree has for them.

use super::protocol::Definition;
use super::stored::{LoadSlot, Loadable};
use crate::format::{ErrorRecord, RangeRecord, Read, Slot, Values};
use crate::model::Plan;
use alloc::boxed::Box;
use alloc::vec::Vec;
use bt_core::ControlFlowError;
use bt_core::machine::{CloneItems, RangeItems};
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;
use serde::de::{DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};

/// More items than this are taken for an endless iterator.
pub const MAX_ITEMS: usize = 1_000_000;

pub(super) struct Types<'a> {
    pub plan: &'a Plan<'static>,
    pub trees: &'a [&'static Definition],
}

impl Types<'_> {
    fn find(&self, node: u32) -> (&'static Definition, u32) {
        let (instance, local) = self.plan.local(node);
        (self.trees[instance as usize], local)
    }
}

impl Values for Types<'_> {
    type Value = Box<dyn Any>;

    fn read(&self, node: u32, slot: Slot, deserializer: &mut dyn erased_serde::Deserializer<'_>) -> Read<Box<dyn Any>> {
        let (tree, node) = self.find(node);
        tree.read(node, slot, deserializer)
    }

    fn fits(&self, node: u32, position: usize, bound: &Box<dyn Any>) -> bool {
        let (tree, node) = self.find(node);
        tree.fits(node, position, &**bound)
    }

    fn error(&self, record: ErrorRecord, keeper: u32) -> ControlFlowError {
        let tree = |instance: u32| self.trees[instance as usize];
        record.restored(self.plan, keeper, |instance| (tree(instance).metadata, tree(instance).leaves))
    }
}

impl Definition {
    /// [`Values::read`], for one of its own nodes.
    ///
    /// # Errors
    ///
    /// If it is not of its type.
    pub fn read(
        &self,
        node: u32,
        slot: Slot,
        deserializer: &mut dyn erased_serde::Deserializer<'_>,
    ) -> Read<Box<dyn Any>> {
        let source = Source { node, slot, deserializer };
        match &self.reading {
            Some(reading) => (reading.read)(source),
            None => source.unknown(),
        }
    }

    /// [`Values::fits`], for one of its own nodes.
    pub fn fits(&self, node: u32, position: usize, bound: &dyn Any) -> bool {
        self.reading.as_ref().is_some_and(|reading| (reading.fits)(node, position, bound))
    }
}

/// The range whose items these are, as format 1 lists them.
///
/// # Errors
///
/// If there is none.
pub fn range_of<T: Clone + PartialEq>(items: Vec<T>) -> Read<RangeItems<T>>
where
    RangeItems<T>: Iterator<Item = T>,
{
    let ends = items.first().cloned().zip(items.last().cloned());
    let range = ends.map_or(RangeItems::Empty, |(first, last)| RangeItems::Inclusive(first..=last));
    if range.clone().eq(items) { Ok(range) } else { Err(Error::custom("they are not the rest of a range")) }
}

/// One value of one node. The methods whose names end in `like` take a field only for its type.
pub struct Source<'a, 'de> {
    pub node: u32,
    pub slot: Slot,
    deserializer: &'a mut dyn erased_serde::Deserializer<'de>,
}

fn boxed<T: 'static>(value: T) -> Box<dyn Any> {
    Box::new(value)
}

impl<'de> Source<'_, 'de> {
    pub fn value<T: Loadable>(self) -> Read<T> {
        erased_serde::deserialize(self.deserializer)
    }

    pub fn slot<T: LoadSlot<'de>>(self) -> Read<T> {
        T::filled(self)
    }

    pub fn boxed<T: Loadable + 'static>(self) -> Read<Box<dyn Any>> {
        self.value::<T>().map(boxed)
    }

    pub fn slot_like<T: LoadSlot<'de> + 'static>(self, _: &T) -> Read<Box<dyn Any>> {
        self.slot::<T>().map(boxed)
    }

    pub fn items_like<T: Loadable + Clone + Send + Sync + 'static>(
        self,
        _: &Option<CloneItems<T>>,
    ) -> Read<Box<dyn Any>> {
        self.items::<T>().map(|items| boxed(Some(CloneItems::new(items))))
    }

    pub fn range_like<T: Loadable + Clone + PartialEq + 'static>(self, _: &Option<RangeItems<T>>) -> Read<Box<dyn Any>>
    where
        RangeItems<T>: Iterator<Item = T>,
    {
        if let Slot::Facet(crate::model::Facet::Items) = self.slot {
            return self.items().and_then(range_of::<T>).map(|range| boxed(Some(range)));
        }
        Ok(boxed(Some(self.value::<RangeRecord<T>>()?.restored(|end| end))))
    }

    fn items<T: Loadable>(self) -> Read<Vec<T>> {
        Listed(PhantomData::<T>).deserialize(self.deserializer)
    }

    pub fn unknown<T>(self) -> Read<T> {
        Err(Error::custom("this node never has one"))
    }

    /// For `fits`.
    pub fn bound_like<'a, T: 'static>(bound: &'a dyn Any, _: &Option<T>) -> Option<&'a T> {
        bound.downcast_ref::<Option<T>>()?.as_ref()
    }
}

/// The items of a `for_each`, each read with this seed. A few bytes could claim any number of those that have no size.
pub struct Listed<S>(pub S);

impl<'de, S: DeserializeSeed<'de> + Copy> DeserializeSeed<'de> for Listed<S> {
    type Value = Vec<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, S: DeserializeSeed<'de> + Copy> Visitor<'de> for Listed<S> {
    type Value = Vec<S::Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a sequence of at most {MAX_ITEMS} items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        let items = core::iter::from_fn(|| sequence.next_element_seed(self.0).transpose()).take(MAX_ITEMS + 1);
        let items = items.collect::<Result<Vec<_>, _>>()?;
        if items.len() > MAX_ITEMS { Err(Error::invalid_length(items.len(), &self)) } else { Ok(items) }
    }
}
