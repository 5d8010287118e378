//! Whatever the tree stores must have a type that it can name. Types flow up from the leaves.

use crate::diagnostics::{Errors, Reported};
use crate::ir::{NodeId, Ty};
use crate::kinds::{Kind, Shape};
use crate::layout::{Holder, Layout};
use crate::tokens;
use std::collections::BTreeMap;

pub fn binding_types<'a>(layout: &Layout<'a>, errors: &mut Errors) -> BTreeMap<NodeId, Ty<'a>> {
    let typed = |id| {
        let binding = layout[id].node.binding.as_ref()?;
        let ty = binding.ty.as_ref().map(Ty::Written).or_else(|| type_of(layout, id)).unwrap_or_else(|| {
            let pattern = tokens::text(&binding.pattern.written);
            let message =
                format!("the tree stores this value, and cannot tell its type: write `let {pattern}: Type = ..`");
            Ty::Invalid(errors.over(&binding.pattern.written, message))
        });
        Some((id, ty))
    };
    layout.ids().filter_map(typed).collect()
}

pub fn untyped_switches(layout: &Layout, errors: &mut Errors) -> BTreeMap<NodeId, Reported> {
    let is_untyped = |&id: &NodeId| matches!(layout[id].node.kind, Kind::Switch { ty: None, .. });
    let names_its_variables = |&switch: &NodeId| {
        layout.within(switch).skip(1).any(|id| {
            let is_own = |holder| matches!(holder, Holder::Untyped(owner) if owner == switch);
            layout.named(id, &layout[id].node.uses()).iter().any(|bound| is_own(bound.holder))
        })
    };
    let message = "the tree stores what a pattern binds, so it needs the type: write `switch(value: Type)`";
    let switches = layout.ids().filter(is_untyped).filter(names_its_variables);
    switches.map(|id| (id, errors.at(layout[id].node.span, message))).collect()
}

/// For a node whose value holds its children's: how many parts that has, and what to say if another type is wanted.
pub fn misshapen(layout: &Layout, id: NodeId) -> Option<(usize, String)> {
    let (entry, keyword) = (&layout[id], &layout[id].node.label.keyword);
    let parts = entry.children.iter().filter(|&&child| layout[child].node.binding.is_none()).count();
    let message = match entry.row.value {
        Shape::Tuple { .. } => format!(
            "this {keyword} gives a tuple of {parts}, a value for each child without `let`, but another type is wanted: \
             take the values with `let`, and end with `yield value`"
        ),
        Shape::Array => format!(
            "`{keyword}` gives `[value]`, but another type is wanted: write `let [value] = {keyword} {{ .. }}; yield value`"
        ),
        Shape::Optional => {
            "without `else`, a `decision` gives an `Option`, but another type is wanted: add `else { .. }`".to_owned()
        }
        Shape::Unit | Shape::Opaque | Shape::Called | Shape::Child | Shape::FirstChild => return None,
    };
    Some((parts, message))
}

/// The type of a node's value, if its leaves tell.
fn type_of<'a>(layout: &Layout<'a>, id: NodeId) -> Option<Ty<'a>> {
    let entry = &layout[id];
    if let Kind::Invalid(reported) = &entry.node.kind {
        return Some(Ty::Invalid(reported.clone()));
    }
    let optional = |ty| Ty::Optional(Box::new(ty));
    match entry.row.value {
        _ if !entry.may.succeed => Some(Ty::UNIT),
        Shape::Unit => Some(Ty::UNIT),
        Shape::Opaque => None,
        Shape::Called => entry.node.kind.call().map(Ty::ValueOf),
        Shape::Child => common_type(layout, &entry.children),
        Shape::FirstChild => type_of(layout, id.first_child()),
        Shape::Array => common_type(layout, &entry.children).map(|ty| Ty::Array(Box::new(ty))),
        Shape::Optional => match entry.children[..] {
            [then, otherwise] if !layout[then].may.succeed => type_of(layout, otherwise),
            _ => common_type(layout, &entry.children[..1]).map(optional),
        },
        Shape::Tuple { optional: is_optional } => {
            let parts = entry.children.iter().filter(|&&child| layout[child].node.binding.is_none());
            let parts =
                parts.map(|&child| type_of(layout, child).map(|ty| if is_optional { optional(ty) } else { ty }));
            parts.collect::<Option<_>>().map(Ty::Tuple)
        }
    }
}

/// The type of the first of these alternatives that has one. rustc checks that the rest agree.
fn common_type<'a>(layout: &Layout<'a>, alternatives: &[NodeId]) -> Option<Ty<'a>> {
    let mut candidates = alternatives.iter().filter(|&&id| layout[id].may.succeed).peekable();
    if candidates.peek().is_none() {
        return Some(Ty::UNIT);
    }
    candidates.find_map(|&id| type_of(layout, id))
}
