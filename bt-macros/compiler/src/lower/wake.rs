//! The routine that says what a region waits for: its stop, and the nodes around that which watch something.

use super::Lowering;
use super::dispatch::stops_case;
use super::flow::Label;
use crate::ir::*;
use std::ops::Range;

/// What a node waits for while its region's counter is at some stops.
pub(super) struct Watch<'a> {
    /// A halter that is this node, or is around it, silences it.
    node: NodeId,
    stops: Range<StopId>,
    operations: Vec<Op<'a>>,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn wake_at_stop(&mut self, id: NodeId, wakes: impl IntoIterator<Item = Wake>) {
        self.rules.wakes.entry(id).or_default().extend(wakes.into_iter().map(Op::Wake));
    }

    /// Has a stop wait for whatever the regions of its children wait for.
    pub(super) fn wake_with_children(&mut self, id: NodeId) {
        let mut regions: Vec<_> = self.layout[id].children.iter().map(|&child| self.layout[child].region).collect();
        regions.dedup();
        let calls: Vec<_> = regions.into_iter().map(|region| Op::Call(self.call(RoutineId::Wake(region)))).collect();
        self.rules.wakes.insert(id, calls);
    }

    pub(super) fn watch_during(&mut self, node: NodeId, stops: Range<StopId>, operations: Vec<Op<'a>>) {
        if !stops.is_empty() {
            self.rules.watches.entry(self.layout[node].region).or_default().push(Watch { node, stops, operations });
        }
    }

    /// Has a node wait for something for as long as it runs.
    pub(super) fn wake_while_running(&mut self, id: NodeId, wakes: impl IntoIterator<Item = Wake>) {
        self.watch_during(id, self.layout[id].stops.clone(), wakes.into_iter().map(Op::Wake).collect());
    }

    /// The body of [`RoutineId::Wake`].
    pub(super) fn wake_region(&mut self, region: RegionId) {
        let [watchers, done] = self.flow.labels(["watchers", "done"]);
        if let Some(is_renewing) = self.is_renewing(region) {
            self.flow.when(is_renewing, |flow| flow.run(Op::Wake(Wake::NextTick)));
        }
        let halter = self.halter(region);
        if let Some(halter) = halter {
            self.flow.jump_if(Test::from(Fact::Lingers).and(halter.is(Query::Halter(Some(Halter::PAUSED)))), done);
        }

        let (mut cases, mut bodies) = (vec![stops_case(StopId::IDLE.alone(), done)], Vec::<(Label, _)>::new());
        for (stop, crate::layout::Stop { node, is_before }) in self.layout.stops(region) {
            let parked = (self.layout[node].parks || self.layout.is_restartable).then(|| vec![Op::Wake(Wake::Now)]);
            if let Some(operations) = if is_before { parked } else { self.rules.wakes.remove(&node) } {
                bodies.push((self.flow.label_of(node, "wakes"), operations));
                cases.push(stops_case(stop.alone(), bodies[bodies.len() - 1].0));
            }
        }
        self.flow.switch(Operand::Counter(region), cases);
        self.flow.run(Op::Wake(Wake::Stop(region)));
        for (label, operations) in bodies {
            self.flow.jump(watchers);
            self.flow.place(label);
            self.flow.run_all(operations);
        }

        self.flow.place(watchers);
        let watches = self.rules.watches.remove(&region).unwrap_or_default();
        if watches.iter().any(|watch| self.layout.outwards(watch.node).take(2).any(|id| self.layout[id].may.protect)) {
            let is_protected = self.is_protected(region);
            self.flow.jump_if(is_protected, done);
        }
        for Watch { node, stops, operations } in watches {
            let is_heard = halter.map(|halter| !Test::from(Fact::Lingers).and(halter.is(Query::Silences(node))));
            let test = Test::All([Test::at(region, stops)].into_iter().chain(is_heard).collect());
            self.flow.when(test, |flow| flow.run_all(operations));
        }
        self.flow.place(done);
    }
}
