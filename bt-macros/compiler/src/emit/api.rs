//! What users see: the tree's struct, its constructors, and `impl Tree`.

use super::Emitter;
use crate::quoting::generated_visibility;
use crate::showing;
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    /// The value's type, if the struct takes it as a parameter. That lets a `pub` tree have a value of
    /// a private type, which Rust refuses as an associated type of a fully public impl.
    fn value_parameter(&self) -> Option<&syn::Type> {
        self.tree.value.as_ref().filter(|_| !matches!(self.tree.visibility, syn::Visibility::Inherited))
    }

    pub(super) fn declaration(&self) -> TokenStream {
        let (name, visibility, attributes, derives) =
            (&self.tree.name, &self.tree.visibility, &self.tree.attributes, self.derives());
        let (shared, outer) = (&attributes.shared, &attributes.outer);
        let parameter = self.value_parameter().map(|value| code!(<__Value = #value>));
        // Always there, and last: rustc sees from it alone that the tree is `Sized`. Looking into `root` would run
        // checks that ask the same of the context, which is a cycle if the context holds the tree.
        let value = self.value_parameter().map(|_| code!(-> __Value));
        let marker = code!(value: bt_runtime::__private::PhantomData<fn() #value>,);
        let allowance = self.value_parameter().map(|_| code!(#[allow(private_interfaces)]));
        let this = self.value_parameter().map_or(code!(#name), |value| code!(#name<#value>));
        // rustc suggests no name whose definition overlaps the mistake, so this must not span the whole macro.
        let fields = code!(root: <#this as bt_runtime::__private::Compiled>::Root, #marker);
        let declaration = quote::quote_spanned!(name.span()=> #visibility struct #name #parameter { #fields });
        code! {
            #(#shared)* #(#outer)* #derives #allowance
            #declaration
        }
    }

    /// A tree with no run under way. `params` is an `Option` of its parameters.
    pub(super) fn construct(&self, params: &TokenStream) -> TokenStream {
        code!(Self { root: __rt::Root::new(#params), value: __rt::PhantomData })
    }

    pub(super) fn api(&self) -> TokenStream {
        let tree = self.tree;
        let (name, visibility, context, event) =
            (&tree.name, generated_visibility(&tree.visibility), &tree.context.ty, tree.event_type());
        let (generics, _, bounds) = tree.generics.split_for_impl();
        let (names, types): (Vec<_>, Vec<_>) =
            tree.parameters.iter().map(|parameter| (&parameter.name, &parameter.ty)).unzip();
        let (value, take_value) = tree
            .value
            .as_ref()
            .map_or((code!(()), code!()), |value| (code!(#value), code!(__rt::taken(&mut __run.value_0))));
        let fresh = self.construct(&code!(__rt::Some(__Params(#(#names),*))));
        let default = names.is_empty().then(|| {
            code! {
                impl __rt::Default for #name {
                    #[inline]
                    fn default() -> Self { Self::new() }
                }
            }
        });
        let accepts = match &tree.attributes.event {
            Some(event) => code!(impl __rt::Accepts<#event> for #name {}),
            None => code!(impl<__Event> __rt::Accepts<__Event> for #name {}),
        };
        let witness = self.features.trace.then(showing::parameter);
        let shown = witness.as_ref().filter(|_| !names.is_empty());
        let shown: TokenStream = shown
            .into_iter()
            .flat_map(|_| [showing::begin("Argument"), showing::variables(names.iter().copied())])
            .collect();
        let context_text = &tree.context_text;
        let event_text = tree.attributes.event.as_ref().map(crate::tokens::text).unwrap_or_default();
        let (propagates, listing) =
            (tree.attributes.propagates, self.features.load.then(|| crate::loading::listed_tree(tree)));
        let host = code!(&mut __rt::Plain::<#propagates>);
        let (room, strays) = self.strays().unzip();
        let (outline, traits) = (self.outline(), self.traits_as_node());
        code! {
            #outline
            impl #name {
                /// A tree with no run under way.
                #[inline]
                #[must_use]
                #visibility fn new(#(#names: #types),*) -> Self {
                    #fresh
                }

                /// Seeds the generator that random selectors draw from, so that runs repeat.
                #[inline]
                #[must_use]
                #visibility fn with_seed(mut self, __seed: __rt::u64) -> Self {
                    self.root.seed(__seed);
                    self
                }

                /// Whether a run is under way.
                #[inline]
                #[must_use]
                #visibility fn is_running(&self) -> __rt::bool { __rt::State::is_running(&self.root.run) }

                #[doc(hidden)]
                #[inline]
                pub fn __arguments(#(#names: #types,)* #witness) -> __Params { #shown __Params(#(#names),*) }
            }

            #default
            #accepts
            #listing

            impl __rt::Compiled for #name {
                type State = __State;
                type Value = #value;
                type Root = __rt::Root<__State, __Kept, { __TRAITS.is_random as __rt::usize }, #room>;

                #[inline]
                fn parts(&mut self) -> (&mut __State, &mut __Kept, &mut [[__rt::u8; 8]]) { self.root.parts() }
                #[inline]
                fn state(&self) -> (&__State, &__Kept) { (&self.root.run, &self.root.kept) }
                #[inline]
                fn take_value(__run: &mut __State) -> #value { #take_value }
                #strays
            }

            impl __rt::Leaf for #name {
                type State = ();
                type Memory = ();
                type Value = ();
                type Stamps = ();

                const METADATA: &'static __rt::NodeMetadata = &__METADATA;
                const WRITTEN: __rt::Written = __rt::Written { context: #context_text, event: #event_text, keeps: "" };
                #traits
            }

            impl #generics __rt::Tree<#context, #value, #event> for #name #bounds {
                #[inline]
                fn tick(&mut self, __cx: &mut #context, __now: __rt::Time) -> __rt::Outcome<#value> {
                    __rt::tick(self, __cx, #host, __now)
                }
                #[inline]
                fn tick_with(&mut self, __cx: &mut #context, __step: &mut __rt::Step<'_, #context>) -> __rt::Outcome<#value> {
                    __rt::step(self, __cx, #host, __step, __rt::None)
                }
                #[inline]
                fn process_with(&mut self, __cx: &mut #context, __step: &mut __rt::Step<'_, #context>, __event: &#event) -> __rt::Outcome<#value> {
                    __rt::step(self, __cx, #host, __step, __rt::Some(__event))
                }
                #[inline]
                fn tick_all(__trees: &mut [Self], __contexts: &mut [#context], __now: __rt::Time, __ended: impl __rt::FnMut(__rt::usize, __rt::Outcome<#value>))
                where
                    for<'__sized> #context: __rt::Sized,
                {
                    __rt::tick_crowd::<_, _, #event>(__trees, __contexts, __now, __ended);
                }
                #[inline]
                fn halt(&mut self, __cx: &mut #context) { __rt::halt(self, __cx, #host); }
                #[inline]
                fn reset(&mut self, __cx: &mut #context) { __rt::reset(self, __cx, #host); }
                #[inline]
                fn next_wake(&self, __cx: &#context) -> __rt::Wake { __rt::next_wake(self, __cx) }
                #[inline]
                fn schedule(&self, __cx: &#context, __schedule: &mut __rt::Schedule) { __rt::schedule(self, __cx, __schedule); }
                #[inline]
                fn shift_time(&mut self, __from: __rt::Time, __to: __rt::Time) { __rt::shift_time::<Self, #context>(self, __from, __to); }
                #[inline]
                fn inherit_seed(&mut self, __draw: &mut dyn __rt::FnMut() -> __rt::u64) { self.root.inherit_seed(__draw); }
            }
        }
    }
}
