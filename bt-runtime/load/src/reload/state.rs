//! Between one call's store and a snapshot. The user's values stay where they are, and the snapshot says where.

use super::plan::Whole;
use crate::machine::Code;
use crate::machine::code::Holds;
use crate::machine::store::{Cell, Location, Store};
use crate::types::Context;
use bt_compiler::ir::Part;
use bt_core::machine::{self, Aim, Arming, Halter, Stage};
use bt_core::{Failure, Time};
use bt_save::__private::Piece;
use bt_save::model::{Counter, Datum, Facet, Plain, Snapshot};
use std::collections::BTreeMap;

/// The node of the old plan that has a value.
pub type Origin = u32;

const STAGES: [Stage; 6] =
    [Stage::Running, Stage::Succeeded, Stage::Failed, Stage::Halted, Stage::Undo, Stage::Finally];

impl Cell {
    fn piece(&mut self) -> Option<&mut dyn Piece> {
        Some(match self {
            Self::Time(piece) => piece,
            Self::Count(piece) => piece,
            Self::Pause(piece) => piece,
            Self::Beat(piece) => piece,
            Self::Tally(piece) => piece,
            Self::PollingRate(piece) => piece,
            Self::RetryAfter(piece) => piece,
            Self::Failure(piece) => piece,
            Self::Ranking(ranking) => ranking.order(),
            Self::Halter(_) | Self::Error(_) | Self::Items(_) | Self::Values(_) => return None,
        })
    }
}

impl<C: Context> Store<C> {
    fn cell(&mut self, code: &Code<C>, node: u32, part: Part) -> Option<&mut Cell> {
        if let Location::Cell(cell) = *code.location(node, part) { Some(&mut self.cells[cell]) } else { None }
    }

    /// Adds all that it holds, leftovers of earlier runs included.
    pub(super) fn collect(&mut self, whole: &Whole<'_, C>, site: u32, out: &mut Snapshot<Origin>) {
        let (code, flat) = (whole.sites[site as usize].code, |node| whole.plan.flat(site, node));
        for (&(node, facet), field) in &code.description.fields {
            let (value, is_set) = (Some(Datum::Value(flat(node))), |mark: usize| self.marks[mark] != 0);
            let datum = match (facet, code.location(node, field.part)) {
                (Facet::Armed, &Location::Mark(mark, _)) => {
                    let arming = Arming::get(&[self.marks[mark] as u8], 0);
                    (arming != Arming::Off).then_some(Plain::Arming(arming).into())
                }
                (Facet::Stage, &Location::Mark(mark, _)) => {
                    let stage = STAGES.into_iter().find(|&stage| stage as u16 == self.marks[mark]);
                    stage.and_then(|stage| stage.to_plain()).map(Datum::from)
                }
                (Facet::Erred, &Location::Mark(mark, _)) if is_set(mark) => {
                    let error = if let Some(Cell::Error(error)) = self.cell(code, node, Part::Error) {
                        error.clone()
                    } else {
                        None
                    };
                    Some(Plain::Failure(error.map_or_else(Failure::new, Failure::from)).into())
                }
                (_, &Location::Mark(mark, _)) => is_set(mark).then_some(Plain::Flag.into()),
                (_, &Location::Value(index)) => self.values[index].get().and(value),
                (_, &Location::Cell(cell)) => match &mut self.cells[cell] {
                    Cell::Items(items) => items.as_ref().and(value),
                    Cell::Time(time) if facet == Facet::ReadyAt && *time == Time::ZERO => None,
                    cell => cell.piece().and_then(|piece| piece.to_plain()).map(Datum::from),
                },
                _ => None,
            };
            datum.map(|datum| out.put(flat(node), facet, datum));
        }
        for node in (0..code.description.nodes.len() as u32).map(flat) {
            whole.plan[node].facets.has(Facet::Memory).then(|| out.put(node, Facet::Memory, Datum::Value(node)));
        }
        if !code.signature.parameters.is_empty() {
            let root = flat(0);
            out.put(root, Facet::Arguments, Datum::Arguments(vec![self.values[0].get().map(|_| root)]));
        }
    }

    /// Says where a region stands, unless it is idle.
    pub(super) fn counter(&mut self, whole: &Whole<'_, C>, site: u32, index: usize, out: &mut Snapshot<Origin>) {
        let (code, flat) = (whole.sites[site as usize].code, |node| whole.plan.flat(site, node));
        let (region, first) = (&code.regions[index], code.description.firsts[index].0 as u32);
        let stop = &region.stops[usize::from(self.marks[index])];
        let mut counter = Counter { node: flat(stop.node), is_before: stop.is_before, ..Counter::default() };
        if let Some(Cell::Halter(halter)) = self.cell(code, first, Part::Halter) {
            let Halter(node, aim) = machine::halter(halter);
            counter.halter = (aim != Aim::Nothing).then(|| (flat(node.into()), aim));
        }
        if let Some(Cell::Failure(held)) = self.cell(code, first, Part::HeldFailure) {
            counter.held.clone_from(held);
        }
        if let (Holds::Deadline, Some(Cell::Time(at))) = (&stop.holds, region.deadline.map(|cell| &self.cells[cell])) {
            out.put(counter.node, Facet::Deadline, Plain::Time(*at));
        }
        if !stop.is_before && whole.described(counter.node).is_followed {
            out.put(counter.node, Facet::State, Datum::Value(counter.node));
        }
        out.put_counter(&whole.plan, counter);
    }

    /// Sets all but the user's values, in a new store.
    pub(super) fn restore(
        &mut self,
        whole: &Whole<'_, C>,
        site: u32,
        snapshot: &Snapshot<Origin>,
        counters: &BTreeMap<u32, Counter>,
    ) {
        let (code, flat) = (whole.sites[site as usize].code, |node| whole.plan.flat(site, node));
        for (&(node, facet), field) in &code.description.fields {
            let Some(plain) = snapshot.plain(flat(node), facet) else { continue };
            match (code.location(node, field.part), plain) {
                (&Location::Mark(mark, _), &Plain::Arming(arming)) => self.marks[mark] = mark_of(arming).into(),
                (&Location::Mark(mark, _), &Plain::Stage(stage)) => self.marks[mark] = stage as u16,
                (&Location::Mark(mark, _), _) => self.marks[mark] = 1,
                (&Location::Cell(cell), _) => {
                    self.cells[cell].piece().into_iter().for_each(|piece| piece.set(plain.clone()))
                }
                _ => {}
            }
            if let (Facet::Erred, Plain::Failure(failure), Some(Cell::Error(error))) =
                (facet, plain, self.cell(code, node, Part::Error))
            {
                *error = failure.error().cloned();
            }
        }
        let local = |node| whole.plan.local(node).1;
        for (index, (region, first)) in code.regions.iter().zip(&code.description.firsts).enumerate() {
            let Some(counter) = counters.get(&flat(first.0 as u32)) else { continue };
            let at = (local(counter.node), counter.is_before);
            let stop = region.stops.iter().rposition(|stop| (stop.node, stop.is_before) == at);
            self.marks[index] = stop.unwrap_or(0) as u16;
            if let (Some(cell), Some(&Plain::Time(at))) =
                (region.deadline, snapshot.plain(counter.node, Facet::Deadline))
            {
                self.cells[cell] = Cell::Time(at);
            }
            if let (Some((node, aim)), Some(Cell::Halter(halter))) =
                (counter.halter, self.cell(code, first.0 as u32, Part::Halter))
            {
                let node = if matches!(aim, Aim::Outside | Aim::Paused) { 0 } else { local(node) as u16 };
                machine::put(halter, Halter(node, aim));
            }
            if let Some(Cell::Failure(held)) = self.cell(code, first.0 as u32, Part::HeldFailure) {
                held.clone_from(&counter.held);
            }
        }
    }
}

fn mark_of(arming: Arming) -> u8 {
    let marks = [Arming::LOW, Arming::HIGH, Arming::PENDING];
    marks.into_iter().find(|&mark| Arming::get(&[mark], 0) == arming).unwrap_or(Arming::OFF)
}
