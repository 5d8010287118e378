//! Scripted nodes: `s:name(..)` runs whatever the context has attached under that name.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod adapter;
mod blackboard;
mod context;
mod feed;
#[doc(hidden)]
pub mod link;
mod machine;
mod node;
#[cfg(feature = "serde")]
mod numbers;
mod registry;
#[doc(hidden)]
pub mod run;
mod tree;

pub use adapter::{Adapter, Answer, Check, Script};
pub use blackboard::{Blackboard, BlackboardValue};
pub use context::{ScriptContext, ScriptView, Scripted};
pub use feed::{Child, TreeFeed};
#[doc(hidden)]
pub use machine::{AnyScriptNode, ScriptNodeFor};
pub use node::TreeNode;
pub use registry::{MissingScript, MissingScripts, Scripts};
pub use tree::{ScriptEvent, ScriptTree};
