//! The threshold rule of `sequence` and `parallel`.

use super::Reply;

/// How many of a composite's children have ended each way.
#[derive(Clone, Debug)]
pub struct Tally {
    pub succeeded: u16,
    pub failed: u16,
}

impl Tally {
    /// Whether the failure just counted is the one that put the threshold out of reach.
    #[inline]
    #[must_use]
    pub fn just_lost(&self, threshold: usize, children: usize) -> bool {
        usize::from(self.failed) + threshold == children + 1
    }

    /// How the composite stands. A threshold of 0 asks for nothing, so every child runs to its end.
    #[inline]
    #[must_use]
    pub fn reply(&self, threshold: usize, children: usize, wait_all: bool) -> Reply {
        let (succeeded, failed) = (usize::from(self.succeeded), usize::from(self.failed));
        if (wait_all || threshold == 0) && succeeded + failed < children {
            Reply::Running
        } else if succeeded >= threshold {
            Reply::Success
        } else if failed + threshold > children {
            Reply::Failure
        } else {
            Reply::Running
        }
    }
}
