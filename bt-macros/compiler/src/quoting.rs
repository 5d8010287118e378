//! `quote!` with hygiene: locals and labels in generated code never meet the user's.

use proc_macro2::{Ident, Literal, Span, TokenStream};

macro_rules! code {
    ($($token:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($token)*) };
}

/// Like `code!`, but errors point at `$span`. Lints still know that a macro wrote it.
macro_rules! code_at {
    ($span:expr=> $($token:tt)*) => {{
        let span = $crate::quoting::relocated(proc_macro2::Span::mixed_site(), $span);
        quote::quote_spanned!(span=> $($token)*)
    }};
}

macro_rules! ident {
    ($($format:tt)*) => { proc_macro2::Ident::new(&format!($($format)*), proc_macro2::Span::mixed_site()) };
}

/// An integer without a type suffix.
pub fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// Joins items pairwise, so that a long list does not become a deep expression.
pub fn balanced<T: Clone>(items: &[T], join: &impl Fn(T, T) -> T) -> Option<T> {
    match items {
        [] => None,
        [only] => Some(only.clone()),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            Some(join(balanced(left, join)?, balanced(right, join)?))
        }
    }
}

/// For thin layers that only an optimized build should flatten.
pub fn always_inline() -> TokenStream {
    code!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// `span`, with errors shown at `place`.
pub fn relocated(span: Span, place: Span) -> Span {
    if crate::editor::is_active() { span.located_at(Span::call_site()) } else { span.located_at(place) }
}

/// A name of ours, which errors show at `span`.
pub fn located(name: &Ident, span: Span) -> Ident {
    // Our spans are of edition 2024, where this is a keyword.
    let mut name = if name == "gen" { Ident::new_raw("gen", span) } else { name.clone() };
    name.set_span(relocated(Span::mixed_site(), span));
    name
}

/// The user's visibility, marked as generated. An item's span starts there, and lints go by that span.
pub fn generated_visibility(visibility: &syn::Visibility) -> TokenStream {
    let mut tokens: Vec<_> = code!(#visibility).into_iter().collect();
    if let Some(keyword) = tokens.first_mut() {
        keyword.set_span(relocated(Span::mixed_site(), keyword.span()));
    }
    tokens.into_iter().collect()
}

/// Counts as a use of the user's variables. Each is declared wherever it may be needed, and lints cannot
/// tell that a macro did so. An `#[allow]` would be an error in a crate that forbids the lint.
pub fn mention<'a>(variables: impl IntoIterator<Item = &'a Ident>) -> TokenStream {
    variables.into_iter().map(|variable| code!(let _ = &#variable;)).collect()
}

/// Declares `name` as an alias of `ty` that holds once `checks` pass. rustc prints the name when one fails.
pub fn checked_alias(name: &Ident, checks: &TokenStream, ty: &TokenStream) -> TokenStream {
    code_at!(name.span()=> type #name = __rt::Checked<#ty, { #checks true }>;)
}

/// The same tokens, with errors about them pointing at `span`.
pub fn shown_at(span: Span, tokens: TokenStream) -> TokenStream {
    let relocate = |mut token: proc_macro2::TokenTree| {
        token.set_span(relocated(token.span(), span));
        token
    };
    tokens.into_iter().map(relocate).collect()
}
