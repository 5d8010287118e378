//! The reference interpreter. It walks the tree in every tick and polls every observer: it is written to be
//! read beside the language reference, not to be fast.

mod composites;
mod decorators;
mod expressions;
pub mod facts;
mod guards;
mod halting;
mod leaves;
mod live;
mod loops;
mod openness;
mod scope;
mod sections;
mod selectors;
mod time;

use crate::scenario::Call;
use crate::stage::{Cause, Entry, Fault, Outcome, Stage, specified};
use crate::syntax::{Id, Tree};
use crate::values::UNIT;
use facts::Fact;
use live::{Arrival, Live, Phase};
use scope::Scope;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::task::Poll::Ready;
use time::Guesses;

pub struct Interpreter<'t> {
    /// Each state that the tree may be in, given the trace so far. Only ranges make it more than one.
    states: Vec<Live<'t>>,
    stage: Stage,
    has_ranges: bool,
    facts: Vec<Fact>,
}

/// One call into the tree.
struct Context {
    stage: Stage,
    now: i64,
    event: Option<i32>,
    /// The call is `notify`.
    is_quiet: bool,
    /// What random selectors pick in this call, last first.
    picks: Vec<Id>,
    guesses: Guesses,
    /// What the last condition came across.
    has_read_event: bool,
    matched: i32,
    facts: Vec<Fact>,
}

const DONE: Outcome = Ready(Ok(UNIT));
const FAILED: Outcome = Ready(Err(Cause::Plain));

impl<'t> Interpreter<'t> {
    pub fn new(tree: &'t Tree, stage: Stage) -> Self {
        let has_ranges = tree.root.all().iter().flat_map(|node| node.spans()).any(|span| span.end().is_some());
        Self { states: vec![Live::new(&tree.root)], stage, has_ranges, facts: Vec::new() }
    }

    pub fn stage(&mut self) -> &mut Stage {
        &mut self.stage
    }

    /// Returns the call's log. The language does not say what a seed draws, so random selectors and ranges
    /// follow `witness`, as far as that is allowed.
    pub fn call(&mut self, call: Call, witness: &[Entry]) -> Vec<Entry> {
        if !self.has_ranges {
            let mut cx = Context::new(self.stage.clone(), witness, Guesses::default());
            let log = cx.make(call, &mut self.states[0]);
            (self.stage, self.facts) = (cx.stage, cx.facts);
            return log;
        }
        let mut attempts = Vec::new();
        for state in &self.states {
            let mut next = Some(Guesses::default());
            while let Some(guesses) = next {
                let (mut cx, mut state) = (Context::new(self.stage.clone(), witness, guesses), state.clone());
                let log = cx.make(call, &mut state);
                next = cx.guesses.others();
                attempts.push((state, (cx.stage, cx.facts), log));
            }
        }
        let likeness = |log: &[Entry]| {
            (
                specified(log) == specified(witness),
                log.iter().zip(witness).take_while(|(ours, theirs)| ours == theirs).count(),
            )
        };
        let (_, effects, log) =
            attempts.iter().max_by_key(|(.., log)| likeness(log)).expect("there is a state").clone();
        let (hasher, mut seen) = (RandomState::new(), HashSet::new());
        attempts.retain(|(state, _, other)| specified(other) == specified(&log) && seen.insert(hasher.hash_one(state)));
        self.states = attempts.into_iter().map(|(state, ..)| state).collect();
        (self.stage, self.facts) = effects;
        log
    }
}

impl Context {
    fn new(stage: Stage, witness: &[Entry], guesses: Guesses) -> Self {
        let picks = witness.iter().filter_map(|entry| if let Entry::Picked(id) = entry { Some(*id) } else { None });
        let picks = picks.rev().collect();
        Self {
            stage,
            now: 0,
            event: None,
            is_quiet: false,
            picks,
            guesses,
            has_read_event: false,
            matched: 0,
            facts: Vec::new(),
        }
    }

    fn make(&mut self, call: Call, root: &mut Live) -> Vec<Entry> {
        self.now = call.millis().map_or(0, |millis| millis as i64);
        let mut end = Entry::Stopped;
        match call {
            Call::Tick { event, .. } => {
                self.event = event;
                end = Entry::Ticked(root.tick_as_root(self, false));
            }
            Call::Notify { event, .. } => {
                (self.event, self.is_quiet) = (Some(event), true);
                end = Entry::Ticked(root.tick_as_root(self, false));
            }
            Call::Stop { .. } => end = Entry::Ticked(root.tick_as_root(self, true)),
            Call::Halt => root.cut_short(self, &Scope::default()),
            Call::Reset => root.reset(self, &Scope::default()),
        }
        if self.stage.is_unwinding {
            root.cut_short(self, &Scope::default());
            end = Entry::Unwound;
        }
        root.end_call();
        self.stage.finish(end)
    }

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

    fn log(&mut self, entry: Entry) -> Outcome {
        self.stage.note(entry);
        DONE
    }
}
