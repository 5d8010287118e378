//! The latest events of one agent, in bounded memory.

use super::event::Moment;
use super::nodes::Nodes;
use super::{Arming, Detail, Node, TraceEvent, TraceKind, Tracer};
use alloc::collections::{BTreeMap, VecDeque};
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;
use alloc::vec::Vec;
use core::fmt;
#[cfg(not(target_has_atomic = "ptr"))]
use portable_atomic_util::Arc as Shared;

/// Records are kept in pages of this many, which clones share.
const PAGE: usize = 512;

/// Keeps the latest events of one agent: the one that it was last given to. It prints as a log.
///
/// A tick in which nothing changes takes no room. Clones are cheap, and keep what it held then. With
/// the feature `viewer`, `to_html` makes a page of it.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Nap(cx: ()) { wait(5s) } }
///
/// let mut nap = Traced::new(Nap::new(), Recorder::new(2));
/// nap.tick(&mut (), Time::ZERO);
/// nap.tick(&mut (), Time::from_secs(5));
/// assert_eq!(nap.tracer().to_string(), "  5.000s   wait(5s) succeeded\n  5.000s Nap succeeded\n");
/// assert_eq!(nap.tracer().dropped(), 2);
/// ```
#[derive(Clone)]
pub struct Recorder {
    capacity: usize,
    nodes: Nodes,
    agent: usize,
    pages: VecDeque<Shared<Vec<Record>>>,
    /// How many records at the start of the first page have been dropped.
    skipped: usize,
    len: usize,
    dropped: u64,
    /// The last dropped status and arming of each node, in which the kept records start.
    baseline: BTreeMap<(usize, bool), Record>,
    /// When the last call into the tree ended, and how many records there had been by then.
    settled: (Moment, u64),
    /// How many agents it has been given to.
    generation: u64,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer reads all of it"))]
pub(crate) struct Record {
    /// How many came before it.
    pub number: u64,
    pub moment: Moment,
    pub node: usize,
    pub change: Change,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer reads all of it"))]
pub(crate) enum Change {
    Event(TraceKind),
    Arming(Arming),
}

impl Recorder {
    /// Keeps the last `capacity` changes, at about 50 bytes each. A change is an event, or an observer
    /// being armed differently. Memory is taken as they come.
    #[must_use]
    pub fn new(capacity: usize) -> Self {
        let (nodes, pages, baseline, settled) = Default::default();
        Self { capacity, nodes, agent: 0, pages, skipped: 0, len: 0, dropped: 0, baseline, settled, generation: 0 }
    }

    /// The events that it holds, oldest first.
    pub fn events(&self) -> impl Iterator<Item = TraceEvent<'_>> {
        self.records_from(0).filter_map(|record| match &record.change {
            Change::Event(kind) => Some(record.moment.event(self.nodes.get(record.node), kind.clone())),
            Change::Arming(_) => None,
        })
    }

    /// How many changes it has dropped to make room.
    #[must_use]
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// The kept records, from the one with this number on.
    pub(crate) fn records_from(&self, number: u64) -> impl Iterator<Item = &Record> {
        let ahead = usize::try_from(number.saturating_sub(self.dropped)).map_or(self.len, |ahead| ahead.min(self.len));
        let start = self.skipped + ahead;
        self.pages.iter().skip(start / PAGE).flat_map(|page| page.iter()).skip(start % PAGE)
    }

    fn total(&self) -> u64 {
        self.dropped + self.len as u64
    }

    fn follows(&self, node: Node<'_>) -> bool {
        node.nodes.identity() == self.agent
    }

    fn push<Kind>(&mut self, event: &TraceEvent<'_, Kind>, change: Change) {
        let record = Record { number: self.total(), moment: event.moment(), node: event.node.index(), change };
        match self.pages.back_mut().filter(|page| page.len() < PAGE) {
            Some(page) => Shared::make_mut(page).push(record),
            None => self.pages.push_back(Shared::new(alloc::vec![record])),
        }
        self.len += 1;
        if self.len > self.capacity {
            self.drop_oldest();
        }
    }

    fn drop_oldest(&mut self) {
        let oldest = &self.pages[0][self.skipped];
        if !matches!(oldest.change, Change::Event(TraceKind::Aborts(_) | TraceKind::Erred(_) | TraceKind::MissedSignal))
        {
            self.baseline.insert((oldest.node, matches!(oldest.change, Change::Arming(_))), oldest.clone());
        }
        (self.skipped, self.len, self.dropped) = (self.skipped + 1, self.len - 1, self.dropped + 1);
        if self.skipped == PAGE {
            self.pages.pop_front();
            self.skipped = 0;
        }
    }
}

#[cfg(feature = "viewer")]
impl Recorder {
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes.iter()
    }

    pub(crate) fn baseline(&self) -> impl Iterator<Item = &Record> {
        self.baseline.values()
    }

    pub(crate) fn settled(&self) -> (Moment, u64) {
        self.settled
    }
}

impl Tracer for Recorder {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        if self.follows(event.node) {
            self.push(event, Change::Event(event.kind.clone()));
        }
    }

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        match event.kind {
            Detail::Attached => {
                let (nodes, generation) = (event.node.nodes, self.generation + 1);
                *self = Self { nodes: nodes.clone(), agent: nodes.identity(), generation, ..Self::new(self.capacity) };
            }
            _ if !self.follows(event.node) => {}
            Detail::Rearmed(arming) => self.push(event, Change::Arming(arming)),
            Detail::Settled => self.settled = (event.moment(), self.total()),
            Detail::Calling | Detail::Returned | Detail::Polled(_) | Detail::Shut => {}
        }
    }
}

impl fmt::Display for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.events().try_for_each(|event| writeln!(f, "{event}"))
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("len", &self.len).field("capacity", &self.capacity).finish_non_exhaustive()
    }
}
