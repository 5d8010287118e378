//! The struct beside a leaf's function, and its methods.

use super::Role;
use super::returns::{self, Returns};
use super::signature::{Function, Leaf, Parameter, Source};
use crate::Features;
use crate::diagnostics::Reported;
use crate::quoting::{checked_alias, generated_visibility, located, number};
use crate::reading::Mode;
use crate::tokens::{self, name_of};
use crate::unused::Sifting;
use crate::{describe, reads, showing, types};
use proc_macro2::{Ident, TokenStream};
use syn::spanned::Spanned;

pub(super) struct Adapter<'a> {
    pub leaf: &'a Leaf,
    pub function: &'a Function,
    pub name: String,
    pub features: Features,
}

pub fn adapter(leaf: &Leaf, function: &Function, features: Features) -> TokenStream {
    let adapter = Adapter { leaf, function, features, name: name_of(&function.signature.ident) };
    let (written, items) = adapter.items();

    // As with a tree, a parameter lets a `pub` leaf have a value of a private type.
    let parameter = written.filter(|_| function.is_shared()).map(|ty| code!(<__Returned = #ty>));
    let marker = parameter.as_ref().map(|_| code!(returned: bt_runtime::__private::PhantomData<fn() -> __Returned>));
    let allowance = parameter.as_ref().map(|_| code!(#[allow(private_interfaces)]));
    let deprecation = function.attributes.iter().find(|attribute| attribute.path().is_ident("deprecated"));
    // A tree that uses it still gets the warning, since it imports the function.
    let own_use = deprecation.map(|_| code!(#[allow(deprecated)]));
    let casing = crate::editor::is_active().then(|| code!(#[allow(non_camel_case_types)]));
    let (name, visibility, shared) =
        (struct_name(function), generated_visibility(&function.visibility), function.shared_attributes());
    code! {
        #shared
        #allowance
        #casing

        #[doc(hidden)]
        #visibility struct #name #parameter { #marker }

        #shared
        #own_use
        const _: () = {
            use bt_runtime::__private as __rt;
            use __rt::methods::*;
            #items
        };
    }
}

/// For a function with a mistake in it: a type that keeps trees from reporting more.
pub fn stand_in(function: &Function, reported: &Reported) -> TokenStream {
    let (name, visibility, ty) = (struct_name(function), generated_visibility(&function.visibility), reported.ty());
    code!(#visibility type #name = #ty;)
}

/// The function's name, marked as generated so that lints leave it alone.
fn struct_name(function: &Function) -> Ident {
    let written = &function.signature.ident;
    // An editor must take it for the user's own, to rename it with the function.
    if crate::editor::is_active() { written.clone() } else { located(written, written.span()) }
}

impl Adapter<'_> {
    /// The impls, and the type that the leaf's value is derived from.
    fn items(&self) -> (Option<syn::Type>, TokenStream) {
        let (leaf, signature) = (self.leaf, &self.function.signature);
        let (name, call) = (&signature.ident, self.call());
        let Returns { aliases, value, given, written, outcome, sifting } = if leaf.role == Role::Condition {
            // Nearly every condition returns a plain `bool`, and a debug build should not pay for the others.
            let is_plain = matches!(&signature.output, syn::ReturnType::Type(_, ty) if types::is_named(ty, &["bool"]));
            let test = if is_plain {
                code!(__rt::Ok(#call))
            } else {
                returns::reader(&self.name, signature).answer(&call, &code!(__rt::bool))
            };
            Returns::unit(test)
        } else {
            returns::returns(&self.name, signature, if leaf.as_value { Mode::AsValue } else { Mode::Usual }, &call)
        };

        let (mut state, wrap_state) = self.stored(Source::State, &code!(__Kept), |ty| ty);
        let (memory, wrap_memory) = self.stored(Source::Memory, &code!(__Memory), |ty| code!(__rt::Option<#ty>));
        let mut methods = match (leaf.role, signature.asyncness) {
            (Role::Condition, _) => self.condition(&outcome),
            (_, None) => self.entry_point(&given, &outcome),
            (_, Some(_)) => {
                state = self.task(&given);
                self.start_future(&given, &outcome)
            }
        };
        methods.extend(self.resume(&given));
        let has_state = code!(const HAS_STATE: __rt::bool = __rt::size_of::<#state>() > 0;);
        if self.sleeper().is_some() {
            state = code!(__rt::Sleeper<#state>);
        }
        let (pace, mut state) = self.with_clean_up(state);
        let mut constants = self.hook_constants();
        if leaf.role == Role::Condition {
            let is_volatile = self.is_volatile();
            state = code!(__rt::NoState);
            constants.extend(code! {
                const IS_TEST: __rt::bool = true;
                const IS_VOLATILE: __rt::bool = #is_volatile;
                #[inline]
                fn no_state<'__a>() -> &'__a mut __rt::NoState { &mut [] }
            });
        }
        // A control node is called in a `notify` too, since its children may take the event.
        let hears = self.hears() || leaf.role == Role::Control;
        constants.extend(code!(#has_state const HEARS: __rt::bool = #hears;));
        constants.extend(self.stored_items());
        methods.extend(self.sift(&given, sifting));

        let (names_value, value) = (value.is_some(), value.unwrap_or(code!(__rt::Unnamed)));
        let stamps = leaf.observe.as_ref().map(|fields| number(fields.len().max(1)));
        let stamps = stamps.map_or(code!(()), |count| code!([__rt::Stamp; #count]));
        let children = leaf.children.map(|(least, most)| {
            let (least, most) =
                (number(least), if most == usize::MAX { code!(__rt::usize::MAX) } else { code!(#most) });
            code!(const CHILDREN: (__rt::usize, __rt::usize) = (#least, #most);)
        });
        let can_run = if leaf.role == Role::Condition { code!(false) } else { returns::can_run(signature) };
        let (metadata, texts, accepts, runs_in) = (self.metadata(), self.written(), self.accepts(), self.runs_in());
        let (lent, borrows) = self.loan_items();
        let listing = (self.features.load && names_value).then(|| self.listing(&value));
        let items = code! {
            #aliases #pace #wrap_state #wrap_memory #accepts #runs_in #borrows

            impl __rt::Leaf for #name {
                type State = #state;
                type Memory = #memory;
                type Value = #value;
                type Stamps = #stamps;

                const METADATA: &'static __rt::NodeMetadata = &#metadata;
                const WRITTEN: __rt::Written = #texts;
                const CAN_RUN: __rt::bool = #can_run;
                const NAMES_VALUE: __rt::bool = #names_value;
                #children
                #constants #lent
            }

            impl #name { #methods }

            #listing
        };
        (written, items)
    }

    /// The method `sift`, unless that of `Fallback` will do.
    fn sift(&self, value: &TokenStream, sifting: Option<Sifting>) -> Option<TokenStream> {
        let (generics, value, left, body) = if self.leaf.as_value {
            (code!(<__Any>), code!(__Any), code!(()), code!(__rt::discard(__outcome)))
        } else if self.leaf.role != Role::Condition && returns::hides_verdict(&self.function.signature) {
            (code!(<__Any>), code!(__Any), code!(__rt::unused::Generic<__Any>), code!(__rt::unused::generic(__outcome)))
        } else {
            // By now a leaf that takes the event has used it up, so it is too late for that one to fail.
            let Sifting { outcome, unread, .. } = sifting.filter(|_| !self.hears())?;
            (code!(), value.clone(), unread, outcome)
        };
        Some(code!(#[inline] pub fn sift #generics(__outcome: __rt::Outcome<#value>) -> __rt::Outcome<#left> { #body }))
    }

    /// The type that the tree keeps for a marked parameter, and the definition of that type.
    fn stored(
        &self,
        source: Source,
        wrapper: &TokenStream,
        held: impl Fn(TokenStream) -> TokenStream,
    ) -> (TokenStream, TokenStream) {
        let Some(Parameter { ty, .. }) = self.leaf.parameter(source) else { return (code!(()), code!()) };
        let (span, mark, text) = (ty.span(), source.mark(), tokens::text(ty));
        let message = format!("a `#[{mark}]` starts as its default: derive or implement `Default` for `{text}`");
        let check = code_at!(span=> __rt::check::that(__rt::Is::<#ty>::DEFAULT, #message););
        let alias = located(&ident!("{}_has_{mark}", self.name), span);
        let (mut items, ty) = (checked_alias(&alias, &check, &code!(#ty)), held(code!(#alias)));
        if !self.function.is_shared() {
            return (ty, items);
        }
        items.extend(code!(__rt::opaque!(#wrapper, #ty);));
        (wrapper.clone(), items)
    }

    /// The items of `impl Leaf` through which a save reaches into the leaf's state.
    fn stored_items(&self) -> TokenStream {
        let (inner, any) = (self.unwrapped(), code!(__rt::Option<&mut dyn ::core::any::Any>));
        let state = self.leaf.parameter(Source::State).map(|_| {
            let (own, sleeper) = (self.leaf.on_halt.as_ref().map(|_| code!(.own)), self.sleeper());
            code!(#[inline] fn own_state(__state: &mut Self::State) -> #any { __rt::Some(&mut (*__state) #own #sleeper #inner) })
        });
        let memory = self.leaf.parameter(Source::Memory).map(|_| {
            code!(#[inline] fn own_memory(__memory: &mut Self::Memory) -> #any { __rt::Some(__memory #inner.as_mut()?) })
        });
        let awaits = (self.leaf.on_halt.is_some() && self.features.alloc).then(|| {
            let task = self.task(&code!(()));
            code!(#[inline] fn awaits_clean_up(__state: &Self::State) -> __rt::bool { __state.wake_of_clean_up(<#task>::wake).is_some() })
        });
        let is_async = self.function.signature.asyncness.map(|_| {
            code!(
                const IS_ASYNC: __rt::bool = true;
            )
        });
        let items = code!(#state #memory #awaits);
        let items = (!items.is_empty()).then(|| code!(__rt::if_serde! {{ #items }}));
        let remembers = self.leaf.parameter(Source::Memory).filter(|_| self.features.load).map(
            |_| code!(#[inline] fn remembers(__memory: &Self::Memory) -> __rt::bool { __memory #inner.is_some() }),
        );
        code!(#is_async #items #remembers)
    }

    /// The place of the leaf's `#[state]` in its wrapper, or of its future.
    pub(super) fn own_state(&self) -> TokenStream {
        if self.leaf.on_halt.is_some() { code!(__slots.state.own) } else { code!((*__slots.state)) }
    }

    pub(super) fn unwrapped(&self) -> Option<TokenStream> {
        self.function.is_shared().then(|| code!(.0))
    }

    /// The way from the state of an action that takes `#[waker]` to its `#[state]`.
    pub(super) fn sleeper(&self) -> Option<TokenStream> {
        self.leaf.parameter(Source::Waker).map(|_| code!(.held))
    }

    /// The call of the user's function.
    fn call(&self) -> TokenStream {
        let (signature, inner, state, sleeper) =
            (&self.function.signature, self.unwrapped(), self.own_state(), self.sleeper());
        let mut arguments = (0..).map(|index| self.argument(index));
        let values = self.leaf.parameters.iter().map(|parameter| match (parameter.source, parameter.ty.span()) {
            (Source::Context, _) => code!(__cx),
            (Source::Children, _) => code!(__children),
            (Source::Argument, _) => arguments.next().unwrap_or_default(),
            (Source::State, _) => code!(&mut #state #sleeper #inner),
            (Source::Memory, _) => code!(__slots.memory #inner.get_or_insert_with(__rt::Default::default)),
            (Source::Now, span) => code_at!(span=> __now),
            (Source::Waker, _) => code!(__input.waker),
            (Source::Event, _) => code!(__input.read_event()),
        });
        let explicit = signature.generics.params.iter().filter_map(|parameter| match parameter {
            syn::GenericParam::Type(syn::TypeParam { ident, .. })
            | syn::GenericParam::Const(syn::ConstParam { ident, .. }) => Some(ident),
            syn::GenericParam::Lifetime(_) => None,
        });
        let (name, wait) = (&signature.ident, signature.asyncness.map(|_| code!(.await)));
        let call = code!(#name::<#(#explicit),*>(#(#values),*) #wait);
        if sleeper.is_none() {
            return call;
        }
        code!(({ let __answer = #call; #state.note(__rt::Answered(&__answer).__readiness(), __input); __answer }))
    }

    /// A method that takes the arguments, the context and `more`.
    fn method(
        &self,
        verb: &str,
        generics: &syn::Generics,
        more: &TokenStream,
        returns: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream {
        let name = self.method_name(verb);
        let arguments = self.leaf.arguments().enumerate().map(|(index, Parameter { ty, .. })| {
            let name = located(&ident!("__argument_{index}"), ty.span());
            if let Some(loan) = self.loan_bound(index) {
                let bounds = self.future_bounds();
                return code_at!(ty.span()=> mut #name: impl #loan + #bounds,);
            }
            let written = self.argument_type(ty);
            code_at!(ty.span()=> #name: #written,)
        });
        let context = self.leaf.parameter(Source::Context).map(|context| &context.ty);
        let context = context.map_or(code!(&(impl __rt::AnyContext + ?__rt::Sized)), |ty| code!(#ty));
        let (generics, _, bounds) = generics.split_for_impl();
        code!(#[inline] pub fn #name #generics(#(#arguments)* __cx: #context, #more) -> #returns #bounds { #body })
    }

    /// Where rustc says that a method is defined, it shows the user's function.
    pub(super) fn method_name(&self, verb: &str) -> Ident {
        located(&ident!("{verb}"), self.function.signature.fn_token.span)
    }

    fn argument_type(&self, ty: &syn::Type) -> TokenStream {
        match (types::bare(ty), self.function.signature.asyncness) {
            (syn::Type::ImplTrait(written), Some(_)) => {
                let (written, needed) = (written.bounds.iter(), self.future_bounds());
                code!(impl #(#written +)* #needed)
            }
            _ => code!(#ty),
        }
    }

    /// What a generic argument needs in order to be kept in the future.
    fn future_bounds(&self) -> TokenStream {
        if self.leaf.local { code!('static) } else { code!(__rt::Send + 'static) }
    }

    pub(super) fn slots(&self) -> TokenStream {
        let generics = self.hook_generics().1;
        code!(__rt::Slots<'_, <Self as __rt::Leaf>::State, <Self as __rt::Leaf>::Memory, #generics>)
    }

    /// Declares what [`Self::call`] needs of `__input`. A future cannot borrow that.
    fn now(&self) -> Option<TokenStream> {
        self.leaf.parameter(Source::Now).map(|_| code!(let __now = __input.now;))
    }

    fn entry_point(&self, value: &TokenStream, outcome: &TokenStream) -> TokenStream {
        let children = self.leaf.parameter(Source::Children).map(|Parameter { ty, .. }| code!(__children: #ty,));
        let (slots, now, (witness, shown)) = (self.slots(), self.now(), self.shown(true));
        let outcome = if self.hears() { code!(__input.answered(__slots.why, #outcome)) } else { outcome.clone() };
        let state = self.own_state();
        let turn = self.sleeper().map(|_| code!(if #state.sits_out(__input) { return __rt::Outcome::Running; }));
        self.method(
            "call",
            &self.function.signature.generics,
            &code!(#children __slots: #slots, #witness),
            &code!(__rt::Outcome<#value>),
            &code!(let __input = __slots.input; #turn #now #shown #outcome),
        )
    }

    pub(super) fn hears(&self) -> bool {
        self.leaf.parameter(Source::Event).is_some()
    }

    /// Whether a condition's answer can change with no signal, whatever it observes.
    fn is_volatile(&self) -> bool {
        self.hears() && self.leaf.observe.is_none() || self.leaf.parameter(Source::Now).is_some()
    }

    fn condition(&self, test: &TokenStream) -> TokenStream {
        let (generics, now) = (&self.function.signature.generics, self.now());
        let returns = code!(__rt::Fallible<__rt::bool>);
        let (witness, shown) = self.shown(false);
        let more = code!(__input: &__rt::Input<'_>, #witness);
        // A run that polls the condition reads no signals, but a source that can wake it should. One behind a call or an
        // index may not be there to read.
        let fields = self.leaf.observe.iter().flatten().filter(|field| !field.has_calls());
        let sources: Vec<_> = fields.map(Self::signal).collect();
        let listens = (!sources.is_empty())
            .then(|| code!(if let __waker @ __rt::Some(_) = __input.given_waker() { #(let _ = #sources;)* }));
        let test = &listens.map_or(test.clone(), |listens| code!({ #listens #test }));
        let mut methods = self.method("test", generics, &more, &returns, &code!(#now #shown #test));
        methods.extend(self.entry_point(&code!(()), &code!(__rt::read::tested(#test))));
        methods.extend(self.leaf.observe.as_deref().map(|fields| self.signals(fields)));
        methods
    }

    fn signal(field: &tokens::Code) -> TokenStream {
        let behind_call = field.has_calls().then(|| code!(.behind_call()));
        code_at!(field.span()=> __rt::signal(&__cx.#field, __waker) #behind_call)
    }

    fn signals(&self, fields: &[tokens::Code]) -> TokenStream {
        let sources = fields.iter().map(Self::signal);
        // An event outdates an observer's snapshot, so that needs a stamp.
        let sources = sources.chain(fields.is_empty().then(|| code!(__rt::UNCHANGING)));
        let context = self.leaf.context.clone().unwrap_or_else(|| syn::parse_quote!(impl ?__rt::Sized));
        let (name, generics) =
            (self.method_name("signals"), types::generics_for(&context, &self.function.signature.generics));
        let ((generics, _, bounds), polled) = (generics.split_for_impl(), self.is_volatile().then(|| code!(.polled())));
        let warnings = self.unobserved();
        code! {
            #[inline]
            pub fn #name #generics(__cx: &#context, __waker: __rt::Option<&__rt::Waker>) -> __rt::Signals<<Self as __rt::Leaf>::Stamps> #bounds {
                #warnings
                __rt::listed([#(#sources),*]) #polled
            }
        }
    }

    /// The fields of the context that its body plainly reads.
    fn reads(&self) -> Vec<reads::Read> {
        let context =
            self.leaf.parameter(Source::Context).and_then(|context| syn::parse2(context.pattern.clone()).ok());
        let Some((context, body)): Option<(Ident, _)> = context.zip(self.function.parsed_body()) else {
            return Vec::new();
        };
        reads::reads(body, &[&context]).into_iter().filter(|read| !read.fields.is_empty()).collect()
    }

    /// The parameter for a witness, and statements that show it the arguments and what a condition reads.
    ///
    /// As an operand, a condition is part of an evaluation that has begun. A control node's children have the host.
    fn shown(&self, is_node: bool) -> (Option<TokenStream>, TokenStream) {
        if !self.features.trace || self.leaf.role == Role::Control {
            return (None, code!());
        }
        let is_condition = self.leaf.role == Role::Condition;
        let fields = if is_condition { self.reads() } else { Vec::new() };
        let fields = fields.iter().map(|read| {
            let path = code!(#read).into_iter().skip(1);
            (tokens::text(read), code!(__cx #(#path)*))
        });
        let arguments = self.leaf.arguments().enumerate().map(|(index, Parameter { pattern, .. })| {
            let name = ident!("__argument_{index}");
            (tokens::text(pattern), code!(#name))
        });
        let shown = showing::show(fields.chain(arguments));
        let begin =
            (is_node && !shown.is_empty()).then(|| showing::begin(if is_condition { "Read" } else { "Argument" }));
        (Some(showing::parameter()), code!(#begin #shown))
    }

    fn unobserved(&self) -> Option<TokenStream> {
        let context = &self.leaf.parameter(Source::Context).filter(|_| !self.is_volatile())?.pattern;
        let sources: Vec<_> = self.leaf.observe.iter().flatten().map(|field| code!(#context.#field)).collect();
        reads::unobserved(&self.reads(), &sources, &code!(__cx))
    }

    /// The function that boxes one of the leaf's futures.
    pub(super) fn boxing(&self) -> Ident {
        located(
            &if self.leaf.local { ident!("local_future") } else { ident!("send_future") },
            self.function.signature.ident.span(),
        )
    }

    /// The type that holds one whose value is `value`.
    pub(super) fn task(&self, value: &TokenStream) -> TokenStream {
        if self.leaf.local {
            code!(__rt::Task<__rt::LocalFuture<#value>>)
        } else {
            code!(__rt::Task<__rt::SendFuture<#value>>)
        }
    }

    fn start_future(&self, value: &TokenStream, outcome: &TokenStream) -> TokenStream {
        let signature = &self.function.signature;
        let bounds = self.future_bounds();
        let (mut generics, mut moved) = (self.generics_with_referents(), Vec::new());
        for parameter in generics.type_params_mut() {
            // Bounds in two places would be a lint's business, so all go in the `where` clause.
            let (name, own) = (&parameter.ident, std::mem::take(&mut parameter.bounds).into_iter());
            moved.push(syn::parse_quote!(#name: #(#own +)* #bounds));
        }
        generics.make_where_clause().predicates.extend::<Vec<syn::WherePredicate>>(moved);
        let (now, boxed, slots, task) = (self.now(), self.boxing(), self.slots(), self.own_state());
        let future = code_at!(signature.ident.span()=> __rt::#boxed(async move { #outcome }));
        let (witness, shown) = self.shown(true);
        let body = code!(let __input = __slots.input; #now #shown #task.start(#future, __input));
        self.method("call", &generics, &code!(__slots: #slots, #witness), &code!(__rt::Outcome<#value>), &body)
    }

    fn accepts(&self) -> TokenStream {
        let name = &self.function.signature.ident;
        match self.leaf.parameter(Source::Event).map(|event| &event.ty) {
            Some(event) => code!(impl __rt::Accepts<#event> for #name {}),
            None => code!(impl<__Event> __rt::Accepts<__Event> for #name {}),
        }
    }

    /// The contexts that a control node can be given. Its children need the very same type.
    fn runs_in(&self) -> Option<TokenStream> {
        let syn::Signature { ident: name, generics, .. } = &self.function.signature;
        let context = self.leaf.context.as_ref().map(types::bare).filter(|_| self.leaf.role == Role::Control)?;
        Some(if returns::is_fixed(context, generics) && !matches!(context, syn::Type::TraitObject(_)) {
            code!(impl __rt::RunsIn<#context> for #name {})
        } else {
            code!(impl<__Context: ?__rt::Sized> __rt::RunsIn<__Context> for #name {})
        })
    }

    fn written(&self) -> TokenStream {
        let text = |source| self.leaf.parameter(source).map(|parameter| tokens::text(&parameter.ty));
        let context = self.leaf.context.as_ref().map(tokens::text).unwrap_or_default();
        let event = text(Source::Event).unwrap_or_default();
        let kept = [Source::State, Source::Memory].into_iter().filter_map(text);
        let keeps = kept.map(|ty| format!("`{ty}`")).collect::<Vec<_>>().join(" and ");
        code!(__rt::Written { context: #context, event: #event, keeps: #keeps })
    }

    fn metadata(&self) -> TokenStream {
        let (name, docs) = (&self.name, tokens::docs(&self.function.attributes));
        let kind = match self.leaf.role {
            Role::Action => code!(Action),
            Role::Condition => code!(Condition),
            Role::Control => code!(Control),
        };
        let parameters =
            describe::parameters(self.leaf.arguments().map(|parameter| (&parameter.pattern, &parameter.ty)));
        let (attributes, location) =
            (describe::attributes(&self.leaf.attributes), describe::location(self.function.signature.ident.span()));
        code!(__rt::NodeMetadata { name: #name, keyword: #name, kind: __rt::NodeKind::#kind, docs: #docs, #parameters #attributes #location ..__rt::BLANK })
    }
}
