//! What a script no longer needs is given back.

use super::{LOGGER, carrying, checking, engine, run, zombie_with};
use crate::zombie::Zombie;
use bt_runtime::prelude::*;

#[test]
fn ended_runs_and_dropped_entities_give_their_memory_back() {
    let source = "class Script {
        own = new ArrayBuffer(1 << 20);
        onCheck() { const held = new ArrayBuffer(1 << 20); return () => held && 'running' }
    }";
    let script = engine().compile("it.js", source).unwrap();
    for _ in 0..100 {
        let mut z = Zombie::default();
        z.scripts.attach("it", &script);
        assert_eq!(z.tick(&mut mind!(z { s: it })), "R");
    }
}

#[test]
fn cyclic_garbage_is_collected_however_much_of_the_limit_is_in_use() {
    // Each tick leaves 64 MiB.
    let body = "for (let i = 0; i < 256; i++) { const knot = { load: new ArrayBuffer(1 << 18) }; knot.self = knot }
        return kept && 'success'";
    for mebibytes in [1, 22, 31] {
        let mut z =
            zombie_with(&engine(), &format!("const kept = new ArrayBuffer({mebibytes} << 20); {}", checking(body)));
        assert_eq!([run(&mut z), run(&mut z)], ["Success"; 2], "{mebibytes}");
    }
}

#[test]
fn ten_thousand_entities_keep_a_path_each_and_make_garbage() {
    let source = "class Script {
        path = Array.from({ length: 15 }, (_, x) => ({ x, y: x }));
        onCheck() {
            return (_event, _node, tree) => {
                const knot = { load: new ArrayBuffer(2048), parts: [this.entity, tree.getBlackboard(), tree.getFeed()] };
                knot.self = knot;
                return 'running';
            };
        }
    }";
    let script = engine().compile("it.js", source).unwrap();
    let mut crowd: Vec<_> = (0..10_000).map(|_| (carrying(&script), mind!(z { s: it }))).collect();
    for _ in 0..3 {
        crowd.iter_mut().for_each(|(z, tree)| assert_eq!(z.tick(tree), "R"));
    }
}

#[test]
fn a_script_recovers_from_filling_its_memory_with_cycles() {
    let body = "const all = [];
        while (!board.has('calm')) all.push({ all, load: new ArrayBuffer(1 << 18) });
        return new ArrayBuffer(1 << 20) && 'success'";
    let [mut greedy, mut calm] = super::crowd(&engine(), &checking(body));
    calm.blackboard.set_bool("calm", true);
    assert!(run(&mut greedy).contains("out of memory"));
    assert_eq!(run(&mut calm), "Success");
}

#[test]
fn a_replaced_version_is_kept_only_for_a_node_that_has_on_halt_to_call() {
    // A version has an allocation for each of its host functions, of which there are more than ten.
    let is_kept = |source: &str, ticks: usize| {
        let script = engine().compile("it.js", source).unwrap();
        let replace = || allocation_counter::measure(|| script.replace(source).unwrap()).count_current;
        let unused = replace();
        let (mut z, mut tree) = (carrying(&script), mind!(z { s: it }));
        z.ticks(&mut tree, ticks);
        let added = replace() - unused;
        assert_eq!(z.tick(&mut tree).ends_with('F'), ticks > 0 && !source.contains("success"));
        added > 10
    };
    assert!(!is_kept(LOGGER, 0));
    assert!(!is_kept(&checking("return 'success'"), 1));
    assert!(!is_kept(&checking("return 'running'"), 1));
    assert!(is_kept(LOGGER, 1));
}
