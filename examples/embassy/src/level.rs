use bt_runtime::{Observable, Stamp};
use core::sync::atomic::{AtomicU32, Ordering};
use core::task::Waker;
use embassy_sync::waitqueue::AtomicWaker;

// ANCHOR: level
/// An input that one interrupt or task sets, and one tree observes.
pub struct Level {
    /// Counts the edges, so it is odd while the input is high.
    edges: AtomicU32,
    observer: AtomicWaker,
}

impl Level {
    pub const fn low() -> Self {
        Self { edges: AtomicU32::new(0), observer: AtomicWaker::new() }
    }

    pub fn set(&self, is_high: bool) {
        if is_high != self.is_high() {
            self.edges.store(self.edges.load(Ordering::SeqCst).wrapping_add(1), Ordering::SeqCst);
            self.observer.wake();
        }
    }

    pub fn is_high(&self) -> bool {
        self.edges.load(Ordering::SeqCst) % 2 == 1
    }
}

impl Observable for Level {
    fn stamp(&self) -> Stamp {
        Stamp::new(self.edges.load(Ordering::SeqCst).into())
    }

    fn wake_on_change(&self, waker: &Waker) {
        self.observer.register(waker);
    }

    fn needs_polling(&self) -> bool {
        false
    }
}
// ANCHOR_END: level
