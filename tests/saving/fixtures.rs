//! Saves that were written when the format was fixed. They must load for ever: never write them again.

use crate::formats::{json, load_bytes};
use crate::world::{World, busy, count, say};
use bt_runtime::prelude::*;

pub const JSON: &str = include_str!("fixtures/version-1.json");
pub const POSTCARD: &[u8] = include_bytes!("fixtures/version-1.postcard");

#[action]
fn jam(_: &World) -> Result<(), &'static str> {
    Err("the door is stuck")
}

bt! {
    /// Has every facet once it has been through `begin`.
    #[derive(Serialize, Deserialize)]
    pub tree Fixture(w: World, name: String, speed: f64) {
        parallel(wait_all) {
            jam;
            timeout(10s) {
                let calls = count;
                let unit = decision(calls == 1) { success };
                wait(2s);
                say((name, speed, calls, unit))
            }
            switch(*w.target: Option<u32>) { Some(id) if id > 1 => { wait(3s); say(id) }, _ => failure }
            for_each(step: char in "abc".chars()) { wait(1s); say(step) }
            retry(4, pause = 500ms, backoff = 1.5, max_pause = 1s) { say("try"); failure }
            { let last = do_while(w.plain == 0, pause = 2500ms) { count }; say(last) }
            random_selector { Pick(1); #[weight = 2] Pick(2); Pick(3) }
            { cooldown(1min) { success }; repeat_n(2) { cooldown(Duration::from_secs(w.plain.into()) + 3s) { wait(1s); say("rested") } } }
            fallback {
                guard(*w.a, observer_abort = lower_priority, polling_rate = 2s) { say("a") }
                guard(bb_key_exists(w.target), observer_abort = both, retrigger, retry_after = 5s) { say(*w.target); failure }
                guard(*w.b, observer_abort = lower_priority) { guard(w.plain > 0) { say("b"); failure } }
                parallel_race { busy; wait(3s) }
            }
        }
    }

    #[derive(Serialize, Deserialize)]
    tree Pick(w: World, id: u8) { wait(1s); say(id); failure }
}

pub fn begin() -> (Fixture, World) {
    let (mut tree, mut world) = (Fixture::new("Ada".to_owned(), 0.1).with_seed(1), World::default());
    world.target.set(Some(2));
    world.tick(&mut tree, 0);
    world.tick(&mut tree, 200);
    world.b.set(true);
    world.tick(&mut tree, 300);
    world.target.set(Some(3));
    tree.note_signals(&world);
    (tree, world)
}

pub fn finish(mut tree: Fixture) -> Vec<String> {
    let (_, mut world) = begin();
    world.plain = 1;
    (1..=8).map(|second| world.tick(&mut tree, second * 1000)).collect()
}

#[test]
fn version_1_loads_and_runs_on() {
    let expected = finish(begin().0);
    assert!(expected.iter().any(|tick| tick.contains("`jam` failed at Fixture > parallel > jam")), "{expected:#?}");
    assert_eq!(finish(serde_json::from_str(JSON).unwrap()), expected);
    assert_eq!(finish(load_bytes(POSTCARD).unwrap()), expected);
}

#[test]
fn version_1_migrates_to_what_is_written_now() {
    let (tree, _) = begin();
    let mut expected = json(&tree);
    // The parallel now also keeps the last error of a child, which it does not need once it has its `failure`.
    expected["run"][1][1][1].as_object_mut().unwrap().remove("erred").unwrap();
    for loaded in [serde_json::from_str(JSON).unwrap(), load_bytes::<Fixture>(POSTCARD).unwrap()] {
        assert_eq!(json(&loaded).to_string(), expected.to_string());
    }
}

#[test]
fn the_fixture_has_every_facet() {
    let facets = "running deadline state memory value bound items left pause failure last_value tally order \
                  ready_at period armed poll retry signalled subtree arguments packed";
    for facet in facets.split_whitespace() {
        assert!(JSON.contains(&format!("\n      \"{facet}\": ")), "no `{facet}`");
    }
}
