//! The interpreter of the routines that change state and call the user's code.

use super::code::{Code, Instruction, Label, Number, Op, reply_at, way};
use super::host::Bridge;
use super::quick::Quick;
use super::root::Outermost;
use super::store::{Cell, Store};
use crate::expressions::Scope;
use crate::library::{Asked, Verdict};
use crate::types::Context;
use bt_compiler::ir::{Event, Flag, Request};
use bt_core::Time;
use bt_core::machine::{self, Blame, Fallible, Frame, Host, Probe, Reply, Trouble, corrupt};

/// All that a routine works with.
pub struct Acting<'a, 'h, 'f, 'c, C: Context> {
    pub code: &'a Code<C>,
    pub instructions: &'a [Instruction<C>],
    pub store: &'a mut Store<C>,
    pub cx: &'a mut C::At<'c>,
    pub host: &'a mut Bridge<'h, C::At<'c>>,
    pub frame: &'a mut Frame<'f>,
}

pub struct Locals {
    pub registers: [u64; 2],
    pub argument: u32,
    /// The instruction that called the user's code last.
    calling: Label,
}

/// An `Option` would take a second store for each call.
const NO_CALL: Label = Label::MAX;

impl<'a, 'h, 'f, 'c, C: Context> Acting<'a, 'h, 'f, 'c, C> {
    #[inline]
    pub fn new(
        code: &'a Code<C>,
        store: &'a mut Store<C>,
        cx: &'a mut C::At<'c>,
        host: &'a mut Bridge<'h, C::At<'c>>,
        frame: &'a mut Frame<'f>,
    ) -> Self {
        Self { code, instructions: &code.routines(host.is_traced).instructions, store, cx, host, frame }
    }

    #[inline(always)]
    pub fn answer(&mut self, request: Request, argument: u32) -> Reply {
        let entry = &self.code.routines(self.host.is_traced).entries[request as usize];
        self.call(if self.frame.modes.again | self.host.resumes { entry.any } else { entry.usual }, argument)
    }

    /// Runs a routine, and after each error enters it again where the instruction that erred says.
    #[inline(never)]
    pub fn call(&mut self, mut at: Label, argument: u32) -> Reply {
        let mut locals = Locals { registers: [0; 2], argument, calling: NO_CALL };
        loop {
            let trouble = match machine::catch(|| self.run(at, &mut locals)) {
                Ok(Ok(reply)) => return reply,
                Ok(Err(error)) => Ok(error),
                Err(panic) => Err(panic),
            };
            at = self.recover(trouble, std::mem::replace(&mut locals.calling, NO_CALL));
        }
    }

    #[cold]
    fn recover(&mut self, trouble: Trouble, calling: Label) -> Label {
        let calling = self.instructions.get(calling as usize);
        let (instruction, trouble) = match (calling, trouble) {
            (_, Err(panic)) if calling.is_none() || Frame::is_unwinding(&panic) => machine::rethrow(panic),
            (calling, trouble) => (calling.unwrap_or_else(|| corrupt()), trouble),
        };
        let Instruction { op, to, node, blame, .. } = instruction;
        let region = match &**op {
            Op::Leaf(leaf) => Some(leaf.region),
            Op::Inline(_, region) => Some(*region),
            _ => None,
        };
        if region.is_some() {
            self.host.trace(*node, Probe::Returns);
        }
        self.report_trouble(trouble, *blame, *node);
        region.into_iter().for_each(|region| self.vacate(region));
        if *blame != Blame::Controls {
            self.frame.propagate();
        }
        to[3]
    }

    pub fn report_trouble(&mut self, trouble: Trouble, blame: Blame, node: u32) {
        machine::report_trouble::<Outermost<C>, _, _>(trouble, blame, node, self.cx, self.host, self.frame);
    }

    /// For user code whose errors change no result.
    pub fn observed<T>(&mut self, node: u32, code: impl FnOnce(&mut Self) -> Fallible<T>) -> Option<T> {
        let result = machine::catch(|| code(self));
        machine::checked::<Outermost<C>, _, _, T>(result, Blame::Observes, node, self.cx, self.host, self.frame)
    }

    /// A destructor is user code too.
    pub fn dispose(&mut self, node: u32, drop: impl FnOnce(&mut Store<C>, &Code<C>)) {
        self.observed(node, |this| {
            drop(this.store, this.code);
            Ok(())
        });
    }

    #[inline(always)]
    pub fn scope(&self) -> Scope<'_> {
        Scope::new(&self.code.tables.types, &self.store.values)
    }

    #[inline(always)]
    fn run(&mut self, mut at: Label, locals: &mut Locals) -> Fallible<Reply> {
        let instructions = self.instructions;
        loop {
            // Only what takes the whole of `self` leaves this inner loop, so the marks stay in registers.
            let Store { marks, values, holders, .. } = &mut *self.store;
            let marks = &mut **marks;
            at = loop {
                let Some(instruction @ Instruction { quick, to, table, .. }) = instructions.get(at as usize) else {
                    return Ok(reply_at(at));
                };
                at = match quick {
                    Quick::Within(gate) => either(gate.is_open(marks), to),
                    Quick::Switch { mark, first } => {
                        case(table, u32::from(marks[*mark as usize]).wrapping_sub(*first) as usize, to)
                    }
                    Quick::SetMark(mark, value) => {
                        marks[*mark as usize] = *value;
                        to[0]
                    }
                    Quick::Fail => {
                        self.frame.fail();
                        to[0]
                    }
                    Quick::Erred => either(self.frame.erred(), to),
                    Quick::Set(register, value) => {
                        locals.registers[usize::from(*register)] = *value;
                        to[0]
                    }
                    Quick::TestLeaf(gate, test, literals) if gate.is_open(marks) => {
                        locals.calling = at;
                        match test(literals, self.cx, &self.frame.input) {
                            Verdict::Holds => either(true, to),
                            Verdict::DoesNot => either(false, to),
                            Verdict::Erred(error) => return Err(error),
                        }
                    }
                    Quick::Test(gate, test) if gate.is_open(marks) => {
                        locals.calling = at;
                        either(test.holds(&Scope::new(&self.code.tables.types, values), self.cx)?, to)
                    }
                    Quick::Threshold(gate, threshold) if gate.is_open(marks) => {
                        locals.calling = at;
                        either(threshold.holds(&Scope::new(&self.code.tables.types, values), self.cx), to)
                    }
                    Quick::TestLeaf(..) | Quick::Test(..) | Quick::Threshold(..) => to[2],
                    Quick::Case(number, first) => {
                        break case(table, self.number(*number, locals).wrapping_sub((*first).into()) as usize, to);
                    }
                    Quick::Act(leaf, literals) => {
                        locals.calling = at;
                        let enters = std::mem::replace(&mut marks[leaf.region], leaf.stop) != leaf.stop;
                        let outcome = holders[leaf.holder].act_literally(literals, self.cx, &self.frame.input, enters);
                        break by_reply(self.after_leaf(leaf, outcome), to);
                    }
                    Quick::Leaf(leaf) => {
                        locals.calling = at;
                        break by_reply(self.tick_leaf(leaf), to);
                    }
                    Quick::Routine(argument) => break by_reply(self.call(table[0], *argument), to),
                    Quick::Subtree(subtree, asked) => {
                        let subtree = &mut self.store.subtrees[*subtree as usize];
                        break by_reply(subtree.serve(*asked, self.cx, self.host, self.frame), to);
                    }
                    Quick::Cell(cell, op) => break to[self.on_cell(*cell as usize, op, instruction.node, locals)],
                    Quick::Compare(watch) => {
                        locals.calling = at;
                        break either(self.is_quiet(watch), to);
                    }
                    Quick::No => break self.rarer(instruction, at, locals)?,
                };
            };
        }
    }

    /// These are kept out of the loop, so that it stays small.
    #[inline(never)]
    fn rarer(&mut self, instruction: &Instruction<C>, at: Label, locals: &mut Locals) -> Fallible<Label> {
        let Instruction { op, to, table, node, .. } = instruction;
        let (branch, node) = (|holds| Ok(either(holds, to)), *node);
        match &**op {
            Op::Among(value, values) => return branch(values.contains(&(self.number(*value, locals) as usize))),
            Op::Mode(flag) => return branch(self.mode(*flag)),
            Op::Routine(argument) => {
                let argument = self.number(*argument, locals) as u32;
                return Ok(to[way(self.call(table[0], argument))]);
            }
            Op::Jump => {}
            Op::FillMarks(marks, value) => self.store.marks[marks.clone()].fill(*value),
            Op::SetMode(flag, value) => self.set_mode(*flag, *value),
            Op::Resumes => return branch(self.host.resumes),
            Op::BeginResumable { since, mark, cell } => {
                let Cell::Time(since) = self.store.cells[*since] else { corrupt() };
                let paused_for = self.frame.since(since);
                self.store.marks[*mark] = std::mem::replace(&mut self.host.resumes, true).into();
                self.store.cells[*cell] =
                    Cell::Time(Time::from_nanos(std::mem::replace(&mut self.frame.modes.paused_for, paused_for)));
            }
            Op::EndResumable { mark, cell } => {
                let Cell::Time(paused_for) = self.store.cells[*cell] else { corrupt() };
                (self.host.resumes, self.frame.modes.paused_for) =
                    (self.store.marks[*mark] != 0, paused_for.as_nanos());
            }
            Op::HasEvent => return branch(self.frame.input.has_event()),
            Op::Full(value) => return branch(self.store.values[*value].get().is_some()),
            Op::TimeOut => self.frame.time_out(),
            Op::Propagate => self.frame.propagate(),
            Op::Set(register, value) => locals.registers[*register] = self.number(*value, locals),
            Op::Draw => locals.registers[0] = self.frame.draw_between(locals.registers[0], locals.registers[1]),
            Op::Release(location) => self.dispose(node, |store, code| store.release(location, code)),

            Op::Vacate(region) => self.vacate(*region),
            Op::StepBack(region) => self.step_back(*region),
            Op::OnHalt(region) => return Ok(to[way(self.on_halt(*region))]),
            Op::Renew(region) => return Ok(to[way(self.renew(*region))]),
            Op::CutShort => return Ok(to[way(self.cut_short(node))]),
            Op::Hook(hook, succeeded) => self.hook(hook, *succeeded),

            Op::EnterSubtree(subtree) => self.store.subtrees[*subtree].enter(),
            Op::Subtree(subtree, Request::Protection, ..) => {
                return Ok(to[way(self.store.subtrees[*subtree].protection())]);
            }
            Op::Subtree(subtree, request, argument, is_prepared) => {
                let asked = Asked {
                    request: *request,
                    argument: self.number(*argument, locals) as u32,
                    node,
                    is_prepared: *is_prepared,
                };
                return Ok(to[way(self.store.subtrees[*subtree].serve(asked, self.cx, self.host, self.frame))]);
            }
            Op::TakeValue(subtree, value) => self.store.subtrees[*subtree].take_value(&mut *self.store.values[*value]),
            Op::Gather(into, gathering) => self.gather(*into, gathering),

            Op::Quiet(watch) => return branch(machine::catch(|| self.is_quiet(watch)).unwrap_or(false)),
            Op::Snapshot(watch) => self.snapshot(watch),
            Op::Renewed(watch) => return branch(self.is_renewed(watch)),

            Op::Trace(event) => self.trace(node, *event),
            Op::TraceHalt(region, first) => {
                self.trace_halt(*region, locals.registers[0] as usize, locals.argument.max(*first))
            }
            Op::TraceStopping(region) => self.host.trace(self.stop(*region).node, Probe::Stopping),
            Op::Audit(condition, believed) => {
                let holds = || machine::catch(|| condition.holds(&self.scope(), self.cx, &self.frame.input));
                if self.host.audits() && *believed != matches!(holds(), Ok(Ok(true))) {
                    self.host.trace(node, Probe::MissedSignal);
                }
            }
            _ => {
                locals.calling = at;
                return Ok(to[self.site(instruction, locals)?]);
            }
        }
        Ok(to[0])
    }

    #[inline(always)]
    pub fn number(&mut self, number: Number, locals: &Locals) -> u64 {
        match number {
            Number::Literal(value) => value,
            Number::Register(register) => locals.registers[register],
            Number::Argument => locals.argument.into(),
            _ => self.number_in_state(number),
        }
    }

    #[inline(never)]
    fn number_in_state(&mut self, number: Number) -> u64 {
        match number {
            Number::Literal(_) | Number::Register(_) | Number::Argument => corrupt(),
            Number::Mark(mark) => self.store.marks[mark].into(),
            Number::Mode(flag) => self.mode(flag).into(),
            Number::Period(cell) | Number::Next(cell) | Number::NextRival(cell) => {
                match (number, &mut self.store.cells[cell]) {
                    (Number::Next(_), Cell::Ranking(ranking)) => ranking.take_next().into(),
                    (_, Cell::Ranking(ranking)) => ranking.take_next_rival().into(),
                    (_, Cell::Time(period)) => period.as_nanos(),
                    _ => corrupt(),
                }
            }
        }
    }

    fn mode(&mut self, flag: Flag) -> bool {
        match flag {
            Flag::EventUsed => self.frame.input.is_event_used(),
            Flag::EventRead => self.frame.input.is_event_read(),
            Flag::Quiet => self.frame.input.is_quiet,
            _ => *self.mode_place(flag),
        }
    }

    fn set_mode(&mut self, flag: Flag, value: bool) {
        match flag {
            Flag::EventUsed => self.frame.input.set_event_used(value),
            Flag::EventRead => self.frame.input.set_event_read(value),
            _ => *self.mode_place(flag) = value,
        }
    }

    fn mode_place(&mut self, flag: Flag) -> &mut bool {
        let modes = &mut self.frame.modes;
        match flag {
            Flag::Again => &mut modes.again,
            Flag::Keeps => &mut modes.keeps,
            Flag::Discards => &mut modes.discards,
            Flag::Forced => &mut modes.forced,
            Flag::Abandons => &mut self.frame.abandons,
            Flag::Defers => &mut modes.defers,
            Flag::Waiting => &mut modes.waiting,
            Flag::Released => &mut modes.released,
            Flag::Parked => &mut modes.parked,
            Flag::Local(_) | Flag::Quiet | Flag::EventUsed | Flag::EventRead => corrupt(),
        }
    }

    fn trace(&mut self, node: u32, event: Event) {
        macro_rules! probe {
            ($($plain:ident)*) => {
                match event {
                    Event::Failed => return self.host.trace(node, Probe::Failed(&self.frame.failure())),
                    Event::Polled(holds) => Probe::Polled(holds),
                    $(Event::$plain => Probe::$plain,)*
                }
            };
        }
        let probe = probe!(Entered Succeeded Calls AbortsSelf Retriggers Fires Preempts Shut Switches PassedOver Pauses Resumes Waits UsesEvent);
        self.host.trace(node, probe);
    }

    fn trace_halt(&mut self, region: usize, stop: usize, top: u32) {
        machine::trace_halted(self.host, self.frame, self.code.innermost(region, stop), &self.code.parents, top);
    }
}

/// With a branch the processor can guess the next instruction. With a conditional move it would wait for the test.
#[inline(always)]
fn either(holds: bool, to: &[Label; 4]) -> Label {
    if holds {
        machine::cold();
        return to[0];
    }
    to[1]
}

#[inline(always)]
fn by_reply(reply: Reply, to: &[Label; 4]) -> Label {
    if reply == Reply::Running {
        return to[2];
    }
    machine::cold();
    to[way(reply)]
}

#[inline(always)]
fn case(table: &[Label], index: usize, to: &[Label; 4]) -> Label {
    *table.get(index).unwrap_or(&to[0])
}

impl<C: Context> Code<C> {
    #[inline]
    pub fn routines(&self, is_traced: bool) -> &super::code::Routines<C> {
        self.traced.as_ref().filter(|_| cfg!(feature = "trace") && is_traced).unwrap_or(&self.plain)
    }
}
