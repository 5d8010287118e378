//! From a snapshot to a new agent. The snapshot has been checked, so nothing here can fail.

use super::{Place, Whole};
use crate::machine::code::Holds;
use crate::machine::store::{Cell, Location, Store};
use crate::machine::{Code, Instance};
use crate::types::Context;
use bt_compiler::ir::Part;
use bt_core::machine::{self, Absent, Stage};
use bt_save::__private::{Restorer, await_signals};
use bt_save::model::{Datum, Facet, Role, Slot, Snapshot};
use std::any::Any;
use std::sync::Arc;

impl<C: Context> Instance<C> {
    /// Gives the agent, and one more for each stray.
    pub fn restored(
        code: &Arc<Code<C>>,
        whole: &Whole<'_, C>,
        mut snapshot: Snapshot<Box<dyn Any>>,
    ) -> (Self, Vec<Self>) {
        let restored = |snapshot| {
            let mut tree = Self::new(Arc::clone(code));
            tree.restore(whole, &mut Restorer::new(&whole.plan, snapshot));
            tree
        };
        let strays = snapshot.split_strays().map(restored).collect();
        (restored(snapshot), strays)
    }

    fn restore(&mut self, whole: &Whole<'_, C>, from: &mut Restorer<'_>) {
        let (code, store, instance) = (&*self.code, &mut self.store, from.instance);
        (0..code.regions.len()).for_each(|region| store.restore_region(code, region, from));
        for (&(node, facet), &part) in &code.description.fields {
            store.restore_field(code, node, facet, part, from);
            store.restore_value(code, node, facet, from);
        }
        if let Some(Datum::Arguments(arguments)) = from.take(0, Facet::Arguments) {
            let arguments = arguments.into_iter().flatten().enumerate();
            arguments.for_each(|(index, argument)| store.put(&Place::Value(index), argument));
        }
        for (node, described, index) in code.subtree_calls() {
            let is_written_out = whole.plan[whole.plan.flat(instance, node)].role == Role::Call;
            match (store.subtrees[index].as_loaded_mut(), described.saving().filter(|_| is_written_out)) {
                (Some(subtree), _) => {
                    from.instance = whole.plan.callee(instance, node);
                    subtree.restore(whole, from);
                    from.instance = instance;
                }
                (None, Some(saving)) => (saving.restore)(store.subtrees[index].as_compiled_mut(), node, from),
                (None, None) => store.restore_value(code, node, Facet::Memory, from),
            }
        }
    }
}

impl<C: Context> Store<C> {
    fn cell_mut(&mut self, code: &Code<C>, node: u32, part: Part) -> Option<&mut Cell> {
        if let Location::Cell(cell) = *code.location(node, part) { Some(&mut self.cells[cell]) } else { None }
    }

    fn restore_value(&mut self, code: &Code<C>, node: u32, facet: Facet, from: &mut Restorer<'_>) {
        if let (Some(Datum::Value(value)), Some(place)) = (from.take(node, facet), code.place(node, Slot::Facet(facet)))
        {
            self.put(&place, value);
        }
    }

    fn restore_region(&mut self, code: &Code<C>, index: usize, from: &mut Restorer<'_>) {
        let (region, first) = (&code.regions[index], code.description.firsts[index].0 as u32);
        let Some(saved) = from.region(first) else { return };
        let stop = region.stops.iter().rposition(|stop| (stop.node, stop.is_before) == (saved.node, saved.is_before));
        self.marks[index] = stop.unwrap_or(0) as u16;
        region.renewal.into_iter().for_each(|mark| self.marks[mark] = saved.renewal);
        if let Some(Cell::Halter(halter)) = self.cell_mut(code, first, Part::Halter) {
            machine::put(halter, saved.halter);
        }
        if let Some(Cell::Failure(held)) = self.cell_mut(code, first, Part::HeldFailure) {
            *held = saved.held;
        }
        match (&region.stops[stop.unwrap_or(0)].holds, region.deadline.map(|cell| &mut self.cells[cell])) {
            (Holds::Deadline, Some(Cell::Time(at))) => from.piece(saved.node, Facet::Deadline, at),
            (Holds::Leaf(leaf), _) => self.holders[leaf.holder].begin(),
            _ => {}
        }
        self.restore_value(code, saved.node, Facet::State, from);
    }

    /// For all but the user's values.
    fn restore_field(&mut self, code: &Code<C>, node: u32, facet: Facet, part: Part, from: &Restorer<'_>) {
        match (facet, code.location(node, part)) {
            (Facet::Armed, &Location::Mark(mark, _)) => self.marks[mark] = from.arming(node) as u16,
            (Facet::Stage, &Location::Mark(mark, _)) => {
                let mut stage = Stage::Running;
                from.piece(node, facet, &mut stage);
                self.marks[mark] = stage as u16;
            }
            (Facet::Erred, &Location::Mark(mark, _)) => {
                self.marks[mark] = match self.cell_mut(code, node, Part::Error) {
                    Some(Cell::Error(error)) => from.has_erred(node, error),
                    _ => from.has_erred(node, &mut Absent),
                }
                .into();
            }
            (_, &Location::Mark(mark, _)) => self.marks[mark] = from.is_passed_over(node).into(),
            (_, Location::Stamps(stamps)) => self.stamps[stamps.clone()].iter_mut().for_each(|seen| {
                await_signals(seen);
                from.piece(node, facet, seen);
            }),
            (_, &Location::Cell(cell)) => {
                self.cells[cell].piece_mut().into_iter().for_each(|piece| from.piece(node, facet, piece))
            }
            _ => {}
        }
    }
}
