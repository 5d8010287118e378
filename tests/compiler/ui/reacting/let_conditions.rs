use bt_runtime::prelude::*;

struct Npc {
    enemy: Option<u32>,
}

bt! {
    tree Sentry(npc: Npc) {
        // error
        guard(let Some(enemy) = npc.enemy) { value(enemy) }
        // error
        decision(let Some(enemy) = npc.enemy) { value(enemy) }
        // error
        guard(let Some(enemy): Option<u32>) { success }
        // error
        guard(let Some(enemy): Option<u32> = npc.enemy, invert) { success }
        // error
        guard(let Some(enemy): Option<u8> = npc.enemy) { value(enemy) }
        // error
        guard(let Some(enemy): Option<&u32> = npc.enemy.as_ref()) { value(enemy) }
        // error
        guard(let Some(npc): Option<u32> = npc.enemy) { success }
        // error
        guard(true && let Some(enemy): Option<u32> = npc.enemy) { success }
        // error
        guard(let Some(enemy): Option<u32> = npc.enemy && let 1 = enemy) { success }
        // error
        wait_until(let Some(_) = npc.enemy);
        // error
        decision(let Some(enemy): Option<u32> = npc.enemy) { success } else { value(enemy) }
    }
}

fn main() {}
