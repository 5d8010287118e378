//! Calls of one compiled tree from another.

use super::{Frame, Host, Inspector, Jumps, Machine, Probe, Receipt, Reply, Schedule, State};
use super::{catch_unwinding, inherit, put_back, request, rethrown, tell};
use crate::ControlFlowError;
use core::marker::PhantomData;
use core::ops::DerefMut;

/// Only a small subtree is inlined, or code could multiply at each level.
const MAX_INLINED_NODES: usize = 48;

/// The way from a tree's context to that of a subtree.
pub trait Route<Cx: ?Sized> {
    type Inner: ?Sized;

    fn inner(cx: &Cx) -> &Self::Inner;

    fn run<S: Machine<Self::Inner>, H: Host<Cx>, const REQUEST: u8>(
        run: &mut S,
        kept: &mut S::Kept,
        cx: &mut Cx,
        host: &mut H,
        frame: &mut Frame<'_>,
        argument: u32,
    ) -> Reply;
}

/// Where no constant can check a subtree's context, each call names it through this. A mismatch is then one error.
pub trait Fits<Cx: ?Sized> {
    type State;
}

impl<S: Machine<Cx>, Cx: ?Sized> Fits<Cx> for S {
    type State = S;
}

/// It leads through this many `Deref`s.
pub struct RouteOf<const DEREFS: usize>;

pub type Direct = RouteOf<0>;

impl<Cx: ?Sized> Route<Cx> for Direct {
    type Inner = Cx;

    #[inline(always)]
    fn inner(cx: &Cx) -> &Cx {
        cx
    }

    #[inline(always)]
    fn run<S: Machine<Cx>, H: Host<Cx>, const REQUEST: u8>(
        run: &mut S,
        kept: &mut S::Kept,
        cx: &mut Cx,
        host: &mut H,
        frame: &mut Frame<'_>,
        argument: u32,
    ) -> Reply {
        #[inline(never)]
        fn apart<S: Machine<Cx>, Cx: ?Sized, H: Host<Cx>, const REQUEST: u8>(
            run: &mut S,
            kept: &mut S::Kept,
            cx: &mut Cx,
            host: &mut H,
            frame: &mut Frame<'_>,
            argument: u32,
        ) -> Reply {
            run.run::<H, REQUEST>(kept, cx, host, frame, argument)
        }

        if const { S::TRAITS.nodes <= MAX_INLINED_NODES } {
            run.run::<H, REQUEST>(kept, cx, host, frame, argument)
        } else {
            apart::<S, Cx, H, REQUEST>(run, kept, cx, host, frame, argument)
        }
    }
}

macro_rules! routes {
    ($($derefs:literal after $rest:ty;)*) => {$(
        impl<Cx: DerefMut + ?Sized> Route<Cx> for RouteOf<$derefs>
        where
            $rest: Route<Cx::Target>,
        {
            type Inner = <$rest as Route<Cx::Target>>::Inner;

            #[inline]
            fn inner(cx: &Cx) -> &Self::Inner {
                <$rest>::inner(&**cx)
            }

            #[inline]
            fn run<S: Machine<Self::Inner>, H: Host<Cx>, const REQUEST: u8>(
                run: &mut S,
                kept: &mut S::Kept,
                cx: &mut Cx,
                outer: &mut H,
                frame: &mut Frame<'_>,
                argument: u32,
            ) -> Reply {
                let mut host = Deferring { outer, errors: Errors::default(), context: PhantomData };
                let reply = catch_unwinding::<Cx, H, _>(|| <$rest>::run::<S, _, REQUEST>(run, kept, &mut **cx, &mut host, frame, argument));
                host.report_all(cx, frame);
                rethrown(reply)
            }
        }
    )*};
}

routes! { 1 after Direct; 2 after RouteOf<1>; }

#[cfg(feature = "alloc")]
type Errors = alloc::vec::Vec<ControlFlowError>;
/// Without a heap, those past the last are logged.
#[cfg(not(feature = "alloc"))]
type Errors = [Option<ControlFlowError>; 8];

/// The host of a subtree that borrows a part of the context. Listeners need all of it, so errors wait here.
struct Deferring<'a, H, Cx: ?Sized> {
    outer: &'a mut H,
    errors: Errors,
    context: PhantomData<fn(&mut Cx)>,
}

impl<Cx: ?Sized, H: Host<Cx>> Deferring<'_, H, Cx> {
    #[inline]
    fn report_all(self, cx: &mut Cx, frame: &mut Frame<'_>) {
        for error in self.errors.into_iter().filter_map(Option::<ControlFlowError>::from) {
            let panic = tell(&error, cx, self.outer);
            if self.outer.propagates() && frame.panic.is_none() {
                *frame.panic = panic;
            }
        }
    }
}

impl<Cx: DerefMut + ?Sized, H: Host<Cx>> Host<Cx::Target> for Deferring<'_, H, Cx> {
    inherit!(outer: Cx, resumes: H::RESUMES);

    fn report(&mut self, _: &mut Cx::Target, error: &ControlFlowError, receipt: &mut Receipt) {
        #[cfg(feature = "alloc")]
        self.errors.push(error.clone());
        #[cfg(not(feature = "alloc"))]
        match self.errors.iter_mut().find(|slot| slot.is_none()) {
            Some(free) => *free = Some(error.clone()),
            None => return,
        }
        receipt.is_heard = true;
    }
}

/// Moves a counter to a subtree, and gives that its arguments.
#[inline]
pub fn enter_subtree<At, S: State>(
    counter: &mut At,
    stop: impl FnOnce(S) -> At,
    kept: &mut S::Kept,
    mut params: Option<S::Params>,
) {
    let mut run = S::BLANK;
    run.swap_params(kept, &mut params);
    drop(params);
    put_back(counter, stop(run));
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn call_subtree<R: Route<Cx>, S: Machine<R::Inner>, Cx: ?Sized, H: Host<Cx>, const REQUEST: u8>(
    run: &mut S,
    kept: &mut S::Kept,
    argument: u32,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    if !H::TRACED {
        return R::run::<S, H, REQUEST>(run, kept, cx, host, frame, argument);
    }
    host.trace(node, Probe::Descends);
    let reply = catch_unwinding::<Cx, H, _>(|| R::run::<S, H, REQUEST>(run, kept, cx, host, frame, argument));
    host.trace(node, Probe::Ascends);
    rethrown(reply)
}

/// Asks a subtree, which need not be running, about its observers or gates. It has `params` meanwhile, if any are given.
#[inline]
pub fn ask_subtree<R: Route<Cx>, S: Machine<R::Inner>, Cx: ?Sized, H: Host<Cx>, const REQUEST: u8>(
    run: Option<&mut S>,
    kept: &mut S::Kept,
    mut params: Option<Option<S::Params>>,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    if const { REQUEST != request::OPENS && !S::TRAITS.arms } {
        return Reply::Failure;
    }
    let mut idle = None;
    let run = run.unwrap_or_else(|| idle.insert(S::BLANK));
    params.iter_mut().for_each(|params| run.swap_params(kept, params));
    let reply = call_subtree::<R, S, Cx, H, REQUEST>(run, kept, 0, node, cx, host, frame);
    params.iter_mut().for_each(|params| run.swap_params(kept, params));
    reply
}

/// Adds what a subtree's armed observers wait for, or else what its running nodes do.
#[inline]
pub fn wake_subtree<R: Route<Cx>, S: Machine<R::Inner>, Cx: ?Sized, const IS_ARMED: bool>(
    run: Option<&S>,
    kept: &S::Kept,
    cx: &Cx,
    schedule: &mut Schedule,
) {
    match run {
        Some(run) if !IS_ARMED => run.wake(kept, R::inner(cx), schedule),
        Some(run) => run.wake_armed(kept, R::inner(cx), schedule),
        None if const { IS_ARMED && S::TRAITS.arms } => S::BLANK.wake_armed(kept, R::inner(cx), schedule),
        None => {}
    }
}

#[inline]
pub fn disarm_subtree<S: State>(kept: &mut S::Kept) {
    if const { S::TRAITS.arms } {
        S::disarm(kept);
    }
}

pub fn inspect_subtree<R: Route<Cx>, S: Machine<R::Inner>, Cx: ?Sized>(
    run: Option<&S>,
    kept: &S::Kept,
    node: u32,
    cx: &Cx,
    inspector: &mut impl Inspector,
) {
    inspector.descend(node);
    run.unwrap_or(&S::BLANK).inspect(kept, R::inner(cx), inspector);
    inspector.ascend();
}

pub fn shift_subtree<R: Route<Cx>, S: Machine<R::Inner>, Cx: ?Sized>(
    run: Option<&mut S>,
    kept: &mut S::Kept,
    jumps: Jumps,
) {
    run.unwrap_or(&mut { S::BLANK }).shift_time(kept, jumps);
}

pub fn note_subtree_signals<R: Route<Cx>, S: Machine<R::Inner>, Cx: ?Sized>(
    run: Option<&mut S>,
    kept: &mut S::Kept,
    cx: &Cx,
) {
    run.unwrap_or(&mut { S::BLANK }).note_signals(kept, R::inner(cx));
}
