//! Between a snapshot and serde.

mod failure;
mod packing;
mod parts;
mod read;
mod records;
mod unpacking;
mod version_1;
mod version_2;
mod write;

pub use failure::{ErrorRecord, RestoredError};
pub use read::{Contents, Edits, Read, Refusal, Slot, Values, read};
pub use records::RangeRecord;
pub use version_1::identity_in_format_1;
pub(crate) use write::check_values;
pub use write::write;
