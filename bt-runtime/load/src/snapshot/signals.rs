//! `retrigger` across a save. `bt-save` says why a guard has to be marked.

use super::{Place, Retrigger};
use crate::expressions::Scope;
use crate::machine::Instance;
use crate::machine::store::Location;
use crate::types::Context;
use bt_compiler::ir::Part;
use bt_core::machine::{self, Arming};
use bt_save::__private::note;
use bt_save::model::{Facet, Slot};

impl<C: Context> Instance<C> {
    /// Marks the guards that have a signal to see, those of subtrees too.
    pub fn mark_signalled(&mut self, cx: &C::At<'_>) {
        let (code, store) = (&*self.code, &mut self.store);
        for (node, guard) in (0..).zip(&code.description.nodes) {
            let (Some(Retrigger { sources, stops }), Location::Stamps(stamps)) =
                (&guard.retrigger, code.location(node, Part::Retrigger))
            else {
                continue;
            };
            let is_armed = matches!(*code.location(node, Part::Arming), Location::Mark(mark, _) if store.marks[mark] != Arming::OFF.into());
            let is_alive = |&(holder, facet): &(u32, Facet)| {
                let slot = if facet == Facet::Arguments { Slot::Argument(0) } else { Slot::Facet(facet) };
                matches!(code.place(holder, slot), Some(Place::Value(index)) if store.values[index].get().is_some())
            };
            if (is_armed || stops.contains(&store.marks[guard.region].into())) && guard.names.iter().all(is_alive) {
                let (scope, seen) = (Scope::new(&code.tables.types, &store.values), &mut store.stamps[stamps.clone()]);
                // What goes wrong is left for the guard to report when it looks.
                _ = machine::catch(|| {
                    sources.read(&scope, cx, None, |index, signal| note(&mut seen[index], signal.stamps))
                });
            }
        }
        store.subtrees.iter_mut().for_each(|subtree| subtree.note_signals(cx));
    }
}
