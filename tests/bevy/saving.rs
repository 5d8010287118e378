//! Saving and loading.

use crate::game::*;
use crate::jobs::{Dig, dig};

bt! {
    #[derive(Serialize, Deserialize)]
    tree Shift(cx: Cx<'_>) { wait(1s); note("start"); perform(Dig(4)); note("dug"); running }
}

fn mine() -> Game {
    let mut game = Game::new(Shift::plugin());
    game.0.add_systems(Update, dig.in_set(BehaviorSystems::Jobs));
    game
}

/// Saves after some frames, and loads into a game that has been running for a while.
fn diary_after_a_load(frames: usize) -> String {
    let mut game = mine();
    let agent = game.spawn(Shift::new(), ());
    game.play(frames);
    let world = &*game.world();
    let save = serde_json::to_string(&(world.resource::<TreeClock>(), world.get::<Behavior<Shift>>(agent))).unwrap();

    let mut game = mine();
    game.play(70);
    let (clock, behavior): (TreeClock, Behavior<Shift>) = serde_json::from_str(&save).unwrap();
    game.world().insert_resource(clock);
    let agent = game.world().spawn((behavior, Diary::default())).id();
    game.play(20);
    game.diary(agent)
}

#[test]
fn a_wait_has_the_time_that_it_had_left() {
    assert_eq!(diary_after_a_load(4), "1000 start, 1400 dug");
}

#[test]
fn a_job_starts_afresh() {
    assert_eq!(diary_after_a_load(12), "1600 dug");
}

#[test]
fn a_job_that_has_ended_is_not_done_again() {
    assert_eq!(diary_after_a_load(14), "1400 dug");
}

#[test]
fn stored_entities_are_mapped_and_other_values_are_left() {
    let [old, new] = [1, 2].map(|index| Entity::from_raw_u32(index).unwrap());
    let mut stored = (old, Some(old), vec![old, old], old.to_bits());
    let values: [&mut dyn std::any::Any; 4] = [&mut stored.0, &mut stored.1, &mut stored.2, &mut stored.3];
    values.into_iter().for_each(|value| bt_bevy::map_stored(value, &mut (old, new)));
    assert_eq!(stored, (new, Some(new), vec![new, new], old.to_bits()));
}

#[test]
fn a_loaded_tree_acts_on_the_entity_that_was_renumbered() {
    #[action]
    fn dismiss(cx: &mut Cx, whom: Entity) {
        cx.commands().entity(whom).despawn();
    }
    bt! {
        #[derive(Serialize, Deserialize)]
        tree Boss(cx: Cx<'_>, worker: Entity) { dismiss(worker); running }
    }
    let mut game = Game::new(Boss::plugin());
    let [old, new] = [(); 2].map(|()| game.world().spawn_empty().id());
    let save = serde_json::to_string(&Boss::new(old)).unwrap();

    // ANCHOR: map
    let mut tree: Boss = serde_json::from_str(&save).unwrap();
    tree.visit_stored(|value| bt_bevy::map_stored(value, &mut (old, new)));
    // ANCHOR_END: map
    game.spawn(tree, ());
    game.play(2);
    assert_eq!([old, new].map(|entity| game.world().get_entity(entity).is_ok()), [true, false]);
}
