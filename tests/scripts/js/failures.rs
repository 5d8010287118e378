//! A script that goes wrong fails its node, and the host carries on.

use super::{LOGGER, checking, engine, hasty, zombie_with};
use bt_runtime::prelude::*;
use test_world::{act, say};

/// The error of a script that has a running child, which is halted. A later tick must work.
#[track_caller]
fn failure(engine: &JsEngine<crate::zombie::Zombie>, body: &str) -> String {
    let source = checking(&format!("feed.process(children[0]); if (board.has('calm')) return 'success'; {body}"));
    let (mut z, mut tree) = (zombie_with(engine, &source), mind!(z { s:it { inverter { act("a", "R") } } }));
    let error = z.error(&mut tree);
    assert!(error.to_string().starts_with("`it` failed"), "{error}");
    assert!(z.drain().ends_with("a !a"), "{error}");
    z.blackboard.set_bool("calm", true);
    assert_eq!(z.tick(&mut tree), "+a !a S", "{error}");
    error.downcast_ref::<JsError>().unwrap().to_string()
}

#[test]
fn each_mistake_has_a_message() {
    let returned =
        |what| format!("it.js: TypeError: the check function returned {what}, not 'running', 'success' or 'failure'");
    for (body, what) in [
        ("", "undefined"),
        ("return 'Success'", "\"Success\""),
        ("return 1", "1"),
        ("return (async () => {})()", "a promise"),
    ] {
        assert_eq!(failure(&engine(), body), returned(what));
    }
    let cases = [
        ("\nthrow new Error('brains')", "it.js:3: Error: brains"),
        ("throw 'brains'", "it.js: it threw brains"),
        ("throw { toString() { throw 1 } }", "it.js: it threw a value that is not text"),
        ("feed.process(children[1])", "it.js:2: TypeError: undefined is not a child of this node, which has 1"),
        (
            "feed.halt(children[0].getChildren()[0])",
            "it.js:2: TypeError: `act` is not a child of this node, which has 1",
        ),
        ("feed.process(children[0], { loud: 1 })", "it.js:2: Error: process: not an event: missing field `volume`"),
        ("this.note(1)", "it.js:2: Error: note: wrong arguments: invalid type: integer `1`, expected a string"),
        ("board.setNumber('k', NaN)", "it.js:2: TypeError: NaN or infinity cannot be passed to the host"),
        ("this.note(() => 1)", "it.js:2: TypeError: a function cannot be passed to the host"),
        (
            "const a = []; a[0] = a; this.note(a)",
            "it.js:2: RangeError: a value for the host is nested too deeply, or contains itself",
        ),
        (
            "this.note({ get a() { return board.has('k') } })",
            "it.js:2: Error: the host cannot be called while it reads an argument",
        ),
        ("const f = () => f() + 1; f()", "it.js:2: RangeError: Maximum call stack size exceeded"),
    ];
    for (body, message) in cases {
        assert_eq!(failure(&engine(), body), message);
    }
}

#[test]
fn on_check_must_return_a_function() {
    let error =
        zombie_with(&engine(), "class Script { onCheck() { return 'success' } }").error(&mut mind!(z { s: it }));
    assert!(error.to_string().ends_with(r#"it.js: TypeError: onCheck() returned "success", not a function"#));
}

#[test]
fn an_endless_loop_is_stopped_by_default() {
    assert_eq!(failure(&JsEngine::new(), "for (;;) {}"), "it.js:2: it ran past its time limit of 250ms");
}

#[test]
fn no_kind_of_endless_loop_gets_past_the_time_limit() {
    for body in [
        "for (;;) try { for (;;) {} } catch {} finally { continue }",
        "for (;;) try { feed.process(children[0]) } catch {}",
        "/(a+)+$/.test('a'.repeat(60) + 'b')",
        "const again = () => { Promise.resolve().then(again) }; again(); return 'running'",
        "(async () => { for (;;) await 0 })(); return 'running'",
        "(async () => { for (;;) {} })(); return 'running'",
        "throw { toString() { for (;;) {} } }",
        "for (;;) new Promise(() => { for (;;) {} })",
        "for (;;) try { Promise.try(() => { for (;;) {} }) } catch {}",
        "const fork = async () => { await 0; fork(); fork() }; fork(); return 'running'",
        "const again = () => { queueMicrotask(again); throw 1 }; again()",
        "const again = () => Promise.reject({ toString: () => again() && '' }); again(); for (;;) {}",
    ] {
        assert!(failure(&hasty(), body).ends_with("it ran past its time limit of 200ms"), "{body}");
    }
}

#[test]
fn a_parent_carries_on_after_its_child_runs_out_of_time() {
    let body = "while (!children.length) {}\nfeed.process(children[0]); return feed.process(children[1])";
    let mut z = zombie_with(&hasty(), &checking(body));
    assert_eq!(z.tick(&mut mind!(z { s:it { s:it; say("next") } })), "next S");
}

#[test]
fn memory_is_limited() {
    assert!(failure(&engine(), "new ArrayBuffer(64 << 20)").contains("out of memory"));
    let small = engine().limits(JsLimits { memory: 2 << 20, time: Duration::MAX, ..JsLimits::default() });
    assert!(failure(&small, "for (const all = []; ; ) all.push({})").contains("out of memory"));
    for body in ["let a = []; for (let i = 0; i < 30; i++) a = [a, a]; this.note(a)", "this.note(Array(2 ** 32 - 1))"] {
        assert!(failure(&small, body).ends_with("the values for the host pass the memory limit"));
    }
}

#[test]
fn there_is_no_way_to_files_or_the_network() {
    let body = "const names = ['require', 'process', 'fetch', 'std', 'os', 'XMLHttpRequest', 'WebSocket', 'Worker'];
        this.note(`[${names.filter((name) => name in globalThis)}]`);
        ['std', 'os', 'qjs:std', './Cargo.toml'].forEach((name) => import(name).catch(() => this.note('refused')));
        return 'success'";
    let mut z = zombie_with(&engine(), &checking(body));
    assert_eq!(z.tick(&mut mind!(z { s: it })), "[] refused refused refused refused S");
    assert!(engine().compile("it.js", &format!("import 'os';{LOGGER}")).is_err());
}

#[test]
fn a_script_cannot_swallow_a_panic_of_the_host() {
    let engine = engine().getter("explode", |z| assert!(*z.a));
    let (mut z, mut tree) =
        (zombie_with(&engine, &checking("try { this.explode() } catch {} return 'success'")), mind!(z { s: it }));
    assert!(z.error(&mut tree).is_panic());
    z.a.set(true);
    assert_eq!(z.tick(&mut tree), "S");
}

#[test]
fn an_error_in_on_halt_is_reported() {
    bt! {
        #[on_error(|z, error| z.note(error.downcast_ref::<JsError>().unwrap()))]
        tree Watched(z: crate::zombie::Zombie) { s:it { running } }
    }
    let source = "class Script {
        onCheck() { return () => 'running' }
        onHalt(node, tree) { tree.getFeed().process(node.getChildren()[0]) }
    }";
    let (mut z, mut tree) = (zombie_with(&engine(), source), Watched::new());
    tree.tick(&mut z, Time::ZERO);
    tree.halt(&mut z);
    assert_eq!(z.drain(), "it.js:3: TypeError: the feed works only inside a check function");
}
