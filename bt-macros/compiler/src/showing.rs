//! Code that shows values to the runtime's `Witness`, which is named `__witness`. It is for the feature `trace` alone.

use crate::reads::{self, Read};
use crate::tokens::{self, Code};
use proc_macro2::{Delimiter, Group, Ident, TokenStream};
use quote::ToTokens;

pub fn parameter() -> TokenStream {
    code!(__witness: &mut impl __rt::Witness)
}

/// `role` is a variant of the runtime's `ValueRole`.
pub fn begin(role: &str) -> TokenStream {
    let role = ident!("{role}");
    code!(__rt::Witness::begin(__witness, __rt::ValueRole::#role);)
}

/// A statement that shows some places, each under a text. It only borrows them.
pub fn show(places: impl IntoIterator<Item = (String, impl ToTokens)>) -> TokenStream {
    let tell = |(text, place)| code!(__tell(#text, (&__rt::Showable(&&#place)).__shown()););
    let tells: TokenStream = places.into_iter().map(tell).collect();
    if tells.is_empty() { tells } else { code!(__rt::Witness::show(__witness, |__tell| { #tells });) }
}

pub fn variables<'a>(names: impl IntoIterator<Item = &'a Ident>) -> TokenStream {
    show(names.into_iter().map(|name| (tokens::name_of(name), name)))
}

/// Shows what an expression reads of the context's fields, and of these variables.
pub fn reads_of(expression: &TokenStream, context: &Ident, variables: &[&Ident]) -> TokenStream {
    let found = reads::parsed(expression).map(|parsed| reads::reads(parsed, &[variables, &[context]].concat()));
    let is_telling = |read: &Read| read.root != *context || !read.is_variable();
    show(found.into_iter().flatten().filter(is_telling).map(|read| (tokens::text(&read), read)))
}

/// For `receiver.method() < limit`: the same test, which shows the result of its call in passing, and `limit`.
///
/// The right side stays as it is, since its type may be inferred from the comparison.
pub fn comparison(test: &Code) -> Option<(Code, TokenStream)> {
    use syn::BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    let syn::Expr::Binary(binary) = reads::parsed(&test.raw())? else { return None };
    let is_comparison = matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_));
    if !is_comparison || !matches!(*binary.left, syn::Expr::MethodCall(_)) {
        return None;
    }
    let (left, rest) = test.0.split_at(tokens::find(&test.0, &["==", "!=", "<", ">"])?);
    let call = Code::from(left);
    let shown = show([(call.text(), code!(__left))]);
    let mut passing = Group::new(Delimiter::Parenthesis, code!(match #call { __left => { #shown __left } }));
    passing.set_span(crate::quoting::relocated(proc_macro2::Span::mixed_site(), test.span()));
    matches!(reads::parsed(&call.raw())?, syn::Expr::MethodCall(_))
        .then(|| (Code([&[passing.into()], rest].concat()), binary.right.to_token_stream()))
}
