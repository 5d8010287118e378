//! A tree as data.

use crate::additions::Additions;
use crate::values::Type;
use std::ops::Bound;

/// Numbers a node. It also names the binding, the parameter or the subtree that the node introduces.
pub type Id = u32;

/// A number in the world, from 0 to 3.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    A,
    B,
    C,
    /// A `Key<Option<i32>>`, in which `None` stands for 0.
    Target,
    /// Not a `Key`. A separate `Signal` tells of its changes.
    Plain,
}

pub const FIELDS: [Field; 5] = [Field::A, Field::B, Field::C, Field::Target, Field::Plain];

#[derive(Clone, Debug)]
pub struct Tree {
    pub root: Node,
    /// `#[on_error]`.
    pub reports: bool,
    /// `#[panics(propagate)]`.
    pub propagates: bool,
    /// Those that it may use, or that may be used on it.
    pub additions: Additions,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub id: Id,
    pub kind: Kind,
    pub children: Vec<Node>,
    /// The type of its value, if something takes that.
    pub ty: Option<Type>,
    /// Whether it follows a `let`.
    pub is_bound: bool,
    /// Its weight or score.
    pub rank: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Success,
    Failure,
    Running,
    Wait(Span),
    WaitUntil(Cond),
    Condition(Cond),
    Value(Expr),
    /// An action with a state and a memory.
    Act(Expr, Habits),
    Inline,
    /// An action that may fail, but is never running.
    Attempt,
    Async(Habits),
    /// Runs until a tick carries an event.
    Listen,
    /// Logs a number.
    Say(Expr),
    /// Logs that the node with this id starts: a `finally` around it, or a part of a `try` that follows it.
    Begin(Id),
    /// Logs that a random selector has picked the child with this id.
    Pick(Id),

    Sequence {
        threshold: Option<usize>,
        yields: Option<Yield>,
        manner: Manner,
    },
    Selector {
        is_reactive: bool,
    },
    RandomSelector,
    UtilitySelector(Option<Reactive>),
    Parallel {
        threshold: Option<usize>,
        wait_all: bool,
    },
    Join {
        wait_all: bool,
    },
    Race,
    Decision(Cond),
    /// Child `n` is the arm for `n`, and the last takes the rest.
    Switch {
        on: Expr,
        binds: bool,
        reactive: Option<Reactive>,
    },
    Control(Habits),
    /// A scripted node that does what `Control` does.
    Script,
    /// Its child is the subtree's body.
    Subtree {
        argument: Option<Expr>,
    },
    /// Its child is the chosen tree's body. There is no tree while the number is 0.
    Dyn(Expr),

    Inverter,
    AlwaysSuccess,
    AlwaysFailure,
    /// The hook logs this number, which is a literal or a binding.
    Finally(Expr),
    /// Its children are the body and then the clauses. The first clause is `undo` if it `undoes`.
    Try {
        undoes: bool,
        /// Each child is a `Begin`, and then a guard whose `on_child_complete` logs the end.
        is_watched: bool,
    },
    Timeout(Span),
    Cooldown {
        period: Span,
        after: After,
        observes: bool,
    },
    Guard(Box<Guard>),
    Loop(Repeat, Option<Pace>),
}

/// The marks and hooks of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Habits {
    pub on_halt: Hook,
    pub on_exit: bool,
    /// `#[event]`. Such a function has the default hooks.
    pub hears: bool,
}

/// What `on_halt` returns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Hook {
    /// Nothing. An async action has no such hook.
    #[default]
    Instant,
    Status,
    Poll,
    Future,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    Plain,
    Reactive,
    Resume,
    Uninterruptible,
}

#[derive(Clone, Debug)]
pub struct Reactive {
    pub polling_rate: Option<Span>,
    /// Only for a utility selector.
    pub margin: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum After {
    Success,
    Failure,
    Any,
}

/// A duration, or a range of them.
#[derive(Clone, Debug)]
pub struct Span {
    pub start: Expr,
    pub end: Bound<Expr>,
}

#[derive(Clone, Debug)]
pub enum Pace {
    Pause { first: Span, backoff: Option<i64>, max: Option<i64> },
    Every(Span),
}

/// How `for_each` spells the numbers below its count.
#[derive(Clone, Copy, Debug)]
pub enum Items {
    Range,
    InclusiveRange,
    Iterator,
}

#[derive(Clone, Debug)]
pub enum Yield {
    Filled(Expr),
    Moved(Id),
}

#[derive(Clone, Debug)]
pub enum Repeat {
    While(Cond),
    Until(Cond),
    DoWhile(Cond),
    Times(Expr),
    Retry { attempts: Expr, stops_at_errors: bool },
    UntilSuccess,
    UntilFailed,
    ForEach(Expr, Items),
    Forever,
}

#[derive(Clone, Debug)]
pub struct Guard {
    pub cond: Cond,
    pub invert: bool,
    pub aborts_self: bool,
    pub aborts_lower: bool,
    /// Either empty or complete.
    pub observe: Vec<Field>,
    pub polling_rate: Option<Span>,
    pub evaluate_for_observer: Option<Cond>,
    pub retrigger: bool,
    pub retry_after: Option<Span>,
    pub on_child_complete: bool,
}

#[derive(Clone, Debug)]
pub enum Cond {
    /// A `#[condition]` that observes the field, and holds if that is greater.
    Over(Field, Expr),
    /// A `#[condition]` that is `B > 1`, but in a stormy world errs or panics while `C` is 3.
    Flaky {
        panics: bool,
    },
    /// A `#[condition]` that holds if there is an event, and it is greater.
    Hears(Expr),
    /// A `#[condition]` that holds in every other `PHASE`.
    OddPhase,
    /// Matches a number that is not 0. It is the whole condition of a guard or a decision, whose id it may bind.
    Let {
        binds: Option<Id>,
        number: Expr,
        more: Option<Box<Cond>>,
    },
    KeyExists,
    KeyEquals(Field, Expr),
    KeyGreater(Field, Expr),
    /// Plain Rust.
    Greater(Expr, Expr),
    Not(Box<Cond>),
    And(Box<[Cond; 2]>),
    Or(Box<[Cond; 2]>),
}

#[derive(Clone, Debug)]
pub enum Expr {
    Literal(i32),
    Read(Field),
    /// In a stormy world it panics if it reads 3.
    Risky(Field),
    Name {
        id: Id,
        is_number: bool,
    },
}

/// Counts are taken modulo this.
pub const COUNTS: i32 = 4;
/// Durations, in milliseconds, are taken modulo this.
pub const DURATIONS: i32 = 8;
/// In milliseconds.
pub const PHASE: u64 = 5;

impl Node {
    pub fn new(id: Id, kind: Kind, children: Vec<Node>, ty: Option<Type>) -> Self {
        Self { id, kind, children, ty, is_bound: false, rank: None }
    }

    /// The node and all inside it.
    pub fn all(&self) -> Vec<&Node> {
        [self].into_iter().chain(self.children.iter().flat_map(Node::all)).collect()
    }

    /// The node at this position in [`all`](Self::all).
    pub fn nth_mut(&mut self, mut position: usize) -> &mut Node {
        if position == 0 {
            return self;
        }
        for child in &mut self.children {
            let size = child.all().len();
            if position <= size {
                return child.nth_mut(position - 1);
            }
            position -= size;
        }
        unreachable!("the position is in the tree")
    }

    /// The expressions that the node itself evaluates.
    pub fn exprs(&self) -> Vec<&Expr> {
        let own = match &self.kind {
            Kind::Value(expr) | Kind::Act(expr, _) | Kind::Say(expr) | Kind::Dyn(expr) | Kind::Finally(expr) => {
                Some(expr)
            }
            Kind::Switch { on: expr, .. } | Kind::Sequence { yields: Some(Yield::Filled(expr)), .. } => Some(expr),
            Kind::Loop(Repeat::Times(expr) | Repeat::Retry { attempts: expr, .. } | Repeat::ForEach(expr, _), _) => {
                Some(expr)
            }
            Kind::Subtree { argument: expr } | Kind::UtilitySelector(Some(Reactive { margin: expr, .. })) => {
                expr.as_ref()
            }
            _ => None,
        };
        let tested = self.conds().into_iter().flat_map(Cond::exprs);
        let timed = self.spans().into_iter().flat_map(|span| [&span.start].into_iter().chain(span.end()));
        let ranks = self.children.iter().flat_map(|child| &child.rank);
        own.into_iter().chain(tested).chain(timed).chain(ranks).collect()
    }

    pub fn conds(&self) -> Vec<&Cond> {
        match &self.kind {
            Kind::WaitUntil(cond) | Kind::Condition(cond) | Kind::Decision(cond) => vec![cond],
            Kind::Loop(Repeat::While(cond) | Repeat::Until(cond) | Repeat::DoWhile(cond), _) => vec![cond],
            Kind::Guard(guard) => vec![&guard.cond, guard.watched()],
            _ => Vec::new(),
        }
    }

    pub fn spans(&self) -> Vec<&Span> {
        match &self.kind {
            Kind::Wait(span) | Kind::Timeout(span) | Kind::Cooldown { period: span, .. } => vec![span],
            Kind::Loop(_, Some(Pace::Pause { first: span, .. } | Pace::Every(span))) => vec![span],
            Kind::Guard(guard) => guard.polling_rate.iter().chain(&guard.retry_after).collect(),
            Kind::UtilitySelector(Some(reactive)) | Kind::Switch { reactive: Some(reactive), .. } => {
                reactive.polling_rate.iter().collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn habits(&self) -> Habits {
        if let Kind::Act(_, habits) | Kind::Async(habits) | Kind::Control(habits) = self.kind {
            habits
        } else {
            Habits::default()
        }
    }

    pub fn is_sequence(&self, of: Manner) -> bool {
        matches!(self.kind, Kind::Sequence { manner, .. } if manner == of)
    }

    /// Whether several of its children may run at once.
    pub fn forks(&self) -> bool {
        matches!(self.kind, Kind::Parallel { .. } | Kind::Join { .. } | Kind::Race | Kind::Control(_) | Kind::Script)
    }

    /// Whether it takes the event, or something in it does.
    pub fn hears(&self) -> bool {
        matches!(self.kind, Kind::Listen)
            || self.habits().hears
            || self.conds().into_iter().any(Cond::hears)
            || self.children.iter().any(Self::hears)
    }
}

impl Guard {
    /// What the observer tests.
    pub fn watched(&self) -> &Cond {
        self.evaluate_for_observer.as_ref().unwrap_or(&self.cond)
    }

    pub fn signals(&self) -> Vec<Field> {
        [self.observe.clone(), self.watched().own_signals()].concat()
    }
}

impl Cond {
    /// Plain Rust, so it is polled.
    pub const TRUE: Self = Self::Greater(Expr::Literal(1), Expr::Literal(0));

    /// All but the variable of its own `let`.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Over(_, expr) | Self::KeyEquals(_, expr) | Self::KeyGreater(_, expr) | Self::Hears(expr) => {
                vec![expr]
            }
            Self::Flaky { .. } | Self::KeyExists | Self::OddPhase => Vec::new(),
            Self::Let { binds, number, more } => {
                let is_own = |expr: &Expr| binds.is_some() && expr.name() == *binds;
                more.iter().flat_map(|more| more.exprs()).filter(|expr| !is_own(expr)).chain([number]).collect()
            }
            Self::Greater(left, right) => vec![left, right],
            Self::Not(inner) => inner.exprs(),
            Self::And(both) | Self::Or(both) => both.iter().flat_map(Self::exprs).collect(),
        }
    }

    /// The signals that its operands bring.
    pub fn own_signals(&self) -> Vec<Field> {
        match self {
            Self::Over(field, _) | Self::KeyEquals(field, _) | Self::KeyGreater(field, _) => vec![*field],
            Self::Flaky { .. } => vec![Field::B, Field::C],
            Self::KeyExists => vec![Field::Target],
            Self::Greater(..) | Self::Hears(_) | Self::OddPhase => Vec::new(),
            Self::Let { more, .. } => more.iter().flat_map(|more| more.own_signals()).collect(),
            Self::Not(inner) => inner.own_signals(),
            Self::And(both) | Self::Or(both) => both.iter().flat_map(Self::own_signals).collect(),
        }
    }

    pub fn hears(&self) -> bool {
        match self {
            Self::Hears(_) => true,
            Self::Not(inner) | Self::Let { more: Some(inner), .. } => inner.hears(),
            Self::And(both) | Self::Or(both) => both.iter().any(Self::hears),
            _ => false,
        }
    }
}

impl Span {
    pub fn exactly(start: Expr) -> Self {
        Self { start, end: Bound::Unbounded }
    }

    pub fn end(&self) -> Option<&Expr> {
        if let Bound::Included(end) | Bound::Excluded(end) = &self.end { Some(end) } else { None }
    }
}

impl Expr {
    pub fn name(&self) -> Option<Id> {
        if let Self::Name { id, .. } = self { Some(*id) } else { None }
    }

    pub fn field(&self) -> Option<Field> {
        if let Self::Read(field) | Self::Risky(field) = self { Some(*field) } else { None }
    }
}
