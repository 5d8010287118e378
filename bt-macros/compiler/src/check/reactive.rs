//! A reactive sequence runs its earlier children again in each tick, so none of them may keep running.

use crate::ast::Manner;
use crate::diagnostics::Errors;
use crate::ir::NodeId;
use crate::kinds::{Regions, Stopping};
use crate::layout::Layout;

/// Follows the name of a node that breaks the rule.
pub const REGROUP: &str = "can keep running, but a reactive sequence runs every child but the last again in each tick: \
                           group it with the nodes after it, as the last child, in `sequence { .. }`";

/// Returns the calls of which only rustc can tell.
pub fn earlier_children_end_at_once(layout: &Layout, errors: &mut Errors) -> Vec<NodeId> {
    let (mut calls, mut checked_until) = (Vec::new(), NodeId::ROOT);
    for id in layout.ids().filter(|&id| layout[id].manner() == Some(Manner::Reactive)) {
        let Some(&last) = layout[id].children.last().filter(|_| id >= checked_until) else { continue };
        checked_until = last;
        let mut inner = id.first_child();
        while inner < last {
            let entry = &layout[inner];
            if entry.node.kind.call().is_some() {
                calls.push(inner);
            } else if entry.row.stop != Stopping::Never
                && (entry.row.regions == Regions::Shared || entry.children.is_empty())
            {
                // `action(..)` is nearly always a statement, so the fix is another.
                let message = match entry.node.label.keyword.as_str() {
                    "action" => "this could answer `Running`, which a reactive sequence allows only of its last child: end it with `;`".to_owned(),
                    name => format!("`{name}` {REGROUP}"),
                };
                errors.at(entry.node.span, message);
                inner = entry.end;
                continue;
            }
            inner = inner.first_child();
        }
    }
    calls
}
