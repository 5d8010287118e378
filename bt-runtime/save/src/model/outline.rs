//! What a save remembers of its tree: enough to find each node again after an edit.

use super::Hash;
use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::{Index, Range};

/// Nodes in pre-order, with subtrees written out. One whose children are left out has the hashes of all of it.
#[derive(Default)]
pub struct Outline<'p> {
    lines: Vec<Line<'p>>,
    /// Those of the outermost tree.
    pub(crate) parameters: Vec<Cow<'p, str>>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Hashes {
    pub text: u32,
    /// Of the text apart from its literals.
    pub shape: u32,
}

pub struct Line<'p> {
    pub children: u32,
    /// The hash of its `#[name]`, or 0.
    pub name: u32,
    pub own: Hashes,
    /// With all that is inside it.
    pub whole: Hashes,
    /// Empty for a node that has no state in a save.
    pub keyword: Cow<'p, str>,
    /// Whether a halt runs code of its own.
    pub cleans_up: bool,
    parent: u32,
    end: u32,
}

impl<'p> Line<'p> {
    pub fn new(children: u32, name: u32, own: Hashes, keyword: Cow<'p, str>, cleans_up: bool) -> Self {
        Self { children, name, own, whole: own, keyword, cleans_up, parent: 0, end: 0 }
    }
}

const SEQUENCE: u32 = Hash::EMPTY.text("sequence").short();
const CALL: u32 = Hash::EMPTY.text("tree").short();

impl<'p> Outline<'p> {
    /// `None` unless the lines make up one tree.
    pub(crate) fn new(mut lines: Vec<Line<'p>>, parameters: Vec<Cow<'p, str>>) -> Option<Self> {
        let (length, mut orphans) = (u32::try_from(lines.len()).ok()?, Vec::<u32>::new());
        for node in (0..length).rev() {
            let Line { children, own, .. } = lines[node as usize];
            let (mut text, mut shape, mut end) = (Hash(own.text.into()), Hash(own.shape.into()), node + 1);
            for _ in 0..children {
                let child = &mut lines[orphans.pop()? as usize];
                child.parent = node;
                (text, shape, end) =
                    (text.word(child.whole.text.into()), shape.word(child.whole.shape.into()), child.end);
            }
            let line = &mut lines[node as usize];
            (line.whole, line.end) = (Hashes { text: text.short(), shape: shape.short() }, end);
            orphans.push(node);
        }
        (orphans.len() == 1).then_some(Self { lines, parameters })
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    /// The node and its descendants.
    #[must_use]
    pub fn within(&self, node: u32) -> Range<u32> {
        node..self[node].end
    }

    pub(crate) fn nodes(&self) -> Range<u32> {
        self.within(0)
    }

    pub(crate) fn parent(&self, node: u32) -> Option<u32> {
        (node != 0).then(|| self[node].parent)
    }

    /// The node and those around it, innermost first.
    pub(crate) fn outwards(&self, node: u32) -> impl Iterator<Item = u32> {
        core::iter::successors(Some(node), |&node| self.parent(node))
    }

    pub(crate) fn children(&self, node: u32) -> impl Iterator<Item = u32> + Clone {
        let inside = move |child: u32| (child < self[node].end).then_some(child);
        core::iter::successors(inside(node + 1), move |&child| inside(self[child].end))
    }

    /// Its index among its siblings.
    pub(crate) fn position(&self, node: u32) -> usize {
        self.children(self[node].parent).take_while(|&sibling| sibling < node).count()
    }

    /// The child of `node` that is, or is around, `inner`.
    pub(crate) fn child_around(&self, node: u32, inner: u32) -> Option<u32> {
        self.children(node).find(|&child| self.within(child).contains(&inner))
    }

    /// Whether it only groups steps: a plain sequence, or a call of a subtree that takes nothing, with its root.
    pub(crate) fn is_group(&self, node: u32) -> bool {
        let is_call = |node: u32| node != 0 && self[node].own.text == CALL;
        let is_root = self[node].children == 1 && is_call(self[node].parent);
        self[node].children > 0 && (self[node].own.text == SEQUENCE || is_call(node) || is_root)
    }
}

impl<'p> Index<u32> for Outline<'p> {
    type Output = Line<'p>;

    fn index(&self, node: u32) -> &Line<'p> {
        &self.lines[node as usize]
    }
}
