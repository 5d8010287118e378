//! What a script can see and do.

use super::{LOGGER, checking, engine, zombie_with};
use crate::zombie::{Id, Noise, Zombie, listen, logger};
use bt_runtime::prelude::*;
use std::sync::{Arc, Mutex};
use test_world::act;

#[test]
fn a_class_calls_what_the_host_exposes_as_its_own_methods() {
    let source = "class Script {
        closeToTarget() { return this.entity.distance() === 0 }
        onCheck() { return () => this.isWalking() ? 'running' : this.closeToTarget() ? 'success' : 'failure' }
    }";
    let engine = engine().getter("isWalking", |z| *z.a).getter("distance", |z| z.plain).getter("closeToTarget", |_| 0);
    let (mut z, mut tree) = (zombie_with(&engine, source), mind!(z { s: it }));
    for (is_walking, distance, expected) in [(true, 3, "R"), (false, 0, "S"), (false, 3, "F")] {
        (*z.a, z.plain) = (is_walking, distance);
        assert_eq!(z.tick(&mut tree), expected);
    }
}

#[test]
fn each_entity_has_an_instance_and_each_entry_a_check_function() {
    let script = engine().compile("it.js", LOGGER).unwrap();
    for _ in 0..2 {
        let (mut z, mut tree) = (Zombie::default(), mind!(z { s: it }));
        z.scripts.attach("it", &script);
        assert_eq!([z.ticks(&mut tree, 2), z.halt(&mut tree)], ["+js1 R | .js2 R", "!it"]);
        assert_eq!(z.tick(&mut tree), "+js3 R");
        z.scripts.detach("it");
        assert_eq!([z.tick(&mut tree), z.halt(&mut tree)], ["!it F", ""]);
    }
}

#[test]
fn it_sees_its_node_the_time_and_the_debug_flag() {
    let body = "const outline = (node) => [node.getName(), node.getAttributes(), ...node.getChildren().map(outline)];
        this.note(JSON.stringify([outline(node), tree.getTime(), tree.isDebugOn()]));
        return 'success'";
    let mut z = zombie_with(&engine(), &checking(body));
    z.scripts.set_debug(true);
    mind!(z { s:it(speed = "\"slow\"", __proto__ = 2) { inverter { s:inner } } }).tick(&mut z, Time::from_micros(1500));
    assert_eq!(z.drain(), r#"[["it",{"__proto__":"2","speed":"\"slow\""},["inverter",{},["inner",{}]]],1.5,true]"#);
}

#[test]
fn the_blackboard_is_the_entitys() {
    let body = "board.setEntity('copy', board.getEntity('prey'));
        board.setString('mood', board.getString('mood') + '!');
        board.setNumber('half', 0.5);
        board.setBoolean('absent', board.getString('prey') === undefined && board.getEntity('unset') === undefined);
        return board.has('prey') && board.remove('prey') && board.getNumber('half') && board.getBoolean('absent') && 'success'";
    for id in [0, 1 << 40, u64::MAX] {
        let mut z = zombie_with(&engine(), &checking(body));
        z.blackboard.set_entity("prey", Id(id));
        z.blackboard.set_string("mood", "böse");
        assert_eq!(z.tick(&mut mind!(z { s: it })), "S");
        let expected = format!(
            r#"{{"absent": Bool(true), "copy": Entity(Id({id})), "half": Number(0.5), "mood": String("böse!")}}"#
        );
        assert_eq!(format!("{:?}", z.blackboard), expected);
    }
}

#[test]
fn methods_take_and_return_structured_values_and_can_throw() {
    let engine = engine()
        .method("mix", |_, (noises, gain): (Vec<Noise>, u32)| Noise {
            volume: noises.iter().map(|n| n.volume * gain).sum(),
        })
        .try_method("parse", |_, text: String| text.parse::<u8>());
    let body = "this.note(`${this.mix([{ volume: 1 }, { volume: 4 / 2 }], 10).volume} ${this.parse('7')}`);
        try { this.parse('x') } catch (error) { this.note(error.message) }
        return 'success'";
    let mut z = zombie_with(&engine, &checking(body));
    assert_eq!(z.tick(&mut mind!(z { s: it })), "30 7 parse: invalid digit found in string S");
}

#[test]
fn it_passes_on_replaces_changes_or_withholds_the_event() {
    let body = "feed.process(children[0], event);
        feed.process(children[0], { volume: (event?.volume ?? 0) + 1 });
        feed.process(children[0]);
        if (event) event.volume = 9;
        return feed.process(children[0], event)";
    let (mut z, mut tree) = (zombie_with(&engine(), &checking(body)), mind!(z { s: it { listen } }));
    assert_eq!(z.hear(&mut tree, 5), "heard5 heard6 silence heard9 S");
    assert_eq!(z.tick(&mut tree), "silence heard1 silence silence S");
}

#[test]
fn an_event_that_it_cannot_read_can_still_be_passed_on() {
    let mut z = zombie_with(&JsEngine::new(), &checking("return event && feed.process(children[0], event)"));
    assert_eq!(z.hear(&mut mind!(z { s: it { listen } }), 5), "heard5 S");
}

#[test]
fn children_are_halted_once_whatever_it_does() {
    let body = "const [a, b] = children;
        [b, a, a].forEach((child) => feed.process(child));
        feed.halt(b); feed.halt(b); feed.reset(b);
        return feed.isRunning(a) && !feed.isRunning(b) && 'success'";
    let mut z = zombie_with(&engine(), &checking(body));
    assert_eq!(z.tick(&mut mind!(z { s:it { act("a", "R"); act("b", "R") } })), "+b +a .a !b !a S");
}

#[test]
fn it_nests_in_itself_through_other_scripts_and_engines() {
    let mut z = zombie_with(&engine(), LOGGER);
    z.scripts.attach("other", engine().compile("other.js", LOGGER).unwrap());
    z.scripts.attach("rust", logger("rs"));
    let mut tree = mind!(z { s:it { s:other { s:rust { s:it { s:it { act("a", "R") } } } } act("b", "R") } });
    assert_eq!(z.ticks(&mut tree, 2), "+js1 +js1 +rs1 +js2 +js3 +a +b R | .js4 .js2 .rs2 .js5 .js6 .a .b R");
    assert_eq!(z.halt(&mut tree), "!a !it !it !rs2 !other !b !it");
}

#[test]
fn it_nests_in_itself_ten_deep_within_the_default_stack() {
    let mut z = zombie_with(&engine(), LOGGER);
    let mut tree =
        mind!(z { s: it { s: it { s: it { s: it { s: it { s: it { s: it { s: it { s: it { s: it } } } } } } } } } });
    assert!(z.tick(&mut tree).ends_with("+js10 R"));
}

#[test]
fn the_console_goes_to_the_log() {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let heard = lines.clone();
    let engine = engine().on_log(move |file, text| heard.lock().unwrap().push(format!("{file}: {text}")));
    zombie_with(&engine, &format!("console.log('loaded', {{ a: 1 }}, 2n);{LOGGER}"));
    zombie_with(&engine, &format!("console.log(NaN, [1 / 0], new Map([['a', new Set([1])]]));{LOGGER}"));
    assert_eq!(*lines.lock().unwrap(), [r#"it.js: loaded {"a":1} 2"#, r#"it.js: NaN ["Infinity"] [["a",[1]]]"#]);
}
