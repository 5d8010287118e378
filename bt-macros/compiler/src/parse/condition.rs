//! Conditions: leaves, key tests and plain Rust, joined by `!`, `&&` and `||`.

use super::{Parser, path};
use crate::ast::{Call, Cond, KeyTest, Let, Usage};
use crate::tokens::{self, Code, is_capitalised, is_punct, is_word, name_of};
use proc_macro2::{Delimiter, Ident, Span, TokenTree};

pub const KEY_TESTS: [&str; 3] = ["bb_key_exists", "bb_key_equals", "bb_key_greater"];

const PRIMITIVES: [&str; 17] = [
    "bool", "char", "str", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128",
    "usize",
];

impl Parser<'_> {
    pub(super) fn condition(&mut self, tokens: &[TokenTree], near: Span) -> Cond {
        let tokens = tokens::unwrapped(tokens);
        let first_keyword =
            tokens.iter().find(|token| ["if", "match", "let", "while"].iter().any(|word| is_word(token, word)));
        if let Some(keyword) = first_keyword.filter(|keyword| is_word(keyword, "let")) {
            let message = "a condition can have one `let`, at its start: put a further one in a `guard` of its own";
            return Cond::Rust(self.missing(keyword.span(), message));
        }
        // The `&&` in `if a && b { .. } else { .. }` is not ours to split at.
        if first_keyword.is_some() {
            return Cond::Rust(Code(tokens));
        }
        for (operator, join) in [("||", Cond::Any as fn(_) -> _), ("&&", Cond::All)] {
            let parts = tokens::split(&tokens, operator);
            if parts.len() > 1 {
                return join(
                    parts
                        .into_iter()
                        .map(|part| self.condition(part, tokens.last().map_or(near, TokenTree::span)))
                        .collect(),
                );
            }
        }
        let negations = tokens.iter().take_while(|token| is_punct(token, '!')).count();
        match self.operand(&tokens[negations..], near) {
            Some(operand) if negations % 2 == 1 => operand.negated(),
            Some(operand) => operand,
            None => Cond::Rust(Code(tokens)),
        }
    }

    /// `let pattern: Type = value && more`.
    pub(super) fn let_condition(&mut self, tokens: &[TokenTree]) -> Cond {
        let keyword = tokens[0].span();
        let equals = super::pattern::end_of_typed(tokens, |token| is_punct(token, '='));
        let Some(equals) = equals.filter(|equals| equals + 1 < tokens.len()) else {
            return Cond::Rust(self.missing(keyword, "expected `let pattern: Type = value`"));
        };
        let (mut binding, rest) = (self.binding(&tokens[1..equals], keyword), &tokens[equals + 1..]);
        if binding.ty.is_none() && !binding.pattern.variables.is_empty() {
            let pattern = tokens::text(&binding.pattern.written);
            let message = format!("the tree stores this value, so it needs its type: write `let {pattern}: Type = ..`");
            binding.ty = Some(self.errors.over(&binding.pattern.written, message).ty());
        }
        let end = tokens::find(rest, &["&&"]);
        let outer_variables = self.variables.len();
        self.variables.extend(binding.pattern.variables.iter().map(name_of));
        let more = end.map(|end| self.condition(&rest[end + 2..], rest[end].span()));
        self.variables.truncate(outer_variables);
        Cond::Let(Box::new(Let { binding, value: rest[..end.unwrap_or(rest.len())].into(), more }))
    }

    /// `None` if it is plain Rust.
    fn operand(&mut self, tokens: &[TokenTree], near: Span) -> Option<Cond> {
        match tokens {
            [] => return Some(Cond::Rust(self.missing(near, "expected a condition"))),
            [TokenTree::Group(group)] if matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::None) => {
                return Some(self.condition(&tokens::contents(group), group.span()));
            }
            [TokenTree::Group(path), TokenTree::Group(_)] if path.delimiter() == Delimiter::None => {
                return self.operand(&[&tokens::contents(path), &tokens[1..]].concat(), near);
            }
            [s, colon, TokenTree::Ident(name), ..] if is_word(s, "s") && is_punct(colon, ':') => {
                return Some(self.misplaced(&format!("`s:{name}` is a node"), name.span()));
            }
            _ => {}
        }
        let (mut call, length) = path(tokens)?;
        // Constants, constructors and associated functions cannot be leaves, and a variable hides one.
        let is_type = |name: &Ident| is_capitalised(name) || length > 1 && PRIMITIVES.iter().any(|ty| name == ty);
        let has_type = tokens[..length].iter().any(|token| matches!(token, TokenTree::Ident(name) if is_type(name)));
        if call.is_bare() && length + 1 >= tokens.len() && self.trees.contains(&call.keyword()) {
            return Some(self.misplaced(&format!("`{}` is a tree", call.name), call.name.span()));
        }
        if has_type && call.turbofish.is_empty() || call.is_bare() && self.variables.contains(&call.keyword()) {
            return None;
        }
        let parentheses = match &tokens[length..] {
            [] => None,
            [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => Some(group),
            _ => return None,
        };
        call.usage = Usage::Condition;
        Some(
            self.complete_call(call, parentheses)
                .map_or_else(|reported| Cond::Rust(reported.into()), |call| self.test(call)),
        )
    }

    /// Reports something that can only be run, and so cannot be tested.
    fn misplaced(&mut self, what: &str, span: Span) -> Cond {
        let message = format!("{what}, not a condition: put it in a `sequence` before the nodes that depend on it");
        Cond::Rust(self.missing(span, message))
    }

    fn test(&mut self, call: Call) -> Cond {
        let name = call.keyword();
        let message = match (name.as_str(), &call.arguments[..]) {
            _ if !call.is_bare() => return Cond::Leaf(call),
            ("bb_key_exists", [key]) => return Cond::Key(place(key), KeyTest::Exists),
            ("bb_key_equals", [key, value]) => return Cond::Key(place(key), KeyTest::Equals(value.clone())),
            ("bb_key_greater", [key, value]) => return Cond::Key(place(key), KeyTest::Greater(value.clone())),
            ("bb_key_exists", _) => "`bb_key_exists` takes one key: write `bb_key_exists(cx.key)`".to_owned(),
            ("bb_key_equals" | "bb_key_greater", _) => {
                format!("`{name}` takes a key and a value: write `{name}(cx.key, value)`")
            }
            _ if super::is_built_in(&name) => {
                format!("`{name}` is a node, not a condition: write a `#[condition]` call or a `bool` expression")
            }
            _ => return Cond::Leaf(call),
        };
        Cond::Rust(self.missing(call.name.span(), message))
    }
}

/// A key, without the `&` that people tend to write before it.
pub(super) fn place(key: &Code) -> Code {
    match &key.0[..] {
        [ampersand, rest @ ..] if is_punct(ampersand, '&') && !rest.is_empty() => rest.into(),
        _ => key.clone(),
    }
}
