//! Trees and leaves in surroundings that generated code could trip over.
//!
//! It is a library so that `missing_docs` applies. The lints are forbidden, so generated code cannot allow them.
#![forbid(unsafe_code, missing_docs, unused, nonstandard_style, rust_2018_idioms, unreachable_pub)]
#![forbid(trivial_casts, trivial_numeric_casts, unused_qualifications, unused_results, unused_lifetimes)]
#![forbid(clippy::all, clippy::unwrap_used, clippy::expect_used, clippy::panic)]
#![deny(warnings, missing_debug_implementations, clippy::pedantic)]

pub mod clashes;
pub mod contexts;
pub mod every_node;
pub mod from_macros;
pub mod identifiers;
pub mod saved;
pub mod scripts;
pub mod shadowed;

/// The names of the leaves that have run.
pub type Log = Vec<&'static str>;

/// What one successful tick logs.
#[cfg(test)]
fn logged(mut tree: impl trees::Tree<Log>) -> Log {
    let mut log = Log::new();
    assert_eq!(tree.tick(&mut log, trees::Time::ZERO).status(), trees::Status::Success);
    log
}
