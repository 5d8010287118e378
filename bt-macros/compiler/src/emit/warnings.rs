//! Warnings for nodes that can never run.
//!
//! A macro cannot warn, so this writes a `return` and a statement after it, with the user's spans.
//! rustc's own `unreachable_code` lint does the rest, and can be allowed as usual.

use super::Emitter;
use crate::ast::Order;
use crate::ir::NodeId;
use crate::kinds::Kind;
use proc_macro2::TokenStream;
use quote::quote_spanned;

impl Emitter<'_, '_> {
    /// The `#[allow(..)]` and the like that hold at a node, outermost first.
    pub(super) fn lint_levels(&self, id: NodeId) -> TokenStream {
        let lints: Vec<_> = self.layout.outwards(id).flat_map(|id| self.layout[id].node.lints.iter().rev()).collect();
        lints.into_iter().rev().map(quote::ToTokens::to_token_stream).collect()
    }

    pub(super) fn warnings(&self) -> TokenStream {
        // After a mistake, the nodes may not be what the user meant.
        self.layout.ids().filter(|_| self.checked.is_sound).filter_map(|id| self.unreachable_child(id)).collect()
    }

    fn unreachable_child(&self, id: NodeId) -> Option<TokenStream> {
        let layout = self.layout;
        let blocks = |child| match layout[id].node.kind {
            Kind::Sequence { threshold: None, .. } => !layout[child].may.succeed,
            Kind::Selector(Order::Written | Order::Reactive) => !layout[child].may.fail,
            _ => false,
        };
        let &[blocker, blocked] = layout[id].children.windows(2).find(|pair| blocks(pair[0]))? else { return None };
        let lints = self.lint_levels(blocked);
        let stop = quote_spanned!(layout[blocker].node.span=> return;);
        let never = quote_spanned!(layout[blocked].node.span=> let () = (););
        Some(code!(#lints const _: fn() = || { #stop #never };))
    }
}
