//! Turns each node into control flow, once.
//!
//! A node's code starts where it is entered and leaves by one of three [`Exits`]. A node that can be
//! running also places a label to resume at, and records its clean-up and what wakes it. Halting and
//! `next_wake` are assembled from those records.

mod brood;
mod callees;
mod composites;
mod conditions;
mod control;
mod decorators;
mod disarm;
mod guards;
mod halt;
mod inspect;
mod leaves;
mod loops;
mod parallel;
mod protocol;
mod questions;
mod quiet;
mod resume;
mod scope;
mod signals;
mod sites;
mod subtrees;
mod unreachable;
mod value_checks;
mod values;
mod wake;
mod watch;

use crate::arena::{Arena, Id, Region};
use crate::ast::{Kind, Order, Tree};
use crate::compile::Features;
use crate::diagnostics::Errors;
use crate::flow::{Flow, Label, arm};
use crate::program::{self, Field, Program, Step};
use crate::quoting::number;
use proc_macro2::TokenStream;
use scope::Scopes;
use std::collections::{BTreeMap, BTreeSet};
use values::Slot;

/// Where control goes when a node is done for this tick.
#[derive(Clone, Copy)]
struct Exits {
    success: Label,
    /// The reason is left in the host's frame.
    failure: Label,
    running: Label,
}

struct Lowering<'a> {
    tree: &'a Tree,
    arena: &'a Arena<'a>,
    features: Features,
    errors: &'a mut Errors,
    program: Program,
    scopes: Scopes<'a>,
    /// The region being lowered.
    step: Draft,
    /// What each node does when it ends or is halted.
    clean_ups: BTreeMap<Id, TokenStream>,
    /// What the counter's being at a stop means, beyond its payload.
    stops: BTreeMap<Id, Stop>,
    /// What a node adds to the schedule while the counter is in a range.
    wakes: BTreeMap<Region, TokenStream>,
    /// The methods and checks that exist already.
    defined: BTreeSet<String>,
    /// The aliases that [`Self::checked_type`] has declared.
    checked_types: BTreeMap<String, proc_macro2::Ident>,
}

#[derive(Default)]
struct Draft {
    flow: Flow,
    resumes: BTreeMap<Id, Label>,
    began: usize,
}

#[derive(Default)]
struct Stop {
    /// Halts what runs inside it.
    halts: Option<TokenStream>,
    /// Calls user code when it is halted. It sees the payload as `own`.
    on_halt: Option<TokenStream>,
    /// Adds to `schedule`. It sees the payload too.
    wake: TokenStream,
}

pub fn tree<'a>(tree: &'a Tree, arena: &'a Arena<'a>, features: Features, errors: &'a mut Errors) -> Program {
    let (program, step, clean_ups, stops, wakes, defined, checked_types) = Default::default();
    let scopes = Scopes::new(tree, arena);
    let mut lowering = Lowering {
        tree,
        arena,
        features,
        errors,
        program,
        scopes,
        step,
        clean_ups,
        stops,
        wakes,
        defined,
        checked_types,
    };
    let result = tree.value.as_ref().map(|ty| lowering.slot(0, "value", code!(#ty)));
    lowering.region(0, result.as_ref());
    lowering.protocol();
    lowering.program.inspection = lowering.inspection();
    lowering.warn_of_unreachable_nodes();
    lowering.program
}

impl Lowering<'_> {
    /// Defines the routines that step, halt and schedule a region.
    fn region(&mut self, region: Region, dest: Option<&Slot>) {
        let outer = std::mem::take(&mut self.step);
        let [entry, success, failure, running] = self.step.flow.labels();
        self.resume_or_enter(region, entry);
        self.step.flow.place(entry);
        // A parallel enters its children only once, so they are disarmed already.
        if !self.arena[region].parent.is_some_and(|parent| matches!(self.arena[parent].node.kind, Kind::Parallel(_))) {
            self.disarm(region);
        }
        self.node(region, Exits { success, failure, running }, dest);
        for (label, status) in [(success, code!(Success)), (failure, code!(Failure)), (running, code!(Running))] {
            self.step.flow.place(label);
            self.step.flow.finish(code!(__rt::Status::#status));
        }
        let Draft { flow, began, .. } = std::mem::replace(&mut self.step, outer);
        let traced = self.features.trace.then(|| flow.simplify(true));
        self.program.steps.push(Step { region, blocks: flow.simplify(false), traced, began });
        self.define_halt(region);
        self.define_schedule(region);
    }

    /// Lowers a node. If it succeeds, its value is in `dest`.
    fn node(&mut self, id: Id, exits: Exits, dest: Option<&Slot>) {
        let dest = dest.filter(|_| self.arena[id].may.succeed).map(|dest| self.shaped(id, dest));
        let dest = dest.as_ref();
        if matches!(self.arena[id].node.kind, Kind::Finally(_)) {
            self.step.flow.jump_if(code!(host.unwinding()), exits.failure);
        }
        self.trace(id, &code!(Entered));
        let [success, failure] = self.step.flow.labels();
        self.kind(id, Exits { success, failure, ..exits }, dest);

        let clean_up = self.clean_ups.get(&id).cloned().unwrap_or_default();
        self.step.flow.place(success);
        self.store_unit_unless_valued(id, dest);
        self.step.flow.run(clean_up.clone());
        self.trace(id, &code!(Ended(__rt::Status::Success)));
        self.step.flow.jump(exits.success);
        self.step.flow.place(failure);
        self.step.flow.run(clean_up);
        self.trace(id, &code!(Ended(__rt::Status::Failure)));
        self.step.flow.jump(exits.failure);
    }

    fn kind(&mut self, id: Id, exits: Exits, dest: Option<&Slot>) {
        match &self.arena[id].node.kind {
            Kind::Root => self.node(id + 1, exits, dest),
            Kind::Invalid(_) => self.sequence(id, exits, None, None, None),

            Kind::Success => self.step.flow.jump(exits.success),
            Kind::Failure => self.fail(exits),
            Kind::Running => self.running(id, exits),
            Kind::Wait(duration) => self.wait(id, exits, duration),
            Kind::WaitUntil(cond) => self.wait_until(id, exits, cond),
            Kind::Test(cond) => self.test(id, exits, cond),
            Kind::Value(value) => self.value(id, exits, dest, value),
            Kind::Inline(code) => self.inline(id, exits, dest, code),
            Kind::Leaf(call) => self.leaf(id, exits, dest, call),
            Kind::Subtree(call) => self.subtree(id, exits, dest, call),
            Kind::Dynamic { tree, send } => self.dynamic(id, exits, tree, *send),
            Kind::Control(call) => self.control(id, exits, dest, call),
            Kind::Script => self.script(id, exits),

            Kind::Sequence { threshold, yields } => self.sequence(id, exits, dest, threshold.as_ref(), yields.as_ref()),
            Kind::Selector(Order::Written) => self.selector(id, exits, dest),
            Kind::Selector(order) => self.ranked_selector(id, exits, dest, *order),
            Kind::Parallel(parallel) => self.parallel(id, exits, dest, parallel),
            Kind::Decision(cond) => self.decision(id, exits, dest, cond),
            Kind::Switch { scrutinee, ty, arms } => self.switch(id, exits, dest, scrutinee, ty.as_ref(), arms),

            Kind::Inverter => self.inverter(id, exits),
            Kind::AlwaysSuccess => self.node(id + 1, Exits { failure: exits.success, ..exits }, None),
            Kind::AlwaysFailure => self.always_failure(id, exits),
            Kind::Finally(hook) => self.finally(id, exits, dest, hook),
            Kind::Timeout(duration) => self.timeout(id, exits, dest, duration),
            Kind::Cooldown { period, after_any, .. } => self.cooldown(id, exits, dest, period, *after_any),
            Kind::Guard(guard) => self.guard(id, exits, dest, guard),
            Kind::Loop(repeat, pause) => self.repeat(id, exits, dest, repeat, pause.as_ref()),
        }
    }

    /// Fails for no special reason.
    fn fail(&mut self, exits: Exits) {
        self.step.flow.run(code!(host.frame().fail();));
        self.step.flow.jump(exits.failure);
    }

    fn fail_if(&mut self, test: TokenStream, exits: Exits) {
        let next = self.step.flow.label();
        self.step.flow.jump_unless(test, next);
        self.fail(exits);
        self.step.flow.place(next);
    }

    /// Leaves by the exit that a `Status` names.
    fn exit_by(&mut self, status: TokenStream, exits: Exits) {
        let arms = vec![
            arm(code!(__rt::Status::Running), exits.running),
            arm(code!(__rt::Status::Success), exits.success),
            arm(code!(__rt::Status::Failure), exits.failure),
        ];
        self.step.flow.branch(status, arms);
    }

    fn probe(&self, id: Id, probe: &TokenStream) -> Option<TokenStream> {
        let node = number(id);
        self.features.trace.then(|| code!(if __H::TRACED { host.trace(#node, __rt::Probe::#probe); }))
    }

    fn trace(&mut self, id: Id, probe: &TokenStream) {
        self.step.flow.probe(self.probe(id, probe).unwrap_or_default());
    }

    /// Adds a field to the state, and returns its place.
    fn field(&mut self, node: Id, facet: &'static str, ty: TokenStream) -> TokenStream {
        self.add_field(Field { node, facet, ty, kept_by: None })
    }

    /// Adds a field that lasts until `reset`.
    fn kept_field(&mut self, node: Id, facet: &'static str, ty: TokenStream) -> TokenStream {
        self.add_field(Field { node, facet, ty, kept_by: Some(self.arena[node].region) })
    }

    fn add_field(&mut self, field: Field) -> TokenStream {
        let place = field.place();
        self.program.fields.push(field);
        place
    }

    /// The counter of the node's region.
    fn counter(&self, id: Id) -> TokenStream {
        let counter = program::counter(self.arena[id].region);
        code!(state.#counter)
    }

    /// The counter's value, or the constructor of it, at this stop.
    fn variant(&self, id: Id) -> TokenStream {
        let (ty, variant) = (program::counter_type(self.arena[id].region), program::variant(id));
        code!(#ty::#variant)
    }

    /// Moves the counter to a stop that has no payload.
    fn stop_here(&mut self, id: Id) {
        let (counter, variant) = (self.counter(id), self.variant(id));
        self.step.flow.run(code!(#counter = #variant;));
    }

    /// Moves the counter off a stop whose payload needs no care.
    fn leave_stop(&self, id: Id) -> TokenStream {
        let (counter, ty) = (self.counter(id), program::counter_type(self.arena[id].region));
        code!(#counter = #ty::Idle;)
    }

    /// Takes a bit that is set only during the tick in which something began. Returns its index.
    fn began_bit(&mut self) -> proc_macro2::Literal {
        self.step.began += 1;
        number(self.step.began - 1)
    }

    /// What errors call the node.
    fn name(&self, id: Id) -> String {
        let label = &self.arena[id].node.label;
        label.name.clone().unwrap_or_else(|| label.keyword.clone())
    }
}
