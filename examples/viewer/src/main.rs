//! Opens the viewer on a troop of creatures, and on a door that has a bug to find.
//!
//! Given a file name, it records half a minute into that file instead.

use bt_runtime::prelude::*;
use creature::world::Monkey;
use creature::{Creature, FRAME, story};
use std::io;

const MONKEYS: u32 = 20;

struct Doorway {
    /// How far away the nearest monkey is.
    distance: u32,
}

bt! {
    /// It has one threshold for opening and for closing, so a monkey that fidgets there makes it flap.
    tree Door(doorway: Doorway) {
        selector {
            #[name = "someone near"]
            guard(doorway.distance < 3, observer_abort = both) { #[name = "stay open"] running }
            #[name = "stay shut"] running
        }
    }
}

struct Station {
    monkeys: Vec<(Traced<Creature, Viewer>, Monkey)>,
    door: Traced<Door, Viewer>,
}

impl Station {
    fn new(viewer: &Viewer) -> Self {
        let mind = |n: u32| Traced::new(Creature::new().with_seed(n.into()), viewer.agent(format!("monkey {n}")));
        let monkeys = (1..=MONKEYS).map(|n| (mind(n), Monkey::default())).collect();
        Self { monkeys, door: Traced::new(Door::new(), viewer.agent("airlock")) }
    }

    /// Each monkey lives through the same story again and again, a little after the one before.
    fn advance(&mut self, frame: u32) {
        let now = Time::ZERO + FRAME * frame;
        for (number, (mind, monkey)) in (0..).zip(&mut self.monkeys) {
            match frame.checked_sub(number * 11).map(|frame| frame % story::LENGTH) {
                None => monkey.advance(),
                Some(0) => {
                    mind.reset(monkey);
                    *monkey = Monkey::default();
                }
                Some(frame) => _ = story::advance(monkey, frame),
            }
            mind.tick(monkey, now);
        }
        self.door.tick(&mut Doorway { distance: 2 + frame / 8 % 2 }, now);
    }
}

fn main() -> io::Result<()> {
    let viewer = Viewer::serve(0)?;
    let mut station = Station::new(&viewer);
    if let Some(file) = std::env::args_os().nth(1) {
        (0..story::LENGTH).for_each(|frame| station.advance(frame));
        std::fs::write(&file, viewer.to_html())?;
        println!("Wrote {}", file.display());
        return Ok(());
    }

    println!("The viewer is at {}\nPress Ctrl-C to stop.", viewer.url());
    if let Err(error) = open::that_detached(viewer.url()) {
        println!("No browser could be started ({error}), so open that address yourself.");
    }
    for frame in 0.. {
        station.advance(frame);
        std::thread::sleep(FRAME);
    }
    Ok(())
}
