//! What a machine reports to while it runs.

use super::{Panic, ValueRole, Witness, catch};
use crate::{ControlFlowError, Failure, NodeMetadata};

/// The surroundings of one call into a tree. Being a type parameter, it lets tracing, `#[on_error]` and
/// `sequence(resume)` vanish from the trees that do not use them.
pub trait Host<Cx: ?Sized> {
    /// Whether a panic goes on to the caller, once the tree is tidy.
    const PROPAGATES: bool;
    const TRACED: bool = false;
    /// Whether the call is inside a `sequence(resume)`.
    const RESUMES: bool = false;
    /// Whether it is [`Childless`].
    const IS_CHILDLESS: bool = false;

    /// Whether it does so now. Only a loaded tree can differ from the constant.
    #[inline(always)]
    fn propagates(&self) -> bool {
        Self::PROPAGATES
    }

    /// The tree now running, if it is a loaded one, and so has no constant for this.
    #[inline(always)]
    fn loaded_tree(&self) -> Option<&'static NodeMetadata> {
        None
    }

    /// Hears of each error, once.
    #[inline]
    fn report(&mut self, _: &mut Cx, _: &ControlFlowError, _: &mut Receipt) {}

    /// Hears what happens at a node, which is numbered within the tree now running.
    #[inline]
    fn trace(&mut self, _node: u32, _: Probe<'_>) {}

    /// Whether observers should evaluate without a signal too, to find incomplete `observe` lists.
    #[inline]
    fn audits(&self) -> bool {
        false
    }

    /// Whether [`Host::witness`] passes values on.
    #[inline]
    fn wants_values(&self) -> bool {
        false
    }

    /// What is shown the values that a node uses.
    #[inline(always)]
    fn witness(&mut self, _node: u32) -> impl Witness {}
}

/// What has come of reporting an error.
#[derive(Default)]
pub struct Receipt {
    pub(super) is_heard: bool,
    /// The first panic of a listener.
    pub(super) panic: Option<Panic>,
}

/// What a traced machine says about a node.
#[derive(Clone, Copy)]
pub enum Probe<'a> {
    Entered,
    Succeeded,
    Failed(&'a Failure),
    Halted,
    /// Its clean-up has begun, and has not ended.
    Stopping,
    Erred(&'a ControlFlowError),
    /// A leaf's code runs from here to `Returns`.
    Calls,
    Returns,
    /// An observer evaluated its condition, with this result.
    Polled(bool),
    /// An observer's condition changed with no signal.
    MissedSignal,
    /// A guard halts its own child.
    AbortsSelf,
    /// A guard restarts its own child.
    Retriggers,
    /// An observer has all the gates inside it open. The last of these is the cause of `Preempts`.
    Fires,
    /// A selector halts its running branch for an earlier one.
    Preempts,
    /// A reactive node halts its running child for this one. A switch or a sequence says so of itself.
    Switches,
    /// This branch of a reactive selector has failed while it was open.
    PassedOver,
    /// A `sequence(resume)` keeps its place, or goes on from it.
    Pauses,
    Resumes,
    /// An observer or a timeout waits for an uninterruptible section.
    Waits,
    UsesEvent,
    /// What follows, up to the matching `Ascends`, is numbered within the subtree that this node calls.
    Descends,
    Ascends,
    /// The values that follow belong to one evaluation. Both come from a host's own [`Witness`].
    Evaluates(ValueRole),
    Value(ValueRole, &'static str, &'a dyn core::fmt::Debug),
    /// This guard, cooldown or condition was asked whether it is open, and is not.
    Shut,
}

/// The host of a tree that nobody traces.
pub struct Plain<const PROPAGATES: bool>;

impl<Cx: ?Sized, const PROPAGATES: bool> Host<Cx> for Plain<PROPAGATES> {
    const PROPAGATES: bool = PROPAGATES;
}

/// The host of a control node's hooks, which never reach its children. Those are then not compiled for each host that
/// can call a hook, which would have no end if a child adds a layer to the host.
pub struct Childless;

impl<Cx: ?Sized> Host<Cx> for Childless {
    const PROPAGATES: bool = false;
    const IS_CHILDLESS: bool = true;
}

/// The items that a host inside another takes from it. That is a `Host<$cx>` in the field `$outer`.
macro_rules! inherit {
    ($outer:tt: $cx:ty, resumes: $resumes:expr) => {
        const PROPAGATES: bool = H::PROPAGATES;
        const TRACED: bool = H::TRACED;
        const RESUMES: bool = $resumes;

        #[inline]
        fn trace(&mut self, node: u32, probe: Probe<'_>) {
            <H as Host<$cx>>::trace(self.$outer, node, probe);
        }

        #[inline(always)]
        fn propagates(&self) -> bool {
            self.$outer.propagates()
        }

        #[inline]
        fn audits(&self) -> bool {
            self.$outer.audits()
        }

        #[inline]
        fn wants_values(&self) -> bool {
            self.$outer.wants_values()
        }

        #[inline(always)]
        fn witness(&mut self, node: u32) -> impl super::Witness {
            <H as Host<$cx>>::witness(self.$outer, node)
        }
    };
}

pub(super) use inherit;

/// A host inside a tree with `#[on_error]`, or inside a step that may have a listener.
pub struct Reporting<'a, H, F> {
    pub outer: &'a mut H,
    pub on_error: Option<F>,
}

impl<Cx: ?Sized, H: Host<Cx>, F: FnMut(&mut Cx, &ControlFlowError)> Host<Cx> for Reporting<'_, H, F> {
    inherit!(outer: Cx, resumes: H::RESUMES);

    fn report(&mut self, cx: &mut Cx, error: &ControlFlowError, receipt: &mut Receipt) {
        if let Some(on_error) = &mut self.on_error {
            receipt.is_heard = true;
            // Reporting the hook's own panic to the hook could go on for ever.
            if let Err(panic) = catch(|| on_error(cx, error)) {
                receipt.panic.get_or_insert(panic);
            }
        }
        self.outer.report(cx, error, receipt);
    }
}

/// A host inside a `sequence(resume)`.
pub struct Resumable<'a, H>(pub &'a mut H);

impl<Cx: ?Sized, H: Host<Cx>> Host<Cx> for Resumable<'_, H> {
    inherit!(0: Cx, resumes: true);

    fn report(&mut self, cx: &mut Cx, error: &ControlFlowError, receipt: &mut Receipt) {
        self.0.report(cx, error, receipt);
    }
}
