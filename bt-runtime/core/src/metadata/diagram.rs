//! A tree as the source of a picture, for Mermaid and for Graphviz.

use super::{NodeKind, NodeMetadata};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

/// Graphviz does not wrap labels, so a line is broken at its first space past this column.
const DOT_COLUMNS: usize = 40;

/// The lowest defaults of Mermaid's `maxEdges` and `maxTextSize`. Only the page can raise them, and a chart cannot.
const MERMAID_EDGES: usize = 500;
const MERMAID_TEXT_SIZE: usize = 50_000;

impl NodeMetadata {
    /// A [Mermaid](https://mermaid.js.org) flowchart of the node and all inside it, subtrees included.
    ///
    /// By default Mermaid may refuse more than 500 edges or 50,000 characters. To stay within those, the deepest nodes of
    /// a larger tree are left out, and their parents say how many. [`Self::to_mermaid_within`] takes other limits.
    ///
    /// ```
    /// # use bt_runtime::prelude::*;
    /// bt! { tree Nap(cx: ()) { wait(5s) } }
    ///
    /// let chart = get_node_metadata!(Nap).to_mermaid();
    /// assert_eq!(chart, "flowchart TD\n  n0[[\"Nap\"]]\n  n1([\"wait<br>5s\"])\n  n0 --> n1\n");
    /// ```
    #[must_use]
    pub fn to_mermaid(&self) -> String {
        self.to_mermaid_within(MERMAID_EDGES, MERMAID_TEXT_SIZE)
    }

    /// [`Self::to_mermaid`] for a page that sets `maxEdges` and `maxTextSize`. With `usize::MAX`, nothing is left out.
    #[must_use]
    pub fn to_mermaid_within(&self, max_edges: usize, max_text_size: usize) -> String {
        let nodes: Vec<_> = self.preorder().collect();
        let mut depths = vec![0_usize; nodes.len()];
        for (id, (_, parent)) in nodes.iter().enumerate() {
            depths[id] = parent.map_or(0, |parent| depths[parent] + 1);
        }
        let mut by_depth: Vec<_> = (0..nodes.len()).collect();
        by_depth.sort_by_key(|&id| depths[id]);

        let chart = |edges: usize| Self::mermaid_chart(&nodes, &by_depth[edges + 1..]);
        let most = max_edges.min(nodes.len() - 1);
        Some(chart(most)).filter(|chart| chart.len() <= max_text_size).unwrap_or_else(|| {
            let fewer: Vec<_> = (1..most).collect();
            chart(fewer.partition_point(|&edges| chart(edges).len() <= max_text_size))
        })
    }

    /// `left_out` has the positions of the nodes that are only counted, parents before their children.
    fn mermaid_chart(nodes: &[(&Self, Option<usize>)], left_out: &[usize]) -> String {
        // How many nodes each stands for, beside itself.
        let mut folded = vec![Some(0_usize); nodes.len()];
        for &id in left_out.iter().rev() {
            if let (Some(inside), Some(parent)) = (folded[id].take(), nodes[id].1) {
                folded[parent] = folded[parent].map(|count| count + inside + 1);
            }
        }

        let mut chart = String::from("flowchart TD\n");
        for (id, &(node, parent)) in nodes.iter().enumerate() {
            let Some(folded) = folded[id] else { continue };
            let (open, close) = match node.kind {
                NodeKind::Tree | NodeKind::Dynamic => ("[[", "]]"),
                NodeKind::Guard | NodeKind::Condition => ("{{", "}}"),
                NodeKind::Composite | NodeKind::Control => ("[", "]"),
                NodeKind::Decorator | NodeKind::Loop => ("(", ")"),
                NodeKind::Action | NodeKind::Script => ("([", "])"),
            };
            let mut lines = node.lines(mermaid_text);
            lines.extend((folded > 0).then(|| format!("({folded} not shown)")));
            chart += &format!("  n{id}{open}\"{}\"{close}\n", lines.join("<br>"));
            chart.extend(parent.map(|parent| format!("  n{parent} --> n{id}\n")));
        }
        chart
    }

    /// A [Graphviz](https://graphviz.org) graph of the node and all inside it, subtrees included.
    /// Draw it with `dot -Tsvg`.
    #[must_use]
    pub fn to_dot(&self) -> String {
        let mut graph = String::from(concat!(
            "digraph {\n",
            "  graph [ordering=out, nodesep=0.2, ranksep=0.3]\n",
            "  node [fontname=\"Helvetica\", fontsize=11, color=\"#64748b\", height=0.35]\n",
            "  edge [color=\"#64748b\", arrowsize=0.6]\n",
        ));
        for (id, (node, parent)) in self.preorder().enumerate() {
            let (shape, style, fill) = match node.kind {
                NodeKind::Tree | NodeKind::Dynamic => ("box", "filled,bold", "#e2e8f0"),
                NodeKind::Guard | NodeKind::Condition => ("octagon", "filled", "#fef3c7"),
                NodeKind::Composite | NodeKind::Control => ("box", "filled", "#dbeafe"),
                NodeKind::Decorator | NodeKind::Loop => ("box", "filled,rounded", "#ede9fe"),
                NodeKind::Action | NodeKind::Script => ("box", "filled,rounded", "#dcfce7"),
            };
            let label = node.lines(dot_text).join("\\n");
            graph += &format!("  n{id} [label=\"{label}\", shape={shape}, style=\"{style}\", fillcolor=\"{fill}\"]\n");
            graph.extend(parent.map(|parent| format!("  n{parent} -> n{id}\n")));
        }
        graph + "}\n"
    }

    /// Each node, with the position of its parent in the same order.
    #[doc(hidden)]
    pub fn preorder(&self) -> impl Iterator<Item = (&Self, Option<usize>)> {
        let mut ahead = vec![(self, None)];
        (0..).map_while(move |id| {
            let (node, parent) = ahead.pop()?;
            ahead.extend(node.children.iter().rev().map(|child| (child, Some(id))));
            Some((node, parent))
        })
    }

    fn lines(&self, escape: fn(&str) -> String) -> Vec<String> {
        let details = self.details().map(|detail| detail.to_string());
        core::iter::once(self.title().to_string()).chain(details).map(|line| escape(&line)).collect()
    }
}

/// Mermaid finds Markdown, HTML, formulas, icons and directives even inside quotes, so all but a few
/// harmless characters become entities.
fn mermaid_text(line: &str) -> String {
    let mut text = String::new();
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let is_harmless = match c {
            '_' => before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric),
            // Mermaid takes any line with `direction TB` in it for a statement.
            ' ' => !before.is_empty() && !before.ends_with("direction"),
            '(' | ',' | '!' => true,
            // At the start of a line, these can make a list or a heading.
            ')' | '=' | '-' => before.contains(char::is_alphabetic),
            _ => c.is_alphanumeric(),
        };
        if is_harmless { text.push(c) } else { text += &format!("#{};", u32::from(c)) }
    }
    text
}

fn dot_text(line: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for c in line.chars() {
        column += 1;
        match c {
            '"' | '\\' => text.extend(['\\', c]),
            // Graphviz reads entities in plain labels too.
            '&' => text += "&amp;",
            ' ' if column > DOT_COLUMNS => {
                text += "\\n";
                column = 0;
            }
            _ => text.push(c),
        }
    }
    text
}
