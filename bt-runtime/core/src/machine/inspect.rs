//! How a machine describes its state, outside a tick.

use super::Arming;

/// Hears of a tree's state. Nodes are numbered within the tree now being described.
pub trait Inspector {
    /// A region's counter is at this node, or at 0 if it is idle. A tree's counters come first.
    fn stopped_at(&mut self, node: u32);

    /// A halt waits for what runs at this node, and for the nodes around it from number `top` on.
    fn stopping(&mut self, _node: u32, _top: u32) {}

    /// A `sequence(resume)` that is not running would go on at this node, or from its start if that is 0.
    fn keeps(&mut self, _sequence: u32, _place: u32) {}

    /// A guard or a cooldown that observes. `is_signalled` must be told whether it is running or armed.
    fn observer(&mut self, node: u32, arming: Arming, is_signalled: &dyn Fn(bool) -> bool);

    /// What follows, up to the matching `ascend`, is about the subtree that this node calls.
    fn descend(&mut self, node: u32);
    fn ascend(&mut self);
}
