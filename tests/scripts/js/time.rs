//! What an endless loop costs. These count rounds and calls, and do not measure time.

use super::{checking, crowd, engine, hasty, run, zombie_with};
use bt_runtime::prelude::*;

#[test]
fn a_built_in_call_stops_a_script_whose_time_is_up() {
    let engine = hasty().getter("stall", |_| std::thread::sleep(Duration::from_millis(200)));
    let calls = [
        "JSON.stringify(list)",
        "stringify(list)",
        "list.toSorted()",
        "list.includes(0)",
        "[...list]",
        "new Set(list)",
        "Object.keys(list)",
        "'text'.indexOf('x')",
        "/x/.test('text')",
        "new Float64Array(1)",
        "encodeURIComponent('text')",
    ];
    for call in calls {
        // QuickJS by itself would let thousands of rounds go by, however slow each one is.
        let body = format!(
            "if (rounds >= 0) return rounds < 1000 ? 'success' : 'failure';
            rounds = 0; this.stall(); for (;; rounds++) {call}"
        );
        let source = format!("let rounds; const list = [2, 1], {{ stringify }} = JSON; {}", checking(&body));
        let [mut looping, mut witness] = crowd(&engine, &source);
        assert_eq!(run(&mut looping), "it.js:3: it ran past its time limit of 200ms");
        assert_eq!(run(&mut witness), "Success", "{call}");
    }
}

#[test]
fn built_ins_behave_as_the_standard_says() {
    for claim in [
        "JSON.stringify.name === 'stringify' && JSON.stringify.length === 3",
        "Object.keys(Array.prototype).length === 0 && [][Symbol.iterator] === [].values",
        "new Uint8Array(2).constructor === Uint8Array && new Uint8Array(2).slice(1) instanceof Uint8Array",
        "new (class extends Float32Array { own = 1 })(2).own === 1 && Float32Array.BYTES_PER_ELEMENT === 4",
        "new ArrayBuffer(4).slice(1).byteLength === 3 && new Uint8Array(1).buffer instanceof ArrayBuffer",
        "'a-b'.replace(/(a)-/, '$1+') === 'a+b' && 'a1b'.split(/\\d/).length === 2",
        "((promise) => promise instanceof Promise && Promise.resolve(promise) === promise)((async () => {})())",
        "((Kind) => Kind.resolve() instanceof Kind)(class extends Promise {})",
    ] {
        let mut z = zombie_with(&engine(), &checking(&format!("return {claim} && 'success'")));
        assert_eq!(run(&mut z), "Success", "{claim}");
    }
}

#[test]
fn an_endless_loop_gets_the_whole_limit_on_two_entities_only() {
    let logs = crowd::<300>(&hasty(), &checking("for (;;) {}")).map(|mut z| run(&mut z));
    let count = |text: &str| logs.iter().filter(|log| log.contains(text)).count();
    let (cut, paused) = (count("earlier overruns have cut"), count("it is paused"));
    assert!(cut > 0 && paused > 0 && cut + paused == 298, "{cut} and {paused}");
}

#[test]
fn an_entity_that_keeps_looping_is_paused_alone_until_a_reload() {
    let source = checking("while (!board.has('calm')) {} return 'success'");
    let script = hasty().compile("it.js", &source).unwrap();
    let [mut looping, mut calm] = [(); 2].map(|()| super::carrying(&script));
    calm.blackboard.set_bool("calm", true);
    for expected in ["limit of 200ms", "have cut to 1ms", "past its limits", "past its limits"] {
        let log = run(&mut looping);
        assert!(log.ends_with(expected), "{log}");
        assert_eq!(run(&mut calm), "Success");
    }
    script.replace(&checking("return 'success'")).unwrap();
    assert_eq!(run(&mut looping), "Success");
}

#[test]
fn an_endless_loop_that_runs_out_of_memory_first_is_paused_too() {
    let engine = engine().limits(JsLimits { time: Duration::from_secs(60), memory: 8 << 20, ..JsLimits::default() });
    let mut z = zombie_with(&engine, &checking("for (const all = []; ; ) all.push({})"));
    let logs = [(); 3].map(|()| run(&mut z));
    assert!(logs[0].contains("out of memory") && logs[2].contains("it is paused"), "{logs:?}");
}
