//! Writes what the viewer records of the random trees, and what the reference interpreter did in the same worlds,
//! into the folder that it is given. `tests/tracing/browser/reasons.test.js` holds one against the other.

use agent::Agent;
use bt_runtime::Viewer;
use serde_json::{Value, json};
use std::{env, error::Error, fs, path::PathBuf};
use test_model::generator;
use test_model::interpreter::Interpreter;
use test_model::interpreter::facts::{Fact, Place};
use test_model::scenario::{Call, Scenario};
use test_model::stage::Stage;
use test_model::syntax::{Kind, Node, Tree};
use test_random::{agent, leaves, player};

const WORLDS: u64 = 20;
/// So little that the busier runs lose their first ticks, and what is said of the rest is checked too.
const BYTES_PER_RUN: usize = 32 << 10;

struct Subject {
    seed: u64,
    agent: fn(Viewer) -> Box<dyn Agent>,
}

macro_rules! subject {
    ($seed:literal, $tree:ty, $extra:expr) => {
        Subject { seed: $seed, agent: |viewer| Typed::boxed(Traced::new(<$tree>::new().with_seed($seed), viewer)) }
    };
}

#[allow(warnings, clippy::all, reason = "random trees have dead nodes, unused bindings and silly arithmetic")]
mod trees {
    use crate::{Subject, agent::Typed};
    use bt_runtime::trace::Traced;

    include!(concat!(env!("OUT_DIR"), "/trees.rs"));
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("expected a folder")?);
    let viewer = Viewer::serve(0)?.with_memory(trees::SUBJECTS.len() * WORLDS as usize * BYTES_PER_RUN);
    let mut truths = Vec::new();
    // The viewer forgets most agents that are gone.
    let mut agents = Vec::new();
    for subject in trees::SUBJECTS {
        let tree = generator::tree_with(subject.seed, env!("ADDITIONS").parse()?);
        for world in 0..WORLDS {
            let mut scenario = Scenario::new(subject.seed * 1000 + world, tree.additions);
            // The order of what follows a panic that propagates is not specified.
            scenario.panics &= !tree.propagates;
            let mut agent =
                (subject.agent)(viewer.agent(format_args!("seed {}, world {}", subject.seed, scenario.seed)));
            let trace = player::play_by(&tree, &scenario, |world, call| agent.call(world, call, None));
            truths.push(truth(&tree, &scenario, &trace));
            agents.push(agent);
        }
    }
    fs::write(folder.join("random.html"), viewer.to_html())?;
    Ok(fs::write(folder.join("random.json"), serde_json::to_string(&truths)?)?)
}

/// The nodes of an outline, in which a `dyn` is a leaf.
fn outline(node: &Node) -> Vec<Place> {
    let children = if matches!(node.kind, Kind::Dyn(_)) { &[][..] } else { &node.children };
    [node as Place].into_iter().chain(children.iter().flat_map(outline)).collect()
}

/// Each call's facts, and how it left the observers. Nodes are numbered as in the outline, where 0 is the tree.
fn truth(tree: &Tree, scenario: &Scenario, witness: &player::Trace) -> Value {
    let places = outline(&tree.root);
    let number = |node| places.iter().position(|&place| place == node).map(|position| position + 1);
    let (mut interpreter, mut calls) = (Interpreter::new(tree, Stage::new(tree, scenario)), Vec::new());
    for step in &scenario.steps {
        step.writes.iter().for_each(|&write| interpreter.stage().write(write));
        for call in step.calls() {
            interpreter.call(call, &witness[calls.len()].log);
            let facts = interpreter.facts().into_iter().map(|fact| match fact {
                Fact::Begins { node, is_entering } => json!(["begins", number(node), is_entering]),
                Fact::Returns(result) => json!(["returns", result]),
                Fact::GoesOn => json!(["goesOn"]),
                Fact::Decides => json!(["decides"]),
                Fact::Chooses(node) => json!(["chooses", number(node)]),
                Fact::UsesEvent => json!(["usesEvent"]),
                Fact::Stops(node) => json!(["stops", number(node)]),
                Fact::Halts(node) => json!(["halts", number(node)]),
                Fact::Tests(holds) => json!(["tests", holds]),
                Fact::Raises => json!(["raises"]),
                Fact::Asks(node) => json!(["asks", number(node)]),
                Fact::Fires(node) => json!(["fires", number(node)]),
            });
            let armed = interpreter.armed().into_iter().map(|one| json!([number(one.node), one.held, one.is_pending]));
            let (is_tick, is_reset) = (call.millis().is_some(), call == Call::Reset);
            let states =
                interpreter.node_states().into_iter().map(|(node, state)| json!([number(node), format!("{state:?}")]));
            let (facts, armed, states): (Value, Value, Value) = (facts.collect(), armed.collect(), states.collect());
            calls.push(
                json!({ "isTick": is_tick, "isReset": is_reset, "facts": facts, "armed": armed, "states": states }),
            );
        }
    }
    json!({ "nodes": places.len() + 1, "calls": calls })
}
