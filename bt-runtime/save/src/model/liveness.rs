//! Which facets a node has, as its run stands. A machine also holds leftovers of earlier runs.

use super::places::Places;
use super::{Facet, Manner, Plan, Role, Snapshot};
use alloc::vec::Vec;
use bt_core::machine::{Aim, Stage};

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Never,
    Optional,
    Required,
}

/// What is going on around an active node.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// It is being halted, so some of its children may have ended without being counted.
    pub is_halting: bool,
    /// An edit has a node around it start afresh.
    pub is_renewed: bool,
    /// So it is there only to be halted, and never takes another step.
    pub is_doomed: bool,
}

/// A snapshot, with what follows from it.
pub struct Run<'a, V> {
    pub plan: &'a Plan<'a>,
    pub snapshot: &'a Snapshot<V>,
    pub places: Places,
    contexts: Vec<Context>,
    /// The slots that hold the value of a node which has succeeded, and waits for its children.
    delivered: Vec<(u32, Facet)>,
}

/// The slot that has the value of a race or a control node. That of a race's child may be where the race would put it.
fn delivery<V>(plan: &Plan<'_>, snapshot: &Snapshot<V>, node: u32) -> Option<(u32, Facet)> {
    let (holder, facet) = plan[node].delivers.map(|(holder, facet)| (plan.beside(node, holder), facet))?;
    match plan.outline().parent(holder).filter(|&parent| plan[parent].role == Role::Race) {
        Some(race) if facet == Facet::Value && !snapshot.has(holder, facet) => {
            if plan.has(race, Facet::LastValue) {
                Some((race, Facet::LastValue))
            } else {
                delivery(plan, snapshot, race)
            }
        }
        _ => Some((holder, facet)),
    }
}

impl<'a, V> Run<'a, V> {
    pub fn of(plan: &'a Plan<'a>, snapshot: &'a Snapshot<V>) -> Self {
        let (outline, places) = (plan.outline(), Places::of(plan.outline(), snapshot));
        let (mut contexts, mut delivered) = (alloc::vec![Context::default(); outline.len()], Vec::new());
        for node in places.active() {
            let parent = outline.parent(node).filter(|_| !snapshot.has(node, Facet::Kept));
            let mut context = parent.map(|parent| contexts[parent as usize]).unwrap_or_default();
            let (role, stage) = (plan[node].role, snapshot.stage(node));
            let is_clause = parent.is_some_and(|parent| matches!(snapshot.stage(parent), Stage::Undo | Stage::Finally));
            if is_clause {
                context = Context::default();
            }
            let is_renewed = snapshot.has(node, Facet::Renewal);
            context.is_renewed |= is_renewed;
            context.is_doomed = is_renewed || context.is_doomed && role.manner() != Some(Manner::Resume);
            context.is_halting |= matches!(stage, Stage::Succeeded | Stage::Failed | Stage::Halted)
                || matches!(snapshot.aim(node), Aim::Fail | Aim::Restart | Aim::Outside | Aim::Reset)
                || matches!(role, Role::Selector { .. })
                    && outline.children(node).any(|child| snapshot.aim(child) == Aim::Enter);
            contexts[node as usize] = context;
            delivered.extend((stage == Stage::Succeeded).then(|| delivery(plan, snapshot, node)).flatten());
        }
        Self { plan, snapshot, places, contexts, delivered }
    }

    pub fn context(&self, node: u32) -> Context {
        self.contexts[node as usize]
    }

    /// Whether a child of a sequence or a join has had its turn.
    pub fn has_ended(&self, child: u32) -> bool {
        let Some(parent) = self.plan.outline().parent(child) else { return false };
        match self.plan[parent].role {
            Role::Sequence { .. } => self.places[parent].child.is_some_and(|current| child < current),
            Role::Parallel { .. } => self.places[parent].is_active && !self.places[child].is_current,
            _ => false,
        }
    }

    pub fn presence(&self, node: u32, facet: Facet) -> Presence {
        let (place, context, role) = (self.places[node], self.context(node), self.plan[node].role);
        let has = |facet| self.snapshot.has(node, facet);
        let optional = |holds: bool| if holds { Presence::Optional } else { Presence::Never };
        let required = |holds: bool| if holds && !context.is_doomed { Presence::Required } else { optional(holds) };
        let parent = self.plan.outline().parent(node).map(|parent| (self.plan[parent].role, self.places[parent]));
        let is_chosen = || {
            let is_doomed = self.plan.outline().parent(node).is_some_and(|parent| self.context(parent).is_doomed);
            matches!(parent, Some((Role::Selector { .. }, _))) && place.is_current && !is_doomed
        };
        match facet {
            Facet::Running => optional(place.child.is_none()),
            Facet::Next => optional(role != Role::Root && (!place.is_active || has(Facet::Kept))),
            Facet::Kept => optional(role.manner() == Some(Manner::Resume) && place.is_active),
            _ if !self.plan.has(node, facet) => Presence::Never,
            _ if self.delivered.contains(&(node, facet)) => Presence::Required,

            Facet::Memory | Facet::ReadyAt | Facet::Armed => Presence::Optional,
            Facet::Deadline | Facet::State | Facet::Items | Facet::Range | Facet::Left | Facet::Period => {
                required(place.is_active)
            }
            Facet::Pause | Facet::LongestPause | Facet::Beat | Facet::Tally | Facet::Order | Facet::LastTick => {
                required(place.is_active)
            }
            Facet::Erred | Facet::Stage | Facet::Renewal => optional(place.is_active),
            Facet::Poll | Facet::Retry => required(place.is_active || has(Facet::Armed)),
            Facet::Signalled => optional(place.is_active || has(Facet::Armed)),
            Facet::Arguments if node == 0 || place.is_active => required(true),
            Facet::Arguments => {
                let inside = self.snapshot.pieces_of(self.plan.outline().within(node));
                optional(inside.iter().any(|(_, facet, _)| *facet == Facet::Armed))
            }

            Facet::Value => optional(self.has_ended(node)),
            // The `else` of a decision has no binding.
            Facet::Bound if role == Role::Branch && place.child.is_some_and(|child| child != node + 1) => {
                Presence::Never
            }
            Facet::Bound if self.plan[node].moved_at[1].is_some() => optional(place.is_active),
            Facet::Bound => required(place.is_active),
            Facet::Failure if matches!(role, Role::Loop { .. }) => optional(place.is_innermost()),
            Facet::Failure => optional(place.is_active),
            Facet::LastValue if has(Facet::Failure) || !self.plan.has(node, Facet::Failure) => Presence::Never,
            Facet::LastValue if matches!(role, Role::Loop { .. }) => required(place.is_innermost()),
            Facet::LastValue if context.is_halting => optional(has(Facet::Stage)),
            Facet::LastValue => required(place.is_active && has(Facet::Stage)),

            // A reactive selector also sets the bit of the branch that runs.
            Facet::PassedOver if is_chosen() => Presence::Required,
            Facet::PassedOver => optional(parent.is_some_and(|(role, parent)| {
                parent.child.is_some_and(|current| node <= current || matches!(role, Role::Ranked { .. }))
            })),
            Facet::Halter => optional(place.is_current || parent.is_some_and(|(_, parent)| parent.is_active)),
            Facet::HeldFailure => optional(place.is_current),
            Facet::Subtree | Facet::Packed => Presence::Never,
        }
    }
}

impl<V> Snapshot<V> {
    /// Drops the facets that are not live.
    pub fn settle(&mut self, plan: &Plan<'_>) {
        let run = Run::of(plan, self);
        let is_live = |&(node, facet, _): &(u32, Facet, _)| run.presence(node, facet) != Presence::Never;
        let mut live = self.pieces().iter().map(is_live).collect::<Vec<_>>().into_iter();
        self.retain(|_, _| live.next().unwrap_or(false));
    }
}
