//! Patterns, in `let`, `for_each` and `switch`.

use super::{Cursor, Parser, stream};
use crate::ast::{Arm, Binding, Node, Pattern};
use crate::kinds::Kind;
use crate::tokens::{self, Code, contents, is_capitalised, is_punct, is_word, name_of};
use proc_macro2::{Group, Ident, Span, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};

impl Parser<'_> {
    /// `pattern [: Type]`.
    pub(super) fn binding(&mut self, tokens: &[TokenTree], after: Span) -> Binding {
        let (pattern, ty) = self.typed(tokens);
        Binding { pattern: self.pattern(pattern, after), ty }
    }

    /// Splits `tokens: Type` at the colon.
    pub(super) fn typed<'t>(&mut self, tokens: &'t [TokenTree]) -> (&'t [TokenTree], Option<syn::Type>) {
        match type_colon(tokens) {
            Some(colon) => (&tokens[..colon], Some(self.ty(&tokens[colon + 1..], tokens[colon].span()))),
            None => (tokens, None),
        }
    }

    fn pattern(&mut self, tokens: &[TokenTree], after: Span) -> Pattern {
        let Ok(mut pattern) = super::parse_bounded(tokens, syn::Pat::parse_multi_with_leading_vert) else {
            self.errors.at(tokens.first().map_or(after, TokenTree::span), "expected a pattern, such as a name");
            return Pattern::wildcard();
        };
        let mut borrow = Borrow::default();
        borrow.visit_pat_mut(&mut pattern);
        let Borrow { variables, mutable } = borrow;
        Pattern { written: stream(tokens), by_reference: pattern.into_token_stream(), variables, mutable }
    }

    /// The arms of a `switch`.
    pub(super) fn arms(&mut self, braces: &Group) -> (Vec<Arm>, Vec<Node>) {
        let tokens = contents(braces);
        let mut rest = Cursor(&tokens);
        let (mut arms, mut nodes) = (Vec::new(), Vec::new());
        while !rest.is_empty() && self.nodes <= super::MAX_NODES {
            let attributes = rest.attributes();
            let span = rest.span(braces.span_close());
            let Some(arrow) = (0..rest.0.len()).find(|&index| tokens::starts_with(&rest.0[index..], "=>")) else {
                let reported = self.errors.at(span, "expected an arm: `pattern => node`");
                arms.push(Arm { pattern: Pattern::wildcard(), guard: None });
                nodes.push(Node::new(Kind::Invalid(reported), span, "", Vec::new()));
                break;
            };
            let written = rest.take(arrow);
            rest.take(2);
            let mut head = Cursor(written);
            let pattern = self.pattern(head.take_until(|token| is_word(token, "if")), span);
            let guard = head.word("if").map(|_| Code::from(head.0));
            let outer_variables = self.variables.len();
            self.variables.extend(pattern.variables.iter().map(name_of));
            let mut node = self.item(&mut rest, braces.span_close());
            self.variables.truncate(outer_variables);
            self.node_attributes(&attributes, &mut node);
            node.label.attributes.push(("case".to_owned(), tokens::text(stream(written))));
            arms.push(Arm { pattern, guard });
            nodes.push(node);
            while rest.punct(',') || rest.punct(';') {}
        }
        (arms, nodes)
    }
}

fn type_colon(tokens: &[TokenTree]) -> Option<usize> {
    let in_path = |index: usize| (index.saturating_sub(1)..=index).any(|at| tokens::starts_with(&tokens[at..], "::"));
    (0..tokens.len()).find(|&index| is_punct(&tokens[index], ':') && !in_path(index))
}

/// The first token that `ends` a pattern or an expression, and the `: Type` after it if it has one.
pub(super) fn end_of_typed(tokens: &[TokenTree], ends: impl Fn(&TokenTree) -> bool) -> Option<usize> {
    let is_end = |index: usize| ends(&tokens[index]) && !tokens::starts_with(&tokens[index.saturating_sub(2)..], "..=");
    let first = tokens::find(tokens, &[","]).unwrap_or(tokens.len());
    let untyped = (0..tokens.len())
        .filter(|&index| is_end(index))
        .find(|&index| !is_punct(&tokens[index], ',') || index == first);
    let Some(colon) = type_colon(&tokens[..untyped.unwrap_or(first)]) else { return untyped };
    let depths = super::signature::angle_depths(&tokens[colon..]);
    let end = (colon..).zip(depths).find(|&(index, depth)| depth == 0 && is_end(index));
    Some(end.map_or(tokens.len(), |(index, _)| index))
}

/// Makes a pattern bind by reference, and lists its variables.
#[derive(Default)]
struct Borrow {
    variables: Vec<Ident>,
    mutable: Vec<Ident>,
}

impl VisitMut for Borrow {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        // A capitalised name is a variant or a constant.
        if !is_capitalised(&pattern.ident) {
            self.mutable.extend(pattern.mutability.take().map(|_| pattern.ident.clone()));
            pattern.by_ref = Some(syn::Token![ref](Span::mixed_site()));
            if !self.variables.contains(&pattern.ident) {
                self.variables.push(pattern.ident.clone());
            }
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }
}
