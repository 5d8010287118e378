//! What an error keeps when there is a heap. One word wide, so that outcomes stay small.

use super::{AnyValue, Place, Source};
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;
use core::fmt;
#[cfg(not(target_has_atomic = "ptr"))]
use portable_atomic_util::Arc as Shared;

#[derive(Clone)]
pub(super) struct Details(Shared<Inner>);

#[derive(Clone)]
struct Inner {
    node: &'static str,
    place: Option<Place>,
    source: Shared<dyn Source>,
}

impl Details {
    pub fn new(node: &'static str, source: impl Source) -> Self {
        #[cfg(target_has_atomic = "ptr")]
        let source = Shared::new(source);
        // Only the standard library's pointers coerce to `dyn`.
        #[cfg(not(target_has_atomic = "ptr"))]
        let source = Shared::from(alloc::boxed::Box::new(source) as alloc::boxed::Box<dyn Source>);
        Self(Shared::new(Inner { node, place: None, source }))
    }

    pub fn from_message(node: &'static str, message: fmt::Arguments<'_>) -> Self {
        Self::new(node, AnyValue(alloc::fmt::format(message)))
    }

    pub fn named(mut self, node: &'static str) -> Self {
        if self.0.node.is_empty() && !node.is_empty() {
            Shared::make_mut(&mut self.0).node = node;
        }
        self
    }

    #[cold]
    pub fn placed(mut self, place: Place) -> Self {
        if self.0.place.is_none() {
            Shared::make_mut(&mut self.0).place = Some(place);
        }
        self
    }

    pub fn node(&self) -> &'static str {
        match (self.0.node, self.0.place) {
            ("", Some(place)) => place.path().last().map_or("", |node| node.name),
            (node, _) => node,
        }
    }

    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    pub fn source(&self) -> Option<&dyn Source> {
        Some(&*self.0.source)
    }
}

impl PartialEq for Details {
    fn eq(&self, other: &Self) -> bool {
        Shared::ptr_eq(&self.0.source, &other.0.source)
    }
}
