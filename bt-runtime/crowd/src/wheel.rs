//! A hierarchical timer wheel. Its levels are the bytes of a time, so it suits any clock, and a jump costs no more than a step.
//!
//! A slot is a list of pages from one pool. So alarms are read in a row, and memory follows their number, whichever slots they are in.

use super::set::Set;
use alloc::vec::Vec;
use bt_core::Time;

const SLOTS_IN_LEVEL: usize = 256;
const SLOTS: usize = SLOTS_IN_LEVEL * size_of::<Time>();
const PAGE: usize = 32;
const NO_PAGE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
pub struct Alarm {
    pub deadline: Time,
    pub agent: u32,
}

struct Page {
    alarms: [Alarm; PAGE],
    next: u32,
}

/// Its first page holds `len` alarms, and the others are full.
#[derive(Clone, Copy)]
struct Slot {
    page: u32,
    len: u32,
}

impl Slot {
    const EMPTY: Self = Self { page: NO_PAGE, len: PAGE as u32 };
}

pub struct Wheel {
    /// Every alarm is later. It lies in the level of the highest byte in which it differs from this.
    now: Time,
    /// In the order of their times.
    slots: Vec<Slot>,
    occupied: Set,
    pages: Vec<Page>,
    free_page: u32,
    len: usize,
}

impl Wheel {
    pub fn new() -> Self {
        let slots = alloc::vec![Slot::EMPTY; SLOTS];
        Self { now: Time::ZERO, slots, occupied: Set::EMPTY, pages: Vec::new(), free_page: NO_PAGE, len: 0 }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Forgets all alarms, and keeps their memory.
    pub fn restart(&mut self, now: Time) {
        self.advance(Time::MAX, |_| {});
        self.now = now;
    }

    /// The deadline must be later than `now`.
    #[inline]
    pub fn add(&mut self, alarm: Alarm) {
        let index = slot_of(alarm.deadline, self.now);
        if self.slots[index].len as usize >= PAGE {
            self.add_page(index);
        }
        let slot = &mut self.slots[index];
        self.pages[slot.page as usize].alarms[slot.len as usize % PAGE] = alarm;
        slot.len += 1;
        self.len += 1;
    }

    #[cold]
    fn add_page(&mut self, index: usize) {
        if self.free_page == NO_PAGE {
            self.free_page = self.pages.len() as u32;
            self.pages.push(Page { alarms: [Alarm::default(); PAGE], next: NO_PAGE });
        }
        let page = self.free_page;
        self.free_page = core::mem::replace(&mut self.pages[page as usize].next, self.slots[index].page);
        self.slots[index] = Slot { page, len: 0 };
        self.occupied.insert(index);
    }

    /// Moves on to `now`, which must not be earlier, and gives up the alarms that have come.
    pub fn advance(&mut self, now: Time, mut ring: impl FnMut(&[Alarm])) {
        let last = slot_of(now, core::mem::replace(&mut self.now, now));
        // Only the last of these slots can hold alarms that have not come. They go back once it is empty, to lower levels.
        let mut from = 0;
        while let Some(index) = self.occupied.first_from(from).filter(|&index| index <= last) {
            self.occupied.remove(index);
            let Slot { mut page, mut len } = core::mem::replace(&mut self.slots[index], Slot::EMPTY);
            while page != NO_PAGE {
                let Page { mut alarms, next } = self.pages[page as usize];
                self.pages[page as usize].next = core::mem::replace(&mut self.free_page, page);
                self.len -= len as usize;
                let (come, later) = split(&mut alarms[..len as usize], now);
                ring(come);
                later.iter().for_each(|&alarm| self.add(alarm));
                (page, len) = (next, PAGE as u32);
            }
            from = index + 1;
        }
    }
}

#[inline]
fn slot_of(deadline: Time, now: Time) -> usize {
    let level = ((deadline.as_nanos() ^ now.as_nanos()) | 1).ilog2() / u8::BITS;
    level as usize * SLOTS_IN_LEVEL + usize::from((deadline.as_nanos() >> (level * u8::BITS)) as u8)
}

/// Puts the alarms that have come first. Which have is not predictable, so this does not branch on it.
#[inline]
fn split(alarms: &mut [Alarm], now: Time) -> (&[Alarm], &[Alarm]) {
    let mut come = 0;
    for index in 0..alarms.len() {
        let has_come = alarms[index].deadline <= now;
        alarms.swap(come, index);
        come += usize::from(has_come);
    }
    alarms.split_at(come)
}
