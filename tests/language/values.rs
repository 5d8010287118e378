use bt_runtime::prelude::*;
use std::rc::Rc;
use test_world::{World, act, say, tree};

#[action]
fn number(_: &World, n: u32) -> u32 {
    n
}

#[action]
fn text(_: &World, text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

#[action]
fn echo<T>(_: &World, value: T) -> T {
    value
}

fn value_of<V>(mut tree: impl Tree<World, V>) -> V {
    let mut w = World::default();
    (0..10).find_map(|_| tree.tick(&mut w, Time::ZERO).success()).expect("it succeeds")
}

#[test]
fn sequences_and_joins_give_tuples() {
    let sequence = tree!(w -> (u32, (), String) { number(1); act("a", "RS"); text("x") });
    assert_eq!(value_of(sequence), (1, (), "x".to_owned()));
    assert_eq!(
        value_of(tree!(w -> (u32, (u32, ())) { join { number(1); { number(2); act("a", "RS") } } })),
        (1, (2, ()))
    );
}

#[test]
fn a_threshold_gives_options() {
    let tree = tree!(w -> (Option<String>, Option<u32>, Option<u32>) {
        sequence(success_threshold = 1) { text(""); number(2); number(3) }
    });
    assert_eq!(value_of(tree), (None, Some(2), None));
}

#[test]
fn selectors_give_an_array_of_the_winner() {
    assert_eq!(value_of(tree!(w -> [String; 1] { selector { text(""); failure; text("b") } })), ["b"]);
    assert_eq!(
        value_of(tree!(w -> [u32; 1] { utility_selector { #[score = 1] number(1); #[score = 2.5] number(2) } })),
        [2]
    );
    assert_eq!(value_of(tree!(w -> [u32; 1] { random_selector { #[weight = 0] number(1); number(2) } })), [2]);
}

#[test]
fn branches_give_the_value_of_the_one_taken() {
    assert_eq!(value_of(tree!(w -> u32 { decision(*w.a) { number(1) } else { value(2) } })), 2);
    assert_eq!(value_of(tree!(w -> Option<u32> { decision(*w.a) { number(1) } })), None);
    assert_eq!(value_of(tree!(w -> Option<u32> { decision(!*w.a) { number(1) } })), Some(1));
    assert_eq!(value_of(tree!(w -> u32 { switch(w.plain) { 0 => number(5), _ => failure } })), 5);
    assert_eq!(value_of(tree!(w -> u32 { parallel_race { forever { success } number(7) } })), 7);
}

#[test]
fn gates_and_loops_pass_values_on() {
    let tree =
        tree!(w -> u32 { guard(true) { cooldown(1s) { timeout(1s) { finally(|_| ()) { retry(2) { number(4) } } } } } });
    assert_eq!(value_of(tree), 4);
    assert_eq!(value_of(tree!(w -> i32 { repeat_n(3) { value({ w.plain += 1; w.plain }) } })), 3);
    assert_eq!(value_of(tree!(w -> i32 { repeat_while(w.plain < 2) { value({ w.plain += 1; w.plain }) } })), 2);
}

#[test]
fn later_siblings_see_copies_by_value_and_the_rest_by_reference() {
    let tree = tree!(w -> (u32, String) {
        let n = number(2);
        let name = text("ab");
        act("a", "RS");
        let longer: String = value({ let (n, name): (u32, &String) = (n, name); format!("{name}{n}") });
        let n = number(n + 1);
        yield (n, longer)
    });
    assert_eq!(value_of(tree), (3, "ab2".to_owned()));
}

#[test]
fn a_let_adds_nothing_to_the_tuple() {
    assert_eq!(value_of(tree!(w -> (u32,) { let [n] = selector { number(2) }; number(n * 2) })), (4,));
}

#[test]
fn a_type_flows_down_to_leaves_that_cannot_name_theirs() {
    type Pair = (u8, [char; 1]);
    let tree = tree!(w -> Pair { let pair: Pair = sequence { echo(1); selector { value('x') } }; yield pair });
    assert_eq!(value_of(tree), (1, ['x']));
}

#[test]
fn values_that_nothing_takes_need_not_agree_and_take_no_space() {
    let mut tree = tree!(w { selector { text(""); number(1) } });
    assert_eq!(World::default().tick(&mut tree, 0), "S");
    assert_eq!(size_of_val(&tree), 2, "the counter, and a bit for whether a child has panicked");
}

#[test]
fn a_binding_is_dropped_when_its_sequence_ends_or_is_halted() {
    bt! { tree Holds(shared: Rc<()>) { let held: Rc<()> = value(shared.clone()); wait(1ms) } }
    let (mut tree, mut shared) = (Holds::new(), Rc::new(()));
    tree.tick(&mut shared, Time::ZERO);
    assert_eq!(Rc::strong_count(&shared), 2);
    tree.halt(&mut shared);
    assert_eq!(Rc::strong_count(&shared), 1);
    tree.tick(&mut shared, Time::ZERO);
    tree.tick(&mut shared, Time::from_millis(1));
    assert_eq!(Rc::strong_count(&shared), 1);
}

#[test]
fn subtrees_take_arguments_and_give_values() {
    bt! {
        tree Twice(w: World, word: String, n: u32) -> String { yield format!("{word}{}", n * 2) }
        tree Outer(w: World) -> String { let first = Twice("a".into(), 1); Twice("b".into(), 0); let second = Twice(first.clone(), 2); yield second }
    }
    assert_eq!(value_of(Outer::new()), "a24");
}

#[test]
fn switch_binds_what_it_matched_once() {
    let mut tree = tree!(w {
        switch(*w.target: Option<u32>) {
            Some(id) if id > 5 => { act("far", "RS"); say(id) }
            Some(_) => say("near"),
            None => failure,
        }
    });
    let mut w = World::default();
    w.target.set(Some(9));
    assert_eq!(w.tick(&mut tree, 0), "+far R");
    w.target.set(Some(1));
    assert_eq!(w.ticks(&mut tree, 2), ".far 9 S | near S");
}

#[test]
fn for_each_runs_the_child_for_each_item_and_stops_at_a_failure() {
    let mut tree =
        tree!(w { for_each(name: String in ["x", "y", "", "z"].map(String::from)) { text(name); say(name) } });
    assert_eq!(World::default().ticks(&mut tree, 3), "x R | y R | F");
    assert_eq!(World::default().ticks(&mut tree!(w { for_each(n: u8 in 0..2) { say(n) } }), 2), "0 R | 1 S");
    assert_eq!(World::default().tick(&mut tree!(w { for_each(n: u8 in Vec::new()) { say(n) } }), 0), "S");
}

#[test]
fn nodes_without_a_value_give_the_unit() {
    let tree = tree!(w -> ((), (), [(); 1]) { wait(0s); inverter { failure } selector { parallel { number(1) } } });
    assert_eq!(value_of(tree), ((), (), [()]));
}

#[test]
fn a_chain_of_decisions_without_a_last_else_gives_one_option() {
    bt! {
        tree Chain(w: World, n: u8) -> Option<u32> {
            let chosen = decision(n == 0) { failure } else decision(n == 1) { number(1) } else decision(n == 2) { number(2) };
            yield chosen
        }
    }
    assert_eq!([1, 2, 3].map(|n| value_of(Chain::new(n))), [Some(1), Some(2), None]);
}

#[test]
fn a_unit_value_is_the_same_as_none() {
    assert_eq!(World::default().tick(&mut tree!(w -> () { number(1); number(2) }), 0), "S");
}

#[test]
fn a_generic_value_that_is_taken_is_data() {
    assert!(!value_of(tree!(w -> bool { echo(1); let flag: bool = echo(false); yield flag })));
}
