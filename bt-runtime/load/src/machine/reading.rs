//! The routines that change nothing: those that say when to wake, and how a region stands.

use super::code::{CellOp, Code, Holds, Instruction, Label, Number, Op, reply_at, way};
use super::store::{Cell, Store};
use crate::expressions::Scope;
use crate::types::Context;
use bt_compiler::ir::Request;
use bt_core::Wake;
use bt_core::machine::{self, Reply, Schedule, corrupt};

pub struct Reading<'a, C: Context> {
    pub code: &'a Code<C>,
    pub store: &'a Store<C>,
}

/// What a routine that wakes is given.
type Waking<'a, Cx> = Option<(&'a Cx, &'a mut Schedule)>;

impl<C: Context> Reading<'_, C> {
    pub fn answer(&self, request: Request, mut waking: Waking<'_, C::At<'_>>) -> Reply {
        self.run(&self.code.plain.instructions, self.code.plain.entries[request as usize].any, 0, &mut waking)
    }

    pub fn run(
        &self,
        instructions: &[Instruction<C>],
        mut at: Label,
        argument: u32,
        waking: &mut Waking<'_, C::At<'_>>,
    ) -> Reply {
        let store = self.store;
        let number = |number| match number {
            Number::Literal(value) => value as usize,
            Number::Argument => argument as usize,
            Number::Mark(mark) => store.marks[mark].into(),
            _ => corrupt(),
        };
        while let Some(instruction @ Instruction { op, to, table, .. }) = instructions.get(at as usize) {
            let way = match &**op {
                Op::Switch(value, first) => {
                    at = table.get(number(*value).wrapping_sub(*first)).copied().unwrap_or(to[0]);
                    continue;
                }
                Op::Within { mark, first, count } => (store.marks[*mark].wrapping_sub(*first) >= *count).into(),
                Op::Among(value, values) => (!values.contains(&number(*value))).into(),
                Op::Full(value) => store.values[*value].get().is_none().into(),
                Op::Cell(cell, op) => store.cells[*cell].read(op),
                Op::Routine(given) => way(self.run(instructions, table[0], number(*given) as u32, waking)),
                Op::Subtree(subtree, Request::Protection, ..) => way(store.subtrees[*subtree].protection()),
                Op::Jump => 0,
                _ => {
                    let Some((cx, schedule)) = waking else { corrupt() };
                    self.wake(instructions, instruction, cx, schedule);
                    0
                }
            };
            at = to[way];
        }
        reply_at(at)
    }

    #[inline(never)]
    fn wake(
        &self,
        instructions: &[Instruction<C>],
        instruction: &Instruction<C>,
        cx: &C::At<'_>,
        schedule: &mut Schedule,
    ) {
        let (code, store) = (self.code, self.store);
        match &*instruction.op {
            Op::Wake(wake) => schedule.add(*wake),
            Op::WakeAt(cell) => schedule.add(store.cells[*cell].wake(Wake::Idle)),
            Op::WakeLoop(pause, unpaced) => {
                schedule.add_loop(pause.map_or(*unpaced, |cell| store.cells[cell].wake(*unpaced)))
            }
            Op::WakeStop(index) => {
                let region = &code.regions[*index];
                schedule.add(match (&region.stops[usize::from(store.marks[*index])].holds, region.deadline) {
                    (Holds::Leaf(leaf), _) => store.holders[leaf.holder].wake(),
                    (Holds::Deadline, Some(cell)) => store.cells[cell].wake(Wake::Idle),
                    _ => Wake::Idle,
                });
            }
            Op::WakeChildren => schedule.add_lent(|schedule| {
                let waking = &mut Some((cx, schedule));
                instruction.table.iter().for_each(|&start| _ = self.run(instructions, start, 0, waking));
            }),
            Op::WakeSignals(watch) => {
                let (scope, seen) = (Scope::new(&code.tables.types, &store.values), &store.stamps[watch.first..]);
                let read = || watch.sources.read(&scope, cx, None, |index, signal| seen[index].wake(signal, schedule));
                if !watch.sources.is_complete || machine::catch(read).is_err() {
                    machine::poll(schedule);
                }
            }
            Op::Subtree(subtree, request, ..) => {
                store.subtrees[*subtree].wake(*request == Request::WakeArmed, cx, schedule)
            }
            _ => corrupt(),
        }
    }
}

impl Cell {
    fn wake(&self, unpaced: Wake) -> Wake {
        match self {
            Self::Time(time) => Wake::At(*time),
            Self::Pause(pause) => pause.wake(unpaced),
            Self::Beat(beat) => beat.wake(unpaced),
            Self::PollingRate(rate) => rate.wake(),
            Self::RetryAfter(retry) => retry.wake(),
            _ => corrupt(),
        }
    }

    /// The way on after a test that needs no frame.
    pub fn read(&self, op: &CellOp) -> usize {
        let holds = match (self, op) {
            (Self::Halter(field), CellOp::IsHalter(halter)) => machine::halter(field).is(*halter),
            (Self::Halter(field), CellOp::Silences(node)) => machine::halter(field).silences(*node),
            (Self::Failure(failure), CellOp::HasFailure) => failure.is_some(),
            (Self::PollingRate(rate), CellOp::Polled) => rate.has_polled(),
            (Self::Tally(tally), CellOp::JustLost(threshold, children)) => tally.just_lost(*threshold, *children),
            (Self::Tally(tally), CellOp::Tally(threshold, children, waits)) => {
                return way(tally.reply(*threshold, *children, *waits));
            }
            _ => corrupt(),
        };
        (!holds).into()
    }
}
