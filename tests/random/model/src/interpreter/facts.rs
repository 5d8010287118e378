//! What the interpreter did in a call, step by step. A debugger's explanations are held against it.

use super::{Interpreter, Live};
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

impl Interpreter<'_> {
    /// Takes those of the last call.
    pub fn facts(&mut self) -> Vec<Fact> {
        std::mem::take(&mut self.facts)
    }

    pub fn armed(&self) -> Vec<Armed> {
        self.states[0].armed()
    }
}

impl Live<'_> {
    fn armed(&self) -> Vec<Armed> {
        let observer = &self.observer;
        let own = Armed { node: self.node, held: observer.held, is_pending: observer.is_pending };
        observer.is_armed.then_some(own).into_iter().chain(self.children.iter().flat_map(Self::armed)).collect()
    }
}
