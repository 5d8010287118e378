//! The user's Rust, as tokens.
//!
//! Expressions are never parsed: rustc words their errors best, and an editor can complete `cx.`
//! only if the unfinished tokens reach the output.

pub mod access;
mod code;
pub mod durations;
mod receivers;

pub use code::Code;

use proc_macro2::{Delimiter, Group, Ident, LineColumn, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::BTreeSet;

pub fn contents(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

/// Looks through the invisible group that `macro_rules!` puts around a fragment.
pub fn unwrapped(tokens: &[TokenTree]) -> Vec<TokenTree> {
    match tokens {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => unwrapped(&contents(group)),
        _ => tokens.to_vec(),
    }
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// Whether `tokens` starts with an operator of several characters, such as `=>`.
pub fn starts_with(tokens: &[TokenTree], operator: &str) -> bool {
    operator.chars().enumerate().all(|(index, character)| {
        matches!(tokens.get(index), Some(TokenTree::Punct(punct))
            if punct.as_char() == character && (index + 1 == operator.len() || punct.spacing() == Spacing::Joint))
    })
}

pub fn name_of(ident: &Ident) -> String {
    ident.to_string().trim_start_matches("r#").to_owned()
}

pub fn is_capitalised(ident: &Ident) -> bool {
    name_of(ident).trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Splits expressions at an operator, except inside generic arguments and closure parameters.
pub fn split<'a>(tokens: &'a [TokenTree], operator: &str) -> Vec<&'a [TokenTree]> {
    let (mut pieces, mut rest) = (Vec::new(), tokens);
    while let Some(at) = find(rest, &[operator]) {
        pieces.push(&rest[..at]);
        rest = &rest[at + operator.len()..];
    }
    pieces.push(rest);
    pieces
}

/// The parts of `name = value`.
pub fn named(item: &[TokenTree]) -> Option<(&Ident, &[TokenTree])> {
    match item {
        [TokenTree::Ident(name), equals, value @ ..] if is_punct(equals, '=') && !starts_with(&item[1..], "==") => {
            Some((name, value))
        }
        _ => None,
    }
}

/// The items of a list, which may end with a comma.
pub fn list(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut items = split(tokens, ",");
    items.pop_if(|last| last.is_empty());
    items
}

/// The index of the first of these operators that is at the top level of an expression.
pub fn find(tokens: &[TokenTree], operators: &[&str]) -> Option<usize> {
    let (mut angles, mut after_operand, mut in_type, mut index) = (0_usize, false, false, 0);
    while let Some(token) = tokens.get(index) {
        let rest = &tokens[index..];
        let separates = |operator: &&str| {
            starts_with(rest, operator) && (*operator == ";" || angles == 0 && (after_operand || *operator == ","))
        };
        if operators.iter().any(separates) {
            return Some(index);
        }
        let pair = ["->", "=>", "&&", "||"].iter().any(|pair| starts_with(rest, pair))
            || angles == 0 && after_operand && !in_type && starts_with(rest, "<<");
        match token {
            _ if pair => index += 1,
            TokenTree::Punct(punct) => match punct.as_char() {
                '<' if angles > 0 || !after_operand || in_type => angles += 1,
                '>' if angles > 0 => {
                    angles -= 1;
                    (after_operand, index) = (true, index + 1);
                    continue;
                }
                '|' if !after_operand => {
                    index += rest[1..].iter().position(|token| is_punct(token, '|')).map_or(0, |end| end + 1)
                }
                ':' | '&' | '\'' => {}
                _ => in_type &= angles > 0,
            },
            _ => in_type |= is_word(token, "as"),
        }
        in_type &= !pair || angles > 0;
        after_operand = match token {
            TokenTree::Punct(punct) => punct.as_char() == '?',
            _ => !["move", "return", "in"].iter().any(|word| is_word(token, word)),
        };
        index += 1;
    }
    None
}

/// The variables that the tokens may name, those in format strings included.
pub fn mentions(tokens: TokenStream) -> BTreeSet<String> {
    fn collect(tokens: TokenStream, names: &mut BTreeSet<String>) {
        let mut dots = 0;
        for token in tokens {
            match &token {
                TokenTree::Ident(ident) if dots != 1 => drop(names.insert(name_of(ident))),
                TokenTree::Group(group) => collect(group.stream(), names),
                TokenTree::Literal(literal) => {
                    let text = literal.to_string();
                    let holes = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
                    let words = holes.flat_map(|hole| hole.split(|c: char| !c.is_alphanumeric() && c != '_'));
                    names.extend(words.map(str::to_owned));
                }
                _ => {}
            }
            dots = if is_punct(&token, '.') { dots + 1 } else { 0 };
        }
    }
    let mut names = BTreeSet::new();
    collect(tokens, &mut names);
    names
}

/// The tokens on one line, spaced as the user spaced them.
pub fn text(tokens: impl ToTokens) -> String {
    fn write(tokens: TokenStream, out: &mut String, end: &mut Option<LineColumn>) {
        for token in tokens {
            let TokenTree::Group(group) = &token else {
                put(&token.to_string(), token.span(), out, end);
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis => ("(", ")"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::None => ("", ""),
            };
            put(open, group.span_open(), out, end);
            write(group.stream(), out, end);
            put(close, group.span_close(), out, end);
        }
    }
    fn put(piece: &str, span: Span, out: &mut String, end: &mut Option<LineColumn>) {
        if piece.is_empty() {
            return;
        }
        // A lifetime is two tokens with one span.
        let is_in_lifetime = out.ends_with('\'') && *end == Some(span.end());
        let hugs = is_in_lifetime || out.ends_with(['(', '[', '.']) || matches!(piece, ")" | "]" | "," | ".");
        if end.replace(span.end()).is_some_and(|end| end != span.start()) && !hugs {
            out.push(' ');
        }
        out.push_str(piece);
    }
    let mut out = String::new();
    write(tokens.into_token_stream(), &mut out, &mut None);
    out
}

/// The first group that is nested deeper than `limit`. It does not recurse, so that others safely can.
pub fn too_deep(tokens: &TokenStream, limit: usize) -> Option<Span> {
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) if open.len() > limit => return Some(group.span_open()),
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    None
}

/// The text of the doc comments among `attributes`.
pub fn docs(attributes: &[syn::Attribute]) -> String {
    let lines =
        attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| match &attribute
            .meta
            .require_name_value()
            .ok()?
            .value
        {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        });
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect::<Vec<_>>().join("\n")
}
