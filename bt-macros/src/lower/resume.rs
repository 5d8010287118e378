//! Jumps from the counter's value to where a run goes on.
//!
//! Only nodes that have something to do on the way down are visited: stops, guards that abort
//! themselves and selectors that watch. So resuming does not depend on depth.

use super::Lowering;
use crate::arena::{Id, Region};
use crate::ast::Kind;
use crate::flow::{Arm, Label, arm};
use crate::quoting::number;
use proc_macro2::TokenStream;

/// Up to this many values are listed, which lets rustc build one jump table. More become a range.
const MAX_LISTED_STOPS: usize = 16;

impl Lowering<'_> {
    /// The start of a region's routine.
    pub(super) fn resume_or_enter(&mut self, region: Region, entry: Label) {
        let mut arms = Vec::new();
        self.resume_arms(region, &mut arms);
        // The last arm needs no test. An arm that names one stop is better tested, since then its leaf need not be.
        let is_one_each = arms.len() == self.arena.stops(region).count();
        arms.insert(if is_one_each { arms.len() } else { 0 }, arm(code!(0), entry));
        self.dispatch(region, arms);
    }

    /// Resumes whichever of these nodes is running.
    pub(super) fn resume_among(&mut self, region_of: Id, nodes: &[Id]) {
        let mut arms = Vec::new();
        nodes.iter().for_each(|&node| self.resume_arms(node, &mut arms));
        self.dispatch(region_of, arms);
    }

    /// Marks this as where the node goes on.
    pub(super) fn place_resume(&mut self, id: Id) {
        let label = self.resume_label(id);
        self.step.flow.place(label);
    }

    pub(super) fn can_run(&self, id: Id) -> bool {
        self.arena.stops(id).next().is_some()
    }

    /// For a leaf, only its return type tells.
    pub(super) fn leaf_can_run(&mut self, id: Id) -> Option<TokenStream> {
        let Kind::Leaf(call) = &self.arena[id].node.kind else { return None };
        let alias = self.alias(call);
        Some(code!(<#alias as __rt::Leaf>::CAN_RUN))
    }

    fn resume_label(&mut self, id: Id) -> Label {
        *self.step.resumes.entry(id).or_insert_with(|| self.step.flow.label())
    }

    fn resume_arms(&mut self, id: Id, arms: &mut Vec<Arm>) {
        let entry = &self.arena[id];
        let looks = matches!(&entry.node.kind, Kind::Guard(guard) if guard.aborts_self) || self.watches(id);
        if !entry.is_stop() && !looks {
            return entry.children.iter().for_each(|&child| self.resume_arms(child, arms));
        }
        let stops: Vec<_> = self.arena.stops(id).take(MAX_LISTED_STOPS + 1).map(number).collect();
        let (first, last) = (number(id), number(entry.end - 1));
        let pattern = match stops.len() {
            0 => return,
            1..=MAX_LISTED_STOPS => code!(#(#stops)|*),
            _ => code!(#first..=#last),
        };
        // A loop is a stop with stops inside it, and has nothing to do when one of those is resumed.
        if matches!(entry.node.kind, Kind::Loop(..)) {
            arms.push(arm(code!(#first), self.resume_label(id)));
            return self.resume_arms(id + 1, arms);
        }
        // Without an edge to a leaf that ends at once, rustc can fuse it with its neighbours.
        let can_run = self.leaf_can_run(id).map(|can_run| code!(if #can_run));
        arms.push(arm(code!(#pattern #can_run), self.resume_label(id)));
    }

    fn dispatch(&mut self, id: Id, mut arms: Vec<Arm>) {
        let counter = self.counter(id);
        match &mut arms[..] {
            [] => self.step.flow.finish(code!(__rt::no_status())),
            [only] => self.step.flow.jump(only.to),
            [.., last] => {
                last.pattern = code!(_);
                self.step.flow.branch(code!(#counter.node()), arms);
            }
        }
    }
}
