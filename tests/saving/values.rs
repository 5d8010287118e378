//! Users' values in a save, and the library's own types outside one.

use crate::formats::{FORMATS, Format, json};
use crate::world::{World, say};
use bt_runtime::prelude::*;
use bt_runtime::save::{self, RestoredError};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// A tree whose one parameter has this type. Its first tick gives the parameter back.
macro_rules! holding {
    ($ty:ty, $value:expr) => {{
        bt! { #[derive(Serialize, Deserialize)] tree Holder(cx: (), held: $ty) -> $ty { value(<$ty>::clone(&held)) } }
        Holder::new($value)
    }};
}

#[test]
fn a_binding_is_saved_as_it_has_been_changed_and_not_once_it_is_moved() {
    bt! {
        #[derive(Serialize, Deserialize)]
        tree Gives(given: Vec<String>) -> u32 {
            let mut count: u32 = value(1);
            let name: String = value("a".to_owned());
            action(count += 1; given.push(move name););
            switch(Some("b".to_owned()): Option<String>) {
                Some(name) => { action(given.push(move name);); wait(1s) }
                None => failure,
            }
            yield count
        }
    }
    let (mut tree, mut given) = (Gives::new(), Vec::new());
    assert!(tree.tick(&mut given, Time::ZERO).is_running());
    for format in FORMATS {
        assert_eq!(format.round_trip(&tree).tick(&mut given, Time::from_millis(1000)), Outcome::Success(2));
    }
    assert_eq!(given, ["a", "b"]);
}

macro_rules! assert_survives {
    ($ty:ty, $value:expr) => {
        let (value, tree): ($ty, _) = ($value, holding!($ty, $value));
        for format in FORMATS {
            assert_eq!(
                format.round_trip(&tree).tick(&mut (), Time::ZERO),
                Outcome::Success(value.to_owned()),
                "{format:?}"
            );
        }
    };
}

#[test]
fn what_json_cannot_write_survives_it() {
    let tree = holding!((Option<()>, Option<Option<u8>>, f32, f64), (Some(()), Some(None), f32::INFINITY, f64::NAN));
    for format in FORMATS {
        let held = format.round_trip(&tree).tick(&mut (), Time::ZERO).success();
        assert_eq!(format!("{held:?}"), "Some((Some(()), Some(None), inf, NaN))");
    }
}

#[test]
fn the_order_of_hash_tables_does_not_matter() {
    assert_survives!(HashSet<u32>, (0..50).collect());
    assert_survives!(HashMap<String, Vec<u8>>, (0..50).map(|n| (n.to_string(), vec![n])).collect());
}

#[test]
fn infinity_survives_beside_what_only_some_formats_can_hold() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Order {
        Hold { radius: f32 },
        Follow { leader: Option<Option<u8>>, at: std::net::Ipv4Addr },
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Plan {
        best: f64,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        detours: Vec<u8>,
        #[serde(flatten)]
        order: Order,
    }
    for best in [1.5, f64::INFINITY] {
        assert_survives!(Plan, Plan { best, detours: vec![], order: Order::Hold { radius: 2.0 } });
        let order = Order::Follow { leader: Some(None), at: [10, 0, 0, 1].into() };
        assert_survives!(Plan, Plan { best, detours: vec![1], order: order.clone() });
    }
}

#[test]
fn each_form_of_serdes_data_model_survives() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Form {
        Unit,
        Newtype(i8),
        Tuple(char, ()),
        Struct { wide: (i128, u128), bytes: std::ffi::CString },
    }
    let forms = || {
        let wide = Form::Struct { wide: (i128::MIN, u128::MAX), bytes: c"ab".into() };
        (vec![Form::Unit, Form::Newtype(-128), Form::Tuple('é', ()), wide], f32::NEG_INFINITY)
    };
    assert_survives!((Vec<Form>, f32), forms());
    assert_survives!(Value, (0..200).fold(json!(1), |inner, _| json!([inner])));
}

#[test]
fn a_blackboard_keeps_a_number_that_is_not_finite() {
    let mut board = Blackboard::<u32>::new();
    for (key, number) in [("far", f64::INFINITY), ("low", f64::NEG_INFINITY), ("odd", f64::NAN), ("near", 1.5)] {
        board.set_number(key, number);
    }
    for format in FORMATS {
        let loaded = format.round_trip(&board);
        assert_eq!(
            ["far", "low", "odd", "near"].map(|key| format!("{:?}", *loaded[key])),
            ["far", "low", "odd", "near"].map(|key| format!("{:?}", *board[key]))
        );
    }
}

#[test]
fn no_number_is_too_large_for_a_reader_that_uses_floats() {
    fn largest(value: &serde_json::Value) -> u64 {
        let entries = value.as_object().into_iter().flat_map(|entries| entries.values());
        let inside = entries.chain(value.as_array().into_iter().flatten()).map(largest).max();
        value.as_u64().or(inside).unwrap_or(0)
    }
    bt! {
        #[derive(Serialize, Deserialize)]
        tree Patient(w: World) {
            repeat_n(u64::MAX, pause = Duration::MAX, backoff = f64::INFINITY) { random_selector { success; success } }
        }
    }
    let mut tree = Patient::new().with_seed(u64::MAX);
    tree.tick(&mut World::default(), Time::from_secs(2_000_000_000));
    assert!(largest(&json(&tree)) < 1 << 53);
    assert_eq!(Format::Json.round_trip(&tree).next_wake(&World::default()), Wake::At(Time::MAX));
}

#[test]
fn a_stored_type_evolves_in_serdes_own_ways() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Route {
        stops: u8,
        speed: f32,
        gone: String,
        leader: u32,
    }
    let old = holding!(Route, Route { stops: 3, speed: 0.5, gone: "soon".into(), leader: 4 });
    {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        struct Route {
            #[serde(default = "seven")]
            detours: u8,
            #[serde(alias = "stops")]
            halts: u64,
            speed: f64,
            leader: Option<u32>,
        }
        fn seven() -> u8 {
            7
        }
        let new = holding!(Route, Route { detours: 0, halts: 0, speed: 0.0, leader: None });
        for format in FORMATS {
            let route = format.load_like(&old, &new).unwrap().0.tick(&mut (), Time::ZERO).success();
            assert_eq!(route, Some(Route { detours: 7, halts: 3, speed: 0.5, leader: Some(4) }), "{format:?}");
        }
    }
}

#[test]
fn all_that_is_stored_can_be_visited_and_changed() {
    #[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
    struct Entity(u32);

    #[action(on_halt = |_: &mut World, _: &mut Entity| ())]
    fn aim(w: &mut World, #[state] target: &mut Entity, #[memory] last: &mut Entity) -> Status {
        w.note((target.0, last.0));
        if target.0 == 0 { Status::Running } else { Status::Success }
    }
    bt! {
        #[derive(Serialize, Deserialize)]
        tree Squad(w: World, leader: Entity) {
            let friend: Entity = value(Entity(2));
            for_each(foe: Entity in [Entity(3), Entity(4)]) { Shoot(friend); say((leader.0, friend.0, foe.0)) }
        }
        #[derive(Serialize, Deserialize)]
        tree Shoot(w: World, spare: Entity) { decision(spare.0 == 2) { aim; say(spare.0) } }
    }
    let (mut tree, mut world) = (Squad::new(Entity(1)), World::default());
    world.tick(&mut tree, 0);
    let mut tree = Format::Postcard.round_trip(&tree);
    tree.visit_stored(|value| value.downcast_mut().into_iter().for_each(|Entity(id)| *id += 100));
    assert_eq!(world.tick(&mut tree, 1), "(100, 100) 102 (101, 102, 103) (101, 102, 104) Success(())");
}

#[test]
fn a_kept_error_keeps_its_node_place_and_message() {
    #[condition]
    fn explodes(_: &World) -> bool {
        panic!("boom")
    }
    bt! {
        #[derive(Serialize, Deserialize)] tree Inner(w: World) { guard(explodes) { success } }
        #[derive(Serialize, Deserialize)] tree Outer(w: World) { parallel(wait_all) { Inner; wait(1s) } }
    }
    let (mut tree, mut world) = (Outer::new(), World::default());
    world.tick(&mut tree, 0);
    let loaded = Format::Json.round_trip(&tree);
    let [original, loaded] = [tree, loaded].map(|mut tree| tree.tick(&mut world, Time::MAX).error().unwrap().clone());
    assert_eq!((loaded.node(), loaded.location()), (original.node(), original.location()));
    assert_eq!(loaded.to_string(), original.to_string());
    assert!(loaded.is_panic());
    assert_eq!(loaded.downcast_ref::<RestoredError>().unwrap().to_string(), "boom");
}

#[test]
fn contexts_and_parameters_of_any_form() {
    struct Borrowing<'a, T>(&'a mut Vec<T>);

    bt! {
        #[derive(Serialize, Deserialize)]
        #[allow(clippy::too_many_arguments, reason = "more than a tuple holds")]
        tree Generic<T: From<u8>>(
            cx: Borrowing<'_, T>,
            a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8, j: u8, k: u8, l: u8, m: u8, n: u8, o: u8, p: u8, q: u8,
        ) {
            guard(cx.0.is_empty(), observe = [Signal::new()], observer_abort = self, retrigger) { action(cx.0.push((a + q).into());) }
        }
    }
    let mut tree = Format::Json.round_trip(&Generic::new(1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2));
    let mut sums = Vec::<u32>::new();
    tree.tick(&mut Borrowing(&mut sums), Time::ZERO);
    assert_eq!(sums, [3]);
}

/// The import must count as used, and a derive that is switched off must ask nothing of the state.
#[deny(unused_imports)]
mod derives {
    use bt_runtime::{action, bt};
    use serde::{Deserialize, Serialize};

    /// The feature asks nothing of a leaf that no loaded tree uses.
    #[action]
    pub fn borrows(_: &(), #[state] now: &mut Option<&'static str>, #[memory] ever: &mut &'static str) {
        (*now, *ever) = (Some("borrowed"), "borrowed");
    }

    #[action]
    pub fn holds_anything(_: &(), #[state] _now: &mut Option<fn()>, #[memory] _ever: &mut Option<fn()>) {}

    bt! {
        #[derive(Serialize)]
        pub tree WriteOnly(cx: (), name: &'static str) { borrows }

        #[cfg_attr(test, derive(Deserialize))]
        #[name = "Walk"]
        pub tree ReadOnly(cx: ()) { for_each(_step: u8 in [1, 2]) { running } }

        #[derive(serde::Serialize)]
        pub tree Walk(cx: ()) { for_each(_step: u8 in [1, 2]) { running } }

        #[cfg_attr(not(test), derive(Serialize, Deserialize))]
        pub tree SwitchedOff(cx: (), hook: fn()) { holds_anything; action(hook()) }
    }
}

#[test]
fn each_derive_works_alone() {
    assert_eq!(json(&derives::WriteOnly::new("Ada"))["run"][1][0][1]["arguments"], json!([{ "plain": "Ada" }]));
    let mut walk = derives::Walk::new();
    walk.tick(&mut (), Time::ZERO);
    assert!(save::load::<derives::ReadOnly>(&json(&walk)).unwrap().is_running());
    assert!(derives::SwitchedOff::new(|| {}).tick(&mut (), Time::ZERO).is_success());
}

#[test]
fn keys_save_as_their_values() {
    let mut board = Blackboard::new();
    board.set_entity("prey", 7_u32);
    board.set_string("mood", "hungry");
    let all = (Key::new(5), Signal::new(), Time::from_millis(1500), Status::Running, board);
    let expected = json!([
        5, null, { "secs": 1, "nanos": 500_000_000 }, "Running", { "mood": { "String": "hungry" }, "prey": { "Entity": 7 } }
    ]);
    assert_eq!(json(&all), expected);
    for format in FORMATS {
        let loaded = format.round_trip(&all);
        assert_eq!(loaded, all);
        assert_ne!(loaded.0.stamp(), all.0.stamp(), "restoring a key is a change that observers see");
    }
}

#[test]
fn an_action_that_slept_on_its_waker_is_awake_after_a_load() {
    #[action]
    fn listen(calls: &mut u8, #[waker] _: &std::task::Waker, #[state] own: &mut u8) -> std::task::Poll<()> {
        *own += 1;
        *calls = *own;
        std::task::Poll::Pending
    }
    bt! { #[derive(Serialize, Deserialize)] tree Listens(calls: u8) { listen } }

    let (mut tree, mut calls) = (Listens::new(), 0);
    tree.tick(&mut calls, Time::ZERO);
    let mut loaded: Listens = serde_json::from_str(&serde_json::to_string(&tree).unwrap()).unwrap();
    assert_eq!((tree.next_wake(&calls), loaded.next_wake(&calls)), (Wake::Idle, Wake::NextTick));
    loaded.tick(&mut calls, Time::ZERO);
    assert_eq!(calls, 2);
}
