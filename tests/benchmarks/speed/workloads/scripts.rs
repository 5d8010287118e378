//! A scripted node that keeps running, beside an action that makes one indirect call.

use super::{World, agent_in, alone, sign, ticked};
use crate::measure::{Contender, Workload};
use bt_runtime::prelude::*;
use std::hint::black_box;

#[derive(Default)]
struct Agent {
    checksum: u64,
    scripts: Scripts<Agent>,
    blackboard: Blackboard<u32>,
}

impl World for Agent {
    fn sense(&mut self, _: u8) {}

    fn checksum(&self) -> u64 {
        self.checksum
    }
}

impl Scripted for Agent {
    type Entity = u32;

    fn scripts(&mut self) -> &mut Scripts<Self> {
        &mut self.scripts
    }

    fn blackboard(&mut self) -> &mut Blackboard<u32> {
        &mut self.blackboard
    }
}

trait Behaviour {
    fn tick(&self, agent: &mut Agent) -> Status;
}

struct Stride(u8);

impl Behaviour for Stride {
    fn tick(&self, agent: &mut Agent) -> Status {
        sign(&mut agent.checksum, self.0);
        Status::Running
    }
}

impl Adapter<Agent> for Stride {
    fn on_check(&mut self) -> impl Check<Agent, Self> {
        |_, _, tree| {
            let (stride, agent) = tree.adapter_and_entity();
            stride.tick(agent)
        }
    }
}

bt! {
    tree Direct(agent: Agent) { action(Stride(1).tick(agent)) }
    tree Indirect(agent: Agent, behaviour: Box<dyn Behaviour>) { action(behaviour.tick(agent)) }
    // Each contender has a tree of its own, so that `tick` has one caller in all of them.
    tree Leaf(agent: Agent) { s:it }
    tree WithFields(agent: Agent) { s:it }
    tree Instant(agent: Agent) { s:it }
    tree Generic<C: ScriptContext>(cx: C) { s:it }
    tree Parent(agent: Agent) { s:it { action(Stride(1).tick(agent)) } }
}

fn scripted(
    name: &'static str,
    tree: impl Tree<Agent> + 'static,
    attach: impl FnOnce(&mut Scripts<Agent>),
) -> Contender {
    let mut world = Agent::default();
    attach(&mut world.scripts);
    agent_in(name, tree, world, |tree, world, now| drop(tree.tick(world, now)))
}

#[cfg(feature = "js")]
fn javascript() -> [Contender; 2] {
    bt! {
        tree Leaf(agent: Agent) { s:it }
        tree Parent(agent: Agent) { s:it { action(Stride(1).tick(agent)) } }
    }
    let engine = JsEngine::<Agent>::new().method("work", |agent, leaf| sign(&mut agent.checksum, leaf));
    let way = |check: &str| {
        let script = engine.compile("it.js", &format!("class Script {{ onCheck() {{ return {check} }} }}")).unwrap();
        |scripts: &mut Scripts<Agent>| scripts.attach("it", script)
    };
    [
        scripted("JavaScript", Leaf::new(), way("() => { this.work(1); return 'running' }")),
        scripted(
            "JavaScript, through a child",
            Parent::new(),
            way("(event, node, tree) => tree.getFeed().process(node.getChildren()[0], event)"),
        ),
    ]
}

fn contenders() -> Vec<Contender> {
    let ways = [
        ticked("one indirect call", Indirect::new(black_box(Box::new(Stride(1))))),
        ticked("compiled action", Direct::new()),
        scripted("adapter", Leaf::new(), attach_stride),
        scripted("adapter, using its fields", WithFields::new(), |scripts| scripts.attach("it", Stride(1))),
        scripted("adapter, in a generic tree", Generic::new(), attach_stride),
        scripted("adapter, entered in each tick", Instant::new(), |scripts| {
            scripts.attach_fn("it", |_, _, tree| Stride(1).tick(tree.control_entity()) == Status::Running)
        }),
        scripted("adapter, through a child", Parent::new(), |scripts| {
            scripts.attach_fn("it", |event, _, tree| tree.feed().process(0, event))
        }),
    ];
    #[cfg(feature = "js")]
    let ways = ways.into_iter().chain(javascript()).collect::<Vec<_>>();
    Vec::from_iter(ways)
}

/// Here `tick` is inlined into neither.
fn boxed_contenders() -> Vec<Contender> {
    bt! {
        tree Indirect(agent: Agent, behaviour: Box<dyn Behaviour>) { action(behaviour.tick(agent)) }
        tree Leaf(agent: Agent) { s:it }
    }
    let (indirect, leaf): (Box<dyn Tree<Agent>>, Box<dyn Tree<Agent>>) =
        (Box::new(Indirect::new(black_box(Box::new(Stride(1))))), Box::new(Leaf::new()));
    vec![ticked("one indirect call", indirect), scripted("adapter", leaf, attach_stride)]
}

fn attach_stride(scripts: &mut Scripts<Agent>) {
    scripts.attach_fn("it", |_, _, tree| Stride(1).tick(tree.control_entity()));
}

pub fn workloads() -> Vec<Workload> {
    vec![Workload { rounds: 31, ..alone("scripts", contenders) }, alone("scripts, through dyn Tree", boxed_contenders)]
}
