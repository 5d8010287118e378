//! The reference interpreter. It walks the tree in every tick and polls every observer: it is written to be
//! read beside the language reference, not to be fast.

mod composites;
mod decorators;
mod expressions;
pub mod facts;
mod guards;
mod leaves;
mod loops;

use crate::scenario::Call;
use crate::stage::{Cause, Entry, Fault, Outcome, Stage};
use crate::syntax::{Id, Kind, Node, Tree};
use crate::values::UNIT;
use expressions::Scope;
use facts::Fact;
use std::task::Poll::{Pending, Ready};

pub struct Interpreter<'t> {
    root: Live<'t>,
    cx: Context,
}

struct Context {
    stage: Stage,
    now: u64,
    event: Option<i32>,
    /// What random selectors pick in this call, last first.
    picks: Vec<Id>,
    /// A control node is ticking this child for the second time in one tick.
    skips_observers: bool,
    facts: Vec<Fact>,
}

/// One use of a node, with its state.
struct Live<'t> {
    node: &'t Node,
    children: Vec<Live<'t>>,
    is_running: bool,
    run: Run,
    observer: guards::Observer,
    /// A subtree's argument, kept until the next entry.
    argument: i32,
    /// These two last until a reset.
    ready_at: u64,
    memory: i32,
}

/// What a node forgets when it ends or is halted. Each kind uses the few fields that it needs.
#[derive(Default)]
struct Run {
    child: usize,
    /// How children have ended, with their indices.
    results: Vec<(usize, Result<i32, Cause>)>,
    untried: Vec<usize>,
    /// Something that was evaluated on entry.
    number: i32,
    deadline: u64,
    pause: u64,
}

const DONE: Outcome = Ready(Ok(UNIT));
const FAILED: Outcome = Ready(Err(Cause::Plain));

impl<'t> Interpreter<'t> {
    pub fn new(tree: &'t Tree, stage: Stage) -> Self {
        let cx = Context { stage, now: 0, event: None, picks: Vec::new(), skips_observers: false, facts: Vec::new() };
        Self { root: Live::new(&tree.root), cx }
    }

    pub fn stage(&mut self) -> &mut Stage {
        &mut self.cx.stage
    }

    /// Returns the call's log. The language does not say what a seed draws, so random selectors follow the
    /// picks in `witness`, as far as those are allowed.
    pub fn call(&mut self, call: Call, witness: &[Entry]) -> Vec<Entry> {
        let (root, cx) = (&mut self.root, &mut self.cx);
        let picks = witness.iter().filter_map(|entry| if let Entry::Picked(id) = entry { Some(*id) } else { None });
        cx.picks = picks.rev().collect();
        let mut end = Entry::Stopped;
        match call {
            Call::Tick { millis, event } => {
                (cx.now, cx.event) = (millis, event);
                end = Entry::Ticked(root.tick_as_tree(cx, &Scope::new()));
            }
            Call::Halt => root.halt(cx),
            Call::Reset => root.reset(cx),
        }
        if cx.stage.is_unwinding {
            root.halt(cx);
            end = Entry::Unwound;
        }
        cx.stage.finish(end)
    }
}

impl Context {
    /// Reports an error or a panic, and turns it into a failure.
    fn raise(&mut self, fault: Fault) -> Cause {
        self.facts.push(Fact::Raises);
        self.stage.report(fault.id);
        Cause::Error(fault.id)
    }

    /// What goes wrong in a hook is reported, but changes no result.
    fn hook(&mut self, id: Id, entry: Entry) {
        if let Err(fault) = self.stage.hook(id, entry) {
            self.raise(fault);
        }
    }
}

impl<'t> Live<'t> {
    fn new(node: &'t Node) -> Self {
        let children = node.children.iter().map(Self::new).collect();
        let (run, observer) = Default::default();
        Self { node, children, is_running: false, run, observer, argument: 0, ready_at: 0, memory: 0 }
    }

    fn tick(&mut self, cx: &mut Context, scope: &Scope) -> Outcome {
        let is_entering = !self.is_running;
        if is_entering {
            self.disarm();
            self.is_running = true;
        }
        cx.facts.push(Fact::Begins { node: self.node, is_entering });
        let outcome = self.step(cx, scope, is_entering);
        if outcome.is_ready() {
            self.leave(cx);
        }
        cx.facts.push(Fact::Returns(if let Ready(result) = outcome { Some(result.is_ok()) } else { None }));
        outcome
    }

    /// A tree without `-> Value` drops its root's.
    fn tick_as_tree(&mut self, cx: &mut Context, scope: &Scope) -> Outcome {
        self.tick(cx, scope).map_ok(|value| if self.node.ty.is_some() { value } else { UNIT })
    }

    fn step(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool) -> Outcome {
        let (id, node) = (self.node.id, self.node);
        match &node.kind {
            Kind::Success => DONE,
            Kind::Failure => FAILED,
            Kind::Running => Pending,
            Kind::Wait(duration) => self.wait(cx, scope, is_entering, duration),
            Kind::WaitUntil(cond) => {
                if cx.test(cond, scope)? {
                    DONE
                } else {
                    Pending
                }
            }
            Kind::Condition(cond) => {
                if cx.test(cond, scope)? {
                    DONE
                } else {
                    FAILED
                }
            }
            Kind::Value(expr) => Ready(cx.filled(node, expr, scope)),
            Kind::Act(argument) => self.act(cx, scope, is_entering, argument),
            Kind::Inline => self.inline(cx),
            Kind::Async => self.future(cx, is_entering),
            Kind::Listen => cx.event.map_or(Pending, |event| Ready(Ok(event))),
            Kind::Say(expr) => Entry::Saw(id, cx.evaluate(expr, scope)?).logged(cx),
            Kind::Begin(finally) => Entry::Enter(*finally).logged(cx),
            Kind::Pick(child) => Entry::Picked(*child).logged(cx),

            Kind::Sequence { threshold: None, yields } => self.sequence(cx, scope, yields.as_ref()),
            Kind::Sequence { threshold: Some(threshold), .. } => self.counting_sequence(cx, scope, *threshold),
            Kind::Selector => self.selector(cx, scope, is_entering),
            Kind::RandomSelector | Kind::UtilitySelector => self.ranked_selector(cx, scope, is_entering),
            Kind::Parallel { threshold, wait_all } => self.parallel(cx, scope, *threshold, *wait_all).map_ok(|_| UNIT),
            Kind::Join { wait_all } => self.parallel(cx, scope, None, *wait_all),
            Kind::Race => self.race(cx, scope),
            Kind::Decision(cond) => self.decision(cx, scope, is_entering, cond),
            Kind::Switch { on, .. } => self.switch(cx, scope, is_entering, on),
            Kind::Control | Kind::Script => self.control(cx, scope, is_entering),
            Kind::Subtree { argument } => self.subtree(cx, scope, is_entering, argument.as_ref()),
            Kind::Dyn(choice) => self.dynamic(cx, scope, is_entering, choice),

            Kind::Inverter => self.children[0].tick(cx, scope).map(decorators::invert),
            Kind::AlwaysSuccess => self.children[0].tick(cx, scope).map(|_| Ok(UNIT)),
            Kind::AlwaysFailure => self.children[0].tick(cx, scope).map(|result| result.and(Err(Cause::Plain))),
            Kind::Finally(shown) => {
                self.run.number = cx.evaluate(shown, scope)?;
                self.children[0].tick(cx, scope)
            }
            Kind::Timeout(duration) => self.timeout(cx, scope, is_entering, duration),
            Kind::Cooldown { period, after_any, .. } => self.cooldown(cx, scope, is_entering, period, *after_any),
            Kind::Guard(guard) => self.guard(cx, scope, is_entering, guard),
            Kind::Loop(repeat, pause) => self.repeat(cx, scope, is_entering, repeat, pause.as_ref()),
        }
    }

    /// Innermost first, and left to right.
    fn halt(&mut self, cx: &mut Context) {
        if !self.is_running {
            return;
        }
        self.leave(cx);
        cx.facts.push(Fact::Halts(self.node));
        match self.node.kind {
            Kind::Act(_) | Kind::Control | Kind::Script => cx.hook(self.node.id, Entry::Halt(self.node.id)),
            Kind::Async => cx.stage.note(Entry::Halt(self.node.id)),
            _ => {}
        }
    }

    /// What every node does when it ends or is halted.
    fn leave(&mut self, cx: &mut Context) {
        self.children.iter_mut().for_each(|child| child.halt(cx));
        match self.node.kind {
            Kind::Dyn(_) => self.children[0] = Self::new(self.children[0].node),
            Kind::Finally(_) => cx.hook(self.node.id, Entry::Finally(self.node.id, self.run.number)),
            _ => {}
        }
        (self.is_running, self.run) = (false, Run::default());
    }

    fn reset(&mut self, cx: &mut Context) {
        self.halt(cx);
        (self.ready_at, self.memory) = (0, 0);
        self.children.iter_mut().for_each(|child| child.reset(cx));
    }
}

impl Entry {
    fn logged(self, cx: &mut Context) -> Outcome {
        cx.stage.note(self);
        DONE
    }
}
