//! A built-in node: its parentheses, its braces, and the clauses after them.

use super::{Arguments, Cursor, Parser, Reader, is_braced};
use crate::ast::{Node, Repeat};
use crate::kinds::{self, Children, Keyword, Kind};
use crate::tokens::{self, contents, is_punct, is_word, name_of};
use proc_macro2::{Delimiter, Group, Span, TokenTree};

impl Parser<'_> {
    pub(super) fn built_in(
        &mut self,
        (keyword, span): (&Keyword, Span),
        parentheses: Option<&Group>,
        braces: Option<&Group>,
        rest: &mut Cursor,
    ) -> Node {
        let name = keyword.name;
        let mut tokens = parentheses.map(contents).unwrap_or_default();
        tokens.pop_if(|last| is_punct(last, ','));
        let has_options = tokens::list(&tokens).into_iter().any(|item| tokens::named(item).is_some());
        if keyword.children != Children::None
            && !keyword.needs_arguments
            && !has_options
            && !tokens.is_empty()
            && braces.is_none()
        {
            let message = format!("children go in braces: write `{name} {{ .. }}`");
            return super::node::invalid(self.errors.at(span, message), span);
        }
        let arguments = Arguments::from_items(name, span, items(name, &tokens));
        let mut reader = Reader { parser: self, arguments, tokens: &tokens, span };
        let (mut kind, mut arguments) = ((keyword.read)(&mut reader), reader.arguments);
        arguments.finish(self.errors);
        let children = self.built_in_children(&mut kind, (keyword, span), braces, rest);
        if matches!(kind, Kind::Invalid(_)) {
            self.mentions.skipped(&tokens);
        }
        let mut node = Node::new(kind, span, name, children);
        node.label.arguments = arguments.text.join(", ");
        node.label.attributes = arguments.attributes;
        node.label.written = parentheses.map(Group::stream).unwrap_or_default();
        node
    }

    fn built_in_children(
        &mut self,
        kind: &mut Kind,
        (keyword, span): (&Keyword, Span),
        braces: Option<&Group>,
        rest: &mut Cursor,
    ) -> Vec<Node> {
        let name = keyword.name;
        let may_be_empty = keyword.children == Children::Many && name != "switch";
        let braces = match (keyword.children, braces) {
            (Children::None, None) => return Vec::new(),
            (Children::None, Some(braces)) => {
                let hint = if name == "condition" {
                    "to gate them, write `guard(..) { .. }`"
                } else {
                    "put `;` between nodes"
                };
                *kind =
                    Kind::Invalid(self.errors.at(braces.span_open(), format!("`{name}` takes no children: {hint}")));
                return self.block(braces).nodes;
            }
            (_, Some(braces)) if may_be_empty || !braces.stream().is_empty() => braces,
            (children, _) => {
                let what = if children == Children::Many { "children" } else { "a child" };
                *kind = Kind::Invalid(self.errors.at(span, format!("`{name}` needs {what}, in `{{ .. }}` after it")));
                return Vec::new();
            }
        };
        match kind {
            Kind::Sequence { threshold, yields, .. } => {
                let block = self.block(braces);
                if let (Some((span, _)), Some(_)) = (&block.yields, &threshold) {
                    self.errors.at(*span, "a sequence with a `success_threshold` cannot `yield`: remove one of them");
                    *threshold = None;
                }
                *yields = block.yields.map(|(_, value)| value);
                block.nodes
            }
            Kind::Switch { arms, .. } => {
                let nodes;
                (*arms, nodes) = self.arms(braces);
                nodes
            }
            Kind::Decision(_) => self.branches(kind, braces, rest),
            Kind::Try { has_undo, has_finally } => self.body_and_clauses([has_undo, has_finally], span, braces, rest),
            _ if keyword.children == Children::Many => self.children(name, braces),
            _ => vec![self.single_within(kind, braces)],
        }
    }

    fn branches(&mut self, decision: &Kind, braces: &Group, rest: &mut Cursor) -> Vec<Node> {
        let mut nodes = vec![self.single_within(decision, braces)];
        if let Some(keyword) = rest.word("else") {
            nodes.push(self.otherwise(rest, keyword));
        }
        nodes
    }

    /// Each level of nesting pays in stack for every `Node` that these functions name, so the clauses go straight to the heap.
    fn body_and_clauses(&mut self, has: [&mut bool; 2], span: Span, braces: &Group, rest: &mut Cursor) -> Vec<Node> {
        let (mut nodes, [has_undo, has_finally]) = (vec![self.single(braces)], has);
        *has_undo = self.clause("undo", rest, &mut nodes);
        *has_finally = self.clause("finally", rest, &mut nodes);
        let mut late = Vec::new();
        if self.clause("undo", rest, &mut late) {
            self.errors.at(late[0].span, "a `try` has one `undo`, before its `finally`: move this");
        } else if nodes.len() == 1 {
            self.errors.at(span, "`try` needs clean-up: add `undo { .. }` or `finally { .. }` after it");
        }
        nodes
    }

    /// The child of a node that may bind variables for it.
    fn single_within(&mut self, kind: &Kind, braces: &Group) -> Node {
        let pattern = match kind {
            Kind::Loop(Repeat::ForEach { item, .. }, _) => Some(&item.pattern),
            _ => kind.gate().and_then(|gate| Some(&gate.as_let()?.binding.pattern)),
        };
        let outer_variables = self.variables.len();
        self.variables.extend(pattern.iter().flat_map(|pattern| &pattern.variables).map(name_of));
        let child = self.single(braces);
        self.variables.truncate(outer_variables);
        child
    }

    fn otherwise(&mut self, rest: &mut Cursor, keyword: Span) -> Node {
        let mut node = match rest.group(Delimiter::Brace) {
            Some(braces) => self.single(&braces),
            None => Node { is_chained: true, ..self.node(rest, keyword) },
        };
        node.label.attributes.push(("case".to_owned(), "else".to_owned()));
        node
    }

    /// Adds `word { .. }` to `nodes`, if it comes next. With parentheses, `finally` is the next node.
    fn clause(&mut self, word: &str, rest: &mut Cursor, nodes: &mut Vec<Node>) -> bool {
        let [first, second, ..] = rest.0 else { return false };
        if !is_word(first, word) || !tokens::unwrapped(std::slice::from_ref(second)).iter().all(is_braced) {
            return false;
        }
        rest.take(1);
        let Some(braces) = rest.group(Delimiter::Brace) else { return false };
        let mut node = self.single(&braces);
        node.label.attributes.push(("case".to_owned(), word.to_owned()));
        nodes.push(node);
        true
    }
}

/// Splits a node's parentheses at the commas that are not part of a statement or a type.
fn items<'a>(keyword: &str, tokens: &'a [TokenTree]) -> Vec<&'a [TokenTree]> {
    let start = match keyword {
        "action" => return Vec::new(),
        "for_each" => tokens.iter().position(|token| is_word(token, "in")),
        "switch" => super::pattern::end_of_typed(tokens, |token| is_punct(token, ',')),
        _ if tokens.first().is_some_and(|first| is_word(first, "let")) => {
            super::pattern::end_of_typed(tokens, |token| is_punct(token, '='))
        }
        _ => None,
    };
    let start = start.unwrap_or(0);
    let mut items = tokens::list(&tokens[start..]);
    match items.first_mut() {
        Some(first) => *first = &tokens[..start + first.len()],
        None if start > 0 => items.push(tokens),
        None => {}
    }
    items
}

pub fn is_built_in(name: &str) -> bool {
    kinds::keyword(name).is_some()
}
