//! `include_bt!("path")`.
//!
//! A macro cannot give rustc a span in another file. So the file is compiled on `proc_macro2`'s own tokens, which know
//! their lines, and then those are written into what rustc will show.

use crate::diagnostics::Errors;
use crate::tokens::{contents, is_punct, is_word};
use crate::{Features, source};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use std::path::Path;
use std::str::FromStr;

pub fn expand(input: TokenStream, features: Features) -> TokenStream {
    let written = match syn::parse2::<syn::LitStr>(input) {
        Ok(written) => written,
        Err(error) => {
            return syn::Error::new(error.span(), "expected the path of a file, in quotes").into_compile_error();
        }
    };
    let name = written.value();
    let path = Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(&name);
    let text = match std::fs::read_to_string(&path) {
        Ok(text) => source::normalised(&text),
        Err(error) => {
            let message = format!("cannot read `{name}`: {error}; the path is from the folder with `Cargo.toml`");
            return syn::Error::new(written.span(), message).into_compile_error();
        }
    };
    let compiled = {
        let _own_tokens = OwnTokens::new();
        let mut errors = Errors::default();
        let trees = source::tokens(&text, &mut errors).map(|tokens| crate::trees(tokens, features));
        File { name: &name, lines: text.lines().collect() }.located(code!(#trees #errors)).to_string()
    };
    let trees = TokenStream::from_str(&compiled)
        .map_or_else(|error| syn::Error::from(error).into_compile_error(), |trees| at(written.span(), trees));
    // This has cargo build again when the file changes.
    let path = path.to_string_lossy();
    code!(const _: &[::core::primitive::u8] = ::core::include_bytes!(#path); #trees)
}

/// While it lives, `proc_macro2` does not hand its work to rustc.
struct OwnTokens;

impl OwnTokens {
    fn new() -> Self {
        proc_macro2::fallback::force();
        Self
    }
}

impl Drop for OwnTokens {
    fn drop(&mut self) {
        proc_macro2::fallback::unforce();
    }
}

/// The same tokens as the macro's own, shown at `span`.
fn at(span: Span, tokens: TokenStream) -> TokenStream {
    let respan = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), at(span, group.stream())).into();
        }
        token.set_span(Span::mixed_site().located_at(span));
        token
    };
    tokens.into_iter().map(respan).collect()
}

struct File<'a> {
    name: &'a str,
    lines: Vec<&'a str>,
}

impl File<'_> {
    fn located(&self, tokens: TokenStream) -> TokenStream {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let (mut rest, mut out, mut body_follows) = (&tokens[..], TokenStream::new(), false);
        while let [first, others @ ..] = rest {
            rest = others;
            body_follows = is_word(first, "fn") || is_word(first, "Checked") || body_follows && !is_punct(first, ';');
            match (first, others) {
                (_, [bang, TokenTree::Group(message), after @ ..])
                    if is_word(first, "compile_error") && is_punct(bang, '!') =>
                {
                    let message = self.with_excerpt(first.span(), message);
                    out.extend(code!(compile_error! { #message }));
                    rest = after;
                }
                (_, [_, _, file, bang, _, after @ ..])
                    if is_word(first, "__rt") && is_word(file, "file") && is_punct(bang, '!') =>
                {
                    let name = self.name;
                    out.extend(code!(#name));
                    rest = after;
                }
                (TokenTree::Group(group), _) => {
                    let is_body = group.delimiter() == Delimiter::Brace && std::mem::take(&mut body_follows);
                    let inside = self.located(group.stream());
                    let line = last_line(&contents(group)).filter(|_| is_body);
                    let inside = line.map_or(inside.clone(), |line| self.with_origin(line, &inside));
                    out.extend([TokenTree::from(Group::new(group.delimiter(), inside))]);
                }
                _ => out.extend([first.clone()]),
            }
        }
        out
    }

    fn with_excerpt(&self, start: Span, message: &Group) -> String {
        let (start, end) = (start.start(), message.span().end());
        let message = syn::parse2::<syn::LitStr>(message.stream()).map(|message| message.value()).unwrap_or_default();
        let line = self.lines.get(start.line.saturating_sub(1)).copied().unwrap_or_default().replace('\t', " ");
        let width = if end.line == start.line { end.column } else { line.chars().count() }.saturating_sub(start.column);
        let (number, indent, marks) = (start.line, " ".repeat(start.column), "^".repeat(width.max(1)));
        let margin = " ".repeat(number.to_string().len());
        format!(
            "{message}\n{margin}--> {}:{number}:{}\n{number} | {line}\n{margin} | {indent}{marks}",
            self.name,
            start.column + 1
        )
    }

    /// rustc names the macro that an error originates in, so code is put in one that is named after its line.
    /// Lints take such a macro for the user's own.
    fn with_origin(&self, line: usize, code: &TokenStream) -> TokenStream {
        let file: String = self.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let name = ident!("line_{line}_of_{file}");
        code!(macro_rules! #name { () => {{ #[allow(warnings)] { #code } }}; } #name!())
    }
}

/// Earlier lines are those of the bindings and the context that the code names.
fn last_line(tokens: &[TokenTree]) -> Option<usize> {
    let line = |token: &TokenTree| match token {
        TokenTree::Group(group) => last_line(&contents(group)),
        _ => Some(token.span()).filter(|span| span.start() != span.end()).map(|span| span.start().line),
    };
    tokens.iter().filter_map(line).max()
}
