#![deny(deprecated)]

use bt_runtime::prelude::*;

struct Npc {
    hp: Key<u32>,
    armor: Key<u32>,
    home: Key<(u8, u8)>,
    courage: u32,
    changed: Signal,
}

#[condition(observe = [hp])]
fn weak(npc: &Npc) -> bool {
    // error
    *npc.hp + *npc.armor < 20
}

#[condition(observe = [hp, home])]
fn covered(npc: &Npc) -> bool {
    npc.hp.pow(2) > 9 && npc.home.0 == 1
}

#[condition(observe = [hp, changed])]
fn signalled(npc: &Npc) -> bool {
    *npc.hp < npc.courage
}

#[condition(observe = [hp])]
#[allow(deprecated)]
fn allowed(npc: &Npc) -> bool {
    *npc.hp < npc.courage
}

bt! {
    tree Fight(npc: Npc) {
        parallel {
            // error
            guard(*npc.hp > npc.courage, observer_abort = self, observe = [npc.hp]) { running }
            guard(*npc.hp > 9 && bb_key_greater(npc.armor, 1), observer_abort = self, observe = [npc.hp]) { running }
            guard(*npc.hp > npc.courage, observer_abort = self, observe = [npc.changed]) { running }
            #[allow(deprecated)]
            guard(*npc.hp > npc.courage, observer_abort = self, observe = [npc.hp]) { running }
            guard(weak && covered && signalled && allowed, observer_abort = self) { running }
        }
    }
}

fn main() {}
