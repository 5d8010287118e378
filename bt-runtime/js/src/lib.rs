//! Scripts in JavaScript, on QuickJS.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

mod clock;
mod dispatch;
mod engine;
mod error;
mod heap;
mod host;
mod overruns;
mod program;
mod promises;
mod reader;
mod reentry;
mod run;
mod source;
mod stack;
mod turn;
mod writer;

pub use engine::{JsEngine, JsLimits};
pub use error::JsError;
pub use source::JsScript;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards anything that a panic can leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
