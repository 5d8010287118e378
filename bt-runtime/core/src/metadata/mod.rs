//! What the compiler knows about each node, as constants.

#[cfg(feature = "alloc")]
mod diagram;
mod outline;

use core::fmt;
#[doc(hidden)]
pub use outline::OneLine;

/// The description of a leaf, a tree or a node inside a tree. Get one with `get_node_metadata!`.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Nap(cx: ()) { #[name = "doze"] wait(5s) } }
///
/// const NAP: NodeMetadata = get_node_metadata!(Nap);
/// assert_eq!(NAP.kind, NodeKind::Tree);
/// assert_eq!(NAP.children[0].name, "doze");
/// assert_eq!(NAP.children[0].arguments, "5s");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeMetadata {
    /// Its `#[name = ".."]`, or else its keyword.
    pub name: &'static str,
    /// The word that it is written with: `selector`, `walk_to`, `Sentry`, or a script's name.
    pub keyword: &'static str,
    /// What sort of node it is.
    pub kind: NodeKind,
    /// Its doc comment. The use of a leaf or tree that has none of its own shows the definition's.
    pub docs: &'static str,
    /// The parameters of a leaf or a tree that its callers fill in.
    pub parameters: &'static [Parameter],
    /// The text of the unnamed arguments that it is given, such as a guard's condition.
    pub arguments: &'static str,
    /// Its options and attributes, as names and text. A flag's text is empty.
    pub attributes: &'static [(&'static str, &'static str)],
    /// The nodes inside it. Those of a subtree call are the subtree's.
    pub children: &'static [NodeMetadata],
    /// Where it is written.
    pub location: Location,
}

/// The sorts of node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NodeKind {
    /// A tree, or the call of one as a subtree.
    Tree,
    /// A leaf that acts: `#[action]`, `wait`, `value` and the like.
    Action,
    /// A leaf that tests: `#[condition]` or `condition(..)`.
    Condition,
    /// A `#[control]` node.
    Control,
    /// A scripted node, `s:name`.
    Script,
    /// `dyn(..)`.
    Dynamic,
    /// A built-in node that chooses among several children.
    Composite,
    /// `guard`.
    Guard,
    /// A built-in node around one child that runs it once.
    Decorator,
    /// A built-in node that repeats its child.
    Loop,
}

/// A parameter of a leaf or a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Its type, as written.
    pub ty: &'static str,
}

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as `file!()` gives it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl NodeMetadata {
    /// The text of the option or attribute with this name.
    #[must_use]
    pub fn attribute(&self, name: &str) -> Option<&'static str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, text)| *text)
    }

    /// How many nodes it has, counting itself and those of its subtrees.
    #[must_use]
    pub fn node_count(&self) -> usize {
        1 + self.children.iter().map(Self::node_count).sum::<usize>()
    }

    /// The same, with each subtree call counted as one node: a machine numbers only its own nodes.
    fn own_count(&self) -> usize {
        match self.kind {
            NodeKind::Tree => 1,
            _ => 1 + self.children.iter().map(Self::own_count).sum::<usize>(),
        }
    }

    /// The nodes from this tree down to the one that its machine numbers `target`.
    pub(crate) fn path_to_own(&'static self, target: usize) -> impl Iterator<Item = &'static Self> {
        let descend = |&(node, ahead): &(&'static Self, usize)| {
            let mut ahead = ahead.checked_sub(1)?;
            node.children.iter().find_map(|child| {
                let size = child.own_count();
                let found = (ahead < size).then_some((child, ahead));
                ahead = ahead.saturating_sub(size);
                found
            })
        };
        core::iter::successors(Some((self, target)), descend).map(|(node, _)| node)
    }
}
