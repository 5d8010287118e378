//! A debug build loads `trees/cat.bt`, and takes up each edit. A release build has that file compiled in.

mod cat;

use bt_runtime::prelude::*;
use cat::{Cat, Place, eat, say, walk_to};
use std::error::Error;

/// The one switch between the two.
const RELOADS: bool = cfg!(debug_assertions);
const FRAME: Duration = Duration::from_millis(100);

// ANCHOR: ship
include_bt!("trees/cat.bt");
// ANCHOR_END: ship

fn main() -> Result<(), Box<dyn Error>> {
    let viewer = Viewer::serve(0)?;
    println!("The viewer is at {}\nPress Ctrl-C to stop.", viewer.url());
    if let Err(error) = open::that_detached(viewer.url()) {
        println!("No browser could be started ({error}), so open that address yourself.");
    }
    if RELOADS {
        return live_with_edits(&viewer);
    }
    live(Traced::new(Day::new(), viewer.agent("cat")), || {});
    Ok(())
}

fn live_with_edits(viewer: &Viewer) -> Result<(), Box<dyn Error>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/trees/cat.bt");
    println!("Edit {path}");
    // ANCHOR: load
    let library = library!(Cat: eat, say, walk_to);
    let file = library.load(path)?;
    let tree = file.tree("Day")?;
    // ANCHOR_END: load
    live(Traced::new(tree, viewer.agent("cat")), || {
        // ANCHOR: reload
        match file.reload() {
            Ok(true) => println!("The tree has changed."),
            Ok(false) => {}
            Err(mistakes) => eprintln!("{mistakes}"),
        }
        // ANCHOR_END: reload
    });
    Ok(())
}

fn live(mut tree: impl Tree<Cat>, each_frame: impl Fn()) {
    let mut cat = Cat::default();
    for frame in 0.. {
        each_frame();
        cat.hunger += frame % 2;
        tree.tick(&mut cat, Time::ZERO + FRAME * frame);
        std::thread::sleep(FRAME);
    }
}

#[test]
fn the_cat_has_the_same_day_loaded_and_compiled() {
    fn day(mut tree: impl Tree<Cat>) -> Vec<(Place, u32)> {
        let mut cat = Cat::default();
        let live = |frame| {
            cat.hunger += frame % 2;
            tree.tick(&mut cat, Time::ZERO + FRAME * frame);
            (cat.place, cat.hunger)
        };
        (0..1000).map(live).collect()
    }

    let file = library!(Cat: eat, say, walk_to).parse("cat.bt", include_str!("../trees/cat.bt")).unwrap();
    let loaded = day(file.tree("Day").unwrap().with_seed(1));
    assert_eq!(loaded, day(Day::new().with_seed(1)));
    assert!([Place::Sofa, Place::Bowl, Place::Garden].iter().all(|place| loaded.iter().any(|(at, _)| at == place)));
}
