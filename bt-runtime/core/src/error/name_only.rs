//! What an error keeps without a heap. It never refers to metadata, so the linker can drop that.

use super::{Place, Source};
use core::fmt;

#[derive(Clone, PartialEq)]
pub(super) struct Details(&'static str);

impl Details {
    pub fn new(node: &'static str, _: impl Source) -> Self {
        Self(node)
    }

    pub fn from_message(node: &'static str, _: fmt::Arguments<'_>) -> Self {
        Self(node)
    }

    pub fn named(self, node: &'static str) -> Self {
        if self.0.is_empty() { Self(node) } else { self }
    }

    #[inline]
    pub fn placed(self, _: Place) -> Self {
        self
    }

    pub fn node(&self) -> &'static str {
        self.0
    }

    pub fn place(&self) -> Option<Place> {
        None
    }

    pub fn source(&self) -> Option<&dyn Source> {
        None
    }
}
