//! `retrigger` across a save.
//!
//! Stamps mean nothing in another process, so none is saved. Any other observer simply evaluates once
//! after a load, but `retrigger` has to know whether a signal has fired. In place of its snapshot, a
//! loaded guard holds a mark: "one has", or "one has if its stamp is newer than the load".

use bt_core::machine::{Compiled, Machine};

/// Lets a save carry the signals that a guard with `retrigger` has not yet seen.
///
/// A [`Key`](bt_core::Key) saves as its value alone, and saving a tree does not see the context. So a signal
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
