//! Tokens to [`crate::ast`]. After a mistake it reports the fix, puts in what was likely meant, and goes on.

mod arguments;
mod builtins;
mod condition;
mod guard;
mod header;
mod node;
mod options;
mod pattern;
mod recovery;
mod signature;
mod spelling;

pub use arguments::Arguments;
pub use builtins::is_built_in;
pub use condition::KEY_TESTS;
pub use node::path;
pub(crate) use options::Reader;
pub use spelling::meant_built_in;

use crate::ast::Tree;
use crate::diagnostics::Errors;
use crate::editor::Mentions;
use crate::tokens::{self, is_punct, is_word};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::rc::Rc;

/// Per tree. Subtrees have allowances of their own.
pub const MAX_NODES: usize = 10_000;
pub const MAX_DEPTH: usize = 200;
/// How deep brackets may nest, which leaves room for expressions inside the deepest node.
const MAX_BRACKETS: usize = MAX_DEPTH + 64;

/// Each leaf's name is compared with this many others, to suggest one if it is unknown.
const MAX_SUGGESTIONS: usize = 200;

struct Parser<'a> {
    errors: &'a mut Errors,
    /// The names of the trees in this `bt!`.
    trees: Vec<String>,
    /// The variables in scope.
    variables: Vec<String>,
    /// The leaves named so far.
    leaves: BTreeSet<String>,
    mentions: Mentions,
    nodes: usize,
    depth: usize,
}

pub fn trees(input: TokenStream, errors: &mut Errors) -> Vec<Tree> {
    let tokens: Vec<_> = input.into_iter().collect();
    let names = tokens.windows(2).filter(|pair| is_word(&pair[0], "tree")).map(|pair| pair[1].to_string());
    let mut parser = Parser {
        errors,
        trees: names.collect(),
        variables: Vec::new(),
        leaves: BTreeSet::new(),
        mentions: Mentions::default(),
        nodes: 0,
        depth: 0,
    };
    let mut rest = Cursor(&tokens);
    let mut trees = Vec::new();
    while !rest.is_empty() {
        trees.extend(parser.tree(&mut rest));
        while rest.punct(';') || rest.punct(',') {}
    }
    let known_leaves: Rc<[_]> = parser.leaves.into_iter().take(MAX_SUGGESTIONS).collect();
    trees.iter_mut().for_each(|tree| tree.known_leaves = Rc::clone(&known_leaves));
    trees
}

/// The tokens that are still to be parsed.
struct Cursor<'a>(&'a [TokenTree]);

impl<'a> Cursor<'a> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn span(&self, at_end: Span) -> Span {
        self.0.first().map_or(at_end, TokenTree::span)
    }

    fn take(&mut self, count: usize) -> &'a [TokenTree] {
        let (taken, rest) = self.0.split_at(count.min(self.0.len()));
        self.0 = rest;
        taken
    }

    fn take_until(&mut self, stop: impl Fn(&TokenTree) -> bool) -> &'a [TokenTree] {
        self.take(self.0.iter().position(stop).unwrap_or(usize::MAX))
    }

    fn take_if(&mut self, wanted: impl FnOnce(&TokenTree) -> bool) -> Option<&'a TokenTree> {
        let first = self.0.first().filter(|first| wanted(first))?;
        self.take(1);
        Some(first)
    }

    fn punct(&mut self, character: char) -> bool {
        self.take_if(|token| is_punct(token, character)).is_some()
    }

    fn word(&mut self, word: &str) -> Option<Span> {
        self.take_if(|token| is_word(token, word)).map(TokenTree::span)
    }

    fn group(&mut self, delimiter: Delimiter) -> Option<Group> {
        match &tokens::unwrapped(self.0.get(..1)?)[..] {
            [TokenTree::Group(group)] if group.delimiter() == delimiter => {
                self.take(1);
                Some(group.clone())
            }
            _ => None,
        }
    }

    /// The bracketed part of each `#[..]`.
    fn attributes(&mut self) -> Vec<Group> {
        let mut attributes = Vec::new();
        while let [hash, TokenTree::Group(group), ..] = self.0
            && is_punct(hash, '#')
            && group.delimiter() == Delimiter::Bracket
        {
            attributes.push(group.clone());
            self.take(2);
        }
        attributes
    }
}

fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

fn is_braced(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

impl Parser<'_> {
    /// Parses a type. One with a mistake becomes a type that silences further errors.
    fn ty(&mut self, tokens: &[TokenTree], after: Span) -> syn::Type {
        let reported = match parse_bounded(tokens, <syn::Type as syn::parse::Parse>::parse) {
            Ok(ty) => return ty,
            Err(_) if tokens.is_empty() => self.errors.at(after, "expected a type after this"),
            Err(_) if is_too_intricate(tokens) => {
                self.errors.at(tokens[0].span(), "this type is too long: use a type alias")
            }
            Err(_) => self.errors.over(stream(tokens), "expected a type"),
        };
        reported.ty()
    }

    fn attribute(&mut self, group: &Group) -> Option<syn::Attribute> {
        let tokens = quote::quote_spanned!(group.span()=> # #group);
        let parsed = parse_bounded(&tokens.into_iter().collect::<Vec<_>>(), syn::Attribute::parse_outer);
        parsed.map_err(|error| self.errors.push(error)).ok()?.pop()
    }
}

fn is_lint_level(name: &str) -> bool {
    matches!(name, "allow" | "warn" | "deny" | "forbid" | "expect")
}

/// `expect` as `allow`. A lint level goes on several generated items, and most would not fulfil it.
pub fn repeatable(mut attribute: syn::Attribute) -> syn::Attribute {
    if let syn::Meta::List(list) = &mut attribute.meta
        && list.path.is_ident("expect")
    {
        list.path = ident!("allow").into();
    }
    attribute
}

/// Whether `syn` could overflow the stack on it. That recurses at each bracket and each prefix, such as `&` or `<`.
pub fn is_too_intricate(tokens: &[TokenTree]) -> bool {
    const MAX_NESTING: usize = 100;

    fn exceeds(tokens: &[TokenTree], outer: usize) -> bool {
        let (mut angles, mut run, mut after_minus) = (0_usize, 0, false);
        tokens.iter().any(|token| {
            let closes = is_punct(token, '>') && !after_minus;
            angles = (angles + usize::from(is_punct(token, '<'))).saturating_sub(closes.into());
            after_minus = is_punct(token, '-');
            // Lists, alternatives and statements are parsed in a loop.
            run = if angles == 0 && [',', '|', ';'].into_iter().any(|end| is_punct(token, end)) { 0 } else { run + 1 };
            let nesting = outer + angles.max(run / 2);
            nesting > MAX_NESTING
                || matches!(token, TokenTree::Group(group) if exceeds(&tokens::contents(group), nesting + 2))
        })
    }
    exceeds(tokens, 0)
}

fn parse_bounded<T>(tokens: &[TokenTree], parser: fn(syn::parse::ParseStream) -> syn::Result<T>) -> syn::Result<T> {
    if is_too_intricate(tokens) {
        return Err(syn::Error::new(tokens[0].span(), "this is too long or too deeply nested"));
    }
    syn::parse::Parser::parse2(parser, stream(tokens))
}
