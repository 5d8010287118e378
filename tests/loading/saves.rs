//! Saving loaded trees.

use crate::npc::*;
use crate::twins::{POST, Sentry, live, loaded};
use bt_runtime::save::{self, SaveErrorKind};
use serde::de::DeserializeSeed;
use serde_json::{Value, json, to_value};

fn file(nodes: &str) -> TreeFile<Npc> {
    library().parse("test.bt", &text(nodes)).unwrap()
}

fn after_a_tick(file: &TreeFile<Npc>) -> LoadedTree<Npc> {
    let mut tree = file.tree("Root").unwrap();
    tree.tick(&mut Npc::new(), at(0));
    tree
}

fn save(nodes: &str) -> Value {
    to_value(after_a_tick(&file(nodes))).unwrap()
}

/// What the next tick says, after a save and a load in each format.
fn resumed(old: &str, new: &str) -> String {
    let (tree, loader) = (after_a_tick(&file(old)), file(new).loader("Root").unwrap());
    let bytes = postcard::to_allocvec(&tree).unwrap();
    let trees = [
        loader.load(to_value(&tree).unwrap()).unwrap(),
        loader.deserialize(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap(),
    ];
    let [json, postcard] = trees.map(|mut tree| {
        let mut npc = Npc::new();
        tree.tick(&mut npc, at(1000));
        npc.said()
    });
    assert_eq!(json, postcard);
    json
}

#[test]
fn a_run_passes_between_the_twins_at_each_step() {
    let loader = library().load("trees/sentry.bt").unwrap().loader_with::<(), Hit>("Sentry").unwrap();
    let (mut plain, mut passed) = (Sentry::new(POST).with_seed(1), loaded());
    let [theirs, ours] = &mut [Npc::new(), Npc::new()];
    for step in 0..60 {
        assert_eq!(to_value(&passed).unwrap(), to_value(&plain).unwrap());
        let compiled: Sentry = postcard::from_bytes(&postcard::to_allocvec(&passed).unwrap()).unwrap();
        passed = loader.load_unchanged(to_value(&compiled).unwrap()).unwrap();
        assert_eq!(live(&mut passed, ours, step), live(&mut plain, theirs, step));
    }
}

#[test]
fn each_sort_of_value_comes_back() {
    for (nodes, said) in [
        (r#"let p = plan; let s = called; wait(1s); follow(p); say(s)"#, "[Pos { x: 3, y: 4 }] Ada"),
        (
            "let (a, [b, c]): (u8, [Option<Mood>; 2]) = value((7, [None, Some(Mood::Wary(1))])); wait(1s); byte(a); truth(b == None && c == Some(Mood::Wary(1)))",
            "7 true",
        ),
        ("let n: Option<Option<i16>> = value(Some(None)); wait(1s); truth(n == Some(None))", "true"),
        ("for_each(n: u8 in 254..=255) { byte(n); wait(1s) }", "255"),
        ("for_each(n: i64 in [4, 5, 6]) { work(\"a\", 2); int(n) }", "a2 4 a1"),
        ("switch(npc.mood: Mood) { Mood::Wary(n) => sequence { wait(1s); byte(n) }, _ => failure }", "2"),
        ("count", "#2"),
        ("let n = Flee(200); int(n as i64)", "flee2 201"),
    ] {
        assert_eq!(resumed(nodes, nodes), said, "{nodes}");
    }
}

#[test]
fn a_save_loads_into_an_edited_file() {
    assert_eq!(resumed(r#"tidy; work("a", 9)"#, r#"tidy; work("b", 9); count"#), "b2");
    assert_eq!(resumed(r#"tidy; work("a", 9)"#, r#"count; tidy; work("a", 9)"#), "halted@1 #1 tidy a1");
    assert_eq!(resumed("inverter { Flee(200) }", "count; running; Flee(200)"), "halted@1 #1");
    let loader = file("count; running").loader("Root").unwrap();
    let (_, report) = loader.load_with_report(save(r#"work("a", 9); running"#)).unwrap();
    assert_eq!(report.to_string(), "restarted node /0/0, Root > sequence > count\ndropped the clean-up of `work`\n");
}

#[test]
fn a_loader_follows_its_file() {
    let file = file("running");
    let (loader, save) = (file.loader("Root").unwrap(), to_value(after_a_tick(&file)).unwrap());
    file.replace(&text("running; tidy")).unwrap();
    assert_eq!(loader.load_unchanged(&save).unwrap_err().kind(), SaveErrorKind::Restructured);
    assert!(loader.load(&save).unwrap().is_running());
}

#[test]
fn a_leaf_that_is_left_over_is_saved_until_it_has_been_halted() {
    let loader = file("count; running; forever { drive }").loader("Root").unwrap();
    let (mut tree, mut npc) = (loader.load(save("drive")).unwrap(), Npc::new());
    for now in 1..3 {
        tree = loader.load(to_value(&tree).unwrap()).unwrap();
        tree.tick(&mut npc, at(now));
    }
    assert_eq!(npc.said(), "brake brake #1");
}

#[test]
fn bad_saves_are_refused_as_the_twin_refuses_them() {
    let loader = library().load("trees/sentry.bt").unwrap().loader_with::<(), Hit>("Sentry").unwrap();
    let good = to_value(loaded()).unwrap();
    for (place, value, kind) in [
        ("/format_version", json!(99), SaveErrorKind::UnknownVersion),
        ("/run/0/tree", json!("Other"), SaveErrorKind::OtherTree),
        ("/run/1/0/1/arguments/0/plain", json!("far"), SaveErrorKind::Damaged),
        ("/run/1/0/1", json!({}), SaveErrorKind::Damaged),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(place).unwrap() = value;
        let refusal = loader.load(&bad).unwrap_err();
        assert_eq!((refusal.kind(), &refusal), (kind, &save::load::<Sentry>(&bad).err().unwrap()));
    }
}

#[test]
fn a_value_must_fit_its_place() {
    for (nodes, from, to) in [
        ("for_each(n: u8 in 0..9) { wait(1s); byte(n) }", "[1,9]", "[1,256]"),
        ("switch(npc.small: u8) { n @ 200 => sequence { wait(1s); byte(n) }, _ => failure }", ":200", ":3"),
        ("let n: (u8, u16) = value((1, 2)); wait(1s); byte(n.0)", "[1,2]", "[1]"),
    ] {
        let save = save(nodes).to_string();
        assert!(save.contains(from), "{save}");
        let bad: Value = serde_json::from_str(&save.replace(from, to)).unwrap();
        assert_eq!(file(nodes).loader("Root").unwrap().load(bad).unwrap_err().kind(), SaveErrorKind::Damaged);
    }
}

#[tokio::test]
async fn what_has_no_saved_form_is_named() {
    #[derive(Default)]
    struct Secret(#[allow(dead_code)] u8);

    #[action]
    fn guard_it(_: &Npc, #[state] _secret: &mut Secret) -> Status {
        Status::Running
    }

    #[action]
    fn recall(_: &Npc, #[memory] _word: &mut &'static str) {}

    #[action]
    fn find(_: &Npc) -> Secret {
        Secret(1)
    }

    bt! { tree Plain(npc: Npc) { cooldown(1s) { decision(npc.x < 0) { success } } } tree Busy(npc: Npc) { running } }

    let library = library!(Npc: guard_it, recall, find, nap, say, Plain, Busy);
    for (nodes, cause) in [
        ("nap(1s)", "Root > nap, is an async action"),
        ("guard_it", "has a `state` that cannot be saved: `Secret` must have `Serialize`"),
        ("recall", "has a `memory` that cannot be saved: `&'static str` must"),
        ("let secret = find; running", "has a `value` that cannot be saved: `Secret` must"),
        (r#"let word: &'static str = value("a"); running; say(word)"#, "`&str` must"),
        ("Busy", "Root > Busy, is a compiled subtree that does not derive"),
        ("Plain", "Root > Plain, has a `memory` that cannot be saved: the subtree must"),
    ] {
        let file = library.parse("test.bt", &text(nodes)).unwrap();
        assert_eq!(save::check(&file.tree("Root").unwrap()), Ok(()));
        let (tree, error) = (after_a_tick(&file), save::check(&after_a_tick(&file)).expect_err(nodes));
        assert!(error.kind() == SaveErrorKind::Unsavable && error.to_string().contains(cause), "{error}");
        assert_eq!(to_value(tree).unwrap_err().to_string(), error.to_string());
    }
}

#[test]
fn what_it_stores_can_be_changed() {
    let nodes = "let n: (i32, [i32; 1]) = value((1, [2])); count; for_each(m: i32 in [3, 4]) { work(\"a\", 99); int((n.0 + m) as i64) }";
    let (mut tree, mut seen) = (after_a_tick(&file(nodes)), Vec::new());
    tree.visit_stored(|value| {
        seen.extend(value.downcast_ref::<i32>().copied());
        value.downcast_mut::<u32>().into_iter().for_each(|done| *done = 98);
    });
    seen.sort_unstable();
    assert_eq!(seen, [1, 1, 2, 3, 4]);
    let mut npc = Npc::new();
    tree.tick(&mut npc, at(1));
    assert!(npc.said().starts_with("a99 4"));
}

#[test]
fn a_signal_that_was_noted_retriggers() {
    let file = file("guard(hurt(200), observer_abort = self, retrigger) { tidy; running }");
    for (fires, said) in [(false, "tidy"), (true, "tidy tidy")] {
        let (mut tree, mut npc) = (file.tree("Root").unwrap(), Npc::new());
        tree.tick(&mut npc, at(0));
        npc.hp.set(if fires { 99 } else { 100 });
        tree.note_signals(&npc);
        file.loader("Root").unwrap().load(to_value(&tree).unwrap()).unwrap().tick(&mut npc, at(1));
        assert_eq!(npc.said(), said);
    }
}
