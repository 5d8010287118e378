//! Hooks, `finally`, `try` and uninterruptible sections.

use super::nodes::Request;
use super::{Generator, pick};
use crate::additions::Addition;
use crate::syntax::{Cond, Guard, Habits, Hook, Kind, Manner, Node};

impl Generator {
    pub(super) fn hooks(&mut self) -> Habits {
        let on_halt = if self.tries(Addition::SlowHooks, 5) {
            pick(&mut self.rng, &[Hook::Status, Hook::Poll])
        } else if self.tries(Addition::FutureHooks, 4) {
            Hook::Future
        } else {
            Hook::Instant
        };
        Habits { on_halt, on_exit: self.tries(Addition::OnExit, 5), hears: false }
    }

    /// A marker shows in the trace when it starts, but hides whether the child is open. So only some have one.
    pub(super) fn finally(&mut self, request: &Request) -> Option<Node> {
        let mut child = self.node(request.ty, request.size, request.place);
        if self.chance(6) {
            let id = self.id();
            child = self.marked(id, Kind::Begin(request.id), child);
        }
        Some(request.with(Kind::Finally(self.constant(request.place)), vec![child]))
    }

    pub(super) fn attempt(&mut self, request: &Request) -> Option<Node> {
        let (undoes, clauses) = pick(&mut self.rng, &[(true, 1), (false, 1), (true, 2)]);
        let sizes: Vec<_> = (0..clauses).map(|_| self.rng.usize(1..=request.size.div_ceil(3))).collect();
        let mut children = vec![self.node(request.ty, request.size.saturating_sub(sizes.iter().sum()), request.place)];
        children.extend(sizes.into_iter().map(|size| self.node(None, size, request.place)));
        let is_watched = self.chance(4);
        if is_watched {
            children = children.into_iter().map(|child| self.watched(child)).collect();
        }
        Some(request.with(Kind::Try { undoes, is_watched }, children))
    }

    /// Logs when the node starts and when it ends, under one id.
    fn watched(&mut self, node: Node) -> Node {
        let guard = Guard {
            cond: Cond::TRUE,
            invert: false,
            aborts_self: false,
            aborts_lower: false,
            observe: Vec::new(),
            polling_rate: None,
            evaluate_for_observer: None,
            retrigger: false,
            retry_after: None,
            on_child_complete: true,
        };
        let (outer, inner, ty) = (self.id(), self.id(), node.ty.clone());
        self.marked(outer, Kind::Begin(inner), Node::new(inner, Kind::Guard(Box::new(guard)), vec![node], ty))
    }

    /// A large section would keep most observers waiting for most of the time.
    pub(super) fn section(&mut self, request: &Request) -> Option<Node> {
        if request.size > 4 && self.chance(8) { None } else { self.sequence(request, Manner::Uninterruptible) }
    }
}
