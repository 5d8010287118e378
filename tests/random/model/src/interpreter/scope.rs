//! What a node has from the nodes around it.

use crate::syntax::{Expr, Id};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Scope {
    /// The bindings that are alive.
    pub names: Rc<BTreeMap<Id, i32>>,
    /// A control node is ticking this child for the second time in one tick.
    pub skips_observers: bool,
    /// Something outside waits for a section in here to end.
    pub is_awaited: bool,
    /// This is being halted, and is ticked only for the sake of the sections in it.
    pub is_winding_down: bool,
    /// A `sequence(resume)` around it is being halted, and its time stands still from then.
    pub paused_at: Option<i64>,
    /// This is being halted by `halt` or `reset`.
    pub cannot_wait: bool,
}

impl Scope {
    pub fn with(&self, bindings: impl IntoIterator<Item = (Id, i32)>) -> Self {
        let mut scope = self.clone();
        for (id, value) in bindings {
            Rc::make_mut(&mut scope.names).insert(id, value);
        }
        scope
    }

    pub fn without_names(&self) -> Self {
        Self { names: Rc::default(), ..*self }
    }

    /// For a section or a clause, which runs as usual whatever waits outside.
    pub fn sheltered(&self) -> Self {
        Self { is_awaited: false, is_winding_down: false, paused_at: None, ..self.clone() }
    }

    pub fn knows<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        exprs.into_iter().filter_map(Expr::name).all(|name| self.names.contains_key(&name))
    }
}
