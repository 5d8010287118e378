use bt_runtime::prelude::*;
use std::task::Poll;
use test_world::{World, act, say, tree};

/// Defines a leaf for each return value, and checks how a tree reads it.
macro_rules! reads {
    ($($(#[$option:meta])? $ty:ty = $value:expr => $expected:literal;)*) => {$({
        #[action($($option)?)]
        fn leaf() -> $ty {
            $value
        }
        assert_eq!(World::default().tick(&mut tree!(w { leaf }), 0), $expected, "{}", stringify!($value));
    })*};
}

#[test]
fn return_types_are_read_by_the_table() {
    type Alias = Result<bool, u8>;
    reads! {
        () = () => "S";
        u8 = 0 => "S";
        bool = true => "S";
        bool = false => "F";
        Status = Status::Running => "R";
        Outcome<u8> = Outcome::Failure(Failure::timeout()) => "T";
        Poll<u8> = Poll::Pending => "R";
        Poll<Result<u8, u8>> = Poll::Ready(Err(1)) => "E";
        Option<u8> = None => "F";
        Option<bool> = Some(false) => "S";
        Result<bool, u8> = Ok(false) => "F";
        Result<Status, u8> = Ok(Status::Running) => "R";
        Result<Option<u8>, u8> = Ok(None) => "F";
        Result<u8, u8> = Err(1) => "E";
        Alias = Ok(false) => "F";
        #[value] bool = false => "S";
        #[value] Result<Option<u8>, u8> = Ok(None) => "S";
        #[value] Result<bool, u8> = Err(1) => "E";
    }
}

#[test]
fn a_leaf_stays_an_ordinary_function() {
    let mut w = World::default();
    assert_eq!(act(&mut w, "a", "F", &mut None), Ok(Status::Failure));
}

#[test]
fn arguments_are_evaluated_for_each_call_before_the_context_is_lent() {
    #[action]
    fn follow(w: &mut World, goal: i32) -> Status {
        w.note(goal);
        w.plain += 1;
        Status::Running
    }
    assert_eq!(World::default().ticks(&mut tree!(w { follow(w.plain) }), 2), "0 R | 1 R");
}

#[test]
fn state_lasts_for_a_run_and_memory_until_reset() {
    #[action]
    fn count(w: &mut World, #[state] calls: &mut u8, #[memory] total: &mut u8, #[now] now: Time) -> Status {
        (*calls, *total) = (*calls + 1, *total + 1);
        w.note(format!("{calls}/{total}@{}", now.as_millis()));
        if *calls == 2 { Status::Success } else { Status::Running }
    }
    let (mut w, mut tree) = (World::default(), tree!(w { count }));
    assert_eq!(w.ticks(&mut tree, 3), "1/1@0 R | 2/2@1 S | 1/3@2 R");
    tree.halt(&mut w);
    assert_eq!(w.tick(&mut tree, 3), "1/4@3 R");
    tree.reset(&mut w);
    assert_eq!(w.tick(&mut tree, 4), "1/1@4 R");
}

#[test]
fn events_reach_leaves_in_subtrees_too() {
    #[action]
    fn key_press(_: &World, #[event] event: Option<&char>) -> Poll<char> {
        event.map_or(Poll::Pending, |key| Poll::Ready(*key))
    }
    bt! {
        #[event(char)] tree Inner(w: World) -> char { key_press }
        #[event(char)] tree Outer(w: World) { let key = Inner; say(key) }
    }
    let (mut w, mut tree) = (World::default(), Outer::new());
    assert_eq!(w.tick(&mut tree, 0), "R");
    assert!(tree.process(&mut w, Time::ZERO, &'q').is_success());
    assert_eq!(w.drain(), "q");
}

#[test]
fn inline_leaves_run_plain_rust() {
    let mut tree = tree!(w {
        action(w.plain += 2);
        action(w.log.pop(););
        condition(w.plain == 2 && !bb_key_exists(w.target));
        action(if *w.a { Status::Success } else { Status::Running });
        action("x".parse::<u8>())
    });
    let mut w = World::default();
    assert_eq!(w.tick(&mut tree, 0), "R");
    w.a.set(true);
    assert_eq!(w.tick(&mut tree, 1), "E");
}

#[test]
fn wait_succeeds_in_the_first_tick_at_or_after_its_deadline() {
    let (mut w, mut tree) =
        (World::default(), tree!(w { wait(0s); wait(1.5s); wait(Duration::from_millis(w.plain as u64)) }));
    w.plain = 10;
    assert_eq!([100, 1599, 1600, 0, 1610].map(|millis| w.tick(&mut tree, millis)), ["R", "R", "R", "R", "S"]);
}

#[test]
fn wait_until_runs_until_its_condition_holds() {
    let (mut w, mut tree) = (World::default(), tree!(w { wait_until(bb_key_greater(w.hp, 0)) }));
    assert_eq!(w.tick(&mut tree, 0), "R");
    w.hp.set(1);
    assert_eq!(w.tick(&mut tree, 0), "S");
}

#[test]
fn an_async_action_is_polled_in_the_tick_that_enters_it() {
    #[action]
    async fn double(n: u32) -> Result<u32, std::fmt::Error> {
        Ok(n * 2)
    }
    assert_eq!(World::default().tick(&mut tree!(w { let n = double(4); say(n) }), 0), "8 S");
}

#[test]
fn leaves_and_trees_have_metadata() {
    /// Checks health.
    #[condition(observe = [hp])]
    fn hurt(w: &World, below: i32) -> bool {
        *w.hp < below
    }
    bt! { tree Medic(w: World, limit: i32) { #[name = "triage"] guard(hurt(limit), observer_abort = self) { hurt(0) } } }

    const HURT: NodeMetadata = get_node_metadata!(hurt);
    assert_eq!((HURT.name, HURT.kind, HURT.docs), ("hurt", NodeKind::Condition, "Checks health."));
    assert_eq!((HURT.parameters[0].name, HURT.parameters[0].ty), ("below", "i32"));
    assert_eq!((HURT.attribute("observe"), HURT.location.file), (Some("[hp]"), file!()));

    let medic = get_node_metadata!(Medic);
    let guard = medic.children[0];
    assert_eq!((medic.parameters[0].name, medic.location.line), ("limit", HURT.location.line + 3));
    assert_eq!((guard.name, guard.keyword, guard.arguments), ("triage", "guard", "hurt(limit)"));
    assert_eq!(guard.attribute("observer_abort"), Some("self"));
    assert_eq!((guard.children[0].docs, guard.children[0].arguments), ("Checks health.", "0"));
}

#[test]
fn a_hook_sees_the_generics_of_its_action() {
    fn cancel<T>(w: &mut World) {
        w.note(std::any::type_name::<T>());
    }
    fn count<const N: usize>(w: &mut World) {
        w.note(N);
    }
    #[action(on_halt = cancel::<T>)]
    fn order<T>(_: &World, _: T) -> Status {
        Status::Running
    }
    #[action(on_halt = cancel::<T>, on_exit = count::<N>)]
    #[allow(clippy::extra_unused_type_parameters, reason = "only its hook needs it")]
    fn orders<T, const N: usize>(_: &World) -> Status {
        Status::Running
    }
    #[action(context = World, on_halt = cancel::<T>)]
    async fn remote<T>(_item: T) {
        std::future::pending::<()>().await;
    }
    let (mut world, mut tree) =
        (World::default(), tree!(w { parallel { order(1_u8); orders::<char, 3>(); remote(true) } }));
    assert_eq!(world.tick(&mut tree, 0), "R");
    assert_eq!(world.halt(&mut tree), "u8 char 3 bool");
}
