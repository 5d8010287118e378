//! What a tracer hears.

use super::{Node, ValueRole};
use alloc::string::ToString;
use bt_core::metadata::OneLine;
use bt_core::{ControlFlowError, Outcome, Time, machine};
use core::fmt;

/// Something that happened at a node. It prints as one line of a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TraceEvent<'a, Kind = TraceKind> {
    /// Where it happened.
    pub node: Node<'a>,
    /// What happened.
    pub kind: Kind,
    /// The time of the tick. `halt` and `reset` have no time, so they keep that of the last tick.
    pub time: Time,
    /// The number of that tick, from 1.
    pub tick: u64,
}

/// What can happen at a node. Each `Entered` is followed by exactly one `Ended` or `Halted`,
/// unless tracing stops first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TraceKind {
    /// It starts.
    Entered,
    /// It succeeded or failed.
    Ended(Outcome),
    /// It was running and is cancelled. Inner nodes come first.
    Halted,
    /// This guard or cooldown aborts a branch. The halts follow.
    Aborts(AbortMode),
    /// Its code returned an error or panicked.
    Erred(ControlFlowError),
    /// This guard's condition changed, but none of its signals fired. Only looked for when a tracer
    /// [asks](super::Tracer::checks_signals).
    MissedSignal,
    /// A reactive node changes its mind, and the halts follow. It is said of the branch that a selector or a utility
    /// selector goes over to, of a switch whose arm no longer matches, and of a sequence whose earlier child has failed.
    Switches,
    /// This branch of a reactive selector has failed while it was open. It is not tried again until it has been shut.
    PassedOver,
    /// This `sequence(resume)` keeps its place. Its `Halted` follows.
    Pauses,
    /// It has been entered, and goes on from the place that it kept.
    Resumes,
    /// An uninterruptible section keeps this observer from looking, or this timeout from halting. Said when that begins.
    Waits,
    /// It uses the tick's event up.
    UsesEvent,
    /// This leaf or `try` is being halted, and its clean-up takes time. Its `Halted` comes when that has ended.
    Stopping,
}

/// What an observer aborts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AbortMode {
    /// `self`: its own child, and it fails.
    OwnChild,
    /// `lower_priority`: a later branch of a selector, which goes back to the observer's branch.
    LowerPriority,
    /// `self` with `retrigger`: its own child, which starts again.
    Retrigger,
}

/// The finer events, which most tracers ignore.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// Tracing of this tree starts, or starts again. It comes before all else.
    Attached,
    /// This node was running when tracing started. Its `Entered` follows.
    UnderWay,
    /// Tracing stops. No end is heard of the nodes that are running.
    Stopped,
    /// This leaf's code is about to run.
    Calling,
    /// It has returned.
    Returned,
    /// This guard's observer evaluated its condition, with this result.
    Polled(bool),
    /// This guard, cooldown or condition was asked whether it is open, and is not. It is said at each asking.
    Shut,
    /// The values that follow belong to one evaluation. Only said to a tracer that wants values.
    Evaluates(ValueRole),
    /// The tick has left this observer armed differently than before.
    Rearmed(Arming),
    /// A tick, `halt` or `reset` of this tree is over.
    Settled,
}

/// A value that a node has used. It prints as `npc.hp = 13`.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    /// What it is to the node.
    pub role: ValueRole,
    /// The expression as it is written, or the name of the variable or the parameter.
    pub text: &'static str,
    /// The value.
    pub value: &'a dyn fmt::Debug,
}

/// How a `lower_priority` observer stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arming {
    /// It has not ended since it, or a node around it, was entered. It aborts nothing.
    #[default]
    Unarmed,
    /// Its condition is false. It fires when that turns true.
    WhileFalse,
    /// Its condition has been true since it ended, which does not fire it.
    WhileTrue,
    /// Its condition has turned true. It fires as soon as the gates on the way are open.
    Pending,
}

impl Arming {
    pub(super) fn of(arming: machine::Arming) -> Self {
        match arming {
            machine::Arming::Off => Self::Unarmed,
            machine::Arming::Low => Self::WhileFalse,
            machine::Arming::High => Self::WhileTrue,
            machine::Arming::Pending => Self::Pending,
        }
    }
}

/// When events happen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    pub tick: u64,
    pub time: Time,
}

impl Moment {
    pub(super) fn event<Kind>(self, node: Node<'_>, kind: Kind) -> TraceEvent<'_, Kind> {
        TraceEvent { node, kind, time: self.time, tick: self.tick }
    }
}

impl<'a, Kind> TraceEvent<'a, Kind> {
    /// Another event at the same node and time, for a tracer that passes events on to another.
    pub fn with<Other>(&self, kind: Other) -> TraceEvent<'a, Other> {
        self.moment().event(self.node, kind)
    }

    pub(super) fn moment(&self) -> Moment {
        Moment { tick: self.tick, time: self.time }
    }
}

impl fmt::Display for TraceEvent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, indent) = (self.time.as_duration().as_secs_f64(), 2 * self.node.ancestors().count());
        write!(f, "{seconds:7.3}s {:indent$}{} {}", "", self.node.metadata().heading(), self.kind)
    }
}

impl fmt::Display for TraceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Entered => "entered",
            Self::Ended(Outcome::Failure(failure)) if failure.is_timeout() => "failed by a timeout",
            Self::Ended(Outcome::Failure(_)) => "failed",
            Self::Ended(_) => "succeeded",
            Self::Halted => "halted",
            Self::Aborts(mode) => return write!(f, "aborts ({mode})"),
            Self::Erred(error) => return write!(f, "erred: {}", OneLine(&error.to_string())),
            Self::MissedSignal => "changed with no signal",
            Self::Switches => "switches",
            Self::PassedOver => "is passed over",
            Self::Pauses => "keeps its place",
            Self::Resumes => "goes on from its place",
            Self::Waits => "waits for a section",
            Self::UsesEvent => "uses the event up",
            Self::Stopping => "is stopping",
        })
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {:?}", self.text, self.value)
    }
}

impl fmt::Display for AbortMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OwnChild => "self",
            Self::LowerPriority => "lower_priority",
            Self::Retrigger => "retrigger",
        })
    }
}

impl fmt::Display for Arming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unarmed => "not armed",
            Self::WhileFalse => "armed",
            Self::WhileTrue => "armed but still true",
            Self::Pending => "abort pending",
        })
    }
}
