//! From a snapshot to a machine. The snapshot has been checked, so nothing here can fail.

use super::pieces::{Piece, Position};
use super::protocol::{Load, Loaded, Save, Subtree};
use super::source::Types;
use crate::SaveError;
use crate::format::{self, Contents, Edits, Refusal};
use crate::model::{Counter, Datum, Facet, Plain, Plan, Report, Snapshot};
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use bt_core::machine::{self as rt, Arming, Blank, Halter, KeptBy, Maybe, State};
use bt_core::{ControlFlowError, Failure, Time};
use core::any::Any;
use serde::Deserializer;

pub struct Restorer<'a> {
    plan: &'a Plan<'a>,
    /// The one whose nodes are being asked for.
    pub instance: u32,
    snapshot: Snapshot<Box<dyn Any>>,
    counters: BTreeMap<u32, Counter>,
}

pub fn deserialize<'de, T: Loaded, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    tree(deserializer, Edits::Allowed, &Refusal::default()).map(|(tree, _)| tree)
}

pub fn load<'de, T: Loaded>(deserializer: impl Deserializer<'de>, edits: Edits) -> Result<(T, Report), SaveError> {
    let refusal = Refusal::default();
    tree(deserializer, edits, &refusal).map_err(|error| refusal.explain(error))
}

fn tree<'de, T: Loaded, D: Deserializer<'de>>(
    deserializer: D,
    edits: Edits,
    refusal: &Refusal,
) -> Result<(T, Report), D::Error> {
    let (plan, trees) = &T::State::definition().plan();
    let (contents, mut tree) = (format::read(deserializer, plan, &Types { plan, trees }, edits, refusal)?, T::blank());
    contents.check_generator(!tree.parts().2.is_empty()).map_err(|cause| refusal.raise(cause))?;
    let Contents { mut snapshot, generator, report, .. } = contents;
    for alone in snapshot.split_strays() {
        let (mut run, mut kept) = (T::State::BLANK, Blank::BLANK);
        restore(&mut run, &mut kept, plan, alone);
        tree.strays_mut().into_iter().zip([(run, kept)]).for_each(|(strays, stray)| strays.push(stray));
    }
    let (run, kept, generators) = tree.parts();
    generators.fill(generator.to_le_bytes());
    restore(run, kept, plan, snapshot);
    Ok((tree, report))
}

fn restore<S: Load>(run: &mut S, kept: &mut KeptBy<S>, plan: &Plan<'static>, snapshot: Snapshot<Box<dyn Any>>) {
    run.restore(kept, &mut Restorer::new(plan, snapshot));
}

fn typed<T: 'static>(value: Box<dyn Any>) -> Option<T> {
    value.downcast().ok().map(|value| *value)
}

impl<'a> Restorer<'a> {
    #[must_use]
    pub fn new(plan: &'a Plan<'a>, snapshot: Snapshot<Box<dyn Any>>) -> Self {
        Self { plan, instance: 0, counters: snapshot.counters(plan), snapshot }
    }

    fn flat(&self, node: u32) -> u32 {
        self.plan.flat(self.instance, node)
    }

    fn plain(&self, node: u32, facet: Facet) -> Option<&Plain> {
        self.snapshot.plain(self.flat(node), facet)
    }

    /// Whatever the facet holds.
    pub fn take(&mut self, node: u32, facet: Facet) -> Option<Datum<Box<dyn Any>>> {
        self.snapshot.take(self.flat(node), facet)
    }

    fn value<T: 'static>(&mut self, node: u32, facet: Facet) -> Option<T> {
        if let Datum::Value(value) = self.take(node, facet)? { typed(value) } else { None }
    }

    /// Moves the counter of the region that starts at `first`. Gives the node that it is at, or 0: if the stop there
    /// holds something of the user's, the counter is still idle.
    pub fn counter<At: rt::Counter>(
        &mut self,
        first: u32,
        counter: &mut At,
        halter: &mut impl Maybe<Halter>,
        held: &mut impl Maybe<Option<Failure>>,
        renewal: &mut impl Maybe<u16>,
    ) -> u32 {
        let (Some(saved), mut deadline) = (self.region(first), Time::ZERO) else { return 0 };
        self.piece(saved.node, Facet::Deadline, &mut deadline);
        let index = At::STOPS.iter().position(|&stop| u32::from(stop) == 2 * saved.node + u32::from(saved.is_before));
        counter.move_to(index.unwrap_or(0) as u32, deadline);
        rt::put(halter, saved.halter);
        rt::put(held, saved.held);
        rt::put(renewal, saved.renewal);
        if saved.is_before { 0 } else { saved.node }
    }

    /// The one that starts at `first`, unless it is idle.
    #[must_use]
    pub fn region(&self, first: u32) -> Option<Position> {
        let (saved, local) = (self.counters.get(&self.flat(first))?, |node: u32| self.plan.local(node).1 as u16);
        let halter = saved
            .halter
            .map_or(Halter::NONE, |(node, aim)| Halter(if aim.is_of_region() { 0 } else { local(node) }, aim));
        let (held, renewal) = (saved.held.clone(), saved.renewal.map_or(0, local));
        Some(Position { node: local(saved.node).into(), is_before: saved.is_before, halter, held, renewal })
    }

    pub fn piece(&self, node: u32, facet: Facet, piece: &mut (impl Piece + ?Sized)) {
        self.plain(node, facet).into_iter().for_each(|plain| piece.set(plain.clone()));
    }

    #[must_use]
    pub fn arming(&self, node: u32) -> Arming {
        if let Some(Plain::Arming(arming)) = self.plain(node, Facet::Armed) { *arming } else { Arming::Off }
    }

    #[must_use]
    pub fn is_passed_over(&self, node: u32) -> bool {
        self.plain(node, Facet::PassedOver).is_some()
    }

    pub fn has_erred(&self, node: u32, error: &mut impl Maybe<Option<ControlFlowError>>) -> bool {
        let Some(Plain::Failure(failure)) = self.plain(node, Facet::Erred) else { return false };
        rt::put(error, failure.error().cloned());
        true
    }

    pub fn state<T: Default + 'static>(&mut self, node: u32) -> T {
        self.value(node, Facet::State).unwrap_or_default()
    }

    pub fn slot<T: 'static>(&mut self, node: u32, facet: Facet, slot: &mut T) {
        if let Some(value) = self.value(node, facet) {
            *slot = value;
        }
    }

    /// `build` makes the parameters from the arguments, in order.
    pub fn arguments<P>(&mut self, build: impl FnOnce(&mut Arguments) -> Option<P>) -> Option<P> {
        let Datum::Arguments(values) = self.take(0, Facet::Arguments)? else { return None };
        build(&mut Arguments(values.into_iter()))
    }

    /// Gives the state of its run, if it has one.
    pub fn subtree<S: State>(&mut self, node: u32, kept: &mut S::Kept, subtree: &Subtree<S>) -> Option<S> {
        let (caller, mut run) = (self.instance, S::BLANK);
        self.instance = self.plan.callee(caller, node);
        (subtree.restore)(&mut run, kept, self);
        let has_run = self.counters.contains_key(&self.flat(0));
        self.instance = caller;
        has_run.then_some(run)
    }
}

pub struct Arguments(<Vec<Option<Box<dyn Any>>> as IntoIterator>::IntoIter);

impl Arguments {
    pub fn take_next<T: 'static>(&mut self) -> Option<T> {
        typed(self.0.next()??)
    }
}
