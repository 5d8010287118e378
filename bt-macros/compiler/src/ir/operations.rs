//! What routines do.
//!
//! Besides the state they work on the *frame* of one call into a tree: its time and event, its [`Flag`]s, and why
//! the node that failed last did so.

use super::{Arming, FieldId, Halter, NodeId, RegionId, Request, RoutineId, SiteId, Slot, Stage, StopId};
use std::ops::Range;

#[derive(Clone, Debug)]
pub enum Op<'a> {
    /// Does nothing, but says that few ticks come this way.
    Rare,
    /// Makes the failure that follows a plain one.
    Fail,
    TimeOut,
    /// Lets a panic that the tree propagates go on, if one has been caught.
    Propagate,
    Set(Number, Operand),
    /// Draws [`Number::First`] from between itself and [`Number::Second`].
    Draw,
    SetFlag(Flag, Test),
    Call(Call),
    /// Calls a hook, with a status if there is a test for success. An error in it changes no result.
    Hook(SiteId, Option<Test>),

    /// Moves a counter, between stops that hold nothing of the user's.
    MoveTo(RegionId, StopId),
    /// Vacates a counter, and moves it to the stop before its node, unless it is at one such.
    StepBack(RegionId),
    /// Calls the `on_exit` of the leaf that a counter is at, drops what the counter holds, and makes it idle.
    Vacate(RegionId),
    StartWait(NodeId, Operand),
    /// Delays the node's `wait` by the time for which its place was kept.
    ShiftWait(NodeId),
    /// Moves the counter to a subtree that takes no arguments.
    EnterSubtree(NodeId),
    /// Gives the chosen tree of a `dyn(..)` a seed.
    Seed(NodeId),

    Update(FieldId, Update),
    /// Disarms the observers with these slots.
    Disarm(Range<usize>),
    Gather(NodeId, Slot<'a>, Gathering),
    /// Takes the value of a subtree that has succeeded.
    TakeValue(NodeId, Option<Slot<'a>>),

    /// Adds to the schedule.
    Wake(Wake),

    Trace(NodeId, Event),
    /// Tells a tracer that the nodes are halted, from the stop in [`Number::First`] up to the argument.
    TraceHalt(RegionId),
    /// Tells it that the node at the region's stop is stopping.
    TraceStopping(RegionId),
    /// For a tracer that looks for missed signals: the site should give what the test does.
    Audit(SiteId, Test),
}

/// Leaves a block.
#[derive(Clone, Debug)]
pub enum Exit<To> {
    Jump(To),
    /// To the first target if the test holds.
    Branch(Test, To, To),
    /// To the first case that fits, or else to the last target.
    Switch(Operand, Vec<Case<To>>, To),
    /// By the reply, in the order of [`Reply::ALL`].
    Call(Call, [To; 4]),
    /// Evaluates a site. An `Err` or a panic is reported, and leads to `erred`.
    Try {
        site: SiteId,
        blame: Blame,
        usage: Usage<To>,
        erred: To,
    },
    Return(Reply),
}

#[derive(Clone, Debug)]
pub struct Case<To> {
    pub values: Vec<Range<usize>>,
    pub only_if: Option<Fact>,
    pub to: To,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Success,
    /// From a step, the reason is in the frame.
    Failure,
    Running,
    /// No result: it was halted, or a question met an error.
    Neither,
}

impl Reply {
    pub const ALL: [Self; 4] = [Self::Success, Self::Failure, Self::Running, Self::Neither];
}

/// What an error in a site means for its node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blame {
    /// It is the reason why the node fails.
    Fails,
    /// Nothing.
    Observes,
}

/// What is done with the result of a site.
#[derive(Clone, Debug)]
pub enum Usage<To> {
    Ignore(To),
    /// To the first target if it is true.
    Decide(To, To),
    Store(Number, To),
    /// Takes a snapshot of signals. To the first target if one has fired, or they are not all there are.
    Compare(FieldId, To, To),
    /// Fills an `Order`, by weight or else by score.
    Rank {
        order: FieldId,
        is_random: bool,
        then: To,
    },
    /// Fills `Rivals`, for the running child in [`Number::First`] and the margin in [`Number::Second`].
    Challenge(FieldId, To),
    /// Moves the counter to the site's subtree, with these arguments.
    EnterSubtree(To),
}

#[derive(Clone)]
pub struct Call {
    pub target: Target,
    pub argument: Operand,
    /// The flags of the frame that have other values during the call.
    pub modes: Vec<(Flag, Test)>,
    /// For a call into a `sequence(resume)`, its last tick. [`Fact::Resumes`] holds inside.
    pub resumable_since: Option<FieldId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Routine(RoutineId),
    /// Ticks a leaf by its site. If it ends, or its site errs, its region is vacated.
    Leaf(SiteId),
    /// Calls the function of a control node or a script. Its region is left as it is.
    Control(SiteId),
    /// Evaluates a leaf that is a condition, as [`RoutineId::Opens`] would.
    Test(SiteId),
    /// Calls the `on_halt` of the node that a counter is at. `Running` if it must be called again.
    OnHalt(RegionId),
    /// Halts the node in a region's `Renewal`, and then moves the counter to just before it. `Running` until then.
    Renew(RegionId),
    /// Reports that a node was cut short by a halt that cannot wait.
    CutShort(NodeId),
    Subtree(NodeId, Request),
    /// Asks a subtree about its gates, with its arguments as this site would give them now. Without a site, they
    /// count as bindings that are not alive.
    AskSubtree(NodeId, Request, Option<SiteId>),
    TickChosen(NodeId),
    HaltChosen(NodeId),
    /// How a node stands by its tally.
    Tally(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    First,
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Literal(u64),
    Number(Number),
    Argument,
    /// 1 if it is set.
    Flag(Flag),
    Counter(RegionId),
    /// A `Part::Period`.
    Period(FieldId),
    /// Takes the next child from an `Order` or from `Rivals`. It is out of range if none is left.
    Next(FieldId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flag {
    /// One of the routine's own.
    Local(usize),

    /// What is called has had this tick already.
    Again,
    /// The tick is a `notify`.
    Quiet,
    /// A halt keeps the place.
    Keeps,
    /// A halt is of a place that was kept, so nothing in it runs.
    Discards,
    /// A halt cannot wait.
    Forced,
    /// A halt is of what a panic that propagates has left.
    Abandons,
    /// A panic that propagates has to wait.
    Defers,
    /// Something waits for an uninterruptible section to end.
    Waiting,
    /// That section has ended, so nothing new may start.
    Released,
    /// The run has stopped for that reason.
    Parked,
    EventUsed,
    /// A condition has been given the event.
    EventRead,
}

#[derive(Clone, Debug)]
pub enum Test {
    Literal(bool),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    Fact(Fact),
    Flag(Flag),
    Within(Operand, Range<usize>),
    Is(FieldId, Query),
    /// Whether the last failure carries an error.
    Erred,
    HasEvent,
    /// Whether the tree has its arguments. It has none when it is asked with ones that are not alive.
    HasParameters,
    /// Whether the deadline of the node's `wait` is still to come.
    IsWaiting(NodeId),
    Replies(Box<Call>, Reply),
    /// Calls a halt. If that has to wait, notes the halter in this field, and holds.
    Lingers(Box<Call>, FieldId, Halter),
}

/// What depends on leaves, on subtrees or on the caller, and is a constant to rustc.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// It runs inside a `sequence(resume)`.
    Resumes,
    /// A halt of something in the tree can take time.
    Lingers,
    /// The tree has an uninterruptible section.
    Protects,
    /// A load may leave it with something to halt.
    Renews,
    /// There is a `lower_priority` observer in the node.
    Arms(NodeId),
    /// The calls in the node are all conditions, or subtrees that are tests.
    IsTest(NodeId),
    /// The leaf can be left running.
    CanRun(NodeId),
    /// The site reads at least one signal.
    HasSignals(SiteId),
    /// The guard's observer calls a condition that takes the event.
    Hears(NodeId),
}

/// A change to a field. Those of the runtime's types are its methods of these names.
#[derive(Clone, Debug)]
pub enum Update {
    /// Drops what it holds, and leaves it as in a new tree.
    Release,
    Store(Operand),
    SetBit(bool),
    Arm(Arming),
    SetStage(Stage),
    SetHalter(Option<Halter>),
    /// Sets a time to this long from now.
    StartTimer(Operand),
    /// Delays it by the time for which its place was kept.
    Shift,
    NoteTime,
    /// Sets the frame's time to it.
    RecallTime,

    KeepFailure,
    /// Makes what it holds the reason for the failure that follows.
    ReplayFailure,
    /// On a `Part::Erred`: keeps the error of the last failure, if it has one.
    NoteError,
    /// On the same: gives that error to a failure that has none.
    PreferError,
    Count {
        succeeded: bool,
    },

    StartPause(Operand),
    SetBackoff(Operand),
    SetMax(Operand),
    StartBeat(Operand),
    TakeBeat,
    SetPeriod(Operand),
    /// Starts the period of a `PollingRate` or a `RetryAfter`.
    Restart,
    Cancel,
    /// Takes a snapshot of signals. An error in the site is not reported.
    Snapshot(SiteId),
    /// Sets an `Order` to that of these `Rivals`, with the last that was taken first.
    Adopt(FieldId),
}

/// A test of a field. Some change it too.
#[derive(Clone, Debug)]
pub enum Query {
    Bit,
    Armed(Arming),
    Stage(Stage),
    Halter(Option<Halter>),
    /// Whether a halter is around this node, or is the node.
    Silences(NodeId),
    Full,
    /// Whether a time has come.
    Elapsed,
    /// Counts an iteration, and says whether it was the last.
    CountsDown,
    /// Whether the failure just counted has put the threshold out of reach.
    JustLost,
    /// Starts the wait between two iterations, and says whether there is one. With a `Part::LongestPause`, it is drawn.
    BeginsWait {
        backs_off: bool,
    },
    /// Whether that wait is over.
    Over,
    /// Whether a `PollingRate` looks in this tick. It does if the test holds.
    Polls(Box<Test>),
    Polled,
    /// True once, when the delay of a `RetryAfter` is over.
    Expires,
    /// Takes a snapshot for `retrigger`, and says whether a signal has fired.
    Renewed(SiteId),
    /// Takes a snapshot, and says whether the signals are all there are and none has fired.
    Quiet(SiteId),
}

/// How a node's value is made from fields, which are emptied.
#[derive(Clone, Debug)]
pub enum Gathering {
    Same(FieldId),
    Tuple(Vec<FieldId>),
    /// A tuple of `Option`s.
    Options(Vec<FieldId>),
    Array(FieldId),
    Optional(FieldId),
}

#[derive(Clone, Debug)]
pub enum Wake {
    Now,
    NextTick,
    /// At a `Time`, or when a `PollingRate` or a `RetryAfter` says.
    At(FieldId),
    /// Between two iterations: when the wait of a `Pause` or a `Beat` ends, if there is one.
    Loop {
        pause: Option<FieldId>,
        or_at_once: bool,
    },
    /// When the leaf, control node, script or `wait` that a counter is at says.
    Stop(RegionId),
    Chosen(NodeId),
    /// When the regions of a control node's children say. It may pass over one for ever.
    Children(NodeId),
    /// When an observer's signals fire. One that has none is polled.
    Signals(Option<(SiteId, FieldId)>),
}

/// What a tracer hears.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Entered,
    Succeeded,
    Failed,
    Calls,
    Polled(bool),
    AbortsSelf,
    Retriggers,
    Fires,
    Preempts,
    Shut,
    Switches,
    PassedOver,
    Pauses,
    Resumes,
    Waits,
    UsesEvent,
}

impl<To: Copy> Exit<To> {
    pub fn targets(&self) -> Vec<To> {
        let mut targets = Vec::new();
        match self {
            // Cloning these is slow.
            Self::Branch(_, yes, no) => targets.extend([yes, no]),
            Self::Call(_, to) => targets.extend(to),
            _ => drop(self.clone().map(|to| targets.push(to))),
        }
        targets
    }

    pub fn map<New>(self, mut change: impl FnMut(To) -> New) -> Exit<New> {
        match self {
            Self::Jump(to) => Exit::Jump(change(to)),
            Self::Branch(test, yes, no) => Exit::Branch(test, change(yes), change(no)),
            Self::Switch(operand, cases, otherwise) => {
                let cases =
                    cases.into_iter().map(|Case { values, only_if, to }| Case { values, only_if, to: change(to) });
                Exit::Switch(operand, cases.collect(), change(otherwise))
            }
            Self::Call(call, targets) => Exit::Call(call, targets.map(change)),
            Self::Try { site, blame, usage, erred } => {
                let usage = match usage {
                    Usage::Ignore(then) => Usage::Ignore(change(then)),
                    Usage::Decide(yes, no) => Usage::Decide(change(yes), change(no)),
                    Usage::Store(number, then) => Usage::Store(number, change(then)),
                    Usage::Compare(seen, fired, quiet) => Usage::Compare(seen, change(fired), change(quiet)),
                    Usage::Rank { order, is_random, then } => Usage::Rank { order, is_random, then: change(then) },
                    Usage::Challenge(rivals, then) => Usage::Challenge(rivals, change(then)),
                    Usage::EnterSubtree(then) => Usage::EnterSubtree(change(then)),
                };
                Exit::Try { site, blame, usage, erred: change(erred) }
            }
            Self::Return(reply) => Exit::Return(reply),
        }
    }
}

impl Call {
    pub fn to(target: Target) -> Self {
        Self { target, argument: Operand::Literal(0), modes: Vec::new(), resumable_since: None }
    }

    pub fn given(self, argument: Operand) -> Self {
        Self { argument, ..self }
    }

    pub fn with(mut self, flag: Flag, value: impl Into<Test>) -> Self {
        self.modes.push((flag, value.into()));
        self
    }

    pub fn replies(self, reply: Reply) -> Test {
        Test::Replies(Box::new(self), reply)
    }
}

impl Test {
    pub fn at(region: RegionId, stops: Range<StopId>) -> Self {
        Self::Within(Operand::Counter(region), stops.start.0..stops.end.0)
    }

    pub fn idle(region: RegionId) -> Self {
        Self::at(region, StopId::IDLE.alone())
    }

    pub fn and(self, other: impl Into<Self>) -> Self {
        match (self, other.into()) {
            (Self::Literal(true), only) | (only, Self::Literal(true)) => only,
            (Self::Literal(false), _) => Self::Literal(false),
            (only, Self::All(none)) if none.is_empty() => only,
            (Self::All(tests), last) => Self::All(tests.into_iter().chain([last]).collect()),
            (first, second) => Self::All(vec![first, second]),
        }
    }

    pub fn or(self, other: impl Into<Self>) -> Self {
        Self::Any(vec![self, other.into()])
    }
}

impl std::ops::Not for Test {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            Self::Literal(value) => Self::Literal(!value),
            Self::Any(none) if none.is_empty() => Self::Literal(true),
            other => Self::Not(Box::new(other)),
        }
    }
}

impl From<bool> for Test {
    fn from(value: bool) -> Self {
        Self::Literal(value)
    }
}

impl From<Fact> for Test {
    fn from(fact: Fact) -> Self {
        Self::Fact(fact)
    }
}

impl From<Flag> for Test {
    fn from(flag: Flag) -> Self {
        Self::Flag(flag)
    }
}

impl FieldId {
    pub fn is(self, query: Query) -> Test {
        Test::Is(self, query)
    }
}
