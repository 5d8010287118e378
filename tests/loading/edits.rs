//! Edits while agents run.

use crate::npc::*;

struct Scene {
    file: TreeFile<Npc>,
    tree: LoadedTree<Npc>,
    npc: Npc,
    now: u64,
}

impl Scene {
    /// After its first tick.
    fn new(nodes: &str) -> Self {
        let file = library().parse("test.bt", &text(nodes)).unwrap();
        let mut scene = Self { tree: file.tree("Root").unwrap(), file, npc: Npc::new(), now: 0 };
        scene.tick();
        scene
    }

    /// A second later.
    fn tick(&mut self) -> String {
        self.now += 1000;
        self.tree.tick(&mut self.npc, at(self.now));
        self.npc.said()
    }

    /// What the tick after it does.
    fn edit(&mut self, nodes: &str) -> String {
        assert_eq!(self.file.replace(&text(nodes)), Ok(true));
        self.tick()
    }
}

fn after(old: &str, new: &str) -> String {
    Scene::new(old).edit(new)
}

#[test]
fn a_running_leaf_goes_on() {
    assert_eq!(after(r#"tidy; work("a", 9)"#, r#"tidy; work("b", 2); say("new")"#), "b2 new");
    assert_eq!(after(r#"parallel { work("a", 9); running }"#, r#"parallel { work("a", 9); count; running }"#), "a2 #1");
    assert_eq!(after(r#"each_open("") { running }"#, r#"each_open("x") { running }"#), "x");
}

#[test]
fn a_leaf_that_is_gone_is_halted_before_anything_else() {
    assert_eq!(after(r#"work("a", 9)"#, "tidy"), "halted@1 tidy");
    assert_eq!(
        after(r#"parallel { work("a", 9); step(Pos { x: 9, y: 0 }) }"#, "parallel { tidy; step(Pos { x: 9, y: 0 }) }"),
        "halted@1 tidy"
    );
    assert_eq!(after("Flee(200)", "tidy"), "halted@1 tidy");
}

#[test]
fn clean_up_that_is_gone_runs_as_it_was_written() {
    assert_eq!(after(r#"try { work("a", 9) } finally { say("old") }"#, "tidy"), "halted@1 old tidy");
    assert_eq!(
        after(r#"try { work("a", 2) } finally { say("old") }"#, r#"try { work("a", 2) } finally { say("new") }"#),
        "a2 new"
    );
    let mut scene = Scene::new("drive");
    assert_eq!((scene.edit("tidy"), scene.tick()), ("brake".into(), "brake tidy".into()));
}

#[test]
fn a_stop_during_such_clean_up_ends_the_run() {
    let mut scene = Scene::new("drive");
    scene.edit("tidy");
    assert!(!scene.tree.stop(&mut scene.npc, at(9000)).is_running());
    assert_eq!((scene.npc.said(), scene.tick()), ("brake".into(), "tidy".into()));
}

#[test]
fn memory_timers_and_bindings_are_kept() {
    assert_eq!(after("count", "tidy; count"), "tidy #2");
    assert_eq!(
        after("selector { cooldown(9s) { tidy } success }", r#"selector { cooldown(9s) { tidy } say("cold") }"#),
        "cold"
    );
    assert_eq!(after("wait(1s); tidy", "wait(1s); count"), "#1");
    assert_eq!(
        after("let n = count; wait(1s); tidy; int(n as i64)", "let n = count; wait(1s); int(n as i64 + 5)"),
        "6"
    );
    assert_eq!(
        after("for_each(n: i64 in 1..3) { wait(1s); int(n) }", "for_each(n: i64 in 1..3) { wait(1s); int(-n) }")
            .get(..2),
        Some("-1")
    );
    assert_eq!(after("Flee(200)", "Flee(200); tidy"), "flee2 tidy");
}

#[test]
fn a_value_whose_type_has_changed_is_made_again() {
    assert_eq!(after("let n: i64 = action(1i64); wait(1s); int(n)", "let n: u8 = action(1u8); wait(1s); byte(n)"), "");
}

#[test]
fn a_new_branch_above_watches_at_once() {
    let mut scene = Scene::new(r#"selector { failure; work("a", 9) }"#);
    let guarded = r#"selector { failure; guard(hurt(5), observer_abort = both) { tidy } work("a", 9) }"#;
    assert_eq!(scene.edit(guarded), "a2");
    scene.npc.hp.set(1);
    assert_eq!(scene.tick(), "halted@2 tidy");
}

#[test]
fn a_subtree_of_the_file_goes_on_with_its_arguments() {
    let file = |more: &str| format!("{} tree Sub(npc: Npc, n: u32) {{ work(\"a\", n); {more} }}", text("Sub(2)"));
    let trees = library().parse("test.bt", &file("")).unwrap();
    let (mut tree, mut sub, mut npc) =
        (trees.tree("Root").unwrap(), trees.tree_with::<(), ()>("Sub", (2_u32,)).unwrap(), Npc::new());
    tree.tick(&mut npc, at(0));
    sub.tick(&mut npc, at(0));
    trees.replace(&file("tidy")).unwrap();
    tree.tick(&mut npc, at(1));
    sub.tick(&mut npc, at(1));
    assert_eq!(npc.said(), "a1 a1 a2 tidy a2 tidy");
}

#[tokio::test(start_paused = true)]
async fn a_future_goes_on() {
    let mut scene = Scene::new("nap(5s)");
    tokio::time::sleep(Duration::from_secs(5)).await;
    assert_eq!(scene.edit("nap(5s); tidy"), "tidy");
}

#[test]
fn an_agent_that_sleeps_is_due() {
    let scene = Scene::new("wait(9s)");
    scene.file.replace(&text("tidy")).unwrap();
    assert_eq!(scene.tree.next_wake(&scene.npc), Wake::Now);
}

#[test]
fn a_tracer_follows() {
    let (file, mut heard) = (library().parse("test.bt", &text("wait(1s)")).unwrap(), Vec::new());
    let mut tree = Traced::with(file.tree("Root").unwrap(), |event| heard.push(event.node.name().to_owned()));
    tree.tick(&mut Npc::new(), at(0));
    file.replace(&text("wait(1s); sequence { count; tidy }")).unwrap();
    assert!(tree.tick(&mut Npc::new(), at(1000)).is_success());
    drop(tree);
    assert!(heard.iter().any(|name| name == "tidy"));
}

#[test]
fn a_bad_edit_is_reported_once_and_changes_nothing() {
    let mut scene = Scene::new(r#"work("a", 9)"#);
    for (edit, problem) in [
        (text("wrok"), "cannot find the node"),
        ("tree Other(npc: Npc) { tidy }".into(), "running `Root`: put it back"),
        ("tree Root(npc: Npc, n: u8) { tidy }".into(), "keep the types"),
    ] {
        assert!(scene.file.replace(&edit).unwrap_err().to_string().contains(problem));
        assert_eq!(scene.file.replace(&edit), Ok(false));
    }
    assert_eq!(scene.tick(), "a2");
}

#[test]
fn a_file_may_be_emptied_removed_or_renamed_over() {
    let folder = tempfile::tempdir().unwrap();
    let (path, draft) = (folder.path().join("ai.bt"), folder.path().join("ai.bt~"));
    std::fs::write(&path, text("tidy")).unwrap();
    let file = library().load(&path).unwrap();
    assert_eq!(file.reload(), Ok(false));
    std::fs::write(&path, "").unwrap();
    assert_eq!(file.reload(), Ok(false));
    std::fs::remove_file(&path).unwrap();
    assert!(file.reload().is_err());
    assert_eq!(file.reload(), Ok(false));
    std::fs::write(&draft, text("count")).unwrap();
    std::fs::rename(&draft, &path).unwrap();
    assert_eq!(file.reload(), Ok(true));
}

#[test]
fn only_what_the_edit_makes_doubtful_starts_afresh() {
    let beside = |node: &str| format!(r#"count; parallel {{ work("a", 9); {node} }}"#);
    for (old, said) in [
        (r#"try { running } finally { say("old") }"#, "old a2 tidy"),
        ("finally(tidy) { running }", "tidy a2 tidy"),
        (r#"sequence(uninterruptible) { wait(9s); say("never") }"#, "a2 tidy"),
        (r#"try { sequence(uninterruptible) { wait(9s); say("never") } } undo { say("undone") }"#, "undone a2 tidy"),
        ("Flee(200)", "halted@1 a2 tidy"),
    ] {
        assert_eq!(after(&beside(old), &beside("tidy")), said, "{old}");
    }
}

#[test]
fn old_clean_up_has_its_bindings_and_its_time() {
    let old = r#"let n = count; try { drive } finally { wait(1s); int(n as i64) }; say("later"); int(n as i64)"#;
    let mut scene = Scene::new(old);
    assert_eq!(scene.edit(r#"let n = count; say("later"); int(n as i64 + 10)"#), "brake");
    assert_eq!(scene.tree.next_wake(&scene.npc), Wake::NextTick);
    assert_eq!([scene.tick(), scene.tick()], ["brake", "1 later 11"]);
}

#[test]
fn it_can_be_saved_while_old_clean_up_runs() {
    let mut scene = Scene::new("drive");
    scene.edit("tidy");
    let save = serde_json::to_value(&scene.tree).unwrap();
    scene.file.replace(&text("drive; tidy")).unwrap();
    scene.tree = scene.file.loader("Root").unwrap().load(save).unwrap();
    assert_eq!(scene.tick(), "brake");
}

#[test]
fn a_compiled_subtree_that_is_new_above_is_not_left_deaf() {
    let mut scene = Scene::new("selector { failure; running }");
    scene.edit("selector { failure; Flee(5); running }");
    scene.npc.hp.set(1);
    assert_eq!(scene.tick(), "flee1");
}

#[test]
fn a_value_goes_on_in_an_arm_whose_pattern_it_still_matches() {
    let nodes =
        |range: &str| format!("switch(npc.small: u8) {{ n @ {range} => sequence {{ wait(1s); byte(n) }}, _ => tidy }}");
    assert_eq!(after(&nodes("100..=200"), &nodes("150..=250")), "200");
    assert_eq!(after(&nodes("100..=200"), &nodes("100..=199")), "tidy");
}

#[test]
fn arguments_follow_their_names_or_else_their_places() {
    let text =
        |first, second| format!("tree Root(npc: Npc, {first}: u8, {second}: u8) {{ byte({first}); byte({second}) }}");
    for (first, second, said) in [("b", "a", "2 1"), ("a", "c", "1 2"), ("b", "c", "1 2")] {
        let (file, mut npc) = (library().parse("test.bt", &text("a", "b")).unwrap(), Npc::new());
        let mut tree = file.tree_with::<(), ()>("Root", (1_u8, 2_u8)).unwrap();
        file.replace(&text(first, second)).unwrap();
        tree.tick(&mut npc, at(0));
        assert_eq!(npc.said(), said);
    }
}

/// It is never freed.
#[test]
fn metadata_is_made_only_when_it_is_needed() {
    let mut scene = Scene::new("running");
    scene.edit(r#"#[name = "only here"] each_open("") { repeat_n(npc.small) { wait(1s) } }"#);
    let kept = || allocation_counter::measure(|| _ = scene.tree.metadata()).bytes_current;
    assert!(kept() > 0 && kept() == 0);
}

#[test]
fn an_observer_that_moves_into_a_clause_is_disarmed() {
    let watch = "guard(hurt(5), observer_abort = both) { running }";
    let mut scene = Scene::new(&format!("always_success {{ {watch} }}; try {{ wait(2s) }} finally {{ tidy }}"));
    scene.edit(&format!("try {{ wait(2s) }} finally {{ {watch} }}"));
    scene.npc.hp.set(1);
    scene.tick();
    assert!(scene.tree.is_running());
    assert_eq!(bt_runtime::save::check(&scene.tree), Ok(()));
}

#[test]
fn an_observer_that_clean_up_has_armed_is_disarmed_when_its_node_starts_afresh() {
    let attempt = "try { wait(1s) } finally { guard(hurt(5), observer_abort = both) { running } }";
    let mut scene = Scene::new(&format!("success; {attempt}"));
    scene.edit(&format!("tidy; success; {attempt}"));
    scene.npc.hp.set(1);
    scene.tick();
    assert!(scene.tree.is_running());
    assert_eq!(bt_runtime::save::check(&scene.tree), Ok(()));
}
