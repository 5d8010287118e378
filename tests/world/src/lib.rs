//! A world whose leaves answer from scripts and log what happens to them.
//!
//! In a log, `+a` is the call that enters `act("a", ..)`, `.a` a later call, and `!a` its halt.

use bt_runtime::prelude::*;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct World {
    pub a: Key<bool>,
    pub b: Key<bool>,
    pub c: Key<bool>,
    pub hp: Key<i32>,
    pub target: Key<Option<u32>>,
    pub alarm: Signal,
    /// Has no signal.
    pub plain: i32,
    /// How often `counted` has been evaluated.
    pub evaluations: std::cell::Cell<usize>,
    pub log: Vec<String>,
    calls: BTreeMap<&'static str, usize>,
}

impl World {
    pub fn note(&mut self, entry: impl ToString) {
        self.log.push(entry.to_string());
    }

    /// Empties the log.
    pub fn drain(&mut self) -> String {
        std::mem::take(&mut self.log).join(" ")
    }

    /// Ticks at this many milliseconds. Returns the log, then `R`, `S`, `F`, `T` (timeout) or `E` (error).
    pub fn tick<V, E>(&mut self, tree: &mut impl Tree<Self, V, E>, millis: u64) -> String {
        let outcome = tree.tick(self, Time::from_millis(millis));
        self.conclude(&outcome)
    }

    /// The log, then the outcome's letter.
    pub fn conclude<V>(&mut self, outcome: &Outcome<V>) -> String {
        let letter = match outcome {
            Outcome::Running => "R",
            Outcome::Success(_) => "S",
            Outcome::Failure(failure) if failure.is_timeout() => "T",
            Outcome::Failure(failure) if failure.error().is_some() => "E",
            Outcome::Failure(_) => "F",
        };
        self.note(letter);
        self.drain()
    }

    /// Ticks `count` times, a millisecond apart, and joins the results with ` | `.
    pub fn ticks<V, E>(&mut self, tree: &mut impl Tree<Self, V, E>, count: u64) -> String {
        (0..count).map(|millis| self.tick(tree, millis)).collect::<Vec<_>>().join(" | ")
    }

    pub fn halt<V, E>(&mut self, tree: &mut impl Tree<Self, V, E>) -> String {
        tree.halt(self);
        self.drain()
    }
}

/// Answers with the script's next letter, and then its last for ever: `R`, `S`, `F`, `E` (error) or `P` (panic).
#[action(on_halt = halted)]
pub fn act(
    w: &mut World,
    name: &'static str,
    script: &str,
    #[state] entered: &mut Option<&'static str>,
) -> Result<Status, String> {
    w.note(format!("{}{name}", if entered.replace(name).is_none() { '+' } else { '.' }));
    let calls = w.calls.entry(name).or_default();
    *calls += 1;
    match script.as_bytes()[script.len().min(*calls) - 1] {
        b'R' => Ok(Status::Running),
        b'S' => Ok(Status::Success),
        b'F' => Ok(Status::Failure),
        b'E' => Err(format!("{name} went wrong")),
        _ => panic!("{name} panicked"),
    }
}

fn halted(w: &mut World, entered: &mut Option<&'static str>) {
    w.note(format!("!{}", entered.expect("only a leaf that has run is halted")));
}

#[action]
pub fn say(w: &mut World, what: impl ToString) {
    w.note(what);
}

/// Whether `a` is set. It counts its evaluations.
#[condition]
pub fn counted(w: &World) -> bool {
    w.evaluations.set(w.evaluations.get() + 1);
    *w.a
}

/// Errs while `plain` is negative, and is otherwise `a`.
#[condition]
pub fn shaky(w: &World) -> Result<bool, &'static str> {
    if w.plain < 0 { Err("no reading") } else { Ok(*w.a) }
}

/// A new tree of these nodes, whose context is a `World`.
#[macro_export]
macro_rules! tree {
    ($w:ident $(-> $value:ty)? { $($nodes:tt)* }) => {{
        bt! { tree Subject($w: $crate::World) $(-> $value)? { $($nodes)* } }
        Subject::new()
    }};
}
