//! Values and shut gates are reported in tick after tick. This lets through only what has changed.

use super::event::Moment;
use super::log::{Change, Log, Record};
use super::text::append_clipped;
use super::{Shared, TraceEvent, Value, ValueRole};
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::{swap, take};

const MOST_BYTES_OF_A_VALUE: usize = 200;

/// The values of one evaluation stay together, since `a && b` reads `b` only at times.
#[derive(Clone, Default)]
pub(super) struct Values {
    /// The evaluation that is being heard.
    open: Option<(Moment, usize, ValueRole)>,
    names: Vec<&'static str>,
    text: String,
    last: BTreeMap<(usize, u8), Shared<str>>,
}

impl Values {
    pub fn hear(&mut self, event: &TraceEvent<'_, Value<'_>>, log: &mut Log) {
        let Value { role, text: name, value } = event.kind;
        if self.names.contains(&name) {
            self.close(log);
        }
        self.open(event, role, log);
        self.text.extend([if self.names.is_empty() { "" } else { ", " }, name, " = "]);
        self.names.push(name);
        append_clipped(&mut self.text, MOST_BYTES_OF_A_VALUE, format_args!("{value:?}"));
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
        self.names.clear();
        self.text.clear();
    }
}

/// The gates that one call finds shut are recorded together, unless the last such call found the same.
#[derive(Clone, Default)]
pub(super) struct ShutGates {
    found: Vec<usize>,
    last: Vec<usize>,
    /// An abort has become pending, and needs a reason of its own.
    pub is_news: bool,
}

impl ShutGates {
    pub fn hear(&mut self, node: usize) {
        if !self.found.contains(&node) {
            self.found.push(node);
        }
    }

    pub fn settle(&mut self, moment: Moment, log: &mut Log) {
        if !self.found.is_empty() && (take(&mut self.is_news) || self.found != self.last) {
            self.found.iter().for_each(|&node| log.push(Record::new(moment, node, Change::Shut, 0)));
            swap(&mut self.found, &mut self.last);
        }
        self.found.clear();
    }
}
