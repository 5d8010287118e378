//! Each rule that a save must keep, broken by hand. Both formats have the same rules, and format 1 is easier to write.

use crate::fixtures::{Fixture, JSON};
use crate::formats::{Saved, assert_says, in_format_1, json, refusal};
use crate::world::{World, busy, count};
use bt_runtime::prelude::*;
use bt_runtime::save::{self, SaveErrorKind};
use serde_json::{Value, json};

#[track_caller]
fn assert_damaged<T: Saved>(save: Value, cause: &str) {
    let error = refusal::<T>(&save);
    assert_eq!(error.kind(), SaveErrorKind::Damaged);
    assert_says(error, cause);
}

/// Requires a tree of these nodes to refuse this state.
macro_rules! refuses {
    ($w:ident { $($nodes:tt)* }, $($state:tt => $cause:literal),+ $(,)?) => {{
        bt! { #[derive(Serialize, Deserialize)] tree Subject($w: World) { $($nodes)* } }
        let mut save = in_format_1(&Subject::new());
        $(
            save["state"] = json!($state);
            assert_damaged::<Subject>(save.clone(), $cause);
        )+
    }};
}

/// Requires the fixture to be refused with one facet replaced, or removed if `value` is null.
#[track_caller]
fn fixture_refuses(path: &str, facet: &str, value: Value, cause: &str) {
    let mut save: Value = JSON.parse().unwrap();
    let facets = save["state"][path].as_object_mut().unwrap();
    if value.is_null() { facets.remove(facet) } else { facets.insert(facet.to_owned(), value) }.expect("it has one");
    assert_damaged::<Fixture>(save, cause);
}

fn secs(secs: u64) -> Value {
    json!({ "secs": secs, "nanos": 0 })
}

#[test]
fn running_nodes_form_one_path_except_under_a_fork() {
    refuses!(w { wait_until(*w.a); count; forever { running } },
        { "/0/0": { "running": true }, "/0/2/0": { "running": true } } => "has two children running",
        { "/0/2": { "running": true }, "/0/2/0": { "running": true } } => "has a `running` that it has no use for",
        { "/0": { "running": true } } => "cannot be the innermost node that runs",
        { "/0/1": { "running": true } } => "is never left running",
        { "/0/0": { "running": false } } => "it can only be `true`",
    );
    refuses!(w { parallel_race { running; running } }, { "/0/1": { "running": true } } => "one of its children has ended");
}

#[test]
fn a_running_node_has_all_that_it_and_its_ancestors_need() {
    refuses!(w { let _calls = count; timeout(1s) { busy } },
        { "/0/1/0": { "running": true, "state": { "ticks": 1 } }, "/0/1": { "deadline": secs(1) } } => "lacks the `value` of a child",
        { "/0/1/0": { "running": true, "state": { "ticks": 1 } }, "/0/0": { "value": 1 } } => "lacks its `deadline`",
        { "/0/1/0": { "running": true }, "/0/0": { "value": 1 }, "/0/1": { "deadline": secs(1) } } => "lacks its `state`",
    );
    for (path, facet) in
        [("/", "arguments"), ("/0/2", "bound"), ("/0/3", "items"), ("/0/5/0", "last_value"), ("/0/8/0", "poll")]
    {
        fixture_refuses(path, facet, Value::Null, &format!("lacks its `{facet}`"));
    }
}

#[test]
fn nothing_is_there_that_is_not_live() {
    refuses!(w { let _calls = count; timeout(1s) { running } },
        { "/0/0": { "value": 1 } } => "has a `value` that it has no use for",
        { "/0/1": { "deadline": secs(1) } } => "has a `deadline` that it has no use for",
        { "/0/1": { "left": 1 } } => "this node never has one",
        { "/0/1": { "colour": 1 } } => "unknown variant `colour`",
        { "/0/2": { "running": true } } => "`Subject` has no node \"/0/2\"",
        { "/00": {} } => "has no node",
    );
}

#[test]
fn counts_are_in_range() {
    fixture_refuses("/0/4", "left", json!(0), "the count is out of range");
    fixture_refuses("/0/4", "left", json!(4), "cannot have 4 of its 4 iterations left");
    fixture_refuses(
        "/0",
        "tally",
        json!({ "succeeded": 65535, "failed": 1 }),
        "not the number of its children that have ended",
    );
    fixture_refuses("/0", "tally", json!({ "succeeded": 1, "failed": 0 }), "does not agree with its `failure`");
    fixture_refuses("/0/1", "deadline", secs(u64::MAX), "the time is out of range");
    refuses!(w { sequence(success_threshold = 1) { count; running } },
        { "/0": { "tally": { "succeeded": 1, "failed": 0 } }, "/0/1": { "running": true } } => "though it is decided",
    );
    refuses!(w { join { running; running } },
        { "/0": { "tally": { "succeeded": 1, "failed": 0 } }, "/0/1": { "running": true } } => "a child that never succeeds",
    );
}

#[test]
fn pauses_and_orders_are_ones_that_a_run_makes() {
    let pause = |next, backoff| json!({ "next": secs(next), "backoff": backoff, "max": secs(1), "until": null });
    fixture_refuses("/0/4", "pause", pause(1, "NaN"), "its `backoff` is not a factor");
    fixture_refuses("/0/4", "pause", pause(2, "1"), "longer than the longest");
    fixture_refuses("/0/6", "order", json!([0, 1, 2]), "repeats a child");
    fixture_refuses("/0/6", "order", json!([3]), "names one that it does not have");
    fixture_refuses("/0/6", "order", json!([0, 0, 0, 0]), "repeats a child");
}

#[test]
fn a_switch_is_in_the_arm_of_its_value() {
    refuses!(w { switch(*w.target: Option<u32>) { Some(id) => wait_until(id > 0), None => running } },
        { "/0": { "bound": null }, "/0/0": { "running": true } } => "is in an arm that its value does not match",
    );
}

#[test]
fn an_armed_observer_has_ended_and_has_its_bindings() {
    refuses!(w { wait_until(*w.a); let limit = count; guard(w.plain > limit, observer_abort = lower_priority) { running } },
        { "/0/2": { "armed": "was_false" } } => "names a binding that has ended",
    );
    refuses!(w { wait_until(*w.b); guard(*w.a, observer_abort = both) { running } },
        { "/0/1": { "armed": "pending" }, "/0/1/0": { "running": true } } => "is both running and armed",
        { "/0/1": { "armed": "pending" }, "/0/0": { "running": true } } => "the run has not reached it",
    );
    refuses!(w { selector { guard(*w.a, observer_abort = both) { running }; running } },
        { "/0/1": { "running": true } } => "has passed an observer that is not armed",
    );
}

#[test]
fn a_subtree_keeps_the_same_rules() {
    bt! {
        #[derive(Serialize, Deserialize)]
        tree Inner(w: World, limit: u32) { guard(w.plain > limit, observer_abort = lower_priority) { running } }
    }
    refuses!(w { Inner(1); running },
        { "/0/0": { "subtree": { "/0": { "armed": "was_false" } } } } => "names a binding that has ended",
        { "/0/0": { "subtree": { "/0/0": { "running": true } } } } => "lacks its `arguments`",
        { "/0/0": { "subtree": { "/": { "arguments": [1] } } } } => "has no use for",
        { "/0/0": { "subtree": { "/": { "arguments": [1] }, "/0/0": { "running": true } } }, "/0/1": { "running": true } } => "two children",
    );
}

#[test]
fn the_outer_fields_are_all_there_once() {
    let save: Value = JSON.parse().unwrap();
    for field in ["format_version", "identity", "state"] {
        let mut save = save.clone();
        save.as_object_mut().unwrap().remove(field);
        assert_says(refusal::<Fixture>(&save), &format!("missing field `{field}`"));
    }
    let edited = |from: &str, to: &str| {
        let text = save.to_string().replacen(from, &format!("{to}{from}"), 1);
        save::load::<Fixture>(&mut serde_json::Deserializer::from_str(&text)).err().unwrap()
    };
    assert_says(edited("\"state\"", "\"extra\":1,"), "unknown field `extra`");
    assert_says(edited("\"state\"", "\"format_version\":1,"), "has `format_version` twice");
    assert_says(edited("\"/0/1\"", "\"/0/1\":{},"), "is listed twice");
    assert_says(edited("\"left\"", "\"left\":1,"), "has `left` twice");
}

#[test]
fn only_a_tree_that_draws_has_a_generator() {
    let mut save = json(&crate::trees::Loops::new());
    save["generator"] = "0000000000000001".into();
    assert_damaged::<crate::trees::Loops>(save, "`generator`");
}
