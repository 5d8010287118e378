//! What differs when rust-analyzer, rather than rustc, expands a macro.
//!
//! rustc shows an error wherever the token at fault claims to be, so generated tokens claim to be at
//! the node that they stand for. rust-analyzer takes each of those for a meaning of the node's name, which
//! spoils go to definition and rename. There they stay where they are, and each use is spelt out instead.

use crate::ast::{Call, Tree, Usage};
use proc_macro2::{TokenStream, TokenTree};
use std::sync::LazyLock;

pub fn is_active() -> bool {
    static IS_ACTIVE: LazyLock<bool> = LazyLock::new(|| {
        let program = std::env::current_exe().unwrap_or_default();
        program.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rust-analyzer"))
    });
    *IS_ACTIVE
}

/// The user's tokens that a machine would not hold, as statements.
#[derive(Default)]
pub struct Mentions(TokenStream);

impl Mentions {
    /// A machine names each leaf once, and only as a type.
    pub fn call(&mut self, Call { path, usage, .. }: &Call) {
        if is_active() {
            self.0.extend((*usage != Usage::Subtree).then(|| code!(let _ = #path;)));
            self.0.extend(code!(let _: #path;));
        }
    }

    /// Rust in a node that has a mistake, often because it is still being typed.
    pub fn skipped(&mut self, tokens: &[TokenTree]) {
        if is_active() {
            self.0.extend(code!({ #(#tokens)* };));
        }
    }
}

/// It goes first: completion needs the output up to the cursor to be the same whatever is typed there.
pub fn mentions(tree: &Tree) -> Option<TokenStream> {
    let (cx, context, shared) = (&tree.context.name, &tree.context.ty, &tree.attributes.shared);
    let (Mentions(statements), (generics, _, bounds)) = (&tree.mentions, tree.generics.split_for_impl());
    is_active().then(
        || code!(#(#shared)* const _: () = { fn __mentions #generics(#cx: &mut #context) #bounds { #statements } };),
    )
}
