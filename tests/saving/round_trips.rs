//! Saving and loading before every tick changes nothing.

use crate::formats::{FORMATS, Format, Saved, bytes};
use crate::trees::for_each_tree;
use crate::world::World;
use bt_runtime::prelude::*;
use std::fmt::Debug;

/// `before_tick` comes after the world has changed.
fn trace<T: Tree<World, V>, V: Debug>(mut tree: T, seed: u64, before_tick: impl Fn(&mut T, &mut World)) -> Vec<String> {
    let mut world = World::seeded(seed);
    let tick = |tick: u64| {
        world.drift();
        before_tick(&mut tree, &mut world);
        if tick % 37 == 36 {
            tree.halt(&mut world);
        }
        if tick % 23 == 22 {
            let outcome = tree.stop(&mut world, Time::from_millis(tick * 10));
            return format!("{outcome:?}");
        }
        world.tick(&mut tree, tick * 10)
    };
    (0..80).map(tick).collect()
}

fn compare<T: Tree<World, V>, V: Debug>(new: impl Fn() -> T, round_trip: impl Fn(Format, &mut T, &mut World)) {
    for (seed, format) in (0..32).zip(FORMATS.into_iter().cycle()) {
        let expected = trace(new(), seed, |_, _| {});
        let found = trace(new(), seed, |tree, world| round_trip(format, tree, world));
        for (tick, (found, expected)) in found.iter().zip(&expected).enumerate() {
            assert_eq!(found, expected, "{}, seed {seed}, {format:?}, tick {tick}", std::any::type_name::<T>());
        }
    }
}

#[test]
fn the_tree_alone() {
    fn test<T: Tree<World, V> + Saved + NoteSignals<World>, V: Debug>(new: impl Fn() -> T) {
        compare(new, |format, tree, world| {
            tree.note_signals(world);
            let loaded = format.round_trip(tree);
            assert_eq!(bytes(&loaded), bytes(tree), "a loaded tree saves as the original did");
            *tree = loaded;
        });
    }
    for_each_tree!(test);
}

#[test]
fn the_tree_and_its_context() {
    fn test<T: Tree<World, V> + Saved + NoteSignals<World>, V: Debug>(new: impl Fn() -> T) {
        compare(new, |format, tree, world| {
            tree.note_signals(world);
            (*tree, *world) = (format.round_trip(tree), format.round_trip(world));
        });
    }
    for_each_tree!(test);
}

#[test]
fn only_retrigger_needs_its_signals_noted() {
    compare(crate::trees::Observers::new, |format, tree, _| *tree = format.round_trip(tree));
    compare(crate::trees::Quiet::new, |format, tree, _| *tree = format.round_trip(tree));
}

#[test]
fn a_loaded_tree_waits_for_the_same_time() {
    for format in FORMATS {
        trace(crate::trees::Loops::new(), 1, |tree, world| {
            assert_eq!(format.round_trip(tree).next_wake(world), tree.next_wake(world));
        });
    }
}

#[test]
fn a_tree_whose_clock_starts_anew_in_each_tick_does_the_same() {
    fn test<T: Tree<World, V>, V: Debug>(new: impl Fn() -> T) {
        for seed in 0..16 {
            let ([mut steady, mut shifted], mut worlds) = ([new(), new()], [seed; 2].map(World::seeded));
            let mut clock = 0;
            for tick in 1..80 {
                worlds.iter_mut().for_each(World::drift);
                let later = [5000, 400, 1_000_000][tick as usize % 3];
                shifted.shift_time(Time::from_millis(clock + 10), Time::from_millis(later));
                clock = later;
                let found = worlds[1].tick(&mut shifted, clock);
                assert_eq!(
                    found,
                    worlds[0].tick(&mut steady, tick * 10),
                    "{}, seed {seed}",
                    std::any::type_name::<T>()
                );
            }
        }
    }
    for_each_tree!(test);
}
