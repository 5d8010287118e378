//! The kinds of node, and the table that describes each. Every other stage asks the table, or has one arm for each kind.

mod keywords;

pub use keywords::{Children, KEYWORDS, Keyword, keyword};

use crate::ast::{After, Arm, Call, Cond, Guard, Manner, Node, Order, Pacing, Parallel, Reactive, Repeat};
use crate::diagnostics::Reported;
use crate::tokens::Code;

#[allow(clippy::large_enum_variant, reason = "a node is several times as large anyway")]
pub enum Kind {
    /// The tree itself.
    Root,
    /// A node with a mistake in it. Its children are still checked.
    Invalid(Reported),

    Success,
    Failure,
    Running,
    Wait(Code),
    WaitUntil(Cond),
    Test(Cond),
    Value(Code),
    Inline(Code),
    Leaf(Call),
    Subtree(Call),
    Dynamic {
        tree: Code,
        send: bool,
    },

    Control(Call),
    Script,
    Sequence {
        threshold: Option<Code>,
        yields: Option<Code>,
        manner: Manner,
    },
    Selector(Order),
    Parallel(Parallel),
    Decision(Cond),
    Switch {
        scrutinee: Code,
        ty: Option<syn::Type>,
        arms: Vec<Arm>,
        reactive: Option<Reactive>,
    },
    /// Its children are the body, and then the clauses that it has.
    Try {
        has_undo: bool,
        has_finally: bool,
    },

    Inverter,
    AlwaysSuccess,
    AlwaysFailure,
    Finally(Code),
    Timeout(Code),
    Cooldown {
        period: Code,
        after: After,
        observes: bool,
    },
    Guard(Box<Guard>),
    Loop(Repeat, Option<Pacing>),
}

/// One row of the table.
#[derive(Clone, Copy)]
pub struct Description {
    pub category: Category,
    pub stop: Stopping,
    pub regions: Regions,
    pub succeeds: Can,
    pub fails: Can,
    pub value: Shape,
    pub opens: Opens,
}

/// The `NodeKind` of its metadata.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Category {
    Tree,
    Action,
    Condition,
    Control,
    Script,
    Dynamic,
    Composite,
    Guard,
    Decorator,
    Loop,
}

/// Whether a tick can end at a node, and what a `sequence(resume)` keeps of it then.
#[derive(Clone, Copy, PartialEq)]
pub enum Stopping {
    Never,
    /// It goes on where it was.
    Resumable,
    /// It has code or clean-up of its own, so it is entered afresh.
    Whole,
}

/// Which of a node's children keep their place apart from it.
#[derive(Clone, Copy, PartialEq)]
pub enum Regions {
    Shared,
    OneForEach,
    OneForAll,
    /// The earlier children run while the last keeps its place.
    OneForAllButLast,
}

/// When a node can end in one way. An error can fail one that otherwise never fails.
#[derive(Clone, Copy)]
pub enum Can {
    Always,
    Never,
    IfAllChildrenCan,
    IfAnyChildCan,
    IfFirstChildCan,
    IfChildEnds,
}

/// What a node's value is made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Unit,
    /// Code that names no type.
    Opaque,
    Called,
    /// The value of whichever child decides.
    Child,
    FirstChild,
    Array,
    Optional,
    Tuple {
        optional: bool,
    },
}

/// When a node would get past its leading gates.
#[derive(Clone, Copy, PartialEq)]
pub enum Opens {
    Always,
    /// A test, if it is a condition.
    Leaf,
    Subtree,
    /// If its own gate is open, and its child.
    Gate,
    Child,
    /// Its leading tests, and the first child after them.
    InTurn,
    /// Any of its children. `is_test` says whether it is a test if they all are.
    AnyChild {
        is_test: bool,
    },
    Inverted,
}

const LEAF: Description = Description {
    category: Category::Action,
    stop: Stopping::Never,
    regions: Regions::Shared,
    succeeds: Can::Always,
    fails: Can::Always,
    value: Shape::Unit,
    opens: Opens::Always,
};
const WAITING_LEAF: Description = Description { stop: Stopping::Resumable, ..LEAF };
const CALLED: Description = Description { stop: Stopping::Whole, value: Shape::Called, ..LEAF };
const COMPOSITE: Description = Description { category: Category::Composite, value: Shape::Child, ..LEAF };
const PARALLEL: Description = Description { stop: Stopping::Resumable, regions: Regions::OneForEach, ..COMPOSITE };
const DECORATOR: Description = Description { category: Category::Decorator, ..LEAF };
/// A decorator that hands on its child's success.
const WRAPPER: Description =
    Description { succeeds: Can::IfAnyChildCan, value: Shape::Child, opens: Opens::Child, ..DECORATOR };
const ENCLOSURE: Description = Description { stop: Stopping::Whole, regions: Regions::OneForEach, ..WRAPPER };
const LOOP: Description = Description { category: Category::Loop, ..WAITING_LEAF };

impl Node {
    pub fn describe(&self) -> Description {
        use Description as Row;
        match &self.kind {
            Kind::Root => Row { category: Category::Tree, fails: Can::IfAnyChildCan, ..WRAPPER },
            Kind::Invalid(_) | Kind::Value(_) => Row { value: Shape::Opaque, ..LEAF },

            Kind::Success => Row { fails: Can::Never, ..LEAF },
            Kind::Failure => Row { succeeds: Can::Never, ..LEAF },
            Kind::Running => Row { succeeds: Can::Never, fails: Can::Never, ..WAITING_LEAF },
            Kind::Wait(_) | Kind::WaitUntil(_) => WAITING_LEAF,
            Kind::Test(_) => Row { category: Category::Condition, opens: Opens::Leaf, ..LEAF },
            Kind::Inline(rust) if rust.is_statement() => LEAF,
            Kind::Inline(_) => Row { value: Shape::Opaque, ..WAITING_LEAF },
            Kind::Leaf(_) => Row { opens: Opens::Leaf, ..CALLED },
            Kind::Subtree(_) => {
                Row { category: Category::Tree, stop: Stopping::Resumable, opens: Opens::Subtree, ..CALLED }
            }
            Kind::Dynamic { .. } => Row { category: Category::Dynamic, value: Shape::Unit, ..CALLED },

            Kind::Control(_) => Row { category: Category::Control, regions: Regions::OneForEach, ..CALLED },
            Kind::Script => {
                Row { category: Category::Script, regions: Regions::OneForEach, value: Shape::Unit, ..CALLED }
            }
            Kind::Sequence { threshold, yields, manner } => {
                let row = match (threshold, yields) {
                    (Some(_), _) => Row { value: Shape::Tuple { optional: true }, ..COMPOSITE },
                    (None, yields) => Row {
                        succeeds: Can::IfAllChildrenCan,
                        fails: if yields.is_some() { Can::Always } else { Can::IfAnyChildCan },
                        value: if yields.is_some() { Shape::Opaque } else { Shape::Tuple { optional: false } },
                        opens: Opens::InTurn,
                        ..COMPOSITE
                    },
                };
                match (manner, self.children.len()) {
                    (Manner::Plain, _) | (Manner::Reactive, 1) | (_, 0) => row,
                    (Manner::Reactive, _) => Row { regions: Regions::OneForAllButLast, ..row },
                    (Manner::Resume | Manner::Uninterruptible, _) => {
                        Row { stop: Stopping::Resumable, regions: Regions::OneForAll, ..row }
                    }
                }
            }
            Kind::Selector(Order::Written | Order::Reactive) => Row {
                succeeds: Can::IfAnyChildCan,
                fails: Can::IfAllChildrenCan,
                value: Shape::Array,
                opens: Opens::AnyChild { is_test: true },
                ..COMPOSITE
            },
            Kind::Selector(Order::Random | Order::Utility(_)) => {
                Row { value: Shape::Array, opens: Opens::AnyChild { is_test: false }, ..COMPOSITE }
            }
            Kind::Parallel(Parallel::Threshold { .. }) => Row { value: Shape::Unit, ..PARALLEL },
            Kind::Parallel(Parallel::Join { .. }) => {
                Row { succeeds: Can::IfAllChildrenCan, value: Shape::Tuple { optional: false }, ..PARALLEL }
            }
            Kind::Parallel(Parallel::Race) => Row { succeeds: Can::IfAnyChildCan, ..PARALLEL },
            Kind::Decision(_) if self.may_decide_nothing() => Row { value: Shape::Optional, ..COMPOSITE },
            Kind::Decision(_) | Kind::Switch { .. } => COMPOSITE,
            Kind::Try { .. } => Row {
                category: Category::Composite,
                succeeds: Can::IfFirstChildCan,
                fails: Can::IfFirstChildCan,
                value: Shape::FirstChild,
                opens: Opens::Always,
                ..ENCLOSURE
            },

            Kind::Inverter => Row { opens: Opens::Inverted, ..DECORATOR },
            Kind::AlwaysSuccess => Row { fails: Can::Never, ..DECORATOR },
            Kind::AlwaysFailure => Row { succeeds: Can::Never, fails: Can::IfChildEnds, ..DECORATOR },
            Kind::Finally(_) => Row { fails: Can::IfAnyChildCan, ..ENCLOSURE },
            Kind::Timeout(_) => WRAPPER,
            Kind::Cooldown { .. } => Row { opens: Opens::Gate, ..WRAPPER },
            Kind::Guard(_) => Row { category: Category::Guard, opens: Opens::Gate, ..WRAPPER },

            Kind::Loop(Repeat::Forever, _) => Row { succeeds: Can::Never, fails: Can::Never, ..LOOP },
            Kind::Loop(Repeat::UntilFailure | Repeat::ForEach { .. }, _) => LOOP,
            Kind::Loop(Repeat::While { .. } | Repeat::Times(_) | Repeat::Retry { .. } | Repeat::UntilSuccess, _) => {
                Row { value: Shape::Child, ..LOOP }
            }
        }
    }

    /// The conditions that it tests. For a guard, what its observer tests is the last.
    pub fn conditions(&self) -> Vec<&Cond> {
        match &self.kind {
            Kind::Guard(guard) => [&guard.gate].into_iter().chain(&guard.instead).collect(),
            Kind::WaitUntil(cond) | Kind::Loop(Repeat::While { cond, .. }, _) => vec![cond],
            kind => kind.gate().into_iter().collect(),
        }
    }

    /// Its `success_threshold`, if it has one.
    pub fn threshold(&self) -> Option<&Code> {
        let (Kind::Sequence { threshold, .. } | Kind::Parallel(Parallel::Threshold { threshold, .. })) = &self.kind
        else {
            return None;
        };
        threshold.as_ref()
    }

    /// Whether it lets every child end before it answers.
    pub fn waits_for_all(&self) -> bool {
        matches!(
            self.kind,
            Kind::Parallel(Parallel::Threshold { wait_all: true, .. } | Parallel::Join { wait_all: true })
        )
    }

    /// Whether it is a `decision`, or a chain of them, with no last `else`.
    pub fn may_decide_nothing(&self) -> bool {
        matches!(self.kind, Kind::Decision(_))
            && self.children.get(1).is_none_or(|otherwise| otherwise.is_chained && otherwise.may_decide_nothing())
    }
}

impl Kind {
    /// The use of a leaf, a control node or a subtree that it is.
    pub fn call(&self) -> Option<&Call> {
        if let Self::Leaf(call) | Self::Subtree(call) | Self::Control(call) = self { Some(call) } else { None }
    }

    /// The condition that it tests on entry.
    pub fn gate(&self) -> Option<&Cond> {
        if let Self::Guard(guard) = self {
            return Some(&guard.gate);
        }
        if let Self::Test(cond) | Self::Decision(cond) = self { Some(cond) } else { None }
    }
}
