//! A reactive sequence runs its earlier children again in each tick, so none of them may keep running.

use crate::ast::{Manner, Node};
use crate::diagnostics::Errors;
use crate::ir::NodeId;
use crate::kinds::{Kind, Regions, Stopping};
use crate::layout::Layout;

/// What to say of a node that breaks the rule.
pub fn regroup(node: &Node) -> String {
    let name = &node.label.keyword;
    // A subtree's constants cannot see the type of its inline Rust.
    let hint = if matches!(node.kind, Kind::Subtree(_)) {
        ". If it only seems to, end each `action(..)` in it with `;`"
    } else {
        ""
    };
    format!(
        "`{name}` can keep running, but a reactive sequence runs every child but the last again in each tick: \
         group it with the nodes after it, as the last child, in `sequence {{ .. }}`{hint}"
    )
}

/// Returns the nodes of which only rustc can tell.
pub fn earlier_children_end_at_once(layout: &Layout, errors: &mut Errors) -> Vec<NodeId> {
    let (mut calls, mut checked_until) = (Vec::new(), NodeId::ROOT);
    for id in layout.ids().filter(|&id| layout[id].manner() == Some(Manner::Reactive)) {
        let Some(&last) = layout[id].children.last().filter(|_| id >= checked_until) else { continue };
        checked_until = last;
        let mut inner = id.first_child();
        while inner < last {
            let entry = &layout[inner];
            let is_inline = matches!(&entry.node.kind, Kind::Inline(rust) if !rust.is_statement());
            if is_inline || entry.node.kind.call().is_some() {
                calls.push(inner);
            } else if entry.row.stop != Stopping::Never
                && (entry.row.regions == Regions::Shared || entry.children.is_empty())
            {
                errors.at(entry.node.span, regroup(entry.node));
                inner = entry.end;
                continue;
            }
            inner = inner.first_child();
        }
    }
    calls
}
