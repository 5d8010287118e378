//! The live state of one tree, facet by facet.
//!
//! A machine offers all that it holds, leftovers of earlier runs included. The methods here say when
//! each piece is live, and refuse one that is live but absent or out of range.

use super::failure::FailureRecord;
use super::plan::{Plan, Role};
use super::protocol::{Save, Subtree};
use super::records::{Facet, Flag, PauseRecord, Recorded};
use super::running::Running;
use super::stored::{Savable, SaveSlot};
use super::{SaveError, SaveErrorKind};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use bt_core::machine::{Arming, Order, Pause, PollingRate, RetryAfter, Seen, Stamps, State, Tally};
use bt_core::{Failure, Time};
use core::fmt::Display;
use serde::Serialize;

/// More items than this are taken for an endless iterator.
const MAX_ITEMS: usize = 1_000_000;

pub struct Snapshot<'a> {
    pub(super) plan: &'static Plan,
    pub(super) running: Running,
    pub(super) nodes: BTreeMap<u32, BTreeMap<Facet, Entry<'a>>>,
    /// The armed observers, and the calls of subtrees that have one.
    pub(super) armed: BTreeSet<u32>,
    pub(super) tallies: BTreeMap<u32, Tally>,
    /// For each random or utility selector, the indices of the children that it has not tried.
    pub(super) untried: BTreeMap<u32, Vec<u16>>,
    /// For each sequence or join, how many of its children ended without a value that it wanted.
    pub(super) valueless: BTreeMap<u32, usize>,
    is_outermost: bool,
    /// The kind of error for what has no saved form.
    pub(super) unsavable: SaveErrorKind,
    fault: Option<SaveError>,
}

pub(super) enum Entry<'a> {
    /// `fragile` is set with the checksum, if some formats would not give the value back.
    Value {
        value: Box<dyn erased_serde::Serialize + 'a>,
        fragile: bool,
    },
    Subtree(Box<Snapshot<'a>>),
}

impl<'a> Snapshot<'a> {
    /// A subtree that is not running has only what it keeps.
    pub(super) fn take<S: Save>(
        run: Option<&'a S>,
        kept: &'a S::Kept,
        unsavable: SaveErrorKind,
        is_outermost: bool,
    ) -> Result<Self, SaveError> {
        let (plan, mut running, mut added) = (S::plan(), Running::default(), Ok(()));
        run.unwrap_or(&S::BLANK).stops(kept, &mut |stops| {
            added = stops.iter().filter(|&&stop| stop != 0).try_for_each(|&stop| running.add(plan, stop, unsavable));
        });
        added?;
        let (nodes, armed, tallies, untried, valueless, fault) = Default::default();
        let mut snapshot =
            Self { plan, running, nodes, armed, tallies, untried, valueless, is_outermost, unsavable, fault };
        // The nodes around these are running too, and a subtree says for itself that it is.
        let listed = |&node: &u32| snapshot.running.is_innermost(node) && plan.called(node).is_none();
        for node in snapshot.running.nodes().filter(listed).collect::<Vec<_>>() {
            snapshot.add(node, Facet::Running, Flag.record());
        }
        S::describe(run, kept, &mut snapshot);
        snapshot.fault.take().map_or_else(|| snapshot.check_consistency(), Err)?;
        Ok(snapshot)
    }

    pub(super) fn has(&self, node: u32, facet: Facet) -> bool {
        self.nodes.get(&node).is_some_and(|facets| facets.contains_key(&facet))
    }

    fn add(&mut self, node: u32, facet: Facet, value: impl Serialize + 'a) {
        self.nodes.entry(node).or_default().insert(facet, Entry::Value { value: Box::new(value), fragile: false });
    }

    fn add_while_running(&mut self, node: u32, facet: Facet, part: &impl Recorded) {
        if self.running.contains(node) {
            self.add(node, facet, part.record());
        }
    }

    fn require(&mut self, node: u32, facet: Facet, value: Option<impl Serialize + 'a>) {
        match value {
            Some(value) => self.add(node, facet, value),
            None => self.refuse(node, format_args!("lacks its `{facet}`")),
        }
    }

    fn refuse(&mut self, node: u32, predicate: impl Display) {
        self.fault.get_or_insert_with(|| self.plan.damaged(node, predicate));
    }

    /// Whether a guard observes, as it does while it runs or is armed.
    fn observes(&self, node: u32) -> bool {
        self.running.contains(node) || self.armed.contains(&node)
    }

    pub fn deadline(&mut self, node: u32, deadline: &Time) {
        self.add_while_running(node, Facet::Deadline, deadline);
    }

    /// The `#[state]` of a running leaf. One of no size says nothing.
    pub fn state<T: Savable>(&mut self, node: u32, state: &'a T, has_size: bool) {
        if has_size {
            self.add(node, Facet::State, state);
        }
    }

    pub fn memory(&mut self, node: u32, memory: &'a impl SaveSlot) {
        if let Some(memory) = memory.contents() {
            self.add(node, Facet::Memory, memory);
        }
    }

    /// The value of a child of a sequence or a join.
    pub fn value(&mut self, node: u32, value: &'a impl SaveSlot) {
        let parent = self.plan.node(node).parent;
        let has_ended = match self.running.child(parent) {
            Some(_) if self.plan.node(parent).role.forks() => !self.running.contains(node),
            Some(current) => node < current,
            None => false,
        };
        match value.contents() {
            _ if !has_ended => {}
            Some(value) => self.add(node, Facet::Value, value),
            None => *self.valueless.entry(parent).or_default() += 1,
        }
    }

    /// The value that a `switch` matched, or the current item of a `for_each`.
    pub fn bound(&mut self, node: u32, bound: &'a impl SaveSlot) {
        if self.running.contains(node) {
            self.require(node, Facet::Bound, bound.contents());
        }
    }

    /// `matches` says whether an arm of a `switch` fits its value.
    pub fn arm<T>(&mut self, node: u32, bound: &Option<T>, matches: fn(usize, &T) -> bool) {
        if let (Some(child), Some(bound)) = (self.running.child(node), bound)
            && !matches(self.plan.position(child), bound)
        {
            self.refuse(node, "is in an arm that its value does not match");
        }
    }

    pub fn items<T: Savable + 'a>(&mut self, node: u32, items: &Option<impl Iterator<Item = T> + Clone>) {
        if !self.running.contains(node) {
            return;
        }
        let items: Option<Vec<T>> = items.clone().map(|items| items.take(MAX_ITEMS + 1).collect());
        if items.as_ref().is_some_and(|items| items.len() > MAX_ITEMS) {
            let cause = self.plan.about(node, format_args!("has over {MAX_ITEMS} items left, and may be endless"));
            self.fault.get_or_insert(SaveError::new(self.unsavable, cause));
        }
        self.require(node, Facet::Items, items);
    }

    pub fn left(&mut self, node: u32, left: &u64) {
        // A loop that waits has an iteration behind it.
        let behind = u64::from(self.running.is_innermost(node));
        if let Role::Loop { count: Some(count) } = self.plan.node(node).role
            && self.running.contains(node)
            && left.saturating_add(behind) > count
        {
            self.refuse(node, format_args!("cannot have {left} of its {count} iterations left"));
        }
        self.add_while_running(node, Facet::Left, left);
    }

    pub fn pause(&mut self, node: u32, pause: &Pause) {
        if self.running.contains(node) {
            let mut record: PauseRecord = pause.record();
            record.until.take_if(|_| !self.running.is_innermost(node));
            self.add(node, Facet::Pause, record);
        }
    }

    /// The failure that has decided a `wait_all`, or ended the last iteration of a loop that waits.
    pub fn failure(&mut self, node: u32, failure: &Option<Failure>) {
        let is_live = self.running.is_stop(self.plan, node);
        if let Some(failure) = failure.as_ref().filter(|_| is_live) {
            self.add(node, Facet::Failure, FailureRecord::of(failure));
        }
    }

    /// What a loop that waits gives if its condition has turned false. Offered after its `failure`.
    pub fn last_value(&mut self, node: u32, value: &'a impl SaveSlot) {
        if self.running.is_innermost(node) && !self.has(node, Facet::Failure) {
            self.require(node, Facet::LastValue, value.contents());
        }
    }

    pub fn tally(&mut self, node: u32, tally: &Tally) {
        self.tallies.extend(self.running.contains(node).then(|| (node, tally.clone())));
        self.add_while_running(node, Facet::Tally, tally);
    }

    pub fn order<const N: usize>(&mut self, node: u32, order: &Order<N>) {
        self.untried.extend(self.running.contains(node).then(|| (node, order.record())));
        self.add_while_running(node, Facet::Order, order);
    }

    pub fn ready_at(&mut self, node: u32, ready_at: &Time) {
        if *ready_at != Time::ZERO {
            self.add(node, Facet::ReadyAt, *ready_at);
        }
    }

    pub fn period(&mut self, node: u32, period: &Time) {
        self.add_while_running(node, Facet::Period, period);
    }

    /// Offered before the observer's other facets. `is_alive` is whether all bindings that it names exist.
    pub fn armed(&mut self, node: u32, arming: Arming, is_alive: bool) {
        if arming == Arming::Off {
            return;
        }
        if self.running.contains(node) {
            self.refuse(node, "is both running and armed");
        } else if !is_alive {
            self.refuse(node, "is armed, but names a binding that has ended");
        }
        self.armed.insert(node);
        self.add(node, Facet::Armed, arming.record());
    }

    pub fn poll(&mut self, node: u32, rate: &PollingRate) {
        if self.observes(node) {
            self.add(node, Facet::Poll, rate.record());
        }
    }

    pub fn retry(&mut self, node: u32, retry: &RetryAfter) {
        if self.running.contains(node) && retry.at.is_some() {
            self.refuse(node, "is running, and waits to try again");
        }
        if self.observes(node) {
            self.add(node, Facet::Retry, retry.record());
        }
    }

    pub fn signalled<S: Stamps>(&mut self, node: u32, seen: &Seen<S>) {
        if self.observes(node) && seen.record() {
            self.add(node, Facet::Signalled, true);
        }
    }

    pub fn subtree<S: State>(&mut self, node: u32, run: Option<&'a S>, kept: &'a S::Kept, subtree: &Subtree<S>) {
        match (subtree.save)(run, kept, self.unsavable, false) {
            Ok(inner) if inner.nodes.is_empty() => {}
            Ok(inner) => {
                self.armed.extend((!inner.armed.is_empty()).then_some(node));
                self.nodes.entry(node).or_default().insert(Facet::Subtree, Entry::Subtree(Box::new(inner)));
            }
            Err(fault) => drop(self.fault.get_or_insert(fault)),
        }
    }

    /// Offered last. Those of a subtree outlive its run while its observers need them.
    pub fn arguments(&mut self, arguments: Option<impl Savable + 'a>) {
        if self.is_outermost || self.running.contains(0) || !self.armed.is_empty() {
            self.require(0, Facet::Arguments, arguments);
        }
    }
}
