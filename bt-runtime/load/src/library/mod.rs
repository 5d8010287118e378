//! All that files may name.

mod keeping;
mod leaves;
mod subtrees;

pub use keeping::{CompiledSaving, Derives, Keeping, Keeps, LacksDerives};
pub use leaves::*;
pub use subtrees::*;

use crate::types::{Context, Fields, Shape, Ty, Types};
use crate::{LoadError, TreeFile};
use bt_core::NodeMetadata;
use bt_core::machine::{Leaf, Traits};
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// The leaves, control nodes, compiled subtrees and types that tree files may name. `library!` makes one.
///
/// Clones are cheap.
pub struct Library<C: Context>(pub(crate) Arc<Contents<C>>);

pub struct Contents<C: Context> {
    pub types: Arc<Types>,
    pub context_names: [String; 2],
    pub context: Shape,
    /// By the last segment of their paths.
    pub callees: BTreeMap<&'static str, (&'static str, Arc<Callee<C>>)>,
    pub scripts: Option<Arc<Callee<C>>>,
}

/// Something that a node can call.
pub struct Callee<C: Context> {
    pub signature: Signature,
    pub facts: Facts,
    pub role: Role<C>,
}

pub enum Role<C: Context> {
    Leaf(ErasedLeaf<C>),
    Compiled(fn() -> Box<dyn Subtree<C>>, Option<CompiledSaving>),
    /// A tree of the same file, by its number there.
    Loaded(usize),
}

impl<C: Context> Callee<C> {
    pub(crate) fn as_leaf(&self) -> Option<&ErasedLeaf<C>> {
        if let Role::Leaf(leaf) = &self.role { Some(leaf) } else { None }
    }
}

#[derive(Clone, Default)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// `None` for a script.
    pub value: Option<Ty>,
    pub event: Option<Ty>,
    pub as_hook: AsHook,
    /// Whether a failure could be lost with its value, if nothing took that.
    pub hides_failure: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Parameter {
    pub ty: Ty,
    /// Whether it takes a reference to that.
    pub is_reference: bool,
}

/// What a leaf's function is when a compiled tree calls it directly.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum AsHook {
    #[default]
    Unfit,
    ReturnsNothing,
    ReturnsResult,
}

/// The constants of a [`Leaf`].
#[derive(Clone, Copy)]
pub struct Facts {
    pub metadata: &'static NodeMetadata,
    pub traits: Traits,
    pub children: (usize, usize),
    pub can_run: bool,
    pub repeats_move: bool,
    pub is_test: bool,
    pub is_volatile: bool,
    pub hears: bool,
    /// How deep its nodes are nested, if it is a tree of the same file.
    pub depth: usize,
}

impl Facts {
    pub fn of<L: Leaf>() -> Self {
        Self {
            metadata: L::METADATA,
            traits: L::TRAITS,
            children: L::CHILDREN,
            can_run: L::CAN_RUN,
            repeats_move: L::REPEATS_MOVE,
            is_test: L::IS_TEST,
            is_volatile: L::IS_VOLATILE,
            hears: L::HEARS,
            depth: 0,
        }
    }
}

/// A leaf or a tree that can be in a library.
#[diagnostic::on_unimplemented(
    message = "a tree file cannot call `{Self}`",
    note = "its value and each of its arguments must be of one type that owns its data; unless it is async, an argument may be a `&` to that"
)]
pub trait Listed: Leaf {
    fn signature(types: &mut Types) -> Signature;
}

impl<C: Context> Library<C> {
    #[doc(hidden)]
    pub fn __new(
        written: &str,
        scripts: Option<fn() -> Callee<C>>,
        list: impl FnOnce(&mut Types) -> Vec<(&'static str, &'static str, Callee<C>)>,
    ) -> Self {
        let mut types = Types::default();
        let context = <C::At<'static>>::shape(&mut types);
        let callees = list(&mut types).into_iter().map(|(name, path, callee)| (name, (path, Arc::new(callee))));
        let (callees, context_names) =
            (callees.collect(), [written, std::any::type_name::<C>()].map(crate::types::without_paths));
        Self(Arc::new(Contents {
            types: Arc::new(types),
            context_names,
            context,
            callees,
            scripts: scripts.map(|callee| Arc::new(callee())),
        }))
    }

    /// Reads and checks a file. [`TreeFile::reload`] reads it again.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or has mistakes. The error shows them all.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<TreeFile<C>, LoadError> {
        TreeFile::read(self, path.as_ref())
    }

    /// Checks the text of a file. `name` is for messages and for the locations of nodes.
    ///
    /// # Errors
    ///
    /// If it has mistakes. The error shows them all.
    pub fn parse(&self, name: &str, text: &str) -> Result<TreeFile<C>, LoadError> {
        TreeFile::parse(self, name, text)
    }
}

impl<C: Context> Clone for Library<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<C: Context> fmt::Debug for Library<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Library").field(&self.0.callees.keys()).finish()
    }
}
