use crate::game::Game;
use crate::miner::Laser;
use crate::save::{load, save};
use crate::world::{Health, Hit, Ore, Position, SHELTER};
use bevy_ecs::prelude::*;

/// Two squads of two, all drilling.
fn at_work() -> (Game, Vec<Entity>) {
    let mut game = Game::new(None);
    let miners = [game.spawn_squad(3, 2), game.spawn_squad(-4, 2)].concat();
    game.play(6);
    assert_eq!(game.count::<Laser>(), 4);
    (game, miners)
}

fn positions(game: &mut Game, miners: &[Entity]) -> Vec<i32> {
    miners.iter().map(|&miner| game.world().get::<Position>(miner).unwrap().0).collect()
}

/// An agent's name, position and health, and whether it drills.
type Figure = (String, i32, Option<u32>, bool);

/// All that a player sees.
fn scene(game: &mut Game) -> (u32, Vec<Figure>) {
    let world = game.world();
    let mut agents = world.query::<(&Name, &Position, Option<&Health>, Has<Laser>)>();
    let agents =
        agents.iter(world).map(|(name, at, health, laser)| (name.to_string(), at.0, health.map(|it| it.0), laser));
    let mut agents: Vec<_> = agents.collect();
    agents.sort();
    (world.resource::<Ore>().0, agents)
}

#[test]
fn a_hit_sends_its_own_squad_to_the_shelter_for_a_while() {
    let (mut game, miners) = at_work();
    game.world().trigger(Hit { entity: miners[0] });
    game.play(15);
    assert_eq!((positions(&mut game, &miners), game.count::<Laser>()), (vec![SHELTER, SHELTER, -4, -4], 2));
    game.play(40);
    assert_eq!((positions(&mut game, &miners), game.count::<Laser>()), (vec![3, 3, -4, -4], 4));
}

#[test]
fn a_miner_that_is_beaten_is_despawned() {
    let (mut game, miners) = at_work();
    (0..3).for_each(|_| game.world().trigger(Hit { entity: miners[0] }));
    game.play(1);
    assert!(game.world().get_entity(miners[0]).is_err());
}

#[test]
fn a_pause_changes_nothing() {
    let [(mut paused, _), (mut unbroken, _)] = [at_work(), at_work()];
    paused.toggle_pause();
    paused.play(33);
    paused.toggle_pause();
    for game in [&mut paused, &mut unbroken] {
        game.spawn_raider(30);
        game.play(60);
    }
    assert_eq!(scene(&mut paused), scene(&mut unbroken));
}

#[test]
fn a_loaded_game_goes_on_as_the_saved_one_does() {
    for frames in 0..80 {
        let mut saved = Game::new(None);
        saved.spawn_squad(5, 1);
        saved.spawn_squad(-9, 1);
        saved.spawn_raider(30);
        saved.play(1 + frames);

        // Its entities get other numbers, and its virtual clock is elsewhere.
        let mut loaded = Game::new(None);
        loaded.world().spawn_batch([(); 7]);
        loaded.play(3);
        load(loaded.world(), &save(saved.world()).unwrap()).unwrap();
        for _ in 0..30 {
            assert_eq!(scene(&mut loaded), scene(&mut saved), "saved after {frames} frames");
            saved.play(1);
            loaded.play(1);
        }
        assert!(scene(&mut loaded).1.iter().any(|(_, _, health, _)| health.is_some_and(|health| health < 3)));
    }
}
