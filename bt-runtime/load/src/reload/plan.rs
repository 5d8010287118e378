//! Loaded trees as plans that can be matched.

use crate::library::{Callee, Role as Called};
use crate::machine::Code;
use crate::machine::code::Index;
use crate::machine::store::{Location, NewSubtree};
use crate::types::Context;
use bt_compiler::ast::Manner as Written;
use bt_compiler::ir::{FieldId, NodeId, Part, Program};
use bt_compiler::kinds::Kind;
use bt_compiler::layout::Layout;
use bt_compiler::saved;
use bt_save::model::{Facet, Facets, Manner, Node, Plan, Role};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a tree keeps of its text for the next edit.
pub struct Description {
    pub nodes: Vec<Described>,
    pub fields: BTreeMap<(u32, Facet), FieldId>,
    /// The first node of each region.
    pub firsts: Vec<NodeId>,
}

pub struct Described {
    pub saved: saved::Description,
    pub role: Role,
    pub children: Vec<u32>,
    /// Whether only a halt of the nodes around it can run its clean-up, which may take several ticks.
    pub needs_stopping: bool,
    /// Whether it has a `State`. For a node that is no leaf, that only shows whether it goes on.
    pub is_followed: bool,
    facets: Facets,
    keyword: String,
    name: String,
    names: Vec<(u32, Facet)>,
    delivers: Option<(u32, Facet)>,
    may_succeed: bool,
}

fn facet(facet: saved::Facet) -> Facet {
    macro_rules! same {
        ($($name:ident)*) => { match facet { $(saved::Facet::$name => Facet::$name,)* } };
    }
    same! {
        Deadline State Memory Value Bound Items Range Left Pause LongestPause Beat Failure LastValue Tally Order ReadyAt
        Period Armed Poll Retry Signalled Arguments LastTick Erred PassedOver Stage Halter HeldFailure Renewal
    }
}

/// Futures, scripts and compiled subtrees move as they are, so each is a leaf or a control node here.
fn role<C: Context>(role: saved::Role, children: usize, threshold: usize, callee: Option<&Callee<C>>) -> Role {
    let manner = |written| match written {
        Written::Plain => Manner::Plain,
        Written::Reactive => Manner::Reactive,
        Written::Resume => Manner::Resume,
        Written::Uninterruptible => Manner::Uninterruptible,
    };
    match role {
        saved::Role::Call if callee.is_some_and(|callee| matches!(callee.role, Called::Loaded(_))) => Role::Call,
        saved::Role::Unsavable(_) if children > 0 => Role::Control,
        saved::Role::Leaf | saved::Role::Unsavable(_) | saved::Role::Call => Role::Leaf,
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
        saved::Role::Control => Role::Control,
        saved::Role::Loop { count } => Role::Loop { count },
    }
}

pub fn describe<C: Context>(
    layout: &Layout<'_>,
    program: &Program<'_>,
    called: &[Option<Arc<Callee<C>>>],
    lingers: bool,
) -> Description {
    let place = |field: FieldId| Some((field.node.0 as u32, facet(saved::facet(layout, field)?)));
    let node = |id: NodeId| {
        let (entry, mut saved) = (&layout[id], saved::describe(layout, program, id));
        let threshold = entry.node.threshold().and_then(|written| written.integer()?.try_into().ok());
        let role =
            role(saved.role, entry.children.len(), threshold.unwrap_or(entry.children.len()), called[id.0].as_deref());
        let callee = called[id.0].as_deref().filter(|_| role != Role::Call);
        let is_section = matches!(role, Role::Sequence { manner: Manner::Uninterruptible, .. });
        let is_slow = callee.is_some_and(|callee| callee.facts.traits.lingers || callee.facts.traits.protects);
        let needs_stopping = saved.cleans_up || is_section || is_slow;
        let is_followed = needs_stopping || callee.is_some();
        let has_memory = callee.is_some_and(|callee| !matches!(&callee.role, Called::Leaf(leaf) if !leaf.has_memory));
        let holds = |facet| match facet {
            Facet::State | Facet::Memory | Facet::Renewal => false,
            Facet::Halter | Facet::HeldFailure | Facet::Stage => lingers,
            _ => true,
        };
        let own = Facets::of(&[]).with(Facet::State, is_followed).with(Facet::Memory, has_memory);
        saved.halts &= lingers;
        // A script's text is a literal, but another one cannot take over its state.
        if matches!(entry.node.kind, Kind::Script) {
            saved.shape.clone_from(&saved.text);
        }
        Described {
            facets: saved.facets.iter().map(|&own| facet(own)).fold(own, |all, own| all.with(own, holds(own))),
            children: entry.children.iter().map(|child| child.0 as u32).collect(),
            keyword: entry.node.label.keyword.clone(),
            name: entry.node.label.name.clone().unwrap_or_default(),
            names: saved.names.iter().map(|&(holder, own)| (holder.0 as u32, facet(own))).collect(),
            delivers: saved.delivers.and_then(place),
            may_succeed: entry.may.succeed,
            saved,
            role,
            needs_stopping,
            is_followed,
        }
    };
    Description {
        nodes: layout.ids().map(node).collect(),
        fields: program.fields.keys().filter_map(|&field| Some((place(field)?, field))).collect(),
        firsts: layout.regions().map(|region| region.first()).collect(),
    }
}

impl Described {
    /// None has clean-up for the new tree to run, since the old one runs its own.
    fn planned(&self) -> Node<'_> {
        let Self { saved, role, facets, keyword, name, .. } = self;
        let mut node = Node::new(self.children.len() as u32, *role, *facets, keyword, name, &saved.text, &saved.shape);
        node.parameters = if facets.has(Facet::Arguments) { &["all"] } else { &[] };
        node.moved_at = saved.moved_at.map(|mover| mover.map(|mover| mover.0 as u32));
        (node.names, node.delivers, node.may_succeed) = (&self.names, self.delivers, self.may_succeed);
        (node.polling_rate, node.always_arms, node.halts) = (saved.polling_rate, saved.always_arms, saved.halts);
        node
    }
}

/// A tree, and the trees of its file that it calls, by their addresses.
pub struct Nodes<'p>(BTreeMap<usize, Vec<Node<'p>>>);

impl<'p> Nodes<'p> {
    pub fn of<C: Context>(root: &'p Code<C>) -> Self {
        let (mut all, mut open) = (BTreeMap::new(), vec![root]);
        while let Some(code) = open.pop() {
            all.entry(std::ptr::from_ref(code).addr()).or_insert_with(|| {
                open.extend(code.called.values().map(Arc::as_ref));
                code.description.nodes.iter().map(Described::planned).collect()
            });
        }
        Self(all)
    }
}

/// One call of a tree.
pub struct Site<'p, C: Context> {
    pub code: &'p Code<C>,
    /// The subtrees that lead to it from the outermost tree.
    pub path: Vec<Index>,
}

/// A tree with its subtrees written out.
pub struct Whole<'p, C: Context> {
    pub plan: Plan<'p>,
    pub sites: Vec<Site<'p, C>>,
}

impl<'p, C: Context> Whole<'p, C> {
    pub fn new(code: &'p Code<C>, nodes: &'p Nodes<'p>) -> Self {
        let called = |Site { code, path }: &Site<'p, C>, node: u32| {
            let Location::Subtree(index) = *code.location(node, Part::Subtree) else { bt_core::machine::corrupt() };
            let NewSubtree::Loaded(tree) = code.blueprint.subtrees[index] else { bt_core::machine::corrupt() };
            Site { code: &code.called[&tree], path: [path.as_slice(), &[index]].concat() }
        };
        let of = |site: &Site<'p, C>| nodes.0[&std::ptr::from_ref(site.code).addr()].as_slice();
        let (plan, sites) = Plan::new(Site { code, path: Vec::new() }, of, called);
        Self { plan, sites }
    }

    /// The call that a node of the plan is in, and its number there.
    pub fn locate(&self, node: u32) -> (&Site<'p, C>, u32) {
        let (site, local) = self.plan.local(node);
        (&self.sites[site as usize], local)
    }

    pub fn described(&self, node: u32) -> &'p Described {
        let (site, local) = self.locate(node);
        &site.code.description.nodes[local as usize]
    }
}

impl<C: Context> Code<C> {
    pub fn location(&self, node: u32, part: Part) -> &Location {
        self.blueprint
            .fields
            .get(&NodeId(node as usize).field(part))
            .map_or(&Location::Absent, |(location, _)| location)
    }
}
