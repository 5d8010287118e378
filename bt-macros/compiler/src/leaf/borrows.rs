//! The parameters of an async action that are references. Its future is given a loan for each.

use super::adapter::Adapter;
use crate::quoting::number;
use crate::types;
use proc_macro2::TokenStream;

/// The reference that a parameter of an async action is, if a tree can lend it.
pub fn lendable(ty: &syn::Type) -> Option<&syn::TypeReference> {
    let syn::Type::Reference(reference) = types::bare(ty) else { return None };
    let owns = !types::borrows(&reference.elem) || matches!(types::bare(&reference.elem), syn::Type::ImplTrait(_));
    (owns && types::borrows(ty)).then_some(reference)
}

impl Adapter<'_> {
    /// Each with its position among the arguments.
    fn references(&self) -> impl Iterator<Item = (usize, &syn::TypeReference)> {
        let references =
            self.leaf.arguments().enumerate().filter_map(|(index, parameter)| Some((index, lendable(&parameter.ty)?)));
        references.filter(|_| self.function.signature.asyncness.is_some())
    }

    fn reference(&self, argument: usize) -> Option<&syn::TypeReference> {
        self.references().find(|(index, _)| *index == argument).map(|(_, reference)| reference)
    }

    pub(super) fn borrows(&self) -> bool {
        self.references().next().is_some()
    }

    fn is_generic(&self, ty: &syn::Type) -> bool {
        !super::returns::is_fixed(ty, &self.function.signature.generics)
    }

    /// What an argument refers to. `impl Trait` cannot be nested, so that gets a name.
    fn referent(argument: usize, reference: &syn::TypeReference) -> TokenStream {
        let (named, written) = (ident!("__Referent{argument}"), types::bare(&reference.elem));
        if matches!(written, syn::Type::ImplTrait(_)) { code!(#named) } else { code!(#written) }
    }

    /// The function's generics, with what its loans need.
    pub(super) fn generics_with_referents(&self) -> syn::Generics {
        let mut generics = self.function.signature.generics.clone();
        for (index, reference) in self.references().filter(|(_, reference)| self.is_generic(&reference.elem)) {
            let referent = Self::referent(index, reference);
            if let syn::Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = types::bare(&reference.elem) {
                generics.params.push(syn::parse_quote!(#referent: #bounds));
            }
            if reference.mutability.is_none() && !self.leaf.local {
                generics.make_where_clause().predicates.push(syn::parse_quote!(#referent: __rt::Sync));
            }
        }
        generics
    }

    /// The trait of what a tree passes for this argument, if it is a loan.
    pub(super) fn loan_bound(&self, argument: usize) -> Option<TokenStream> {
        let reference = self.reference(argument)?;
        let referent = Self::referent(argument, reference);
        Some(if reference.mutability.is_some() {
            code!(__rt::LendsMut<#referent>)
        } else {
            code!(__rt::Lends<#referent>)
        })
    }

    /// What the function is given for an argument.
    pub(super) fn argument(&self, argument: usize) -> TokenStream {
        let name = ident!("__argument_{argument}");
        match self.reference(argument).map(|reference| reference.mutability) {
            None => code!(#name),
            Some(None) => code!(__rt::Lends::get(&mut #name)),
            Some(Some(_)) => code!(__rt::LendsMut::get_mut(&mut #name)),
        }
    }

    /// The constant `Leaf::LENT`, and the impls that say what each reference is coerced to.
    pub(super) fn loan_items(&self) -> (Option<TokenStream>, TokenStream) {
        let (name, positions) = (&self.function.signature.ident, self.references().map(|(index, _)| number(index)));
        let impls = self.references().map(|(index, syn::TypeReference { elem, .. })| {
            let (index, referent) = (number(index), types::bare(elem));
            if self.is_generic(elem) {
                code!(impl<__Referent: ?__rt::Sized> __rt::Borrows<#index, __Referent> for #name {})
            } else {
                code!(impl __rt::Borrows<#index, #referent> for #name {})
            }
        });
        (self.borrows().then(|| code!(const LENT: &'static [__rt::usize] = &[#(#positions),*];)), impls.collect())
    }
}
