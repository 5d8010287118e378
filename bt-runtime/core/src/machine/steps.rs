//! What the step of a region calls. It catches panics once, around all its calls of the user's code.

use super::{Blame, Counter, Fallible, Frame, Host, KeptBy, Machine, Probe, Reply, State, Trouble};
use super::{catch, rethrow, suffer, vacate};
use crate::outcome::Reason;
use crate::{Failure, Outcome};

/// Runs a step, and after each error enters it again where the node that erred fails.
///
/// Before each call of the user's code, `body` notes which of `calls` that is, counting from 1. Each has its node,
/// and the block to go on at.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn recovering<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
    calls: &[(u32, Blame, u32)],
    mut body: impl FnMut(
        &mut At::State,
        &mut KeptBy<At::State>,
        &mut Cx,
        &mut H,
        &mut Frame<'_>,
        &mut u32,
        u32,
    ) -> Fallible<Reply>,
) -> Reply {
    let mut block = 0;
    loop {
        let mut call = 0;
        let trouble: Trouble = match catch(|| body(run, kept, cx, host, frame, &mut call, block)) {
            Ok(Ok(reply)) => return reply,
            Ok(Err(error)) => Ok(error),
            Err(panic) if call == 0 || H::PROPAGATES && Frame::is_unwinding(&panic) => rethrow(panic),
            Err(panic) => Err(panic),
        };
        let Some(&(node, blame, next)) = calls.get((call as usize).wrapping_sub(1)) else { super::corrupt() };
        if H::TRACED && blame == Blame::Acts {
            host.trace(node, Probe::Returns);
        }
        suffer::<At::State, Cx, H>(trouble, blame, node, cx, host, frame);
        if blame == Blame::Acts {
            vacate::<At, Cx, H>(run, kept, cx, host, frame);
        }
        if H::PROPAGATES && blame != Blame::Controls {
            frame.propagate();
        }
        block = next;
    }
}

/// Takes a leaf's answer, and drops its state if it has ended.
#[inline]
pub fn settle<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    outcome: Outcome,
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
    let reply = conclude::<At::State, Cx, H>(Some(outcome), node, cx, host, frame);
    if !matches!(reply, Reply::Running) {
        vacate::<At, Cx, H>(run, kept, cx, host, frame);
        if H::PROPAGATES {
            frame.propagate();
        }
    }
    reply
}

/// Leaves the reason for a failure in the frame. `None` is a failure whose reason is there already.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn conclude<S: State, Cx: ?Sized, H: Host<Cx>>(
    outcome: Option<Outcome>,
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    match outcome {
        Some(Outcome::Running) => return Reply::Running,
        Some(Outcome::Success(())) => return Reply::Success,
        Some(Outcome::Failure(Failure(Reason::Plain))) => frame.fail(),
        Some(Outcome::Failure(Failure(Reason::Timeout))) => frame.time_out(),
        Some(Outcome::Failure(Failure(Reason::Stopped))) => frame.fail_with(Failure::stopped()),
        Some(Outcome::Failure(Failure(Reason::Error(error)))) => {
            suffer::<S, Cx, H>(Ok(error), Blame::Fails, node, cx, host, frame);
        }
        None => {}
    }
    Reply::Failure
}
