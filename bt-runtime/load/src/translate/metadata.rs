//! The `NodeMetadata` that the compiled twin of a tree has.
//!
//! It is `'static`, and so never freed. For that reason it is made only once an error, a tracer or a script needs it.

use crate::intern;
use bt_compiler::ast::Tree;
use bt_compiler::ir::NodeId;
use bt_compiler::kinds::Category;
use bt_compiler::layout::Layout;
use bt_compiler::tokens::text;
use bt_core::machine::BLANK;
use bt_core::{Location, NodeKind, NodeMetadata, Parameter};
use std::sync::{Arc, OnceLock};

pub struct Metadata {
    file: String,
    parameters: &'static [Parameter],
    nodes: Vec<Written>,
    kept: OnceLock<Vec<&'static NodeMetadata>>,
}

/// The leaf or the tree that a node uses.
pub enum Definition {
    Listed(&'static NodeMetadata),
    Loaded(Arc<Metadata>),
}

struct Written {
    definition: Option<Definition>,
    kind: NodeKind,
    keyword: String,
    name: Option<String>,
    docs: String,
    arguments: String,
    attributes: Vec<(String, String)>,
    children: Vec<NodeId>,
    start: proc_macro2::LineColumn,
}

pub fn parameters(tree: &Tree) -> &'static [Parameter] {
    let parameters = tree.parameters.iter().map(|parameter| (text(&parameter.name), text(&parameter.ty)));
    intern::parameters(
        parameters.map(|(name, ty)| Parameter { name: intern::text(&name), ty: intern::text(&ty) }).collect(),
    )
}

impl Metadata {
    pub fn new(file: &str, layout: &Layout<'_>, definition: &dyn Fn(NodeId) -> Option<Definition>) -> Self {
        let written = |id| {
            let (entry, label) = (&layout[id], &layout[id].node.label);
            Written {
                definition: definition(id),
                kind: kind(entry.row.category),
                keyword: label.keyword.clone(),
                name: label.name.clone(),
                docs: label.docs.clone(),
                arguments: label.arguments.clone(),
                attributes: label.attributes.clone(),
                children: entry.children.clone(),
                start: entry.node.span.start(),
            }
        };
        let (parameters, nodes) = (parameters(layout.tree), layout.ids().map(written).collect());
        Self { file: file.to_owned(), parameters, nodes, kept: OnceLock::new() }
    }

    /// For a tree that is not finished.
    pub fn empty() -> Self {
        Self { file: String::new(), parameters: &[], nodes: Vec::new(), kept: OnceLock::new() }
    }

    /// That of the tree, without keeping anything.
    pub fn name(&self) -> &str {
        self.nodes[0].name.as_ref().unwrap_or(&self.nodes[0].keyword)
    }

    pub fn of(&self, node: u32) -> &'static NodeMetadata {
        self.kept.get_or_init(|| self.keep())[node as usize]
    }

    #[cold]
    fn keep(&self) -> Vec<&'static NodeMetadata> {
        let root =
            NodeMetadata { parameters: self.parameters, ..self.describe(intern::text(&self.file), NodeId::ROOT) };
        let mut kept = vec![&intern::nodes(vec![root])[0]; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.children.iter().zip(kept[index].children).for_each(|(child, metadata)| kept[child.0] = metadata);
        }
        kept
    }

    fn describe(&self, file: &'static str, id: NodeId) -> NodeMetadata {
        let Written { definition, kind, keyword, name, docs, arguments, attributes, children, start } =
            &self.nodes[id.0];
        let base = match definition {
            Some(Definition::Listed(metadata)) => **metadata,
            Some(Definition::Loaded(tree)) => *tree.of(0),
            None => NodeMetadata { name: intern::text(keyword), keyword: intern::text(keyword), kind: *kind, ..BLANK },
        };
        let or_base = |own: &str, base| if own.is_empty() { base } else { intern::text(own) };
        let children: Vec<_> = children.iter().map(|&child| self.describe(file, child)).collect();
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
}

fn kind(category: Category) -> NodeKind {
    macro_rules! same_name {
        ($($name:ident)*) => { match category { $(Category::$name => NodeKind::$name,)* } };
    }
    same_name!(Tree Action Condition Control Script Dynamic Composite Guard Decorator Loop)
}
