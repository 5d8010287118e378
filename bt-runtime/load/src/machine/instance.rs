//! A loaded tree with its state, as the outermost one or as a subtree.

use super::acting::Acting;
use super::code::{Code, Holds};
use super::host::Bridge;
use super::reading::Reading;
use super::store::{Cell, Location, Store};
use crate::expressions::Arguments;
use crate::library::{Asked, Call, Subtree};
use crate::types::slot::{Slot, Stored};
use crate::types::{Context, Fields};
use bt_compiler::ir::{Part, Request};
use bt_core::machine::{
    self, Arming, Fallible, Frame, Halter, Host, Input, Inspector, Probe, Reply, Reporting, Schedule, Why,
};
use bt_core::{ControlFlowError, Time};
use bt_save::model::{Manner, Role};
use std::sync::Arc;

pub struct Instance<C: Context> {
    pub code: Arc<Code<C>>,
    pub store: Store<C>,
    /// The arguments for its next entry.
    prepared: Box<[Stored]>,
    /// Whether a panic has left it, perhaps between two stops.
    has_unwound: bool,
}

impl<C: Context> Instance<C> {
    pub fn new(code: Arc<Code<C>>) -> Self {
        let prepared =
            code.signature.parameters.iter().map(|parameter| code.tables.types.stored(parameter.ty)).collect();
        Self { store: Store::new(&code), code, prepared, has_unwound: false }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.store.marks[0] != 0
    }

    #[inline]
    pub fn is_stopping(&self) -> bool {
        let is_halted = |cell| matches!(&self.store.cells[cell], Cell::Halter(halter) if machine::halter(halter).is(Halter::OUTSIDE));
        self.code.halter.is_some_and(is_halted)
    }

    /// Lends it for some work, with its `#[on_error]` listening.
    #[inline(always)]
    pub fn act<'c, R>(
        &mut self,
        cx: &mut C::At<'c>,
        host: Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
        work: impl FnOnce(&mut Acting<'_, '_, '_, 'c, C>) -> R,
    ) -> R {
        let (code, store) = (&*self.code, &mut self.store);
        let mut host = Bridge { outer: host.outer, tree: Some(&code.tables.metadata), ..host };
        let Some(hook) = &code.on_error else { return work(&mut Acting::new(code, store, cx, &mut host, frame)) };
        let on_error = |cx: &mut C::At<'c>, error: &ControlFlowError| {
            let (written, tables, input) = (&hook.written, &code.tables, &Input::at(Time::ZERO));
            (hook.call)(Call { written, tables, values: &mut [], subject: error, input, why: Why::Enter }, cx);
        };
        let Bridge { tree, is_traced, propagates, resumes, .. } = host;
        let outer = &mut Reporting { outer: &mut host, on_error: Some(on_error) };
        work(&mut Acting::new(code, store, cx, &mut Bridge { outer, tree, is_traced, propagates, resumes }, frame))
    }

    fn reading<'a>(&'a self) -> Reading<'a, C> {
        Reading { code: &self.code, store: &self.store }
    }

    #[inline(never)]
    fn swap_parameters(&mut self) {
        self.store.values[..self.prepared.len()].swap_with_slice(&mut self.prepared);
    }

    fn drop_prepared(&mut self) {
        self.prepared.iter_mut().for_each(|argument| argument.clear());
    }

    fn drop_parameters(&mut self) {
        self.store.values[..self.prepared.len()].iter_mut().for_each(|parameter| parameter.clear());
    }

    /// `is_active` is cleared for one that is in a kept place.
    pub fn describe(&self, is_active: bool, cx: &C::At<'_>, inspector: &mut dyn Inspector) {
        let (code, store) = (&*self.code, &self.store);
        let runs = |region: usize| {
            is_active && code.regions[region].active_at.iter().all(|&(mark, stop)| store.marks[mark] == stop)
        };
        let firsts = || code.description.firsts.iter().map(|first| first.0 as u32).enumerate();
        for (region, first) in firsts().filter(|&(region, _)| runs(region)) {
            let node = code.innermost(region, store.marks[region].into());
            inspector.stopped_at(node);
            if let Location::Cell(cell) = *code.location(first, Part::Halter)
                && let Cell::Halter(halter) = &store.cells[cell]
                && let Some(top) = machine::halter(halter).top(first)
            {
                inspector.stopping(node, top);
            }
        }
        for (region, first) in firsts().filter(|&(region, first)| first != 0 && !runs(region)) {
            let sequence = code.parents[first as usize];
            if matches!(
                code.description.nodes[usize::from(sequence)].role,
                Role::Sequence { manner: Manner::Resume, .. }
            ) {
                inspector.keeps(sequence.into(), code.regions[region].stops[usize::from(store.marks[region])].node);
            }
        }
        for observer in &code.observers {
            let arming = observer.arming.map_or(Arming::Off, |mark| Arming::get(&[store.marks[mark] as u8], 0));
            inspector.observer(observer.node, arming, &|is_watching| {
                let is_alive = || observer.bindings.iter().all(|&value| store.values[value].get().is_some());
                let is_complete = |sources: &Arc<crate::expressions::Sources<C>>| {
                    !((is_watching || observer.is_plain) && is_alive()) || sources.is_complete
                };
                observer.sources.as_ref().is_some_and(is_complete)
            });
        }
        for (index, region) in code.regions.iter().enumerate() {
            for (stop, at) in (0..).zip(&region.stops) {
                if let Holds::Subtree(subtree) = at.holds {
                    store.subtrees[subtree].inspect(at.node, store.marks[index] == stop && runs(index), cx, inspector);
                }
            }
        }
    }
}

impl<C: Context> Subtree<C> for Instance<C> {
    fn prepare(&mut self, arguments: Option<&Arguments<'_>>, cx: &dyn Fields) -> Fallible<()> {
        self.drop_prepared();
        let Some((list, scope)) = arguments.map(Arguments::written) else { return Ok(()) };
        list.iter().zip(&mut self.prepared).try_for_each(|(argument, slot)| argument.write(scope, cx, &mut **slot))
    }

    #[inline(never)]
    fn enter(&mut self) {
        self.swap_parameters();
        self.drop_prepared();
    }

    fn serve<'c>(
        &mut self,
        asked: Asked,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Reply {
        let Asked { request, argument, node, is_prepared } = asked;
        if !self.code.traits.arms && matches!(request, Request::Look | Request::MayFire | Request::Disarm) {
            return Reply::Failure;
        }
        if is_prepared {
            self.swap_parameters();
        }
        host.trace(node, Probe::Descends);
        let reply =
            machine::catch(|| self.act(cx, host.for_subtree(), frame, |acting| acting.answer(request, argument)));
        host.trace(node, Probe::Ascends);
        if is_prepared {
            self.enter();
        }
        self.has_unwound |= reply.is_err();
        machine::rethrown(reply)
    }

    fn halt_stray<'c>(
        &mut self,
        node: u32,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Reply {
        host.trace(node, Probe::Descends);
        let reply = self.act(cx, host.for_subtree(), frame, |acting| acting.halt_stray());
        host.trace(node, Probe::Ascends);
        reply
    }

    fn take_value(&mut self, out: &mut dyn Slot) {
        match self.code.value {
            Some(value) => out.take_from(&mut *self.store.values[value]),
            None => crate::types::slot::put(out, ()),
        }
    }

    fn drop_run(&mut self) {
        // A run that has ended has dropped all else.
        if self.is_running() || std::mem::take(&mut self.has_unwound) {
            self.store.clear(false, &self.code);
        }
        self.code.value.into_iter().for_each(|value| self.store.values[value].clear());
        // Armed observers need them after the run.
        if !self.code.traits.arms {
            self.drop_parameters();
        }
    }

    fn drop_kept(&mut self) {
        self.store.clear(true, &self.code);
        if self.code.traits.arms {
            self.drop_parameters();
        }
    }

    fn wake(&self, is_armed: bool, cx: &C::At<'_>, schedule: &mut Schedule) {
        if is_armed || self.is_running() {
            self.reading().answer(if is_armed { Request::WakeArmed } else { Request::Wake }, Some((cx, schedule)));
        }
    }

    fn shift_time(&mut self, jumps: machine::Jumps) {
        self.shift(jumps);
    }

    fn protection(&self) -> Reply {
        self.reading().answer(Request::Protection, None)
    }

    fn inspect(&self, node: u32, is_active: bool, cx: &C::At<'_>, inspector: &mut dyn Inspector) {
        inspector.descend(node);
        self.describe(is_active, cx, inspector);
        inspector.ascend();
    }

    fn note_signals(&mut self, cx: &C::At<'_>) {
        self.mark_signalled(cx);
    }

    fn as_loaded(&self) -> Option<&Self> {
        Some(self)
    }

    fn as_loaded_mut(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

impl<C: Context> Code<C> {
    /// The innermost node that runs while a counter is at this stop, or 0.
    pub fn innermost(&self, region: usize, stop: usize) -> u32 {
        let stop = &self.regions[region].stops[stop];
        if stop.is_before { self.parents[stop.node as usize].into() } else { stop.node }
    }
}
