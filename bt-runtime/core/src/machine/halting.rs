//! Leaving a stop, and waiting for clean-up.

use super::{Blame, Blank, Counter, Frame, Host, KeptBy, Machine, Maybe, Probe, Reply, State, Why};
use super::{catch, checked, dispose, put, replied, report_trouble};
use crate::{ControlFlowError, Time};

/// Who waits for a region's clean-up, and what for. The compiler's `Aim` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halter(pub u16, pub Aim);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Nothing,
    Fail,
    Restart,
    Enter,
    Outside,
    Reset,
    Paused,
}

impl Aim {
    /// Whether it is about a whole region, and so names no node.
    #[must_use]
    pub fn is_of_region(self) -> bool {
        matches!(self, Self::Outside | Self::Reset | Self::Paused)
    }
}

impl Blank for Halter {
    const BLANK: Self = Self::NONE;
}

impl Halter {
    pub const NONE: Self = Self(0, Aim::Nothing);
    pub const OUTSIDE: Self = Self(0, Aim::Outside);
    pub const RESET: Self = Self(0, Aim::Reset);
    pub const PAUSED: Self = Self(0, Aim::Paused);

    #[inline]
    #[must_use]
    pub fn is(self, other: Self) -> bool {
        self == other
    }

    /// The least number of the running nodes that it halts, in a region that starts at `first`.
    #[must_use]
    pub fn top(self, first: u32) -> Option<u32> {
        match self.1 {
            Aim::Nothing | Aim::Paused => None,
            Aim::Outside | Aim::Reset => Some(first),
            Aim::Fail | Aim::Restart | Aim::Enter => Some(u32::from(self.0) + 1),
        }
    }

    /// Whether it is this node of the running path, or is around it.
    #[inline]
    #[must_use]
    pub fn silences(self, node: u16) -> bool {
        self.1 != Aim::Nothing && self.0 <= node
    }
}

#[inline]
pub fn halter(field: &impl Maybe<Halter>) -> Halter {
    field.get().copied().unwrap_or(Halter::NONE)
}

/// Whether a halt has to wait. If so, notes who is waiting.
#[inline]
pub fn lingers(reply: Reply, field: &mut impl Maybe<Halter>, halter: Halter, frame: &Frame<'_>) -> bool {
    if reply == Reply::Running {
        put(field, halter);
        frame.propagate();
    }
    reply == Reply::Running
}

/// How far a node that has to wait for its children has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Running,
    Succeeded,
    Failed,
    Halted,
    Undo,
    Finally,
}

impl Blank for Stage {
    const BLANK: Self = Self::Running;
}

#[inline]
pub fn is_at_stage(field: &impl Maybe<Stage>, stage: Stage) -> bool {
    field.get().copied().unwrap_or(Stage::Running) == stage
}

/// Calls a hook of the node that a counter is at, and says whether it has to be called again.
#[inline]
fn call_hook<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    why: Why,
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> bool {
    let Some(node) = At::of(run, kept).occupant() else { return false };
    let result = catch(|| replied(run.hook(kept, cx, host, frame, node, why)));
    checked::<At::State, Cx, H, Reply>(result, Blame::Observes, node, cx, host, frame) == Some(Reply::Running)
}

/// Calls the `on_halt` of the node that a counter is at. `Running` if that has to be called again.
#[inline]
pub fn on_halt<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    if const { !At::State::TRAITS.has_halt_hook } {
        return Reply::Neither;
    }
    let goes_on = call_hook::<At, Cx, H>(Why::Halt, run, kept, cx, host, frame) && const { At::State::TRAITS.lingers };
    after_on_halt::<At::State, Cx, H>(goes_on, || At::of(run, kept).node(), cx, host, frame)
}

/// The reply of a halt whose hook `goes_on`, or has ended.
#[inline(always)]
pub fn after_on_halt<S: State, Cx: ?Sized, H: Host<Cx>>(
    goes_on: bool,
    node: impl FnOnce() -> u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    match goes_on {
        true if frame.modes.forced => cut_short::<S, Cx, H>(node(), cx, host, frame),
        true => Reply::Running,
        false => Reply::Neither,
    }
}

/// Reports a node that a halt could not wait for.
#[cold]
pub fn cut_short<S: State, Cx: ?Sized, H: Host<Cx>>(
    node: u32,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    let message = format_args!("it had not ended, and this halt cannot wait: use `stop` to let it end");
    report_trouble::<S, Cx, H>(Ok(ControlFlowError::from_message("", message)), Blame::Observes, node, cx, host, frame);
    Reply::Neither
}

/// Calls the `on_exit` of the leaf that a counter is at, drops what the counter holds, and makes it idle.
#[inline]
pub fn vacate<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) {
    if const { At::State::TRAITS.has_exit_hook } {
        call_hook::<At, Cx, H>(Why::Exit, run, kept, cx, host, frame);
    }
    let counter = At::of(run, kept);
    if const { core::mem::needs_drop::<At>() } {
        let node = counter.node();
        dispose::<At::State, Cx, H, At>(core::mem::replace(counter, At::IDLE), node, cx, host, frame);
    } else {
        *counter = At::IDLE;
    }
}

/// Vacates a counter, and leaves it just before its node, which is then entered afresh.
pub fn step_back<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) {
    let counter = At::of(run, kept);
    if counter.occupant().is_some() {
        let before = counter.index() - 1;
        vacate::<At, Cx, H>(run, kept, cx, host, frame);
        At::of(run, kept).move_to(before, Time::ZERO);
    }
}

/// Tells a tracer of each node that a halt has reached, from a stop up to `top`.
pub fn trace_halt<At: Counter, Cx: ?Sized, H: Host<Cx>>(
    host: &mut H,
    frame: &Frame<'_>,
    parents: &[u16],
    stop: u64,
    top: u32,
) {
    trace_halted(host, frame, At::innermost(stop as usize, parents), parents, top);
}

/// The same, from the innermost node that was running.
pub fn trace_halted<Cx: ?Sized>(
    host: &mut impl Host<Cx>,
    frame: &Frame<'_>,
    innermost: u32,
    parents: &[u16],
    top: u32,
) {
    // The nodes of a place that was kept have been halted before.
    let innermost = Some(innermost).filter(|_| !frame.modes.discards);
    let outwards = core::iter::successors(innermost, |&node| (node > 0).then(|| parents[node as usize].into()));
    outwards.take_while(|&node| node >= top).for_each(|node| host.trace(node, Probe::Halted));
}
