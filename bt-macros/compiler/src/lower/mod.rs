//! Turns each node into state and control flow, once. It cannot fail.
//!
//! A node's code starts where it is entered and leaves by one of three `Exits`. A node that can be running also
//! places a label to resume at, and records in `Rules` how it is halted and what wakes it. The routines that halt
//! and wake are assembled from those records.

mod branches;
mod clean_up;
mod control;
mod decorators;
mod dispatch;
mod endings;
mod errors;
mod flow;
mod guards;
mod halt;
mod halters;
mod leaves;
mod loops;
mod observers;
mod open;
mod parallel;
mod ranked;
mod renewal;
mod selectors;
mod sequences;
mod signals;
mod sites;
mod subtrees;
mod values;
mod wake;

pub use open::may_be_test;

use crate::Features;
use crate::ast::Order;
use crate::check::Checked;
use crate::ir::*;
use crate::kinds::Kind;
use crate::layout::Layout;
use flow::{Flow, Label};
use std::collections::BTreeMap;

/// Where control goes when a node is done for this tick.
#[derive(Clone, Copy)]
struct Exits {
    success: Label,
    /// The reason is left in the frame.
    failure: Label,
    running: Label,
}

impl From<Exits> for [Label; 3] {
    fn from(exits: Exits) -> Self {
        [exits.success, exits.failure, exits.running]
    }
}

/// Where a node puts its value, if that is wanted.
type Dest<'d, 'a> = Option<&'d Slot<'a>>;

struct Lowering<'l, 'a> {
    layout: &'l Layout<'a>,
    checked: &'l Checked<'a>,
    features: Features,
    program: Program<'a>,
    /// The routine being built, and what belongs to it.
    flow: Flow<'a>,
    resumes: BTreeMap<(NodeId, dispatch::Resume), Label>,
    waiters: BTreeMap<NodeId, halters::Waiter>,
    rules: Rules<'l, 'a>,
    /// The routines that are called, and may not have been built yet.
    wanted: Vec<RoutineId>,
    /// The sites that read signals and can be shared, by their text.
    shared_signals: BTreeMap<String, SiteId>,
}

/// What nodes record about being halted and woken.
#[derive(Default)]
struct Rules<'l, 'a> {
    /// What a node does, in one region, when it ends or is halted.
    clean_ups: BTreeMap<(RegionId, NodeId), Vec<Op<'a>>>,
    /// Halts what runs inside a stop.
    halts: BTreeMap<NodeId, fn(&mut Lowering<'l, 'a>, NodeId, halt::Halting)>,
    /// Takes the value of the child that has just won a race.
    wins: BTreeMap<NodeId, Op<'a>>,
    /// Takes the value of a child of a race that has a slot of its own.
    early_values: BTreeMap<NodeId, Op<'a>>,
    protections: BTreeMap<NodeId, halters::Protection>,
    /// What a stop adds to the schedule, if not what its counter says.
    wakes: BTreeMap<NodeId, Vec<Op<'a>>>,
    watches: BTreeMap<RegionId, Vec<wake::Watch<'a>>>,
}

pub fn tree<'a>(layout: &Layout<'a>, checked: &Checked<'a>, features: Features) -> Program<'a> {
    let (program, resumes, waiters, rules, wanted, shared_signals) = Default::default();
    let (root, flow) = (NodeId::ROOT, Flow::new(NodeId::ROOT));
    let mut lowering =
        Lowering { layout, checked, features, program, flow, resumes, waiters, rules, wanted, shared_signals };
    for id in layout.ids() {
        if let Kind::Guard(guard) = &layout[id].node.kind
            && guard.observes()
        {
            lowering.define_observer(id, guard);
        }
    }
    let value = layout.tree.value.as_ref().map(|ty| lowering.slot(root.field(Part::Value), Ty::Written(ty)));
    lowering.child_region(root, value.as_ref(), true);

    let is_armed = layout[root].may_be_armed();
    let entries = [
        (Request::Step, RoutineId::Step(RegionId::ROOT), true),
        (Request::Halt, RoutineId::Halt(RegionId::ROOT), true),
        (Request::Wake, RoutineId::Wake(RegionId::ROOT), true),
        (Request::Protection, RoutineId::Protection(RegionId::ROOT), layout[root].may.protect),
        (Request::Opens, RoutineId::Opens(root.first_child()), !lowering.is_always_open(root)),
        (Request::Look, RoutineId::Look(lowering.around_observers(root)), is_armed),
        (Request::MayFire, RoutineId::MayFire(root.first_child()), is_armed),
        (Request::WakeArmed, RoutineId::WakeArmed(lowering.around_observers(root)), is_armed),
        (Request::Disarm, RoutineId::Disarm(root), is_armed),
    ];
    for (request, routine, _) in entries.into_iter().filter(|(_, _, is_needed)| *is_needed) {
        lowering.program.entries.insert(request, routine);
        lowering.wanted.push(routine);
    }
    while let Some(routine) = lowering.wanted.pop() {
        if !lowering.program.routines.contains_key(&routine) {
            lowering.assemble(routine);
        }
    }
    lowering.program
}

impl<'a> Lowering<'_, 'a> {
    /// Lowers a node. If it succeeds, its value is in `dest`.
    fn node(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>) {
        let outer = std::mem::replace(&mut self.flow.node, id);
        let dest = dest.filter(|_| self.layout[id].may.succeed).map(|dest| self.shaped(id, dest));
        self.park_before(id, exits);
        self.disarm_if_entered_afresh(id);
        self.trace(id, Event::Entered);
        let [success, failure, running] = self.flow.labels(["success", "failure", "running"]);
        self.kind(id, Exits { success, failure, running }, dest.as_ref());

        self.flow.place(running);
        self.stop_waiting(id, true);
        self.flow.jump(exits.running);
        for (label, event, exit) in
            [(success, Event::Succeeded, exits.success), (failure, Event::Failed, exits.failure)]
        {
            self.flow.place(label);
            self.stop_waiting(id, false);
            self.store_unit_unless_valued(id, dest.as_ref().filter(|_| label == success));
            self.run_clean_up(self.layout[id].region, id);
            self.trace(id, event);
            self.flow.jump(exit);
        }
        self.flow.node = outer;
    }

    fn kind(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>) {
        match &self.layout[id].node.kind {
            Kind::Root => self.node(id.first_child(), exits, dest),
            Kind::Invalid(_) => self.children_in_turn(id, exits, None, None, None),

            Kind::Success => self.flow.jump(exits.success),
            Kind::Failure => self.fail(exits),
            Kind::Running => self.running(id, exits),
            Kind::Wait(duration) => self.wait(id, exits, duration),
            Kind::WaitUntil(cond) => self.wait_until(id, exits, cond),
            Kind::Test(cond) => self.test(id, exits, cond),
            Kind::Value(value) => self.give_value(id, exits, dest, value, Vec::new()),
            Kind::Inline(rust) => self.inline(id, exits, dest, rust),
            Kind::Leaf(call) => self.leaf(id, exits, dest, Some(call)),
            Kind::Subtree(call) => self.subtree(id, exits, dest, call),
            Kind::Dynamic { tree, .. } => self.dynamic(id, exits, tree),
            Kind::Control(call) => self.control(id, exits, dest, Some(call)),
            Kind::Script if self.layout[id].children.is_empty() => self.leaf(id, exits, None, None),
            Kind::Script => self.control(id, exits, None, None),

            Kind::Sequence { threshold, yields, .. } => {
                self.sequence(id, exits, dest, threshold.as_ref(), yields.as_ref())
            }
            Kind::Selector(Order::Written | Order::Reactive) => self.selector(id, exits, dest),
            Kind::Selector(Order::Random) => self.ranked_selector(id, exits, dest, true, None),
            Kind::Selector(Order::Utility(reactive)) => self.ranked_selector(id, exits, dest, false, reactive.as_ref()),
            Kind::Parallel(parallel) => self.parallel(id, exits, dest, parallel),
            Kind::Decision(cond) => self.decision(id, exits, dest, cond),
            Kind::Switch { scrutinee, ty, arms, reactive } => {
                let value = ty.as_ref().map(|ty| self.owned_slot(id, id.field(Part::Bound), Ty::Written(ty)));
                self.switch(id, exits, dest, Site::Arm { scrutinee, arms, value }, reactive.as_ref());
            }
            Kind::Try { .. } => self.attempt(id, exits, dest),

            Kind::Inverter => self.inverter(id, exits),
            Kind::AlwaysSuccess => self.node(id.first_child(), Exits { failure: exits.success, ..exits }, None),
            Kind::AlwaysFailure => self.always_failure(id, exits),
            Kind::Finally(hook) => self.finally(id, exits, dest, hook),
            Kind::Timeout(duration) => self.timeout(id, exits, dest, duration),
            Kind::Cooldown { period, after, .. } => self.cooldown(id, exits, dest, period, *after),
            Kind::Guard(guard) => self.guard(id, exits, dest, guard),
            Kind::Loop(repeat, pacing) => self.repeat(id, exits, dest, repeat, pacing.as_ref()),
        }
    }

    /// Builds a routine from what the nodes have recorded.
    fn assemble(&mut self, routine: RoutineId) {
        match routine {
            RoutineId::Step(_) => unreachable!("a step is built with its nodes"),
            RoutineId::Halt(region) => self.define(routine, region.first(), |this| this.halt_region(region)),
            RoutineId::HaltChildren(id) => self.define(routine, id, |this| this.halt_children(id)),
            RoutineId::CleanUp(id) => self.define(routine, id, |this| this.clauses(id)),
            RoutineId::Look(id) => self.define(routine, id, |this| this.looks(id)),
            RoutineId::MayFire(id) => self.define(routine, id, |this| this.may_fire(id)),
            RoutineId::Opens(id) => self.define(routine, id, |this| this.opens(id)),
            RoutineId::Child(id, request) => self.define(routine, id, |this| this.serve_child(id, request)),
            RoutineId::Forget(id) => self.define(routine, id, |this| this.forget(id)),
            RoutineId::Wake(region) => self.define(routine, region.first(), |this| this.wake_region(region)),
            RoutineId::WakeArmed(id) => self.define(routine, id, |this| this.wake_armed(id)),
            RoutineId::Protection(region) => self.define(routine, region.first(), |this| this.protection(region)),
            RoutineId::ChildStatus(id) => self.define(routine, id, |this| this.child_status(id)),
            RoutineId::Disarm(id) => self.define(routine, id, |this| this.disarm_parts(id)),
        }
    }

    fn define(&mut self, routine: RoutineId, node: NodeId, body: impl FnOnce(&mut Self)) {
        let outer = (std::mem::replace(&mut self.flow, Flow::new(node)), std::mem::take(&mut self.resumes));
        body(self);
        self.program.routines.insert(routine, std::mem::replace(&mut self.flow, outer.0).finish());
        self.resumes = outer.1;
    }

    /// A call of a routine, which is built if it has not been.
    fn call(&mut self, routine: RoutineId) -> Call {
        self.wanted.push(routine);
        Call::to(Target::Routine(routine))
    }

    /// Fails for no special reason.
    fn fail(&mut self, exits: Exits) {
        self.flow.run(Op::Fail);
        self.flow.jump(exits.failure);
    }

    fn trace(&mut self, id: NodeId, event: Event) {
        self.for_tracer(Op::Trace(id, event));
    }

    fn for_tracer(&mut self, operation: Op<'a>) {
        self.flow.run_all(self.features.trace.then_some(operation));
    }

    /// Gives a node a piece of state, unless it has that.
    fn field(&mut self, node: NodeId, part: Part) -> FieldId {
        self.add_field(node.field(part), Holds::Known)
    }

    fn add_field(&mut self, id: FieldId, holds: Holds<'a>) -> FieldId {
        let is_observers = matches!(id.part, Part::Seen | Part::Retrigger | Part::PollingRate | Part::RetryAfter);
        let is_lasting = matches!(id.part, Part::Memory | Part::Subtree | Part::ReadyAt | Part::Arming)
            || self.layout[id.node].is_lasting
            || is_observers && self.layout[id.node].arms();
        self.program.fields.entry(id).or_insert(Field { holds, is_lasting });
        id
    }

    /// The field, if the node has been given it.
    fn existing(&self, node: NodeId, part: Part) -> Option<FieldId> {
        Some(node.field(part)).filter(|field| self.program.fields.contains_key(field))
    }
}
