//! What each node does with the bindings that it names, and when.

use super::{Holder, Layout};
use crate::ast::{Node, Order};
use crate::ir::{FieldId, NodeId};
use crate::kinds::Kind;
use crate::tokens::Code;
use crate::tokens::access::{Form, Mention, Reference, mentions_in};
use proc_macro2::{Ident, TokenStream};
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Use<'a> {
    pub node: NodeId,
    /// As the node writes it.
    pub name: Ident,
    /// Where it is declared. `None` after a `move` of what is no variable.
    pub variable: Option<(Holder<'a>, &'a Ident)>,
    pub access: Access,
    pub when: When,
    /// Which argument of the node it is in.
    pub argument: usize,
    /// Whether that argument is just a reference to it, which an async action would keep.
    pub is_lent: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Change,
    Move,
}

/// The latest that a node evaluates some code, while the run is at it.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    BeforeChildren,
    WhileChildrenRun,
    AfterChildren,
}

/// An `Option` in the state that variables live in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Store {
    Parameters,
    Field(FieldId),
}

#[derive(Default)]
pub(super) struct Uses<'a> {
    by_node: BTreeMap<NodeId, Vec<Use<'a>>>,
    by_store: BTreeMap<Store, Vec<Use<'a>>>,
}

impl Use<'_> {
    pub fn store(&self) -> Option<Store> {
        match self.variable?.0 {
            Holder::Parameters => Some(Store::Parameters),
            Holder::Field { field, .. } => Some(Store::Field(field)),
            Holder::Untyped(_) => None,
        }
    }

    pub fn is_of_mutable(&self) -> bool {
        matches!(self.variable, Some((Holder::Field { pattern, .. }, variable)) if pattern.mutable.contains(variable))
    }
}

impl<'a> Uses<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let mut uses = Self::default();
        for used in layout.ids().flat_map(|id| uses_of(layout, id)) {
            used.store().into_iter().for_each(|store| uses.by_store.entry(store).or_default().push(used.clone()));
            uses.by_node.entry(used.node).or_default().push(used);
        }
        uses
    }
}

impl<'a> Layout<'a> {
    pub fn uses_at(&self, id: NodeId) -> &[Use<'a>] {
        self.uses.by_node.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn uses_of(&self, store: Store) -> &[Use<'a>] {
        self.uses.by_store.get(&store).map_or(&[], Vec::as_slice)
    }

    /// Whether a binding's slot can be empty while the nodes that see it run.
    pub fn may_be_away(&self, field: FieldId) -> bool {
        self.uses_of(Store::Field(field)).iter().any(|used| used.access != Access::Read)
    }

    pub fn is_ever_moved(&self, field: FieldId) -> bool {
        self.uses_of(Store::Field(field)).iter().any(|used| used.access == Access::Move)
    }
}

fn uses_of<'a>(layout: &Layout<'a>, id: NodeId) -> Vec<Use<'a>> {
    let (node, mut uses) = (layout[id].node, Vec::new());
    let is_rust = matches!(node.kind, Kind::Inline(_) | Kind::Value(_));
    for (argument, (code, when)) in evaluated(node).into_iter().enumerate() {
        let reference = Reference::of(&code.clone().into_iter().collect::<Vec<_>>());
        let is_lent = reference.is_some() && matches!(node.kind, Kind::Leaf(_));
        for Mention { name, form, .. } in mentions_in(code) {
            let variable = layout.resolve(id, &name, matches!(node.kind, Kind::Sequence { .. }));
            let mut used = Use { node: id, name, variable, access: Access::Read, when, argument, is_lent };
            used.access = match form {
                Form::Moved => Access::Move,
                _ if variable.is_none() => continue,
                Form::Changed if reference.is_some() => Access::Change,
                // Of a variable that is not `mut`, it is rustc's business: the code may have declared its own.
                Form::Changed if used.is_of_mutable() && (is_rust || node.kind.call().is_some()) => Access::Change,
                Form::Method if used.is_of_mutable() && is_rust => Access::Change,
                Form::Plain | Form::Method | Form::Changed => Access::Read,
            };
            uses.push(used);
        }
    }
    uses
}

/// A node's code, with a call's arguments one by one.
fn evaluated(node: &Node) -> Vec<(TokenStream, When)> {
    let repeated = |is_repeated| if is_repeated { When::WhileChildrenRun } else { When::BeforeChildren };
    let each = |codes: &[Code], when| codes.iter().map(|code| (code.raw(), when)).collect::<Vec<_>>();
    match &node.kind {
        Kind::Leaf(call) | Kind::Subtree(call) => each(&call.arguments, When::BeforeChildren),
        Kind::Control(call) => each(&call.arguments, When::WhileChildrenRun),
        Kind::Guard(guard) => {
            let periods = guard.polling_rate.iter().chain(&guard.retry_after);
            let mut all = each(guard.on_child_complete.as_slice(), When::AfterChildren);
            all.extend(periods.map(|period| (period.raw(), When::BeforeChildren)));
            let when = if guard.aborts_lower && !guard.aborts_self {
                When::AfterChildren
            } else {
                repeated(guard.aborts_self)
            };
            all.push((guard.uses(), when));
            all
        }
        Kind::Decision(cond) => vec![(cond.uses(), When::BeforeChildren)],
        Kind::Sequence { yields, .. } => each(yields.as_slice(), When::AfterChildren),
        Kind::Finally(_) => vec![(node.uses(), When::AfterChildren)],
        Kind::Switch { reactive, .. } | Kind::Selector(Order::Utility(reactive)) => {
            vec![(node.uses(), repeated(reactive.is_some()))]
        }
        Kind::Invalid(_) | Kind::Script => Vec::new(),
        _ => vec![(node.uses(), When::BeforeChildren)],
    }
}
