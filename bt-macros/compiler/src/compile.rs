//! The pipeline, from tokens to tokens.

use crate::diagnostics::Errors;
use crate::layout::Layout;
use crate::lookup::{self, Lookup};
use crate::{check, editor, emit, lower, parse, tokens};
use proc_macro2::{Span, TokenStream};

/// The features of `bt-runtime` that change what is accepted or emitted.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub alloc: bool,
    pub trace: bool,
    pub load: bool,
}

pub fn trees(input: TokenStream, features: Features) -> TokenStream {
    let mut errors = Errors::default();
    let mut trees = parse::trees(input, &mut errors);
    check::structure(&mut trees, features, &mut errors);
    let mut output: TokenStream = trees.iter().filter_map(editor::mentions).collect();
    for tree in &trees {
        let layout = Layout::new(tree);
        let checked = check::tree(&layout, &mut errors);
        let program = lower::tree(&layout, &checked, features);
        output.extend(emit::tree(&layout, &checked, &program, features));
    }
    // Last, since an editor completes only the user's tokens that come before an error.
    let errors = errors.enclosed();
    code!(#output #errors)
}

pub fn node_metadata(input: TokenStream) -> TokenStream {
    let written = tokens::unwrapped(&input.into_iter().collect::<Vec<_>>());
    let Some((call, _)) = parse::path(&written).filter(|(_, length)| *length == written.len()) else {
        let span = written.first().map_or_else(Span::call_site, proc_macro2::TokenTree::span);
        let reported = Errors::default().at(span, "expected the name of a leaf or a tree");
        return code!(#reported);
    };
    let (alias, fix) = (ident!("__node"), "`#[action]`, `#[condition]` or `#[control]` on it");
    let Lookup { stand_ins, import, check } = if call.names_a_type() {
        let path = &call.path;
        Lookup { stand_ins: code!(), import: code!(type #alias = #path;), check: code!() }
    } else {
        lookup::leaf(&call, &alias, fix, None)
    };
    let alias = crate::quoting::located(&alias, call.name.span());
    let metadata = code_at!(call.name.span()=> *<#alias as __rt::Leaf>::METADATA);
    code!({
        use bt_runtime::__private as __rt;
        #stand_ins
        {
            #import
            const METADATA: __rt::NodeMetadata = { #check #metadata };
            METADATA
        }
    })
}
