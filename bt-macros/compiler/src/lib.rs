//! The compiler behind `bt-runtime`, as a plain library.
//!
//! A tree goes through [`parse`], [`check`], [`layout`] and [`lower`], which gives its [`ir`], and then
//! through `emit`, which writes that as Rust. Leaves take the short road in `leaf`.

#[macro_use]
mod quoting;

pub mod ast;
pub mod check;
mod compile;
mod describe;
pub mod diagnostics;
mod editor;
mod emit;
pub mod ir;
pub mod kinds;
pub mod layout;
mod leaf;
mod lifetimes;
pub mod loading;
mod lookup;
pub mod lower;
pub mod parse;
mod reading;
mod reads;
pub mod saved;
mod showing;
pub mod source;
#[cfg(test)]
mod tests;
pub mod tokens;
pub mod traits;
mod types;
mod unused;

pub use compile::{Features, node_metadata, trees};
pub use leaf::{Role, expand as leaf};
