//! Trees as they are written.

use crate::kinds::Kind;
use crate::tokens::access::replace_mentions;
use crate::tokens::{Code, is_capitalised, name_of};
use proc_macro2::{Ident, Span, TokenStream};

pub struct Tree {
    pub attributes: TreeAttributes,
    pub visibility: syn::Visibility,
    pub name: Ident,
    /// With a parameter added for each lifetime that the context leaves out.
    pub generics: syn::Generics,
    pub context: Parameter,
    /// The context's type as it was written.
    pub context_text: String,
    pub parameters: Vec<Parameter>,
    pub value: Option<syn::Type>,
    /// Of the kind [`Kind::Root`].
    pub root: Node,
    /// The leaves that its `bt!` names, one of which an unknown name may have been meant as.
    pub known_leaves: std::rc::Rc<[String]>,
    pub(crate) mentions: crate::editor::Mentions,
}

#[derive(Default)]
pub struct TreeAttributes {
    /// Those that go on the struct.
    pub outer: Vec<syn::Attribute>,
    /// `cfg` and lint levels, which go on everything.
    pub shared: Vec<syn::Attribute>,
    /// The derives that need the hidden types' help.
    pub derives: Vec<Derive>,
    pub event: Option<syn::Type>,
    pub on_error: Option<Code>,
    pub propagates: bool,
}

pub struct Derive {
    pub name: Derivable,
    pub path: syn::Path,
    /// The predicate of the `cfg_attr` around it.
    pub condition: Option<TokenStream>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Derivable {
    Clone,
    Debug,
    Serialize,
    Deserialize,
}

pub struct Parameter {
    pub name: Ident,
    pub ty: syn::Type,
}

pub struct Node {
    pub kind: Kind,
    pub span: Span,
    pub label: Label,
    pub children: Vec<Node>,
    /// The `let` that takes its value.
    pub binding: Option<Binding>,
    /// Its `#[weight]` or `#[score]`.
    pub rank: Option<(Ident, Code)>,
    /// Set if it follows an `else` without braces.
    pub is_chained: bool,
    /// Its `#[allow(..)]` and the like.
    pub lints: Vec<syn::Attribute>,
}

/// What goes into a node's metadata.
#[derive(Default)]
pub struct Label {
    pub keyword: String,
    pub name: Option<String>,
    pub docs: String,
    pub arguments: String,
    /// All that is in its parentheses, for the fingerprint of a save.
    pub written: TokenStream,
    pub attributes: Vec<(String, String)>,
}

/// How a sequence stands to interruptions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    Plain,
    Reactive,
    Resume,
    Uninterruptible,
}

pub enum Order {
    Written,
    Reactive,
    Random,
    Utility(Option<Reactive>),
}

/// The options of a node that chooses again while it runs.
pub struct Reactive {
    pub margin: Option<Code>,
    pub polling_rate: Option<Code>,
}

/// Which ends of its child start a cooldown.
#[derive(Clone, Copy, PartialEq)]
pub enum After {
    Success,
    Failure,
    Any,
}

pub enum Parallel {
    Threshold { threshold: Option<Code>, wait_all: bool },
    Join { wait_all: bool },
    Race,
}

pub enum Repeat {
    /// `repeat_while`, `repeat_until` (with the condition negated) and `do_while`.
    While {
        cond: Cond,
        tests_first: bool,
    },
    Times(Code),
    Retry {
        attempts: Code,
        when: Option<Code>,
    },
    UntilSuccess,
    UntilFailure,
    ForEach {
        item: Box<Binding>,
        items: Code,
        local: bool,
    },
    Forever,
}

pub enum Pacing {
    Pause(Pause),
    Every(Code),
}

pub struct Pause {
    pub first: Code,
    pub backoff: Option<Code>,
    pub max: Option<Code>,
}

pub struct Guard {
    /// With `invert` applied, as is `instead`.
    pub gate: Cond,
    /// `evaluate_for_observer`.
    pub instead: Option<Cond>,
    pub aborts_self: bool,
    pub aborts_lower: bool,
    pub observe: Option<Vec<Code>>,
    pub polling_rate: Option<Code>,
    pub retrigger: Option<Span>,
    pub retry_after: Option<Code>,
    pub on_child_complete: Option<Code>,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Code>,
}

pub struct Binding {
    pub pattern: Pattern,
    pub ty: Option<syn::Type>,
}

#[derive(Clone)]
pub struct Pattern {
    pub written: TokenStream,
    /// The same, with `ref` on each variable.
    pub by_reference: TokenStream,
    pub variables: Vec<Ident>,
    /// Those that are declared `mut`.
    pub mutable: Vec<Ident>,
}

/// The use of a leaf, a control node or a subtree.
pub struct Call {
    pub path: TokenStream,
    /// The last segment of the path.
    pub name: Ident,
    pub turbofish: TokenStream,
    pub arguments: Vec<Code>,
    pub usage: Usage,
}

/// The place that a call is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Action,
    Condition,
    Control { children: usize },
    Subtree,
}

pub enum Cond {
    Not(Box<Cond>),
    All(Vec<Cond>),
    Any(Vec<Cond>),
    Leaf(Call),
    Key(Code, KeyTest),
    Rust(Code),
    /// Only as the whole condition of a guard or a decision.
    Let(Box<Let>),
}

/// `let pattern: Type = value && more`.
pub struct Let {
    pub binding: Binding,
    pub value: Code,
    pub more: Option<Cond>,
}

pub enum KeyTest {
    Exists,
    Equals(Code),
    Greater(Code),
}

impl Node {
    /// The user's tokens that it evaluates, with the ranks of its children.
    pub fn uses(&self) -> TokenStream {
        let mut codes: Vec<_> = self.children.iter().filter_map(|child| Some(&child.rank.as_ref()?.1)).collect();
        match &self.kind {
            Kind::Sequence { yields, .. } => codes.extend(yields),
            Kind::Switch { arms, .. } => codes.extend(arms.iter().flat_map(|arm| &arm.guard)),
            _ => {}
        }
        [self.label.written.clone()]
            .into_iter()
            .chain(codes.into_iter().map(Code::raw))
            .map(|part| code!(#part,))
            .collect()
    }

    /// What errors and outlines call it.
    pub fn name(&self) -> &str {
        self.label.name.as_ref().unwrap_or(&self.label.keyword)
    }

    pub fn new(kind: Kind, span: Span, keyword: &str, children: Vec<Self>) -> Self {
        let label = Label { keyword: keyword.to_owned(), ..Label::default() };
        Self { kind, span, label, children, binding: None, rank: None, is_chained: false, lints: Vec::new() }
    }
}

impl Tree {
    pub(crate) fn event_type(&self) -> TokenStream {
        self.attributes.event.as_ref().map_or(code!(()), |event| code!(#event))
    }

    /// Whether its context has generic parameters other than lifetimes.
    pub fn is_generic(&self) -> bool {
        self.generics.lifetimes().count() < self.generics.params.len()
    }

    pub fn derives(&self, name: Derivable) -> bool {
        self.attributes.derives.iter().any(|derive| derive.name == name)
    }
}

impl Pattern {
    /// `_`.
    pub fn wildcard() -> Self {
        Self { written: code!(_), by_reference: code!(_), variables: Vec::new(), mutable: Vec::new() }
    }

    /// With `ref mut` on each variable.
    pub(crate) fn by_mutable_reference(&self) -> TokenStream {
        let tokens: Vec<_> = self.by_reference.clone().into_iter().collect();
        let replaced = replace_mentions(&tokens, &mut |mention| (mention.name == "ref").then(|| code!(ref mut)));
        replaced.unwrap_or(tokens).into_iter().collect()
    }
}

impl Guard {
    /// The user's tokens that its observer evaluates.
    pub fn uses(&self) -> TokenStream {
        let conditions = [&self.gate].into_iter().chain(&self.instead).map(Cond::uses);
        conditions.chain(self.observe.iter().flatten().map(|source| code!(#source,))).collect()
    }

    pub fn observes(&self) -> bool {
        self.aborts_self || self.aborts_lower
    }

    /// What its observer evaluates.
    pub fn watched(&self) -> &Cond {
        self.instead.as_ref().unwrap_or(&self.gate)
    }
}

impl Call {
    pub fn uses(&self) -> TokenStream {
        let arguments = self.arguments.iter().map(Code::raw);
        code!(#(#arguments,)*)
    }

    pub fn keyword(&self) -> String {
        name_of(&self.name)
    }

    /// Whether the path is one name.
    pub fn is_bare(&self) -> bool {
        self.path.clone().into_iter().count() == 1
    }

    pub fn names_a_type(&self) -> bool {
        is_capitalised(&self.name)
    }
}

impl Let {
    pub fn uses(&self) -> TokenStream {
        let (value, more) = (self.value.raw(), self.more.as_ref().map(Cond::uses));
        code!(#value, #more)
    }
}

impl Cond {
    /// The user's expressions in it.
    pub fn uses(&self) -> TokenStream {
        let listed = |codes: &[&Code]| codes.iter().flat_map(|code| code.raw().into_iter().chain(code!(,))).collect();
        let uses = |operand: &Self| match operand {
            Self::Leaf(call) => call.uses(),
            Self::Key(key, KeyTest::Equals(other) | KeyTest::Greater(other)) => listed(&[key, other]),
            Self::Key(code, KeyTest::Exists) | Self::Rust(code) => listed(&[code]),
            Self::Let(test) => listed(&[&test.value]),
            Self::Not(_) | Self::All(_) | Self::Any(_) => code!(),
        };
        self.operands().into_iter().map(uses).collect()
    }

    pub fn as_let(&self) -> Option<&Let> {
        if let Self::Let(test) = self { Some(test) } else { None }
    }

    /// The `#[condition]` functions that it calls.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.operands().into_iter().filter_map(|operand| if let Self::Leaf(call) = operand { Some(call) } else { None })
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// The leaves, key tests and plain expressions in it, in order.
    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Not(inner) => inner.operands(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::operands).collect(),
            Self::Let(test) => [self].into_iter().chain(test.more.iter().flat_map(Self::operands)).collect(),
            Self::Leaf(_) | Self::Key(..) | Self::Rust(_) => vec![self],
        }
    }
}
