//! Questions about the types that users write.

use crate::tokens::{mentions, name_of};
use quote::ToTokens;
use std::collections::BTreeSet;
use syn::visit_mut::{self, VisitMut};

/// Looks through parentheses, and the invisible group that `macro_rules!` adds.
pub fn bare(ty: &syn::Type) -> &syn::Type {
    match ty {
        syn::Type::Group(group) => bare(&group.elem),
        syn::Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// Whether it is written as one of these names, with no generic arguments.
pub fn is_named(ty: &syn::Type, names: &[&str]) -> bool {
    last_segment(ty, names).is_some_and(|segment| segment.arguments.is_none())
}

pub const UNSIZED_EVENT: &str =
    "an event needs a type with a size: use an owned one, such as `Vec<u8>`, `String` or a `Box`";

/// Whether it is written as a slice, a `str` or a trait object.
pub fn is_unsized(ty: &syn::Type) -> bool {
    matches!(bare(ty), syn::Type::Slice(_) | syn::Type::TraitObject(_)) || is_named(ty, &["str"])
}

/// The `T` of `Name<T, ..>`, for one of these names.
pub fn argument_of<'a>(ty: &'a syn::Type, names: &[&str]) -> Option<&'a syn::Type> {
    let syn::PathArguments::AngleBracketed(generic) = &last_segment(ty, names)?.arguments else { return None };
    generic.args.iter().find_map(|argument| if let syn::GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

pub fn last_segment<'a>(ty: &'a syn::Type, names: &[&str]) -> Option<&'a syn::PathSegment> {
    let syn::Type::Path(path) = bare(ty) else { return None };
    path.path.segments.last().filter(|segment| names.iter().any(|name| segment.ident == name))
}

pub fn generic_name(parameter: &syn::GenericParam) -> String {
    name_of(match parameter {
        syn::GenericParam::Lifetime(lifetime) => &lifetime.lifetime.ident,
        syn::GenericParam::Type(ty) => &ty.ident,
        syn::GenericParam::Const(constant) => &constant.ident,
    })
}

/// The generic parameters that the tokens name.
pub fn generics_in(tokens: impl ToTokens, generics: &syn::Generics) -> BTreeSet<String> {
    let names = mentions(tokens.into_token_stream());
    generics.params.iter().map(generic_name).filter(|name| names.contains(name)).collect()
}

/// Whether it has a lifetime other than `'static`, or is an `impl Trait`, which may hide one.
pub fn borrows(ty: &syn::Type) -> bool {
    struct Search(bool);

    impl VisitMut for Search {
        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            self.0 |= lifetime.ident != "static";
        }

        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            self.0 |= reference.lifetime.is_none();
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_type_impl_trait_mut(&mut self, _: &mut syn::TypeImplTrait) {
            self.0 = true;
        }

        // The lifetimes in these are their own.
        fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}

        fn visit_trait_bound_mut(&mut self, _: &mut syn::TraitBound) {}
    }

    let mut search = Search(false);
    search.visit_type_mut(&mut ty.clone());
    search.0
}

/// The generics that the context's type needs. A method that takes only the context could infer no others.
pub fn generics_for(context: impl ToTokens, all: &syn::Generics) -> syn::Generics {
    let mut needed = generics_in(context, all);
    for _ in &all.params {
        let bounds: Vec<_> = all.params.iter().filter(|parameter| needed.contains(&generic_name(parameter))).collect();
        needed.extend(generics_in(code!(#(#bounds)*), all));
    }
    let mut generics = all.clone();
    generics.params =
        all.params.iter().filter(|parameter| needed.contains(&generic_name(parameter))).cloned().collect();
    if let Some(clause) = &mut generics.where_clause {
        clause.predicates =
            clause.predicates.iter().filter(|bound| generics_in(bound, all).is_subset(&needed)).cloned().collect();
    }
    generics
}
