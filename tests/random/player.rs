//! Plays scenarios, and keeps their traces.

use crate::agent::{Agent, Crowd};
use crate::world::World;
use bt_runtime::Time;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Poll;
use test_model::interpreter::Interpreter;
use test_model::scenario::{Call, Scenario};
use test_model::stage::{Entry, Stage};
use test_model::syntax::{FIELDS, Tree};

/// One call into a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The world's fields before it.
    pub fields: [i32; FIELDS.len()],
    pub call: Call,
    pub log: Vec<Entry>,
}

impl Record {
    pub fn ends_run(&self) -> bool {
        self.log.last() != Some(&Entry::Ticked(Poll::Pending))
    }
}

pub type Trace = Vec<Record>;

fn fields(stage: &Stage) -> [i32; FIELDS.len()] {
    FIELDS.map(|field| stage.read(field))
}

/// Makes the calls of one step. What a propagated panic leaves of cooldowns is not specified, so a reset follows one.
fn make_calls(calls: impl IntoIterator<Item = Call>, trace: &mut Trace, mut make: impl FnMut(Call, usize) -> Record) {
    for call in calls {
        trace.push(make(call, trace.len()));
        if trace.last().is_some_and(|record| record.log.contains(&Entry::Unwound)) {
            trace.push(make(Call::Reset, trace.len()));
        }
    }
}

fn record(world: &mut World, call: Call, make: impl FnOnce(&mut World) -> Entry) -> Record {
    let fields = fields(&world.stage());
    let end = catch_unwind(AssertUnwindSafe(|| make(world))).unwrap_or(Entry::Unwound);
    Record { fields, call, log: world.stage().finish(end) }
}

pub fn play(tree: &Tree, scenario: &Scenario, mut agent: Box<dyn Agent>) -> Trace {
    play_by(tree, scenario, |world, call| agent.call(world, call, None))
}

/// Leaves each call to `make`.
pub fn play_by(tree: &Tree, scenario: &Scenario, mut make: impl FnMut(&mut World, Call) -> Entry) -> Trace {
    let (mut world, mut trace) = (World::new(Stage::new(tree, scenario)), Trace::new());
    for step in &scenario.steps {
        step.writes.iter().for_each(|&write| world.write(write));
        make_calls(step.calls(), &mut trace, |call, _| record(&mut world, call, |world| make(world, call)));
    }
    trace
}

/// `witness` says what the random selectors draw.
pub fn interpret(tree: &Tree, scenario: &Scenario, witness: &Trace) -> Trace {
    let (mut interpreter, mut trace) = (Interpreter::new(tree, Stage::new(tree, scenario)), Trace::new());
    for step in &scenario.steps {
        step.writes.iter().for_each(|&write| interpreter.stage().write(write));
        make_calls(step.calls(), &mut trace, |call, index| {
            let witness = witness.get(index).map_or(&[][..], |record| &record.log);
            Record { fields: fields(interpreter.stage()), call, log: interpreter.call(call, witness) }
        });
    }
    trace
}

/// Plays a scenario for each agent, with `tick_all`. They must agree on their ticks.
pub fn play_together(tree: &Tree, scenarios: &[&Scenario], mut crowd: Box<dyn Crowd>) -> Vec<Trace> {
    let mut worlds: Vec<_> = scenarios.iter().map(|scenario| World::new(Stage::new(tree, scenario))).collect();
    let mut traces = vec![Trace::new(); worlds.len()];
    for (position, shared) in scenarios[0].steps.iter().enumerate() {
        for (index, world) in worlds.iter_mut().enumerate() {
            let step = &scenarios[index].steps[position];
            step.writes.iter().for_each(|&write| world.write(write));
            traces[index]
                .extend(step.interruption.map(|call| record(world, call, |world| crowd.call(index, world, call))));
            traces[index].push(Record { fields: fields(&world.stage()), call: shared.tick, log: Vec::new() });
        }
        let mut ends = vec![Entry::Ticked(Poll::Pending); worlds.len()];
        for (index, end) in crowd.tick_all(&mut worlds, Time::from_millis(shared.millis())) {
            assert!(
                ends[index] == Entry::Ticked(Poll::Pending) && end != ends[index],
                "it hears once of each that ends"
            );
            ends[index] = end;
        }
        for ((world, trace), end) in worlds.iter().zip(&mut traces).zip(ends) {
            trace.last_mut().expect("the tick has a record").log = world.stage().finish(end);
        }
    }
    traces
}
