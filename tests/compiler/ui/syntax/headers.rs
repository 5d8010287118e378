use bt_runtime::prelude::*;

struct Npc {
    hp: Key<u32>,
    x: i32,
}

#[action]
fn walk_to(npc: &mut Npc, x: i32) {
    npc.x = x;
}

bt! {
    // error
    fn NoKeyword(npc: Npc) { walk_to(npc.x) }
    // error
    tree NoContext { walk_to(1) }
    // error
    tree Empty() { walk_to(1) }
    // error
    tree NoName(Npc) { walk_to(1) }
    // error
    tree Borrowed(npc: &mut Npc) { walk_to(npc.x) }
    // error
    tree Reading(words: &mut std::str::Chars<'_>) { action(words.next();) }
    // error
    tree Mutable(mut npc: Npc) { walk_to(npc.x) }
    // error
    tree NoType(npc: Npc, goal) { walk_to(npc.x + goal) }
    // error
    tree Twice(npc: Npc, x: i32, x: i32) { walk_to(x) }
    // error
    tree Lends(npc: Npc, name: &str) { action(println!("{name}")) }
    // error
    tree Generic<T>(npc: Npc, goal: T) { success }
    // error
    tree NoValue(npc: Npc) -> { success }
    // error
    tree Unknown(npc: Ncp) { walk_to(npc.x); wait(1s) }
    // error
    tree UnknownParameter(npc: Npc, goal: Waypoint) { walk_to(goal.x) }
    // error
    tree NoBody(npc: Npc);
    // error
    use std::fmt::Debug;
    tree Fine(npc: Npc) { success }
    // error
    tree Fine(npc: Npc) { failure }
    // error
    #[derive(PartialEq)]
    tree Compared(npc: Npc) { success }
}

fn main() {
    let npc = &mut Npc { hp: Key::new(1), x: 0 };
    NoKeyword::new().tick(npc, Time::ZERO);
    NoContext::new().tick(npc, Time::ZERO);
    NoName::new().tick(npc, Time::ZERO);
    Borrowed::new().tick(npc, Time::ZERO);
    NoType::new(1).tick(npc, Time::ZERO);
    Lends::new("a").tick(npc, Time::ZERO);
    Generic::new(1).tick(npc, Time::ZERO);
    NoBody::new().tick(npc, Time::ZERO);
}
