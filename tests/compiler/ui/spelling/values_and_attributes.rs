use bt_runtime::prelude::*;

struct Npc {
    hp: Key<u32>,
    x: i32,
}

#[condition]
fn hurt(npc: &Npc) -> bool {
    *npc.hp < 20
}

bt! {
    // error
    #[on_eror(|_, _| {})]
    // error
    #[panics(ignore)]
    tree Sentry(npc: Npc) {
        // error
        guard(hurt, observer_abort = always) { success }
        // error
        guard(hurt, observer_abort = "both") { success }
        // error
        guard(hurt, observer_abort = LowerPriority) { success }
        // error
        guard(hurt, both) { success }
        // error
        guard(hurt, observer_abort: both) { success }
        // error
        cooldown(1s, after = halting) { success }
        // error
        parallel(threshold = 1) { success }
        // error
        parallel(1) { success }
        // error
        selector(wait_all) { success }
        // error
        random_selector { #[wieght = 2] success }
        // error
        #[nmae = "rest"]
        success
    }
}

fn main() {}
