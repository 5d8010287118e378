//! The borrow checker for bindings. rustc sees each node's code apart, so it cannot tell what runs when.

use super::repeats::Repeats;
use crate::ast::{Manner, Order};
use crate::diagnostics::{Errors, Reported};
use crate::ir::NodeId;
use crate::kinds::{Kind, Opens};
use crate::layout::{Access, Holder, Layout, Use, When};
use std::collections::BTreeMap;

/// Returns the nodes with a mistake. Each gets one error at most, and a binding gets one for each `move` or `&mut`.
pub fn refused_nodes(layout: &Layout, repeats: &mut Repeats, errors: &mut Errors) -> BTreeMap<NodeId, Reported> {
    let mut refused = BTreeMap::new();
    for taking in layout.ids().flat_map(|id| layout.uses_at(id)).filter(|used| used.access != Access::Read) {
        if refused.contains_key(&taking.node) {
            continue;
        }
        let others = taking.store().map(|store| layout.uses_of(store)).unwrap_or_default();
        let mut others = others.iter().filter(|other| !refused.contains_key(&other.node));
        let mistake = misplaced(layout, taking).or_else(|| repeats.check(layout, taking)).map(|text| (taking, text));
        let mistake = mistake.or_else(|| others.find_map(|other| conflict(layout, taking, other)));
        refused.extend(mistake.map(|(used, message)| (used.node, errors.at(used.name.span(), message))));
    }
    refused
}

/// Why this variable, or this node, allows no `move` or `&mut`.
fn misplaced(layout: &Layout, taking: &Use) -> Option<String> {
    let (name, node, is_move) = (&taking.name, layout[taking.node].node, taking.access == Access::Move);
    let (keyword, verb) = (&node.label.keyword, if is_move { "moved" } else { "changed" });
    Some(match (taking.variable, &node.kind) {
        (None, _) => format!("`move` gives away a binding, and `{name}` is none: remove the `move`"),
        (Some((Holder::Untyped(_), _)), _) => return None,
        (Some((Holder::Parameters, _)), _) => format!(
            "`{name}` is a parameter, which lasts as long as the tree and cannot be {verb}: bind a clone of it with `let`"
        ),
        _ if !is_move && !taking.is_of_mutable() => format!("`{name}` cannot be changed: declare it as `mut {name}`"),
        (_, Kind::Leaf(_) | Kind::Inline(_) | Kind::Value(_)) => return None,
        (_, Kind::Subtree(_)) if is_move => return None,
        (_, Kind::Subtree(_)) => format!("a subtree keeps its arguments, so it cannot borrow: write `move {name}`"),
        (_, Kind::Sequence { .. }) if is_move => {
            "`yield` moves its sequence's own bindings, and no others: remove the `move`".to_owned()
        }
        _ => format!("`{name}` cannot be {verb} by `{keyword}`: do that in an action, `action(..)` or `value(..)`"),
    })
}

/// How a use stands in time to one that takes the binding.
#[derive(Clone, Copy)]
enum Timing {
    Never,
    Later,
    /// It may be evaluated while that runs, for the sake of this node.
    Meanwhile(NodeId),
}

/// The use to blame, and why.
fn conflict<'u, 'a>(layout: &Layout, taking: &'u Use<'a>, other: &'u Use<'a>) -> Option<(&'u Use<'a>, String)> {
    let (name, taker) = (&taking.name, &layout[taking.node].node.label.keyword);
    let is_same = other.name == taking.name;
    let subject =
        if is_same { format!("`{name}`") } else { format!("`{}` is stored with `{name}`, which", other.name) };
    let apart = if is_same { "" } else { ", or give each a `let` of its own" };
    if other.node == taking.node {
        let clashes = match (taking.is_lent, other.is_lent) {
            _ if other.argument == taking.argument => false,
            (true, false) => other.access != Access::Read || is_same && other.argument > taking.argument,
            (_, is_lent) => is_lent,
        };
        let verb = if taking.access == Access::Move { "moved into" } else { "lent as `&mut` to" };
        let message =
            format!("{subject} is {verb} `{taker}` by another argument: bind what this one needs first{apart}");
        return clashes.then_some((other, message));
    }
    // Other code changes it within one call, which only a future's borrow can overlap.
    let is_held = taking.is_lent || other.is_lent;
    let message = match (taking.access, timing(layout, taking.node, other)) {
        (Access::Move, Timing::Later) => {
            format!("{subject} may have been moved into `{taker}` by now: lend it there with `&` or `&mut`{apart}")
        }
        (Access::Move, Timing::Meanwhile(id)) => {
            let keyword = &layout[id].node.label.keyword;
            format!(
                "{subject} is moved into `{taker}` while `{keyword}` may still evaluate this: lend it there with `&`{apart}"
            )
        }
        (Access::Change, Timing::Meanwhile(id)) if is_held => {
            let (keyword, verb) =
                (&layout[id].node.label.keyword, if taking.is_lent { "lent as `&mut` to" } else { "changed by" });
            format!(
                "{subject} is {verb} `{taker}` while `{keyword}` may run this too: use it in one node at a time{apart}"
            )
        }
        _ => return None,
    };
    Some((other, message))
}

fn timing(layout: &Layout, taker: NodeId, other: &Use) -> Timing {
    let contains = |outer: NodeId, inner: NodeId| (outer..layout[outer].end).contains(&inner);
    let Some(fork) = layout.outwards(other.node).find(|&id| contains(id, taker)) else { return Timing::Never };
    let branch_of = |id| layout[fork].children.iter().copied().find(|&child| contains(child, id));
    let (Some(taking_branch), Some(branch)) = (branch_of(taker), branch_of(other.node)) else {
        return match other.when {
            When::BeforeChildren => Timing::Never,
            When::WhileChildrenRun => Timing::Meanwhile(fork),
            When::AfterChildren => Timing::Later,
        };
    };
    let is_earlier = branch < taking_branch;
    let is_last = |child| layout[fork].children.last() == Some(&child);
    let is_armed = layout[other.node].arms() && other.when != When::BeforeChildren;
    match &layout[fork].node.kind {
        Kind::Parallel(_) | Kind::Control(_) | Kind::Script => Timing::Meanwhile(fork),
        Kind::Sequence { manner: Manner::Reactive, .. } if is_last(branch) || is_last(taking_branch) => {
            Timing::Meanwhile(fork)
        }
        Kind::Selector(Order::Written | Order::Reactive) if is_earlier && is_armed => Timing::Meanwhile(other.node),
        Kind::Selector(Order::Written)
            if is_earlier && !layout[branch].slots.is_empty() && is_gate(layout, branch, other) =>
        {
            Timing::Meanwhile(fork)
        }
        Kind::Selector(order @ (Order::Reactive | Order::Utility(Some(_))))
            if (is_earlier || !matches!(order, Order::Reactive)) && is_gate(layout, branch, other) =>
        {
            Timing::Meanwhile(fork)
        }
        Kind::Selector(Order::Random | Order::Utility(_)) => Timing::Later,
        Kind::Decision(_) | Kind::Switch { .. } | Kind::Invalid(_) => Timing::Never,
        _ if is_earlier => Timing::Never,
        _ => Timing::Later,
    }
}

/// Whether it is evaluated to learn if `branch` is open.
fn is_gate(layout: &Layout, branch: NodeId, used: &Use) -> bool {
    let is_test = |id: NodeId| matches!(layout[id].node.kind, Kind::Test(_));
    let leads = |(child, id): (NodeId, NodeId)| match layout[id].row.opens {
        Opens::Gate | Opens::Child | Opens::Inverted | Opens::AnyChild { .. } => true,
        Opens::InTurn => layout[id].children.iter().copied().take_while(|&earlier| earlier < child).all(is_test),
        Opens::Always | Opens::Leaf | Opens::Subtree => false,
    };
    let steps = layout.outwards(used.node).zip(layout.outwards(used.node).skip(1));
    matches!(layout[used.node].node.kind, Kind::Test(_) | Kind::Guard(_))
        && steps.take_while(|&(child, _)| child != branch).all(leads)
}
