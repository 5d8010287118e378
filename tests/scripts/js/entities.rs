//! A call reaches its own entity, or fails.

use super::{carrying, checking, crowd, engine, run};
use crate::zombie::Zombie;
use bt_runtime::prelude::*;
use std::sync::Mutex;

const FOREIGN: &str = "this object does not belong to the entity that is being ticked";

#[test]
fn nothing_that_is_kept_from_one_entity_acts_on_another() {
    for (kept, call) in [
        ("this", "kept.note('moved')"),
        ("this", "kept.entity.note('moved')"),
        ("this.note", "kept('moved')"),
        ("this.note", "kept.call(this, 'moved')"),
        ("this.entity", "kept.note('moved')"),
        ("() => this.note('moved')", "kept()"),
        ("tree", "kept.getControlEntity().note('moved')"),
        ("tree", "kept.getBlackboard().setNumber('k', 1)"),
        ("tree", "kept.isDebugOn()"),
        ("board", "kept.setNumber('k', 1)"),
        ("board.has", "kept('k')"),
    ] {
        let source = checking(&format!("kept ??= {kept}; {call}; return 'success'"));
        let [mut leader, mut follower] = crowd(&engine(), &format!("let kept; {source}"));
        let first = run(&mut leader);
        assert!(first.ends_with("Success"), "{first}");
        let refused = run(&mut follower);
        assert!(refused.starts_with("it.js:2: ") && refused.ends_with(FOREIGN), "{call}: {refused}");
        assert!(!follower.blackboard.contains("k"));
        assert_eq!(run(&mut leader), first);
    }
}

#[test]
fn another_entitys_feed_runs_no_child() {
    let source = format!("let kept; {}", checking("return (kept ??= feed).process(children[0])"));
    let outcomes =
        crowd::<2>(&engine(), &source).map(|mut z| z.tick(&mut mind!(z { s:it { action(z.note("child")) } })));
    assert_eq!(outcomes, ["child S", "E"]);
}

#[test]
fn a_constructor_reaches_its_own_entity_only() {
    let source = "let leader; class Script {
        constructor() { leader ??= this; this.note('own'); leader.note('leader') }
        onCheck() { return () => 'success' }
    }";
    let [mut leader, mut follower] = crowd(&engine(), source);
    assert_eq!(run(&mut leader), "own leader Success");
    assert_eq!(run(&mut follower), format!("own it.js:2: Error: note: {FOREIGN}"));
}

#[test]
fn a_frozen_instance_has_its_entity() {
    let source = "class Script {
        constructor() { Object.freeze(this) }
        onCheck() { this.note('own'); return () => 'success' }
    }";
    assert_eq!(run(&mut super::zombie_with(&engine(), source)), "own Success");
}

#[test]
fn entities_share_plain_data_and_may_shadow_or_detach_methods() {
    let body = "const { note } = this.entity, { getControlEntity } = tree;
        leader ??= Object.assign(this, { rank: 1, note: 'own field' });
        note(`${leader.rank} ${leader.note} ${getControlEntity() === this.entity} ${leader.entity === this.entity}`);
        return 'success'";
    let logs = crowd::<2>(&engine(), &format!("let leader; {}", checking(body))).map(|mut z| run(&mut z));
    assert_eq!(logs, ["1 own field true true Success", "1 own field true false Success"]);
}

#[test]
fn two_instances_on_one_entity_may_call_each_other() {
    let source = format!("let first; {}", checking("(first ??= this).note(node.getName()); return 'success'"));
    let script = engine().compile("it.js", &source).unwrap();
    let mut z = carrying(&script);
    z.scripts.attach("twin", &script);
    assert_eq!(z.tick(&mut mind!(z { s:it; s:twin })), "it twin S");
}

#[test]
fn a_callback_that_another_entity_sets_off_does_not_act_on_it() {
    for wait in
        ["gate.promise.then(() => this.note('moved'))", "(async () => { await gate.promise; this.note('moved') })()"]
    {
        let body = format!("if (count++) gate.resolve(); else {wait}; return 'success'");
        let source = format!("let count = 0; const gate = Promise.withResolvers(); {}", checking(&body));
        let logs = crowd::<2>(&engine(), &source).map(|mut z| run(&mut z));
        assert_eq!(logs, ["Success".into(), format!("it.js:2: Error: note: {FOREIGN}")]);
    }
}

#[test]
fn an_entity_may_tick_another_that_has_the_same_script() {
    static MEMBER: Mutex<Option<Zombie>> = Mutex::new(None);
    let engine = engine().getter("command", |_| run(&mut MEMBER.lock().unwrap().take().unwrap()));
    let body = "if (leader) leader.note('moved');
        leader = this;
        this.note(this.command());
        return feed.process(children[0])";
    let [mut leader, member] = crowd(&engine, &format!("let leader; {}", checking(body)));
    *MEMBER.lock().unwrap() = Some(member);
    assert_eq!(leader.tick(&mut mind!(z { s: it { success } })), format!("it.js:2: Error: note: {FOREIGN} S"));
}
