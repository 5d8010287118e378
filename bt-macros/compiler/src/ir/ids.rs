//! The indices by which the parts of a program name each other.

use super::{Part, Purpose};

/// A node's number in pre-order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(pub usize);

/// A region goes by its first node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RegionId(pub NodeId);

/// A value of one region's counter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StopId(pub usize);

/// A block's place in its routine.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldId {
    pub node: NodeId,
    pub part: Part,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SiteId {
    pub node: NodeId,
    pub purpose: Purpose,
}

/// Each takes one number, its *argument*, and gives a [`Reply`](super::Reply).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RoutineId {
    /// Resumes a region, or enters it. With the argument 1, a place that was kept is entered again.
    Step(RegionId),
    /// Halts a region, from its stop up to the node that the argument numbers. It is called in each tick while it
    /// replies `Running`. A result means that an uninterruptible section has ended the region instead.
    Halt(RegionId),
    /// Halts the regions of a node's children. The argument is how many of them have had this tick already.
    HaltChildren(NodeId),
    /// Steps the clauses of a `try`.
    CleanUp(NodeId),
    /// Lets the armed observers in a node look. Success if any wants to abort.
    Look(NodeId),
    /// Success if one that wants to abort is open, with the gates around it.
    MayFire(NodeId),
    /// Whether a node is open. `Running` if that depends on a binding that is not alive, and `Neither` after an error.
    Opens(NodeId),
    /// Does something to the child of a control node that the argument numbers.
    Child(NodeId, ChildRequest),
    /// Clears what outlives the runs of a control node's child.
    Forget(NodeId),

    /// Adds what a region waits for to the schedule.
    Wake(RegionId),
    /// Adds what the armed observers in a node wait for.
    WakeArmed(NodeId),
    /// Success if a region is in an uninterruptible section, and `Running` if one of several children in it is.
    Protection(RegionId),
    /// `Success` for the child of a control node that is running, and `Running` for one that is stopping.
    ChildStatus(NodeId),
    Disarm(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChildRequest {
    Step,
    Halt,
    Opens,
    Forget,
}

impl NodeId {
    pub const ROOT: Self = Self(0);

    pub fn first_child(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn field(self, part: Part) -> FieldId {
        FieldId { node: self, part }
    }

    pub fn site(self, purpose: Purpose) -> SiteId {
        SiteId { node: self, purpose }
    }
}

impl RegionId {
    pub const ROOT: Self = Self(NodeId::ROOT);

    pub fn starting_at(first: NodeId) -> Self {
        Self(first)
    }

    pub fn first(self) -> NodeId {
        self.0
    }
}

impl StopId {
    pub const IDLE: Self = Self(0);

    /// The range that holds only this.
    pub fn alone(self) -> std::ops::Range<Self> {
        self..Self(self.0 + 1)
    }
}
