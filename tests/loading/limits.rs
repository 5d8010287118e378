//! Files that are too much are refused, and those at the limits run on a thread's usual stack.

use crate::npc::*;

#[track_caller]
fn refused(text: &str, cause: &str) {
    let error = library().parse("test.bt", text).unwrap_err();
    assert!(error.to_string().contains(cause), "{:?}", error.mistakes()[0]);
    assert!(error.to_string().len() < 200_000);
}

fn nested(head: &str, depth: usize, inside: &str) -> String {
    format!("{}{inside}{}", format!("{head} {{ ").repeat(depth), " }".repeat(depth))
}

/// Trees that each call the next so many times.
fn chain(length: usize, calls: usize) -> String {
    let tree = |n: usize| format!("tree T{n}(npc: Npc) {{ {} }}\n", format!("T{};", n + 1).repeat(calls));
    (0..length).map(tree).collect::<String>() + &format!("tree T{length}(npc: Npc) {{ drive }}")
}

#[test]
fn size_is_limited() {
    refused(&" ".repeat((1 << 20) + 1), "at most 1048576 bytes");
    refused(&text(&"success;".repeat(10_001)), "at most 10000 nodes");
    refused(&chain(500, 1), "at most 500 trees");
    refused(&text(&"nothing;".repeat(5000)), "4900 more mistakes");
}

#[test]
fn nesting_is_limited() {
    refused(&text(&nested("inverter", 300, "success")), "200 deep");
    refused(&text(&format!("int({}1{})", "(".repeat(100_000), ")".repeat(100_000))), "deep");
    refused(&chain(150, 1).replace("{ T", "{ inverter { T").replace("; }", "} }"), "nested over 200 deep");
    for operator in [" + 1", " | 1", ".x", " as i64"] {
        refused(&text(&format!("int(npc.x{})", operator.repeat(50_000))), "too long");
    }
    refused(&text(&format!("int({}1)", "-".repeat(50_000))), "too long");
    refused(&text(&format!("let v: {}u8{} = count", "Option<".repeat(5000), ">".repeat(5000))), "too long");
}

#[test]
fn the_expansion_of_subtrees_is_limited() {
    refused(&chain(60, 2), "over 100000 nodes");
    refused("tree A(npc: Npc) { B } tree B(npc: Npc) { A }", "contains itself");
}

#[test]
fn the_check_of_a_switch_is_limited() {
    // Only the last column decides, so the cases double with each before it.
    let arm = |column: usize| format!("({} true, {} true) => success,", "_,".repeat(column), "_,".repeat(59 - column));
    let (arms, value) = ((0..60).map(arm).collect::<String>(), "true,".repeat(61));
    refused(
        &text(&format!("switch(({value})) {{ {arms} (.., true) => success, (.., false) => success }}")),
        "too intricate",
    );
}

#[test]
fn the_deepest_trees_run() {
    let deepest = [
        text(&nested("parallel", 198, "drive")),
        text(&nested("each_open(\"\")", 198, "drive")),
        chain(198, 1).replace("T0", "Root"),
    ];
    let run = |text: String| {
        let (mut tree, mut npc) = (library().parse("test.bt", &text).unwrap().tree("Root").unwrap(), Npc::new());
        tree.tick(&mut npc, at(0));
        while tree.stop(&mut npc, at(1)).is_running() {}
        assert!(npc.said().contains("brake"));
    };
    // Frames are large in a debug build, so this is the stack of a main thread.
    let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(move || deepest.into_iter().for_each(run));
    thread.unwrap().join().unwrap();
}
