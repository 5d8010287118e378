//! How a script runs its node's children.

use super::link::Request;
use super::run::Call;
use super::{ScriptEvent, ScriptView, TreeNode};
use bt_core::{ControlFlowError, Status};
use core::fmt;

/// Ticks and halts the children of a scripted node.
///
/// Children that still run when the node ends or is halted are halted for it. Naming anything but a
/// child of this node does nothing, and fails the node with an error when its check function returns.
pub struct TreeFeed<'a, 'call, V: ScriptView>(#[doc(hidden)] pub &'a mut Call<'call, V>);

/// A child of a scripted node, given as its [`TreeNode`] or as its index.
#[derive(Clone, Copy, Debug)]
pub struct Child {
    index: usize,
    node: Option<TreeNode>,
}

impl From<usize> for Child {
    #[inline]
    fn from(index: usize) -> Self {
        Self { index, node: None }
    }
}

impl From<TreeNode> for Child {
    #[inline]
    fn from(node: TreeNode) -> Self {
        Self { index: node.index, node: Some(node) }
    }
}

impl Child {
    #[cold]
    pub(super) fn not_found_in(self, parent: TreeNode) -> ControlFlowError {
        match self.node {
            Some(node) => {
                ControlFlowError::from_message("", format_args!("`{}` is not a child of this node", node.name()))
            }
            None => bt_core::machine::no_such_child("", self.index, parent.children().len()),
        }
    }
}

impl<V: ScriptView> TreeFeed<'_, '_, V> {
    /// Resumes the child if it is running, and enters it if not. It sees `event` as the tick's event.
    #[inline]
    pub fn process(&mut self, child: impl Into<Child>, event: ScriptEvent<'_>) -> Status {
        self.request(child.into(), Request::Process(event.0))
    }

    /// Whether the child's last tick left it running.
    #[inline]
    pub fn is_running(&mut self, child: impl Into<Child>) -> bool {
        self.request(child.into(), Request::Ask) == Status::Running
    }

    /// Halts the child if it is running.
    #[inline]
    pub fn halt(&mut self, child: impl Into<Child>) {
        self.request(child.into(), Request::Halt);
    }

    /// Halts the child, then clears its cooldowns and `#[memory]`.
    #[inline]
    pub fn reset(&mut self, child: impl Into<Child>) {
        self.request(child.into(), Request::Reset);
    }

    #[inline]
    #[doc(hidden)]
    pub fn request(&mut self, child: Child, request: Request<'_>) -> Status {
        let call = &mut *self.0;
        if !call.node.child(child.index).is_some_and(|found| child.node.is_none_or(|given| given == found)) {
            call.stray.get_or_insert(child);
        }
        match (call.stray, request) {
            (None, _) => call.link.request(child.index, request),
            // The node is bound to fail, so nothing new starts. `Running` gets its script out of any loop.
            (Some(_), Request::Process(_)) => Status::Running,
            (Some(_), _) => Status::Failure,
        }
    }
}

impl<V: ScriptView> fmt::Debug for TreeFeed<'_, '_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TreeFeed").field(&self.0.node).finish()
    }
}
