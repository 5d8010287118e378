//! One file, loaded and compiled.

use crate::npc::*;

include_bt!("trees/sentry.bt");

pub const POST: Pos = Pos { x: -4, y: 0 };

pub fn loaded() -> LoadedTree<Npc, (), Hit> {
    library().load("trees/sentry.bt").unwrap().tree_with("Sentry", (POST,)).unwrap().with_seed(1)
}

/// One step of a story that reaches each branch.
pub fn live(tree: &mut impl Tree<Npc, (), Hit>, npc: &mut Npc, step: u64) -> String {
    match step {
        8 | 14 => npc.enemy.set((step == 8).then_some(Handle(9))),
        17 | 26 => npc.orders.set((step == 17).into()),
        30 | 34 => npc.hp.set(if step == 30 { 5 } else { 50 }),
        _ => {}
    }
    let now = at(step * 100);
    let outcome = if step % 3 == 2 { tree.process(npc, now, &Hit(step as u32)) } else { tree.tick(npc, now) };
    format!("{step}: {:?} {} {:?}", outcome.status(), npc.said(), tree.next_wake(npc))
}

fn story(mut tree: impl Tree<Npc, (), Hit>) -> Vec<String> {
    let npc = &mut Npc::new();
    (0..60).map(|step| live(&mut tree, npc, step)).collect()
}

#[test]
fn they_do_the_same() {
    let ours = story(loaded());
    assert_eq!(ours, story(Sentry::new(POST).with_seed(1)));
    for word in ["error in stumble", "tidy", "Handle(9)", "Success", "walk2", "flee2 21"] {
        assert!(ours.concat().contains(word), "{word} is missing from {ours:#?}");
    }
}

#[test]
fn they_have_the_same_metadata() {
    let ours = loaded().metadata();
    assert_eq!(*ours, get_node_metadata!(Sentry));
    assert_eq!(ours.children[0].children[0].location.to_string(), "trees/sentry.bt:8:9");
}

#[test]
fn loading_a_file_again_keeps_no_more_metadata() {
    assert!(std::ptr::eq(loaded().metadata(), loaded().metadata()));
}
