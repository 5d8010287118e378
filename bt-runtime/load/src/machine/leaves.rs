//! Ticking leaves and control nodes, and leaving their stops.

use super::acting::Acting;
use super::code::{Code, Holds, Hook, Index, Instruction, Label, Leaf, Stop};
use super::host::Bridge;
use super::reading::Reading;
use super::root::Outermost;
use super::store::{Cell, Store};
use crate::expressions::Scope;
use crate::library::{Away, Call};
use crate::types::Context;
use bt_core::machine::{self, ChildAccess, Fallible, Frame, Host, Probe, Reply, Why, corrupt, request};
use bt_core::{Outcome, Status};

/// So many children's flags are kept on the stack.
const FEW_CHILDREN: usize = 256;

impl<'a, C: Context> Acting<'a, '_, '_, '_, C> {
    pub fn stop(&self, region: Index) -> &'a Stop {
        &self.code.regions[region].stops[usize::from(self.store.marks[region])]
    }

    #[inline(always)]
    pub fn call_leaf(&mut self, leaf: &Leaf, why: Why) -> Outcome {
        let (tables, values, input) = (&self.code.tables, &mut *self.store.values, &self.frame.input);
        self.store.holders[leaf.holder].act(
            Call { written: &leaf.written, tables, values, subject: &(), input, why },
            self.cx,
            None,
        )
    }

    /// Moves the counter to a leaf, unless that is a condition.
    #[inline(always)]
    fn arrive(&mut self, leaf: &Leaf) -> Why {
        if leaf.is_test || std::mem::replace(&mut self.store.marks[leaf.region], leaf.stop) == leaf.stop {
            Why::Resume
        } else {
            Why::Enter
        }
    }

    #[inline(never)]
    pub fn tick_leaf(&mut self, leaf: &Leaf) -> Reply {
        let why = self.arrive(leaf);
        let outcome = match &leaf.literals {
            Some(literals) => {
                self.store.holders[leaf.holder].act_literally(literals, self.cx, &self.frame.input, why == Why::Enter)
            }
            None => self.call_leaf(leaf, why),
        };
        self.after_leaf(leaf, outcome)
    }

    #[inline(always)]
    pub fn after_leaf(&mut self, leaf: &Leaf, outcome: Outcome) -> Reply {
        self.host.trace(leaf.written.node, Probe::Returns);
        let reply = self.conclude(Some(outcome), leaf.written.node);
        if reply != Reply::Running {
            if leaf.needs_vacating {
                self.vacate(leaf.region);
            }
            self.store.marks[leaf.region] = 0;
            self.frame.propagate();
        }
        reply
    }

    #[inline(always)]
    pub fn conclude(&mut self, outcome: Option<Outcome>, node: u32) -> Reply {
        machine::conclude::<Outermost<C>, _, _>(outcome, node, self.cx, self.host, self.frame)
    }

    /// Where no halt takes time, a tick need not ask each child whether it is stopping.
    pub fn tick_control(&mut self, leaf: &Leaf, routines: &[Label]) -> Reply {
        if self.code.traits.lingers { self.lend::<true>(leaf, routines) } else { self.lend::<false>(leaf, routines) }
    }

    #[inline(never)]
    fn lend<const LINGERS: bool>(&mut self, leaf: &Leaf, routines: &[Label]) -> Reply {
        let (why, code, node) = (self.arrive(leaf), self.code, leaf.written.node);
        let Some(lending) = &leaf.lending else { corrupt() };
        let Cell::Values(clones) = &mut self.store.cells[lending.cell] else { corrupt() };
        let mut clones = std::mem::take(clones);
        let mut holder = std::mem::replace(&mut self.store.holders[leaf.holder], Box::new(Away));
        let (mut few, mut many) = ([false; FEW_CHILDREN], Vec::new());
        let ticked = few.get_mut(..lending.children).unwrap_or_else(|| {
            many.resize(lending.children, false);
            &mut many
        });
        let children = Children::<C, LINGERS> { code, instructions: self.instructions, store: self.store, routines };
        let (cx, host, frame) = (&mut *self.cx, &mut *self.host, &mut *self.frame);
        let result = machine::catch(|| {
            machine::lend(children, ticked, cx, host, frame, "", why, |cx, children, input| {
                let scope = Scope::new(&code.tables.types, &children.parent.store.values);
                let mut copies = lending.bindings.iter().zip(&mut clones);
                if let Err(error) = copies.try_for_each(|(binding, clone)| binding.write(&scope, cx, &mut **clone)) {
                    return error.into();
                }
                let call = Call {
                    written: &leaf.written,
                    tables: &code.tables,
                    values: &mut clones,
                    subject: &(),
                    input,
                    why,
                };
                holder.act(call, cx, Some(children))
            })
        });
        if let (Some(value), Some(given)) = (lending.value, clones.last_mut().filter(|given| given.get().is_some())) {
            self.store.values[value].take_from(&mut **given);
        }
        clones.iter_mut().for_each(|clone| clone.clear());
        (self.store.cells[lending.cell], self.store.holders[leaf.holder]) = (Cell::Values(clones), holder);
        self.conclude(machine::rethrown(result), node)
    }

    /// Calls a hook of the leaf that a counter is at, and says whether it has to be called again.
    fn call_hook(&mut self, region: Index, why: Why) -> bool {
        let Holds::Leaf(leaf) = &self.stop(region).holds else { return false };
        let has_it = if why == Why::Halt { leaf.traits.has_halt_hook } else { leaf.traits.has_exit_hook };
        has_it
            && self.observed(leaf.written.node, |this| machine::replied(this.call_leaf(leaf, why)))
                == Some(Reply::Running)
    }

    pub fn on_halt(&mut self, region: Index) -> Reply {
        let node = self.stop(region).node;
        let goes_on = self.call_hook(region, Why::Halt) && self.code.traits.lingers;
        machine::after_on_halt::<Outermost<C>, _, _>(goes_on, || node, self.cx, self.host, self.frame)
    }

    pub fn cut_short(&mut self, node: u32) -> Reply {
        machine::cut_short::<Outermost<C>, _, _>(node, self.cx, self.host, self.frame)
    }

    #[inline(never)]
    pub fn vacate(&mut self, region: Index) {
        self.call_hook(region, Why::Exit);
        self.dispose(self.stop(region).node, |store, code| store.leave(region, code));
    }

    pub fn step_back(&mut self, region: Index) {
        if !self.stop(region).is_before {
            let before = self.store.marks[region] - 1;
            self.vacate(region);
            self.store.marks[region] = before;
        }
    }

    pub fn hook(&mut self, Hook { call, written }: &Hook<C>, succeeded: bool) {
        self.observed(written.node, |this| -> Fallible<_> {
            let (tables, subject, input) = (&this.code.tables, &Status::from(succeeded), &this.frame.input);
            machine::replied(call(Call { written, tables, values: &mut [], subject, input, why: Why::Enter }, this.cx))
        });
    }
}

/// The children of one control node.
pub struct Children<'a, C: Context, const LINGERS: bool> {
    code: &'a Code<C>,
    instructions: &'a [Instruction<C>],
    store: &'a mut Store<C>,
    routines: &'a [Label],
}

impl<'h, 'c, C: Context, const LINGERS: bool> ChildAccess<C::At<'c>, Bridge<'h, C::At<'c>>>
    for Children<'_, C, LINGERS>
{
    const LINGERS: bool = LINGERS;

    fn serve<const REQUEST: u8>(
        &mut self,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'h, C::At<'c>>,
        frame: &mut Frame<'_>,
        child: u32,
    ) -> Reply {
        let routine = match REQUEST {
            request::STEP => 0,
            request::HALT => 1,
            request::OPENS => 2,
            _ => 3,
        };
        Acting::new(self.code, self.store, cx, host, frame).call(self.routines[routine], child)
    }

    fn status(&self, child: u32) -> Reply {
        Reading { code: self.code, store: self.store }.run(self.instructions, self.routines[4], child, &mut None)
    }
}
