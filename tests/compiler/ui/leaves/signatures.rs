use bt_runtime::prelude::*;

struct Npc;

#[condition]
// error
fn hurt(_: &mut Npc) -> bool {
    true
}

#[action]
// error
async fn fetch(_: Option<&Npc>) {}

#[action]
// error
fn wait(_: &mut Npc) {}

#[control]
// error
fn first(children: &mut impl Children<Npc>, npc: &mut Npc) -> Status {
    children.tick(0, npc)
}

bt! {
    tree Sentry(npc: Npc) { guard(hurt) { fetch } first { success } }
}

fn main() {}
