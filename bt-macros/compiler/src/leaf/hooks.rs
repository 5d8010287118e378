//! What a machine asks of a leaf before it evaluates the arguments: its hooks, and the future that it has started.

use super::adapter::Adapter;
use super::returns;
use super::signature::Source;
use crate::reading::{LAYERS, Mode, Reader};
use crate::tokens::Code;
use crate::types;
use crate::unused::dropped;
use proc_macro2::TokenStream;

impl Adapter<'_> {
    fn hooks(&self) -> impl Iterator<Item = &Code> {
        self.leaf.on_halt.iter().chain(&self.leaf.on_exit)
    }

    /// The generics that the hooks need, and a type that names them. Through that, rustc infers them from the call.
    pub(super) fn hook_generics(&self) -> (syn::Generics, TokenStream) {
        let (context, hooks) = (&self.leaf.context, self.hooks().map(Code::raw));
        let needed = if self.hooks().next().is_some() { code!(#context, #(#hooks,)*) } else { code!() };
        let generics = types::generics_for(needed, &self.function.signature.generics);
        let types = generics.type_params().map(|parameter| &parameter.ident);
        let lengths = generics
            .const_params()
            .filter(|parameter| types::is_named(&parameter.ty, &["usize"]))
            .map(|parameter| &parameter.ident);
        let named = code!((#(__rt::PhantomData<#types>,)* #([(); #lengths],)*));
        (generics, named)
    }

    fn call_hook(&self, hook: &Code, state: &TokenStream) -> TokenStream {
        let state = self.leaf.parameter(Source::State).map(|_| state.clone());
        hook.called_with(&[code!(__cx)].into_iter().chain(state).collect::<Vec<_>>())
    }

    fn call_on_halt(&self, hook: &Code, state: &TokenStream) -> TokenStream {
        let call = self.call_hook(hook, state);
        code_at!(hook.span()=> __rt::halting(#call))
    }

    /// The constant that says how long `on_halt` can take, and the leaf's state with room for that.
    pub(super) fn with_clean_up(&self, state: TokenStream) -> (TokenStream, TokenStream) {
        let (Some(hook), Some(context)) = (&self.leaf.on_halt, &self.leaf.context) else { return (code!(), state) };
        let generics = self.hook_generics().0;
        let is_generic = generics.lifetimes().count() < generics.params.len()
            || crate::tokens::mentions(code!(#context)).contains("impl");
        // A constant cannot ask about a generic hook, so that gets room for anything.
        let pace = if is_generic {
            code!(__rt::Pace::ANY)
        } else {
            let (own, call) = (
                self.leaf.parameter(Source::State).map(|state| &state.ty).into_iter(),
                self.call_on_halt(hook, &code!(__state)),
            );
            let (generics, _, bounds) = generics.split_for_impl();
            code!({
                const fn __pace #generics() -> __rt::Pace #bounds { __rt::pace_of(&|__cx: &mut #context, __state: &mut (#(#own)*)| #call.__pace()) }
                __pace()
            })
        };
        let task = if self.features.alloc { self.task(&code!(())) } else { code!(()) };
        (
            code!(const __PACE: __rt::Pace = #pace;),
            code!(__rt::Hooked<#state, __rt::Optional<{ __PACE.is_future }, #task>>),
        )
    }

    /// Items of the leaf's `impl Leaf`.
    pub(super) fn hook_constants(&self) -> TokenStream {
        // Loans are taken back on exit.
        let (has_halt_hook, has_exit_hook) =
            (self.leaf.on_halt.is_some(), self.leaf.on_exit.is_some() || self.borrows());
        let lingers = if has_halt_hook { code!(__PACE.lingers) } else { code!(false) };
        let can_err = returns::can_err(&self.function.signature, self.leaf.role);
        code! {
            const TRAITS: __rt::Traits = __rt::Traits {
                can_err: #can_err, lingers: #lingers, has_halt_hook: #has_halt_hook, has_exit_hook: #has_exit_hook, ..__rt::Traits::NONE
            };
        }
    }

    /// The methods `resume` and `wake`, unless those of `Fallback` will do.
    pub(super) fn resume(&self, value: &TokenStream) -> Option<TokenStream> {
        let (is_async, own) = (self.function.signature.asyncness.is_some(), self.own_state());
        let sleeper = self.sleeper();
        if !is_async && sleeper.is_none() && self.hooks().next().is_none() {
            return None;
        }
        let (inner, mut generics) = (self.unwrapped(), self.hook_generics().0);
        let state = code!(&mut #own #sleeper #inner);
        let on_exit = self
            .leaf
            .on_exit
            .as_ref()
            .map(|hook| Reader::new(&self.name, hook.span()).answer(&self.call_hook(hook, &state), &code!(())));
        let exit = if self.borrows() {
            let result = on_exit.unwrap_or(code!(__rt::Ok(())));
            Some(
                code!(__rt::Why::Exit => { let __future = __rt::replace(&mut #own, __rt::Default::default()); __rt::Some(__rt::hook_outcome(#result)) }),
            )
        } else {
            on_exit.map(|result| code!(__rt::Why::Exit => __rt::Some(__rt::hook_outcome(#result)),))
        };
        let halt = self.leaf.on_halt.as_ref().map(|hook| {
            let (outcome, abandon) = (self.halt(hook, &state), self.abandon());
            let rouse = sleeper.as_ref().map(|_| code!(#own.note(__rt::None, __slots.input);));
            code!(__rt::Why::Halt => { let __outcome = #outcome; #abandon #rouse __rt::Some(__rt::unvalued(__outcome)) })
        });
        let polled = is_async.then(|| code!(.or_else(|| #own.resume(__slots.input))));
        let value = if is_async {
            value.clone()
        } else {
            generics.params.push(syn::parse_quote!(__Value));
            code!(__Value)
        };
        let context = self.leaf.context.as_ref().filter(|_| self.hooks().next().is_some());
        let context = context.map_or(code!(&(impl __rt::AnyContext + ?__rt::Sized)), |context| code!(&mut #context));
        let (name, slots, (generics, _, bounds)) =
            (self.method_name("resume"), self.slots(), generics.split_for_impl());
        let own = if self.leaf.on_halt.is_some() { code!(__state.own) } else { code!(__state) };
        let mut wake = if is_async || sleeper.is_some() { code!(#own.wake()) } else { code!(__rt::Wake::NextTick) };
        if self.leaf.on_halt.is_some() && self.features.alloc {
            let task = self.task(&code!(()));
            wake = code!(__state.wake_of_clean_up(<#task>::wake).unwrap_or(#wake));
        }
        Some(code! {
            #[inline]
            pub fn #name #generics(__cx: #context, __slots: &mut #slots) -> __rt::Option<__rt::Outcome<#value>> #bounds {
                match __slots.why { #halt #exit _ => __slots.passed_over::<Self, _>() #polled }
            }
            #[inline]
            pub fn wake(__state: &<Self as __rt::Leaf>::State) -> __rt::Wake { #wake }
        })
    }

    /// Drops the future of an async action.
    fn abandon(&self) -> Option<TokenStream> {
        let own = self.own_state();
        self.function.signature.asyncness.map(|_| code!(#own = __rt::Default::default();))
    }

    /// An `Outcome` that is running for as long as the hook has to be called or polled.
    fn halt(&self, hook: &Code, state: &TokenStream) -> TokenStream {
        let (call, reader) = (self.call_on_halt(hook, state), Reader::new(&self.name, hook.span()));
        let read = |returned| {
            let (outcome, dropped) = (reader.outcome(&returned, Mode::Usual, LAYERS), dropped(hook.span(), false));
            code!({ let __outcome = #outcome; #dropped })
        };
        let now = read(code!(__now));
        if !self.features.alloc {
            return code!(match #call.__split() { __rt::Hook::Now(__now) => #now, __rt::Hook::Later(__never) => match __never {} });
        }
        let (task, boxed, later) = (self.task(&code!(())), self.boxing(), read(code!(__future.await)));
        let future = code_at!(hook.span()=> __rt::#boxed(async move { #later }));
        // The action's future lets go of its locks before the hook's needs them.
        let abandon = self.abandon();
        code! {
            match __slots.state.clean_up::<#task>().and_then(|__task| __task.resume(__slots.input)) {
                __rt::Some(__outcome) => __outcome,
                __rt::None => match #call.__split() {
                    __rt::Hook::Now(__now) => #now,
                    __rt::Hook::Later(__future) => {
                        #abandon
                        __slots.state.clean_up::<#task>().map_or(__rt::DONE, |__task| __task.start(#future, __slots.input))
                    }
                },
            }
        }
    }
}
