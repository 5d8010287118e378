//! Telling the stamps that were issued after a tree was loaded from older ones.

use super::{BLOCK, Key, Signal, Stamp, reserve_block};
use crate::machine::{Seen, Stamps};
#[cfg(feature = "std")]
use {super::Counter, core::sync::atomic::Ordering};

/// Puts the stamp of a source that has just been loaded beyond any watermark: loading is not a signal.
const LOADED: u64 = 1 << 63;

/// The last watermark. Threads give up the blocks that they reserved before it.
#[cfg(feature = "std")]
static FLOOR: Counter = Counter::new(0);

/// A block number that is above those of all stamps so far, and below those of all later ones.
pub fn watermark() -> u64 {
    let block = reserve_block() / BLOCK;
    #[cfg(feature = "std")]
    FLOOR.fetch_max(block as _, Ordering::Relaxed);
    block
}

#[cfg(feature = "std")]
#[inline]
#[allow(clippy::useless_conversion, reason = "the counter is narrower on some targets")]
pub(super) fn is_stale(version: u64) -> bool {
    version / BLOCK < u64::from(FLOOR.load(Ordering::Relaxed))
}

impl Stamp {
    pub(crate) fn block(self) -> u64 {
        self.0 / BLOCK
    }
}

impl Signal {
    #[doc(hidden)]
    pub fn loaded() -> Self {
        Self(Stamp(Stamp::unique().0 | LOADED))
    }
}

impl<T> Key<T> {
    #[doc(hidden)]
    pub fn loaded(value: T) -> Self {
        Self { value, changed: Signal::loaded() }
    }
}

/// The high bits of a mark. They are arbitrary, so that users' own stamps are unlikely to have them.
const MARK: u64 = 0xB75A_7000_0000_0000;
/// The bits that hold the watermark of the load.
const WATERMARK: u64 = (1 << 44) - 1;
pub const FIRED: Stamp = Stamp(MARK);

/// Marks a guard if one of its signals has fired.
pub fn note<S: Stamps>(seen: &mut Seen<S>, stamps: S) {
    // A guard that has just been loaded gets a real snapshot, which shows any later change.
    seen.0 = if seen.differs(&stamps) && seen.means_a_signal(&stamps) { S::filled(FIRED) } else { stamps };
}

/// Marks a guard that is being loaded.
pub fn await_signals<S: Stamps>(seen: &mut Seen<S>) {
    seen.0 = S::filled(Stamp(MARK | watermark() & WATERMARK));
}

/// Whether stamps that differ from a snapshot mean that a signal has fired.
pub fn has_fired<S: Stamps>(snapshot: &S, stamps: &S) -> bool {
    match snapshot.find(&|stamp| stamp.0 & !WATERMARK == MARK) {
        None | Some(FIRED) => true,
        Some(mark) => {
            let since_load = mark.0 & WATERMARK..watermark();
            stamps.find(&|stamp| since_load.contains(&stamp.block())).is_some()
        }
    }
}
