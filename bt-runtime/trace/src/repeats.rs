//! Values and shut gates are reported in tick after tick. This lets through only what has changed.

use super::event::Moment;
use super::log::{Change, Log, Record};
use super::text::append_clipped;
use super::{Node, Shared, TraceEvent, TraceKind, Value, ValueRole};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;
use core::ops::Range;

const MOST_BYTES_OF_A_VALUE: usize = 200;

/// The values of one evaluation stay together, since `a && b` reads `b` only at times.
#[derive(Clone, Default)]
pub(super) struct Values {
    /// The evaluation that is being heard.
    open: Option<(Moment, usize, ValueRole)>,
    /// Where each of its values is in `text`.
    parts: Vec<Range<usize>>,
    text: String,
    last: BTreeMap<(usize, u8), Shared<str>>,
}

impl Values {
    pub fn hear(&mut self, event: &TraceEvent<'_, Value<'_>>, log: &mut Log) {
        let Value { role, text: name, value } = event.kind;
        self.open(event, role, log);
        let end = self.text.len();
        self.text.push_str(if end == 0 { "" } else { ", " });
        let start = self.text.len();
        self.text.extend([name, " = "]);
        append_clipped(&mut self.text, MOST_BYTES_OF_A_VALUE, format_args!("{value:?}"));
        // Two operands may read the same.
        if self.parts.iter().any(|part| self.text[part.clone()] == self.text[start..]) {
            self.text.truncate(end);
        } else {
            self.parts.push(start..self.text.len());
        }
    }

    /// Goes on with this node's evaluation, or begins one that has no values so far.
    pub fn open<Kind>(&mut self, event: &TraceEvent<'_, Kind>, role: ValueRole, log: &mut Log) {
        if self.open.is_none_or(|(_, node, open)| (node, open) != (event.node.index(), role)) {
            self.close(log);
            self.open = Some((event.moment(), event.node.index(), role));
        }
    }

    pub fn close(&mut self, log: &mut Log) {
        let Some((moment, node, role)) = self.open.take() else { return };
        if self.last.get(&(node, role as u8)).map_or("", |last| last) != self.text {
            let text = Shared::<str>::from(self.text.as_str());
            self.last.insert((node, role as u8), text.clone());
            log.push(Record::new(moment, node, Change::Values(role, text), self.text.len() + 2 * size_of::<usize>()));
        }
        self.parts.clear();
        self.text.clear();
    }
}

/// The gates that one call finds shut in a branch are recorded together, unless the last call to ask found the same.
///
/// Branches are kept apart because each is asked at its own pace.
#[derive(Clone, Default)]
pub(super) struct ShutGates {
    is_running: Vec<bool>,
    /// As `(branch, gate)`, in this call.
    found: BTreeSet<(usize, usize)>,
    last: BTreeMap<usize, Vec<usize>>,
}

impl ShutGates {
    pub fn follow(&mut self, event: &TraceEvent<'_>) {
        let index = event.node.index();
        self.is_running.resize(event.node.nodes.len(), false);
        match event.kind {
            TraceKind::Entered => {
                self.is_running[index] = true;
                self.found.retain(|&(branch, _)| branch != index);
                self.last.remove(&index);
            }
            TraceKind::Ended(_) | TraceKind::Halted => self.is_running[index] = false,
            _ => {}
        }
    }

    /// The outermost node around this one, or itself, that is not running.
    fn branch_of(&self, node: Node<'_>) -> usize {
        let is_idle = |node: &Node<'_>| self.is_running.get(node.index()) != Some(&true);
        node.ancestors().filter(is_idle).map(Node::index).min().unwrap_or(node.index())
    }

    pub fn hear(&mut self, gate: Node<'_>) {
        self.found.insert((self.branch_of(gate), gate.index()));
    }

    /// An abort has become pending, and needs a reason of its own.
    pub fn renew(&mut self, observer: Node<'_>) {
        self.last.remove(&self.branch_of(observer));
    }

    pub fn settle(&mut self, moment: Moment, log: &mut Log) {
        let found: Vec<_> = take(&mut self.found).into_iter().collect();
        for together in found.chunk_by(|one, next| one.0 == next.0) {
            let (gates, last) = (together.iter().map(|&(_, gate)| gate), self.last.entry(together[0].0).or_default());
            if !gates.clone().eq(last.iter().copied()) {
                *last = gates.collect();
                last.iter().for_each(|&gate| log.push(Record::new(moment, gate, Change::Shut, 0)));
            }
        }
    }
}
