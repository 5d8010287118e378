//! Reads the user's values as the types that a compiled tree has for them.

use super::protocol::Definition;
use super::stored::{LoadSlot, Loadable};
use crate::format::{ErrorRecord, RangeRecord, Read, Slot, Values};
use crate::model::{Plan, Role};
use alloc::boxed::Box;
use alloc::vec::Vec;
use bt_core::ControlFlowError;
use bt_core::error::Place;
use bt_core::machine::{CloneItems, RangeItems};
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;
use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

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
        let source = Source { node, slot, deserializer };
        match &tree.reading {
            Some(reading) => (reading.read)(source),
            None => source.unknown(),
        }
    }

    fn fits(&self, node: u32, position: usize, bound: &Box<dyn Any>) -> bool {
        let (tree, node) = self.find(node);
        tree.reading.as_ref().is_some_and(|reading| (reading.fits)(node, position, &**bound))
    }

    /// One from inside a `dyn(..)`, or from a node that has moved, is put down to the keeper.
    fn error(&self, record: ErrorRecord, keeper: u32) -> ControlFlowError {
        let is_its_tree = |&node: &u32| self.plan[node].role == Role::Root && self.plan[node].label() == record.tree;
        let root = self.plan.outline().nodes().find(is_its_tree);
        let (tree, node) = self.find(root.and_then(|root| self.plan.find(root, &record.path)).unwrap_or(keeper));
        record.restored(Place { tree: tree.metadata, node }, tree.leaves.iter().map(|leaf| leaf.name))
    }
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
        self.value().map(|Listed::<T>(items)| boxed(Some(CloneItems::new(items))))
    }

    pub fn range_like<T: Loadable + Clone + PartialEq + 'static>(self, _: &Option<RangeItems<T>>) -> Read<Box<dyn Any>>
    where
        RangeItems<T>: Iterator<Item = T>,
    {
        if let Slot::Facet(crate::model::Facet::Items) = self.slot {
            let Listed::<T>(items) = self.value()?;
            let ends = items.first().cloned().zip(items.last().cloned());
            let range = ends.map_or(RangeItems::Empty, |(first, last)| RangeItems::Inclusive(first..=last));
            let is_range = range.clone().eq(items);
            return if is_range {
                Ok(boxed(Some(range)))
            } else {
                Err(Error::custom("they are not the rest of a range"))
            };
        }
        Ok(boxed(Some(match self.value()? {
            RangeRecord::<T>::Empty => RangeItems::Empty,
            RangeRecord::Exclusive(start, end) => RangeItems::Exclusive(start..end),
            RangeRecord::Inclusive(start, end) => RangeItems::Inclusive(start..=end),
        })))
    }

    pub fn unknown<T>(self) -> Read<T> {
        Err(Error::custom("this node never has one"))
    }

    /// For `fits`.
    pub fn bound_like<'a, T: 'static>(bound: &'a dyn Any, _: &Option<T>) -> Option<&'a T> {
        bound.downcast_ref::<Option<T>>()?.as_ref()
    }
}

/// The items of a `for_each`. A few bytes could claim any number of those that have no size.
struct Listed<T>(Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Listed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Lister(PhantomData)).map(Self)
    }
}

struct Lister<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Lister<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a sequence of at most {MAX_ITEMS} items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Vec<T>, A::Error> {
        let items = core::iter::from_fn(|| sequence.next_element().transpose()).take(MAX_ITEMS + 1);
        let items = items.collect::<Result<Vec<T>, _>>()?;
        if items.len() > MAX_ITEMS { Err(Error::invalid_length(items.len(), &self)) } else { Ok(items) }
    }
}
