//! The values and the shut gates that compiled trees report.

use bt_runtime::prelude::*;
use bt_runtime::trace::{Detail, Value};
use std::ops::Deref;
use test_world::*;

/// A line for each evaluation that shows something, and for each shut gate.
#[derive(Default)]
struct Lines(Vec<String>);

impl Tracer for Lines {
    fn hear(&mut self, _: &TraceEvent<'_>) {}

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        match event.kind {
            Detail::Evaluates(role) => self.0.push(format!("{} {role:?}:", event.node.name())),
            Detail::Shut => self.0.push(format!("{} is shut", event.node.name())),
            _ => {}
        }
    }

    fn hear_value(&mut self, event: &TraceEvent<'_, Value<'_>>) {
        let line = self.0.last_mut().unwrap();
        assert!(line.starts_with(&format!("{} {:?}:", event.node.name(), event.kind.role)), "{line}");
        *line += &format!(" {};", event.kind);
    }

    fn wants_values(&self) -> bool {
        true
    }
}

/// What one tick shows.
macro_rules! shown {
    ($tree:expr, $cx:expr) => {{
        let tree = &mut $tree;
        tree.tick($cx, Time::ZERO);
        tree.tracer_mut().0.drain(..).filter(|line| !line.ends_with(':')).collect::<Vec<_>>()
    }};
}

macro_rules! traced {
    ($($tree:tt)*) => { Traced::new(tree!($($tree)*), Lines::default()) };
}

#[condition]
fn hurt(w: &World, below: i32) -> bool {
    *w.hp < below
}

#[test]
fn a_guard_shows_what_each_operand_reads_on_entry_and_in_each_look() {
    let mut tree =
        traced!(w { guard(hurt(20) && (w.plain == 0 || bb_key_exists(w.target)), observer_abort = self) { running } });
    let w = &mut World::default();
    assert_eq!(shown!(tree, w), ["guard Read: w.hp = 0; below = 20; w.plain = 0;"]);
    w.plain = 1;
    w.target.set(Some(7));
    assert_eq!(shown!(tree, w), ["guard Read: w.hp = 0; below = 20; w.plain = 1; w.target = Some(7);"]);
    w.hp.set(30);
    assert_eq!(shown!(tree, w), ["guard Read: w.hp = 30; below = 20;"]);
}

#[test]
fn other_nodes_with_conditions_show_them_too() {
    let mut tree = traced!(w {
        hurt(1);
        decision(matches!(*w.target, None | Some(0))) { wait_until(w.log.len() <= w.plain as usize) }
        switch(w.plain) { 0 => success, _ => failure }
    });
    let expected = [
        "hurt Read: w.hp = 0; below = 1;",
        "decision Read: w.target = None;",
        "wait_until Read: w.plain = 0; w.log.len() = 0;",
        "switch Read: w.plain = 0;",
    ];
    assert_eq!(shown!(tree, &mut World::default()), expected);
}

#[test]
fn bindings_arguments_and_scores_are_shown() {
    #[action]
    async fn fetch(id: u8) -> (u8, char) {
        (id, 'x')
    }
    bt! { tree Visit(w: World, house: u8) { condition(house > 0) } }
    let mut tree = traced!(w {
        let (number, letter) = fetch(1 + 2);
        utility_selector { #[score = 1] failure; #[score = number * 2] Visit(number + 1) }
        for_each(item: u8 in [5]) { guard(let Some(next): Option<u8> = item.checked_add(1)) { success } }
    });
    let expected = [
        "fetch Argument: id = 3;",
        "fetch Binding: number = 3; letter = 'x';",
        "Visit Score: number * 2 = 6.0;",
        "Visit Argument: house = 4;",
        "condition Read: house = 4;",
        "for_each Binding: item = 5;",
        "guard Read: item = 5;",
        "guard Binding: next = 6;",
    ];
    assert_eq!(shown!(tree, &mut World::default()), expected);
}

#[test]
fn nothing_is_evaluated_twice() {
    struct Dice(std::cell::Cell<u8>);
    impl Dice {
        fn roll(&self) -> u8 {
            self.0.replace(self.0.get() + 1)
        }
    }
    #[action]
    fn bet(_: &Dice, stake: u8) -> u8 {
        stake
    }
    bt! { tree Play(dice: Dice) { guard(dice.roll() < 9) { utility_selector { #[score = dice.roll()] bet(dice.roll()) } } } }
    let (mut tree, dice) = (Traced::new(Play::new(), Lines::default()), &mut Dice(0.into()));
    let expected = ["guard Read: dice.roll() = 0;", "bet Score: dice.roll() = 1.0;", "bet Argument: stake = 2;"];
    assert_eq!(shown!(tree, dice), expected);
    assert_eq!(dice.0.get(), 3);
}

#[test]
fn what_has_no_debug_is_left_out_and_types_are_inferred_as_ever() {
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Secret;
    #[derive(Default)]
    #[repr(C, packed)]
    struct Header(u8, u32);
    #[derive(Default)]
    struct Vault {
        secret: Secret,
        header: Header,
        tries: u8,
    }
    #[action]
    fn open<T>(_: &Vault, key: Secret, _any: T, test: impl Fn(&str) -> bool, tries: &[u8]) -> Option<Secret> {
        (test("a") && tries.len() == 1).then_some(key)
    }
    bt! {
        tree Crack(vault: Vault) {
            let secret = open(Default::default(), 1, |text| text.len() == 1, &Vec::from([vault.tries]));
            condition(vault.secret == secret && ({ vault.header.1 }) == u32::from(vault.tries))
        }
    }
    let mut tree = Traced::new(Crack::new(), Lines::default());
    assert_eq!(
        shown!(tree, &mut Vault::default()),
        ["open Argument: tries = [0];", "condition Read: vault.tries = 0;"]
    );
}

#[test]
fn a_field_that_cannot_be_reached_changes_no_result() {
    struct Unloaded;
    impl Deref for Unloaded {
        type Target = (u8,);

        fn deref(&self) -> &(u8,) {
            std::panic::resume_unwind(Box::new(()))
        }
    }
    #[condition]
    fn is_safe(level: &(bool, Unloaded)) -> bool {
        level.0 || level.1.0 > 0
    }
    bt! { tree Walk(level: (bool, Unloaded)) { is_safe } }
    assert!(Traced::new(Walk::new(), Lines::default()).tick(&mut (true, Unloaded), Time::ZERO).is_success());
}

#[test]
fn a_tracer_that_wants_no_values_hears_none() {
    struct Deaf;
    impl Tracer for Deaf {
        fn hear(&mut self, _: &TraceEvent<'_>) {}

        fn hear_value(&mut self, event: &TraceEvent<'_, Value<'_>>) {
            panic!("heard {}", event.kind);
        }
    }
    let mut tree = Traced::new(tree!(w { hurt(1); say(1) }), Deaf);
    assert_eq!(World::default().tick(&mut tree, 0), "1 S");
}

#[test]
fn the_gate_that_holds_an_abort_back_is_named() {
    let mut tree = traced!(w {
        selector { guard(*w.a, observer_abort = lower_priority) { #[name = "inner"] guard(*w.b) { running } } running }
    });
    let w = &mut World::default();
    assert_eq!(shown!(tree, w), ["guard Read: w.a = false;"]);
    w.a.set(true);
    assert_eq!(shown!(tree, w).last_chunk().unwrap(), &["inner Read: w.b = false;", "inner is shut"]);
}

#[test]
fn gates_that_stay_shut_take_no_room_in_a_recording() {
    let tree = tree!(w {
        parallel {
            selector(reactive) { guard(*w.a) { running } sequence { hurt(0); running } running }
            utility_selector(reactive, polling_rate = 3ms) { #[score = 2] guard(*w.b) { running } #[score = 1] running }
        }
    });
    let (mut tree, mut w) = (Traced::new(tree, (Recorder::new(999), Lines::default())), World::default());
    let mut records_after = |ticks: std::ops::Range<u64>, w: &mut World| {
        ticks.for_each(|millis| _ = w.tick(&mut tree, millis));
        let moments = crate::values::batch(&tree.tracer().0)["moments"].as_array().unwrap().clone();
        let asked = tree.tracer().1.0.iter().filter(|line| line.ends_with("is shut")).count();
        (moments.iter().map(|moment| moment[2].as_array().unwrap().len()).sum::<usize>(), asked)
    };
    let [(early, asked_early), (late, asked_late)] = [records_after(0..10, &mut w), records_after(10..100, &mut w)];
    assert_eq!(asked_late - asked_early, 2 * 90 + 30);
    assert_eq!(early, late);
}
