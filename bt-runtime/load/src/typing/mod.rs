//! Does for a file's expressions, patterns and types what rustc does for a compiled tree's.
//!
//! It accepts a subset of Rust, and only what rustc would: whatever loads also compiles.

mod constructors;
mod coverage;
mod expressions;
mod operators;
mod patterns;
mod written;

pub use patterns::{Matcher, Variable};

use crate::expressions::{Expr, Kind};
use crate::types::{Shape, Ty, Types};
use bt_compiler::diagnostics::Errors;
use bt_compiler::parse::is_too_intricate;
use bt_compiler::tokens::Code;
use bt_compiler::tokens::access::{Form, Mention, mentions_in};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::BTreeMap;
use std::fmt::Display;

/// Chains of operators are parsed, checked and evaluated by recursion.
const MAX_TOKENS: usize = 1000;
const MAX_DEPTH: usize = 64;

/// A mistake that has been reported.
#[derive(Clone, Copy)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

pub struct Checker<'a> {
    pub types: Types,
    pub errors: &'a mut Errors,
    /// The context's type as `library!` writes it, and as Rust does.
    pub context_names: &'a [String; 2],
    pub context_shape: &'a Shape,
    /// What the tree calls its context.
    pub context: String,
    /// Those that the code being checked names.
    pub variables: BTreeMap<String, Checked<Typed>>,
    pub depth: usize,
    /// How many more steps the checks of `switch`es may take.
    pub fuel: usize,
}

#[derive(Clone)]
pub struct Typed {
    pub expr: Expr,
    /// How many `&`s its type has before that of `expr`, which is then a place.
    pub references: usize,
}

impl From<Expr> for Typed {
    fn from(expr: Expr) -> Self {
        Self { expr, references: 0 }
    }
}

/// Goes on after a mistake, so that all are reported.
pub fn all<T>(results: impl IntoIterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    results.into_iter().collect::<Vec<_>>().into_iter().collect()
}

/// How many tokens there are, and whether one is the compiler's stand-in for a mistake.
fn survey(tokens: TokenStream) -> (usize, bool) {
    tokens.into_iter().fold((0, false), |(count, is_reported), token| match token {
        TokenTree::Group(group) => {
            let inside = survey(group.stream());
            (count + 1 + inside.0, is_reported || inside.1)
        }
        TokenTree::Ident(name) => (count + 1, is_reported || name == "compile_error"),
        _ => (count + 1, is_reported),
    })
}

/// A quick look, which rules out most expressions.
fn may_change(tokens: &[TokenTree]) -> bool {
    tokens.iter().any(|token| match token {
        TokenTree::Group(group) => may_change(&bt_compiler::tokens::contents(group)),
        TokenTree::Ident(word) => word == "mut" || word == "move",
        TokenTree::Punct(mark) => mark.as_char() == '=',
        TokenTree::Literal(_) => false,
    })
}

impl Checker<'_> {
    pub fn refuse<T>(&mut self, at: impl ToTokens, message: impl Display) -> Checked<T> {
        self.errors.over(at, message);
        Err(Reported)
    }

    fn bounded(&mut self, tokens: &TokenStream) -> Checked<()> {
        let (count, is_reported) = survey(tokens.clone());
        if is_reported && self.errors.count() > 0 {
            return Err(Reported);
        }
        if count > MAX_TOKENS || is_too_intricate(&tokens.clone().into_iter().collect::<Vec<_>>()) {
            return self.refuse(tokens, "this is too long or too deeply nested: move it into a leaf");
        }
        Ok(())
    }

    pub fn parse(&mut self, code: &Code) -> Checked<syn::Expr> {
        // The commonest by far.
        if let [TokenTree::Literal(literal)] = &code.0[..] {
            return Ok(syn::Expr::Lit(syn::ExprLit { attrs: Vec::new(), lit: syn::Lit::new(literal.clone()) }));
        }
        let tokens = code.raw();
        self.bounded(&tokens)?;
        let changes = |mention: &Mention| matches!(mention.form, Form::Moved | Form::Changed);
        if may_change(&code.0) && mentions_in(tokens.clone()).iter().any(changes) {
            return self.refuse(
                tokens,
                "a tree file cannot change, lend as `&mut` or `move` anything: do that in a leaf or a compiled subtree",
            );
        }
        syn::parse2(tokens.clone())
            .or_else(|_| self.refuse(tokens, "expected an expression, such as `3` or `npc.x + 1`"))
    }

    /// An expression that gives a value, of this type if there is one.
    pub fn value_of(&mut self, code: &Code, ty: Option<Ty>) -> Checked<Expr> {
        let written = self.parse(code)?;
        self.value(&written, ty)
    }

    pub fn value(&mut self, written: &syn::Expr, ty: Option<Ty>) -> Checked<Expr> {
        let typed = self.expression(written, ty)?;
        self.expect(written, &typed, ty.unwrap_or(typed.expr.ty))?;
        self.owned(written, typed)
    }

    pub fn owned(&mut self, at: impl ToTokens, typed: Typed) -> Checked<Expr> {
        if matches!(typed.expr.kind, Kind::Place(_)) && !self.types.is_copy(typed.expr.ty) {
            let name = &self.types[typed.expr.ty].name;
            return self.refuse(
                at,
                format!("a `{name}` cannot be copied out of its place: derive `Copy` on it, or use a leaf"),
            );
        }
        Ok(typed.expr)
    }

    pub fn expect(&mut self, at: impl ToTokens, found: &Typed, ty: Ty) -> Checked<()> {
        if found.expr.ty == ty && found.references == 0 { Ok(()) } else { self.mismatch(at, found, ty) }
    }

    pub fn mismatch<T>(&mut self, at: impl ToTokens, found: &Typed, ty: Ty) -> Checked<T> {
        let (text, wanted) = (bt_compiler::tokens::text(&at), &self.types[ty].name);
        let is_literal = matches!(found.expr.kind, Kind::Scalar(_));
        let fix = match (found.expr.ty.primitive(), ty.primitive()) {
            _ if self.types[found.expr.ty].pointee == Some(ty) => format!(": write `*{text}`"),
            _ if self.types[ty].shape == Shape::Option(found.expr.ty) => format!(": write `Some({text})`"),
            _ if found.references > 0 && found.expr.ty == ty && self.types.is_copy(ty) => format!(": write `*{text}`"),
            (Some(number), _) if number.is_number() && ty == Ty::DURATION && is_literal => {
                format!(": give it a unit, as in `{text}s` or `{text}ms`")
            }
            (Some(from), Some(to)) if from.is_integer() && to.is_float() && is_literal => format!(": write `{text}.0`"),
            (Some(from), Some(to)) if from.is_number() && to.is_number() && !is_literal => {
                format!(": convert it with `as {wanted}`")
            }
            _ => String::new(),
        };
        let message = format!("expected `{wanted}`, found `{}`{fix}", self.type_name(found));
        self.refuse(at, message)
    }

    pub fn type_name(&self, typed: &Typed) -> String {
        "&".repeat(typed.references) + &self.types[typed.expr.ty].name
    }

    pub fn storable(&mut self, at: impl ToTokens, ty: Ty) -> Checked<Ty> {
        if self.types[ty].abilities.stored.is_none() {
            let name = &self.types[ty].name;
            let message = format!(
                "a loaded tree cannot store a `{name}`: it must be `Send + Sync`, and listed in `library!` as `type {name}`"
            );
            return self.refuse(at, message);
        }
        Ok(ty)
    }

    pub fn compose(&mut self, at: impl ToTokens, shape: Shape) -> Checked<Ty> {
        all(shape.items().map(|item| self.storable(&at, item)))?;
        Ok(self.types.compose(shape))
    }
}

/// "did you mean ..?", or the choices if they are few.
pub fn advice<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    const MAX_LISTED: usize = 12;
    let choices: Vec<_> = choices.into_iter().collect();
    let same_letters = choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(word));
    match same_letters.or_else(|| bt_compiler::diagnostics::nearest(word, choices.iter().copied())) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if (1..=MAX_LISTED).contains(&choices.len()) => bt_compiler::diagnostics::suggest(word, &choices),
        None => otherwise.to_owned(),
    }
}
