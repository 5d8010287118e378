use bt_runtime::prelude::*;

struct Npc {
    seconds: f32,
    orders: Vec<u32>,
}

impl Npc {
    fn roll(&mut self) -> f32 {
        0.5
    }
}

bt! {
    tree Sentry(n: Npc) {
        // error
        guard(n.roll() > 0.3) { success }
        // error
        guard(let Some(order): Option<u32> = n.orders.pop()) { value(order) }
        // error
        wait(n.seconds);
    }
}

fn main() {}
