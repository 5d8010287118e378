//! What observers make of a load.

use crate::formats::{FORMATS, Format};
use crate::world::{World, busy, say};
use bt_runtime::prelude::*;

bt! {
    #[derive(Serialize, Deserialize)]
    tree Chase(w: World) {
        guard(bb_key_exists(w.target), observer_abort = self, retrigger) { say(*w.target); busy }
    }
}

const RESUMED: &str = "2 Running";
const RESTARTED: &str = "Some(2) 1 Running";

fn chasing() -> (Chase, World) {
    let (mut tree, mut world) = (Chase::new(), World::default());
    world.target.set(Some(1));
    world.tick(&mut tree, 0);
    (tree, world)
}

#[test]
fn loading_is_not_a_signal() {
    for format in FORMATS {
        let (mut tree, mut world) = format.round_trip(&chasing());
        assert_eq!(world.tick(&mut tree, 1), RESUMED);

        let (tree, mut world) = chasing();
        assert_eq!(world.tick(&mut format.round_trip(&tree), 1), RESUMED);
    }
}

#[test]
fn a_write_after_the_load_retriggers() {
    let (mut tree, mut world) = Format::Json.round_trip(&chasing());
    world.target.set(Some(2));
    assert_eq!(world.tick(&mut tree, 1), RESTARTED);
    assert_eq!(world.tick(&mut tree, 2), RESUMED);
}

#[test]
fn so_does_one_from_a_thread_that_was_writing_before_the_load() {
    let (tree, mut world) = chasing();
    let mut tree = std::thread::spawn(move || Format::Json.round_trip(&tree)).join().unwrap();
    world.target.set(Some(2));
    assert_eq!(world.tick(&mut tree, 1), RESTARTED);
}

#[test]
fn a_clone_from_before_the_load_retriggers_once_signals_are_noted() {
    let (tree, mut world) = chasing();
    let old = bt_runtime::Key::new(Some(2));
    let mut tree = Format::Json.round_trip(&tree);
    tree.note_signals(&world);
    world.target = old.clone();
    assert_eq!(world.tick(&mut tree, 1), RESTARTED);
    assert_eq!(world.tick(&mut tree, 2), RESUMED);
}

#[test]
fn a_write_before_the_save_retriggers_if_it_is_noted() {
    for (is_noted, expected) in [(true, RESTARTED), (false, RESUMED)] {
        let (mut tree, mut world) = chasing();
        world.target.set(Some(2));
        if is_noted {
            tree.note_signals(&world);
        }
        let (mut tree, mut world) = Format::Postcard.round_trip(&Format::Json.round_trip(&(tree, world)));
        assert_eq!(world.tick(&mut tree, 1), expected);
    }
}

#[test]
fn a_change_before_the_save_aborts_without_being_noted() {
    let (tree, mut world) = chasing();
    world.target.set(None);
    let (mut tree, mut world) = Format::Json.round_trip(&(tree, world));
    assert!(tree.tick(&mut world, Time::ZERO).is_failure());
}

#[test]
fn a_shared_key_is_saved_as_its_value_and_loading_it_is_not_a_signal() {
    #[derive(Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Arm {
        goal: SharedKey<u8>,
        starts: u8,
    }
    bt! {
        #[derive(Serialize, Deserialize)]
        tree Reach(arm: Arm) {
            guard(bb_key_greater(arm.goal, 0), observer_abort = self, retrigger) { action(arm.starts += 1;); running }
        }
    }
    let mut saved = (Reach::new(), Arm { goal: 7.into(), starts: 0 });
    saved.0.tick(&mut saved.1, Time::ZERO);
    assert_eq!(serde_json::to_string(&saved.1).unwrap(), r#"{"goal":7,"starts":1}"#);
    for format in FORMATS {
        let (mut tree, mut arm) = format.round_trip(&saved);
        tree.tick(&mut arm, Time::ZERO);
        assert_eq!(arm, saved.1);
        arm.goal.clone().set(8);
        tree.tick(&mut arm, Time::ZERO);
        assert_eq!((arm.starts, saved.1.goal.get()), (2, 7));
    }
}
