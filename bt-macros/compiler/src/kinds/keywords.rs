//! The words that built-in nodes are written with, and what each takes.

use super::Kind;
use crate::ast::{Order, Parallel, Repeat};
use crate::parse::Reader;

pub struct Keyword {
    pub name: &'static str,
    pub children: Children,
    /// Whether it cannot do without its parentheses.
    pub needs_arguments: bool,
    /// Reads what is in them. Whatever it does not ask for is reported.
    pub(crate) read: fn(&mut Reader) -> Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Children {
    None,
    /// Several nodes form a sequence.
    One,
    Many,
}

const fn bare(name: &'static str, children: Children, read: fn(&mut Reader) -> Kind) -> Keyword {
    Keyword { name, children, needs_arguments: false, read }
}

const fn given(name: &'static str, children: Children, read: fn(&mut Reader) -> Kind) -> Keyword {
    Keyword { name, children, needs_arguments: true, read }
}

pub const KEYWORDS: &[Keyword] = {
    use Children::{Many, None, One};
    &[
        bare("success", None, |_| Kind::Success),
        bare("failure", None, |_| Kind::Failure),
        bare("running", None, |_| Kind::Running),
        given("wait", None, |read| Kind::Wait(read.duration())),
        given("wait_until", None, |read| Kind::WaitUntil(read.condition())),
        given("condition", None, |read| Kind::Test(read.condition())),
        given("value", None, |read| Kind::Value(read.required("an expression", "1 + 1"))),
        given("action", None, |read| read.statements()),
        given("dyn", None, |read| Kind::Dynamic {
            tree: read.required("a boxed tree", "cx.plan.take()"),
            send: read.flag("send"),
        }),
        bare("sequence", Many, |read| read.sequence()),
        bare("selector", Many, selector),
        bare("fallback", Many, selector),
        bare("random_selector", Many, |read| read.random_selector()),
        bare("utility_selector", Many, |read| Kind::Selector(Order::Utility(read.reactive(true)))),
        bare("parallel", Many, parallel),
        bare("parallele", Many, parallel),
        bare("join", Many, |read| Kind::Parallel(Parallel::Join { wait_all: read.flag("wait_all") })),
        bare("parallel_race", Many, |_| Kind::Parallel(Parallel::Race)),
        given("decision", Many, |read| read.decision()),
        given("switch", Many, |read| read.switch()),
        bare("try", One, |_| Kind::Try { has_undo: false, has_finally: false }),
        bare("inverter", One, |_| Kind::Inverter),
        bare("always_success", One, |_| Kind::AlwaysSuccess),
        bare("always_failure", One, |_| Kind::AlwaysFailure),
        given("finally", One, |read| Kind::Finally(read.required("a function to call", "clean_up"))),
        given("timeout", One, |read| Kind::Timeout(read.duration())),
        given("cooldown", One, |read| read.cooldown()),
        given("guard", One, |read| Kind::Guard(Box::new(read.guard()))),
        given("repeat_while", One, |read| repeat(Repeat::While { cond: read.condition(), tests_first: true }, read)),
        given("repeat_until", One, |read| {
            repeat(Repeat::While { cond: read.condition().negated(), tests_first: true }, read)
        }),
        given("do_while", One, |read| repeat(Repeat::While { cond: read.condition(), tests_first: false }, read)),
        given("repeat_n", One, |read| repeat(Repeat::Times(read.count(0, "a count cannot be negative")), read)),
        given("retry", One, |read| {
            let attempts = read.count(1, "`retry` counts attempts, the first one too: write at least `1`");
            repeat(Repeat::Retry { attempts, when: read.value("when") }, read)
        }),
        bare("retry_until_success", One, |read| repeat(Repeat::UntilSuccess, read)),
        bare("retry_until_failed", One, |read| repeat(Repeat::UntilFailure, read)),
        given("for_each", One, |read| repeat(read.for_each(), read)),
        bare("forever", One, |read| repeat(Repeat::Forever, read)),
    ]
};

pub fn keyword(name: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.name == name)
}

fn selector(read: &mut Reader) -> Kind {
    Kind::Selector(if read.flag("reactive") { Order::Reactive } else { Order::Written })
}

fn parallel(read: &mut Reader) -> Kind {
    Kind::Parallel(Parallel::Threshold { threshold: read.threshold(), wait_all: read.flag("wait_all") })
}

fn repeat(repeat: Repeat, read: &mut Reader) -> Kind {
    Kind::Loop(repeat, read.pacing())
}
