//! The compiler's stages, tested without rustc.

mod limits;
mod mutation;
mod snapshots;
mod stages;

use crate::compile::{self, Features};
use crate::diagnostics::Errors;
use crate::layout::Layout;
use crate::{ast, check, lower, parse};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

/// The runtime's default features, whatever this build has.
const FEATURES: Features = Features { alloc: true, trace: false, load: false };

fn tokens(source: &str) -> TokenStream {
    source.parse().unwrap()
}

fn expand(source: &str) -> TokenStream {
    compile::trees(tokens(source), FEATURES)
}

fn in_tree(nodes: &str) -> String {
    format!("tree T(cx: Cx) {{ {nodes} }}")
}

/// The trees after parsing and validation, and the mistakes found in them.
fn front_end(source: &str, features: Features) -> (Vec<ast::Tree>, Vec<String>) {
    let mut errors = Errors::default();
    let mut trees = parse::trees(tokens(source), &mut errors);
    check::structure(&mut trees, features, &mut errors);
    (trees, messages(errors.into_token_stream()))
}

/// The printed IR of a valid tree.
fn lowered(source: &str) -> String {
    let (trees, errors) = front_end(source, FEATURES);
    assert_eq!(errors, [""; 0]);
    let layout = Layout::new(&trees[0]);
    lower::tree(&layout, &check::tree(&layout, &mut Errors::default()), FEATURES).to_string()
}

/// The message of each `compile_error!`, without the repeats that rustc would merge.
fn messages(output: TokenStream) -> Vec<String> {
    let tokens = flattened(output);
    let mut messages: Vec<_> = (0..tokens.len())
        .filter(|&index| crate::tokens::is_word(&tokens[index], "compile_error"))
        .filter_map(|index| Some(syn::parse2::<syn::LitStr>(tokens.get(index + 2)?.to_token_stream()).ok()?.value()))
        .collect();
    messages.sort();
    messages.dedup();
    messages
}

fn flattened(stream: TokenStream) -> Vec<TokenTree> {
    let (mut flat, mut open) = (Vec::new(), vec![stream.into_iter()]);
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(token) => flat.push(token),
            None => drop(open.pop()),
        }
    }
    flat
}

fn defines(output: TokenStream, name: &str) -> bool {
    flattened(output)
        .windows(2)
        .any(|pair| crate::tokens::is_word(&pair[0], "struct") && crate::tokens::is_word(&pair[1], name))
}
