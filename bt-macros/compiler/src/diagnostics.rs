//! Collects mistakes, so that one build reports them all.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::fmt::Display;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

/// Proof that an error was reported.
///
/// As tokens it repeats the error, which rustc prints once. Put where an expression
/// belongs, it keeps rustc from reporting anything that follows from the mistake.
#[derive(Clone)]
pub struct Reported(syn::Error);

impl Errors {
    pub fn at(&mut self, span: Span, message: impl Display) -> Reported {
        self.push(syn::Error::new(span, message))
    }

    pub fn over(&mut self, tokens: impl ToTokens, message: impl Display) -> Reported {
        self.push(syn::Error::new_spanned(tokens, message))
    }

    pub fn first(&self) -> Option<Reported> {
        self.0.first().cloned().map(Reported)
    }

    pub fn last(&self) -> Option<Reported> {
        self.0.last().cloned().map(Reported)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, error: syn::Error) -> Reported {
        self.0.push(error.clone());
        Reported(error)
    }
}

impl IntoIterator for Errors {
    type Item = syn::Error;
    type IntoIter = std::iter::Flatten<std::vec::IntoIter<syn::Error>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter().flatten()
    }
}

impl Reported {
    /// A type about which rustc reports nothing. A bare `compile_error!` would count as `()`.
    pub fn ty(&self) -> syn::Type {
        syn::Type::Verbatim(code!(bt_runtime::__private::Checked<(), { #self }>))
    }
}

impl Errors {
    /// As an item. Among a module's own items, an error would hide the unknown names in that module.
    pub fn enclosed(&self) -> Option<TokenStream> {
        (self.count() > 0).then(|| code!(const _: () = { #self };))
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for error in self.0.iter().flatten() {
            Reported(error).to_tokens(tokens);
        }
    }
}

impl ToTokens for Reported {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let first = self.0.clone().into_iter().take(1);
        tokens.extend(first.map(syn::Error::into_compile_error));
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let slips = word.len().max(3) / 3;
    let plausible = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= slips);
    let scored = plausible.map(|candidate| (strsim::osa_distance(&word, candidate), candidate));
    scored.filter(|(distance, _)| *distance <= slips).min().map(|(_, candidate)| candidate)
}

/// "did you mean ..?" if one of the choices is close, and otherwise the list of them.
pub fn suggest(word: &str, choices: &[&str]) -> String {
    let has_word = |choice: &&str| choice.split('_').any(|part| part == word);
    if let Some(choice) = nearest(word, choices.iter().copied()).or(choices.iter().copied().find(has_word)) {
        return format!("did you mean `{choice}`?");
    }
    match choices {
        [] => "remove it".to_owned(),
        [only] => format!("expected `{only}`"),
        [most @ .., last] => format!("expected `{}` or `{last}`", most.join("`, `")),
    }
}
