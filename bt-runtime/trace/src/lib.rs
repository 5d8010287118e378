//! Seeing what a tree does (feature `trace`).
//!
//! [`Inspect::inspect`] gives a [`View`] of any tree as it stands. To hear what happens during its
//! ticks, wrap it in [`Traced`] with a [`Tracer`]: a closure, a [`Recorder`], [`Coverage`], a
//! [`SignalCheck`], `Spans` (feature `tracing`), a `Viewer` (feature `viewer`), or a tuple of them.
//!
//! A tree that is not wrapped is as small and as fast as it is without the feature.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod coverage;
mod event;
mod host;
#[doc(hidden)]
#[allow(missing_docs, reason = "it is for the viewer")]
pub mod log;
mod nodes;
mod recorder;
mod repeats;
mod signal_check;
#[cfg(feature = "tracing")]
mod spans;
#[doc(hidden)]
pub mod text;
mod traced;
mod tracer;
mod view;

#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;
#[cfg(not(target_has_atomic = "ptr"))]
use portable_atomic_util::Arc as Shared;

pub use bt_core::machine::ValueRole;
pub use coverage::{Coverage, Tally};
pub use event::{AbortMode, Arming, Detail, TraceEvent, TraceKind, Value};
pub use nodes::Node;
pub use recorder::Recorder;
pub use signal_check::SignalCheck;
#[cfg(feature = "tracing")]
pub use spans::Spans;
pub use traced::Traced;
pub use tracer::{FnTracer, Tracer};
pub use view::{GuardView, Inspect, LastPoll, Trigger, View};
