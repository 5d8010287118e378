//! What a script does with its children, and the events that it passes them.

use crate::zombie::{Noise, Zombie, listen};
use bt_runtime::prelude::*;
use test_world::act;

fn with(check: impl Check<Zombie> + Clone) -> Zombie {
    let mut z = Zombie::default();
    z.scripts.attach_fn("it", check);
    z
}

#[test]
fn a_script_passes_on_replaces_or_withholds_the_event() {
    let mut z = with(|event, _, tree| {
        let louder = Noise { volume: event.get::<Noise>().map_or(0, |noise| noise.volume) + 1 };
        for event in [event, ScriptEvent::new(&louder), ScriptEvent::NONE] {
            tree.feed().process(0, event);
        }
    });
    let mut tree = mind!(z { s:it { listen } listen });
    assert_eq!(z.hear(&mut tree, 5), "heard5 heard6 silence silence S");
    assert_eq!(z.tick(&mut tree), "silence heard1 silence silence S");
}

#[test]
fn a_child_that_is_ticked_twice_and_abandoned_is_halted_once() {
    let mut z = with(|event, node, tree| {
        for child in node.children().rev().chain(node.children()) {
            tree.feed().process(child, event);
        }
    });
    assert_eq!(z.tick(&mut mind!(z { s:it { act("a", "R"); act("b", "R") } })), "+b +a .a .b !a !b S");
}

#[test]
fn a_script_halts_and_resets_children() {
    let mut z = with(|event, _, tree| {
        let mut feed = tree.feed();
        feed.process(0, event);
        assert!(feed.is_running(0));
        feed.halt(0);
        feed.halt(0);
        assert!(!feed.is_running(0));
        let before = [feed.process(1, event), feed.process(1, event)];
        feed.reset(1);
        assert_eq!(before, [Status::Success, Status::Failure]);
        feed.process(1, event)
    });
    assert_eq!(z.tick(&mut mind!(z { s:it { act("a", "R"); cooldown(1s) { success } } })), "+a !a S");
}

#[test]
fn a_child_that_does_not_exist_is_an_error() {
    let mut z = with(|event, _, tree| {
        for child in [0, 2, 1] {
            assert_eq!(tree.feed().process(child, event), Status::Running);
        }
        Status::Running
    });
    let error = z.error(&mut mind!(z { s:it { act("a", "R"); act("b", "R") } })).to_string();
    assert!(
        error.starts_with("`it` failed") && error.ends_with("there is no child 2: the node has 2, numbered from 0")
    );
    assert_eq!(z.drain(), "+a !a");
    assert!(z.error(&mut mind!(z { s: it })).to_string().contains("there is no child 0: the node has 0"));
}

#[test]
fn a_grandchild_or_the_node_itself_is_not_a_child() {
    let mut tree = mind!(z { s:it { inverter { act("a", "R") } } });
    let mut z = with(|event, node, tree| tree.feed().process(node.child(0).unwrap().child(0).unwrap(), event));
    assert!(z.error(&mut tree).to_string().ends_with("`act` is not a child of this node"));
    assert_eq!(z.drain(), "");
    let mut z = with(|event, node, tree| tree.feed().process(node, event));
    assert!(z.error(&mut tree).to_string().ends_with("`it` is not a child of this node"));
}

#[test]
fn a_failure_keeps_the_reason_of_the_child_that_decided_it() {
    let mut z = with(|event, _, tree| tree.feed().process(0, event));
    assert_eq!(z.error(&mut mind!(z { s:it { act("a", "E") } })).node(), "act");
}
