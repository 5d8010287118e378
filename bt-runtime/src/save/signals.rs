//! `retrigger` across a save.
//!
//! Stamps mean nothing in another process, so none is saved. Any other observer simply evaluates once
//! after a load, but `retrigger` has to know whether a signal has fired. In place of its snapshot, a
//! loaded guard holds a mark: "one has", or "one has if its stamp is newer than the load".

use super::records::{Flag, Recorded};
use crate::machine::{Compiled, Machine, Seen, Stamps};
use crate::signal::Stamp;
use crate::signal::loading::watermark;

/// The high bits of a mark. They are arbitrary, so that users' own stamps are unlikely to have them.
const MARK: u64 = 0xB75A_7000_0000_0000;
/// The bits that hold the watermark of the load.
const WATERMARK: u64 = (1 << 44) - 1;
const FIRED: Stamp = Stamp(MARK);

/// Lets a save carry the signals that a guard with `retrigger` has not yet seen.
///
/// A [`Key`](crate::Key) saves as its value alone, and saving a tree does not see the context. So a signal
/// that fires after the guard's last look and before the save is lost, unless this is called first.
/// No other kind of guard needs it.
pub trait NoteSignals<Cx: ?Sized> {
    /// Call it just before saving. It does not change what the tree does.
    ///
    /// Called just after loading, it also lets the guard notice a key that is then replaced with a clone
    /// from before the load.
    fn note_signals(&mut self, cx: &Cx);
}

impl<T: Compiled<State: Machine<Cx>>, Cx: ?Sized> NoteSignals<Cx> for T {
    fn note_signals(&mut self, cx: &Cx) {
        let (run, kept, _) = self.parts();
        run.note_signals(kept, cx);
    }
}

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

impl<S: Stamps> Recorded for Seen<S> {
    type Record = bool;

    fn record(&self) -> bool {
        self.0.find(&|stamp| stamp == FIRED).is_some()
    }

    fn restored(has_fired: bool) -> Result<Self, &'static str> {
        Flag::restored(has_fired).map(|Flag| Self(S::filled(FIRED)))
    }
}
