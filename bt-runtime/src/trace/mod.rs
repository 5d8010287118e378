//! Seeing what a tree does (feature `trace`).
//!
//! [`Inspect::inspect`] gives a [`View`] of any tree as it stands. To hear what happens during its
//! ticks, wrap it in [`Traced`] with a [`Tracer`]: a closure, a [`Recorder`], [`Coverage`], a
//! [`SignalCheck`], `Spans` (feature `tracing`), a `Viewer` (feature `viewer`), or a tuple of them.
//!
//! A tree that is not wrapped is as small and as fast as it is without the feature.

mod coverage;
mod event;
mod host;
pub(crate) mod log;
mod nodes;
mod recorder;
mod repeats;
mod signal_check;
#[cfg(feature = "tracing")]
mod spans;
pub(crate) mod text;
mod traced;
mod tracer;
mod view;

#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;
#[cfg(not(target_has_atomic = "ptr"))]
use portable_atomic_util::Arc as Shared;

pub use crate::machine::ValueRole;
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
