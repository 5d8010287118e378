//! What a loaded tree asks of its subtrees, and the compiled trees that a library lists.

use super::{Callee, CompiledSaving, Facts, Keeps, Listed, Role};
use crate::expressions::Arguments;
use crate::machine::{AnyInspector, Bridge, Instance};
use crate::types::slot::{Slot, put};
use crate::types::{Context, Fields, Types};
use bt_compiler::ir::Request;
use bt_core::machine::{self, Blank, Compiled, Direct, Fallible, Frame, Host, Inspector, KeptBy, Machine};
use bt_core::machine::{Reply, Resumable, Schedule, State, request};
use std::any::Any;

/// One call of a subtree, with its state.
pub trait Subtree<C: Context>: Send + Sync {
    /// Evaluates the arguments for the next entry or question. `None` stands for ones that name a dead binding.
    fn prepare(&mut self, arguments: Option<&Arguments<'_>>, cx: &dyn Fields) -> Fallible<()>;
    fn enter(&mut self);
    fn serve<'c>(
        &mut self,
        asked: Asked,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Reply;
    /// Halts the one leaf that runs, and nothing around it. `node` is the call.
    fn halt_stray<'c>(
        &mut self,
        node: u32,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Reply;
    fn take_value(&mut self, out: &mut dyn Slot);
    fn drop_run(&mut self);
    fn drop_kept(&mut self);
    fn wake(&self, is_armed: bool, cx: &C::At<'_>, schedule: &mut Schedule);
    fn protection(&self) -> Reply;
    fn shift_time(&mut self, jumps: machine::Jumps);
    fn inspect(&self, node: u32, is_active: bool, cx: &C::At<'_>, inspector: &mut dyn Inspector);
    /// Marks the guards with `retrigger` that have a signal to see.
    fn note_signals(&mut self, cx: &C::At<'_>);

    fn as_loaded(&self) -> Option<&Instance<C>> {
        None
    }

    fn as_loaded_mut(&mut self) -> Option<&mut Instance<C>> {
        None
    }

    fn as_compiled(&self) -> &dyn Keeps {
        machine::corrupt()
    }

    fn as_compiled_mut(&mut self) -> &mut dyn Keeps {
        machine::corrupt()
    }
}

#[derive(Clone, Copy)]
pub struct Asked {
    pub request: Request,
    pub argument: u32,
    /// The node that calls it.
    pub node: u32,
    /// Whether it has the prepared arguments meanwhile.
    pub is_prepared: bool,
}

type Params<T> = <<T as Compiled>::State as State>::Params;

/// A tree that `bt!` defines.
pub trait ListedTree: Listed + Compiled {
    fn read_arguments(arguments: &Arguments<'_>, cx: &dyn Fields) -> Fallible<Params<Self>>;
}

impl<C: Context> Callee<C> {
    pub fn subtree<T, S>(types: &mut Types, saving: Option<CompiledSaving>) -> Self
    where
        T: ListedTree + Compiled<State = S, Value: Any> + 'static,
        S: for<'c> Machine<C::At<'c>> + State<Kept: Send + Sync, Params: Send + Sync> + Send + Sync,
    {
        let start = || Box::new(Called::<T> { run: None, kept: Blank::BLANK, prepared: None, is_used: false }) as _;
        Self { signature: T::signature(types), facts: Facts::of::<T>(), role: Role::Compiled(start, saving) }
    }
}

pub(super) struct Called<T: Compiled> {
    pub run: Option<T::State>,
    pub kept: KeptBy<T::State>,
    /// Whether it may have put anything in `kept`.
    pub is_used: bool,
    prepared: Option<Params<T>>,
}

impl<T: Compiled> Called<T> {
    fn serve_in<Cx, H: Host<Cx>>(&mut self, asked: Asked, cx: &mut Cx, host: &mut H, frame: &mut Frame<'_>) -> Reply
    where
        T::State: Machine<Cx>,
    {
        let (Self { run, kept, prepared, .. }, Asked { argument, node, .. }) = (self, asked);
        macro_rules! call {
            ($request:ident) => {{
                let run = run.as_mut().unwrap_or_else(|| machine::corrupt());
                machine::call_subtree::<Direct, _, Cx, H, { request::$request }>(
                    run, kept, argument, node, cx, host, frame,
                )
            }};
        }
        macro_rules! ask {
            ($request:ident) => {{
                let (run, given) = (run.as_mut(), asked.is_prepared.then(|| prepared.take()));
                machine::ask_subtree::<Direct, _, Cx, H, { request::$request }>(run, kept, given, node, cx, host, frame)
            }};
        }
        match asked.request {
            Request::Step => call!(STEP),
            Request::Halt => call!(HALT),
            Request::Look => ask!(LOOK),
            Request::MayFire => ask!(MAY_FIRE),
            Request::Opens => ask!(OPENS),
            Request::Disarm => {
                machine::disarm_subtree::<T::State>(kept);
                Reply::Neither
            }
            Request::Wake | Request::WakeArmed | Request::Protection => machine::corrupt(),
        }
    }
}

impl<C: Context, T, S> Subtree<C> for Called<T>
where
    T: ListedTree + Compiled<State = S, Value: Any> + 'static,
    S: for<'c> Machine<C::At<'c>> + State<Kept: Send + Sync, Params: Send + Sync> + Send + Sync,
{
    fn prepare(&mut self, arguments: Option<&Arguments<'_>>, cx: &dyn Fields) -> Fallible<()> {
        self.prepared = arguments.map(|arguments| T::read_arguments(arguments, cx)).transpose()?;
        Ok(())
    }

    fn enter(&mut self) {
        self.is_used = true;
        machine::enter_subtree(&mut self.run, Some, &mut self.kept, self.prepared.take());
    }

    fn serve<'c>(
        &mut self,
        asked: Asked,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Reply {
        let (resumes, mut host) = (host.resumes, host.for_subtree());
        if resumes {
            self.serve_in(asked, cx, &mut Resumable(&mut host), frame)
        } else {
            self.serve_in(asked, cx, &mut host, frame)
        }
    }

    fn halt_stray<'c>(
        &mut self,
        node: u32,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Reply {
        let (run, host) = (self.run.as_mut().unwrap_or_else(|| machine::corrupt()), &mut host.for_subtree());
        machine::call_subtree::<Direct, _, _, _, { request::STRAY }>(run, &mut self.kept, 0, node, cx, host, frame)
    }

    fn take_value(&mut self, out: &mut dyn Slot) {
        self.run.iter_mut().for_each(|run| put(out, T::take_value(run)));
    }

    fn drop_run(&mut self) {
        drop(self.run.take());
    }

    fn drop_kept(&mut self) {
        self.is_used = false;
        drop(std::mem::replace(&mut self.kept, Blank::BLANK));
    }

    fn wake(&self, is_armed: bool, cx: &C::At<'_>, schedule: &mut Schedule) {
        let wake = if is_armed {
            machine::wake_subtree::<Direct, S, _, true>
        } else {
            machine::wake_subtree::<Direct, S, _, false>
        };
        wake(self.run.as_ref(), &self.kept, cx, schedule);
    }

    fn shift_time(&mut self, jumps: machine::Jumps) {
        machine::shift_subtree::<Direct, S, C::At<'_>>(self.run.as_mut(), &mut self.kept, jumps);
    }

    fn note_signals(&mut self, cx: &C::At<'_>) {
        machine::note_subtree_signals::<Direct, S, _>(self.run.as_mut(), &mut self.kept, cx);
    }

    fn as_compiled(&self) -> &dyn Keeps {
        self
    }

    fn as_compiled_mut(&mut self) -> &mut dyn Keeps {
        self
    }

    fn protection(&self) -> Reply {
        self.run.as_ref().map_or(Reply::Failure, |run| run.protection(&self.kept))
    }

    fn inspect(&self, node: u32, is_active: bool, cx: &C::At<'_>, inspector: &mut dyn Inspector) {
        let run = self.run.as_ref().filter(|_| is_active);
        machine::inspect_subtree::<Direct, S, _>(run, &self.kept, node, cx, &mut AnyInspector(inspector));
    }
}
