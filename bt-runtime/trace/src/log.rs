//! A queue of records that is bounded in bytes, and cheap to clone.

use super::event::Moment;
use super::{AbortMode, Arming, Shared, TraceKind, ValueRole};
use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
use bt_core::Outcome;

/// Records are kept in pages, which clones share. Pages of one size leave no holes in the heap.
const PAGE_RECORDS: usize = 64;
/// Memory is freed a page at a time, so one with much text ends early.
const PAGE_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Record {
    pub moment: Moment,
    pub change: Change,
    node: u32,
    /// Its own size, and that of the text that it holds.
    bytes: u32,
}

#[derive(Clone)]
pub enum Change {
    Event(TraceKind),
    /// It was running when tracing started.
    UnderWay,
    Arming(Arming),
    /// All the values of one evaluation, as `a = 1, b = 2`.
    Values(ValueRole, Shared<str>),
    Shut,
    Stopped,
    Restarted,
}

/// What a record says about a node until the next of the same slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Entry,
    End,
    Arming,
    Values(u8),
    Shut,
    Tracing,
}

impl Record {
    pub fn new(moment: Moment, node: usize, change: Change, text_bytes: usize) -> Self {
        let narrow = |number| u32::try_from(number).unwrap_or(u32::MAX);
        Self { moment, change, node: narrow(node), bytes: narrow(size_of::<Self>() + text_bytes) }
    }

    pub fn node(&self) -> usize {
        self.node as usize
    }

    /// Whether it counts against a limit on changes.
    fn counts(&self) -> bool {
        matches!(self.change, Change::Event(_) | Change::UnderWay | Change::Arming(_))
    }

    fn slot(&self) -> Option<Slot> {
        Some(match self.change {
            Change::Event(TraceKind::Entered) | Change::UnderWay => Slot::Entry,
            Change::Event(TraceKind::Ended(_) | TraceKind::Halted) => Slot::End,
            Change::Event(_) => return None,
            Change::Arming(_) => Slot::Arming,
            Change::Values(role, _) => Slot::Values(role as u8),
            Change::Shut => Slot::Shut,
            Change::Stopped | Change::Restarted => Slot::Tracing,
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub changes: usize,
    pub bytes: usize,
}

/// Records are numbered from 0, and keep their numbers when earlier ones are dropped.
#[derive(Clone, Default)]
pub struct Log {
    limit: Size,
    held: Size,
    /// Each with the number of its first record.
    pages: VecDeque<(u64, Shared<Vec<Record>>)>,
    room_in_page: usize,
    /// The number of the oldest record that is kept, and of the next to come.
    pub start: u64,
    pub end: u64,
    pub dropped_changes: u64,
    /// The first tick of which nothing is missing.
    pub first_tick: u64,
    /// The last dropped record of each slot. They say how things stood when the kept ones start.
    baseline: BTreeMap<(usize, Slot), (u64, Record)>,
}

impl Log {
    pub fn new(limit: Size, first_tick: u64) -> Self {
        Self { limit, first_tick, ..Self::default() }
    }

    pub fn limit(&self) -> Size {
        self.limit
    }

    pub fn push(&mut self, record: Record) {
        let bytes = record.bytes as usize;
        self.held.changes += usize::from(record.counts());
        self.held.bytes += bytes;
        match self.pages.back_mut() {
            Some((_, page)) if page.len() < PAGE_RECORDS && bytes <= self.room_in_page => {
                let page = Shared::make_mut(page);
                page.reserve_exact(PAGE_RECORDS - page.len());
                page.push(record);
            }
            full => {
                full.and_then(|(_, page)| Shared::get_mut(page)).into_iter().for_each(Vec::shrink_to_fit);
                self.pages.push_back((self.end, Shared::new(alloc::vec![record])));
                self.room_in_page = PAGE_BYTES;
            }
        }
        self.room_in_page = self.room_in_page.saturating_sub(bytes);
        self.end += 1;
        self.set_limit(self.limit);
    }

    pub fn set_limit(&mut self, limit: Size) {
        self.limit = limit;
        while self.held.changes > limit.changes || self.held.bytes > limit.bytes {
            self.drop_oldest();
        }
    }

    fn drop_oldest(&mut self) {
        let (first, page) = &self.pages[0];
        let position = (self.start - first) as usize;
        let oldest = &page[position];
        if let Some(slot) = oldest.slot() {
            self.baseline.insert((oldest.node(), slot), (self.start, oldest.clone()));
        }
        self.held.changes -= usize::from(oldest.counts());
        self.held.bytes -= oldest.bytes as usize;
        self.dropped_changes += u64::from(oldest.counts());
        self.first_tick = oldest.moment.tick + 1;
        self.start += 1;
        if position + 1 == page.len() {
            self.pages.pop_front();
        }
    }

    /// The kept records, from the one with this number on.
    pub fn records_from(&self, number: u64) -> impl Iterator<Item = &Record> {
        let number = number.clamp(self.start, self.end);
        let page = self.pages.partition_point(|(first, _)| *first <= number).saturating_sub(1);
        let skipped = self.pages.get(page).map_or(0, |(first, _)| (number - first) as usize);
        self.pages.range(page..).flat_map(|(_, page)| page.iter()).skip(skipped)
    }

    /// Oldest first.
    #[cfg(feature = "viewer")]
    pub fn baseline(&self) -> impl Iterator<Item = &Record> {
        let mut numbered: Vec<_> = self.baseline.values().collect();
        numbered.sort_by_key(|(number, _)| number);
        numbered.into_iter().map(|(_, record)| record)
    }
}

impl Change {
    /// The viewer's page has a `Code` with the same numbers.
    #[must_use]
    pub fn code(&self) -> usize {
        match self {
            Self::Event(TraceKind::Entered) => 0,
            Self::UnderWay => 1,
            Self::Event(TraceKind::Ended(Outcome::Failure(failure))) if failure.is_timeout() => 4,
            Self::Event(TraceKind::Ended(Outcome::Failure(_))) => 3,
            Self::Event(TraceKind::Ended(_)) => 2,
            Self::Event(TraceKind::Halted) => 5,
            Self::Event(TraceKind::Aborts(AbortMode::OwnChild)) => 6,
            Self::Event(TraceKind::Aborts(AbortMode::LowerPriority)) => 7,
            Self::Event(TraceKind::Aborts(AbortMode::Retrigger)) => 8,
            Self::Event(TraceKind::Erred(_)) => 9,
            Self::Event(TraceKind::MissedSignal) => 10,
            Self::Arming(Arming::Unarmed) => 11,
            Self::Arming(Arming::WhileFalse) => 12,
            Self::Arming(Arming::WhileTrue) => 13,
            Self::Arming(Arming::Pending) => 14,
            Self::Values(ValueRole::Read, _) => 15,
            Self::Values(ValueRole::Binding, _) => 16,
            Self::Values(ValueRole::Argument, _) => 17,
            Self::Values(ValueRole::Score, _) => 18,
            Self::Shut => 19,
            Self::Stopped => 20,
            Self::Restarted => 21,
            Self::Event(TraceKind::Switches) => 22,
            Self::Event(TraceKind::PassedOver) => 23,
            Self::Event(TraceKind::Pauses) => 24,
            Self::Event(TraceKind::Resumes) => 25,
            Self::Event(TraceKind::Waits) => 26,
            Self::Event(TraceKind::UsesEvent) => 27,
            Self::Event(TraceKind::Stopping) => 28,
        }
    }
}
