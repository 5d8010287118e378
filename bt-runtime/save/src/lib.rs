//! Saving a run in progress, and loading it again.
//!
//! `#[derive(Serialize, Deserialize)]` on a tree is all that most programs need.
//!
//! ```
//! # use bt_runtime::prelude::*;
//! bt! {
//!     #[derive(Serialize, Deserialize)]
//!     tree Nap(cx: ()) { wait(5s) }
//! }
//!
//! let mut nap = Nap::new();
//! nap.tick(&mut (), Time::ZERO);
//! let bytes = postcard::to_allocvec(&nap).unwrap();
//!
//! let mut nap: Nap = postcard::from_bytes(&bytes).unwrap();
//! assert_eq!(nap.next_wake(&()), Wake::At(Time::from_secs(5)));
//! ```
//!
//! Some formats, postcard among them, drop the text of an error. [`check`] and [`load`] give the
//! cause whatever the format.
#![allow(missing_docs, reason = "most of it is for generated code, and hidden from users")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

// Saving takes a `Snapshot` of the machine, which checks that the state is one a run can reach.
// Loading fills in a blank machine and takes a snapshot of that, so each rule is written once.
mod checksum;
mod consistency;
mod error;
mod failure;
mod hash;
mod identity;
mod plan;
mod protocol;
mod read;
mod records;
mod running;
mod signals;
mod snapshot;
mod source;
mod stored;
mod values;
mod write;

pub use error::{SaveError, SaveErrorKind};
pub use failure::RestoredError;
pub use signals::NoteSignals;
pub use values::Unchecked;

pub use protocol::{Loaded, Saved};

/// The version of the saved form that this library writes. It reads this one and all earlier ones.
pub const FORMAT_VERSION: u32 = 1;

/// Whether the tree can be saved as it stands.
///
/// # Errors
///
/// Names the node that cannot be saved, such as a running async action.
pub fn check(tree: &impl Saved) -> Result<(), SaveError> {
    write::Document::of(tree).map(drop)
}

/// Loads a tree as `Deserialize` does, but says why a save is refused in a way that programs can test.
///
/// ```
/// # use bt_runtime::prelude::*;
/// use bt_runtime::save::{self, SaveErrorKind};
///
/// bt! {
///     #[derive(Serialize)]
///     tree Nap(cx: ()) { wait(5s) }
///     #[derive(Debug, Deserialize)]
///     tree Sleep(cx: ()) { wait(480min) }
/// }
///
/// let bytes = postcard::to_allocvec(&Nap::new()).unwrap();
/// let refusal = save::load::<Sleep>(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap_err();
/// assert_eq!(refusal.kind(), SaveErrorKind::OtherTree);
/// ```
///
/// # Errors
///
/// If the save is of another version, tree or structure, or is damaged.
pub fn load<'de, T: Loaded>(deserializer: impl serde::Deserializer<'de>) -> Result<T, SaveError> {
    let refusal = read::Refusal::default();
    read::tree(deserializer, &refusal).map_err(|error| refusal.take().unwrap_or_else(|| SaveError::damaged(error)))
}

/// What generated code calls.
#[doc(hidden)]
pub mod __private {
    pub use super::plan::{Node, Plan, Role};
    pub use super::protocol::{Load, Loaded, Save, Saved, Subtree, arguments, loaded, saved};
    pub use super::read::deserialize;
    pub use super::records::Facet;
    pub use super::snapshot::Snapshot;
    pub use super::source::{Read, Source};
    pub use super::stored::{LoadSlot, Loadable, Savable, SaveSlot};
    pub use super::write::serialize;
    pub use bt_core::signal::loading::{await_signals, note};
    pub use erased_serde::Serialize as Erased;
    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};
}
