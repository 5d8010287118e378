//! The `NodeMetadata` that the compiled twin of a tree has.

use crate::intern;
use bt_compiler::ast::{Label, Tree};
use bt_compiler::ir::NodeId;
use bt_compiler::kinds::Category;
use bt_compiler::layout::Layout;
use bt_compiler::tokens::text;
use bt_core::machine::BLANK;
use bt_core::{Location, NodeKind, NodeMetadata, Parameter};

/// That of the leaf or the tree that a node uses.
type Definition<'a> = &'a dyn Fn(NodeId) -> Option<&'static NodeMetadata>;

pub fn parameters(tree: &Tree) -> &'static [Parameter] {
    let parameters = tree.parameters.iter().map(|parameter| (text(&parameter.name), text(&parameter.ty)));
    intern::parameters(
        parameters.map(|(name, ty)| Parameter { name: intern::text(&name), ty: intern::text(&ty) }).collect(),
    )
}

pub fn of_each_node(file: &str, layout: &Layout<'_>, definition: Definition<'_>) -> Vec<&'static NodeMetadata> {
    let root = NodeMetadata {
        parameters: parameters(layout.tree),
        ..describe(intern::text(file), layout, NodeId::ROOT, definition)
    };
    let mut nodes = vec![&intern::nodes(vec![root])[0]; layout.ids().len()];
    for id in layout.ids() {
        layout[id].children.iter().zip(nodes[id.0].children).for_each(|(child, metadata)| nodes[child.0] = metadata);
    }
    nodes
}

fn describe(file: &'static str, layout: &Layout<'_>, id: NodeId, definition: Definition<'_>) -> NodeMetadata {
    let (entry, start) = (&layout[id], layout[id].node.span.start());
    let Label { keyword, name, docs, arguments, attributes, .. } = &entry.node.label;
    let base = definition(id).copied().unwrap_or_else(|| {
        let keyword = intern::text(keyword);
        NodeMetadata { name: keyword, keyword, kind: kind(entry.row.category), ..BLANK }
    });
    let or_base = |own: &str, base| if own.is_empty() { base } else { intern::text(own) };
    let children: Vec<_> = entry.children.iter().map(|&child| describe(file, layout, child, definition)).collect();
    NodeMetadata {
        name: name.as_ref().map_or(base.name, |name| intern::text(name)),
        docs: or_base(docs, base.docs),
        arguments: or_base(arguments, base.arguments),
        attributes: if attributes.is_empty() { base.attributes } else { intern::attributes(attributes) },
        children: if children.is_empty() { base.children } else { intern::nodes(children) },
        location: Location { file, line: start.line as u32, column: start.column as u32 + 1 },
        ..base
    }
}

fn kind(category: Category) -> NodeKind {
    macro_rules! same_name {
        ($($name:ident)*) => { match category { $(Category::$name => NodeKind::$name,)* } };
    }
    same_name!(Tree Action Condition Control Script Dynamic Composite Guard Decorator Loop)
}
