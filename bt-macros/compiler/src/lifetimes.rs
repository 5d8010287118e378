//! Names the lifetimes that a context leaves out, so that it is one type wherever it is written.

use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};

/// Declares the new names in `generics`.
pub fn name_all(context: &mut syn::Type, generics: &mut syn::Generics) {
    bound_trait_object(context);
    NameLifetimes(generics).visit_type_mut(context);
}

/// The same for a control function, whose first two parameters must have the very same context.
pub fn share_with_children(signature: &mut syn::Signature) {
    let mut types = signature.inputs.iter_mut().filter_map(|input| match input {
        syn::FnArg::Typed(input) => Some(&mut *input.ty),
        syn::FnArg::Receiver(_) => None,
    });
    let (Some(syn::Type::Reference(context)), Some(children)) = (types.next(), types.next()) else { return };
    let (mut named, mut generics) = ((*context.elem).clone(), signature.generics.clone());
    name_all(&mut named, &mut generics);
    if generics.params.len() == signature.generics.params.len() {
        return;
    }
    let mut replace = Replace { written: spelling(&context.elem), named: &named, is_found: false };
    replace.visit_type_mut(children);
    if replace.is_found {
        (*context.elem, signature.generics) = (named, generics);
    }
}

fn spelling(ty: &syn::Type) -> String {
    let ty = crate::types::bare(ty);
    code!(#ty).to_string()
}

struct Replace<'a> {
    written: String,
    named: &'a syn::Type,
    is_found: bool,
}

impl VisitMut for Replace<'_> {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        if spelling(ty) == self.written {
            (*ty, self.is_found) = (self.named.clone(), true);
        } else {
            visit_mut::visit_type_mut(self, ty);
        }
    }
}

/// `dyn Trait` leaves a lifetime out too, which means one thing behind `&` and another elsewhere.
fn bound_trait_object(context: &mut syn::Type) {
    let syn::Type::TraitObject(object) = crate::types::bare(context) else { return };
    let has_lifetime = object.bounds.iter().any(|bound| matches!(bound, syn::TypeParamBound::Lifetime(_)));
    let (bounds, lifetime) = (object.bounds.iter(), (!has_lifetime).then(|| code!(+ '_)));
    if let Ok(bounded) = syn::parse2(code!((dyn #(#bounds)+* #lifetime))) {
        *context = bounded;
    }
}

struct NameLifetimes<'a>(&'a mut syn::Generics);

impl VisitMut for NameLifetimes<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = syn::Lifetime::new(&format!("'__{}", self.0.params.len()), Span::mixed_site());
            self.0.params.insert(0, syn::GenericParam::Lifetime(syn::LifetimeParam::new(lifetime.clone())));
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| syn::Lifetime::new("'_", Span::mixed_site()));
        visit_mut::visit_type_reference_mut(self, reference);
    }

    // Within a function's signature, a lifetime that is left out is that function's own.
    fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}

    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut syn::ParenthesizedGenericArguments) {}
}
