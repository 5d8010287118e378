//! What is left to do after a run has moved to an edited tree.

use super::acting::Acting;
use super::code::{Holds, Index};
use super::store::Cell;
use crate::library::Asked;
use crate::types::Context;
use bt_compiler::ir::Request;
use bt_core::machine::{self, Reply, corrupt};
use bt_save::model::Role;

impl<C: Context> Acting<'_, '_, '_, '_, C> {
    /// Halts the node of a region that has to start afresh, and then leaves the counter just before it. `Running`
    /// until then.
    #[cold]
    pub fn renew(&mut self, index: Index) -> Reply {
        let (region, halt) = (&self.code.regions[index], self.code.routines(self.host.is_traced).halts[index]);
        let (Some(renewal), Some(halt)) = (region.renewal, halt) else { corrupt() };
        let node = std::mem::take(&mut self.store.marks[renewal]);
        let waiting = region.halter.map(|cell| match &self.store.cells[cell] {
            Cell::Halter(halter) => (cell, machine::halter(halter)),
            _ => corrupt(),
        });
        let reply = self.call(halt, node.into());
        if let Some((cell, waiting)) = waiting
            && let Cell::Halter(halter) = &mut self.store.cells[cell]
        {
            machine::put(halter, waiting);
        }
        if reply == Reply::Running {
            self.store.marks[renewal] = node;
            return reply;
        }
        // A sequence that is around the whole region starts at its first step.
        let before = region.stops.iter().position(|stop| stop.is_before && stop.node >= node.into());
        self.store.marks[index] = before.unwrap_or(0) as u16;
        Reply::Neither
    }

    /// Halts a running node of a tree that is being left, and leaves its counter just before it. `Running` until then.
    #[cold]
    pub fn abandon(&mut self, node: u32) -> Reply {
        let (code, described) = (self.code, &self.code.description.nodes[node as usize]);
        let (region, stop) = (described.region, self.stop(described.region));
        if stop.node != node || stop.is_before {
            return Reply::Neither;
        }
        // An earlier edit may have doomed a node around it already.
        let renewal = code.regions[region].renewal;
        let around =
            renewal.map(|mark| self.store.marks[mark]).filter(|&around| around != 0 && u32::from(around) < node);
        let mark = |this: &mut Self, top: u16| {
            renewal.into_iter().for_each(|mark| this.store.marks[mark] = around.unwrap_or(top))
        };
        // A halt of the region would wait for a section in either of these, and then let the nodes around it go on.
        let reply = if let Holds::Subtree(subtree) = stop.holds {
            let asked = Asked { request: Request::Halt, argument: 0, node, is_prepared: false };
            self.store.subtrees[subtree].serve(asked, self.cx, self.host, self.frame)
        } else if matches!(described.role, Role::Sequence { .. }) {
            let steps = code.description.nodes[node as usize + 1].region;
            self.call(code.routines(self.host.is_traced).halts[steps].unwrap_or_else(|| corrupt()), node)
        } else if renewal.is_some() {
            mark(self, node as u16);
            return self.renew(region);
        } else {
            Reply::Neither
        };
        if reply == Reply::Running {
            mark(self, node as u16);
        } else {
            mark(self, 0);
            self.step_back(region);
        }
        reply
    }

    /// Halts the one leaf that runs, and nothing around it.
    #[cold]
    pub fn halt_stray(&mut self) -> Reply {
        for region in 0..self.code.regions.len() {
            let stop = self.stop(region);
            match &stop.holds {
                Holds::Leaf(leaf) if leaf.lending.is_none() => {
                    let reply = self.on_halt(region);
                    (reply != Reply::Running).then(|| self.vacate(region));
                    return reply;
                }
                &Holds::Subtree(subtree) => {
                    return self.store.subtrees[subtree].halt_stray(stop.node, self.cx, self.host, self.frame);
                }
                _ => {}
            }
        }
        Reply::Neither
    }
}
