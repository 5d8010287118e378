//! Wakes that come from futures and other threads. Ringing takes no lock and does not allocate.

use super::set::{CAPACITY, ones};
use alloc::sync::Arc;
use alloc::task::Wake;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicUsize};
use core::task::Waker;

const WORD: usize = usize::BITS as usize;

/// A bit for each place in a block.
pub struct Bells {
    rung: [AtomicUsize; CAPACITY / WORD],
    is_any_rung: AtomicBool,
}

impl Bells {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { rung: [const { AtomicUsize::new(0) }; CAPACITY / WORD], is_any_rung: AtomicBool::new(false) })
    }

    pub fn waker(self: &Arc<Self>, place: usize) -> Waker {
        Arc::new(Bell { bells: self.clone(), place }).into()
    }

    pub fn is_rung(&self, place: usize) -> bool {
        self.rung[place / WORD].load(Relaxed) & 1 << (place % WORD) != 0
    }

    /// Reports each place that has been woken since the last call.
    #[inline]
    pub fn answer(&self, mut wake: impl FnMut(usize)) {
        if self.is_any_rung.load(Relaxed) && self.is_any_rung.swap(false, Acquire) {
            for (index, word) in self.rung.iter().enumerate().filter(|(_, word)| word.load(Relaxed) != 0) {
                ones(word.swap(0, Acquire) as u64).for_each(|bit| wake(index * WORD + bit));
            }
        }
    }
}

struct Bell {
    bells: Arc<Bells>,
    place: usize,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.bells.rung[self.place / WORD].fetch_or(1 << (self.place % WORD), Release);
        // A swap, so that whoever clears the flag sees the bits of all who set it, and not only of the last.
        self.bells.is_any_rung.swap(true, Release);
    }
}
