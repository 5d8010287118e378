//! What format 2 holds that format 1 did not, where a round trip alone would not show it.

use crate::formats::{FORMATS, Format, assert_says, bytes};
use crate::world::{World, say};
use bt_runtime::prelude::*;
use bt_runtime::save::{self, SaveErrorKind};

#[test]
fn a_range_is_saved_by_its_ends() {
    bt! { #[derive(Serialize, Deserialize)] tree Laps(w: World) { for_each(lap: u64 in 0..1 << 40) { say(lap) } } }
    let (mut tree, mut world) = (Laps::new(), World::default());
    world.tick(&mut tree, 0);
    assert!(bytes(&tree).len() < 150);
    for format in FORMATS {
        assert_eq!(world.tick(&mut format.round_trip(&tree), 1), "1 Running");
    }
}

#[test]
fn a_hook_whose_future_is_running_cannot_be_saved() {
    #[action(on_halt = |_: &mut World| std::future::pending::<()>())]
    fn lease(_: &mut World) -> Status {
        Status::Running
    }
    bt! { #[derive(Serialize, Deserialize)] tree Tenant(w: World) { lease } }
    let (mut tree, mut world) = (Tenant::new(), World::default());
    world.tick(&mut tree, 0);
    assert_eq!(save::check(&tree), Ok(()));
    assert!(tree.stop(&mut world, Time::ZERO).is_running());
    let error = save::check(&tree).unwrap_err();
    assert_eq!(error.kind(), SaveErrorKind::Unsavable);
    assert_says(error, "Tenant > lease, is being halted, and the future of its `on_halt` is running");
}

#[test]
fn the_value_of_a_tree_has_to_be_serializable_only_while_it_waits_for_clean_up() {
    struct Prize;
    bt! {
        #[derive(Serialize, Deserialize)]
        tree Contest(w: World) -> Prize {
            parallel_race { { wait(1s); yield Prize }; { try { running } finally { wait(1s) }; yield Prize } }
        }
    }
    let (mut tree, mut world) = (Contest::new(), World::default());
    tree.tick(&mut world, Time::ZERO);
    let mut tree = Format::Json.round_trip(&tree);
    assert!(tree.tick(&mut world, Time::from_secs(1)).is_running());
    assert_says(save::check(&tree).unwrap_err(), "its type lacks `Serialize` or `Deserialize`");
}

#[test]
fn a_chain_of_70_subtrees_loads() {
    macro_rules! chain {
        ($last:ident) => { bt! { #[derive(Serialize, Deserialize)] tree $last(w: World) { wait(1s) } } };
        ($first:ident $next:ident $($rest:ident)*) => {
            bt! { #[derive(Serialize, Deserialize)] tree $first(w: World) { $next } }
            chain!($next $($rest)*);
        };
    }
    chain!(T0 T1 T2 T3 T4 T5 T6 T7 T8 T9 T10 T11 T12 T13 T14 T15 T16 T17 T18 T19 T20 T21 T22 T23 T24 T25 T26 T27 T28 T29 T30 T31 T32 T33 T34 T35 T36 T37 T38 T39 T40 T41 T42 T43 T44 T45 T46 T47 T48 T49 T50 T51 T52 T53 T54 T55 T56 T57 T58 T59 T60 T61 T62 T63 T64 T65 T66 T67 T68 T69);
    let (mut tree, mut world) = (T0::new(), World::default());
    world.tick(&mut tree, 0);
    for format in FORMATS {
        assert_eq!(format.round_trip(&tree).next_wake(&world), Wake::At(Time::from_secs(1)));
    }
}

#[test]
fn a_kept_place_and_a_cooldown_keep_their_time_on_a_clock_that_starts_at_zero() {
    bt! {
        tree Nap(w: World) { selector { cooldown(200s) { say("bell") }; sequence(resume) { wait(5s); dyn(Box::new(Doze::new()) as Box<dyn Tree<World>>) } } }
        tree Doze(w: World) { wait(3s) }
    }
    let (mut tree, mut world) = (Nap::new(), World::default());
    [0, 1000, 3000].into_iter().for_each(|millis| drop(world.tick(&mut tree, millis)));
    tree.halt(&mut world);
    tree.shift_time(Time::from_secs(100), Time::ZERO);
    world.tick(&mut tree, 0);
    assert_eq!(tree.next_wake(&world), Wake::At(Time::from_secs(3)));
    world.tick(&mut tree, 3000);
    tree.shift_time(Time::from_secs(4), Time::from_secs(10));
    assert_eq!(tree.next_wake(&world), Wake::At(Time::from_secs(12)));
    assert_eq!(world.tick(&mut tree, 105_999), "Success(())");
    assert_eq!(world.tick(&mut tree, 106_000), "\"bell\" Success(())");
}

#[test]
fn a_reset_that_waits_for_clean_up_takes_effect_after_a_load() {
    #[control(children = 1)]
    fn restart(w: &mut World, children: &mut impl Children<World>) -> Status {
        if children.is_running(0) {
            children.reset(0, w);
        }
        children.tick(0, w)
    }
    bt! {
        #[derive(Serialize, Deserialize)]
        tree Restarts(w: World) {
            restart { { cooldown(1min) { say(1) }; try { running } finally { wait(5ms) } } }
        }
    }
    let (mut tree, mut world) = (Restarts::new(), World::default());
    assert_eq!([0, 1].map(|now| world.tick(&mut tree, now)), ["1 Running", "Running"]);
    for format in FORMATS {
        let mut loaded = format.round_trip(&tree);
        assert_eq!([2, 9000].map(|now| world.tick(&mut loaded, now)), ["Running", "1 Running"]);
    }
}

bt! {
    #[derive(Serialize, Deserialize)]
    tree Heats(w: World) -> u32 {
        parallel_race {
            parallel_race { try { { running; yield 0 } } finally { wait(2s) } value(1) }
            { wait(9s); yield 2 }
        }
    }
}

/// The fixture has the inner race's value at the root, and a new save has it at that race.
#[test]
fn the_value_of_a_race_in_a_race_loads_from_either_place() {
    let (mut tree, mut world) = (Heats::new(), World::default());
    tree.tick(&mut world, Time::ZERO);
    let released: Heats = serde_json::from_str(include_str!("fixtures/version-2-nested-race.json")).unwrap();
    for format in FORMATS {
        for mut tree in [format.round_trip(&tree), format.round_trip(&released)] {
            assert_eq!(tree.tick(&mut world, Time::from_secs(2)).success(), Some(1));
        }
    }
}
