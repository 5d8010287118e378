//! Behavior trees that are checked at compile time and run as flat state machines.
//!
//! Write leaves with [`macro@action`] and [`macro@condition`], arrange them with [`bt!`], and call
//! [`Tree::tick`] once per frame.
//!
//! ```
//! use bt_runtime::prelude::*;
//!
//! struct Npc { hp: Key<u32>, x: i32 }
//!
//! #[condition(observe = [hp])]
//! fn hurt(npc: &Npc, below: u32) -> bool { *npc.hp < below }
//!
//! #[action]
//! fn walk_to(npc: &mut Npc, x: i32) -> Status {
//!     npc.x += (x - npc.x).signum();
//!     if npc.x == x { Status::Success } else { Status::Running }
//! }
//!
//! bt! {
//!     tree Sentry(npc: Npc) {
//!         selector {
//!             guard(hurt(20), observer_abort = both) { walk_to(-5) }
//!             walk_to(10)
//!         }
//!     }
//! }
//!
//! let mut npc = Npc { hp: Key::new(100), x: 0 };
//! let mut ai = Sentry::new();
//! ai.tick(&mut npc, Time::ZERO);
//! assert_eq!(npc.x, 1);
//!
//! npc.hp.set(5);
//! ai.tick(&mut npc, Time::from_millis(16));
//! assert_eq!(npc.x, 0);
//! ```
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(all(feature = "js", target_os = "unknown"))]
compile_error!(
    "the feature `js` needs a clock for its time limit, and this target has none: write scripts as Rust adapters"
);

mod children;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
mod crowd;
mod error;
mod machine;
mod metadata;
mod outcome;
mod runner;
#[cfg(feature = "serde")]
pub mod save;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
mod script;
mod signal;
mod step;
mod tick_all;
mod time;
#[cfg(feature = "trace")]
pub mod trace;
mod tree;
#[cfg(feature = "viewer")]
mod viewer;
mod wake;

pub use bt_macros::{action, bt, condition, control, get_node_metadata};
pub use children::Children;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use crowd::{AgentId, Crowd};
pub use error::ControlFlowError;
pub use metadata::{Location, NodeKind, NodeMetadata, Parameter};
pub use outcome::{Failure, Outcome, Status};
#[cfg(all(feature = "tokio", not(target_os = "unknown")))]
pub use runner::TokioTimer;
pub use runner::{AsyncBTreeRunner, BTreeRunner, Run, RunFuture, Timer};
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use script::{
    Adapter, Answer, Blackboard, BlackboardValue, Check, Child, MissingScript, MissingScripts, Script, ScriptContext,
    ScriptEvent, ScriptTree, ScriptView, Scripted, Scripts, TreeFeed, TreeNode,
};
#[cfg(feature = "js")]
pub use script::{JsEngine, JsError, JsLimits, JsScript};
#[cfg(feature = "std")]
pub use signal::SharedKey;
pub use signal::{Exists, Key, Observable, Signal, Stamp};
pub use step::{Request, Step};
pub use time::Time;
pub use tree::Tree;
#[cfg(feature = "viewer")]
pub use viewer::Viewer;
pub use wake::{Schedule, Wake};

/// The names that a program needs.
pub mod prelude {
    #[cfg(feature = "std")]
    pub use crate::SharedKey;
    #[cfg(feature = "viewer")]
    pub use crate::Viewer;
    #[cfg(feature = "tracing")]
    pub use crate::trace::Spans;
    #[cfg(feature = "trace")]
    pub use crate::trace::{
        AbortMode, Arming, Coverage, Inspect, Recorder, SignalCheck, TraceEvent, TraceKind, Traced, Tracer, Trigger,
    };
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    pub use crate::{
        Adapter, Blackboard, BlackboardValue, Check, MissingScript, MissingScripts, ScriptContext, ScriptEvent,
        ScriptTree, ScriptView, Scripted, Scripts, TreeFeed, TreeNode,
    };
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    pub use crate::{AgentId, Crowd};
    pub use crate::{BTreeRunner, Run, Timer};
    pub use crate::{Children, ControlFlowError, Failure, Outcome, Status, Time, Tree, Wake};
    pub use crate::{Exists, Key, Observable, Signal, Stamp};
    #[cfg(feature = "js")]
    pub use crate::{JsEngine, JsError, JsLimits, JsScript};
    pub use crate::{NodeKind, NodeMetadata};
    pub use crate::{action, bt, condition, control, get_node_metadata};
    pub use core::time::Duration;
    #[cfg(feature = "serde")]
    pub use {
        crate::save::NoteSignals,
        serde::{Deserialize, Serialize},
    };

    // Generated code says `bt_runtime::`, so this lets it work when the dependency is renamed.
    #[doc(hidden)]
    pub use crate as bt_runtime;
}

/// What generated code calls. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::machine::*;
    #[cfg(feature = "serde")]
    pub use crate::save::__private as save;
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    pub use crate::script::{AnyScriptNode, ScriptNodeFor};
}
