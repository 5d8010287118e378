//! One agent's move, which is worked out in full before any of the user's code runs.

use super::plan::{Nodes, Site, Whole};
use super::state::Origin;
use crate::library::Asked;
use crate::machine::code::{Holds, Index};
use crate::machine::store::{Location, Store};
use crate::machine::{Bridge, Code, Instance};
use crate::types::{Context, Ty};
use bt_compiler::ir::{Part, Request};
use bt_core::machine::{Frame, corrupt};
use bt_save::model::{Datum, Facet, Matching, Role, Snapshot, carry};
use std::collections::BTreeSet;
use std::mem::swap;
use std::sync::Arc;

pub struct Move<C: Context> {
    /// It lacks only the user's values.
    new: Instance<C>,
    /// The regions of the old tree whose running nodes do not go on, innermost first.
    doomed: Vec<(Vec<Index>, Index)>,
    transfers: Vec<(Spot, Spot)>,
}

/// A place in the store of the call with this path.
type Spot = (Vec<Index>, Place);

#[derive(PartialEq)]
enum Place {
    Value(Index),
    Cell(Index),
    Stamp(Index),
    Holder(Index),
    Subtree(Index),
}

impl<C: Context> Instance<C> {
    fn within(&mut self, path: &[Index]) -> &mut Self {
        path.iter().fold(self, |tree, &index| tree.store.subtrees[index].as_loaded().unwrap_or_else(|| corrupt()))
    }
}

impl<C: Context> Site<'_, C> {
    fn location(&self, node: u32, facet: Facet) -> &Location {
        let field = self.code.description.fields.get(&(node, facet));
        field.map_or(&Location::Absent, |field| self.code.location(node, field.part))
    }

    fn places(&self, node: u32, facet: Facet) -> Vec<Place> {
        let location = match (facet, self.code.location(node, Part::Subtree)) {
            (Facet::Arguments, _) => return (0..self.code.signature.parameters.len()).map(Place::Value).collect(),
            (Facet::State | Facet::Memory, Location::Absent) => self.code.location(node, Part::Memory),
            (Facet::State | Facet::Memory, subtree) => subtree,
            _ => self.location(node, facet),
        };
        match *location {
            Location::Value(index) => vec![Place::Value(index)],
            Location::Cell(index) => vec![Place::Cell(index)],
            Location::Memory(index) => vec![Place::Holder(index)],
            Location::Subtree(index) => vec![Place::Subtree(index)],
            Location::Stamps(ref stamps) => stamps.clone().map(Place::Stamp).collect(),
            Location::Absent | Location::Mark(..) => Vec::new(),
        }
    }

    /// Those of the values that a facet holds.
    fn types(&self, node: u32, facet: Facet) -> Vec<Ty> {
        let facet = if matches!(facet, Facet::Items | Facet::Range) { Facet::Bound } else { facet };
        let ty = |place| if let Place::Value(index) = place { Some(self.code.blueprint.values[index]) } else { None };
        self.places(node, facet).into_iter().filter_map(ty).collect()
    }
}

impl<C: Context> Code<C> {
    /// Whether its types are the same as those of another version, which numbers them differently.
    pub fn shares(
        &self,
        ours: impl IntoIterator<Item = Ty>,
        other: &Self,
        theirs: impl IntoIterator<Item = Ty>,
    ) -> bool {
        let (our_types, their_types) = (&self.tables.types, &other.tables.types);
        let ours = ours.into_iter().map(|ty| (&our_types[ty].name, our_types[ty].id));
        ours.eq(theirs.into_iter().map(|ty| (&their_types[ty].name, their_types[ty].id)))
    }
}

/// Also gives the regions that are not idle, each with its first node and its call.
fn snapshot<C: Context>(tree: &mut Instance<C>, whole: &Whole<'_, C>) -> (Snapshot<Origin>, Vec<(u32, u32, Index)>) {
    let (mut snapshot, mut regions) = (Snapshot::default(), Vec::new());
    for (site, Site { code, path }) in (0..).zip(&whole.sites) {
        let store = &mut tree.within(path).store;
        store.collect(whole, site, &mut snapshot);
        let firsts = code.description.firsts.iter().enumerate().filter(|&(region, _)| store.marks[region] != 0);
        regions.extend(firsts.map(|(region, first)| (whole.plan.flat(site, first.0 as u32), site, region)));
    }
    regions.sort_unstable();
    for &(_, site, region) in &regions {
        tree.within(&whole.sites[site as usize].path).store.counter(whole, site, region, &mut snapshot);
    }
    snapshot.settle(&whole.plan);
    (snapshot, regions)
}

fn origin(datum: &Datum<Origin>) -> Option<Origin> {
    match datum {
        Datum::Value(origin) => Some(*origin),
        Datum::Arguments(origins) => *origins.first()?,
        Datum::Plain(_) | Datum::Unread => None,
    }
}

impl<C: Context> Move<C> {
    /// `None` if the run has to be stopped first.
    pub fn plan(tree: &mut Instance<C>, code: &Arc<Code<C>>) -> Option<Self> {
        let old_code = Arc::clone(&tree.code);
        let (old_nodes, new_nodes) = (Nodes::of(&old_code), Nodes::of(code));
        let (old, new) = (&Whole::new(&old_code, &old_nodes), &Whole::new(code, &new_nodes));
        let matching = Matching::new(old.plan.outline(), &new.plan);
        let home = |node, facet| matching.home(old.plan.outline(), &new.plan, node, facet);
        let (mut saved, regions) = snapshot(tree, old);

        let is_retyped = |&(node, facet): &(u32, Facet)| {
            home(node, facet).is_some_and(|home| {
                let ((from, node), (to, home)) = (old.locate(node), new.locate(home));
                !from.code.shares(from.types(node, facet), to.code, to.types(home, facet))
            })
        };
        let values = saved.pieces().iter().filter(|(.., datum)| origin(datum).is_some());
        for (node, facet) in values.map(|&(node, facet, _)| (node, facet)).filter(is_retyped).collect::<Vec<_>>() {
            saved.take(node, facet);
        }
        let at = |&(_, site, region): &(u32, u32, Index)| {
            let Site { code, path } = &old.sites[site as usize];
            let stop = &code.regions[region].stops[usize::from(tree.within(path).store.marks[region])];
            (old.plan.flat(site, stop.node), stop.is_before, (path.clone(), region))
        };
        let mut stops: Vec<_> = regions.iter().map(at).collect();
        stops.sort_unstable();
        // A bound value matches a pattern that has not been edited.
        let fits = |node, position: usize, &origin: &Origin| {
            let (was, is, (site, _), (new_site, _)) =
                (old.described(origin), new.described(node), old.plan.local(origin), new.plan.local(node));
            let is_reached = |&&arm: &&u32| {
                stops.iter().any(|&(stop, ..)| stop >= old.plan.flat(site, arm) && is_inside(old, stop, origin))
            };
            let arm =
                was.children.iter().rfind(is_reached).map(|&arm| &old.described(old.plan.flat(site, arm)).saved.text);
            let new_arm = is.children.get(position).map(|&arm| &new.described(new.plan.flat(new_site, arm)).saved.text);
            was.saved.text == is.saved.text && (is.role != Role::Switch || arm == new_arm)
        };
        let (carried, _) = carry(old.plan.outline(), saved, &new.plan, &matching, &fits).ok()?;

        let states = carried.pieces().iter().filter(|(_, facet, _)| *facet == Facet::State);
        let survivors: BTreeSet<_> = states.filter_map(|(.., datum)| origin(datum)).collect();
        stops
            .retain(|(node, is_before, _)| !is_before && old.described(*node).is_followed && !survivors.contains(node));
        if stops.iter().any(|&(node, ..)| old.described(node).needs_stopping) {
            return None;
        }
        let doomed = stops.into_iter().rev().map(|(.., region)| region).collect();

        let (mut next, counters) = (Instance::new(Arc::clone(code)), carried.counters(&new.plan));
        for (site, Site { path, .. }) in (0..).zip(&new.sites) {
            next.within(path).store.restore(new, site, &carried, &counters);
        }
        // What a `retrigger` has seen goes with it, or it would fire.
        let watching = (0..).zip(&old.sites).flat_map(|(site, Site { code, .. })| {
            let nodes = code.description.fields.keys().filter(|(_, facet)| *facet == Facet::Signalled);
            nodes.map(move |&(node, _)| old.plan.flat(site, node))
        });
        let stamps = watching.filter_map(|node| Some((node, home(node, Facet::Signalled)?, Facet::Signalled)));
        let values = carried.pieces().iter().filter_map(|(node, facet, datum)| Some((origin(datum)?, *node, *facet)));
        // `State` and `Memory` share a holder, and are next to each other.
        let mut transfers = Vec::new();
        for (node, home, facet) in values.chain(stamps) {
            let ((from, node), (to, home)) = (old.locate(node), new.locate(home));
            let pairs = from.places(node, facet).into_iter().zip(to.places(home, facet));
            transfers.extend(pairs.map(|(there, here)| ((from.path.clone(), there), (to.path.clone(), here))));
        }
        transfers.dedup();
        Some(Self { new: next, doomed, transfers })
    }

    /// Halts what does not go on, with the hooks that it started with.
    pub fn halt_doomed<'c>(
        &self,
        tree: &mut Instance<C>,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) {
        for (path, region) in &self.doomed {
            tree.within(path).act(cx, host.for_subtree(), frame, |acting| {
                let stop = acting.stop(*region);
                if let Holds::Subtree(subtree) = stop.holds {
                    let asked = Asked { request: Request::Halt, argument: 0, node: stop.node, is_prepared: false };
                    acting.store.subtrees[subtree].serve(asked, acting.cx, acting.host, acting.frame);
                } else {
                    acting.on_halt(*region);
                }
                acting.vacate(*region);
            });
        }
    }

    /// Gives what is left of the old tree.
    pub fn finish(mut self, tree: &mut Instance<C>) -> Instance<C> {
        for ((from, there), (to, here)) in &self.transfers {
            exchange(&mut tree.within(from).store, there, &mut self.new.within(to).store, here);
        }
        std::mem::replace(tree, self.new)
    }
}

fn is_inside<C: Context>(whole: &Whole<'_, C>, node: u32, around: u32) -> bool {
    whole.plan.outline().within(around).contains(&node)
}

fn exchange<C: Context>(old: &mut Store<C>, there: &Place, new: &mut Store<C>, here: &Place) {
    match (there, here) {
        (&Place::Value(there), &Place::Value(here)) => swap(&mut old.values[there], &mut new.values[here]),
        (&Place::Cell(there), &Place::Cell(here)) => swap(&mut old.cells[there], &mut new.cells[here]),
        (&Place::Stamp(there), &Place::Stamp(here)) => swap(&mut old.stamps[there], &mut new.stamps[here]),
        (&Place::Holder(there), &Place::Holder(here)) => swap(&mut old.holders[there], &mut new.holders[here]),
        (&Place::Subtree(there), &Place::Subtree(here)) => swap(&mut old.subtrees[there], &mut new.subtrees[here]),
        _ => corrupt(),
    }
}
