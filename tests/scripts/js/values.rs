//! A value crosses whole, or is refused.

use super::{checking, engine, run, zombie_with};
use crate::zombie::Zombie;
use bt_runtime::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::Debug;

/// What Rust makes of this expression.
fn read<T: DeserializeOwned + Debug>(expression: &str) -> String {
    let engine = engine().method("take", |z, value: T| z.note(format!("{value:?}")));
    let log = run(&mut zombie_with(&engine, &checking(&format!("this.take({expression}); return 'success'"))));
    log.trim_end_matches(" Success").trim_start_matches("it.js:2: ").into()
}

/// What a script that calls the value `it` makes of this expression.
fn written(value: impl Serialize + Clone + Send + Sync + 'static, expression: &str) -> String {
    let engine = engine().getter("give", move |_| value.clone());
    let body = format!("const it = this.give(); this.note(String({expression})); return 'success'");
    run(&mut zombie_with(&engine, &checking(&body))).trim_end_matches(" Success").into()
}

#[test]
fn collections_reach_rust_with_their_contents() {
    assert_eq!(read::<BTreeMap<String, u8>>("new Map([['a', 1], ['__proto__', 2]])"), r#"{"__proto__": 2, "a": 1}"#);
    assert_eq!(read::<BTreeMap<u64, Vec<u8>>>("new Map([[1, new Set([2, 3])], [4n, []]])"), "{1: [2, 3], 4: []}");
    assert_eq!(read::<Vec<f32>>("new Float32Array([0.5, 2])"), "[0.5, 2.0]");
    assert_eq!(read::<String>("new Date(0)"), r#""1970-01-01T00:00:00.000Z""#);
    assert_eq!(read::<BTreeMap<String, u8>>("new (class { x = 1 })()"), r#"{"x": 1}"#);
    assert_eq!(read::<u8>("new (class { #x = 1; toJSON() { return this.#x } })()"), "1");
    assert_eq!(read::<BTreeMap<String, u8>>("Object.create(null)"), "{}");
}

#[test]
fn what_would_lose_its_contents_is_refused() {
    for (expression, message) in [
        ("new Map([[{}, 1]])", "needs strings, numbers or booleans as its keys"),
        ("new Map([[1, 1], ['1', 2]])", "two keys that are the same as text"),
        ("((map) => map.set('a', map))(new Map())", "nested too deeply, or contains itself"),
        ("new WeakMap()", "type WeakMap cannot be passed to the host"),
        ("new ArrayBuffer(1)", "type ArrayBuffer cannot be passed to the host"),
        ("new Map([['a', 1]]).keys()", "type Map Iterator cannot be passed to the host"),
        ("new String('a')", "type String cannot be passed to the host"),
        ("/a/", "type RegExp cannot be passed to the host"),
    ] {
        let log = read::<BTreeMap<String, u8>>(expression);
        assert!(log.ends_with(message), "{log}");
    }
}

#[test]
fn every_float_reaches_a_script() {
    let floats = (f64::INFINITY, [f32::NEG_INFINITY], Some(f64::NAN), -0.0);
    assert_eq!(written(floats, "[...it, 1 / it[3]]"), "Infinity,-Infinity,NaN,0,-Infinity");
    let mut z = zombie_with(&engine(), &checking("return board.getNumber('far') === Infinity && 'success'"));
    z.blackboard.set_number("far", f64::INFINITY);
    assert_eq!(run(&mut z), "Success");
}

#[test]
fn an_event_keeps_its_infinity_and_a_change_to_it_is_noticed() {
    #[derive(Serialize, Deserialize)]
    struct Sighting {
        distance: f64,
    }
    bt! { #[event(Sighting)] tree Watch(z: Zombie) { s:it { success } } }
    for (change, status) in [("", Status::Success), ("event.distance *= -1", Status::Failure)] {
        let body = format!("this.note(`${{event.distance}}`); {change}; return feed.process(children[0], event)");
        let mut z = zombie_with(&engine().event::<Sighting>(), &checking(&body));
        let outcome = Watch::new().process(&mut z, Time::ZERO, &Sighting { distance: f64::INFINITY });
        assert_eq!((z.drain().as_str(), outcome.status()), ("Infinity", status));
    }
}

#[test]
fn rust_values_have_the_shapes_of_json() {
    #[derive(Clone, Serialize, PartialEq, Eq, PartialOrd, Ord)]
    enum Order {
        Wait,
        Follow(u8),
        Go(u8, u8),
        Say { text: char },
    }
    let orders = [Order::Wait, Order::Follow(1), Order::Go(2, 3), Order::Say { text: 'ö' }];
    assert_eq!(written(orders, "JSON.stringify(it)"), r#"["Wait",{"Follow":1},{"Go":[2,3]},{"Say":{"text":"ö"}}]"#);
    let maps = (BTreeMap::from([(u64::MAX, 1u128)]), BTreeMap::from([(Order::Wait, std::net::Ipv4Addr::LOCALHOST)]));
    assert_eq!(written(maps, "JSON.stringify(it)"), r#"[{"18446744073709551615":1},{"Wait":"127.0.0.1"}]"#);
    assert!(written(BTreeMap::from([((1, 2), 3)]), "it").ends_with("strings, numbers or booleans as its keys"));
    assert!(written(u128::MAX, "it").ends_with("more than 64 bits cannot be passed to a script"));
}
