//! Saves that were written when format 2 was fixed. They must load for ever: never write them again.

use crate::fixtures;
use crate::formats::{Format, bytes, json};
use crate::world::{World, say};
use bt_runtime::prelude::*;
use serde_json::Value;

const JSON: &str = include_str!("fixtures/version-2.json");
const POSTCARD: &[u8] = include_bytes!("fixtures/version-2.postcard");

/// Halting it takes three ticks.
#[action(on_halt = brake)]
fn drive(_: &mut World, _lane: u8, #[state] _braked: &mut u8) -> Status {
    Status::Running
}

fn brake(w: &mut World, braked: &mut u8) -> Status {
    *braked += 1;
    w.note(("brake", *braked));
    if *braked < 3 { Status::Running } else { Status::Success }
}

macro_rules! additions {
    ($name:ident, $w:ident { $($edited:tt)* }) => {
        bt! {
            #[derive(Serialize, Deserialize)]
            #[name = "Additions"]
            tree $name($w: World, far: f32) {
                parallel(success_threshold = 0) {
                    selector(reactive) { failure; guard(!*$w.a, observer_abort = self) { drive(1) }; running }
                    forever(every = 1s) { guard(!*$w.a, observer_abort = self) { sequence(resume) { say(far); drive(2) } } }
                    selector { guard(*$w.a, observer_abort = both) { running }; sequence(resume) { say(3); wait(2s); say(4) } }
                    for_each(lap: u8 in 0..9, pause = 1s..2s) { say(lap) }
                    try { failure } undo { wait(1s); say("undone") }
                    $($edited)*
                }
            }
        }
    };
}

additions!(Unpatched, w { { wait(0s); drive(5) }; inverter { drive(w.plain as u8) }; wait(9s) });
additions!(Additions, w { { say(6); wait(0s); drive(5) }; always_success { say(7) }; wait(9s) });

/// Between them they have every facet, and a stray.
fn begin() -> (fixtures::Fixture, Additions) {
    let (mut tree, mut world) = (Unpatched::new(f32::INFINITY).with_seed(1), World::default());
    world.tick(&mut tree, 0);
    world.a.set(true);
    world.tick(&mut tree, 100);
    (fixtures::begin().0, Format::Json.load_like(&tree, &Additions::new(0.0)).unwrap().0)
}

fn finish((old, mut new): (fixtures::Fixture, Additions)) -> [Vec<String>; 2] {
    let mut world = World::default();
    [fixtures::finish(old), (1..=8).map(|second| world.tick(&mut new, second * 1000)).collect()]
}

#[test]
fn version_2_loads_and_runs_on() {
    let expected = finish(begin());
    assert_eq!(finish(serde_json::from_str(JSON).unwrap()), expected);
    assert_eq!(finish(postcard::from_bytes(POSTCARD).unwrap()), expected);
}

#[test]
fn version_2_is_what_is_written() {
    assert_eq!(json(&begin()).to_string(), JSON.parse::<Value>().unwrap().to_string());
    assert_eq!(bytes(&begin()), POSTCARD);
}

#[test]
fn the_fixture_has_every_facet() {
    let facets = "running deadline state memory value bound items left pause failure last_value tally order ready_at \
                  period armed poll retry signalled arguments next kept range last_tick longest_pause beat erred \
                  passed_over stage halter held_failure renewal plain packed";
    for facet in facets.split_whitespace() {
        assert!(JSON.contains(&format!("\"{facet}\":")), "no `{facet}`");
    }
    assert_eq!(JSON.parse::<Value>().unwrap()[1]["run"][2].as_array().map(Vec::len), Some(1));
}
