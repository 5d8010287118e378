//! The macros for trees in files: `include_bt!`, `library!` and `#[derive(Fields)]`.

mod fields;
mod include;
mod library;

pub use fields::derive as fields;
pub use include::expand as include;
pub use library::expand as library;

use crate::ast::Tree;
use crate::quoting::number;
use crate::types;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;

/// The containers whose contents a file can reach.
const CONTAINERS: [&str; 8] = ["Option", "Key", "SharedKey", "Vec", "Box", "Arc", "Rc", "Weak"];

/// An expression that adds a type to `__types`, with those that are written inside it, and gives its number.
pub(crate) fn described(ty: &syn::Type) -> TokenStream {
    let inside = match types::bare(ty) {
        syn::Type::Tuple(tuple) => tuple.elems.iter().collect(),
        syn::Type::Array(syn::TypeArray { elem, .. }) | syn::Type::Slice(syn::TypeSlice { elem, .. }) => vec![&**elem],
        _ => Vec::from_iter(types::argument_of(ty, &CONTAINERS).filter(|inner| !types::is_unsized(inner))),
    };
    let alias = if let syn::Type::Path(path) = types::bare(ty) { path.path.get_ident() } else { None };
    let (inside, alias) = (
        inside.into_iter().map(described),
        alias.filter(|alias| *alias != "Self").map(Ident::to_string).unwrap_or_default(),
    );
    code!({ #(#inside;)* __rt::load::describe!(__types, #ty, #alias) })
}

/// The same tokens, with each lifetime replaced.
fn with_lifetime(tokens: impl ToTokens, name: &str) -> TokenStream {
    let mut is_name = false;
    let replace =
        |token: TokenTree| match (std::mem::replace(&mut is_name, crate::tokens::is_punct(&token, '\'')), token) {
            (true, TokenTree::Ident(old)) if old != "static" => Ident::new(name, old.span()).into(),
            (_, TokenTree::Group(old)) => {
                let mut new = proc_macro2::Group::new(old.delimiter(), with_lifetime(old.stream(), name));
                new.set_span(old.span());
                new.into()
            }
            (_, other) => other,
        };
    tokens.into_token_stream().into_iter().map(replace).collect()
}

/// A parameter that a file can give a value for.
pub(crate) struct Argument<'a> {
    ty: &'a syn::Type,
    is_reference: bool,
}

impl<'a> Argument<'a> {
    pub fn of(written: &'a syn::Type, generics: &syn::Generics) -> Option<Self> {
        let (ty, is_reference) = match types::bare(written) {
            syn::Type::Reference(syn::TypeReference { mutability: None, elem, .. }) if types::borrows(written) => {
                (&**elem, true)
            }
            _ => (written, false),
        };
        let is_fixed = !types::borrows(ty) && types::generics_in(ty, generics).is_empty();
        (is_fixed && !matches!(types::bare(ty), syn::Type::TraitObject(_))).then_some(Self { ty, is_reference })
    }

    pub fn given_type(&self, lifetime: &TokenStream) -> TokenStream {
        let ty = self.ty;
        if self.is_reference { code!(&#lifetime #ty) } else { code!(#ty) }
    }

    /// Evaluates it from `__arguments`.
    pub fn read(&self, index: usize) -> TokenStream {
        let (ty, index) = (self.ty, number(index));
        if self.is_reference {
            code!(__arguments.reference::<#ty>(#index, { use __rt::load::Lacks as _; __rt::load::Has::<#ty>::BORROW }))
        } else {
            code!(__arguments.value::<#ty>(#index, __cx)?)
        }
    }
}

/// The `impl Listed` of a leaf or a tree. `value` gives the number of a type.
pub(crate) fn signature(
    name: &Ident,
    arguments: &[Argument],
    value: &TokenStream,
    event: Option<&syn::Type>,
    as_hook: &TokenStream,
) -> TokenStream {
    let parameters = arguments.iter().map(|Argument { ty, is_reference }| {
        let ty = described(ty);
        code!(__rt::load::Parameter { ty: #ty, is_reference: #is_reference })
    });
    let event = event.map(described).map_or(code!(__rt::None), |event| code!(__rt::Some(#event)));
    code! {
        impl __rt::load::Listed for #name {
            fn signature(__types: &mut __rt::load::Types) -> __rt::load::Signature {
                __rt::load::Signature {
                    parameters: __rt::load::list([#(#parameters),*]),
                    value: __rt::Some(#value),
                    event: #event,
                    as_hook: __rt::load::AsHook::#as_hook,
                    hides_failure: false,
                }
            }
        }
    }
}

/// What lets `library!` list a compiled tree.
pub(crate) fn listed_tree(tree: &Tree) -> TokenStream {
    let arguments: Vec<_> =
        tree.parameters.iter().map(|parameter| Argument { ty: &parameter.ty, is_reference: false }).collect();
    let value = described(tree.value.as_ref().unwrap_or(&syn::parse_quote!(())));
    let (name, reads) = (&tree.name, arguments.iter().enumerate().map(|(index, argument)| argument.read(index)));
    let signature = signature(name, &arguments, &value, tree.attributes.event.as_ref(), &code!(Unfit));
    code! {
        #signature

        impl __rt::load::ListedTree for #name {
            fn read_arguments(__arguments: &__rt::load::Arguments<'_>, __cx: &dyn __rt::load::Fields) -> __rt::Fallible<__Params> {
                __rt::Ok(__Params(#(#reads),*))
            }
        }
    }
}
