//! Expressions give what rustc's code gives.

use crate::npc::*;

include_bt!("trees/expressions.bt");

#[test]
fn operators_literals_and_patterns_work_as_in_rust() {
    let (mut ours, mut theirs) = (Npc::new(), Npc::new());
    let mut loaded = library().load("trees/expressions.bt").unwrap().tree("Expressions").unwrap();
    while loaded.tick(&mut ours, at(0)).is_running() {}
    let mut compiled = Expressions::new();
    while compiled.tick(&mut theirs, at(0)).is_running() {}
    assert_eq!(ours.log, theirs.log);
    assert_eq!(ours.log.last().unwrap(), "255");
}

#[test]
fn values_flow_as_in_a_compiled_tree() {
    let (mut ours, mut theirs) = (Npc::new(), Npc::new());
    let library = library!(Npc: called, say, truth, plan, follow, count, int, each_open, hurt, type (String, i32));
    let text = std::fs::read_to_string("trees/expressions.bt").unwrap();
    let file = library.parse("values.bt", &text[text.find("pub tree Values").unwrap()..]).unwrap();
    let outcome = file.tree_with::<(String, i32), ()>("Values", ()).unwrap().tick(&mut ours, at(0));
    assert_eq!(outcome, Outcome::Success(("Ada".into(), 2)));
    assert_eq!((outcome, ours.log), (Values::new().tick(&mut theirs, at(0)), theirs.log));
}

#[test]
fn arithmetic_that_overflows_fails_its_node() {
    let overflowing = [
        "byte(npc.small + 56)",
        "byte(1 - npc.small)",
        "byte(1 << npc.small)",
        "length(1s - npc.patience)",
        "wait(npc.patience * 4294967295 * 4294967295 * 2)",
    ];
    let dividing =
        ["int(1 / (npc.x + 7) as i64)", "int(1 % (npc.x + 7) as i64)", "guard(1 / (npc.x + 7) > 0) { success }"];
    for (nodes, cause) in [(&overflowing[..], "does not fit"), (&dividing, "divides by zero")] {
        for node in nodes {
            let message = load(node).tick(&mut Npc::new(), at(0)).error().expect(node).to_string();
            assert!(message.contains(cause) && message.contains("test.bt:2:5"), "{message}");
            let mut npc = Npc::new();
            assert!(load(&format!("selector {{ {node}; say(\"next\") }}")).tick(&mut npc, at(0)).is_success());
            assert_eq!(npc.said(), "next");
        }
    }
}
