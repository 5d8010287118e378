//! One agent's state. It is all allocated when the agent is made.

use super::code::{Code, Holds, Index};
use super::instance::Instance;
use super::ranking::{self, Ranking};
use crate::library::{Holder, Subtree};
use crate::types::slot::Stored;
use crate::types::{Context, Primitive, Ty};
use bt_compiler::ir::{FieldId, Part};
use bt_core::machine::{Beat, Blank, Halter, Pause, PollingRate, Present, RangeItems, RetryAfter, Seen, Tally};
use bt_core::{ControlFlowError, Failure, Stamp, Time};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub struct Store<C: Context> {
    /// Counters, armings, stages, bits and the routines' flags.
    pub marks: Box<[u16]>,
    pub cells: Box<[Cell]>,
    pub stamps: Box<[Seen<[Stamp; 1]>]>,
    pub values: Box<[Stored]>,
    pub holders: Box<[Box<dyn Holder<C>>]>,
    pub subtrees: Box<[Box<dyn Subtree<C>>]>,
}

#[repr(u8)]
pub enum Cell {
    Time(Time),
    Count(u64),
    Pause(Pause),
    Beat(Beat),
    Tally(Tally),
    PollingRate(PollingRate),
    RetryAfter(RetryAfter),
    Halter(Present<Halter>),
    Failure(Option<Failure>),
    Error(Option<ControlFlowError>),
    Ranking(Box<dyn Ranking>),
    Items(Option<Box<Items>>),
    Values(Box<[Stored]>),
}

/// What a `for_each` has left.
pub enum Items {
    Range(Primitive, RangeItems<i128>),
    /// The next is last.
    List(Vec<Stored>),
}

/// Where one of the compiler's fields is.
#[derive(Clone)]
pub enum Location {
    /// The tree can do without it.
    Absent,
    /// With its value in a new tree.
    Mark(Index, u16),
    Cell(Index),
    Stamps(Range<Index>),
    Value(Index),
    Memory(Index),
    Subtree(Index),
}

pub enum NewCell {
    For(Part),
    Ranking(usize),
    Values(Vec<Ty>),
}

pub enum NewSubtree<C: Context> {
    Compiled(fn() -> Box<dyn Subtree<C>>),
    Loaded(usize),
}

/// How to make a [`Store`].
pub struct Blueprint<C: Context> {
    pub marks: Vec<u16>,
    pub cells: Vec<NewCell>,
    pub stamps: usize,
    pub values: Vec<Ty>,
    pub holders: Vec<NewHolder<C>>,
    pub subtrees: Vec<NewSubtree<C>>,
    /// Each with whether it outlives a run.
    pub fields: BTreeMap<FieldId, (Location, bool)>,
}

impl<C: Context> Blueprint<C> {
    pub fn location(&self, field: FieldId) -> &Location {
        self.fields.get(&field).map_or(&Location::Absent, |(location, _)| location)
    }
}

impl<C: Context> Default for Blueprint<C> {
    fn default() -> Self {
        let (marks, cells, stamps, values, holders, subtrees, fields) = Default::default();
        Self { marks, cells, stamps, values, holders, subtrees, fields }
    }
}

impl Cell {
    fn new<C: Context>(new: &NewCell, code: &Code<C>) -> Self {
        match new {
            NewCell::Ranking(children) => Self::Ranking(ranking::new(*children)),
            NewCell::Values(types) => Self::Values(types.iter().map(|&ty| code.tables.types.stored(ty)).collect()),
            NewCell::For(Part::Left) => Self::Count(0),
            NewCell::For(Part::Pause | Part::LongestPause) => Self::Pause(Blank::BLANK),
            NewCell::For(Part::Beat) => Self::Beat(Blank::BLANK),
            NewCell::For(Part::Tally) => Self::Tally(Blank::BLANK),
            NewCell::For(Part::PollingRate) => Self::PollingRate(Blank::BLANK),
            NewCell::For(Part::RetryAfter) => Self::RetryAfter(Blank::BLANK),
            NewCell::For(Part::Halter) => Self::Halter(Blank::BLANK),
            NewCell::For(Part::Failure | Part::HeldFailure) => Self::Failure(None),
            NewCell::For(Part::Error) => Self::Error(None),
            NewCell::For(Part::Items) => Self::Items(None),
            NewCell::For(_) => Self::Time(Time::ZERO),
        }
    }
}

impl<C: Context> Store<C> {
    pub fn new(code: &Code<C>) -> Self {
        let blueprint = &code.blueprint;
        let subtree = |new: &NewSubtree<C>| match new {
            NewSubtree::Compiled(new) => new(),
            NewSubtree::Loaded(tree) => Box::new(Instance::new(Arc::clone(&code.called[tree]))),
        };
        Self {
            marks: blueprint.marks.as_slice().into(),
            cells: blueprint.cells.iter().map(|new| Cell::new(new, code)).collect(),
            stamps: vec![Blank::BLANK; blueprint.stamps].into(),
            values: blueprint.values.iter().map(|&ty| code.tables.types.stored(ty)).collect(),
            holders: blueprint.holders.iter().map(|new| new()).collect(),
            subtrees: blueprint.subtrees.iter().map(subtree).collect(),
        }
    }

    /// Leaves a field as it is in a new tree.
    pub fn release(&mut self, location: &Location, code: &Code<C>) {
        match *location {
            Location::Absent => {}
            Location::Mark(mark, blank) => self.marks[mark] = blank,
            Location::Cell(index) => match &mut self.cells[index] {
                Cell::Ranking(ranking) => ranking.clear(),
                Cell::Error(error) => *error = None,
                cell => drop(std::mem::replace(cell, Cell::new(&code.blueprint.cells[index], code))),
            },
            Location::Stamps(ref stamps) => self.stamps[stamps.clone()].fill(Blank::BLANK),
            Location::Value(index) => self.values[index].clear(),
            Location::Memory(index) => self.holders[index].drop_memory(),
            Location::Subtree(index) => self.subtrees[index].drop_kept(),
        }
    }

    /// Makes a counter idle, and drops what it holds. It calls no hook.
    pub fn leave(&mut self, region: Index, code: &Code<C>) {
        match &code.regions[region].stops[usize::from(std::mem::take(&mut self.marks[region]))].holds {
            Holds::Leaf(leaf) => self.holders[leaf.holder].drop_state(),
            Holds::Subtree(index) => self.subtrees[*index].drop_run(),
            Holds::Nothing | Holds::Deadline => {}
        }
    }

    /// Drops what outlives a run, or else what does not. The parameters stay.
    pub fn clear(&mut self, lasting: bool, code: &Code<C>) {
        (0..code.regions.len())
            .filter(|&region| code.regions[region].is_lasting == lasting)
            .for_each(|region| self.leave(region, code));
        for (location, _) in code.blueprint.fields.values().filter(|(_, is_lasting)| *is_lasting == lasting) {
            self.release(location, code);
        }
    }
}

pub type NewHolder<C> = fn() -> Box<dyn Holder<C>>;
