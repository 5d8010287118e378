//! Between a snapshot and a tree that `bt!` has compiled. One from a file uses the same collector and restorer.

mod collect;
mod pieces;
mod protocol;
mod restore;
mod signals;
mod source;
mod stored;
mod visit;

pub use collect::{Checked, Collector, Value, check, serialize, snapshot};
pub use pieces::{Piece, Position};
pub use protocol::{Definition, Load, Loaded, Reading, Save, Saved, Subtree, arguments, loaded, saved};
pub use restore::{Restorer, deserialize, load};
pub use signals::NoteSignals;
pub use source::{Listed, Source, range_of};
pub use stored::{IsLoadable, IsNotStorable, IsSavable, LoadSlot, Loadable, Passing, Savable, SaveSlot};
pub use visit::{VisitStored, Visitor};
