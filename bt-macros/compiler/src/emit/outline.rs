//! The outline in a tree's rustdoc. It reads like `NodeMetadata`'s, but cannot see into subtrees.

use super::Emitter;
use crate::ast::{Label, Node};
use crate::ir::NodeId;
use crate::kinds::Kind;
use proc_macro2::TokenStream;

const MAX_LINES: usize = 200;
const MAX_HEADING_CHARS: usize = 160;

impl Emitter<'_, '_> {
    /// The docs of the tree's `impl`. On the struct they would run on from the user's own Markdown,
    /// and would hide from `missing_docs` that there is none.
    pub(super) fn outline(&self) -> TokenStream {
        let mut lines: Vec<_> = self.layout.ids().take(MAX_LINES).map(|id| self.outline_line(id)).collect();
        if self.layout.ids().len() > MAX_LINES {
            lines.push(format!("… and {} more", self.layout.ids().len() - MAX_LINES));
        }
        let outline = lines.join("\n");
        let longest_fence_inside = outline.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_fence_inside.max(2) + 1);
        let docs = format!("The tree's nodes:\n\n{fence}text\n{outline}\n{fence}");
        code!(#[doc = #docs])
    }

    fn outline_line(&self, id: NodeId) -> String {
        let depth = self.layout.outwards(id).count() - 1;
        let mut line = "  ".repeat(depth);
        for (index, c) in heading(self.layout[id].node).chars().enumerate() {
            match c {
                _ if index == MAX_HEADING_CHARS => return line + "…",
                '"' | '\'' | '\\' => line.push(c),
                _ => line.extend(c.escape_debug()),
            }
        }
        line
    }
}

fn heading(node: &Node) -> String {
    let Label { keyword, name, arguments, attributes, .. } = &node.label;
    let is_script = matches!(node.kind, Kind::Script);
    let mut title = name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    let mut details: Vec<_> = (!arguments.is_empty()).then(|| arguments.clone()).into_iter().collect();
    for (name, text) in attributes {
        match name.as_str() {
            _ if matches!(node.kind, Kind::Root) => {}
            "let" if !is_script => title = format!("let {text} = {title}"),
            "case" if !is_script => title = format!("{text} => {title}"),
            _ if text.is_empty() => details.push(name.clone()),
            _ => details.push(format!("{name} = {text}")),
        }
    }
    let details = if details.is_empty() { String::new() } else { format!("({})", details.join(", ")) };
    format!("{title}{}{keyword}{details}", if is_script { "s:" } else { "" })
}
