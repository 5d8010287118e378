//! Seeded damage. A save is refused, or runs soundly.

use crate::fixtures::{Fixture, POSTCARD, begin};
use crate::formats::{Saved, assert_says, bytes, json, load_bytes, refusal};
use crate::trees::for_each_tree;
use crate::world::World;
use bt_runtime::prelude::*;
use bt_runtime::save;
use fastrand::Rng;
use serde_json::{Value, json};
use std::fmt::Debug;

/// The saves of a run, one for each tick.
fn history<T: Tree<World, V> + Saved, V: Debug>(mut tree: T) -> Vec<Value> {
    let mut world = World::seeded(3);
    let save = |tick: u64| {
        world.drift();
        world.tick(&mut tree, tick * 10);
        json(&tree)
    };
    (0..200).map(save).collect()
}

/// Changes one thing somewhere inside `value`. What it adds comes from `donor`, the same place in
/// another save, so that it is often plausible.
fn mutate(value: &mut Value, donor: &Value, dice: &mut Rng) {
    match value {
        Value::Object(entries) => {
            let own = dice.choice(entries.keys()).cloned();
            let theirs = donor.as_object().and_then(|donor| dice.choice(donor));
            match (dice.u8(..4), own, theirs) {
                (0, Some(key), _) => drop(entries.remove(&key)),
                (1 | 2, _, Some((key, theirs))) => drop(entries.insert(key.clone(), theirs.clone())),
                (_, Some(key), _) => mutate(&mut entries[&key], &donor[&key], dice),
                _ => {}
            }
        }
        Value::Array(items) if !items.is_empty() && dice.u8(..8) > 0 => {
            let index = dice.usize(..items.len());
            mutate(&mut items[index], &donor[index], dice);
        }
        Value::Array(items) if dice.bool() => items.push(dice.u8(..3).into()),
        Value::Array(items) => drop(items.pop()),
        Value::Number(_) => *value = dice.choice([0, 1, 2, 3, 65_535, 999_999_999]).into(),
        Value::String(_) => {
            *value = dice
                .choice([
                    "was_false",
                    "was_true",
                    "pending",
                    "failed",
                    "undo",
                    "finally",
                    "halted",
                    "fail",
                    "enter",
                    "stopping",
                    "paused",
                    "0",
                    "inf",
                ])
                .into()
        }
        Value::Bool(_) | Value::Null => *value = donor.clone(),
    }
}

/// Gives damaged copies of saves to `inspect`, each with its original.
fn damage(history: &[Value], mut inspect: impl FnMut(Value, &Value)) {
    let mut dice = Rng::with_seed(1);
    for _ in 0..600 {
        let (original, donor) = (dice.choice(history).unwrap(), dice.choice(history).unwrap());
        let mut save = original.clone();
        (0..dice.u8(1..=4)).for_each(|_| mutate(&mut save["run"][1], &donor["run"][1], &mut dice));
        inspect(save, original);
    }
}

/// A tree catches panics near user code, and reports them as errors.
#[track_caller]
fn assert_runs_soundly<T: Tree<World, V> + Saved, V: Debug>(mut tree: T, seed: u64, save: impl Debug) {
    let mut world = World::seeded(seed);
    for tick in 0..8 {
        world.drift();
        tree.next_wake(&world);
        let trace = world.tick(&mut tree, 1000 + tick * 200);
        assert!(!trace.contains("panicked"), "{trace}, loaded from {save:?}");
        assert_eq!(serde_json::to_value(&tree).err().map(|error| error.to_string()), None, "loaded from {save:?}");
    }
    tree.reset(&mut world);
}

#[test]
fn a_damaged_save_is_refused_or_runs_soundly() {
    fn test<T: Tree<World, V> + Saved, V: Debug>(new: impl Fn() -> T) {
        let (mut refused, mut ran) = (0, 0);
        damage(&history(new()), |mut save, original| {
            // Each other one is taken for the save of another version of the tree.
            if (refused + ran) % 2 == 1 {
                save["run"][0]["fingerprint"] = "0000000000000000".into();
            }
            let Ok(tree) = save::load::<T>(&save) else { return refused += 1 };
            ran += u64::from(save["run"][1] != original["run"][1]);
            assert_runs_soundly(tree, ran, format_args!("{save}"));
        });
        assert!(refused > 40 && ran > 20, "{}: {refused} refused, {ran} ran", std::any::type_name::<T>());
    }
    for_each_tree!(test);
}

#[test]
fn a_flipped_bit_is_refused_or_runs_soundly_and_a_lost_tail_is_refused() {
    for save in [POSTCARD.to_vec(), bytes(&begin().0)] {
        for bit in 0..save.len() * 8 {
            let mut damaged = save.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            if let Ok(mut tree) = load_bytes::<Fixture>(&damaged) {
                assert_eq!(save::check(&tree), Ok(()), "bit {bit}");
                let mut world = World::default();
                (0..4).for_each(|second| drop(tree.tick(&mut world, Time::from_secs(second * 2))));
            }
        }
        assert!((0..save.len()).all(|length| load_bytes::<Fixture>(&save[..length]).is_err()));
    }
    let text = json(&begin().0).to_string();
    assert!((0..text.len()).all(|length| serde_json::from_str::<Fixture>(&text[..length]).is_err()));
}

#[test]
fn a_length_that_the_save_cannot_hold_is_an_error_and_no_allocation() {
    let save = bytes(&begin().0);
    for position in 0..save.len() {
        let huge = [0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F];
        // It may land in a number, which then just has another value.
        if let Ok(tree) = load_bytes::<Fixture>(&[&save[..position], &huge, &save[position + 1..]].concat()) {
            assert!(bytes(&tree).len() <= 2 * save.len());
        }
    }
}

#[test]
fn an_outline_of_any_depth_or_width_is_matched_without_recursion() {
    bt! { #[derive(Serialize, Deserialize)] tree Small(w: World) { wait(1s); running } }
    let mut tree = Small::new();
    World::default().tick(&mut tree, 0);
    const NODES: usize = 50_000;
    let (save, leaf) = (json(&tree), json!([0, 0, 1, 1]));
    let mut step = save["run"][0]["nodes"][1].clone();
    step[0] = 1.into();
    let deep = [vec![step; NODES], vec![leaf.clone()]].concat();
    let wide = [vec![json!([NODES, 0, 2, 2])], vec![leaf; NODES]].concat();
    for nodes in [deep, wide] {
        let mut save = save.clone();
        (save["run"][0]["nodes"], save["run"][0]["fingerprint"]) = (nodes.into(), "0000000000000000".into());
        save["run"][1] = json!([[NODES, { "running": true }]]);
        assert_runs_soundly(save::load::<Small>(&save).unwrap(), 0, "a large outline");
    }
}

#[test]
fn what_is_too_deep_or_too_many_is_named() {
    bt! { #[derive(Serialize, Deserialize)] tree Holder(w: World, held: Value) { running } }
    let mut save = json(&Holder::new(Value::Null));
    save["run"][1][0][1]["arguments"] = json!([{ "packed": vec![12; 100_000] }]);
    assert_says(refusal::<Holder>(&save), "its packed bytes are malformed");

    let mut save = json(&Holder::new(Value::Null));
    save["run"][2] = vec![json!([1, {}]); 5000].into();
    assert_says(refusal::<Holder>(&save), "over 4096 strays");

    let deep = (0..300).fold(Value::Null, |inner, _| json!([inner]));
    assert_says(save::check(&Holder::new(deep)).unwrap_err(), "nested over 256 deep");
}
