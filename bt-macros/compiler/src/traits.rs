//! What a tree can do by its own nodes. The leaves and subtrees that it calls may add to that.

use crate::ast::{Manner, Order, Repeat};
use crate::ir::{Exit, NodeId, Op, Part, Program, Site, Usage};
use crate::kinds::{Kind, Regions, Stopping};
use crate::layout::Layout;

/// The runtime's `Traits` says what each means.
pub struct Own {
    pub arms: bool,
    pub is_random: bool,
    pub can_err: bool,
    pub lingers: bool,
    pub protects: bool,
    pub cleans_up: bool,
}

pub fn own(layout: &Layout, program: &Program) -> Own {
    let nodes = || layout.ids().map(|id| &layout[id]);
    let protects = nodes().any(|entry| entry.manner() == Some(Manner::Uninterruptible));
    let lingers = protects || nodes().any(|entry| matches!(entry.node.kind, Kind::Try { .. } | Kind::Dynamic { .. }));
    let can_err = nodes().any(|entry| match &entry.node.kind {
        Kind::Dynamic { .. } | Kind::Control(_) => true,
        Kind::Inline(rust) if !rust.is_statement() => true,
        Kind::Loop(Repeat::Times(count) | Repeat::Retry { attempts: count, .. }, _) if count.integer().is_none() => {
            true
        }
        _ => crate::reading::has_question_mark(&entry.node.uses()),
    });
    let is_computed = |site: &Site| matches!(site, Site::Float(_, value) if value.decimal().is_none());
    let can_err = can_err || program.sites.values().any(is_computed);
    let mut blocks = program.routines.values().flat_map(|routine| &routine.blocks);
    let is_random = program.fields.keys().any(|field| field.part == Part::LongestPause)
        || nodes().any(|entry| matches!(entry.node.kind, Kind::Selector(Order::Random)))
        || blocks.any(|block| {
            block.operations.iter().any(|operation| matches!(operation, Op::Draw | Op::Seed(_)))
                || matches!(block.exit, Exit::Try { usage: Usage::Rank { is_random: true, .. }, .. })
        });
    let arms = !layout[NodeId::ROOT].slots.is_empty();
    let cleans_up =
        nodes().any(|entry| entry.may.keep_place || matches!(entry.node.kind, Kind::Finally(_) | Kind::Try { .. }));
    Own { arms, is_random, can_err, lingers, protects, cleans_up }
}

/// Whether it can be left running at a node that calls nothing.
pub fn waits(layout: &Layout) -> bool {
    layout.ids().map(|id| &layout[id]).any(|entry| {
        let is_own_stop =
            entry.row.stop != Stopping::Never && (entry.row.regions == Regions::Shared || entry.children.is_empty());
        is_own_stop && entry.node.kind.call().is_none()
    })
}
