use bt_core::NodeMetadata;
use core::fmt;

/// A node as a script sees it: a name, attributes and children.
#[derive(Clone, Copy, Eq)]
pub struct TreeNode {
    metadata: &'static NodeMetadata,
    /// Its place among its parent's children.
    pub(super) index: usize,
}

impl TreeNode {
    /// A script's own node. Its parent is not known, and it is nobody's child to tick.
    #[inline]
    pub(super) fn new(metadata: &'static NodeMetadata) -> Self {
        Self { metadata, index: usize::MAX }
    }

    /// Its `#[name = ".."]`, or else the word that it is written with. A script's has no `s:`.
    #[inline]
    #[must_use]
    pub fn name(self) -> &'static str {
        self.metadata.name
    }

    /// Its attributes as names and text, in source order.
    #[inline]
    #[must_use]
    pub fn attributes(self) -> &'static [(&'static str, &'static str)] {
        self.metadata.attributes
    }

    /// The text of the attribute with this name.
    #[inline]
    #[must_use]
    pub fn attribute(self, name: &str) -> Option<&'static str> {
        self.metadata.attribute(name)
    }

    /// Its children, in source order.
    #[inline]
    pub fn children(self) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + Clone {
        self.metadata.children.iter().enumerate().map(|(index, metadata)| Self { metadata, index })
    }

    /// The child at this index.
    #[inline]
    #[must_use]
    pub fn child(self, index: usize) -> Option<Self> {
        self.metadata.children.get(index).map(|metadata| Self { metadata, index })
    }

    /// All that the compiler knows about it.
    #[inline]
    #[must_use]
    pub fn metadata(self) -> &'static NodeMetadata {
        self.metadata
    }
}

impl PartialEq for TreeNode {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // A constant may have several addresses.
        core::ptr::eq(self.metadata, other.metadata) || self.metadata == other.metadata
    }
}

impl fmt::Debug for TreeNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TreeNode({} at {})", self.name(), self.metadata.location)
    }
}
