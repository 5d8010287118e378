//! The tree's `NodeMetadata`, as a constant.

use super::{Emitter, names};
use crate::ast::Label;
use crate::describe;
use crate::ir::NodeId;
use crate::kinds::Kind;
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    pub(super) fn metadata(&self) -> TokenStream {
        let mut scripts = TokenStream::new();
        let root = self.node_metadata(NodeId::ROOT, &mut scripts);
        code!(const __METADATA: __rt::NodeMetadata = #root; #scripts)
    }

    /// A scripted node's is a constant of its own, added to `scripts`, since its script is given it.
    fn node_metadata(&self, id: NodeId, scripts: &mut TokenStream) -> TokenStream {
        let node = self.layout[id].node;
        let Label { keyword, name, docs, arguments, attributes, .. } = &node.label;
        let mut fields = describe::location(node.span);
        // The use of a leaf or a tree starts from its definition.
        let base = match (&node.kind, node.kind.call().map(|call| self.alias(call))) {
            (Kind::Leaf(_) | Kind::Control(_), Some(alias)) => code!(*<#alias as __rt::Leaf>::METADATA),
            (Kind::Subtree(_), Some(alias)) => {
                code_at!(alias.span()=> *<<#alias as __rt::Compiled>::State as __rt::State>::METADATA)
            }
            _ => {
                let kind = names::variant("NodeKind", self.layout[id].row.category);
                fields.extend(code!(keyword: #keyword, kind: #kind,));
                fields.extend(name.is_none().then(|| code!(name: #keyword,)));
                code!(__rt::BLANK)
            }
        };
        fields.extend(name.as_ref().map(|name| code!(name: #name,)));
        fields.extend((!docs.is_empty()).then(|| code!(docs: #docs,)));
        fields.extend((!arguments.is_empty()).then(|| code!(arguments: #arguments,)));
        fields.extend((!attributes.is_empty()).then(|| describe::attributes(attributes)));
        if id == NodeId::ROOT {
            fields.extend(describe::parameters(
                self.tree.parameters.iter().map(|parameter| (&parameter.name, &parameter.ty)),
            ));
        }
        let children: Vec<_> =
            self.layout[id].children.iter().map(|&child| self.node_metadata(child, scripts)).collect();
        fields.extend((!children.is_empty()).then(|| code!(children: &[#(#children),*],)));

        let metadata = code!(__rt::NodeMetadata { #fields ..#base });
        if !matches!(node.kind, Kind::Script) {
            return metadata;
        }
        let name = names::script_metadata(id);
        scripts.extend(code!(const #name: __rt::NodeMetadata = #metadata;));
        code!(#name)
    }
}
