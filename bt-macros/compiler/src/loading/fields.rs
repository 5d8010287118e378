//! `#[derive(Fields)]`.

use super::{described, with_lifetime};
use crate::quoting::number;
use crate::tokens::{mentions, name_of};
use crate::types;
use proc_macro2::TokenStream;
use quote::ToTokens;

/// A struct, or one variant of an enum.
struct Variant<'a> {
    name: String,
    path: TokenStream,
    written: &'a syn::Fields,
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    member: syn::Member,
    /// `None` if it borrows in a way that files cannot see through.
    ty: Option<&'a syn::Type>,
    is_reference: bool,
}

pub fn derive(item: TokenStream) -> TokenStream {
    syn::parse2(item).and_then(|item| implementations(&item)).unwrap_or_else(syn::Error::into_compile_error)
}

fn implementations(item: &syn::DeriveInput) -> syn::Result<TokenStream> {
    let (name, has_lifetimes) = (&item.ident, item.generics.lifetimes().next().is_some());
    let variant = |name, path, written| Variant::new(name, path, written, has_lifetimes);
    let variants: Vec<_> = match &item.data {
        syn::Data::Struct(data) => vec![variant(name, code!(Self), &data.fields)],
        syn::Data::Enum(data) => data
            .variants
            .iter()
            .map(|syn::Variant { ident, fields, .. }| variant(ident, code!(Self::#ident), fields))
            .collect(),
        syn::Data::Union(data) => {
            return Err(syn::Error::new(data.union_token.span, "`Fields` is for a struct or an enum"));
        }
    };
    let mut generics = item.generics.clone();
    let owned: Vec<syn::WherePredicate> =
        generics.type_params().map(|syn::TypeParam { ident, .. }| syn::parse_quote!(#ident: 'static)).collect();
    generics.make_where_clause().predicates.extend(owned);
    let (parameters, arguments, bounds) = generics.split_for_impl();

    let shapes = variants.iter().map(Variant::shape);
    let shape = if matches!(item.data, syn::Data::Struct(_)) {
        code!(Struct(#(#shapes)*))
    } else {
        code!(Enum(__rt::load::list([#(#shapes),*])))
    };
    let (indices, paths): (Vec<_>, Vec<_>) =
        variants.iter().enumerate().map(|(index, variant)| (number(index), &variant.path)).unzip();
    let (parts, builds) = (variants.iter().map(Variant::parts), variants.iter().map(Variant::build));

    let mut unborrowed = generics.clone();
    unborrowed.params = unborrowed
        .params
        .into_iter()
        .filter(|parameter| !matches!(parameter, syn::GenericParam::Lifetime(_)))
        .collect();
    let [own, fixed, fixed_bounds] =
        [unborrowed.split_for_impl().0.to_token_stream(), code!(#name #arguments), code!(#bounds)]
            .map(|tokens| with_lifetime(tokens, "static"));
    let at = with_lifetime(code!(#name #arguments), "__at");
    Ok(code! {
        const _: () = {
            use bt_runtime::__private as __rt;
            use __rt::load::Lacks as _;

            #[automatically_derived]
            impl #parameters __rt::load::Fields for #name #arguments #bounds {
                fn shape(__types: &mut __rt::load::Types) -> __rt::load::Shape { __rt::load::Shape::#shape }
                fn variant(&self) -> __rt::usize { match *self { #(#paths { .. } => #indices,)* } }
                fn part(&self, __index: __rt::usize) -> &dyn __rt::load::Any { match (self, __index) { #(#parts)* _ => __rt::corrupt() } }
                fn build(__variant: __rt::usize, __arguments: &__rt::load::Arguments<'_>, __cx: &dyn __rt::load::Fields) -> __rt::Fallible<Self> {
                    match __variant { #(#indices => #builds,)* _ => __rt::corrupt() }
                }
            }

            #[automatically_derived]
            impl #own __rt::load::Context for #fixed #fixed_bounds {
                type At<'__at> = #at;
            }
        };
    })
}

impl<'a> Variant<'a> {
    fn new(name: &syn::Ident, path: TokenStream, written: &'a syn::Fields, has_lifetimes: bool) -> Self {
        let field = |(field, member): (&'a syn::Field, _)| {
            let (ty, is_reference) = match types::bare(&field.ty) {
                syn::Type::Reference(reference) if types::borrows(&field.ty) => (&*reference.elem, true),
                _ => (&field.ty, false),
            };
            let borrows = types::borrows(ty) || has_lifetimes && mentions(ty.to_token_stream()).contains("Self");
            Field { member, ty: Some(ty).filter(|ty| !borrows && !types::is_unsized(ty)), is_reference }
        };
        Self { name: name_of(name), path, written, fields: written.iter().zip(written.members()).map(field).collect() }
    }

    fn shape(&self) -> TokenStream {
        let fields = self.fields.iter().map(|Field { member, ty, is_reference }| {
            let name = member.to_token_stream().to_string().trim_start_matches("r#").to_owned();
            let ty = ty.map(described).map_or(code!(__rt::None), |ty| code!(__rt::Some(#ty)));
            code!(__rt::load::Field { name: #name, ty: #ty, is_reference: #is_reference })
        });
        let form = match self.written {
            syn::Fields::Named(_) => code!(Named),
            syn::Fields::Unnamed(_) => code!(Tuple),
            syn::Fields::Unit => code!(Unit),
        };
        let name = &self.name;
        code!(__rt::load::Variant { name: #name, form: __rt::load::Form::#form, fields: __rt::load::list([#(#fields),*]) })
    }

    /// The arms of `part`.
    fn parts(&self) -> TokenStream {
        let arm = |(index, Field { member, ty, .. }): (usize, &Field)| {
            let (path, index, ty) = (&self.path, number(index), (*ty)?);
            Some(code!((#path { #member: __part, .. }, #index) => __rt::load::Has::<#ty>::any(__part),))
        };
        self.fields.iter().enumerate().filter_map(arm).collect()
    }

    fn build(&self) -> TokenStream {
        let value = |(index, Field { member, ty, is_reference }): (usize, &Field)| {
            let (index, ty) = (number(index), ty.filter(|_| !is_reference)?);
            Some(code!(#member: __arguments.value::<#ty>(#index, __cx)?,))
        };
        let (path, values) = (&self.path, self.fields.iter().enumerate().map(value).collect::<Option<TokenStream>>());
        values.map_or(code!(__rt::corrupt()), |values| code!(__rt::Ok(#path { #values })))
    }
}
