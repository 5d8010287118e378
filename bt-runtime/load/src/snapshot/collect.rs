//! From an agent to a snapshot. It offers all that it holds, leftovers of earlier runs included.

use super::{Place, Purpose, Whole};
use crate::library::Role as Called;
use crate::machine::Instance;
use crate::machine::code::Holds;
use crate::machine::store::{Cell, Location};
use crate::types::Context;
use crate::types::saving::{Encoded, Rest, Typed};
use bt_compiler::ir::Part;
use bt_core::machine::{self, Absent, Arming, Halter, Stage};
use bt_save::__private::{Collector, Piece, Position, Value};
use bt_save::model::{Facet, Role, Slot};

const STAGES: [Stage; 6] =
    [Stage::Running, Stage::Succeeded, Stage::Failed, Stage::Halted, Stage::Undo, Stage::Finally];

impl<C: Context> Instance<C> {
    pub fn collect<'a>(&'a self, whole: &Whole<'_, C>, out: &mut Collector<'a, '_>) {
        let (code, store, instance) = (&*self.code, &self.store, out.instance);
        (0..code.regions.len())
            .filter(|&region| store.marks[region] != 0)
            .for_each(|region| self.offer_region(region, whole, out));
        code.description
            .fields
            .iter()
            .for_each(|(&(node, facet), &part)| self.offer(node, facet, part, whole.purpose, out));
        let arguments =
            (0..code.description.parameters.len()).map(|index| Some(Some(Box::new(self.typed(index)?) as Value<'a>)));
        if let Some(arguments) = arguments.collect::<Option<Vec<_>>>().filter(|arguments| !arguments.is_empty()) {
            out.arguments(arguments);
        }
        for (node, described, index) in code.subtree_calls() {
            let is_written_out = whole.plan[whole.plan.flat(instance, node)].role == Role::Call;
            match (store.subtrees[index].as_loaded(), described.saving().filter(|_| is_written_out)) {
                (Some(subtree), _) => {
                    out.instance = whole.plan.callee(instance, node);
                    subtree.collect(whole, out);
                    out.instance = instance;
                }
                (None, Some(saving)) => (saving.collect)(store.subtrees[index].as_compiled(), node, out),
                (None, None) => self.offer_kept(node, Facet::Memory, out),
            }
        }
    }

    fn cell(&self, node: u32, part: Part) -> Option<&Cell> {
        if let Location::Cell(cell) = *self.code.location(node, part) { Some(&self.store.cells[cell]) } else { None }
    }

    fn typed(&self, index: usize) -> Option<Typed<'_>> {
        let (types, ty) = (&*self.code.tables.types, self.code.blueprint.values[index]);
        Some(Typed { types, ty, value: self.store.values[index].get()? })
    }

    fn offer_region<'a>(&'a self, index: usize, whole: &Whole<'_, C>, out: &mut Collector<'a, '_>) {
        let (region, first) = (&self.code.regions[index], self.code.description.firsts[index].0 as u32);
        let (store, stop) = (&self.store, &region.stops[usize::from(self.store.marks[index])]);
        let halter = if let Some(Cell::Halter(halter)) = self.cell(first, Part::Halter) {
            machine::halter(halter)
        } else {
            Halter::NONE
        };
        let held =
            if let Some(Cell::Failure(held)) = self.cell(first, Part::HeldFailure) { held.clone() } else { None };
        let renewal = region.renewal.map_or(0, |mark| store.marks[mark]);
        out.region(Position { node: stop.node, is_before: stop.is_before, halter, held, renewal });
        if let (Holds::Deadline, Some(Cell::Time(at))) = (&stop.holds, region.deadline.map(|cell| &store.cells[cell])) {
            out.piece(stop.node, Facet::Deadline, at);
        }
        if matches!(&stop.holds, Holds::Leaf(leaf) if store.holders[leaf.holder].awaits_clean_up()) {
            out.awaits(stop.node);
        }
        if !stop.is_before && whole.plan[whole.plan.flat(out.instance, stop.node)].facets.has(Facet::State) {
            self.offer_kept(stop.node, Facet::State, out);
        }
    }

    fn offer_kept<'a>(&'a self, node: u32, facet: Facet, out: &mut Collector<'a, '_>) {
        let (Some(Place::Kept(keeper, _)), Some(callee)) =
            (self.code.place(node, Slot::Facet(facet)), &self.code.description.nodes[node as usize].callee)
        else {
            return;
        };
        let encoded = |value| match &callee.role {
            Called::Leaf(leaf) => Encoded { value, codec: leaf.keeping.codec(facet), name: leaf.keeping.written },
            _ => Encoded { value, codec: None, name: "the subtree" },
        };
        out.put_value(node, facet, self.store.keeper(&keeper).get(facet).map(encoded));
    }

    fn offer<'a>(&'a self, node: u32, facet: Facet, part: Part, purpose: Purpose, out: &mut Collector<'a, '_>) {
        let (code, store) = (&*self.code, &self.store);
        match (facet, code.location(node, part)) {
            (_, Location::Absent | Location::Subtree(_)) => {}
            (_, Location::Memory(_)) => self.offer_kept(node, facet, out),
            (_, &Location::Value(index)) => out.put_value(node, facet, self.typed(index)),
            (Facet::Armed, &Location::Mark(mark, _)) => out.armed(node, Arming::get(&[store.marks[mark] as u8], 0)),
            (Facet::Stage, &Location::Mark(mark, _)) => {
                let stage = STAGES.into_iter().find(|&stage| stage as u16 == store.marks[mark]);
                stage.into_iter().for_each(|stage| out.piece(node, facet, &stage));
            }
            (Facet::Erred, &Location::Mark(mark, _)) => match self.cell(node, Part::Error) {
                Some(Cell::Error(error)) if code.traits.can_err => out.erred(node, store.marks[mark] != 0, error),
                _ => out.erred(node, store.marks[mark] != 0, &Absent),
            },
            (_, &Location::Mark(mark, _)) => out.passed_over(node, store.marks[mark] != 0),
            (_, Location::Stamps(_)) if purpose == Purpose::Reloading => out.put_value(node, facet, Some(())),
            (_, Location::Stamps(stamps)) => {
                let fired = store.stamps[stamps.clone()].iter().find(|seen| seen.to_plain().is_some());
                fired.into_iter().for_each(|seen| out.piece(node, facet, seen));
            }
            (_, &Location::Cell(cell)) => match &store.cells[cell] {
                Cell::Items(items) => {
                    let (types, ty) = (&*code.tables.types, code.type_in(node, Slot::Facet(facet)));
                    out.put_value(node, facet, items.as_deref().zip(ty).map(|(items, ty)| Rest { types, ty, items }));
                }
                Cell::Time(time) if facet == Facet::ReadyAt => out.ready_at(node, time),
                cell => cell.piece().into_iter().for_each(|piece| out.piece(node, facet, piece)),
            },
        }
    }
}
