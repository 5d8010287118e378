//! What a tree stores.

use super::{FieldId, NodeId, SiteId};
use crate::ast::Call;
use crate::diagnostics::Reported;

/// The pieces of state that a node can have, one of each at most. Types in capitals are the runtime's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// A leaf's `#[memory]`.
    Memory,
    /// What outlives the runs of a subtree. The rest of its state is in the counter.
    Subtree,
    /// The node's value, for its parent or a `let`.
    Value,
    /// A child's value, until it is known to be the node's.
    Inner,
    /// What a `switch`, a `let` condition or a `for_each` binds for its child.
    Bound,
    Items,
    /// A `Failure` that the node may end with later.
    Failure,

    /// `Time`s.
    Deadline,
    ReadyAt,
    Period,
    /// When the node last had a tick.
    LastTick,
    /// How many iterations have not ended.
    Left,
    Pause,
    /// A second `Pause`, for the end of a range.
    LongestPause,
    Beat,
    Tally,
    Order,
    Rivals,

    /// An observer's `Arming`.
    Arming,
    /// The `Seen` stamps of an observer, of its `retrigger`, and of a run of branches.
    Seen,
    Retrigger,
    Quiet,
    PollingRate,
    RetryAfter,

    /// A bit: a child has failed with an error.
    Erred,
    /// That error. It takes space only if the tree has code that returns errors.
    Error,
    /// A bit: this branch of a reactive selector is not known to be closed.
    PassedOver,

    /// These take space only if a halt can take time. The last two belong to a region, by its first node.
    Stage,
    Halter,
    /// The `Failure` that a halter will end with.
    HeldFailure,
    /// The node in a region that has to be halted and entered afresh, after an edit. It takes space only if the tree
    /// can be loaded, and has clean-up.
    Renewal,
}

pub struct Field<'a> {
    pub holds: Holds<'a>,
    /// Whether it outlives a run.
    pub is_lasting: bool,
}

/// What a field's [`Part`] leaves open about its type.
#[derive(Clone)]
pub enum Holds<'a> {
    Known,
    /// A value, or items, of this type. It may be empty.
    Values(Ty<'a>),
    /// A stamp for each signal that this site reads.
    Stamps(SiteId),
}

/// The type of a value.
#[derive(Clone)]
pub enum Ty<'a> {
    Written(&'a syn::Type),
    ValueOf(&'a Call),
    Tuple(Vec<Self>),
    /// Of one item.
    Array(Box<Self>),
    Optional(Box<Self>),
    /// What is inside another, which is the value of this node.
    Part(NodeId, Box<Self>, Within),
    /// A type that must have the shape of this node's value.
    Shaped(NodeId, Box<Self>),
    Invalid(Reported),
}

impl Ty<'_> {
    pub const UNIT: Self = Self::Tuple(Vec::new());
}

/// How a composite's value holds a child's.
#[derive(Clone, Copy)]
pub enum Within {
    Tuple(usize),
    Array,
    Optional,
}

/// Where a node whose value is wanted puts it.
#[derive(Clone)]
pub struct Slot<'a> {
    pub field: FieldId,
    pub ty: Ty<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arming {
    Off,
    Low,
    High,
    Pending,
}

/// How far a node that has to wait for its children has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Running,
    Succeeded,
    Failed,
    Halted,
    Undo,
    Finally,
}

/// Who waits for a region's clean-up, and what for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Halter {
    pub node: NodeId,
    pub aim: Aim,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// To fail the node.
    Fail,
    /// To run its child anew.
    Restart,
    /// To enter the node, which is a branch of a selector.
    Enter,
    /// Something around the region is halting it.
    Outside,
    /// The same, by a control node that resets the child, which forgets what outlives a run once it has stopped.
    Reset,
    /// A halt from outside is over, and the region keeps its place.
    Paused,
}

impl Halter {
    pub const OUTSIDE: Self = Self { node: NodeId::ROOT, aim: Aim::Outside };
    pub const RESET: Self = Self { node: NodeId::ROOT, aim: Aim::Reset };
    pub const PAUSED: Self = Self { node: NodeId::ROOT, aim: Aim::Paused };
}
