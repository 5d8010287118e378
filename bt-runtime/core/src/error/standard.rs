//! The standard library's own errors, which can be recognised behind a `dyn Error`.
//!
//! Downcasting a `dyn Error` needs a type that is known to implement `Error`, and `downcast_ref` cannot ask
//! that of its `T`, since a source needs only `Debug`. So the types have to be listed.

use core::any::Any;
use core::error::Error;
#[cfg(feature = "alloc")]
use {super::ControlFlowError, alloc::boxed::Box};

macro_rules! standard_errors {
    ($($(#[$condition:meta])? $error:ty,)*) => {
        /// The error as `Any`, if it is one of them.
        pub(super) fn as_any<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a dyn Any> {
            $(
                $(#[$condition])?
                if let Some(known) = error.downcast_ref::<$error>() {
                    return Some(known);
                }
            )*
            None
        }

        /// Keeps a boxed error that may not be `Send`: whole if it is one of them, and otherwise as text.
        #[cfg(feature = "alloc")]
        pub(crate) fn from_boxed(node: &'static str, error: Box<dyn Error>) -> ControlFlowError {
            $(
                $(#[$condition])?
                let error = match error.downcast::<$error>() {
                    Ok(known) => return ControlFlowError::from_error(node, *known),
                    Err(other) => other,
                };
            )*
            ControlFlowError::from_message(node, format_args!("{error}"))
        }
    };
}

standard_errors! {
    #[cfg(feature = "std")] std::io::Error,
    #[cfg(feature = "std")] std::env::VarError,
    #[cfg(feature = "std")] std::sync::mpsc::RecvError,
    #[cfg(feature = "std")] std::sync::mpsc::RecvTimeoutError,
    #[cfg(feature = "std")] std::sync::mpsc::TryRecvError,
    #[cfg(feature = "std")] std::time::SystemTimeError,
    #[cfg(feature = "alloc")] alloc::string::FromUtf8Error,
    core::array::TryFromSliceError,
    core::char::ParseCharError,
    core::fmt::Error,
    core::net::AddrParseError,
    core::num::ParseFloatError,
    core::num::ParseIntError,
    core::num::TryFromIntError,
    core::str::ParseBoolError,
    core::str::Utf8Error,
    crate::ControlFlowError,
}
