//! An expression or statements of the user's, and what can be told about them without parsing.

use super::durations::{duration_nanos, expand_durations};
use super::{contents, is_capitalised, is_punct, is_word, text, unwrapped};
use crate::diagnostics::{Errors, Reported};
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// A piece of the user's Rust. Writing it out expands duration literals such as `250ms`.
#[derive(Clone, Default)]
pub struct Code(pub Vec<TokenTree>);

impl Code {
    pub fn span(&self) -> Span {
        self.0.first().map_or_else(Span::call_site, TokenTree::span)
    }

    /// The tokens exactly as written.
    pub fn raw(&self) -> TokenStream {
        self.0.iter().cloned().collect()
    }

    pub fn text(&self) -> String {
        text(self.raw())
    }

    pub fn literal(&self) -> Option<syn::Lit> {
        match &unwrapped(&self.0)[..] {
            [TokenTree::Literal(literal)] => Some(syn::Lit::new(literal.clone())),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i128> {
        self.decimal()?.parse().ok()
    }

    /// A number as any language reads it: in base 10, with no `_` and no type. `None` if it has a unit.
    pub fn decimal(&self) -> Option<String> {
        if let [minus, digits] = &unwrapped(&self.0)[..] {
            return Self(vec![digits.clone()])
                .decimal()
                .filter(|_| is_punct(minus, '-'))
                .map(|text| format!("-{text}"));
        }
        let literal = self.literal()?;
        let digits = match &literal {
            syn::Lit::Int(number) => number.base10_digits(),
            syn::Lit::Float(number) => number.base10_digits(),
            _ => return None,
        };
        let width = literal.suffix().strip_prefix(['i', 'u', 'f']);
        let is_type = width.is_some_and(|width| width == "size" || width.parse::<u8>().is_ok());
        (literal.suffix().is_empty() || is_type).then(|| digits.to_owned())
    }

    pub fn word(&self) -> Option<Ident> {
        match &unwrapped(&self.0)[..] {
            [TokenTree::Ident(word)] => Some(word.clone()),
            _ => None,
        }
    }

    /// The contents, if it is one group with this delimiter.
    pub fn group(&self, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
        match &unwrapped(&self.0)[..] {
            [TokenTree::Group(group)] if group.delimiter() == delimiter => Some(contents(group)),
            _ => None,
        }
    }

    /// Its length, if it is a literal with a unit of time.
    pub fn duration_nanos(&self) -> Option<u64> {
        if let [TokenTree::Literal(literal)] = &unwrapped(&self.0)[..] { duration_nanos(literal) } else { None }
    }

    /// Its ends, if it is written `start..end` or `start..=end`.
    pub fn range(&self) -> Option<(Self, Self)> {
        let tokens = self.group(Delimiter::Parenthesis).unwrap_or_else(|| unwrapped(&self.0));
        let dots = super::find(&tokens, &[".."])?;
        let end = &tokens[dots + 2 + usize::from(super::starts_with(&tokens[dots..], "..="))..];
        (!end.is_empty()).then(|| (tokens[..dots].into(), end.into()))
    }

    /// Whether it has no value to read: it ends with `;`, or is a macro that never returns.
    pub fn is_statement(&self) -> bool {
        self.diverges() || self.0.last().is_some_and(|last| is_punct(last, ';'))
    }

    fn diverges(&self) -> bool {
        matches!(&self.0[..], [name, bang, _]
            if is_punct(bang, '!') && ["panic", "todo", "unreachable", "unimplemented"].iter().any(|word| is_word(name, word)))
    }

    fn dangling_operator(&self) -> Option<&TokenTree> {
        let last = self.0.last()?;
        let closes_generics = is_punct(last, '>') && self.0.iter().any(|token| is_punct(token, '<'));
        ("+-*/%^&|=<>!".chars().any(|operator| is_punct(last, operator)) && !closes_generics).then_some(last)
    }

    /// A call of it, be it a function or a closure.
    pub fn called_with(&self, arguments: &[TokenStream]) -> TokenStream {
        let is_closure = unwrapped(&self.0).first().is_some_and(|first| is_punct(first, '|') || is_word(first, "move"));
        let span = self.span();
        // Errors about the arguments should point at the function that does not take them.
        let arguments: Vec<_> =
            arguments.iter().map(|argument| crate::quoting::shown_at(span, argument.clone())).collect();
        match &arguments[..] {
            // A closure that is called directly would need its parameters' types written out.
            [only] if is_closure => code_at!(span=> __rt::apply(#only, #self)),
            [first, second] if is_closure => code_at!(span=> __rt::apply_two(#first, #second, #self)),
            _ => code_at!(span=> (#self)(#(#arguments),*)),
        }
    }

    /// Whether it calls something or indexes, so that its value or its success may depend on anything.
    /// A capitalised callee is a constructor.
    pub fn has_calls(&self) -> bool {
        fn search(tokens: &[TokenTree]) -> bool {
            tokens.iter().enumerate().any(|(index, token)| {
                let TokenTree::Group(group) = token else { return false };
                let applied = matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket);
                let calls = match tokens[..index].last() {
                    Some(TokenTree::Ident(name)) => {
                        applied && (group.delimiter() == Delimiter::Bracket || !is_capitalised(name))
                    }
                    Some(TokenTree::Punct(punct)) => matches!(punct.as_char(), '!' | '>'),
                    Some(_) => applied,
                    None => false,
                };
                calls || search(&contents(group))
            })
        }
        search(&self.0)
    }

    /// Whether it is `root.a.b`, which cannot fail and is the same wherever it is written.
    pub fn is_field_of(&self, root: &Ident) -> bool {
        let tokens = unwrapped(&self.0);
        let is_step =
            |token: &TokenTree| is_punct(token, '.') || matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        matches!(tokens.first(), Some(TokenTree::Ident(first)) if first == root) && tokens.iter().all(is_step)
    }
}

impl From<&[TokenTree]> for Code {
    fn from(tokens: &[TokenTree]) -> Self {
        Self(tokens.to_vec())
    }
}

impl From<Reported> for Code {
    fn from(reported: Reported) -> Self {
        Self(reported.into_token_stream().into_iter().collect())
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, out: &mut TokenStream) {
        if self.diverges() {
            // In a closure, `todo!()` does not make the code around it unreachable.
            let written = self.raw();
            return out.extend(code_at!(self.span()=> __rt::apply((), |()| #written)));
        }
        expand_durations(&self.0, out);
        // rustc would find the operand missing at a token of ours.
        if let Some(operator) = self.dangling_operator() {
            Errors::default().at(operator.span(), "expected an expression after this").to_tokens(out);
        }
    }
}
