//! The user's code. Each piece is a *site*, which sees the context and the bindings that it names.

use super::{FieldId, Slot};
use crate::ast::{Arm, Call, Cond, Let, Pattern};
use crate::tokens::Code;

/// What tells the sites of one node apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Act,
    Value,
    Test,
    Watched,
    Bind,
    Signals,
    AllSignals,
    Hook,
    Arguments,
    Choose,
    Arm,
    Ranks,
    Margin,
    Count,
    When,
    Items,
    NextItem,
    Backoff,
    /// A duration, and the end of its range.
    Duration,
    DurationEnd,
    Pause,
    PauseEnd,
    MaxPause,
    MaxPauseEnd,
    PollingRate,
    PollingRateEnd,
    RetryAfter,
    RetryAfterEnd,
}

pub enum Site<'a> {
    // These give an outcome.
    /// Calls a leaf, a control node or a script, or one of its hooks. If the counter is elsewhere, it first makes
    /// the node's state and moves the counter there; a condition leaves the counter alone.
    Node {
        call: Option<&'a Call>,
        value: Option<Slot<'a>>,
    },
    Inline {
        rust: &'a Code,
        value: Option<Slot<'a>>,
    },

    // These give a `bool`.
    Test(&'a Cond),
    /// Tests a `let`, and stores its value if it matches.
    Bind(&'a Let, FieldId),
    /// Asks a function about the last failure.
    When(&'a Code),
    NextItem {
        items: FieldId,
        item: FieldId,
    },
    /// Puts the tree that a `dyn(..)` chooses in the counter, if it chooses one.
    Choose(&'a Code),

    // These give a number.
    /// In nanoseconds.
    Duration(Code),
    Count(&'a Code),
    /// The bits of an `f64` that is 0 or more, for the option with this name.
    Float(&'static str, &'a Code),
    /// The index of the arm that matches. The value is stored, unless another arm is running.
    Arm {
        scrutinee: &'a Code,
        arms: &'a [Arm],
        value: Option<Slot<'a>>,
    },

    // These give nothing.
    Statements(&'a Code),
    /// `moved` are the bindings that it may take by value.
    Value {
        value: &'a Code,
        into: Option<Slot<'a>>,
        moved: Vec<(&'a Pattern, FieldId)>,
    },
    Items(&'a Code, FieldId),
    Hook {
        function: &'a Code,
        takes_status: bool,
    },

    /// An `f64` for each child. One that has none counts as 1.
    Ranks(Vec<Option<&'a Code>>),
    Arguments(&'a Call),
    Signals(Signals<'a>),
}

/// The signals that some conditions depend on.
#[derive(Clone, Default)]
pub struct Signals<'a> {
    pub sources: Vec<Source<'a>>,
    /// Set if a condition is known to read something that has no signal.
    pub is_polled: bool,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// An item of an `observe` list.
    Listed(&'a Code),
    /// The list of a `#[condition]`. If it has none, it is polled unless it is trusted.
    Condition {
        call: &'a Call,
        is_trusted: bool,
    },
    Key(&'a Code),
    /// The key of a `bb_key_exists`.
    Presence(&'a Code),
}

impl<'a> Source<'a> {
    /// The expression that names it, if any does.
    pub fn place(self) -> Option<&'a Code> {
        match self {
            Self::Listed(place) | Self::Key(place) | Self::Presence(place) => Some(place),
            Self::Condition { .. } => None,
        }
    }

    /// Whether it reads the same wherever it is written, and cannot fail.
    pub fn is_plain(self, context: &proc_macro2::Ident) -> bool {
        self.place().is_none_or(|place| place.is_field_of(context))
    }

    /// Equal for two that are written alike.
    pub fn spelling(self) -> String {
        match self {
            Self::Listed(place) | Self::Key(place) => place.raw().to_string(),
            Self::Presence(place) => format!("exists {}", place.raw()),
            Self::Condition { call, is_trusted } => format!("{} {is_trusted}", call.path),
        }
    }
}
