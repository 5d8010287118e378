//! One agent: its recording, and the line that sums it up in the page's list.

use super::message;
use bt_trace::{Detail, Node, Recorder, TraceEvent, TraceKind, Tracer, Value};
use serde::Serialize;
use std::collections::VecDeque;
use std::format;
use std::string::String;
use std::vec::Vec;

/// An agent aborts constantly if it did so in this many of the last [`RECENT_TICKS`]: four times a second at 60 Hz.
const CONSTANT_ABORTS: usize = 16;
const RECENT_TICKS: u64 = 240;
const MOST_LEAVES_NAMED: usize = 3;

#[derive(Clone)]
pub struct Agent {
    pub recorder: Recorder,
    pub presence: Presence,
    /// The agent that its tracer went on to, as it does when a tree file is edited.
    pub successor: Option<u64>,
    name: String,
    running_leaves: Vec<usize>,
    last_leaf: Option<usize>,
    errors: u64,
    aborts: u64,
    /// The last ticks that had an abort.
    abort_ticks: VecDeque<u64>,
    has_aborted_constantly: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Traced,
    Stopped,
    /// Its tracer was dropped.
    Gone,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    id: u64,
    name: String,
    tree: &'static str,
    presence: Presence,
    #[serde(skip_serializing_if = "Option::is_none")]
    successor: Option<u64>,
    doing: String,
    errors: u64,
    aborts: u64,
    aborts_constantly: bool,
    has_aborted_constantly: bool,
}

impl Agent {
    /// The recorder must have been given to a tree. Without a name, the agent has that of the tree.
    pub fn new(name: Option<String>, recorder: Recorder) -> Self {
        let mut agent = Self {
            recorder: recorder.clone(),
            presence: Presence::Traced,
            successor: None,
            name: name.unwrap_or_else(|| recorder.nodes().get(0).name().into()),
            running_leaves: Vec::new(),
            last_leaf: None,
            errors: 0,
            aborts: 0,
            abort_ticks: VecDeque::new(),
            has_aborted_constantly: false,
        };
        recorder.events().for_each(|event| agent.tally(&event));
        agent
    }

    pub fn has_trouble(&self) -> bool {
        self.errors > 0 || self.has_aborted_constantly
    }

    pub fn summary(&self, id: u64) -> Summary {
        let nodes = self.recorder.nodes();
        let leaves = self.running_leaves.iter().take(MOST_LEAVES_NAMED).map(|&leaf| activity(nodes.get(leaf)));
        let doing = match self.last_leaf {
            Some(leaf) if self.running_leaves.is_empty() => format!("last: {}", activity(nodes.get(leaf))),
            _ => leaves.collect::<Vec<_>>().join(", "),
        };
        Summary {
            id,
            name: self.name.clone(),
            tree: nodes.get(0).name(),
            presence: self.presence,
            successor: self.successor,
            doing,
            errors: self.errors,
            aborts: self.aborts,
            aborts_constantly: self.aborts_constantly(self.recorder.settled.0.tick),
            has_aborted_constantly: self.has_aborted_constantly,
        }
    }

    fn aborts_constantly(&self, now: u64) -> bool {
        self.abort_ticks.len() == CONSTANT_ABORTS && now < self.abort_ticks[0] + RECENT_TICKS
    }

    fn tally(&mut self, event: &TraceEvent<'_>) {
        let (index, is_leaf) = (event.node.index(), event.node.metadata().children.is_empty());
        match event.kind {
            TraceKind::Entered if is_leaf => {
                self.running_leaves.push(index);
                self.last_leaf = Some(index);
            }
            TraceKind::Ended(_) | TraceKind::Halted if is_leaf => self.running_leaves.retain(|&leaf| leaf != index),
            TraceKind::Erred(_) | TraceKind::MissedSignal => self.errors += 1,
            TraceKind::Aborts(_) | TraceKind::Switches => {
                self.aborts += 1;
                if self.abort_ticks.back() != Some(&event.tick) {
                    self.abort_ticks.drain(..self.abort_ticks.len().saturating_sub(CONSTANT_ABORTS - 1));
                    self.abort_ticks.push_back(event.tick);
                    self.has_aborted_constantly |= self.aborts_constantly(event.tick);
                }
            }
            _ => {}
        }
    }
}

/// A leaf, after the nearest node around it that has a name of its own or is a subtree.
fn activity(leaf: Node<'_>) -> String {
    let is_telling = |node: &Node<'_>| {
        let metadata = node.metadata();
        node.parent().is_some() && (metadata.name != metadata.keyword || metadata.kind == bt_core::NodeKind::Tree)
    };
    let around = leaf.ancestors().find(is_telling);
    around.map_or_else(|| leaf.name().into(), |around| format!("{} › {}", around.name(), leaf.name()))
}

impl Tracer for Agent {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        if self.recorder.follows(event.node) {
            self.tally(event);
            self.recorder.hear(&event.with(message::as_text(&event.kind)));
        }
    }

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        if !self.recorder.follows(event.node) {
            return;
        }
        match event.kind {
            Detail::Attached => self.presence = Presence::Traced,
            Detail::Stopped => {
                (self.presence, self.running_leaves, self.last_leaf) = (Presence::Stopped, Vec::new(), None)
            }
            _ => {}
        }
        self.recorder.hear_detail(event);
    }

    fn hear_value(&mut self, event: &TraceEvent<'_, Value<'_>>) {
        self.recorder.hear_value(event);
    }
}
