//! A `Crowd` skips ticks, and that must not show.

use crate::agent::Agent;
use crate::comparison::compare;
use crate::player::{Record, Trace, play};
use crate::subject::for_each_tree;
use crate::world::World;
use bt_runtime::prelude::*;
use std::task::{Poll, Waker};
use test_model::additions::Addition;
use test_model::scenario::{Call, Scenario};
use test_model::stage::{Entry, Stage};
use test_model::syntax::{self, FIELDS};

/// An agent as a tree that succeeds with how its run ended.
struct Member {
    agent: Box<dyn Agent>,
    ticks: usize,
}

impl Tree<World, Entry> for Member {
    fn tick(&mut self, _: &mut World, _: Time) -> Outcome<Entry> {
        panic!("a crowd gives each tick a waker")
    }

    fn tick_with_waker(&mut self, world: &mut World, now: Time, waker: &Waker) -> Outcome<Entry> {
        self.ticks += 1;
        match self.agent.call(world, Call::Tick { millis: now.as_millis(), event: None }, Some(waker)) {
            Entry::Ticked(Poll::Pending) => Outcome::Running,
            end => Outcome::Success(end),
        }
    }

    fn halt(&mut self, _: &mut World) {}

    fn reset(&mut self, _: &mut World) {}

    fn next_wake(&self, world: &World) -> Wake {
        self.agent.next_wake(world)
    }

    fn schedule(&self, world: &World, schedule: &mut bt_runtime::Schedule) {
        schedule.add(self.next_wake(world));
    }
}

fn begin(world: &World, call: Call) -> Record {
    Record { fields: FIELDS.map(|field| world.stage().read(field)), call, log: Vec::new() }
}

/// Plays a scenario for each agent. They must agree on their ticks. Also returns how many ticks were taken.
fn play_crowd(tree: &syntax::Tree, scenarios: &[Scenario], agent: fn() -> Box<dyn Agent>) -> (Vec<Trace>, usize) {
    let member = |scenario| (Member { agent: agent(), ticks: 0 }, World::new(Stage::new(tree, scenario)));
    let mut crowd: Crowd<_, _, _> = scenarios.iter().map(member).collect();
    let ids: Vec<_> = crowd.iter().map(|(id, ..)| id).collect();
    let mut traces = vec![Trace::new(); ids.len()];
    for (position, shared) in scenarios[0].steps.iter().enumerate() {
        for ((&id, scenario), trace) in ids.iter().zip(scenarios).zip(&mut traces) {
            let step = &scenario.steps[position];
            step.writes.iter().for_each(|&write| crowd.get_mut(id).unwrap().write(write));
            if let Some(call) = step.interruption {
                let (member, world) = crowd.agent_mut(id).unwrap();
                let (record, end) = (begin(world, call), member.agent.call(world, call, None));
                trace.push(Record { log: world.stage().finish(end), ..record });
            }
            trace.push(begin(crowd.get(id).unwrap(), step.tick));
        }
        let mut ends = vec![Entry::Ticked(Poll::Pending); ids.len()];
        crowd.tick(Time::from_millis(shared.millis()), |id, end| ends[id.index()] = end.success().unwrap());
        for (((_, _, world), trace), end) in crowd.iter().zip(&mut traces).zip(ends) {
            trace.last_mut().unwrap().log = world.stage().finish(end);
        }
    }
    (traces, crowd.iter().map(|(_, member, _)| member.ticks).sum())
}

#[test]
fn a_crowd_gives_each_agent_the_trace_of_being_ticked_every_time() {
    let (mut trees, mut skipped, mut set_back) = (0, 0, 0);
    for_each_tree(|subject, tree| {
        trees += 1;
        // `halt` gives these the time of the last tick, which a crowd may have skipped.
        let needs_time = tree.additions.has(Addition::Resume) || tree.additions.has(Addition::Try);
        subject.scenarios(4).try_for_each(|clock| {
            let in_time = |scenario: Scenario| {
                let mut scenario = scenario.in_a_crowd(clock.steps.len(), tree.propagates);
                for (step, shared) in scenario.steps.iter_mut().zip(&clock.steps) {
                    if needs_time && step.interruption.is_some() {
                        step.interruption = Some(Call::Stop { millis: shared.millis() });
                    }
                    step.set_time(shared.millis());
                }
                scenario
            };
            let scenarios: Vec<_> = subject.scenarios(20).map(in_time).collect();
            let (traces, ticks) = play_crowd(tree, &scenarios, subject.agent);
            skipped += scenarios.len() * clock.steps.len() - ticks;
            set_back += usize::from(!clock.is_steady());
            let mut agents = scenarios.iter().zip(&traces);
            agents.try_for_each(|(scenario, trace)| compare(scenario, &play(tree, scenario, (subject.agent)()), trace))
        })
    });
    assert!(
        skipped > 0 && set_back > 0 || trees < 20,
        "no tick was skipped or no clock set back, so this shows little"
    );
}
