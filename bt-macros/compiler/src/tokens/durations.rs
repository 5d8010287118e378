//! Literals with a unit of time, such as `250ms`.

use super::access::starts_with_move;
use super::contents;
use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use quote::ToTokens;

/// It also drops the keyword of each `move name`, since the code is given that variable by value.
pub(super) fn expand_durations(tokens: &[TokenTree], out: &mut TokenStream) {
    for (index, token) in tokens.iter().enumerate() {
        match token {
            _ if starts_with_move(&tokens[index..]) => {}
            TokenTree::Literal(literal) => match duration_nanos(literal) {
                Some(nanos) => {
                    let nanos = Literal::u64_unsuffixed(nanos);
                    out.extend(code_at!(literal.span()=> __rt::Duration::from_nanos(#nanos)));
                }
                None => token.to_tokens(out),
            },
            // A group is rebuilt only if it must be, since that loses the spans of its delimiters.
            TokenTree::Group(group) if needs_expanding(group) => {
                let mut inside = TokenStream::new();
                expand_durations(&contents(group), &mut inside);
                let mut rebuilt = Group::new(group.delimiter(), inside);
                rebuilt.set_span(group.span());
                rebuilt.to_tokens(out);
            }
            _ => token.to_tokens(out),
        }
    }
}

fn needs_expanding(group: &Group) -> bool {
    let tokens = contents(group);
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Literal(literal) => duration_nanos(literal).is_some(),
        TokenTree::Group(inner) => needs_expanding(inner),
        _ => starts_with_move(&tokens[index..]),
    })
}

pub const DURATION_UNITS: [(&str, u64); 6] = [
    ("ns", 1),
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", 1_000_000_000),
    ("min", 60_000_000_000),
    ("h", 3_600_000_000_000),
];

fn duration_unit(suffix: &str) -> Option<u64> {
    DURATION_UNITS.iter().find(|(unit, _)| *unit == suffix).map(|(_, nanos)| *nanos)
}

/// The length of a literal with a unit of time. One that is too long saturates.
pub fn duration_nanos(literal: &Literal) -> Option<u64> {
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Int(whole) => {
            Some(duration_unit(whole.suffix())?.saturating_mul(whole.base10_parse().unwrap_or(u64::MAX)))
        }
        syn::Lit::Float(fraction) => {
            Some((duration_unit(fraction.suffix())? as f64 * fraction.base10_parse::<f64>().ok()?).round() as u64)
        }
        _ => None,
    }
}
