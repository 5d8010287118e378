//! Tests, and the options of reactive nodes.

use super::nodes::Request;
use super::{Generator, Place};
use crate::additions::Addition;
use crate::syntax::{Kind, Manner, Node, Reactive};

const SEQUENCE: Kind = Kind::Sequence { threshold: None, yields: None, manner: Manner::Plain };

impl Generator {
    /// It may be asked, like a gate, so its panics must not escape.
    pub(super) fn condition(&mut self, place: &Place) -> Kind {
        Kind::Condition(self.cond(place, !self.propagates))
    }

    /// A sequence that starts with tests.
    pub(super) fn tested(&mut self, request: &Request) -> Option<Node> {
        request.ty.is_none().then(|| {
            let mut children = self.tests(2, request.place);
            let used: usize = children.iter().map(|test| test.all().len()).sum();
            children.push(self.node(None, request.size.saturating_sub(used), request.place));
            request.with(SEQUENCE, children)
        })
    }

    fn tests(&mut self, depth: u32, place: &Place) -> Vec<Node> {
        (0..self.rng.usize(1..3)).map(|_| self.test(depth, place)).collect()
    }

    fn test(&mut self, depth: u32, place: &Place) -> Node {
        let id = self.id();
        let (kind, children) = match if depth == 0 { 9 } else { self.rng.u32(0..9) } {
            0 => (SEQUENCE, self.tests(depth - 1, place)),
            1 => (
                Kind::Selector { is_reactive: self.tries(Addition::ReactiveSelector, 3) },
                self.tests(depth - 1, place),
            ),
            2 | 3 => (Kind::Inverter, vec![self.test(depth - 1, place)]),
            4 => {
                let body = self.test(depth - 1, &Place { names: vec![(id, true)], ..*place });
                (Kind::Subtree { argument: Some(self.operand(place, !self.propagates)) }, vec![body])
            }
            _ => (self.condition(place), Vec::new()),
        };
        Node::new(id, kind, children, None)
    }

    pub(super) fn reactive_utility(&mut self, request: &Request) -> Option<Node> {
        let margin = self.maybe(4, |this| this.expr(request.place));
        let reactive = Reactive { polling_rate: self.maybe(3, Self::period), margin };
        self.selector(request, Kind::UtilitySelector(Some(reactive)))
    }

    pub(super) fn reactive_switch(&mut self, request: &Request) -> Option<Node> {
        let reactive = Reactive { polling_rate: self.maybe(3, Self::period), margin: None };
        self.switch(request, Some(reactive))
    }
}
