use alloc::string::{String, ToString};
use core::fmt::{self, Display};

/// Why a tree cannot be saved, or a save is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveError {
    kind: SaveErrorKind,
    cause: String,
}

/// The sorts of [`SaveError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveErrorKind {
    /// The tree holds something that has no saved form, such as a running future.
    Unsavable,
    /// The save has a format version that this library does not know.
    UnknownVersion,
    /// The save is of a tree with another name.
    OtherTree,
    /// The tree has changed in a way that the save cannot follow, or at all if that was asked for.
    Restructured,
    /// The save cannot be read, or describes a state that no run reaches.
    Damaged,
}

impl SaveError {
    pub(crate) fn new(kind: SaveErrorKind, cause: impl Display) -> Self {
        Self { kind, cause: cause.to_string() }
    }

    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::new(SaveErrorKind::Damaged, cause)
    }

    /// What sort of error it is.
    #[must_use]
    pub fn kind(&self) -> SaveErrorKind {
        self.kind
    }
}

impl Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headline = match self.kind {
            SaveErrorKind::Unsavable => "cannot save the tree",
            SaveErrorKind::UnknownVersion => "the save has an unknown format",
            SaveErrorKind::OtherTree => "the save is from another tree",
            SaveErrorKind::Restructured => "the tree's structure has changed since the save",
            SaveErrorKind::Damaged => "the save is damaged",
        };
        write!(f, "{headline}: {}", self.cause)
    }
}

impl core::error::Error for SaveError {}
