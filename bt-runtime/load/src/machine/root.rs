//! A loaded tree as the runtime sees a compiled one, so that its ticks, halts and tracers serve both.

use super::acting::Acting;
use super::host::Bridge;
use super::instance::Instance;
use crate::library::Subtree;
use crate::reload::Latest;
use crate::types::Context;
use bt_compiler::ir::Request;
use bt_core::machine::{
    self, Blank, Frame, Host, Inspector, Machine, Phase, Reply, Schedule, State, Strays, Traits, corrupt, request,
};
use bt_core::{NodeMetadata, Wake};
use std::sync::Arc;

/// It is empty only as a [`Blank`], which nothing makes of an outermost tree.
pub struct Outermost<C: Context>(Option<Agent<C>>);

struct Agent<C: Context> {
    instance: Instance<C>,
    latest: Arc<Latest<C>>,
    version: u64,
    /// Whether it waits for clean-up that the newest version lacks.
    makes_way: bool,
}

impl<C: Context> Outermost<C> {
    pub fn new(instance: Instance<C>, latest: Arc<Latest<C>>, version: u64) -> Self {
        Self(Some(Agent { instance, latest, version, makes_way: false }))
    }

    fn agent(&mut self) -> &mut Agent<C> {
        self.0.as_mut().unwrap_or_else(|| corrupt())
    }

    /// Makes strays of these, which are of its own tree.
    pub fn adopt(&mut self, instances: Vec<Instance<C>>, strays: &mut Strays<Self, ()>) {
        let Agent { latest, version, .. } = self.agent();
        instances.into_iter().for_each(|instance| strays.push((Self::new(instance, Arc::clone(latest), *version), ())));
    }

    #[inline]
    pub fn instance(&self) -> &Instance<C> {
        &self.0.as_ref().unwrap_or_else(|| corrupt()).instance
    }

    #[inline]
    pub fn instance_mut(&mut self) -> &mut Instance<C> {
        &mut self.agent().instance
    }

    #[inline]
    fn act<'c, H: Host<C::At<'c>>, R>(
        &mut self,
        cx: &mut C::At<'c>,
        outer: &mut H,
        frame: &mut Frame<'_>,
        work: impl FnOnce(&mut Acting<'_, '_, '_, 'c, C>) -> R,
    ) -> R {
        let instance = self.instance_mut();
        let host =
            Bridge { outer, tree: None, is_traced: H::TRACED, propagates: instance.code.propagates, resumes: false };
        instance.act(cx, host, frame, work)
    }
}

impl<C: Context> Blank for Outermost<C> {
    const BLANK: Self = Self(None);
}

/// The constants allow for anything. What the tree lacks is left out of its instructions instead.
impl<C: Context> State for Outermost<C> {
    type Kept = ();
    type Params = ();

    const METADATA: &'static NodeMetadata = &machine::BLANK;
    const TRAITS: Traits = Traits {
        arms: true,
        is_random: true,
        can_err: true,
        lingers: true,
        protects: true,
        cleans_up: true,
        ..Traits::NONE
    };
    const PROPAGATES: bool = true;

    fn metadata(&self) -> &'static NodeMetadata {
        self.instance().code.metadata()
    }

    #[inline]
    fn is_running(&self) -> bool {
        self.instance().is_running()
    }

    #[inline]
    fn is_stopping(&self) -> bool {
        self.instance().is_stopping()
    }

    #[inline]
    fn is_outdated(&self) -> bool {
        self.0.as_ref().is_some_and(|agent| agent.latest.version() != agent.version)
    }

    fn phase(&self) -> Phase {
        Phase::NONE
    }
}

impl<'c, C: Context> Machine<C::At<'c>> for Outermost<C> {
    #[inline]
    fn run<H: Host<C::At<'c>>, const REQUEST: u8>(
        &mut self,
        (): &mut (),
        cx: &mut C::At<'c>,
        host: &mut H,
        frame: &mut Frame<'_>,
        argument: u32,
    ) -> Reply {
        self.act(cx, host, frame, |acting| match REQUEST {
            request::STEP => acting.answer(Request::Step, argument),
            request::HALT => acting.answer(Request::Halt, argument),
            request::STRAY => acting.halt_stray(),
            request::FORGET => {
                acting.dispose(0, |store, code| store.clear(true, code));
                Reply::Neither
            }
            _ => corrupt(),
        })
    }

    fn drop_run<H: Host<C::At<'c>>>(&mut self, (): &mut (), cx: &mut C::At<'c>, host: &mut H, frame: &mut Frame<'_>) {
        self.act(cx, host, frame, |acting| {
            acting.dispose(0, |store, code| store.clear(false, code));
            acting.answer(Request::Disarm, 0);
        });
    }

    fn catch_up<H: Host<C::At<'c>>>(
        &mut self,
        strays: &mut Strays<Self, ()>,
        cx: &mut C::At<'c>,
        host: &mut H,
        frame: &mut Frame<'_>,
    ) -> Reply {
        let agent = self.agent();
        let ((code, version), propagates) = (agent.latest.get(), agent.instance.code.propagates);
        let bridge = &mut Bridge { outer: host, tree: None, is_traced: false, propagates, resumes: false };
        let moved = agent.instance.move_to(&code, cx, bridge, frame);
        agent.makes_way = moved.is_none();
        let Some((instance, left_over)) = moved else { return Reply::Running };
        let mut old = std::mem::replace(&mut agent.instance, instance);
        agent.version = version;
        self.adopt(left_over, strays);
        old.act(cx, bridge.for_subtree(), frame, |acting| {
            acting.dispose(0, |store, code| [false, true].into_iter().for_each(|lasting| store.clear(lasting, code)));
        });
        Reply::Neither
    }

    fn wake(&self, (): &(), cx: &C::At<'c>, schedule: &mut Schedule) {
        if self.is_outdated() && !self.is_stopping() {
            let makes_way = self.0.as_ref().is_some_and(|agent| agent.makes_way);
            return schedule.add(if makes_way { Wake::NextTick } else { Wake::Now });
        }
        self.instance().wake(false, cx, schedule);
    }

    fn note_signals(&mut self, (): &mut (), cx: &C::At<'c>) {
        self.instance_mut().mark_signalled(cx);
    }

    fn inspect(&self, (): &(), cx: &C::At<'c>, inspector: &mut impl Inspector) {
        self.instance().describe(true, cx, inspector);
    }
}
