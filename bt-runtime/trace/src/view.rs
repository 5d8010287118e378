//! A tree as it stands between two ticks.

use super::nodes::{Cursor, Nodes};
use super::{Arming, Node};
use alloc::vec;
use alloc::vec::Vec;
use bt_core::machine::{self, Compiled, Inspector, Machine, State};
use bt_core::{NodeKind, Time};
use core::fmt;

/// Looking into a tree. Every tree that `bt!` defines has this, and so has [`Traced`](super::Traced).
pub trait Inspect<Cx: ?Sized> {
    /// How it stands now. This evaluates no condition and changes nothing.
    fn inspect(&self, cx: &Cx) -> View;
}

impl<Cx: ?Sized, T: Compiled<State: Machine<Cx>>> Inspect<Cx> for T {
    fn inspect(&self, cx: &Cx) -> View {
        let nodes = Nodes::new(self.state().0.metadata());
        let mut survey = Survey { cursor: Cursor::new(&nodes), facts: vec![Facts::default(); nodes.len()] };
        let (run, kept) = self.state();
        run.inspect(kept, cx, &mut survey);
        View { facts: survey.facts, nodes }
    }
}

/// A snapshot of what runs in a tree and how its guards stand, subtrees included.
///
/// It prints as the tree's outline, with `>` before each running node, or `!` if it is stopping, and a note after each
/// observer and each kept place.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! {
///     tree Cat(hungry: Key<bool>) {
///         selector {
///             #[name = "eat"] guard(bb_key_equals(*hungry, true), observer_abort = both) { wait(5s) }
///             #[name = "sleep"] running
///         }
///     }
/// }
///
/// let (mut cat, mut hungry) = (Cat::new(), Key::new(false));
/// cat.tick(&mut hungry, Time::ZERO);
///
/// let view = cat.inspect(&hungry);
/// assert_eq!(view.running().map(|node| node.name()).collect::<Vec<_>>(), ["Cat", "selector", "sleep"]);
/// let eat = view.guard("eat").unwrap();
/// assert!(eat.is_armed() && !eat.child_active);
/// assert_eq!(eat.trigger, Trigger::Signals);
/// ```
#[derive(Clone)]
pub struct View {
    nodes: Nodes,
    facts: Vec<Facts>,
}

/// How a guard, or a cooldown that observes, stands.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GuardView<'a> {
    /// The guard.
    pub node: Node<'a>,
    /// Whether its child is running.
    pub child_active: bool,
    /// Whether it can abort a later branch, and what it waits for.
    pub arming: Arming,
    /// What makes it test its condition again.
    pub trigger: Trigger,
    /// The last evaluation by its observer, which the test on entry is not. Only a
    /// [`Traced`](super::Traced) tree remembers it.
    pub last_poll: Option<LastPoll>,
}

/// What makes a guard test its condition after entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Trigger {
    /// Nothing: it has no `observer_abort`.
    #[default]
    Never,
    /// One of its signals.
    Signals,
    /// Every tick, or its `polling_rate`.
    Polling,
}

/// One evaluation of an observer's condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LastPoll {
    /// The result, with `invert` applied. An error counts as false.
    pub holds: bool,
    /// The time of that tick.
    pub time: Time,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    is_running: bool,
    is_stopping: bool,
    /// The index of the node at which a `sequence(resume)` would go on.
    place: Option<usize>,
    arming: Arming,
    trigger: Trigger,
    last_poll: Option<LastPoll>,
}

impl View {
    /// The running path, outermost first. Under a parallel it branches, from left to right.
    pub fn running(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes.iter().filter(|node| self.facts[node.index()].is_running)
    }

    /// The running nodes with nothing running inside them. Each prints as its path.
    pub fn running_leaves(&self) -> impl Iterator<Item = Node<'_>> {
        let parents_of_next = self.running().skip(1).map(|next| next.parent().map(Node::index)).chain([None]);
        self.running().zip(parents_of_next).filter(|(node, parent)| *parent != Some(node.index())).map(|(node, _)| node)
    }

    /// Whether a node of this name is running.
    #[must_use]
    pub fn is_running(&self, name: &str) -> bool {
        self.running().any(|node| node.name() == name)
    }

    /// The running nodes that are being halted, and wait for clean-up or a section to end. After `stop`, the tree is the first.
    pub fn stopping(&self) -> impl Iterator<Item = Node<'_>> {
        self.running().filter(|&node| self.is_stopping(node))
    }

    fn is_stopping(&self, node: Node<'_>) -> bool {
        self.facts[node.index()].is_running
            && node.ancestors().chain([node]).any(|node| self.facts[node.index()].is_stopping)
    }

    /// Each `sequence(resume)` that keeps a place, with the node at which it will go on.
    pub fn kept_places(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        self.nodes.iter().filter_map(|node| Some((node, self.nodes.get(self.facts[node.index()].place?))))
    }

    /// Each guard, and each cooldown that observes, in source order.
    pub fn guards(&self) -> impl Iterator<Item = GuardView<'_>> {
        self.nodes.iter().filter_map(|node| self.as_guard(node))
    }

    /// The first of those with this `#[name = ".."]`.
    #[must_use]
    pub fn guard(&self, name: &str) -> Option<GuardView<'_>> {
        self.guards().find(|guard| guard.node.name() == name)
    }

    fn as_guard<'a>(&self, node: Node<'a>) -> Option<GuardView<'a>> {
        let Facts { is_running, arming, trigger, last_poll, .. } = self.facts[node.index()];
        let is_guard = node.metadata().kind == NodeKind::Guard || trigger != Trigger::Never;
        is_guard.then_some(GuardView { node, child_active: is_running, arming, trigger, last_poll })
    }

    pub(super) fn with_polls(mut self, polls: impl Iterator<Item = Option<LastPoll>>) -> Self {
        self.facts.iter_mut().zip(polls).for_each(|(facts, poll)| facts.last_poll = poll);
        self
    }
}

impl GuardView<'_> {
    /// Whether it watches for a chance to abort a later branch.
    #[must_use]
    pub fn is_armed(&self) -> bool {
        self.arming != Arming::Unarmed
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for node in self.nodes.iter() {
            let line_break = if node.index() == 0 { "" } else { "\n" };
            let mark = match self.facts[node.index()].is_running {
                true if self.is_stopping(node) => '!',
                true => '>',
                false => ' ',
            };
            let indent = 2 * node.ancestors().count();
            write!(f, "{line_break}{mark} {:indent$}{}", "", node.metadata().heading())?;
            if let Some(place) = self.facts[node.index()].place {
                write!(f, "  [goes on at {}]", self.nodes.get(place).name())?;
            }
            let Some(guard) = self.as_guard(node).filter(|guard| guard.trigger != Trigger::Never) else { continue };
            write!(f, "  [{}", if guard.trigger == Trigger::Signals { "signalled" } else { "polled" })?;
            if guard.is_armed() {
                write!(f, ", {}", guard.arming)?;
            }
            if let Some(LastPoll { holds, time }) = guard.last_poll {
                write!(f, ", {holds} at {time:?}")?;
            }
            f.write_str("]")?;
        }
        Ok(())
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

struct Survey<'a> {
    cursor: Cursor<'a>,
    facts: Vec<Facts>,
}

impl Inspector for Survey<'_> {
    fn stopped_at(&mut self, number: u32) {
        if number != 0 {
            let node = self.cursor.node(number);
            node.ancestors().chain([node]).for_each(|node| self.facts[node.index()].is_running = true);
        }
    }

    fn stopping(&mut self, number: u32, top: u32) {
        let (node, top) = (self.cursor.node(number), self.cursor.node(top).index());
        let halted = node.ancestors().chain([node]).filter(|node| node.index() >= top);
        halted.for_each(|node| self.facts[node.index()].is_stopping = true);
    }

    fn keeps(&mut self, sequence: u32, place: u32) {
        self.facts[self.cursor.node(sequence).index()].place = (place != 0).then(|| self.cursor.node(place).index());
    }

    fn observer(&mut self, number: u32, arming: machine::Arming, is_signalled: &dyn Fn(bool) -> bool) {
        let facts = &mut self.facts[self.cursor.node(number).index()];
        facts.arming = Arming::of(arming);
        let is_watching = facts.is_running || facts.arming != Arming::Unarmed;
        facts.trigger = if is_signalled(is_watching) { Trigger::Signals } else { Trigger::Polling };
    }

    fn descend(&mut self, call: u32) {
        self.cursor.descend(call);
    }

    fn ascend(&mut self) {
        self.cursor.ascend();
    }
}
