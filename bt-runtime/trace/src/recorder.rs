//! The latest events of one agent, in bounded memory.

use super::event::Moment;
use super::log::{Change, Log, Record, Size};
use super::nodes::Nodes;
use super::repeats::{ShutGates, Values};
use super::text::clipped;
use super::{Arming, Detail, Node, TraceEvent, TraceKind, Tracer, Value, ValueRole};
use core::fmt;

const BYTES_PER_CHANGE: usize = 100;
const LEAST_BYTES: usize = 1 << 20;
/// What an error takes beside its message.
const ERROR_BYTES: usize = 128;

/// Keeps the latest events of one agent: the one that it was last given to. It prints as a log.
///
/// A tick in which nothing changes takes no room. Clones are cheap, and keep what it held then. With
/// the feature `viewer`, it keeps values too, and `to_html` makes a page of it.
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
    #[doc(hidden)]
    pub log: Log,
    /// When the last call into the tree ended, and how many records there had been by then.
    #[doc(hidden)]
    pub settled: (Moment, u64),
    nodes: Nodes,
    values: Values,
    shut: ShutGates,
    /// The next entry is that of a node which was running already.
    is_under_way: bool,
}

impl Recorder {
    /// Keeps the last `capacity` changes, at about 50 bytes each. A change is an event, or an observer
    /// being armed differently. Memory is taken as they come.
    ///
    /// It keeps fewer if long errors and values would take it past 100 bytes for each, or past 1 MB if
    /// that is more. An error is taken to be as large as its message.
    #[must_use]
    pub fn new(capacity: usize) -> Self {
        Self::limited(Size { changes: capacity, bytes: capacity.saturating_mul(BYTES_PER_CHANGE).max(LEAST_BYTES) })
    }

    #[doc(hidden)]
    pub fn limited(limit: Size) -> Self {
        let (settled, nodes, values, shut) = Default::default();
        Self { log: Log::new(limit, 1), settled, nodes, values, shut, is_under_way: false }
    }

    /// The events that it holds, oldest first.
    pub fn events(&self) -> impl Iterator<Item = TraceEvent<'_>> {
        self.log.records_from(0).filter_map(|record| {
            let kind = match &record.change {
                Change::Event(kind) => kind.clone(),
                Change::UnderWay => TraceKind::Entered,
                _ => return None,
            };
            Some(record.moment.event(self.nodes.get(record.node()), kind))
        })
    }

    /// How many changes it has dropped to make room.
    #[must_use]
    pub fn dropped(&self) -> u64 {
        self.log.dropped_changes
    }

    #[cfg(feature = "viewer")]
    #[doc(hidden)]
    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    #[doc(hidden)]
    pub fn follows(&self, node: Node<'_>) -> bool {
        self.nodes.are_of_the_same_agent(node.nodes)
    }

    fn push<Kind>(&mut self, event: &TraceEvent<'_, Kind>, change: Change, text_bytes: usize) {
        self.log.push(Record::new(event.moment(), event.node.index(), change, text_bytes));
    }
}

impl Tracer for Recorder {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        if !self.follows(event.node) {
            return;
        }
        self.values.close(&mut self.log);
        self.shut.follow(event);
        let text_bytes = match &event.kind {
            TraceKind::Erred(error) => ERROR_BYTES + clipped(self.log.limit().bytes, format_args!("{error:#}")).len(),
            _ => 0,
        };
        let is_under_way = core::mem::take(&mut self.is_under_way);
        self.push(event, if is_under_way { Change::UnderWay } else { Change::Event(event.kind.clone()) }, text_bytes);
    }

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        if !self.follows(event.node) {
            if event.kind == Detail::Attached {
                *self = Self { nodes: event.node.nodes.clone(), ..Self::limited(self.log.limit()) };
                (self.log.first_tick, self.settled.0) = (event.tick + 1, event.moment());
            }
            return;
        }
        if let Detail::Polled(_) = event.kind {
            // If this look showed no values, those of an earlier one must not pass for its own.
            self.values.open(event, ValueRole::Read, &mut self.log);
        }
        self.values.close(&mut self.log);
        match event.kind {
            Detail::Attached => self.push(event, Change::Restarted, 0),
            Detail::Stopped => {
                (self.values, self.shut) = Default::default();
                self.push(event, Change::Stopped, 0);
                self.settled.1 = self.log.end;
            }
            Detail::UnderWay => self.is_under_way = true,
            Detail::Rearmed(arming) => {
                if arming == Arming::Pending {
                    self.shut.renew(event.node);
                }
                self.push(event, Change::Arming(arming), 0);
            }
            Detail::Shut => self.shut.hear(event.node),
            Detail::Evaluates(role) => self.values.open(event, role, &mut self.log),
            Detail::Settled => {
                self.shut.settle(event.moment(), &mut self.log);
                self.settled = (event.moment(), self.log.end);
            }
            Detail::Calling | Detail::Returned | Detail::Polled(_) => {}
        }
    }

    fn hear_value(&mut self, event: &TraceEvent<'_, Value<'_>>) {
        if self.wants_values() && self.follows(event.node) {
            self.values.hear(event, &mut self.log);
        }
    }

    /// Only a page shows them.
    fn wants_values(&self) -> bool {
        cfg!(feature = "viewer")
    }
}

impl fmt::Display for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.events().try_for_each(|event| writeln!(f, "{event}"))
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("limit", &self.log.limit()).finish_non_exhaustive()
    }
}
