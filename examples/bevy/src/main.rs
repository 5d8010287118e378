//! Two squads of miners and a raider, with a pause, and a save that is loaded into a new app.
//!
//! With `--watch`, it plays on in real time, for the viewer.

mod game;
mod miner;
mod raider;
mod save;
#[cfg(test)]
mod tests;
mod world;

use bt_bevy::prelude::*;
use game::{FRAME, Game};
use miner::Laser;
use world::{Health, Ore};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let viewer = std::env::args().any(|argument| argument == "--watch").then(|| Viewer::serve(0)).transpose()?;
    let mut game = Game::new(None);
    game.spawn_squad(-8, 3);
    game.spawn_squad(12, 3);
    game.play(30);
    report("at work", &mut game);

    game.spawn_raider(20);
    game.play(10);
    report("a raid", &mut game);

    game.toggle_pause();
    game.play(100);
    report("a pause", &mut game);

    let saved = save::save(game.world())?;
    let mut game = Game::new(viewer.as_ref());
    save::load(game.world(), &saved)?;
    report("loaded", &mut game);

    game.play(200);
    report("later", &mut game);

    if let Some(viewer) = viewer {
        println!("watch at {}", viewer.url());
        loop {
            game.play(1);
            std::thread::sleep(FRAME);
        }
    }
    Ok(())
}

fn report(moment: &str, game: &mut Game) {
    let (miners, lasers, ore) = (game.count::<Health>(), game.count::<Laser>(), game.world().resource::<Ore>().0);
    println!("{moment:<8} {miners} miners, {lasers} drilling, {ore} loads of ore");
}
