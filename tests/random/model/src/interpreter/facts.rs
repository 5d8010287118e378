//! What the interpreter did in a call, step by step. A debugger's explanations are held against it.

use super::{Interpreter, Live, Phase};
use crate::syntax::Node;

/// A use of a node, by its address: an id can occur twice.
pub type Place = *const Node;

/// What comes between a `Begins` and its `Returns` is that node's doing.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    Begins {
        node: Place,
        is_entering: bool,
    },
    /// Whether it succeeded, unless it is still running.
    Returns(Option<bool>),
    /// It goes on from a place that was kept.
    GoesOn,
    /// It has its result, which stands once its children have stopped.
    Decides,
    /// It goes over to this branch.
    Chooses(Place),
    /// The event was there when it began, and is gone now.
    UsesEvent,
    /// A halt reaches this node, as it does in each tick until that has ended with `Halts`.
    Stops(Place),
    Halts(Place),
    /// A condition, or a part of one, had this value. The whole comes last.
    Tests(bool),
    Raises,
    /// A selector gives this node the chance to look, if it is an observer.
    Asks(Place),
    Fires(Place),
}

/// An observer that is armed.
#[derive(Clone, Copy, Debug)]
pub struct Armed {
    pub node: Place,
    pub held: bool,
    pub is_pending: bool,
}

/// What may be so of a node between two calls.
#[derive(Clone, Copy, Debug)]
pub enum State {
    Stopping,
    Paused,
    PassedOver,
    HasSection,
}

impl Interpreter<'_> {
    pub fn node_states(&self) -> Vec<(Place, State)> {
        self.states[0].node_states()
    }

    /// Takes those of the last call.
    pub fn facts(&mut self) -> Vec<Fact> {
        std::mem::take(&mut self.facts)
    }

    pub fn armed(&self) -> Vec<Armed> {
        self.states[0].armed()
    }
}

impl Live<'_> {
    fn node_states(&self) -> Vec<(Place, State)> {
        let own = [
            (self.phase == Phase::Stopping, State::Stopping),
            (self.phase == Phase::Paused, State::Paused),
            (self.has_section(), State::HasSection),
        ];
        let own = own.into_iter().filter(|(holds, _)| *holds).map(|(_, state)| (self.node as Place, state));
        let passed_over =
            self.run.passed_over.iter().map(|&child| (self.children[child].node as Place, State::PassedOver));
        own.chain(passed_over).chain(self.children.iter().flat_map(Self::node_states)).collect()
    }

    fn armed(&self) -> Vec<Armed> {
        let observer = &self.observer;
        let own = Armed { node: self.node, held: observer.held, is_pending: observer.is_pending };
        observer.is_armed.then_some(own).into_iter().chain(self.children.iter().flat_map(Self::armed)).collect()
    }
}
