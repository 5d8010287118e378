//! The table of the tree's structure.

use super::{Emitter, facet};
use crate::emit::names::{self, node_number};
use crate::ir::NodeId;
use crate::kinds::Kind;
use crate::quoting::number;
use crate::saved::{self, Facet, Role};
use crate::tokens::name_of;
use proc_macro2::{Literal, TokenStream};

fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or(code!(__rt::None), |value| code!(__rt::Some(#value)))
}

impl Emitter<'_, '_> {
    pub(super) fn definition(&self) -> TokenStream {
        let nodes: Vec<_> = self.layout.ids().map(|id| self.planned(id)).collect();
        let calls = self.subtree_calls().map(|id| {
            let (node, subtree) = (node_number(id), super::access(&self.node_alias(id)));
            code!((#node, #subtree.definition))
        });
        let (calls, leaves): (Vec<_>, _) = (calls.collect(), self.aliases.borrow().leaves.clone());
        code! {
            static __DEFINITION: __rt::save::Definition = __rt::save::Definition {
                metadata: &__METADATA,
                nodes: &[#(#nodes),*],
                leaves: &[#(<#leaves as __rt::Leaf>::METADATA),*],
                calls: &[#(#calls),*],
                reading: __READING,
            };
        }
    }

    fn planned(&self, id: NodeId) -> TokenStream {
        let (entry, node) = (&self.layout[id], saved::describe(self.layout, self.program, id));
        let leaf = matches!(entry.node.kind, Kind::Leaf(_) | Kind::Control(_)).then(|| self.node_alias(id));
        let leaf = leaf.map(|leaf| code!(<#leaf as __rt::Leaf>));
        let (mut always, mut sometimes) = (Vec::new(), TokenStream::new());
        for &own in &node.facets {
            let condition = match own {
                Facet::State => code!(#leaf::HAS_STATE && !#leaf::IS_ASYNC),
                Facet::Memory => code!(__rt::size_of::<#leaf::Memory>() > 0),
                Facet::Halter | Facet::HeldFailure | Facet::Stage => code!(__LINGERS),
                Facet::Renewal => code!(__RENEWS),
                _ => {
                    always.push(facet(own));
                    continue;
                }
            };
            let own = facet(own);
            sometimes.extend(code!(.with(#own, #condition)));
        }
        let mut role = self.role(id, node.role);
        role.extend(leaf.as_ref().map(|leaf| code!(.of_function(#leaf::CAN_RUN, #leaf::IS_ASYNC))));

        let slot = |(holder, own): (NodeId, Facet)| {
            let (holder, own) = (node_number(holder), facet(own));
            code!((#holder, #own))
        };
        let (names, movers) = (node.names.into_iter().map(slot), node.moved_at.map(|id| optional(id.map(node_number))));
        let delivers = node.delivers.and_then(|field| Some(slot((field.node, saved::facet(self.layout, field)?))));
        let parameters = self.tree.parameters.iter().map(|parameter| name_of(&parameter.name));
        let settings = [
            (id == NodeId::ROOT).then(|| code!(parameters = &[#(#parameters),*])),
            (names.len() > 0).then(|| code!(names = &[#(#names),*])),
            delivers.map(|slot| code!(delivers = __rt::Some(#slot))),
            node.moved_at.iter().any(Option::is_some).then(|| code!(moved_at = [#(#movers),*])),
            Some(node.polling_rate).filter(|&nanos| nanos > 0).map(|nanos| code!(polling_rate = #nanos)),
            (!entry.may.succeed).then(|| code!(may_succeed = false)),
            node.always_arms.then(|| code!(always_arms = true)),
            node.cleans_up.then(|| code!(cleans_up = true)),
            leaf.map(|leaf| code!(cleans_up = #leaf::HAS_HOOKS)),
            node.halts.then(|| code!(halts = __LINGERS)),
        ];
        let (settings, children) = (settings.into_iter().flatten(), number(entry.children.len()));
        let (keyword, name) = (&entry.node.label.keyword, entry.node.label.name.as_deref().unwrap_or_default());
        let (facets, text, shape) = (code!(__rt::save::Facets::of(&[#(#always),*]) #sometimes), node.text, node.shape);
        code!({
            let __node = &mut __rt::save::Node::new(#children, __rt::save::Role::#role, #facets, #keyword, #name, #text, #shape);
            #(__node.#settings;)*
            *__node
        })
    }

    fn role(&self, id: NodeId, role: Role) -> TokenStream {
        let (constant, all) = (names::threshold(id), number(self.layout[id].children.len()));
        let threshold = if self.layout[id].node.threshold().is_some() { code!(#constant) } else { code!(#all) };
        match role {
            Role::Unsavable(what) => code!(Unsavable(#what)),
            Role::Try { has_undo, has_finally } => code!(Try { has_undo: #has_undo, has_finally: #has_finally }),
            Role::Sequence(manner) => {
                let manner = ident!("{manner:?}");
                code!(Sequence { threshold: #threshold, manner: __rt::save::Manner::#manner })
            }
            Role::Selector { returns } => code!(Selector { returns: #returns }),
            Role::Ranked { is_reactive } => code!(Ranked { is_reactive: #is_reactive }),
            Role::Parallel { wait_all } => code!(Parallel { threshold: #threshold, wait_all: #wait_all }),
            Role::Loop { count } => {
                let count = optional(count.map(Literal::u64_unsuffixed));
                code!(Loop { count: #count })
            }
            plain => {
                let name = ident!("{plain:?}");
                code!(#name)
            }
        }
    }
}
