//! The rules that tie the facets of several nodes together. A machine relies on each of them.

use super::liveness::{Presence, Run};
use super::{Datum, Facet, Manner, Plain, Plan, Role, Snapshot};
use crate::{SaveError, SaveErrorKind};
use alloc::format;
use alloc::string::String;
use bt_core::machine::{Aim, Reply, Stage, Tally};

/// Whether a node's `Bound` matches the pattern of its child at this position.
pub type Fits<'a, V> = &'a dyn Fn(u32, usize, &V) -> bool;

/// A rule that is broken.
pub struct Fault {
    pub(super) node: u32,
    pub(super) concerns_arming: bool,
    is_unsavable: bool,
    predicate: String,
}

impl Fault {
    #[must_use]
    pub fn while_loading(self, plan: &Plan<'_>) -> SaveError {
        SaveError::damaged(plan.about(self.node, self.predicate))
    }

    #[must_use]
    pub fn while_saving(self, plan: &Plan<'_>) -> SaveError {
        let aside = if self.is_unsavable { "" } else { ", which is a bug in the library" };
        SaveError::new(SaveErrorKind::Unsavable, plan.about(self.node, self.predicate + aside))
    }
}

/// The error is what is wrong with the node.
type Rule = Result<(), String>;

fn rule(holds: bool, otherwise: &str) -> Rule {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// The facets that a node may be required to have.
const REQUIRED: [Facet; 18] = {
    use Facet as F;
    [
        F::Deadline,
        F::State,
        F::Value,
        F::Bound,
        F::Items,
        F::Range,
        F::Left,
        F::Pause,
        F::LongestPause,
        F::Beat,
        F::LastValue,
        F::Tally,
        F::Order,
        F::Period,
        F::Poll,
        F::Retry,
        F::Arguments,
        F::LastTick,
    ]
};

/// Requires a snapshot to be one that a run can reach, with no facet too many and none too few.
///
/// # Errors
///
/// The first rule that is broken.
pub fn check<V>(plan: &Plan<'_>, snapshot: &Snapshot<V>, fits: Fits<'_, V>) -> Result<(), Fault> {
    let run = Run::of(plan, snapshot);
    let blame = |node: u32, concerns_arming: bool, rule: Rule| {
        let is_unsavable = matches!(plan[node].role, Role::Unsavable(_));
        rule.map_err(|predicate| Fault { node, concerns_arming, is_unsavable, predicate })
    };
    for node in run.places.active() {
        blame(node, false, run.may_be_active(node))?;
    }
    for (node, facet, datum) in snapshot.pieces() {
        blame(*node, false, run.may_have(*node, *facet, datum))?;
    }
    for node in [0].into_iter().chain(run.places.active()) {
        blame(node, false, run.is_complete(node))?;
    }
    for node in run.places.active() {
        blame(node, false, run.agrees_with_children(node, fits))?;
    }
    for node in snapshot.nodes_with(Facet::Armed) {
        blame(node, true, run.may_be_armed(node).and_then(|()| run.is_complete(node)))?;
    }
    let is_leaf = |node: u32| plan[node].own_children() == 0 && plan[node].cleans_up;
    snapshot.strays.iter().try_for_each(|&(node, _)| blame(node, false, rule(is_leaf(node), "has no hook to call")))
}

impl<V> Run<'_, V> {
    fn may_be_active(&self, node: u32) -> Rule {
        let (role, place, context) = (self.plan[node].role, self.places[node], self.context(node));
        let may_be_innermost = match role {
            Role::Instant => return Err("is never left running".into()),
            Role::Unsavable(what) => return Err(format!("is {what}")),
            Role::Leaf | Role::Loop { .. } | Role::Try { .. } => true,
            Role::Finally => context.is_doomed,
            role => role.forks(),
        };
        rule(role.forks() || !place.has_several, "has two children running")?;
        rule(may_be_innermost || place.child.is_some(), "cannot be the innermost node that runs")?;
        // A halt would let it go on, and with it the nodes around it.
        let is_exposed =
            context.is_renewed && self.plan.outline().parent(node).is_some_and(|up| self.context(up).is_renewed);
        let protects = role.is_section() || self.plan[node].hidden.is_some_and(|hidden| hidden.protects);
        rule(!is_exposed || !protects, "is in a node that starts afresh")?;
        rule(!context.is_renewed || self.has_bindings(node), "names a binding that has ended")
    }

    fn may_have(&self, node: u32, facet: Facet, datum: &Datum<V>) -> Rule {
        if self.presence(node, facet) == Presence::Never || matches!(datum, Datum::Unread) {
            return Err(format!("has a `{facet}` that it has no use for as the run stands"));
        }
        let (outline, role, place) = (self.plan.outline(), self.plan[node].role, self.places[node]);
        let holds = match datum {
            Datum::Arguments(values) => {
                values.len() == self.plan[node].parameters.len() && values.iter().all(Option::is_some)
            }
            Datum::Plain(Plain::Stage(stage)) => {
                *stage != Stage::Running
                    && matches!(stage, Stage::Undo | Stage::Finally) == matches!(role, Role::Try { .. })
            }
            Datum::Plain(Plain::Aim(Aim::Outside | Aim::Paused)) => place.is_current && self.plan.tops_region(node),
            Datum::Plain(Plain::Aim(Aim::Reset)) => {
                place.is_current
                    && outline.parent(node).is_some_and(|parent| matches!(self.plan[parent].role, Role::Control))
            }
            Datum::Plain(Plain::Aim(Aim::Enter)) => outline.parent(node).is_some_and(|parent| {
                let is_selector = matches!(self.plan[parent].role, Role::Selector { returns: true });
                is_selector && self.plan[parent].halts && self.places[parent].child > Some(node)
            }),
            Datum::Plain(Plain::Aim(_)) => {
                place.is_active && self.plan[node].halts && !matches!(role, Role::Selector { .. })
            }
            _ => true,
        };
        if holds { Ok(()) } else { Err(format!("has a `{facet}` that does not fit it")) }
    }

    fn is_complete(&self, node: u32) -> Rule {
        let lacks = |&facet: &Facet| {
            self.plan.has(node, facet)
                && !self.snapshot.has(node, facet)
                && self.presence(node, facet) == Presence::Required
        };
        REQUIRED.into_iter().find(lacks).map_or(Ok(()), |facet| Err(format!("lacks its `{facet}`")))
    }

    fn agrees_with_children(&self, node: u32, fits: Fits<'_, V>) -> Rule {
        let (outline, place, context) = (self.plan.outline(), self.places[node], self.context(node));
        let (count, position) = (outline[node].children as usize, place.child.map(|child| outline.position(child)));
        if let (Some(Datum::Value(bound)), Some(position)) = (self.snapshot.get(node, Facet::Bound), position) {
            rule(fits(node, position, bound), "is in an arm that its value does not match")?;
        }
        match self.plan[node].role {
            Role::Try { has_undo, has_finally } => {
                let due = match self.snapshot.stage(node) {
                    Stage::Undo => has_undo.then_some(1),
                    Stage::Finally => has_finally.then_some(count - 1),
                    _ => Some(0),
                };
                rule(position.is_none() || position == due, "is in a clause that is not that of its `stage`")
            }
            Role::Sequence { manner: Manner::Reactive, .. } if position != Some(count - 1) => {
                Err("has a child running that is not its last".into())
            }
            _ if context.is_doomed => Ok(()),
            Role::Sequence { threshold, .. } => self.counts_its_ends(node, threshold, false),
            Role::Parallel { .. } | Role::Race if context.is_halting => Ok(()),
            Role::Parallel { threshold, wait_all } => self.counts_its_ends(node, threshold, wait_all),
            Role::Race => rule(
                outline.children(node).all(|child| self.places[child].is_current),
                "is running, though one of its children has ended",
            ),
            Role::Selector { .. } => {
                // A place that is kept can outlive the bindings of the observers in it.
                let may_keep = outline.outwards(node).any(|node| self.plan[node].role.manner() == Some(Manner::Resume));
                let is_deaf = |child: u32| self.plan[child].always_arms && !self.snapshot.has(child, Facet::Armed);
                let mut passed = outline.children(node).take(position.unwrap_or(0));
                let lacks_bit = |child: u32| {
                    self.presence(child, Facet::PassedOver) == Presence::Required
                        && !self.snapshot.has(child, Facet::PassedOver)
                };
                rule(!outline.children(node).any(lacks_bit), "has chosen a branch that lacks its `passed_over`")?;
                rule(may_keep || !passed.any(is_deaf), "has passed an observer that is not armed")
            }
            Role::Ranked { is_reactive } => {
                let mut is_seen = alloc::vec![false; count];
                position.filter(|_| !is_reactive).into_iter().for_each(|current| is_seen[current] = true);
                let is_new = |&index: &u16| {
                    is_seen.get_mut(usize::from(index)).is_some_and(|is_seen| !core::mem::replace(is_seen, true))
                };
                rule(
                    self.snapshot.untried(node).iter().all(is_new),
                    "has an `order` that repeats a child, or names one that it does not have",
                )
            }
            Role::Loop { count: Some(count) } => match self.snapshot.plain(node, Facet::Left) {
                // A loop that waits has an iteration behind it.
                Some(&Plain::Count(left)) if left.saturating_add(place.is_innermost().into()) > count => {
                    Err(format!("cannot have {left} of its {count} iterations left"))
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// A sequence without a threshold has no tally: all its earlier children have succeeded.
    fn counts_its_ends(&self, node: u32, threshold: usize, wait_all: bool) -> Rule {
        let outline = self.plan.outline();
        let ended = outline.children(node).filter(|&child| self.has_ended(child));
        let (children, count) = (outline[node].children as usize, ended.clone().count());
        let tally = self.snapshot.tally(node).cloned().unwrap_or(Tally { succeeded: count as u16, failed: 0 });
        let (succeeded, failed) = (usize::from(tally.succeeded), usize::from(tally.failed));
        let could_succeed = ended.clone().filter(|&child| self.plan[child].may_succeed).count();
        let valueless = ended.filter(|&child| self.lacks_value(node, child)).count();
        rule(succeeded + failed == count, "has a `tally` that is not the number of its children that have ended")?;
        rule(succeeded <= could_succeed, "counts on the success of a child that never succeeds")?;
        rule(valueless <= failed, "lacks the `value` of a child")?;
        // An uninterruptible section can end a child of a parallel while its place is being kept.
        if self.plan[node].role.forks() && self.places[node].is_paused {
            return Ok(());
        }
        let keeps_failure = wait_all && failed + threshold > children;
        rule(tally.reply(threshold, children, wait_all) == Reply::Running, "is running, though it is decided")?;
        rule(
            self.snapshot.has(node, Facet::Failure) == keeps_failure,
            "has a `tally` that does not agree with its `failure`",
        )
    }

    fn lacks_value(&self, parent: u32, child: u32) -> bool {
        let reached = self.places[parent].child.map_or(0, |current| self.plan.outline().within(current).end);
        let may_be_moved = self.plan[child].moved_at[0].is_some_and(|mover| self.plan.beside(child, mover) < reached);
        self.plan.has(child, Facet::Value) && !self.snapshot.has(child, Facet::Value) && !may_be_moved
    }

    fn has_bindings(&self, node: u32) -> bool {
        self.plan[node].names.iter().all(|&(holder, facet)| {
            let holder = self.plan.beside(node, holder);
            self.snapshot.has(holder, facet) || self.plan[holder].moved_at[usize::from(facet == Facet::Bound)].is_some()
        })
    }

    /// Entering a node disarms all inside it, so its nearest active ancestor must have been through it.
    fn may_be_armed(&self, node: u32) -> Rule {
        let outline = self.plan.outline();
        let has_reached = |(branch, ancestor): (u32, u32)| {
            let is_earlier = self.places[ancestor].child > Some(branch);
            match self.plan[ancestor].role {
                _ if self.places[branch].is_current || self.places[ancestor].is_paused => true,
                Role::Sequence { .. } => is_earlier,
                Role::Selector { returns } => is_earlier || returns,
                Role::Ranked { is_reactive } => {
                    is_reactive || !self.snapshot.untried(ancestor).contains(&(outline.position(branch) as u16))
                }
                Role::Branch | Role::Switch => false,
                _ => true,
            }
        };
        let mut steps = outline.outwards(node).zip(outline.outwards(node).skip(1));
        let nearest = steps.find(|&(_, ancestor)| self.places[ancestor].is_active);
        // Those in a `sequence(resume)` stay armed for as long as it keeps a place, and a little longer.
        let may_keep = outline.outwards(node).any(|node| self.plan[node].role.manner() == Some(Manner::Resume));
        rule(!self.places[node].is_active, "is both running and armed")?;
        rule(self.has_bindings(node), "is armed, but names a binding that has ended")?;
        rule(may_keep || nearest.is_none_or(has_reached), "is armed, though the run has not reached it")
    }
}
