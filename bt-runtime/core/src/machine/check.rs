//! Checks that need more than a tree's own tokens. They run in constants, so `cargo check` reports them.

use super::Leaf;
use super::message::Message;
use crate::{NodeKind, NodeMetadata};

/// `T`, once the constant has been evaluated.
///
/// If that fails, this is a type about which rustc reports nothing. Generated code names each leaf and
/// subtree through it, so a misuse gives the one error that a check words.
pub type Checked<T, const PASSED: bool> = <T as Identity<PASSED>>::Type;

pub trait Identity<const PASSED: bool> {
    type Type: ?Sized;
}

impl<T: ?Sized, const PASSED: bool> Identity<PASSED> for T {
    type Type = T;
}

/// A check whose message the macro could write in full.
#[track_caller]
pub const fn that(holds: bool, message: &str) {
    assert!(holds, "{}", message);
}

/// A name that must be a leaf's. `fix` is for a function that lacks its attribute.
#[track_caller]
pub const fn marked<L: Leaf>(name: &str, fix: &str) {
    if !L::IS_MARKED {
        Message::new().name(name).text(" is a plain function: put ").text(fix).fail();
    }
}

/// The same, for a name that may not exist at all.
#[track_caller]
pub const fn found<L: Leaf>(is_function: bool, name: &str, meant: &str) {
    if L::IS_MARKED || is_function {
        return;
    }
    let message = Message::new().text("cannot find the node ").name(name);
    if meant.is_empty() {
        message.text(": check its spelling, or import it with `use`").fail();
    }
    message.text(": did you mean ").name(meant).text("?").fail();
}

#[track_caller]
pub const fn is_tree(is_tree: bool, name: &str) {
    if !is_tree {
        let message = Message::new().name(name).text(" is not a tree: ");
        message.text("a node whose name starts with a capital letter must be one that `bt!` defines").fail();
    }
}

#[track_caller]
pub const fn arguments<L: Leaf>(name: &str, given: usize) {
    let NodeMetadata { parameters, .. } = L::METADATA;
    if parameters.len() == given {
        return;
    }
    let mut message = Message::new().name(name).text(" takes ").count(parameters.len(), " argument", " arguments");
    message = message.text(" but is given ").number(given).text(": write `").text(name).text("(");
    let mut index = 0;
    while index < parameters.len() {
        message = message.text(if index == 0 { "" } else { ", " }).text(parameters[index].name);
        index += 1;
    }
    if given + 1 == parameters.len() && super::is_lent::<L>(0) {
        message.text(")`; an async action outlives the tick, so it is given no context").fail();
    }
    message.text(if given == parameters.len() + 1 { ")`; the tree passes the context itself" } else { ")`" }).fail();
}

/// A leaf that is used as a node without children.
#[track_caller]
pub const fn action<L: Leaf>(name: &str) {
    let fix = match L::METADATA.kind {
        NodeKind::Tree => " is a tree: to use it as a subtree, start its name with a capital letter",
        NodeKind::Control => " is a control node: give it children, in `{ .. }`",
        _ => return,
    };
    Message::new().name(name).text(fix).fail();
}

/// A leaf that is called in a condition.
#[track_caller]
pub const fn condition<L: Leaf>(name: &str) {
    let what = match L::METADATA.kind {
        NodeKind::Condition => return,
        NodeKind::Action => " is an action",
        _ => " is a node",
    };
    let message = Message::new().name(name).text(what);
    message.text(", not a condition: test a `#[condition]` function or a `bool` expression here").fail();
}

/// A leaf that is used with children.
#[track_caller]
pub const fn control<L: Leaf>(name: &str, children: usize) {
    let mut message = Message::new().name(name).text(" takes ");
    if !matches!(L::METADATA.kind, NodeKind::Control) {
        let is_test = matches!(L::METADATA.kind, NodeKind::Condition);
        let fix = if is_test { "to gate them, write `guard(..) { .. }`" } else { "put `;` between nodes" };
        message.text("no children: ").text(fix).fail();
    }
    let (least, most) = L::CHILDREN;
    if children < least || children > most {
        message = match most {
            usize::MAX => message.text("at least ").count(least, " child", " children"),
            _ if least == most => message.count(least, " child", " children"),
            _ => message.number(least).text(" to ").number(most).text(" children"),
        };
        message.text(" but has ").number(children).fail();
    }
}

/// A subtree or a control node, in a tree whose context is written `ours`.
#[track_caller]
pub const fn context<L: Leaf>(fits: bool, name: &str, ours: &str) {
    if !fits {
        let message = Message::new().name(name).text(" needs the context ").name(L::WRITTEN.context);
        message.text(", but this tree's is ").name(ours).text(": give both the same, or make it generic").fail();
    }
}

/// A leaf or a subtree, in a tree whose event type is written `ours`, which may be empty.
#[track_caller]
pub const fn events<L: Leaf>(accepts: bool, name: &str, ours: &str) {
    if accepts {
        return;
    }
    let message = Message::new().name(name).text(" takes ").name(L::WRITTEN.event).text(" events");
    if ours.is_empty() {
        message.text(": put `#[event(").text(L::WRITTEN.event).text(")]` on this tree").fail();
    }
    message.text(", but this tree's are ").name(ours).text(": give both one type, such as an enum").fail();
}

/// A leaf or a subtree, in a tree that derives a trait.
#[track_caller]
pub const fn derives<L: Leaf>(implements: bool, name: &str, derive: &str) {
    if implements {
        return;
    }
    let message = Message::new().text("this tree derives ").name(derive);
    match L::METADATA.kind {
        NodeKind::Tree => message.text(", so its subtree ").name(name).text(" must derive it too"),
        _ if L::WRITTEN.keeps.is_empty() => {
            message.text(", which the future of the async action ").name(name).text(" cannot: remove the derive")
        }
        _ => message.text(", so what ").name(name).text(" keeps must too: derive it on ").text(L::WRITTEN.keeps),
    }
    .fail();
}

/// A leaf whose value is stored with no type written for it.
#[track_caller]
pub const fn names_value<L: Leaf>(name: &str) {
    if !L::NAMES_VALUE {
        let message = Message::new().text("the type of the value of ").name(name);
        message.text(" depends on how it is called: write it, as in `let x: Type = ..`").fail();
    }
}

/// The index of the first that holds, or else their number.
#[must_use]
pub const fn first<const N: usize>(tests: [bool; N]) -> usize {
    let mut index = 0;
    while index < N && !tests[index] {
        index += 1;
    }
    index
}

/// Keeps a cast from hiding that a number has a fraction.
pub const fn whole<N: super::Count>(number: N) -> N {
    number
}

/// A `success_threshold` that is a `const`, of any integer type.
#[track_caller]
#[must_use]
pub const fn threshold(threshold: i128, children: usize) -> usize {
    if threshold < 0 || threshold > children as i128 {
        let message = Message::new().text("`success_threshold` must be in `0..=").number(children);
        message
            .text("`, the number of children, but it is ")
            .text(if threshold < 0 { "-" } else { "" })
            .number(threshold.unsigned_abs() as usize)
            .fail();
    }
    threshold as usize
}

/// A guard with `retrigger`.
#[track_caller]
pub const fn has_signals(has_signals: bool) {
    assert!(has_signals, "`retrigger` fires on a signal, but this condition has none: add `observe = [..]`");
}
