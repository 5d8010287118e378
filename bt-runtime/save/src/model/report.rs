//! What an edit has cost a run.
#![warn(missing_docs)]

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// What a load has restarted or dropped, since the tree has been edited. It prints one change to a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Empty if the run goes on with all that it had.
    pub changes: Vec<Change>,
}

/// One line of a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What has happened.
    pub kind: ChangeKind,
    /// The node, with its path if it is in the new tree, and otherwise its keyword.
    pub node: String,
}

/// The sorts of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The node starts afresh, in place of what was running there.
    Restarted,
    /// A cooldown that had been started is gone.
    DroppedCooldown,
    /// A `#[memory]` is gone.
    DroppedMemory,
    /// The place that a `sequence(resume)` kept is gone.
    DroppedPlace,
    /// The node was running, and its hook or its clauses cannot be run.
    DroppedCleanUp,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.kind {
            ChangeKind::Restarted => "restarted",
            ChangeKind::DroppedCooldown => "dropped the time of",
            ChangeKind::DroppedMemory => "dropped the memory of",
            ChangeKind::DroppedPlace => "dropped the kept place of",
            ChangeKind::DroppedCleanUp => "dropped the clean-up of",
        };
        write!(f, "{verb} {}", self.node)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.changes.iter().try_for_each(|change| writeln!(f, "{change}"))
    }
}
