//! The kinds of value that an error can wrap.
#![allow(missing_docs, reason = "hidden from users")]

use core::any::Any;
use core::error::Error;
use core::fmt::{self, Debug, Display};
use core::ops::Deref;

pub trait Source: Display + Send + Sync + 'static {
    fn as_any(&self) -> &dyn Any;

    fn as_error(&self) -> Option<&(dyn Error + 'static)> {
        None
    }

    fn is_panic(&self) -> bool {
        false
    }

    /// Whether it only carries another error.
    fn is_wrapper(&self) -> bool {
        false
    }
}

/// An implementor of `Error`.
pub struct ErrorValue<E>(pub E);

impl<E: Error + Send + Sync + 'static> Source for ErrorValue<E> {
    fn as_any(&self) -> &dyn Any {
        &self.0
    }

    fn as_error(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.0)
    }
}

impl<E: Display> Display for ErrorValue<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A pointer to an error, such as `anyhow::Error` or `Box<dyn Error + Send + Sync>`.
pub struct WrappedError<E>(pub E);

impl<E: Deref<Target = dyn Error + Send + Sync> + Send + Sync + 'static> Source for WrappedError<E> {
    fn as_any(&self) -> &dyn Any {
        &self.0
    }

    fn as_error(&self) -> Option<&(dyn Error + 'static)> {
        Some(&*self.0)
    }

    fn is_wrapper(&self) -> bool {
        true
    }
}

impl<E: Deref<Target = dyn Error + Send + Sync>> Display for WrappedError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&*self.0, f)
    }
}

/// Anything with `Debug`.
pub struct AnyValue<E>(pub E);

impl<E: Debug + Send + Sync + 'static> Source for AnyValue<E> {
    fn as_any(&self) -> &dyn Any {
        &self.0
    }
}

impl<E: Debug + 'static> Display for AnyValue<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match as_text(&self.0) {
            Some(text) => f.write_str(text),
            None => self.0.fmt(f),
        }
    }
}

pub(super) fn as_text(value: &dyn Any) -> Option<&str> {
    #[cfg(feature = "alloc")]
    if let Some(text) = value.downcast_ref::<alloc::string::String>() {
        return Some(text);
    }
    value.downcast_ref::<&str>().copied()
}

#[cfg(feature = "std")]
pub(super) struct PanicMessage(pub alloc::string::String);

#[cfg(feature = "std")]
impl Source for PanicMessage {
    fn as_any(&self) -> &dyn Any {
        &self.0
    }

    fn is_panic(&self) -> bool {
        true
    }
}

#[cfg(feature = "std")]
impl Display for PanicMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
