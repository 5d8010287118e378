//! A tree as data: its state, the user's code, and routines of operations on them.
//!
//! It holds no Rust but what the user wrote, in [`Site`]s and [`Ty`]s. `Display` prints it.

mod ids;
mod operations;
mod print;
mod sites;
mod state;

pub use ids::*;
pub use operations::*;
pub use sites::*;
pub use state::*;

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Program<'a> {
    /// All state but the counters, which the layout gives.
    pub fields: BTreeMap<FieldId, Field<'a>>,
    pub sites: BTreeMap<SiteId, Site<'a>>,
    pub routines: BTreeMap<RoutineId, Routine<'a>>,
    /// The routine that answers each request from outside. Without one, there is nothing to do: nothing is
    /// armed or protected, and the tree is always open.
    pub entries: BTreeMap<Request, RoutineId>,
}

/// What a runner, or a tree that calls this one, asks of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Request {
    Step,
    Halt,
    Look,
    MayFire,
    Opens,
    Wake,
    WakeArmed,
    Protection,
    Disarm,
}

pub struct Routine<'a> {
    /// It starts at the first.
    pub blocks: Vec<Block<'a>>,
    /// How many [`Flag::Local`]s it has. They start false, and its [`Number`]s at zero.
    pub flags: usize,
}

pub struct Block<'a> {
    /// The node that it belongs to, and what it is to that node.
    pub name: (NodeId, &'static str),
    pub operations: Vec<Op<'a>>,
    pub exit: Exit<BlockId>,
}

impl Block<'_> {
    /// Whether it writes a [`Number`], as some block of a routine must if any reads one.
    pub fn sets_number(&self) -> bool {
        self.operations.iter().any(|operation| matches!(operation, Op::Set(..)))
            || matches!(self.exit, Exit::Try { usage: Usage::Store(..), .. })
    }
}
