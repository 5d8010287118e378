//! What a tree offers to the runtime, and to the trees that call it as a subtree.

use super::{Blank, DONE, Frame, Host, Inspector, Jumps, Phase, Schedule, Strays, Why};
use crate::{NodeMetadata, Outcome};

/// The struct that users hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tree",
    note = "a node whose name starts with a capital letter must be a tree that `bt!` defines"
)]
pub trait Compiled {
    type State: State;
    type Value;
    /// The state, and the generator if it needs one.
    type Root;

    fn parts(&mut self) -> (&mut Self::State, &mut KeptBy<Self::State>, &mut [[u8; 8]]);
    fn state(&self) -> (&Self::State, &KeptBy<Self::State>);
    fn take_value(run: &mut Self::State) -> Self::Value;

    #[inline(always)]
    fn strays(&self) -> &[(Self::State, KeptBy<Self::State>)] {
        &[]
    }

    #[inline(always)]
    fn strays_mut(&mut self) -> Option<&mut Strays<Self::State, KeptBy<Self::State>>> {
        None
    }
}

pub type KeptBy<S> = <S as State>::Kept;

/// The state of one run.
pub trait State: Blank + 'static {
    /// What outlives runs.
    type Kept: Blank;
    /// The arguments that it was given.
    type Params;

    const METADATA: &'static NodeMetadata;
    const TRAITS: Traits;
    /// Whether, as the outermost tree, it lets panics through.
    const PROPAGATES: bool;

    /// The constant, unless the tree is a loaded one.
    #[inline]
    fn metadata(&self) -> &'static NodeMetadata {
        Self::METADATA
    }

    /// Whether it is from a file that has been edited since its last tick.
    #[inline]
    fn is_outdated(&self) -> bool {
        false
    }

    fn is_running(&self) -> bool;

    /// Whether a halt of the whole run is waiting for clean-up.
    #[inline]
    fn is_stopping(&self) -> bool {
        false
    }

    fn phase(&self) -> Phase;

    /// Exchanges its arguments for others. `None` stands for ones that name a binding which has ended.
    #[inline]
    fn swap_params(&mut self, _: &mut Self::Kept, _: &mut Option<Self::Params>) {}

    /// Disarms its observers, those of subtrees too.
    #[inline]
    fn disarm(_: &mut Self::Kept) {}

    /// Success in an uninterruptible section, and `Running` if one of several children that run is in one.
    #[inline]
    fn protection(&self, _: &Self::Kept) -> Reply {
        Reply::Failure
    }
}

/// A tree's behavior in one context.
#[diagnostic::on_unimplemented(
    message = "this subtree does not run in the context `{Cx}`",
    label = "written for another context",
    note = "a subtree needs the same context as the tree that calls it, or a generic one that fits"
)]
pub trait Machine<Cx: ?Sized>: State {
    /// Answers one of the [`request`]s.
    fn run<H: Host<Cx>, const REQUEST: u8>(
        &mut self,
        kept: &mut Self::Kept,
        cx: &mut Cx,
        host: &mut H,
        frame: &mut Frame<'_>,
        argument: u32,
    ) -> Reply;

    /// Calls a hook of a running leaf, control node or script.
    #[inline]
    fn hook<H: Host<Cx>>(
        &mut self,
        _: &mut Self::Kept,
        _: &mut Cx,
        _: &mut H,
        _: &mut Frame<'_>,
        _: u32,
        _: Why,
    ) -> Outcome {
        DONE
    }

    /// Moves an outdated tree to its newest version, which may leave strays. Replies `Running` while it cannot.
    fn catch_up<H: Host<Cx>>(
        &mut self,
        _: &mut Strays<Self, Self::Kept>,
        _: &mut Cx,
        _: &mut H,
        _: &mut Frame<'_>,
    ) -> Reply {
        Reply::Neither
    }

    /// Drops what a panic has left of a run that has been halted: the nodes between two stops still have their values.
    fn drop_run<H: Host<Cx>>(&mut self, kept: &mut Self::Kept, cx: &mut Cx, host: &mut H, frame: &mut Frame<'_>) {
        let mut params = None;
        self.swap_params(kept, &mut params);
        super::release::<Self, Cx, H, Self>(self, 0, cx, host, frame);
        self.swap_params(kept, &mut params);
        Self::disarm(kept);
    }

    /// Adds what its running nodes wait for.
    fn wake(&self, kept: &Self::Kept, cx: &Cx, schedule: &mut Schedule);

    /// Adds what its armed observers wait for.
    #[inline]
    fn wake_armed(&self, _: &Self::Kept, _: &Cx, _: &mut Schedule) {}

    /// Marks the guards with `retrigger` that have a signal to see. Only emitted for a tree that is saved.
    fn note_signals(&mut self, _: &mut Self::Kept, _: &Cx) {}

    fn shift_time(&mut self, _: &mut Self::Kept, _: Jumps) {}

    /// Describes its state. Only emitted with the feature `trace`.
    fn inspect(&self, _: &Self::Kept, _: &Cx, _: &mut impl Inspector) {}
}

/// What a tree, or a child of a control node, can be asked.
pub mod request {
    use super::Reply;

    /// Resume the run, or start one. With the argument 1, a place that was kept is entered again.
    pub const STEP: u8 = 0;
    /// `Running` for as long as clean-up has not ended.
    pub const HALT: u8 = 1;
    /// Let each armed observer look. Success if any wants to abort.
    pub const LOOK: u8 = 2;
    /// Success if one that wants to abort has all its gates open.
    pub const MAY_FIRE: u8 = 3;
    /// Whether it is open. `Running` if that depends on a binding which is not alive, and `Neither` after an error.
    pub const OPENS: u8 = 4;
    /// Clear what outlives a run. A control node's child that is stopping does so when it has stopped.
    pub const FORGET: u8 = 5;
    /// Halt the one leaf that runs, and nothing around it.
    pub const STRAY: u8 = 6;

    /// The reply of a tree that has no gates and no observers.
    #[inline]
    #[must_use]
    pub const fn otherwise(request: u8) -> Reply {
        if request == OPENS { Reply::Success } else { Reply::Failure }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Running,
    Success,
    /// From a step, the reason is in the frame.
    Failure,
    Neither,
}

/// What a tree or a leaf can do. Code and state for the rest is left out.
#[derive(Clone, Copy)]
#[allow(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Traits {
    /// It has `lower_priority` observers.
    pub arms: bool,
    pub is_random: bool,
    /// It can fail with an error, other than by a panic.
    pub can_err: bool,
    /// Halting it can take time.
    pub lingers: bool,
    /// It has an uninterruptible section.
    pub protects: bool,
    /// A halt of it may run a hook or a clause, or keep a place.
    pub cleans_up: bool,
    /// Of a tree's own leaves, and not those of its subtrees.
    pub has_halt_hook: bool,
    pub has_exit_hook: bool,
    /// With those of its subtrees.
    pub nodes: usize,
    pub regions: usize,
}

impl Traits {
    pub const NONE: Self = Self {
        arms: false,
        is_random: false,
        can_err: false,
        lingers: false,
        protects: false,
        cleans_up: false,
        has_halt_hook: false,
        has_exit_hook: false,
        nodes: 0,
        regions: 0,
    };

    /// Takes in what a tree calls, and how often it calls each.
    #[must_use]
    pub const fn with(mut self, mut callees: &[(Self, usize)]) -> Self {
        while let [(callee, uses), rest @ ..] = callees {
            self.arms |= callee.arms;
            self.is_random |= callee.is_random;
            self.can_err |= callee.can_err;
            self.lingers |= callee.lingers;
            self.protects |= callee.protects;
            self.cleans_up |= callee.cleans_up || callee.has_halt_hook || callee.has_exit_hook;
            self.has_halt_hook |= callee.has_halt_hook;
            self.has_exit_hook |= callee.has_exit_hook;
            self.nodes = self.nodes.saturating_add(callee.nodes.saturating_mul(*uses));
            self.regions = self.regions.saturating_add(callee.regions.saturating_mul(*uses));
            callees = rest;
        }
        self
    }

    #[must_use]
    pub const fn as_subtree(self) -> Self {
        Self { has_halt_hook: false, has_exit_hook: false, ..self }
    }
}

/// For states that the machine's own structure rules out.
#[cfg(debug_assertions)]
#[track_caller]
pub fn corrupt() -> ! {
    unreachable!("the behavior tree's state is inconsistent")
}

/// An `extern "C"` function cannot unwind, so leaves that never panic need no landing pad on its account.
#[cfg(not(debug_assertions))]
#[cold]
pub extern "C" fn corrupt() -> ! {
    unreachable!("the behavior tree's state is inconsistent")
}

/// Tells the optimizer that this path is rare.
#[cold]
#[inline]
pub fn cold() {}
