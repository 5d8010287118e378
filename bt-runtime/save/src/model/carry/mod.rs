//! Moves a run to an edited tree.
//!
//! A draft follows the old run down the new tree. Where it breaks a rule, the node at fault is marked as doubtful and
//! the draft is made again. So the result is a state that the new tree can reach, and each rule is written once.

mod going_on;
mod restarting;

use super::matching::host;
use super::places::Places;
use super::{Change, ChangeKind, Datum, Facet, Fits, Matching, Outline, Plan, Report, Snapshot, check};
use crate::{SaveError, SaveErrorKind};
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::vec::Vec;

/// Where a user's value is in the old snapshot. It moves only once a draft is final.
type Origin = (u32, Facet);

/// The new nodes that earlier drafts have had trouble with.
#[derive(Default)]
struct Doubts {
    /// They start afresh.
    nodes: BTreeSet<u32>,
    /// They are not armed.
    observers: BTreeSet<u32>,
    /// Nothing is halted at or inside them.
    hosts: BTreeSet<u32>,
}

struct Draft<'a, V> {
    old: &'a Outline<'a>,
    saved: &'a Snapshot<V>,
    was: &'a Places,
    plan: &'a Plan<'a>,
    new: &'a Outline<'a>,
    matching: &'a Matching,
    doubts: &'a Doubts,
    out: Snapshot<Origin>,
    restarted: Vec<u32>,
    /// Whether each new node is in one that starts afresh.
    is_fresh: Vec<bool>,
}

pub struct Carried<V> {
    pub snapshot: Snapshot<V>,
    pub report: Report,
    /// The old nodes that were running, and that the new tree will neither go on with nor halt. In order.
    pub abandoned: Vec<u32>,
}

/// `saved` is numbered as `old` is, and the result as `plan` is.
///
/// # Errors
///
/// If the outermost tree has a parameter that the run has no value for.
pub fn carry<V>(
    old: &Outline<'_>,
    mut saved: Snapshot<V>,
    plan: &Plan<'_>,
    matching: &Matching,
    fits: Fits<'_, V>,
) -> Result<Carried<V>, SaveError> {
    rearrange_arguments(old, &mut saved, plan)?;
    let (was, new, mut doubts) = (Places::of(old, &saved), plan.outline(), Doubts::default());
    let (out, restarted) = loop {
        let (out, restarted, is_fresh) = (Snapshot::default(), Vec::new(), alloc::vec![false; new.len()]);
        let mut draft =
            Draft { old, saved: &saved, was: &was, plan, new, matching, doubts: &doubts, out, restarted, is_fresh };
        draft.write();
        let Draft { out, restarted, is_fresh, .. } = draft;
        let fits = |node, position, &(holder, facet): &Origin| match saved.get(holder, facet) {
            Some(Datum::Value(value)) => fits(node, position, value),
            _ => false,
        };
        let Err(fault) = check(plan, &out, &fits) else { break (out, restarted) };
        let is_noted = fault.concerns_arming && doubts.observers.insert(fault.node)
            || is_fresh[fault.node as usize] && doubts.hosts.insert(fault.node)
            || new.outwards(fault.node).any(|node| doubts.nodes.insert(node));
        if !is_noted {
            return Err(fault.while_loading(plan));
        }
    };

    let restart = |node| Change { kind: ChangeKind::Restarted, node: plan.describe(node) };
    let mut changes: Vec<_> = restarted.into_iter().map(restart).collect();
    let mut drop =
        |kind, node: u32| changes.push(Change { kind, node: format!("`{}`", old[node].keyword.escape_debug()) });
    let (is, mut carried) = (Places::of(new, &out), Snapshot::default());
    for &(node, facet, _) in saved.pieces() {
        let (kind, holds) = match (facet, matching.new_of(node)) {
            (Facet::ReadyAt, new) => (ChangeKind::DroppedCooldown, new.is_some_and(|new| out.has(new, facet))),
            (Facet::Memory, new) => (ChangeKind::DroppedMemory, new.is_some_and(|new| out.has(new, facet))),
            (Facet::Kept, new) => (ChangeKind::DroppedPlace, new.is_some_and(|new| is[new].is_active)),
            _ => continue,
        };
        (!holds).then(|| drop(kind, node));
    }
    let has_place = |node: u32| {
        matching.new_of(node).is_some_and(|matched| is[matched].runs() && new[matched].keyword == old[node].keyword)
    };
    let (mut strays, mut abandoned) = (core::mem::take(&mut saved.strays), Vec::new());
    for node in was.active().filter(|&node| was[node].runs() && !has_place(node)) {
        let state = saved.take(node, Facet::State);
        strays.push((node, if let Some(Datum::Value(state)) = state { Some(state) } else { None }));
    }
    for (node, state) in strays {
        if let Some(host) = host(plan, &old[node]) {
            carried.strays.push((host, state));
        } else {
            old[node].cleans_up.then(|| drop(ChangeKind::DroppedCleanUp, node));
            abandoned.push(node);
        }
    }
    for (node, facet, datum) in out.pieces() {
        let datum = match datum {
            Datum::Plain(plain) => Some(plain.clone().into()),
            Datum::Value((holder, facet)) => saved.take(*holder, *facet),
            Datum::Arguments(_) | Datum::Unread => None,
        };
        datum.map(|datum| carried.put(*node, *facet, datum));
    }
    Ok(Carried { snapshot: carried, report: Report { changes }, abandoned })
}

/// Puts the arguments of the outermost tree in the order of its new parameters.
fn rearrange_arguments<V>(old: &Outline<'_>, saved: &mut Snapshot<V>, plan: &Plan<'_>) -> Result<(), SaveError> {
    let names = plan[0].parameters;
    let mut values: Vec<_> = names.iter().map(|_| None).collect();
    if let Some(Datum::Arguments(old_values)) = saved.take(0, Facet::Arguments) {
        for (index, value) in old_values.into_iter().enumerate() {
            if let Some(index) = Matching::parameter(old, plan, index) {
                values[index] = value;
            }
        }
    }
    if let Some(index) = values.iter().position(Option::is_none) {
        let cause =
            format!("`{}` has a parameter `{}`, and the save has no value for it", plan[0].label(), names[index]);
        return Err(SaveError::new(SaveErrorKind::Restructured, cause));
    }
    saved.put(0, Facet::Arguments, Datum::Arguments(values));
    Ok(())
}

impl<V> Draft<'_, V> {
    fn write(&mut self) {
        self.copy_facets();
        if self.was[0].is_active {
            self.follow(0, 0);
        }
        for node in self.saved.nodes_with(Facet::Kept) {
            if let Some(new) = self.matching.new_of(node).filter(|&new| !self.out.has(new, Facet::Running))
                && self.plan[new].role.encloses_steps()
                && self.goes_on(node, new)
            {
                self.out.mark(new, Facet::Kept);
            }
        }
        let is_disarmed = |node: u32| self.is_fresh[node as usize] || self.doubts.observers.contains(&node);
        let mut out = core::mem::take(&mut self.out);
        out.retain(|node, facet| facet != Facet::Armed || !is_disarmed(node));
        out.settle(self.plan);
        self.out = out;
    }

    /// Gives each matched node those of its facets that mean the same wherever the run goes on.
    fn copy_facets(&mut self) {
        use Facet as F;
        for (node, facet, datum) in self.saved.pieces() {
            let home = self.matching.home(self.old, self.plan, *node, *facet);
            let Some(home) = home.filter(|&home| self.matching.new_of(*node) == Some(home)) else { continue };
            let datum = match datum {
                _ if matches!(facet, F::Stage | F::Halter | F::HeldFailure | F::Renewal | F::Tally | F::Order) => {
                    continue;
                }
                Datum::Plain(plain) => plain.clone().into(),
                Datum::Arguments(values) if values.len() != self.plan[home].parameters.len() => continue,
                Datum::Arguments(values) if values.iter().any(Option::is_none) => continue,
                Datum::Value(_) | Datum::Arguments(_) => Datum::Value((*node, *facet)),
                Datum::Unread => continue,
            };
            self.out.put(home, *facet, datum);
        }
    }

    fn copy(&mut self, old: u32, new: u32, facet: Facet) {
        self.saved.plain(old, facet).map(|plain| self.out.put(new, facet, plain.clone()));
    }

    /// Whether they are matched, and at most the literals of the node itself differ.
    fn are_alike(&self, old: u32, new: u32) -> bool {
        self.matching.new_of(old) == Some(new) && (old == 0 || self.old[old].own.shape == self.new[new].own.shape)
    }

    /// The same for all that is inside them.
    fn are_wholly_alike(&self, old: u32, new: u32) -> bool {
        self.matching.new_of(old) == Some(new) && self.old[old].whole.shape == self.new[new].whole.shape
    }

    fn set_fresh(&mut self, node: u32, is_fresh: bool) {
        let nodes = self.new.within(node);
        self.is_fresh[nodes.start as usize..nodes.end as usize].fill(is_fresh);
    }
}
