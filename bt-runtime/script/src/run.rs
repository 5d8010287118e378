//! What the machine needs of a script, in whatever language it is written.
#![allow(missing_docs, reason = "hidden from users")]

use super::link::Link;
use super::{Child, ScriptContext, ScriptEvent, ScriptView, TreeNode};
use alloc::boxed::Box;
use alloc::sync::Arc;
use bt_core::machine::Fallible;
use bt_core::{Outcome, Time};
use core::any::Any;

/// A script as one entity carries it.
pub trait Attachment<V: ScriptView>: Any + Send + Sync {
    fn enter(self: Arc<Self>, node: TreeNode) -> Box<dyn Run<V>>;
}

/// A script as one node runs it, from entry to end or halt.
pub trait Run<V: ScriptView>: Send + Sync {
    fn check(&mut self, link: Link<'_, V>, event: ScriptEvent<'_>, now: Time) -> Outcome;

    /// The commonest case, with all its arguments in registers.
    fn check_childless(&mut self, cx: &mut V, event: ScriptEvent<'_>, now: Time) -> Outcome {
        self.check(Link::Own(cx, None), event, now)
    }

    fn halt(&mut self, cx: &mut dyn ScriptContext<View = V>) -> Fallible<()>;
    /// What it was entered from.
    fn attachment(&self) -> &dyn Attachment<V>;
}

/// The surroundings of one call of a check function.
pub struct Call<'a, V: ScriptView> {
    pub link: Link<'a, V>,
    pub node: TreeNode,
    pub now: Time,
    /// The first thing that the script took for a child, and is none.
    pub stray: Option<Child>,
}

impl<'a, V: ScriptView> Call<'a, V> {
    /// Each `Run` makes its own, so that the parts which its script does not use are optimized away.
    #[inline(always)]
    pub fn make(link: Link<'a, V>, node: TreeNode, now: Time, check: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let mut call = Self { link, node, now, stray: None };
        let outcome = check(&mut call);
        match call.stray {
            Some(stray) => stray.not_found_in(node).into(),
            None => outcome,
        }
    }
}
