//! A tree's structure, as far as saving needs it. Nodes are numbered as its machine numbers them,
//! but a save knows them only by their paths.

use super::SaveError;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use bt_core::NodeMetadata;
use bt_core::error::Place;
use core::fmt::Display;

pub struct Plan {
    pub metadata: &'static NodeMetadata,
    pub nodes: &'static [Node],
    /// The leaves that it calls, those inside conditions too.
    pub leaves: &'static [&'static NodeMetadata],
}

pub struct Node {
    pub(super) parent: u32,
    pub(super) children: &'static [u32],
    pub(super) role: Role,
    /// Its tokens, without layout.
    pub(super) text: &'static str,
    pub(super) may_succeed: bool,
    /// Whether it is an observer that is armed however it ends.
    pub(super) always_arms: bool,
}

/// How a node stands to its children while it runs.
#[derive(Clone, Copy)]
pub enum Role {
    /// It ends in the tick that enters it.
    Instant,
    Leaf,
    /// What it is, for the error.
    Unsavable(&'static str),
    Subtree(fn() -> &'static Plan),
    /// Runs one of its children, once: a decorator, `decision` or `switch`.
    Branch,
    /// The same, with a region of its own for that child.
    Enclosure,
    Sequence {
        threshold: usize,
    },
    /// `returns` is whether an observer can take it back to an earlier child.
    Selector {
        returns: bool,
    },
    /// A random or utility selector.
    Ranked,
    Parallel {
        threshold: usize,
        wait_all: bool,
    },
    Race,
    Control,
    /// `count` is the number of iterations, if that is a literal.
    Loop {
        count: Option<u64>,
    },
}

impl Node {
    #[must_use]
    pub const fn new(parent: u32, children: &'static [u32], role: Role, text: &'static str) -> Self {
        Self { parent, children, role, text, may_succeed: true, always_arms: false }
    }

    #[must_use]
    pub const fn never_succeeds(self) -> Self {
        Self { may_succeed: false, ..self }
    }

    #[must_use]
    pub const fn always_arms(self) -> Self {
        Self { always_arms: true, ..self }
    }
}

impl Role {
    #[must_use]
    pub const fn provided(self, can_run: bool) -> Self {
        if can_run { self } else { Self::Instant }
    }

    /// Whether its children have counters of their own.
    pub(super) fn has_regions(self) -> bool {
        self.forks() || matches!(self, Self::Enclosure)
    }

    /// Whether several of its children can run at once.
    pub(super) fn forks(self) -> bool {
        matches!(self, Self::Parallel { .. } | Self::Race | Self::Control)
    }
}

impl Plan {
    pub(super) fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    pub(super) fn numbered(&self) -> impl Iterator<Item = (u32, &Node)> {
        (0..).zip(self.nodes)
    }

    /// Each step outwards from a node, as a child and its parent.
    pub(super) fn ascent(&self, node: u32) -> impl Iterator<Item = (u32, u32)> {
        let step = |child| (child != 0).then(|| (child, self.node(child).parent));
        core::iter::successors(step(node), move |&(_, parent)| step(parent))
    }

    /// Its index among its siblings.
    pub(super) fn position(&self, node: u32) -> usize {
        self.node(self.node(node).parent).children.partition_point(|&sibling| sibling < node)
    }

    pub(super) fn path(&self, node: u32) -> String {
        let outwards: Vec<_> = self.ascent(node).map(|(child, _)| self.position(child)).collect();
        path(outwards.into_iter().rev())
    }

    /// The node that a path names.
    pub(super) fn find(&self, path: &str) -> Option<u32> {
        let mut steps = path.strip_prefix('/')?.split_terminator('/');
        let node = steps.try_fold(0, |node, step| self.node(node).children.get(step.parse::<usize>().ok()?).copied());
        node.filter(|&node| self.path(node) == path)
    }

    /// The plan of the tree that a node calls.
    pub(super) fn called(&self, node: u32) -> Option<&'static Self> {
        if let Role::Subtree(plan) = self.node(node).role { Some(plan()) } else { None }
    }

    /// Visits its nodes in pre-order, those of a subtree right after the call.
    pub(super) fn walk(&'static self, visit: &mut impl FnMut(&'static Self, u32)) {
        for (node, _) in self.numbered() {
            visit(self, node);
            if let Some(subtree) = self.called(node) {
                subtree.walk(visit);
            }
        }
    }

    pub(super) fn place(&self, node: u32) -> Place {
        Place { tree: self.metadata, node }
    }

    /// A sentence about a node.
    pub(super) fn about(&self, node: u32, predicate: impl Display) -> String {
        format!("node {}, {}, {predicate}", self.path(node), self.place(node))
    }

    pub(super) fn damaged(&self, node: u32, predicate: impl Display) -> SaveError {
        SaveError::damaged(self.about(node, predicate))
    }
}

/// `/` for the tree itself, and otherwise the child indices that lead to a node: `/0/2/1`.
pub fn path(indices: impl Iterator<Item = usize>) -> String {
    let path: String = indices.flat_map(|index| ["/".into(), format!("{index}")]).collect();
    if path.is_empty() { "/".into() } else { path }
}
