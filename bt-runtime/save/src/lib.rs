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

mod compiled;
mod error;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod model;

pub use compiled::{Checked, Loaded, NoteSignals, Saved, VisitStored, check};
pub use error::{SaveError, SaveErrorKind};
#[doc(inline)]
pub use format::RestoredError;
#[doc(inline)]
pub use model::{Change, ChangeKind, Report};

use format::Edits;
use serde::Deserializer;

/// The version of the saved form that this library writes. It reads this one and all earlier ones.
pub const FORMAT_VERSION: u32 = 2;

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
/// If the save is of another version or tree, or is damaged, or the tree has a new parameter.
pub fn load<'de, T: Loaded>(deserializer: impl Deserializer<'de>) -> Result<T, SaveError> {
    load_with_report(deserializer).map(|(tree, _)| tree)
}

/// [`load`], with a report of what an edit of the tree has restarted or dropped.
///
/// # Errors
///
/// As [`load`].
pub fn load_with_report<'de, T: Loaded>(deserializer: impl Deserializer<'de>) -> Result<(T, Report), SaveError> {
    compiled::load(deserializer, Edits::Allowed)
}

/// [`load`], but only into the tree as it was saved.
///
/// # Errors
///
/// As [`load`], and [`SaveErrorKind::Restructured`] if the tree or a subtree has been edited.
pub fn load_unchanged<'de, T: Loaded>(deserializer: impl Deserializer<'de>) -> Result<T, SaveError> {
    compiled::load(deserializer, Edits::Refused).map(|(tree, _)| tree)
}

/// What generated code calls.
#[doc(hidden)]
pub mod __private {
    pub use super::compiled::*;
    pub use super::format::{Read, Slot};
    pub use super::model::{Facet, Facets, Manner, Node, Role};
    pub use alloc::boxed::Box;
    pub use bt_core::signal::loading::{await_signals, note};
    pub use core::any::Any;
    pub use erased_serde::Serialize as Erased;
    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};
}
