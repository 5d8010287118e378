//! The text of a tree file, as `include_bt!` and the loader both read it.

use crate::diagnostics::Errors;
use proc_macro2::TokenStream;

/// Without the byte order mark and the carriage returns that some editors write.
pub fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

pub fn tokens(text: &str, errors: &mut Errors) -> Option<TokenStream> {
    let report = |error: proc_macro2::LexError| {
        let at = error.span().start();
        let message = match text.lines().nth(at.line.saturating_sub(1)).and_then(|line| line.chars().nth(at.column)) {
            Some(bracket @ ('(' | '[' | '{')) => {
                format!("this `{bracket}` is never closed: add the bracket that ends it")
            }
            Some(bracket @ (')' | ']' | '}')) => {
                format!("this `{bracket}` closes nothing: remove it, or close the bracket before it")
            }
            Some('"') => "this text is never closed, or has an unknown `\\` in it: end it with `\"`".to_owned(),
            Some('/') => "this comment is never closed: end it with `*/`".to_owned(),
            _ => "this is not a word, a number or a sign that a tree can have: remove it".to_owned(),
        };
        errors.at(error.span(), message);
    };
    text.parse().map_err(report).ok()
}
