//! The types of values, with checks that a node can give the type wanted of it, and that the tree can store that.

use super::Emitter;
use crate::ast::Usage;
use crate::ir::{NodeId, Ty, Within};
use crate::kinds::Shape;
use crate::quoting::number;
use crate::{tokens, types};
use proc_macro2::TokenStream;
use quote::ToTokens;

impl Emitter<'_, '_> {
    pub(super) fn ty(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Written(ty) => code!(#ty),
            Ty::Invalid(reported) => reported.ty().into_token_stream(),
            Ty::ValueOf(call) if call.usage == Usage::Subtree => {
                let tree = self.alias(call);
                code_at!(tree.span()=> <#tree as __rt::Compiled>::Value)
            }
            Ty::ValueOf(call) => {
                let (leaf, name) = (self.alias(call), call.keyword());
                let check = code_at!(leaf.span()=> __rt::check::names_value::<#leaf>(#name););
                let value = code!(<#leaf as __rt::Leaf>::Value);
                self.checked_type(format!("value {leaf}"), ["stores", &name], leaf.span(), &check, &value)
                    .into_token_stream()
            }
            Ty::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.ty(part));
                code!((#(#parts,)*))
            }
            Ty::Array(item) => Some(self.ty(item)).map(|item| code!([#item; 1])).unwrap_or_default(),
            Ty::Optional(inner) => Some(self.ty(inner)).map(|inner| code!(__rt::Option<#inner>)).unwrap_or_default(),
            Ty::Part(owner, whole, within) => {
                let (whole, index) =
                    (self.ty(whole), number(if let Within::Tuple(index) = within { *index } else { 0 }));
                let projected = code_at!(self.layout[*owner].node.span=> <#whole as __rt::Part<#index>>::Type);
                written_part(whole, *within).unwrap_or(projected)
            }
            Ty::Shaped(id, ty) => self.shaped(*id, self.ty(ty)),
        }
    }

    fn shaped(&self, id: NodeId, ty: TokenStream) -> TokenStream {
        let entry = &self.layout[id];
        let (keyword, span) = (&entry.node.label.keyword, entry.node.span);
        let parsed = syn::parse2(ty.clone()).ok();
        let written = parsed.as_ref().map(types::bare);
        let Some((parts, message)) = crate::check::misshapen(self.layout, id) else { return ty };
        let (is_plain, test) = match entry.row.value {
            Shape::Tuple { .. } => {
                let length = number(parts);
                (
                    matches!(written, Some(syn::Type::Tuple(tuple)) if tuple.elems.len() == parts),
                    code!(__rt::matches!(__rt::Is::<#ty>::TUPLE_LENGTH, __rt::Some(#length))),
                )
            }
            Shape::Array => (matches!(written, Some(syn::Type::Array(_))), code!(__rt::Is::<#ty>::ARRAY_OF_ONE)),
            _ => (
                written.is_some_and(|ty| types::argument_of(ty, &["Option"]).is_some()),
                code!(__rt::Is::<#ty>::OPTION),
            ),
        };
        if is_plain {
            return ty;
        }
        let check = code_at!(span=> __rt::check::that(#test, #message););
        self.checked_type(format!("shape {}", id.0), ["takes", keyword], span, &check, &ty).into_token_stream()
    }

    /// The type of a value that a node stores, checked to implement what the tree derives.
    pub(super) fn stored_type(&self, id: NodeId, ty: &Ty) -> TokenStream {
        let (span, ty) = (self.layout[id].node.span, self.ty(ty));
        let checks = self.derive_checks(&ty, |implements, derive| {
            let message = format!(
                "this tree derives `{derive}`, and stores this node's value: derive it on the value's type too"
            );
            code_at!(span=> __rt::check::that(#implements, #message);)
        });
        if checks.is_empty() {
            return ty;
        }
        self.checked_type(format!("stored {}", tokens::text(&ty)), ["stores", "value"], span, &checks, &ty)
            .into_token_stream()
    }
}

/// The part of a type that is spelt out in it.
fn written_part(ty: TokenStream, within: Within) -> Option<TokenStream> {
    let part = match (types::bare(&syn::parse2(ty).ok()?), within) {
        (syn::Type::Tuple(tuple), Within::Tuple(index)) => tuple.elems.iter().nth(index)?.clone(),
        (syn::Type::Array(array), Within::Array) => (*array.elem).clone(),
        (ty, Within::Optional) => types::argument_of(ty, &["Option"])?.clone(),
        _ => return None,
    };
    Some(code!(#part))
}
