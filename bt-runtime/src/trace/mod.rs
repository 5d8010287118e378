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
mod nodes;
mod recorder;
mod signal_check;
#[cfg(feature = "tracing")]
mod spans;
mod traced;
mod tracer;
mod view;

pub use crate::machine::ValueRole;
pub use coverage::{Coverage, Tally};
pub use event::{AbortMode, Arming, Detail, TraceEvent, TraceKind, Value};
pub use nodes::Node;
pub use recorder::Recorder;
#[cfg(feature = "viewer")]
pub(crate) use recorder::{Change, Record};
pub use signal_check::SignalCheck;
#[cfg(feature = "tracing")]
pub use spans::Spans;
pub use traced::Traced;
pub use tracer::{FnTracer, Tracer};
pub use view::{GuardView, Inspect, LastPoll, Trigger, View};
