//! Trees that are loaded from `.bt` files while the program runs.
//!
//! A file goes through the stages of `bt-compiler`, as a `bt!` does. `typing` then does rustc's part, `translate`
//! makes instructions of the IR, and `machine` runs them on what `bt-core` gives compiled trees.
#![forbid(unsafe_code)]

mod error;
mod expressions;
mod file;
mod intern;
mod library;
mod machine;
mod reload;
#[cfg(feature = "serde")]
mod saving;
#[cfg_attr(not(feature = "serde"), allow(dead_code, unused_imports, reason = "a part of it is only for saves"))]
mod snapshot;
mod translate;
mod tree;
mod types;
mod typing;

pub use error::{LoadError, Mistake};
pub use file::TreeFile;
pub use library::Library;
#[cfg(feature = "serde")]
pub use saving::TreeLoader;
pub use tree::LoadedTree;
pub use types::{Context, Fields, Parameters};

/// What generated code calls.
#[doc(hidden)]
pub mod __private {
    pub use crate::expressions::{Arguments, Literals};
    pub use crate::library::*;
    pub use crate::types::probes::{Abilities, Has, Lacks};
    pub use crate::types::{Field, Form, Shape, Types, Variant};
    pub use crate::{__describe as describe, __leaf as leaf, Context, Fields};
    pub use bt_core::machine;
    pub use std::any::Any;

    /// `vec!` crashes rustc 1.95 when it is expanded in a `no_std` crate that does not name `alloc`.
    pub fn list<T, const N: usize>(items: [T; N]) -> Vec<T> {
        items.into()
    }
}
