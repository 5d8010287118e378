//! What a tree file can see and do.

use bt_runtime::prelude::*;

// ANCHOR: context
#[derive(Default, Fields)]
pub struct Cat {
    pub hunger: u32,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Fields)]
pub enum Place {
    #[default]
    Sofa,
    Bowl,
    Garden,
}
// ANCHOR_END: context

#[action(on_halt = turn_back)]
pub fn walk_to(cat: &mut Cat, place: Place, #[state] steps: &mut u32) -> Status {
    *steps += 1;
    if cat.place != place && *steps < 20 {
        return Status::Running;
    }
    cat.place = place;
    println!("The cat is at the {place:?}.");
    Status::Success
}

fn turn_back(_: &mut Cat, steps: &mut u32) {
    println!("The cat turns back after {steps} steps.");
}

#[action]
pub fn eat(cat: &mut Cat) -> Status {
    cat.hunger = cat.hunger.saturating_sub(5);
    if cat.hunger == 0 { Status::Success } else { Status::Running }
}

#[action]
pub fn say(_: &Cat, words: &str) {
    println!("The cat says \"{words}\".");
}
