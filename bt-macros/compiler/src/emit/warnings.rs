//! Warnings for nodes that can never run, and for options that do not do what they seem to.
//!
//! A macro cannot warn, so this writes code with the user's spans that trips one of rustc's own lints. It can be allowed as usual.

use super::Emitter;
use crate::ast::{Cond, KeyTest, Order};
use crate::ir::NodeId;
use crate::kinds::Kind;
use crate::reads;
use crate::tokens::Code;
use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

impl Emitter<'_, '_> {
    /// The `#[allow(..)]` and the like that hold at a node, outermost first.
    pub(super) fn lint_levels(&self, id: NodeId) -> TokenStream {
        let lints: Vec<_> = self.layout.outwards(id).flat_map(|id| self.layout[id].node.lints.iter().rev()).collect();
        lints.into_iter().rev().map(quote::ToTokens::to_token_stream).collect()
    }

    pub(super) fn warnings(&self) -> TokenStream {
        // After a mistake, the nodes may not be what the user meant.
        let ids = self.layout.ids().filter(|_| self.checked.is_sound);
        ids.flat_map(|id| [self.unreachable_child(id), self.no_lower_priority(id)]).flatten().collect()
    }

    fn no_lower_priority(&self, id: NodeId) -> Option<TokenStream> {
        let entry = &self.layout[id];
        let advice = match self.layout[entry.parent.filter(|_| entry.arms())?].node.kind {
            Kind::Selector(Order::Random) => "`random_selector`: to interrupt them, use `selector(reactive)`",
            Kind::Selector(Order::Utility(None)) => {
                "`utility_selector`: to interrupt them, write `utility_selector(reactive)`"
            }
            Kind::Selector(Order::Utility(Some(_))) => {
                "`utility_selector(reactive)`, which goes by their scores: remove it"
            }
            _ => return None,
        };
        let note = format!("it does not abort the other children of a {advice}");
        let (lints, name) = (self.lint_levels(id), Ident::new("lower_priority", entry.node.span));
        Some(code!(#lints const _: () = { #[deprecated = #note] const fn lower_priority() {} #name() };))
    }

    /// A statement for a site of this node, if it is a guard that trusts its list.
    pub(super) fn unobserved(&self, id: NodeId) -> Option<TokenStream> {
        let Kind::Guard(guard) = &self.layout[id].node.kind else { return None };
        let listed = guard.observe.as_ref().filter(|_| guard.polling_rate.is_none() && self.checked.is_sound)?;
        let (context, operands) = (&self.tree.context.name, guard.watched().operands());
        let (mut sources, mut read): (Vec<_>, Vec<&Code>) = (listed.iter().map(Code::raw).collect(), Vec::new());
        for operand in operands {
            match operand {
                Cond::Leaf(call) => read.extend(&call.arguments),
                Cond::Rust(test) => read.push(test),
                Cond::Let(test) => read.push(&test.value),
                Cond::Key(key, test) => {
                    sources.push(key.raw());
                    read.extend(if let KeyTest::Equals(other) | KeyTest::Greater(other) = test {
                        Some(other)
                    } else {
                        None
                    });
                }
                Cond::Not(_) | Cond::All(_) | Cond::Any(_) => {}
            }
        }
        let read = read.into_iter().map(Code::raw);
        reads::unobserved(&reads::reads(reads::parsed(&code!((#(#read,)*)))?, &[context]), &sources, &code!(#context))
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
