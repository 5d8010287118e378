//! The state of one agent, facet by facet.

use super::places::Places;
use super::{Datum, Facet, Plain, Plan, Slot};
use alloc::vec::Vec;
use bt_core::machine::{Aim, Stage, Tally};
use core::ops::Range;

pub struct Snapshot<V> {
    /// In the order of their nodes and facets.
    pieces: Vec<(u32, Facet, Datum<V>)>,
    /// Leaves that an edit has left without a place, and that still have to be halted. Each has a node that calls
    /// the same function, and its `#[state]`.
    pub strays: Vec<(u32, Option<V>)>,
}

impl<V> Default for Snapshot<V> {
    fn default() -> Self {
        Self { pieces: Vec::new(), strays: Vec::new() }
    }
}

impl<V> Snapshot<V> {
    fn search(&self, node: u32, facet: Facet) -> Result<usize, usize> {
        self.pieces.binary_search_by_key(&(node, facet), |&(node, facet, _)| (node, facet))
    }

    /// Says whether the node had no such facet yet.
    pub fn put(&mut self, node: u32, facet: Facet, datum: impl Into<Datum<V>>) -> bool {
        let found = self.search(node, facet);
        match found {
            Ok(index) => self.pieces[index].2 = datum.into(),
            Err(index) => self.pieces.insert(index, (node, facet, datum.into())),
        }
        found.is_err()
    }

    pub(crate) fn mark(&mut self, node: u32, facet: Facet) {
        self.put(node, facet, Plain::Flag);
    }

    /// Leaves [`Datum::Unread`] in its place.
    pub fn take(&mut self, node: u32, facet: Facet) -> Option<Datum<V>> {
        let index = self.search(node, facet).ok()?;
        Some(core::mem::replace(&mut self.pieces[index].2, Datum::Unread))
    }

    #[must_use]
    pub fn get(&self, node: u32, facet: Facet) -> Option<&Datum<V>> {
        Some(&self.pieces[self.search(node, facet).ok()?].2)
    }

    #[must_use]
    pub fn has(&self, node: u32, facet: Facet) -> bool {
        self.search(node, facet).is_ok()
    }

    #[must_use]
    pub fn plain(&self, node: u32, facet: Facet) -> Option<&Plain> {
        if let Datum::Plain(plain) = self.get(node, facet)? { Some(plain) } else { None }
    }

    #[must_use]
    pub fn pieces(&self) -> &[(u32, Facet, Datum<V>)] {
        &self.pieces
    }

    /// Those of a range of nodes.
    pub(crate) fn pieces_of(&self, nodes: Range<u32>) -> &[(u32, Facet, Datum<V>)] {
        let index = |bound: u32| self.pieces.partition_point(|&(node, ..)| node < bound);
        &self.pieces[index(nodes.start)..index(nodes.end)]
    }

    pub(crate) fn nodes_with(&self, wanted: Facet) -> impl Iterator<Item = u32> {
        self.pieces.iter().filter(move |(_, facet, _)| *facet == wanted).map(|&(node, ..)| node)
    }

    pub(crate) fn retain(&mut self, mut keeps: impl FnMut(u32, Facet) -> bool) {
        self.pieces.retain(|&(node, facet, _)| keeps(node, facet));
    }

    /// Gives each node another number, in the same order.
    pub(crate) fn renumber(&mut self, number: impl Fn(u32) -> u32) {
        let nodes = self.pieces.iter_mut().map(|(node, ..)| node).chain(self.strays.iter_mut().map(|(node, _)| node));
        nodes.for_each(|node| *node = number(*node));
    }

    /// Replaces each of the user's values, or leaves it unread.
    pub fn filter_map<W>(self, mut change: impl FnMut(u32, Slot, V) -> Option<W>) -> Snapshot<W> {
        let mut datum = |node, facet, datum| match datum {
            Datum::Plain(plain) => Datum::Plain(plain),
            Datum::Value(value) => change(node, Slot::Facet(facet), value).map_or(Datum::Unread, Datum::Value),
            Datum::Arguments(values) => Datum::Arguments(
                (0..).zip(values).map(|(index, value)| change(node, Slot::Argument(index), value?)).collect(),
            ),
            Datum::Unread => Datum::Unread,
        };
        let pieces = self.pieces.into_iter().map(|(node, facet, old)| (node, facet, datum(node, facet, old))).collect();
        let stray = |(node, state): (u32, Option<V>)| {
            (node, state.and_then(|state| change(node, Slot::Facet(Facet::State), state)))
        };
        Snapshot { pieces, strays: self.strays.into_iter().map(stray).collect() }
    }

    /// Takes the strays out, each as a run in which it is alone.
    pub fn split_strays(&mut self) -> impl Iterator<Item = Self> + use<V> {
        core::mem::take(&mut self.strays).into_iter().map(|(leaf, state)| {
            let mut alone = Self::default();
            alone.mark(leaf, Facet::Running);
            state.map(|state| alone.put(leaf, Facet::State, Datum::Value(state)));
            alone
        })
    }

    /// Those of the outermost tree, with their positions.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = (usize, &V)> {
        let values = if let Some(Datum::Arguments(values)) = self.get(0, Facet::Arguments) { &values[..] } else { &[] };
        values.iter().enumerate().filter_map(|(index, value)| Some((index, value.as_ref()?)))
    }

    /// The nodes that run, each with whether it is a `try` that is in a clause.
    pub(crate) fn running(&self, plan: &Plan<'_>) -> Vec<(u32, bool)> {
        let places = Places::of(plan.outline(), self);
        let running = places.active().filter(|&node| places[node].runs());
        running.map(|node| (node, matches!(self.stage(node), Stage::Undo | Stage::Finally))).collect()
    }

    pub(crate) fn stage(&self, node: u32) -> Stage {
        if let Some(Plain::Stage(stage)) = self.plain(node, Facet::Stage) { *stage } else { Stage::Running }
    }

    pub(crate) fn aim(&self, node: u32) -> Aim {
        if let Some(Plain::Aim(aim)) = self.plain(node, Facet::Halter) { *aim } else { Aim::Nothing }
    }

    pub(crate) fn tally(&self, node: u32) -> Option<&Tally> {
        if let Plain::Tally(tally) = self.plain(node, Facet::Tally)? { Some(tally) } else { None }
    }

    pub(crate) fn untried(&self, node: u32) -> &[u16] {
        if let Some(Plain::Order(untried)) = self.plain(node, Facet::Order) { untried } else { &[] }
    }
}
