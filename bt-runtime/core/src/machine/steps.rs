//! Ticking a leaf or a control node.

use super::{Blame, Controlled, Counter, Frame, Host, Input, KeptBy, Machine, Panic, Probe, Reply, State, Why};
use super::{catch, report_trouble, vacate};
use crate::outcome::Reason;
use crate::{Failure, Outcome};

/// Ticks a leaf, and drops its state if it ends.
#[inline]
pub fn act<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    site: site!((&mut At::State, &mut KeptBy<At::State>, &mut Cx, &Input<'_>, Why) -> Outcome),
    node: u32,
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    let mut call = || site(run, kept, cx, &frame.input, Why::Resume);
    // The optimizer does not inline a large site through the reference, and one that keeps a future is large.
    #[cfg(not(debug_assertions))]
    let result = if const { core::mem::needs_drop::<At>() } { catch(call) } else { catch(&mut call) };
    #[cfg(debug_assertions)]
    let result = catch(&mut call);
    acted::<At, Cx, H>(result, node, run, kept, cx, host, frame)
}

/// The rest of [`act`], for a site that takes a witness.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn acted<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    result: Result<Outcome, Panic>,
    node: u32,
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    if H::TRACED {
        host.trace(node, Probe::Returns);
    }
    let reply = match result {
        Ok(outcome) => answer::<At::State, Cx, H>(outcome, node, cx, host, frame),
        Err(panic) => controlled::<At::State, Cx, H>(Err(panic), node, cx, host, frame),
    };
    if matches!(reply, Reply::Running) {
        return reply;
    }
    vacate::<At, Cx, H>(run, kept, cx, host, frame);
    if H::PROPAGATES {
        frame.propagate();
    }
    reply
}

/// Reduces a node's answer to a reply, and leaves the reason for a failure in the frame.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn controlled<S: State, Cx: ?Sized, H: Host<Cx>>(
    result: Controlled,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    match result {
        Ok(outcome) => return conclude::<S, Cx, H>(outcome, node, cx, host, frame),
        Err(panic) => report_trouble::<S, Cx, H>(Err(panic), Blame::Fails, node, cx, host, frame),
    }
    Reply::Failure
}

/// The same where there was no panic.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn conclude<S: State, Cx: ?Sized, H: Host<Cx>>(
    outcome: Option<Outcome>,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    match outcome {
        Some(outcome) => answer::<S, Cx, H>(outcome, node, cx, host, frame),
        None => Reply::Failure,
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn answer<S: State, Cx: ?Sized, H: Host<Cx>>(
    outcome: Outcome,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    match outcome {
        Outcome::Running => return Reply::Running,
        Outcome::Success(()) => return Reply::Success,
        Outcome::Failure(Failure(Reason::Plain)) => frame.fail(),
        Outcome::Failure(Failure(Reason::Timeout)) => frame.time_out(),
        Outcome::Failure(Failure(Reason::Stopped)) => frame.fail_with(Failure::stopped()),
        Outcome::Failure(Failure(Reason::Error(error))) => {
            report_trouble::<S, Cx, H>(Ok(error), Blame::Fails, node, cx, host, frame)
        }
    }
    Reply::Failure
}
