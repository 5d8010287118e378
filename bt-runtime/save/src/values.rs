//! A value that is kept out of the checksum.

use core::ops::{Deref, DerefMut};
use serde::{Deserialize, Serialize};

/// The name by which the checksum knows an [`Unchecked`].
pub(super) const UNCHECKED: &str = "BtUnchecked";

/// Keeps a value out of a save's checksum.
///
/// Loading saves each value again to verify it. Wrap one that does not come back as it went, such as a
/// handle that is renumbered when it is loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "BtUnchecked")]
pub struct Unchecked<T>(pub T);

impl<T> Deref for Unchecked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Unchecked<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
