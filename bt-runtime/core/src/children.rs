use crate::Status;
use core::any::Any;

/// The children of a `#[control]` node.
///
/// Children that still run when the node ends or is halted are halted for it. An index that names no
/// child does nothing, and fails the node with an error when its function returns.
///
/// ```
/// # use bt_runtime::prelude::*;
/// /// Runs the first child, and the second only if the first fails.
/// #[control(children = 2)]
/// fn or_else<C>(cx: &mut C, children: &mut impl Children<C>) -> Status {
///     let first = if children.is_running(1) { Status::Failure } else { children.tick(0, cx) };
///     if first == Status::Failure { children.tick(1, cx) } else { first }
/// }
///
/// bt! { tree Try(cx: ()) { or_else { failure; success } } }
/// assert!(Try::new().tick(&mut (), Time::ZERO).is_success());
/// ```
pub trait Children<Context: ?Sized> {
    /// How many there are.
    fn len(&self) -> usize;

    /// Whether there are none.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Resumes the child if it is running, and enters it if not.
    fn tick(&mut self, index: usize, cx: &mut Context) -> Status;

    /// Whether the child's last tick left it running.
    fn is_running(&self, index: usize) -> bool;

    /// Whether the child would get past its leading guards, cooldowns and conditions. It is not entered.
    fn is_open(&mut self, index: usize, cx: &mut Context) -> bool {
        let _ = (index, cx);
        true
    }

    /// Halts the child if it is running.
    ///
    /// If its clean-up takes time, it counts as running, and `tick` only answers `Running`. The node's function is
    /// called again in the tick in which the clean-up ends.
    fn halt(&mut self, index: usize, cx: &mut Context);

    /// Halts the child as [`Children::halt`] does. Once it has stopped, clears its cooldowns, `#[memory]` and kept places.
    fn reset(&mut self, index: usize, cx: &mut Context);

    /// Like [`Children::tick`], with this event in place of the tick's own.
    fn process(&mut self, index: usize, cx: &mut Context, event: Option<&dyn Any>) -> Status {
        let _ = event;
        self.tick(index, cx)
    }
}
