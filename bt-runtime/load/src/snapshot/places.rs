//! Where a store has each of the user's values, and how one is moved out of it and into another.

use super::description::Described;
use crate::library::Keeps;
use crate::machine::Code;
use crate::machine::code::Index;
use crate::machine::store::{Cell, Location, Store};
use crate::types::slot::Stored;
use crate::types::{Context, Ty};
use bt_compiler::ir::{NodeId, Part};
use bt_core::Stamp;
use bt_core::machine::{Seen, corrupt};
use bt_save::model::{Facet, Slot};
use std::any::Any;
use std::ops::Range;

pub enum Place {
    Value(Index),
    /// The cell of a `for_each`.
    Items(Index),
    /// What a `retrigger` has seen. Only a reload moves that.
    Stamps(Range<Index>),
    /// The `State` or the `Memory` of a leaf or a compiled subtree.
    Kept(Location, Facet),
}

impl<C: Context> Code<C> {
    pub fn location(&self, node: u32, part: Part) -> &Location {
        self.blueprint.location(NodeId(node as usize).field(part))
    }

    /// Each node that calls a subtree, with that subtree's place in the store.
    pub fn subtree_calls(&self) -> impl Iterator<Item = (u32, &Described<C>, Index)> {
        (0..).zip(&self.description.nodes).filter_map(|(node, described)| match *self.location(node, Part::Subtree) {
            Location::Subtree(index) => Some((node, described, index)),
            _ => None,
        })
    }

    pub fn place(&self, node: u32, slot: Slot) -> Option<Place> {
        let facet = match slot {
            Slot::Argument(index) => return Some(Place::Value(index)),
            Slot::Facet(facet) => facet,
        };
        if matches!(facet, Facet::State | Facet::Memory) {
            let keepers = [Part::Memory, Part::Subtree].map(|part| self.location(node, part));
            let keeper = keepers.into_iter().find(|location| !matches!(location, Location::Absent))?;
            return Some(Place::Kept(keeper.clone(), facet));
        }
        match self.location(node, *self.description.fields.get(&(node, facet))?) {
            &Location::Value(index) => Some(Place::Value(index)),
            &Location::Cell(index) if facet.is_stored() => Some(Place::Items(index)),
            Location::Stamps(stamps) => Some(Place::Stamps(stamps.clone())),
            _ => None,
        }
    }

    /// That of a value, or of each item. What a leaf keeps has none that files know.
    pub fn type_in(&self, node: u32, slot: Slot) -> Option<Ty> {
        match self.place(node, slot)? {
            Place::Value(index) => Some(self.blueprint.values[index]),
            Place::Items(_) => self.type_in(node, Slot::Facet(Facet::Bound)),
            Place::Stamps(_) | Place::Kept(..) => None,
        }
    }
}

impl<C: Context> Store<C> {
    pub fn keeper(&self, location: &Location) -> &dyn Keeps {
        match *location {
            Location::Memory(index) => &*self.holders[index],
            Location::Subtree(index) => self.subtrees[index].as_compiled(),
            _ => corrupt(),
        }
    }

    pub fn keeper_mut(&mut self, location: &Location) -> &mut dyn Keeps {
        match *location {
            Location::Memory(index) => &mut *self.holders[index],
            Location::Subtree(index) => self.subtrees[index].as_compiled_mut(),
            _ => corrupt(),
        }
    }

    pub fn take(&mut self, place: &Place, code: &Code<C>) -> Box<dyn Any> {
        match *place {
            Place::Value(index) => {
                let mut value = code.tables.types.stored(code.blueprint.values[index]);
                value.take_from(&mut *self.values[index]);
                Box::new(value)
            }
            Place::Items(cell) => Box::new(std::mem::replace(&mut self.cells[cell], Cell::Items(None))),
            Place::Stamps(ref stamps) => Box::new(self.stamps[stamps.clone()].to_vec()),
            Place::Kept(ref keeper, facet) => Box::new(self.keeper_mut(keeper).take(facet)),
        }
    }

    /// The value is as [`take`](Self::take) gives it.
    pub fn put(&mut self, place: &Place, value: Box<dyn Any>) {
        fn of<T: Any>(value: Box<dyn Any>) -> T {
            *value.downcast().unwrap_or_else(|_| corrupt())
        }

        match *place {
            Place::Value(index) => self.values[index].take_from(&mut *of::<Stored>(value)),
            Place::Items(cell) => self.cells[cell] = of(value),
            Place::Stamps(ref stamps) => {
                let seen: Vec<Seen<[Stamp; 1]>> = of(value);
                self.stamps[stamps.clone()].iter_mut().zip(seen).for_each(|(stamp, seen)| *stamp = seen);
            }
            Place::Kept(ref keeper, facet) => self.keeper_mut(keeper).put(facet, of(value)),
        }
    }
}

macro_rules! piece {
    ($cell:expr, $order:ident) => {
        Some(match $cell {
            Cell::Time(piece) => piece,
            Cell::Count(piece) => piece,
            Cell::Pause(piece) => piece,
            Cell::Beat(piece) => piece,
            Cell::Tally(piece) => piece,
            Cell::PollingRate(piece) => piece,
            Cell::RetryAfter(piece) => piece,
            Cell::Failure(piece) => piece,
            Cell::Ranking(ranking) => ranking.$order(),
            Cell::Halter(_) | Cell::Error(_) | Cell::Items(_) | Cell::Values(_) => return None,
        })
    };
}

impl Cell {
    pub(super) fn piece(&self) -> Option<&dyn bt_save::__private::Piece> {
        piece!(self, order)
    }

    pub(super) fn piece_mut(&mut self) -> Option<&mut dyn bt_save::__private::Piece> {
        piece!(self, order_mut)
    }
}
