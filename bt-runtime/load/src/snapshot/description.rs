//! What a loaded tree keeps of its text, for saves and for the next edit.

use super::Purpose;
use crate::expressions::{Pattern, Sources};
use crate::library::{Callee, CompiledSaving, Role as Called};
use crate::machine::code::Index;
use crate::types::Context;
use bt_compiler::ast::Manner as Written;
use bt_compiler::ir::{FieldId, NodeId, Part, Program};
use bt_compiler::kinds::Kind;
use bt_compiler::layout::Layout;
use bt_compiler::saved;
use bt_compiler::tokens::name_of;
use bt_core::NodeMetadata;
use bt_save::model::{Facet, Facets, Hidden, Manner, Node, Role};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub struct Description<C: Context> {
    pub nodes: Vec<Described<C>>,
    /// The fields that are saved.
    pub fields: BTreeMap<(u32, Facet), Part>,
    /// The first node of each region.
    pub firsts: Vec<NodeId>,
    pub parameters: Vec<String>,
    /// Those that its errors may name.
    pub leaves: Vec<&'static NodeMetadata>,
}

pub struct Described<C: Context> {
    /// In a save.
    pub role: Role,
    pub region: Index,
    pub callee: Option<Arc<Callee<C>>>,
    /// What its `Bound` has to match, by the position of the child that runs.
    pub patterns: Vec<Pattern>,
    pub retrigger: Option<Retrigger<C>>,
    /// The bindings that its observer or its clean-up names.
    pub names: Vec<(u32, Facet)>,
    saved: saved::Description,
    children: u32,
    facets: Facets,
    keyword: String,
    name: String,
    delivers: Option<(u32, Facet)>,
    may_succeed: bool,
    /// What tells it from others of its kind when it is not looked into: a keyword, a text and a shape.
    identity: Option<Box<[String; 3]>>,
}

/// The signals of a guard with `retrigger`.
pub struct Retrigger<C: Context> {
    pub sources: Arc<Sources<C>>,
    /// It runs while its region is at one of these.
    pub stops: Range<usize>,
}

/// The compiler cannot depend on the runtime, so each has its list. This does not build if they differ.
macro_rules! facets {
    ($($name:ident)* ; $($of_no_field:ident)*) => {
        fn facet(facet: saved::Facet) -> Facet {
            match facet { $(saved::Facet::$name => Facet::$name,)* }
        }

        const _: fn(Facet) = |($(Facet::$name)|* | $(Facet::$of_no_field)|*)| {};
    };
}

facets! {
    Deadline State Memory Value Bound Items Range Left Pause LongestPause Beat Failure LastValue Tally Order ReadyAt
    Period Armed Poll Retry Signalled Arguments LastTick Erred PassedOver Stage Halter HeldFailure Renewal;
    Running Next Kept Subtree Packed
}

fn role<C: Context>(role: saved::Role, threshold: usize, callee: Option<&Callee<C>>) -> Role {
    let manner = |written| match written {
        Written::Plain => Manner::Plain,
        Written::Reactive => Manner::Reactive,
        Written::Resume => Manner::Resume,
        Written::Uninterruptible => Manner::Uninterruptible,
    };
    let of_function = |role: Role| {
        callee.map_or(role, |callee| {
            role.of_function(callee.facts.can_run, matches!(&callee.role, Called::Leaf(leaf) if leaf.keeping.is_async))
        })
    };
    match role {
        saved::Role::Call if callee.is_some_and(|callee| matches!(callee.role, Called::Compiled(_, None))) => {
            Role::Unsavable("a compiled subtree that does not derive `Serialize` and `Deserialize`")
        }
        saved::Role::Call => Role::Call,
        saved::Role::Unsavable(what) => Role::Unsavable(what),
        saved::Role::Leaf => of_function(Role::Leaf),
        saved::Role::Control => of_function(Role::Control),
        saved::Role::Instant => Role::Instant,
        saved::Role::Root => Role::Root,
        saved::Role::Branch => Role::Branch,
        saved::Role::Switch => Role::Switch,
        saved::Role::Finally => Role::Finally,
        saved::Role::Try { has_undo, has_finally } => Role::Try { has_undo, has_finally },
        saved::Role::Sequence(written) => Role::Sequence { threshold, manner: manner(written) },
        saved::Role::Selector { returns } => Role::Selector { returns },
        saved::Role::Ranked { is_reactive } => Role::Ranked { is_reactive },
        saved::Role::Parallel { wait_all } => Role::Parallel { threshold, wait_all },
        saved::Role::Race => Role::Race,
        saved::Role::Loop { count } => Role::Loop { count },
    }
}

impl<C: Context> Description<C> {
    /// Without the patterns, the signals and the leaves.
    pub fn new(
        layout: &Layout<'_>,
        program: &Program<'_>,
        called: &[Option<Arc<Callee<C>>>],
        lingers: bool,
        renews: bool,
    ) -> Self {
        let firsts: Vec<_> = layout.regions().map(|region| region.first()).collect();
        let regions: BTreeMap<_, _> = layout.regions().zip(0..).collect();
        let place = |field: FieldId| Some((field.node.0 as u32, facet(saved::facet(layout, field)?)));
        let node = |id: NodeId| {
            let (entry, mut saved, callee) = (&layout[id], saved::describe(layout, program, id), called[id.0].clone());
            let threshold = entry.node.threshold().and_then(|written| written.integer()?.try_into().ok());
            let (keyword, is_script) = (entry.node.label.keyword.clone(), matches!(entry.node.kind, Kind::Script));
            let leaf = callee.as_deref().filter(|_| !is_script).and_then(Callee::as_leaf);
            let holds = |facet| match facet {
                Facet::State => leaf.is_some_and(|leaf| leaf.keeping.has_state && !leaf.keeping.is_async),
                Facet::Memory => leaf.is_some_and(|leaf| leaf.has_memory),
                Facet::Halter | Facet::HeldFailure | Facet::Stage => lingers,
                Facet::Renewal => renews,
                _ => true,
            };
            saved.halts &= lingers;
            saved.cleans_up |= leaf.is_some_and(|leaf| leaf.keeping.has_hooks);
            let identity = match callee.as_deref().map(|callee| &callee.role) {
                // A script's text is a literal, but another one cannot take over its state.
                _ if is_script => Some([(); 3].map(|()| saved.text.clone())),
                Some(Called::Compiled(..)) => {
                    Some([keyword.clone(), format!("{keyword} {}", saved.text), format!("{keyword} {}", saved.shape)])
                }
                _ => None,
            };
            Described {
                role: role(saved.role, threshold.unwrap_or(entry.children.len()), callee.as_deref()),
                region: regions[&entry.region],
                facets: saved
                    .facets
                    .iter()
                    .map(|&own| facet(own))
                    .fold(Facets::of(&[]), |all, own| all.with(own, holds(own))),
                children: entry.children.len() as u32,
                name: entry.node.label.name.clone().unwrap_or_default(),
                names: saved.names.iter().map(|&(holder, own)| (holder.0 as u32, facet(own))).collect(),
                delivers: saved.delivers.and_then(place),
                may_succeed: entry.may.succeed,
                identity: identity.map(Box::new),
                patterns: Vec::new(),
                retrigger: None,
                keyword,
                callee,
                saved,
            }
        };
        let fields = saved::fields(layout, program).into_iter();
        Self {
            nodes: layout.ids().map(node).collect(),
            fields: fields.map(|(field, own)| ((field.node.0 as u32, facet(own)), field.part)).collect(),
            parameters: layout.tree.parameters.iter().map(|parameter| name_of(&parameter.name)).collect(),
            leaves: Vec::new(),
            firsts,
        }
    }
}

impl<C: Context> Described<C> {
    /// How to save the compiled tree that it calls.
    pub fn saving(&self) -> Option<&CompiledSaving> {
        if let Called::Compiled(_, saving) = &self.callee.as_ref()?.role { saving.as_ref() } else { None }
    }

    pub(super) fn planned(&self, purpose: Purpose) -> Node<'_> {
        let (saved, callee) = (&self.saved, self.callee.as_deref());
        let is_compiled = callee.is_some_and(|callee| matches!(callee.role, Called::Compiled(..)));
        let is_hidden = matches!(self.role, Role::Unsavable(_)) || is_compiled && purpose == Purpose::Reloading;
        let traits = callee.map_or(bt_core::machine::Traits::NONE, |callee| callee.facts.traits);
        let (mut role, mut facets) = (self.role, self.facets.with(Facet::Memory, is_compiled && is_hidden));
        let (mut texts, mut cleans_up) = ([&self.keyword, &saved.text, &saved.shape], saved.cleans_up);
        if purpose == Purpose::Reloading && is_hidden {
            // It moves as it is, or the old tree halts it. A halt cannot reach its children without halting it too.
            (role, cleans_up) = if self.children == 0 { (Role::Leaf, false) } else { (Role::Control, true) };
            texts = self.identity.as_deref().map_or(texts, <[String; 3]>::each_ref);
            facets = facets.with(Facet::State, true);
        } else if purpose == Purpose::Reloading {
            // The future of an `on_halt` is in the state, even of a leaf that has none of its own.
            facets = facets.with(Facet::State, traits.lingers && traits.has_halt_hook);
        }
        let [keyword, text, shape] = texts;
        let mut node = Node::new(self.children, role, facets, keyword, &self.name, text, shape);
        node.moved_at = saved.moved_at.map(|mover| mover.map(|mover| mover.0 as u32));
        (node.names, node.delivers, node.may_succeed) = (&self.names, self.delivers, self.may_succeed);
        (node.polling_rate, node.always_arms, node.halts) = (saved.polling_rate, saved.always_arms, saved.halts);
        node.hidden = is_hidden.then_some(Hidden { arms: traits.arms, protects: traits.protects });
        node.cleans_up = cleans_up;
        node
    }
}
