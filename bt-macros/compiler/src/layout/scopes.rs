//! Which bindings each node sees.

use super::Layout;
use crate::ast::{Pattern, Repeat};
use crate::ir::{FieldId, NodeId, Part, Query, Test};
use crate::kinds::Kind;
use crate::tokens::access::mentions_in;
use crate::tokens::{mentions, name_of};
use proc_macro2::{Ident, Span, TokenStream};
use std::collections::BTreeSet;

/// Some variables of one stored value.
#[derive(Clone)]
pub struct Bound<'a> {
    pub holder: Holder<'a>,
    pub variables: Vec<&'a Ident>,
}

#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Parameters,
    /// `owner` is the node whose end is the binding's end.
    Field {
        field: FieldId,
        pattern: &'a Pattern,
        owner: NodeId,
    },
    /// A `switch` that was given no type, and so stores nothing.
    Untyped(NodeId),
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// Each with the index of the one around it.
    bounds: Vec<(Bound<'a>, Option<usize>)>,
    /// The innermost binding that each node sees.
    innermost: Vec<usize>,
    /// The same after its last child, where a `yield` is.
    last: Vec<usize>,
}

impl<'a> Scopes<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let variables = layout.tree.parameters.iter().map(|parameter| &parameter.name).collect();
        let parameters = (Bound { holder: Holder::Parameters, variables }, None);
        let mut scopes = Self { bounds: vec![parameters], innermost: vec![0; layout.ids().len()], last: Vec::new() };
        layout.ids().for_each(|id| scopes.open_children(layout, id));
        scopes
    }

    fn open_children(&mut self, layout: &Layout<'a>, owner: NodeId) {
        let (mut current, kind) = (self.innermost[owner.0], &layout[owner].node.kind);
        for (index, &child) in layout[owner].children.iter().enumerate() {
            let (pattern, is_stored) = match kind {
                Kind::Switch { ty, arms, .. } => (Some(&arms[index].pattern), ty.is_some()),
                Kind::Loop(Repeat::ForEach { item, .. }, _) => (Some(&item.pattern), true),
                _ => (kind.gate().and_then(|gate| Some(&gate.as_let()?.binding.pattern)).filter(|_| index == 0), true),
            };
            self.innermost[child.0] = pattern.map_or(current, |pattern| {
                let stored = Holder::Field { field: owner.field(Part::Bound), pattern, owner };
                self.bind(if is_stored { stored } else { Holder::Untyped(owner) }, pattern, current)
            });
            if let Some(binding) = &layout[child].node.binding {
                let holder = Holder::Field { field: child.field(Part::Value), pattern: &binding.pattern, owner };
                current = self.bind(holder, &binding.pattern, current);
            }
        }
        self.last.push(current);
    }

    fn bind(&mut self, holder: Holder<'a>, pattern: &'a Pattern, outer: usize) -> usize {
        self.bounds.push((Bound { holder, variables: pattern.variables.iter().collect() }, Some(outer)));
        self.bounds.len() - 1
    }
}

impl<'a> Layout<'a> {
    /// Whether all the bindings that a node's code names are alive, if it names any.
    pub fn is_alive(&self, id: NodeId, code: &TokenStream) -> Option<Test> {
        let tests = self.named(id, code).into_iter().filter_map(|bound| match bound.holder {
            Holder::Parameters => Some(Test::HasParameters),
            Holder::Field { field, .. } => Some(field.is(Query::Full)),
            Holder::Untyped(_) => None,
        });
        Some(tests.collect::<Vec<_>>()).filter(|tests| !tests.is_empty()).map(Test::All)
    }

    fn visible(&self, id: NodeId, is_at_end: bool) -> impl Iterator<Item = &Bound<'a>> {
        let Scopes { bounds, innermost, last } = &self.scopes;
        let first = if is_at_end { last[id.0] } else { innermost[id.0] };
        std::iter::successors(Some(first), |&index| bounds[index].1).map(|index| &bounds[index].0)
    }

    /// The variable that a name in a node's code stands for.
    pub fn resolve(&self, id: NodeId, name: &Ident, is_at_end: bool) -> Option<(Holder<'a>, &'a Ident)> {
        let (text, visible) = (name_of(name), self.visible(id, is_at_end));
        let variables = visible.flat_map(|bound| bound.variables.iter().map(|&variable| (bound.holder, variable)));
        let namesakes = variables.filter(|(_, variable)| name_of(variable) == text);
        namesakes.min_by_key(|(_, variable)| identity(variable) != identity(name))
    }

    /// The bindings that a node's `code` names, outermost first, each with the variables that it names.
    pub fn named(&self, id: NodeId, code: &TokenStream) -> Vec<Bound<'a>> {
        let (names, mut seen) = (mentions(code.clone()), BTreeSet::new());
        let mut named = Vec::new();
        for Bound { holder, variables } in self.visible(id, false) {
            let is_named = |variable: &&Ident| names.contains(&name_of(variable)) && seen.insert(identity(variable));
            let mut variables: Vec<_> = variables.iter().copied().filter(is_named).collect();
            // A word that only looks like the variable must not make the code reach for an empty slot.
            if !variables.is_empty() && matches!(holder, Holder::Field { field, .. } if self.may_be_away(*field)) {
                let meant =
                    mentions_in(code.clone()).into_iter().filter_map(|mention| self.resolve(id, &mention.name, false));
                let meant: Vec<_> = meant.map(|(_, variable)| variable).collect();
                variables.retain(|&variable| meant.iter().any(|&meant| std::ptr::eq(meant, variable)));
            }
            if !variables.is_empty() {
                named.push(Bound { holder: *holder, variables });
            }
        }
        named.reverse();
        named
    }
}

/// Equal for two variables if one would hide the other. One that a `macro_rules!` declares does not hide its
/// caller's, and spans can be compared only as text.
fn identity(variable: &Ident) -> String {
    format!("{} {:?}", name_of(variable), variable.span().located_at(Span::call_site()))
}
