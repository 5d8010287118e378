//! The iterator of a `for_each`.

#[cfg(feature = "alloc")]
mod boxed;

#[cfg(feature = "alloc")]
pub use boxed::*;
use core::ops::{Range, RangeInclusive};

/// A range that is written out, which needs no heap.
#[derive(Clone, Debug)]
pub enum RangeItems<T> {
    Exclusive(Range<T>),
    Inclusive(RangeInclusive<T>),
    /// A save does not say where a range without items was.
    Empty,
}

impl<T> From<Range<T>> for RangeItems<T> {
    #[inline]
    fn from(range: Range<T>) -> Self {
        Self::Exclusive(range)
    }
}

impl<T> From<RangeInclusive<T>> for RangeItems<T> {
    #[inline]
    fn from(range: RangeInclusive<T>) -> Self {
        Self::Inclusive(range)
    }
}

impl<T> RangeItems<T>
where
    Self: Iterator<Item = T>,
{
    #[inline]
    pub fn new(range: impl IntoIterator<Item = T> + Into<Self>) -> Self {
        range.into()
    }

    #[inline]
    pub fn advance(&mut self) -> Option<T> {
        self.next()
    }
}

impl<T> Iterator for RangeItems<T>
where
    Range<T>: Iterator<Item = T>,
    RangeInclusive<T>: Iterator<Item = T>,
{
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        match self {
            Self::Exclusive(range) => range.next(),
            Self::Inclusive(range) => range.next(),
            Self::Empty => None,
        }
    }
}
