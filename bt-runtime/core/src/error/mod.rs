//! Errors and panics in user code, as a tree carries them.

#[cfg_attr(not(feature = "alloc"), path = "name_only.rs")]
mod details;
mod source;
mod standard;

use crate::machine::Panic;
use crate::{Location, NodeMetadata};
use core::any::Any;
use core::error::Error;
use core::fmt::{self, Debug, Display};
use details::Details;
pub use source::{AnyValue, ErrorValue, Source, WrappedError};
#[cfg(feature = "alloc")]
pub(crate) use standard::from_boxed;

/// An `Err` or a panic in code that a tick called. It always counts as a failure.
///
/// Its message names the node and its place in the tree; `{:#}` adds the source's own causes.
/// Clones are cheap, and equal to each other. Without the feature `alloc` it keeps the node's name only.
///
/// ```
/// # use bt_runtime::prelude::*;
/// #[action]
/// fn parse(text: &String) -> Result<u8, std::num::ParseIntError> { text.parse() }
///
/// bt! { tree Load(text: String) { parse } }
///
/// let outcome = Load::new().tick(&mut "many".to_owned(), Time::ZERO);
/// let error = outcome.error().unwrap();
/// assert_eq!(error.node(), "parse");
/// assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
/// ```
#[derive(Clone, PartialEq)]
pub struct ControlFlowError(Details);

/// A node of one tree, by its pre-order number there.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "hidden from users")]
pub struct Place {
    pub tree: &'static NodeMetadata,
    pub node: u32,
}

impl ControlFlowError {
    /// Wraps any value. A `ControlFlowError` comes back unchanged.
    ///
    /// [`ControlFlowError::new`] also keeps the chain of causes of a [`core::error::Error`].
    pub fn instantiate<E: Debug + Send + Sync + 'static>(source: E) -> Self {
        match (&source as &dyn Any).downcast_ref::<Self>() {
            Some(wrapped) => wrapped.clone(),
            None => Self::from_source("", AnyValue(source)),
        }
    }

    /// Wraps an error. A `ControlFlowError` comes back unchanged.
    pub fn new<E: Error + Send + Sync + 'static>(source: E) -> Self {
        Self::from_error("", source)
    }

    pub(crate) fn from_error<E: Error + Send + Sync + 'static>(node: &'static str, source: E) -> Self {
        match (&source as &dyn Any).downcast_ref::<Self>() {
            Some(wrapped) => Self(wrapped.0.clone().named(node)),
            None => Self::from_source(node, ErrorValue(source)),
        }
    }

    #[cold]
    #[doc(hidden)]
    pub fn from_source(node: &'static str, source: impl Source) -> Self {
        Self(Details::new(node, source))
    }

    /// An error whose source is only text.
    #[cold]
    #[doc(hidden)]
    pub fn from_message(node: &'static str, message: fmt::Arguments<'_>) -> Self {
        Self(Details::from_message(node, message))
    }

    /// Records where it happened, unless that is known already.
    #[inline]
    #[doc(hidden)]
    pub fn placed(self, place: Place) -> Self {
        Self(self.0.placed(place))
    }

    #[cfg(feature = "serde")]
    #[doc(hidden)]
    pub fn parts(&self) -> (Option<Place>, Option<&dyn Source>) {
        (self.0.place(), self.0.source())
    }

    /// The name of the node where it happened; empty until a tree has seen it.
    #[must_use]
    pub fn node(&self) -> &'static str {
        self.0.node()
    }

    /// Where that node is written.
    #[must_use]
    pub fn location(&self) -> Option<Location> {
        Some(self.0.place()?.path().last()?.location)
    }

    /// Whether it is a caught panic. The source is then the panic's message, as a `String`.
    #[must_use]
    pub fn is_panic(&self) -> bool {
        self.0.source().is_some_and(Source::is_panic)
    }

    /// The source, if it is a `T`: what the leaf returned in its `Err`.
    ///
    /// Inside an `anyhow::Error` or a `Box<dyn Error>` this sees the common errors of the standard library,
    /// such as `io::Error`; for any other type in there, use [`ControlFlowError::find`]. Otherwise a source
    /// that is not `Send + Sync + 'static` is kept as a `String` of its text.
    #[must_use]
    pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
        let source = self.0.source()?;
        let wrapped = self.chain().filter(|_| source.is_wrapper()).filter_map(standard::as_any);
        core::iter::once(source.as_any()).chain(wrapped).find_map(<dyn Any>::downcast_ref)
    }

    /// The first `E` among the source and its causes. It sees through `anyhow::Error` and
    /// `Box<dyn Error + Send + Sync>`.
    #[must_use]
    pub fn find<E: Error + 'static>(&self) -> Option<&E> {
        self.downcast_ref().or_else(|| self.chain().find_map(<dyn Error>::downcast_ref))
    }

    /// The source, if it is an `Error`, and then its causes.
    fn chain(&self) -> impl Iterator<Item = &(dyn Error + 'static)> {
        core::iter::successors(self.source(), |&error| error.source())
    }
}

impl Place {
    /// The nodes from the tree down to this one.
    pub fn path(self) -> impl Iterator<Item = &'static NodeMetadata> {
        self.tree.path_to_own(self.node as usize)
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut location = self.tree.location;
        for (depth, node) in self.path().enumerate() {
            write!(f, "{}{}", if depth == 0 { "" } else { " > " }, node.name)?;
            location = node.location;
        }
        write!(f, " ({location})")
    }
}

impl Display for ControlFlowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.is_panic() { "panicked" } else { "failed" };
        match self.node() {
            "" => write!(f, "a node {verb}")?,
            node => write!(f, "`{node}` {verb}")?,
        }
        if let Some(place) = self.0.place() {
            write!(f, " at {place}")?;
        }
        if let Some(source) = self.0.source() {
            write!(f, ": {source}")?;
        }
        if f.alternate() {
            self.chain().skip(1).try_for_each(|cause| write!(f, ": {cause}"))?;
        }
        Ok(())
    }
}

impl Debug for ControlFlowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ControlFlowError({self:#})")
    }
}

impl Error for ControlFlowError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source()?.as_error()
    }
}

impl From<ControlFlowError> for bool {
    fn from(_: ControlFlowError) -> Self {
        false
    }
}

impl From<&ControlFlowError> for bool {
    fn from(_: &ControlFlowError) -> Self {
        false
    }
}

impl ControlFlowError {
    #[cold]
    pub(crate) fn from_panic(panic: &Panic) -> Self {
        #[cfg(feature = "std")]
        return Self::from_source(
            "",
            source::PanicMessage(source::as_text(&**panic).unwrap_or("a value that is not text").into()),
        );
        #[cfg(not(feature = "std"))]
        match *panic {}
    }

    /// Stands for a panic of which a node has kept only that it happened.
    #[cold]
    pub(crate) fn earlier_panic(tree: &'static NodeMetadata, node: u32) -> Self {
        #[cfg(feature = "std")]
        let error = {
            let text = "a child panicked in an earlier tick, and `on_error` or the log was told then which and why";
            Self::from_source("", source::PanicMessage(text.into()))
        };
        #[cfg(not(feature = "std"))]
        let error = Self::from_message("", format_args!("a child failed with an error"));
        error.placed(Place { tree, node })
    }

    /// For one that no `on_error` hears.
    #[cold]
    pub(crate) fn log(&self) {
        #[cfg(feature = "alloc")]
        log::warn!("{self:#}");
        #[cfg(not(feature = "alloc"))]
        log::warn!("`{}` failed", self.node());
    }
}
