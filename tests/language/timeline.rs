//! Tests written as timelines: `"a=1 @5 -> +x R"` sets `a`, ticks at 5 ms, and expects the log `+x R`.

use bt_runtime::prelude::*;
use test_world::World;

/// Plays the steps in a new world, and checks the log of each.
#[track_caller]
pub fn check<const N: usize>(mut tree: impl Tree<World>, steps: [&str; N]) {
    play(&steps, |command, w| obey(command, &mut tree, w));
}

/// The same for a tree with events: `x@5` processes `'x'` at 5 ms, and `x~5` notifies of it.
#[track_caller]
pub fn check_events<const N: usize>(mut tree: impl Tree<World, (), char>, steps: [&str; N]) {
    play(&steps, |command, w| {
        let Some((Ok(event), millis)) = command.split_once(['@', '~']).map(|(event, rest)| (event.parse(), rest))
        else {
            return obey(command, &mut tree, w);
        };
        let now = Time::from_millis(millis.parse().expect("milliseconds"));
        let outcome = if command.contains('~') { tree.notify(w, now, &event) } else { tree.process(w, now, &event) };
        let log = w.conclude(&outcome);
        w.note(log);
    });
}

#[track_caller]
fn play(steps: &[&str], mut obey: impl FnMut(&str, &mut World)) {
    let mut w = World::default();
    for step in steps {
        let (commands, expected) = step.split_once("->").expect("a step is `commands -> log`");
        commands.split_whitespace().for_each(|command| obey(command, &mut w));
        assert_eq!(w.drain(), expected.trim(), "in the step `{step}`");
    }
}

fn obey<E>(command: &str, tree: &mut impl Tree<World, (), E>, w: &mut World) {
    if let Some(millis) = command.strip_prefix('@') {
        let log = w.tick(tree, millis.parse().expect("milliseconds"));
        return w.note(log);
    }
    let (name, number) = command.split_once('=').unwrap_or((command, "0"));
    let number: i32 = number.parse().expect("a number");
    match name {
        "a" => w.a.set(number != 0),
        "b" => w.b.set(number != 0),
        "c" => w.c.set(number != 0),
        "hp" => w.hp.set(number),
        "target" => w.target.set(number.try_into().ok()),
        "plain" => w.plain = number,
        "alarm" => w.alarm.emit(),
        "halt" => tree.halt(w),
        "reset" => tree.reset(w),
        "wake" => w.note(format!("{:?}", tree.next_wake(w))),
        "evaluations" => w.note(w.evaluations.take()),
        _ => panic!("`{command}` is not a command"),
    }
}

#[condition(observe = [a])]
pub fn a(w: &World) -> bool {
    *w.a
}

#[condition(observe = [b])]
pub fn b(w: &World) -> bool {
    *w.b
}

#[condition(observe = [c])]
pub fn c(w: &World) -> bool {
    *w.c
}

/// A duration that is not known until the tree runs.
pub fn millis(count: i32) -> Duration {
    Duration::from_millis(count.try_into().expect("a duration is not negative"))
}
