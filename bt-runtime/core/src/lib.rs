//! What every compiled behavior tree runs on: outcomes, time, signals, the parts of machines, and runners.
//!
//! Programs depend on `bt-runtime`, which re-exports this and the macros. What is hidden here is for generated code
//! and for the other crates of `bt-runtime`.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod children;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod machine;
#[doc(hidden)]
pub mod metadata;
mod outcome;
mod runner;
#[cfg(feature = "serde")]
mod serialize;
#[doc(hidden)]
pub mod signal;
mod step;
mod tick_all;
mod time;
mod tree;
mod wake;

pub use children::Children;
#[doc(inline)]
pub use error::ControlFlowError;
#[doc(inline)]
pub use metadata::{Location, NodeKind, NodeMetadata, Parameter};
pub use outcome::{Failure, Outcome, Status};
#[cfg(all(feature = "tokio", not(target_os = "unknown")))]
pub use runner::TokioTimer;
pub use runner::{AsyncBTreeRunner, BTreeRunner, Run, RunFuture, Timer};
#[cfg(feature = "std")]
#[doc(inline)]
pub use signal::SharedKey;
#[doc(inline)]
pub use signal::{Exists, Key, Observable, Signal, Stamp};
pub use step::{Request, Step};
pub use time::Time;
pub use tree::{CompiledTree, Tree};
pub use wake::{Schedule, Wake};
