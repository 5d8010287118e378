//! Each cell that holds a point in time moves with the clock.

use super::code::Holds;
use super::instance::Instance;
use super::store::{Cell, Location};
use crate::types::Context;
use bt_compiler::ir::{NodeId, Part};
use bt_core::machine::{Jumps, Timed, jump_cooldown};
use bt_save::model::{Manner, Role};

impl<C: Context> Instance<C> {
    pub fn shift(&mut self, outermost: Jumps) {
        let (code, store) = (&*self.code, &mut self.store);
        let stops =
            || code.regions.iter().zip(&store.marks).map(|(region, &mark)| (region, &region.stops[usize::from(mark)]));
        // Those that hold inside each node.
        let mut inside = vec![outermost; code.parents.len()];
        for (node, described) in code.description.nodes.iter().enumerate() {
            let (id, mut jumps) = (NodeId(node), inside[usize::from(code.parents[node])]);
            let keeps_place = matches!(described.role, Role::Sequence { manner: Manner::Resume, .. });
            if keeps_place
                && let Location::Cell(cell) = *code.location(node as u32, Part::LastTick)
                && let Cell::Time(last_tick) = &mut store.cells[cell]
            {
                jumps = jumps.within(last_tick, stops().any(|(_, stop)| stop.node as usize == node && !stop.is_before));
            }
            inside[node] = jumps;
            let fields = code.blueprint.fields.range(id.field(Part::Memory)..id.first_child().field(Part::Memory));
            for (field, (location, _)) in fields {
                match *location {
                    Location::Subtree(subtree) => store.subtrees[subtree].shift_time(jumps),
                    Location::Cell(cell) => match (field.part, &mut store.cells[cell]) {
                        (Part::Deadline, Cell::Time(time)) => time.jump(jumps.place),
                        (Part::Pause, Cell::Pause(pause)) => pause.jump(jumps.place),
                        (Part::LastTick, Cell::Time(time)) if !keeps_place => time.jump(jumps.clock),
                        (Part::ReadyAt, Cell::Time(time)) => jump_cooldown(time, jumps.clock),
                        (_, Cell::Beat(beat)) => beat.jump(jumps.place),
                        (_, Cell::PollingRate(rate)) => rate.jump(jumps.clock),
                        (_, Cell::RetryAfter(retry)) => retry.jump(jumps.clock),
                        _ => {}
                    },
                    _ => {}
                }
            }
        }
        for (region, stop) in stops().filter(|(_, stop)| matches!(stop.holds, Holds::Deadline)) {
            if let Some(Cell::Time(deadline)) = region.deadline.map(|cell| &mut store.cells[cell]) {
                deadline.jump(inside[stop.node as usize].place);
            }
        }
    }
}
