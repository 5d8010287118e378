use bt_runtime::prelude::*;

struct Npc {
    hp: Key<u32>,
    x: i32,
}

#[action]
fn walk_to(npc: &mut Npc, x: i32) {
    npc.x = x;
}

fn is_near(npc: &Npc) -> bool {
    npc.x < 3
}

fn fetch(_: &mut Npc) -> i32 {
    1
}

bt! {
    tree Sentry(npc: Npc) {
        // error
        guard(walk_to(1), observer_abort = both) { success }
        // error
        guard(is_near(npc)) { success }
        // error
        guard(wait(1s)) { success }
        // error
        guard(Rest) { success }
        // error
        guard(s:is_hungry) { success }
        // error
        let x = fetch;
        walk_to(x);
        // error
        Npc;
        // error
        Status::Success;
    }

    tree Rest(npc: Npc) { wait(1s) }
}

fn main() {}
