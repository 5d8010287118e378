//! The fields of `NodeMetadata` that trees and leaves both have.

use crate::quoting::number;
use crate::tokens;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

pub fn location(span: Span) -> TokenStream {
    let (line, column) = (number(span.start().line), number(span.start().column + 1));
    code!(location: __rt::Location { file: __rt::file!(), line: #line, column: #column },)
}

pub fn attributes(attributes: &[(String, String)]) -> TokenStream {
    let pairs = attributes.iter().map(|(name, text)| code!((#name, #text)));
    code!(attributes: &[#(#pairs),*],)
}

pub fn parameters(parameters: impl Iterator<Item = (impl ToTokens, impl ToTokens)>) -> TokenStream {
    let parameters = parameters.map(|(name, ty)| {
        let (name, ty) = (tokens::text(name), tokens::text(ty));
        code!(__rt::Parameter { name: #name, ty: #ty })
    });
    code!(parameters: &[#(#parameters),*],)
}
