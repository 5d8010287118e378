//! One numbering for the nodes of a tree and of all its subtrees.

use super::Shared;
use alloc::vec::Vec;
use bt_core::metadata::OneLine;
use bt_core::{NodeKind, NodeMetadata};
use core::fmt;

/// A node at its place in a whole tree. A subtree that is called twice has two sets of these.
///
/// It prints as its path: `Sentry > selector > flee`.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) nodes: &'a Nodes,
    index: usize,
}

impl<'a> Node<'a> {
    /// Its line in the tree's outline, from 0.
    #[must_use]
    pub fn index(self) -> usize {
        self.index
    }

    /// Its `#[name = ".."]`, or else its keyword.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.metadata().name
    }

    /// Its kind, arguments, source location and so on.
    #[must_use]
    pub fn metadata(self) -> &'static NodeMetadata {
        self.nodes.0[self.index].metadata
    }

    /// The node around it. The outermost tree has none.
    #[must_use]
    pub fn parent(self) -> Option<Self> {
        self.nodes.0[self.index].parent.map(|parent| self.nodes.get(parent))
    }

    /// The nodes around it, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        core::iter::successors(self.parent(), |node| node.parent())
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = self.parent() {
            write!(f, "{parent} > ")?;
        }
        OneLine(self.name()).fmt(f)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} {self}", self.index)
    }
}

/// A tree's nodes in pre-order. The call of a subtree and that subtree's root are one node.
#[derive(Clone, Default)]
pub struct Nodes(Shared<[Entry]>);

struct Entry {
    metadata: &'static NodeMetadata,
    parent: Option<usize>,
    /// The tree in which it is written.
    written_in: usize,
    /// If it is a tree, the nodes that its machine numbers 0, 1, 2 and so on.
    own: Vec<usize>,
}

impl Nodes {
    pub fn new(tree: &'static NodeMetadata) -> Self {
        let mut entries: Vec<Entry> = Vec::new();
        for (index, (metadata, parent)) in tree.preorder().enumerate() {
            let mut entry = Entry { metadata, parent, written_in: 0, own: Vec::new() };
            if let Some(parent) = parent {
                let is_tree = entries[parent].metadata.kind == NodeKind::Tree;
                entry.written_in = if is_tree { parent } else { entries[parent].written_in };
                entries[entry.written_in].own.push(index);
            }
            entry.own.extend((metadata.kind == NodeKind::Tree).then_some(index));
            entries.push(entry);
        }
        Self(entries.into())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, index: usize) -> Node<'_> {
        Node { nodes: self, index }
    }

    pub fn iter(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn are_of_the_same_tree(&self, other: &Self) -> bool {
        // A constant can have several addresses.
        let (ours, theirs) = (self.0[0].metadata, other.0[0].metadata);
        core::ptr::eq(ours, theirs) || ours == theirs
    }

    /// Each traced agent has a table of its own.
    pub fn are_of_the_same_agent(&self, other: &Self) -> bool {
        Shared::ptr_eq(&self.0, &other.0)
    }
}

/// Follows a machine into and out of subtrees, to translate its numbers.
pub(super) struct Cursor<'a> {
    nodes: &'a Nodes,
    tree: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(nodes: &'a Nodes) -> Self {
        Self { nodes, tree: 0 }
    }

    pub fn node(&self, number: u32) -> Node<'a> {
        self.nodes.get(self.nodes.0[self.tree].own[number as usize])
    }

    pub fn descend(&mut self, call: u32) {
        self.tree = self.node(call).index;
    }

    pub fn ascend(&mut self) {
        self.tree = self.nodes.0[self.tree].written_in;
    }

    pub fn is_in_subtree(&self) -> bool {
        self.tree != 0
    }
}
