//! A loaded tree as the runtime sees a compiled one, so that its ticks, halts and tracers serve both.

use super::acting::Acting;
use super::host::Bridge;
use super::instance::Instance;
use crate::library::Subtree;
use crate::types::Context;
use bt_compiler::ir::Request;
use bt_core::NodeMetadata;
use bt_core::machine::{
    self, Blank, Frame, Host, Inspector, Machine, Phase, Reply, Schedule, State, Traits, corrupt, request,
};

/// It is empty only as a [`Blank`], which nothing makes of an outermost tree.
pub struct Outermost<C: Context>(Option<Instance<C>>);

impl<C: Context> Outermost<C> {
    pub fn new(instance: Instance<C>) -> Self {
        Self(Some(instance))
    }

    #[inline]
    pub fn instance(&self) -> &Instance<C> {
        self.0.as_ref().unwrap_or_else(|| corrupt())
    }

    #[inline]
    pub fn instance_mut(&mut self) -> &mut Instance<C> {
        self.0.as_mut().unwrap_or_else(|| corrupt())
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
    const TRAITS: Traits =
        Traits { arms: true, is_random: true, can_err: true, lingers: true, protects: true, ..Traits::NONE };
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

    fn wake(&self, (): &(), cx: &C::At<'c>, schedule: &mut Schedule) {
        self.instance().wake(false, cx, schedule);
    }

    fn inspect(&self, (): &(), cx: &C::At<'c>, inspector: &mut impl Inspector) {
        self.instance().describe(true, cx, inspector);
    }
}
