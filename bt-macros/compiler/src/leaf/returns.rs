//! What a leaf's return type says about its value.

use super::Role;
use crate::reading::{self, LAYERS, Mode, Reader};
use crate::tokens::{mentions, name_of};
use crate::types::{argument_of, bare, borrows, generics_in, is_named, last_segment};
use crate::unused::{Sifting, dropped};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;

pub struct Returns {
    /// Type aliases that `value` needs.
    pub aliases: TokenStream,
    /// The type of the value, if it is the same for every call.
    pub value: Option<TokenStream>,
    /// The type of the value that the adapter gives.
    pub given: TokenStream,
    /// The written type that `value` is derived from.
    pub written: Option<syn::Type>,
    /// An `Outcome<#given>`.
    pub outcome: TokenStream,
    /// How to read the results in its value, if nothing takes that.
    pub sifting: Option<Sifting>,
}

impl Returns {
    pub fn unit(outcome: TokenStream) -> Self {
        Self { aliases: code!(), value: Some(code!(())), given: code!(()), written: None, outcome, sifting: None }
    }
}

/// Whether it is the same type in every call.
pub fn is_fixed(ty: &syn::Type, generics: &syn::Generics) -> bool {
    !borrows(ty) && generics_in(ty, generics).is_empty()
}

pub fn reader<'a>(name: &'a str, signature: &syn::Signature) -> Reader<'a> {
    let syn::ReturnType::Type(_, ty) = &signature.output else { return Reader::new(name, signature.ident.span()) };
    let (generics, bounds) = (&signature.generics, &signature.generics.where_clause);
    let generics_are_static = code!(#generics #bounds).to_string().contains("'static");
    let may_borrow = |ty: &syn::Type| borrows(ty) || !(generics_are_static || generics_in(ty, generics).is_empty());

    // In `Result<&str, io::Error>` only the value borrows, so the error can still be kept whole.
    let (mut inner, mut static_layers) = (&**ty, 0);
    while let Some(held) = argument_of(inner, &["Result", "Poll"]).filter(|_| !may_borrow(&without_value(inner))) {
        (inner, static_layers) = (held, static_layers + 1);
    }
    Reader { node: name, span: ty.span(), static_layers: if may_borrow(inner) { static_layers } else { LAYERS } }
}

/// `Result<(), E>`, for a `Result<T, E>`.
fn without_value(wrapper: &syn::Type) -> syn::Type {
    let mut wrapper = bare(wrapper).clone();
    if let syn::Type::Path(syn::TypePath { path, .. }) = &mut wrapper
        && let Some(syn::PathArguments::AngleBracketed(generic)) =
            path.segments.last_mut().map(|last| &mut last.arguments)
        && let Some(value) = generic.args.iter_mut().find(|argument| matches!(argument, syn::GenericArgument::Type(_)))
    {
        *value = syn::parse_quote!(());
    }
    wrapper
}

/// Reads the result of `call`.
pub fn returns(name: &str, signature: &syn::Signature, mode: Mode, call: &TokenStream) -> Returns {
    let unit = Returns::unit;
    let ty = match &signature.output {
        syn::ReturnType::Type(_, ty) if !matches!(bare(ty), syn::Type::Never(_)) => &**ty,
        syn::ReturnType::Type(..) => return unit(call.clone()),
        syn::ReturnType::Default => return unit(code!({ #call; __rt::Outcome::Success(()) })),
    };
    let layers = layers(ty);
    let outcome = reader(name, signature).outcome(call, mode, layers);

    // The runtime can classify only a fixed type, so the generic or borrowed layers are taken off by name.
    let mut inner = ty;
    while let (false, Some(held)) = (is_fixed(inner, &signature.generics), argument_of(inner, &["Result", "Poll"])) {
        inner = held;
    }
    if is_fixed(inner, &signature.generics) {
        let (aliases, value) = reading::value_type(&code!(#inner), mode, layers);
        let aliases = code!(#aliases type __Value = #value;);
        return Returns {
            aliases,
            value: Some(code!(__Value)),
            given: code!(__Value),
            written: Some(inner.clone()),
            outcome,
            sifting: sifting(name, signature, mode),
        };
    }
    let value = written_value(ty, mode);
    if !borrows(value) {
        return Returns { value: None, given: code!(#value), ..unit(outcome) };
    }
    // No tree can take a value that borrows.
    if matches!(mode, Mode::AsValue) {
        return unit(code!(__rt::discard(#outcome)));
    }
    let sifted = sifting(name, signature, mode).map(|Sifting { outcome, .. }| code!(let __outcome = #outcome;));
    let is_generic =
        signature.generics.type_params().any(|parameter| mentions(code!(#value)).contains(&name_of(&parameter.ident)));
    let dropped = dropped(value.span(), is_generic);
    unit(code!({ let __outcome = #outcome; #sifted #dropped }))
}

/// What is left of a return type without the wrappers that decide the leaf's result, going by their names.
fn written_value(ty: &syn::Type, mode: Mode) -> &syn::Type {
    let inner = std::iter::successors(Some(ty), |ty| argument_of(ty, &["Result", "Poll"])).last().unwrap_or(ty);
    let verdicts: &[_] = if matches!(mode, Mode::Usual) { &["Outcome", "Option"] } else { &["Outcome"] };
    argument_of(inner, verdicts).unwrap_or(inner)
}

fn sifting(name: &str, signature: &syn::Signature, mode: Mode) -> Option<Sifting> {
    let (syn::ReturnType::Type(_, ty), Mode::Usual) = (&signature.output, mode) else { return None };
    let value = written_value(ty, mode);
    let is_verdict = std::iter::successors(Some(&**ty), |ty| argument_of(ty, &["Result", "Poll"]))
        .any(|layer| last_segment(layer, &["Status", "Result", "Outcome"]).is_some() && std::ptr::eq(layer, value));
    let static_layers = usize::from(is_fixed(value, &signature.generics));
    Sifting::of(value, &Reader { node: name, span: value.span(), static_layers }).filter(|_| !is_verdict)
}

/// A constant expression: whether a call can leave the leaf running. It uses [`Returns::aliases`].
pub fn can_run(signature: &syn::Signature) -> TokenStream {
    if is_written_to_end(signature) {
        return code!(false);
    }
    let holds_running = sifting("", signature, Mode::Usual).is_some_and(|sifting| sifting.can_run);
    if signature.asyncness.is_some() || holds_running { code!(true) } else { in_any_layer(signature, &code!(RUNS)) }
}

/// The same for whether a call can give an error, other than by panicking.
pub fn can_err(signature: &syn::Signature, role: Role) -> TokenStream {
    match &signature.output {
        syn::ReturnType::Type(_, ty) if is_named(ty, &["bool"]) => code!(false),
        _ if role == Role::Condition || sifting("", signature, Mode::Usual).is_some() => code!(true),
        _ => in_any_layer(signature, &code!(ERRS)),
    }
}

/// Whether a constant of the runtime's `Of` may hold of the return type, or of what that wraps.
fn in_any_layer(signature: &syn::Signature, constant: &TokenStream) -> TokenStream {
    match &signature.output {
        syn::ReturnType::Default => code!(false),
        syn::ReturnType::Type(_, ty)
            if is_fixed(ty, &signature.generics) && !matches!(bare(ty), syn::Type::Never(_)) =>
        {
            let layers = (0..=layers(ty)).map(|layer| ident!("__Layer{layer}"));
            code!(#(__rt::read::Of::<#layers>::#constant)||*)
        }
        syn::ReturnType::Type(..) => code!(true),
    }
}

/// Most leaves return `bool` or `Status`, and reading those needs less code.
fn layers(ty: &syn::Type) -> usize {
    if is_named(ty, &["bool", "Status"]) { 0 } else { LAYERS }
}

/// Whether what decides the leaf's result is a generic type, such as `T` or `Result<C::Output, E>`.
pub fn hides_verdict(signature: &syn::Signature) -> bool {
    let syn::ReturnType::Type(_, ty) = &signature.output else { return false };
    let layers = std::iter::successors(Some(&**ty), |ty| argument_of(ty, &["Result", "Poll"]));
    let Some(syn::Type::Path(syn::TypePath { qself, path, .. })) = layers.last().map(bare) else { return false };
    let first = qself.as_ref().map_or(path.segments.first().map(|first| first.ident.to_token_stream()), |qself| {
        Some(qself.ty.to_token_stream())
    });
    !generics_in(first, &signature.generics).is_empty()
}

/// Whether a return type that no constant can name, such as `Result<bool, C::Error>`, shows that it never says "running".
fn is_written_to_end(signature: &syn::Signature) -> bool {
    let (syn::ReturnType::Type(_, ty), None) = (&signature.output, signature.asyncness) else { return false };
    let held = std::iter::successors(Some(&**ty), |ty| argument_of(ty, &["Result"])).last().unwrap_or(ty);
    let is_unit = matches!(bare(held), syn::Type::Tuple(tuple) if tuple.elems.is_empty());
    let is_answer = is_unit || is_named(held, &["bool"]) || argument_of(held, &["Option"]).is_some();
    is_answer && !is_fixed(ty, &signature.generics)
}
