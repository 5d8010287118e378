//! What a save knows of each node. The macro writes it into a table, and a program that runs the IR can do the same.

mod text;

use crate::ast::{Manner, Order, Parallel, Pattern, Repeat};
use crate::ir::{FieldId, NodeId, Part, Program};
use crate::kinds::{Kind, Regions, Shape, Stopping};
use crate::layout::{Access, Holder, Layout, Store};
use std::collections::BTreeSet;

/// The runtime's `model::Node` says what each field means.
pub struct Description {
    pub text: String,
    pub shape: String,
    pub role: Role,
    /// `State` and `Memory` hold only if the leaf has them, `Halter`, `HeldFailure` and `Stage` if the tree lingers, and
    /// `Renewal` if it renews.
    pub facets: Vec<Facet>,
    pub names: Vec<(NodeId, Facet)>,
    pub delivers: Option<FieldId>,
    pub moved_at: [Option<NodeId>; 2],
    pub polling_rate: u64,
    pub always_arms: bool,
    /// But for the hooks of a leaf or a control node.
    pub cleans_up: bool,
    /// If the tree lingers.
    pub halts: bool,
}

/// The runtime's, but without a threshold, which is the node's, or else the number of its children.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    Instant,
    Leaf,
    Unsavable(&'static str),
    Root,
    Call,
    Branch,
    Switch,
    Finally,
    Try { has_undo: bool, has_finally: bool },
    Sequence(Manner),
    Selector { returns: bool },
    Ranked { is_reactive: bool },
    Parallel { wait_all: bool },
    Race,
    Control,
    Loop { count: Option<u64> },
}

/// The runtime's, of the same names. `bt-load` converts both ways, so it does not build if the lists differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facet {
    Deadline,
    State,
    Memory,
    Value,
    Bound,
    Items,
    Range,
    Left,
    Pause,
    LongestPause,
    Beat,
    Failure,
    LastValue,
    Tally,
    Order,
    ReadyAt,
    Period,
    Armed,
    Poll,
    Retry,
    Signalled,
    Arguments,
    LastTick,
    Erred,
    PassedOver,
    Stage,
    Halter,
    HeldFailure,
    Renewal,
}

/// The facet that a field of a node is saved as. Those of regions and subtrees have none.
pub fn facet(layout: &Layout, field: FieldId) -> Option<Facet> {
    Some(match (field.part, &layout[field.node].node.kind) {
        // Snapshots of stamps are made again, rivals do not outlast a tick, and an error goes with `Erred`.
        (Part::Seen | Part::Quiet | Part::Rivals | Part::Error, _) | (Part::Memory, Kind::Script) => return None,
        (Part::Subtree | Part::Halter | Part::HeldFailure | Part::Renewal, _) => return None,
        (Part::Items, Kind::Loop(Repeat::ForEach { items, .. }, _)) if items.range().is_some() => Facet::Range,
        (Part::Items, _) => Facet::Items,
        (Part::Memory, _) => Facet::Memory,
        (Part::Value, _) => Facet::Value,
        (Part::Inner, _) => Facet::LastValue,
        (Part::Bound, _) => Facet::Bound,
        (Part::Failure, _) => Facet::Failure,
        (Part::Deadline, _) => Facet::Deadline,
        (Part::ReadyAt, _) => Facet::ReadyAt,
        (Part::Period, _) => Facet::Period,
        (Part::LastTick, _) => Facet::LastTick,
        (Part::Left, _) => Facet::Left,
        (Part::Pause, _) => Facet::Pause,
        (Part::LongestPause, _) => Facet::LongestPause,
        (Part::Beat, _) => Facet::Beat,
        (Part::Tally, _) => Facet::Tally,
        (Part::Order, _) => Facet::Order,
        (Part::Arming, _) => Facet::Armed,
        (Part::Retrigger, _) => Facet::Signalled,
        (Part::PollingRate, _) => Facet::Poll,
        (Part::RetryAfter, _) => Facet::Retry,
        (Part::Erred, _) => Facet::Erred,
        (Part::PassedOver, _) => Facet::PassedOver,
        (Part::Stage, _) => Facet::Stage,
    })
}

/// Whether a value is in a field between ticks only while a race or a control node waits for its children.
pub fn is_passing(layout: &Layout, field: FieldId) -> bool {
    match (field.part, &layout[field.node].node.kind) {
        (Part::Inner, Kind::Loop(Repeat::While { .. }, _) | Kind::Try { .. }) => false,
        (Part::Inner, _) | (Part::Value, Kind::Root) => true,
        (Part::Value, _) => race_around(layout, field.node).is_some(),
        _ => false,
    }
}

fn race_around(layout: &Layout, child: NodeId) -> Option<NodeId> {
    layout[child].parent.filter(|&parent| matches!(layout[parent].node.kind, Kind::Parallel(Parallel::Race)))
}

/// The fields that are saved, each with its facet.
pub fn fields(layout: &Layout, program: &Program) -> Vec<(FieldId, Facet)> {
    let mut delivered: BTreeSet<_> = layout.ids().filter_map(|id| delivery(layout, program, id)).collect();
    // A save may have the value of a race's child in the slot that all of those share.
    let races: Vec<_> = delivered.iter().filter_map(|field| race_around(layout, field.node)).collect();
    delivered.extend(races.into_iter().map(|race| race.field(Part::Inner)));
    let lasting = program.fields.keys().filter(|&&field| !is_passing(layout, field) || delivered.contains(&field));
    lasting.filter_map(|&field| Some((field, facet(layout, field)?))).collect()
}

/// What a node's `Bound` has matched, by the position of the child that runs.
pub fn patterns<'a>(layout: &Layout<'a>, id: NodeId) -> Vec<&'a Pattern> {
    match &layout[id].node.kind {
        Kind::Switch { arms, .. } => arms.iter().map(|arm| &arm.pattern).collect(),
        kind => kind.gate().and_then(|gate| gate.as_let()).map(|test| &test.binding.pattern).into_iter().collect(),
    }
}

pub fn describe(layout: &Layout, program: &Program, id: NodeId) -> Description {
    let (entry, has) = (&layout[id], |field: FieldId| program.fields.contains_key(&field));
    let own = program.fields.range(id.field(Part::Memory)..id.first_child().field(Part::Memory));
    let of_region = |part| has(entry.region.first().field(part));
    let more = [
        (Facet::Deadline, matches!(entry.node.kind, Kind::Wait(_))),
        (Facet::State, matches!(entry.node.kind, Kind::Leaf(_) | Kind::Control(_))),
        (Facet::Arguments, id == NodeId::ROOT && !layout.tree.parameters.is_empty()),
        (Facet::Halter, of_region(Part::Halter)),
        (Facet::HeldFailure, of_region(Part::HeldFailure)),
        (Facet::Renewal, id != NodeId::ROOT && has(layout.renewed_region(id).first().field(Part::Renewal))),
    ];
    let more = more.into_iter().filter_map(|(facet, holds)| holds.then_some(facet));
    let mover = |part| layout.uses_of(Store::Field(id.field(part))).iter().find(|used| used.access == Access::Move);
    let (mut polling_rate, mut always_arms) = (None, false);
    let halts = match &entry.node.kind {
        Kind::Guard(guard) => {
            polling_rate = guard.polling_rate.as_ref().and_then(|period| period.duration_nanos());
            // A period that errs fails the node before it can be armed.
            always_arms =
                guard.polling_rate.iter().chain(&guard.retry_after).all(|period| period.duration_nanos().is_some());
            guard.aborts_self
        }
        Kind::Cooldown { period, .. } => {
            always_arms = period.duration_nanos().is_some();
            false
        }
        Kind::Selector(Order::Utility(reactive)) | Kind::Switch { reactive, .. } => reactive.is_some(),
        Kind::Timeout(_) | Kind::Selector(Order::Written | Order::Reactive) => true,
        _ => entry.row.regions == Regions::OneForAllButLast,
    };
    let (text, shape) = text::of(layout, id);
    Description {
        text,
        shape,
        role: role(layout, id),
        facets: own.filter_map(|(&field, _)| facet(layout, field)).chain(more).collect(),
        names: names(layout, id),
        delivers: delivery(layout, program, id),
        moved_at: [Part::Value, Part::Bound].map(|part| mover(part).map(|used| used.node)),
        polling_rate: polling_rate.unwrap_or(0),
        always_arms: always_arms && entry.arms(),
        cleans_up: matches!(entry.node.kind, Kind::Finally(_) | Kind::Try { .. }),
        halts: halts && entry.may.linger,
    }
}

/// Where the value of a race or a control node goes.
fn delivery(layout: &Layout, program: &Program, id: NodeId) -> Option<FieldId> {
    let existing = |field: FieldId| program.fields.contains_key(&field).then_some(field);
    let waits = matches!(layout[id].node.kind, Kind::Parallel(Parallel::Race) | Kind::Control(_));
    let mut node = Some(id).filter(|_| waits && layout[id].may.succeed)?;
    loop {
        if let Some(field) = existing(node.field(Part::Value)) {
            return Some(field);
        }
        let parent = layout[node].parent?;
        let is_later = node != parent.first_child();
        match layout[parent].row.value {
            Shape::FirstChild if is_later => return None,
            Shape::Optional if is_later => {}
            shape => match existing(parent.field(Part::Inner)) {
                None if shape == Shape::Child => {}
                field => return field,
            },
        }
        node = parent;
    }
}

/// The bindings that an observer names, or that the clean-up of a node does.
fn names(layout: &Layout, id: NodeId) -> Vec<(NodeId, Facet)> {
    let entry = &layout[id];
    let uses = match &entry.node.kind {
        Kind::Guard(guard) if guard.observes() => vec![(id, guard.uses())],
        Kind::Finally(_) | Kind::Control(_) => vec![(id, entry.node.uses())],
        Kind::Try { .. } => {
            let clauses = entry.children.iter().skip(1).flat_map(|&clause| layout.within(clause));
            clauses.map(|node| (node, layout[node].node.uses())).collect()
        }
        _ => Vec::new(),
    };
    let mut names = Vec::new();
    for bound in uses.iter().flat_map(|(node, code)| layout.named(*node, code)) {
        let name = match bound.holder {
            Holder::Parameters => Some((NodeId::ROOT, Facet::Arguments)),
            Holder::Field { field, .. } => facet(layout, field).map(|facet| (field.node, facet)),
            Holder::Untyped(_) => None,
        };
        names.extend(name.filter(|name| name.0 < id && !names.contains(name)));
    }
    names
}

fn role(layout: &Layout, id: NodeId) -> Role {
    let entry = &layout[id];
    match &entry.node.kind {
        Kind::Success | Kind::Failure | Kind::Test(_) | Kind::Value(_) | Kind::Invalid(_) => Role::Instant,
        Kind::Inline(_) if entry.row.stop == Stopping::Never => Role::Instant,
        Kind::Running | Kind::Wait(_) | Kind::WaitUntil(_) | Kind::Inline(_) | Kind::Leaf(_) => Role::Leaf,
        Kind::Script => Role::Unsavable("a script that is running"),
        Kind::Dynamic { .. } => Role::Unsavable("a `dyn(..)` that is running"),
        Kind::Root => Role::Root,
        Kind::Subtree(_) => Role::Call,
        Kind::Control(_) => Role::Control,
        &Kind::Try { has_undo, has_finally } => Role::Try { has_undo, has_finally },
        Kind::Finally(_) => Role::Finally,
        Kind::Sequence { .. } => Role::Sequence(entry.manner().unwrap_or(Manner::Plain)),
        Kind::Selector(Order::Reactive) => Role::Selector { returns: true },
        Kind::Selector(Order::Written) => {
            Role::Selector { returns: entry.children.iter().rev().skip(1).any(|&child| layout[child].may_be_armed()) }
        }
        Kind::Selector(order) => Role::Ranked { is_reactive: matches!(order, Order::Utility(Some(_))) },
        Kind::Parallel(Parallel::Race) => Role::Race,
        Kind::Parallel(_) => Role::Parallel { wait_all: entry.node.waits_for_all() },
        Kind::Loop(Repeat::Times(count) | Repeat::Retry { attempts: count, .. }, _) => {
            Role::Loop { count: count.integer().and_then(|count| count.try_into().ok()) }
        }
        Kind::Loop(..) => Role::Loop { count: None },
        Kind::Switch { .. } => Role::Switch,
        Kind::Decision(_) | Kind::Guard(_) | Kind::Cooldown { .. } | Kind::Timeout(_) => Role::Branch,
        Kind::Inverter | Kind::AlwaysSuccess | Kind::AlwaysFailure => Role::Branch,
    }
}
