//! Changing what a tree stores.

use super::protocol::{Save, Subtree};
use super::source::MAX_ITEMS;
use alloc::vec::Vec;
use bt_core::machine::{CloneItems, Compiled, Leaf, State};
use core::any::Any;

/// Reaches the values in a tree that derives `Serialize` or `Deserialize`, or is from a file.
pub trait VisitStored {
    /// Calls `visit` with each parameter, binding, `#[state]`, `#[memory]` and `for_each` item, those of subtrees and
    /// kept places too. Use it to renumber entities after a load, or to [shift](bt_core::Tree::shift_time) times of
    /// your own.
    ///
    /// Each comes whole, as the type that it is declared with. A value that a pattern has matched must still match it.
    /// The numbers of a range are not visited, and nor are the items after the first million.
    fn visit_stored(&mut self, visit: impl FnMut(&mut dyn Any));
}

impl<T: Compiled<State: Save>> VisitStored for T {
    fn visit_stored(&mut self, mut visit: impl FnMut(&mut dyn Any)) {
        let visitor = &mut Visitor(&mut visit);
        let (run, kept, _) = self.parts();
        run.visit(kept, visitor);
        if let Some(strays) = self.strays_mut() {
            strays.retain(|run, kept| {
                run.visit(kept, visitor);
                true
            });
        }
    }
}

pub struct Visitor<'a>(pub &'a mut dyn FnMut(&mut dyn Any));

impl Visitor<'_> {
    pub fn value(&mut self, value: &mut dyn Any) {
        (self.0)(value);
    }

    pub fn slot<T: 'static>(&mut self, slot: &mut Option<T>) {
        slot.iter_mut().for_each(|value| self.value(value));
    }

    pub fn state<L: Leaf>(&mut self, state: &mut L::State) {
        L::own_state(state).into_iter().for_each(|value| self.value(value));
    }

    pub fn memory<L: Leaf>(&mut self, memory: &mut L::Memory) {
        L::own_memory(memory).into_iter().for_each(|value| self.value(value));
    }

    pub fn items<T: Clone + Send + Sync + 'static>(&mut self, slot: &mut Option<CloneItems<T>>) {
        if let Some(mut rest) = slot.take() {
            let mut items: Vec<T> = rest.by_ref().take(MAX_ITEMS).collect();
            items.iter_mut().for_each(|item| self.value(item));
            let rest = (items.len() == MAX_ITEMS).then_some(rest);
            *slot = Some(CloneItems::new(items.into_iter().chain(rest.into_iter().flatten())));
        }
    }

    pub fn subtree<S: State>(&mut self, run: Option<&mut S>, kept: &mut S::Kept, subtree: &Subtree<S>) {
        (subtree.visit)(run.unwrap_or(&mut { S::BLANK }), kept, self);
    }
}
