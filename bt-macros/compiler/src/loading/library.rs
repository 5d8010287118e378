//! `library!(Context: leaf, Tree, type Other)`.

use super::{described, with_lifetime};
use crate::tokens::{self, is_capitalised, name_of};
use proc_macro2::TokenStream;
use std::collections::BTreeSet;
use syn::Token;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;

pub fn expand(input: TokenStream) -> TokenStream {
    list.parse2(input).unwrap_or_else(syn::Error::into_compile_error)
}

fn list(input: ParseStream) -> syn::Result<TokenStream> {
    let written: syn::Type =
        input.parse().map_err(|error| syn::Error::new(error.span(), "expected `Context: leaf, leaf, ..`"))?;
    let (context, mut names) = (with_lifetime(&written, "static"), BTreeSet::new());
    let (mut types, mut callees) = (Vec::new(), Vec::new());
    if !input.is_empty() {
        input.parse::<Token![:]>()?;
    }
    while !input.is_empty() {
        if input.parse::<Option<Token![type]>>()?.is_some() {
            types.push(described(&input.parse()?));
        } else {
            let path = input.call(syn::Path::parse_mod_style)?;
            let last = &path.segments[path.segments.len() - 1].ident;
            let (name, whole) = (name_of(last), tokens::text(&path).replace(' ', ""));
            if !names.insert(name.clone()) {
                return Err(syn::Error::new_spanned(
                    &path,
                    format!("`{name}` is listed already: remove one, or rename it with `use .. as ..`"),
                ));
            }
            let callee = if is_capitalised(last) {
                code_at!(path.span()=> __rt::load::Callee::<#context>::subtree::<#path, _>(__types, __rt::load::Derives::<#path>::SAVING))
            } else {
                code_at!(path.span()=> __rt::load::leaf!(__types, #context, #path))
            };
            callees.push(code!((#name, #whole, #callee)));
        }
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    let written = tokens::text(&written);
    Ok(code!({
        use bt_runtime::__private as __rt;
        use __rt::load::{HasNoScripts as _, LacksDerives as _};
        bt_runtime::Library::<#context>::__new(#written, __rt::load::Scripts::<#context>::CALLEE, |__types| {
            #(#types;)*
            __rt::load::list([#(#callees),*])
        })
    }))
}
