//! Between a snapshot and a tree that `bt!` has compiled.

mod collect;
mod pieces;
mod protocol;
mod restore;
mod signals;
mod source;
mod stored;
mod visit;

pub use collect::{Collector, check, serialize};
pub use pieces::Piece;
pub use protocol::{Definition, Load, Loaded, Reading, Save, Saved, Subtree, arguments, loaded, saved};
pub use restore::{Restorer, deserialize, load};
pub use signals::NoteSignals;
pub use source::Source;
pub use stored::{IsLoadable, IsNotStorable, IsSavable, LoadSlot, Loadable, Passing, Savable, SaveSlot};
pub use visit::{VisitStored, Visitor};
