//! The types that a file writes.

use super::{Checked, Checker, advice, all};
use crate::types::{Shape, Ty};
use bt_compiler::tokens::name_of;
use quote::ToTokens;

const MAX_ARRAY: usize = 1000;

impl Checker<'_> {
    pub fn written_type(&mut self, written: &syn::Type) -> Checked<Ty> {
        self.bounded(&written.to_token_stream())?;
        self.resolve(written)
    }

    pub(super) fn resolve(&mut self, written: &syn::Type) -> Checked<Ty> {
        match written {
            syn::Type::Paren(inner) => self.resolve(&inner.elem),
            syn::Type::Tuple(tuple) => {
                let items = all(tuple.elems.iter().map(|item| self.resolve(item)))?;
                self.compose(written, Shape::Tuple(items))
            }
            syn::Type::Array(syn::TypeArray { elem, len, .. }) => {
                let length = match len {
                    syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(length), .. }) if length.suffix().is_empty() => {
                        length.base10_parse().ok().filter(|&length| length <= MAX_ARRAY)
                    }
                    _ => None,
                };
                let Some(length) = length else {
                    return self.refuse(len, format!("expected a length up to {MAX_ARRAY}"));
                };
                let item = self.resolve(elem)?;
                self.compose(written, Shape::Array(item, length))
            }
            syn::Type::Reference(_) if written.to_token_stream().to_string().replace(' ', "") == "&'staticstr" => {
                Ok(Ty::TEXT)
            }
            syn::Type::Path(syn::TypePath { qself: None, path, .. }) => self.named_type(path),
            _ => self.refuse(written, "a tree file cannot name this type"),
        }
    }

    fn named_type(&mut self, path: &syn::Path) -> Checked<Ty> {
        let Some(last) = path.segments.last().filter(|_| path.segments.len() == 1 && path.leading_colon.is_none())
        else {
            return self.refuse(path, "write a type's name without its path");
        };
        let name = name_of(&last.ident);
        let syn::PathArguments::AngleBracketed(generic) = &last.arguments else { return self.type_called(path, &name) };
        let arguments = all(generic.args.iter().map(|argument| match argument {
            syn::GenericArgument::Type(ty) => self.resolve(ty),
            _ => self.refuse(argument, "expected a type"),
        }))?;
        if let ("Option", &[item]) = (&*name, &arguments[..]) {
            return self.compose(path, Shape::Option(item));
        }
        let arguments: Vec<_> = arguments.iter().map(|&ty| &*self.types[ty].name).collect();
        let name = format!("{name}<{}>", arguments.join(", "));
        self.type_called(path, &name)
    }

    pub(super) fn type_called(&mut self, at: impl ToTokens, name: &str) -> Checked<Ty> {
        let message = match self.types.named(name) {
            Some(Some(ty)) => return Ok(ty),
            Some(None) => format!("the library has several types named `{name}`: rename one"),
            None => {
                let advice = advice(name, self.types.names(), &format!("list it in `library!`, as `type {name}`"));
                format!("cannot find the type `{name}`: {advice}")
            }
        };
        self.refuse(at, message)
    }
}
