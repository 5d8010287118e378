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

#[cfg(all(feature = "js", target_os = "unknown"))]
compile_error!(
    "the feature `js` needs a clock for its time limit, and this target has none: write scripts as Rust adapters"
);

#[doc(hidden)]
#[path = "generated.rs"]
pub mod __private;

#[cfg(feature = "std")]
pub use bt_core::SharedKey;
#[cfg(all(feature = "tokio", not(target_os = "unknown")))]
pub use bt_core::TokioTimer;
pub use bt_core::{AsyncBTreeRunner, BTreeRunner, Run, RunFuture, Timer};
pub use bt_core::{Children, CompiledTree, ControlFlowError, Failure, Outcome, Request, Status, Step, Time, Tree};
pub use bt_core::{Exists, Key, Observable, Schedule, Signal, Stamp, Wake};
pub use bt_core::{Location, NodeKind, NodeMetadata, Parameter};
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use bt_crowd::{AgentId, Crowd};
#[cfg(feature = "js")]
pub use bt_js::{JsEngine, JsError, JsLimits, JsScript};
#[cfg(all(feature = "load", feature = "serde"))]
pub use bt_load::TreeLoader;
#[cfg(feature = "load")]
pub use bt_load::{Context, Fields, Library, LoadError, LoadedTree, Mistake, Parameters, TreeFile};
#[cfg(feature = "load")]
pub use bt_macros::{Fields, library};
pub use bt_macros::{action, bt, condition, control, get_node_metadata, include_bt};
#[cfg(feature = "serde")]
#[doc(inline)]
pub use bt_save as save;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use bt_script::{
    Adapter, Answer, Blackboard, BlackboardValue, Check, Child, MissingScript, MissingScripts, Script, ScriptContext,
    ScriptEvent, ScriptTree, ScriptView, Scripted, Scripts, TreeFeed, TreeNode,
};
#[cfg(feature = "trace")]
#[doc(inline)]
pub use bt_trace as trace;
#[cfg(feature = "viewer")]
pub use bt_viewer::{ToHtml, Viewer};

/// The names that a program needs.
pub mod prelude {
    #[cfg(feature = "std")]
    pub use crate::SharedKey;
    #[cfg(all(feature = "load", feature = "serde"))]
    pub use crate::TreeLoader;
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
    #[cfg(feature = "load")]
    pub use crate::{Fields, Library, LoadError, LoadedTree, TreeFile, library};
    #[cfg(feature = "js")]
    pub use crate::{JsEngine, JsError, JsLimits, JsScript};
    pub use crate::{NodeKind, NodeMetadata};
    #[cfg(feature = "viewer")]
    pub use crate::{ToHtml, Viewer};
    pub use crate::{action, bt, condition, control, get_node_metadata, include_bt};
    pub use core::time::Duration;
    #[cfg(feature = "serde")]
    pub use {
        crate::save::{NoteSignals, VisitStored},
        serde::{Deserialize, Serialize},
    };

    // Generated code says `bt_runtime::`, so this lets it work when the dependency is renamed.
    #[doc(hidden)]
    pub use crate as bt_runtime;
}
