//! Scripted nodes: `s:name(..)` runs whatever the context has attached under that name.

mod adapter;
mod blackboard;
mod context;
mod feed;
#[cfg(feature = "js")]
mod js;
mod link;
mod machine;
mod node;
mod registry;
mod run;
mod tree;

pub use adapter::{Adapter, Answer, Check, Script};
pub use blackboard::{Blackboard, BlackboardValue};
pub use context::{ScriptContext, ScriptView, Scripted};
pub use feed::{Child, TreeFeed};
#[cfg(feature = "js")]
pub use js::{JsEngine, JsError, JsLimits, JsScript};
pub use machine::{AnyScriptNode, ScriptNodeFor};
pub use node::TreeNode;
pub use registry::{MissingScript, MissingScripts, Scripts};
pub use tree::{ScriptEvent, ScriptTree};
