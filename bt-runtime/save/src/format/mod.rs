//! Between a snapshot and serde.

mod failure;
mod packing;
mod parts;
mod past;
mod read;
mod records;
mod transfer;
mod unpacking;
mod version_1;
mod version_2;
mod write;

pub use crate::model::Slot;
pub use failure::{ErrorRecord, RestoredError};
pub use read::{Contents, Edits, Read, Refusal, Values, read};
pub use records::RangeRecord;
pub use transfer::{Transfer, transfer};
pub use version_1::identity_in_format_1;
pub use write::{check_values, write};
