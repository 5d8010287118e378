//! An iterator whose type cannot be named is boxed, in one of three ways.

use alloc::boxed::Box;
use core::fmt;
use sync_wrapper::SyncWrapper;

/// The usual kind, which leaves the tree `Send + Sync`.
pub struct Items<T>(SyncWrapper<Box<dyn Iterator<Item = T> + Send>>);

impl<T> Items<T> {
    pub fn new(items: impl IntoIterator<Item = T, IntoIter: Send + 'static>) -> Self {
        Self(SyncWrapper::new(Box::new(items.into_iter())))
    }

    pub fn advance(&mut self) -> Option<T> {
        self.0.get_mut().next()
    }
}

/// For `for_each(.., local)`.
pub struct LocalItems<T>(Box<dyn Iterator<Item = T>>);

impl<T> LocalItems<T> {
    pub fn new(items: impl IntoIterator<Item = T, IntoIter: 'static>) -> Self {
        Self(Box::new(items.into_iter()))
    }

    pub fn advance(&mut self) -> Option<T> {
        self.0.next()
    }
}

/// For a tree that can be cloned or saved.
pub struct CloneItems<T>(Box<dyn CloneIterator<T>>);

trait CloneIterator<T>: Iterator<Item = T> + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn CloneIterator<T>>;
}

impl<I: Iterator + Clone + Send + Sync + 'static> CloneIterator<I::Item> for I {
    fn boxed_clone(&self) -> Box<dyn CloneIterator<I::Item>> {
        Box::new(self.clone())
    }
}

impl<T> CloneItems<T> {
    pub fn new(items: impl IntoIterator<Item = T, IntoIter: Clone + Send + Sync + 'static>) -> Self {
        Self(Box::new(items.into_iter()))
    }

    pub fn advance(&mut self) -> Option<T> {
        self.0.next()
    }
}

impl<T> Iterator for CloneItems<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.advance()
    }
}

impl<T> Clone for CloneItems<T> {
    fn clone(&self) -> Self {
        Self((*self.0).boxed_clone())
    }
}

macro_rules! opaque_debug {
    ($($items:ident)*) => {$(
        impl<T> fmt::Debug for $items<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("<iterator>")
            }
        }
    )*};
}

opaque_debug!(Items LocalItems CloneItems);
