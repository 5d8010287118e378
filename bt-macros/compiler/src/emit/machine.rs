//! The machine's code, and the impls through which the runtime and other trees call it.

use super::{Emitter, names};
use crate::ir::{ChildRequest, NodeId, Purpose, Request, RoutineId, Site};
use crate::quoting::always_inline;
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    /// The parameters of whatever may call the user's code, after the state.
    pub(super) fn surroundings(&self) -> TokenStream {
        let context = &self.tree.context.ty;
        code!(__kept: &mut __Kept, __cx: &mut #context, __host: &mut __H, __frame: &mut __rt::Frame<'_>)
    }

    pub(super) fn host_bound(&self) -> TokenStream {
        let context = &self.tree.context.ty;
        code!(__H: __rt::Host<#context>)
    }

    pub(super) fn machine(&self) -> TokenStream {
        let (context, (generics, _, bounds)) = (&self.tree.context.ty, self.tree.generics.split_for_impl());
        let sites: TokenStream = self.program.sites.iter().map(|(&id, site)| self.site(id, site)).collect();
        let (with_context, without): (Vec<_>, Vec<_>) =
            self.program.routines.iter().partition(|(id, _)| super::routines::Form::of(**id).takes_context());
        let [with_context, without] = [with_context, without]
            .map(|routines| routines.into_iter().map(|(&id, routine)| self.routine(id, routine)));
        let (on_error, report) = self.on_error().unwrap_or_default();
        let (inspect, forward_inspect) = self.inspect().unzip();
        let (host, surroundings, inline) = (self.host_bound(), self.surroundings(), always_inline());
        let requests = [Request::Step, Request::Halt, Request::Look, Request::MayFire, Request::Opens];
        let arms = self.request_arms(
            requests
                .into_iter()
                .filter_map(|request| Some((names::snake(request), *self.program.entries.get(&request)?))),
        );
        let wakes = [Request::Wake, Request::WakeArmed].into_iter().filter_map(|request| {
            let (method, routine) =
                (ident!("{}", names::snake(request)), self.routine_name(*self.program.entries.get(&request)?));
            Some(code! {
                #[inline]
                fn #method(&self, __kept: &__Kept, __cx: &#context, __schedule: &mut __rt::Schedule) {
                    __Code::<#context>::#routine(self, __kept, __cx, __schedule);
                }
            })
        });
        let (hook, note_signals) = (self.hook(), self.note_signals());
        let (shift_time, stray) = (self.shift_time(), self.stray_arm());
        let parents = self
            .program
            .routines
            .keys()
            .filter_map(|id| if let RoutineId::ChildStatus(id) = id { Some(self.parent(*id)) } else { None });
        code! {
            struct __Code<__Context: ?__rt::Sized>(__rt::PhantomData<__Context>);

            impl #generics __Code<#context> #bounds { #sites #on_error #inspect #(#with_context)* }

            impl __State { #(#without)* }

            impl #generics __rt::Machine<#context> for __State #bounds {
                #inline
                fn run<#host, const __REQUEST: __rt::u8>(&mut self, #surroundings, __argument: __rt::u32) -> __rt::Reply {
                    #report
                    match __REQUEST {
                        #arms #stray
                        __rt::request::FORGET => __rt::forget(self, __kept, __cx, __host, __frame),
                        _ => __rt::request::otherwise(__REQUEST),
                    }
                }
                #hook #(#wakes)* #note_signals #shift_time #forward_inspect
            }

            #(#parents)*
        }
    }

    fn request_arms(&self, routines: impl Iterator<Item = (String, RoutineId)>) -> TokenStream {
        let context = &self.tree.context.ty;
        let arm = |(request, routine): (String, RoutineId)| {
            let (request, routine) = (ident!("{}", request.to_uppercase()), self.routine_name(routine));
            code!(__rt::request::#request => __Code::<#context>::#routine(self, __kept, __cx, __host, __frame, __argument),)
        };
        routines.map(arm).collect()
    }

    /// How the function of a control node or a script reaches its children.
    fn parent(&self, id: NodeId) -> TokenStream {
        let (context, (generics, _, bounds)) = (&self.tree.context.ty, self.tree.generics.split_for_impl());
        let requests = [ChildRequest::Step, ChildRequest::Halt, ChildRequest::Opens, ChildRequest::Forget];
        let arms = self
            .request_arms(requests.into_iter().map(|request| (names::snake(request), RoutineId::Child(id, request))));
        let (node, status) = (names::node_number(id), self.routine_name(RoutineId::ChildStatus(id)));
        let (host, surroundings, inline) = (self.host_bound(), self.surroundings(), always_inline());
        code! {
            impl #generics __rt::Parent<#context, #node> for __State #bounds {
                #inline
                fn serve<#host, const __REQUEST: __rt::u8>(&mut self, #surroundings, __argument: __rt::u32) -> __rt::Reply {
                    match __REQUEST { #arms _ => __rt::corrupt() }
                }
                #[inline]
                fn status(&self, __kept: &__Kept, __child: __rt::u32) -> __rt::Reply { Self::#status(self, __kept, __child) }
            }
        }
    }

    /// `Machine::hook`.
    fn hook(&self) -> Option<TokenStream> {
        let nodes = self
            .program
            .sites
            .iter()
            .filter(|(id, site)| id.purpose == Purpose::Act && matches!(site, Site::Node { .. }));
        let context = &self.tree.context.ty;
        let arms = nodes.map(|(&id, _)| {
            let (node, leaf, site) = (names::node_number(id.node), self.node_alias(id.node), self.site_name(id));
            let call = if self.has_children(id.node) {
                code!(__rt::rethrown(__Code::<#context>::#site(self, __kept, __cx, &mut __rt::Childless, __frame, __why)).unwrap_or(__rt::DONE))
            } else {
                let witness = self.shows(id).then(|| code!(, &mut ()));
                code!(__Code::<#context>::#site(self, __kept, __cx, &__frame.input, __why #witness))
            };
            code!(#node if <#leaf as __rt::Leaf>::HAS_HOOKS => #call,)
        });
        let (arms, host, surroundings): (TokenStream, _, _) = (arms.collect(), self.host_bound(), self.surroundings());
        (!arms.is_empty()).then(|| {
            code! {
                #[inline]
                fn hook<#host>(&mut self, #surroundings, __node: __rt::u32, __why: __rt::Why) -> __rt::Outcome {
                    match __node { #arms _ => __rt::DONE }
                }
            }
        })
    }

    /// The method that calls the `#[on_error]` hook, and a statement that has the host call that.
    fn on_error(&self) -> Option<(TokenStream, TokenStream)> {
        let (hook, context) = (self.tree.attributes.on_error.as_ref()?, &self.tree.context.ty);
        let call = hook.called_with(&[code!(__cx), code!(__error)]);
        let method = code!(fn on_error(__cx: &mut #context, __error: &__rt::ControlFlowError) { #call });
        Some((
            method,
            code!(let __host = &mut __rt::Reporting { outer: __host, on_error: __rt::Some(__Code::<#context>::on_error) };),
        ))
    }
}
