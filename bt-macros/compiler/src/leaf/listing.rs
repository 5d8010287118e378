//! What lets `library!` list a leaf: the types of its arguments, and calls that take those as one tuple.

use super::Role;
use super::adapter::Adapter;
use super::returns::is_fixed;
use super::signature::Source;
use crate::loading::{Argument, described, signature};
use crate::types;
use proc_macro2::TokenStream;

impl Adapter<'_> {
    /// `None` if a file could not give it its arguments.
    pub(super) fn listing(&self, value: &TokenStream) -> Option<TokenStream> {
        let (leaf, written) = (self.leaf, &self.function.signature);
        let arguments = leaf.arguments().map(|parameter| Argument::of(&parameter.ty, &written.generics));
        let arguments: Vec<_> = arguments.collect::<Option<_>>().filter(|_| !self.borrows())?;
        let (name, (generics, _, bounds)) = (&written.ident, written.generics.split_for_impl());
        let context = leaf.parameter(Source::Context).map(|context| &context.ty);
        // rustc can infer only those generics that the context needs.
        let inferred = types::generics_for(context, &written.generics);
        let count = |generics: &syn::Generics| generics.params.len() - generics.lifetimes().count();
        if count(&inferred) < count(&written.generics) {
            return None;
        }
        let context = context.map_or(code!(&(impl __rt::AnyContext + ?__rt::Sized)), |ty| code!(#ty));

        // The value's own type is known only to rustc, but the types inside it are written.
        let returned = if let syn::ReturnType::Type(_, ty) = &written.output { Some(&**ty) } else { None };
        let layers = std::iter::successors(returned, |ty| types::argument_of(ty, &["Result", "Poll", "Outcome"]));
        let inside = layers
            .last()
            .filter(|ty| is_fixed(ty, &written.generics) && !matches!(ty, syn::Type::Never(_)))
            .map(described)
            .into_iter();
        let event = leaf.parameter(Source::Event).map(|event| &event.ty);
        let signature = signature(
            name,
            &arguments,
            &code!({ #(#inside;)* __rt::load::describe!(__types, #value, "") }),
            event,
            &self.as_hook(),
        );

        let names: Vec<_> = (0..arguments.len()).map(|index| ident!("__argument_{index}")).collect();
        let types: Vec<_> = leaf.arguments().map(|parameter| &parameter.ty).collect();
        let reads = arguments.iter().enumerate().map(|(index, argument)| argument.read(index));
        let given = code!((#(#names,)*): (#(#types,)*), __cx: #context);
        let (children, pass) = match leaf.parameter(Source::Children).map(|children| &children.ty) {
            Some(ty) => (code!(__children: #ty), code!(__children,)),
            None => (code!(_: &mut impl __rt::Sized), code!()),
        };
        // The interpreter shows no values.
        let witness = (self.features.trace && leaf.role != Role::Control).then(|| code!(&mut ()));
        let (test_given, test) = if leaf.role == Role::Condition {
            (
                code!(#generics(#given, __input: &__rt::Input<'_>)),
                code!(#bounds { Self::test(#(#names,)* __cx, __input, #witness) }),
            )
        } else {
            (code!((_: impl __rt::Sized, _: &impl __rt::Sized, _: &__rt::Input<'_>)), code!({ __rt::corrupt() }))
        };
        let slots = self.slots();
        let read: Vec<_> = arguments.iter().map(|argument| argument.given_type(&code!('__a))).collect();
        Some(code! {
            #signature

            impl #name {
                #[inline(always)]
                pub fn read_arguments<'__a>(__arguments: &__rt::load::Arguments<'__a>, __cx: &dyn __rt::load::Fields) -> __rt::Fallible<(#(#read,)*)> {
                    __rt::Ok((#(#reads,)*))
                }
                #[inline]
                pub fn call_with #generics(#given, #children, __slots: #slots) -> __rt::Outcome<#value> #bounds {
                    Self::call(#(#names,)* __cx, #pass __slots, #witness)
                }
                #[inline]
                pub fn test_with #test_given -> __rt::Fallible<__rt::bool> #test
            }
        })
    }

    /// A compiled tree calls a hook's function itself, with only the context and what the hook is told.
    fn as_hook(&self) -> TokenStream {
        let is_plain = |source| matches!(source, Source::Context | Source::Argument);
        let is_unit = |ty: &syn::Type| matches!(types::bare(ty), syn::Type::Tuple(tuple) if tuple.elems.is_empty());
        match &self.function.signature.output {
            _ if self.leaf.parameter(Source::Context).is_none() => code!(Unfit),
            _ if !self.leaf.parameters.iter().all(|parameter| is_plain(parameter.source)) => code!(Unfit),
            syn::ReturnType::Default => code!(ReturnsNothing),
            syn::ReturnType::Type(_, ty) if types::argument_of(ty, &["Result"]).is_some_and(is_unit) => {
                code!(ReturnsResult)
            }
            syn::ReturnType::Type(..) => code!(Unfit),
        }
    }
}
