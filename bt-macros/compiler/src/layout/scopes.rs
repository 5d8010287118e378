//! Which bindings each node sees.

use super::Layout;
use crate::ast::{Pattern, Repeat};
use crate::ir::{FieldId, NodeId, Part, Query, Test};
use crate::kinds::Kind;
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
}

impl<'a> Scopes<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let variables = layout.tree.parameters.iter().map(|parameter| &parameter.name).collect();
        let parameters = (Bound { holder: Holder::Parameters, variables }, None);
        let mut scopes = Self { bounds: vec![parameters], innermost: vec![0; layout.ids().len()] };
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

    /// The bindings that a node's `code` names, outermost first, each with the variables that it names.
    pub fn named(&self, id: NodeId, code: &TokenStream) -> Vec<Bound<'a>> {
        let Scopes { bounds, innermost } = &self.scopes;
        let (names, mut seen) = (mentions(code.clone()), BTreeSet::new());
        let visible = std::iter::successors(Some(innermost[id.0]), |&index| bounds[index].1);
        let mut named = Vec::new();
        for Bound { holder, variables } in visible.map(|index| &bounds[index].0) {
            let is_named = |variable: &&Ident| names.contains(&name_of(variable)) && seen.insert(identity(variable));
            let variables: Vec<_> = variables.iter().copied().filter(is_named).collect();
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
