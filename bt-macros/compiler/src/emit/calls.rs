//! The IR's calls, as expressions that give a `Reply`.

use super::expressions::flag_place;
use super::routines::Form;
use super::{Emitter, names};
use crate::ir::{Blame, Call, NodeId, Part, Request, Site, SiteId, Target};
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    pub(super) fn call(&self, Call { target, argument, modes, resumable_since }: &Call) -> TokenStream {
        let call = self.target(*target, &self.operand_as(*argument, "u32"));
        let mut changes: Vec<_> =
            modes.iter().filter_map(|(flag, value)| Some((flag_place(*flag)?, self.test(value)))).collect();
        let host = resumable_since.map(|since| {
            let since = self.place(since);
            changes.push((code!(__frame.modes.paused_for), code!(__frame.since(#since))));
            code!(let __host = &mut __rt::Resumable(__host);)
        });
        if changes.is_empty() {
            return call;
        }
        let (places, values): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
        code!(({
            let __before = (#(#places,)*);
            #(#places = #values;)*
            #host
            let __reply = #call;
            (#(#places,)*) = __before;
            __reply
        }))
    }

    fn target(&self, target: Target, argument: &TokenStream) -> TokenStream {
        let everything = code!(__run, __kept, __cx, __host, __frame);
        let context = &self.tree.context.ty;
        let counter = |id: NodeId| names::counter_type(self.layout[id].region);
        match target {
            Target::Routine(routine) => {
                let (form, name) = (Form::of(routine), self.routine_name(routine));
                let (owner, arguments) =
                    (if form.takes_context() { code!(Self) } else { code!(__State) }, form.arguments(argument));
                code!(#owner::#name(#arguments))
            }
            Target::Leaf(site) => {
                let (counter, node, name) = (counter(site.node), names::node_number(site.node), self.site_name(site));
                let Some(witness) = self.witness(site) else {
                    return code!(__rt::act::<#counter, _, _>(Self::#name, #node, #everything));
                };
                let result =
                    code!(__rt::catch(|| Self::#name(__run, __kept, __cx, &__frame.input, __rt::Why::Resume #witness)));
                code!(__rt::acted::<#counter, _, _>(#result, #node, #everything))
            }
            Target::Control(site) => {
                let (node, name) = (names::node_number(site.node), self.site_name(site));
                code!(__rt::controlled::<__State, _, _>(Self::#name(#everything, __rt::Why::Resume), #node, __cx, __host, __frame))
            }
            Target::Test(site) => {
                let (node, name) = (names::node_number(site.node), self.site_name(site));
                let Some(witness) = self.witness(site) else {
                    return code!(__rt::ask_leaf(Self::#name, #node, #everything));
                };
                let result =
                    code!(__rt::catch(|| Self::#name(__run, __kept, __cx, &__frame.input, __rt::Why::Ask #witness)));
                code!(__rt::asked::<__State, _, _>(#result, #node, __cx, __host, __frame))
            }
            Target::OnHalt(region) => {
                let counter = names::counter_type(region);
                code!(__rt::on_halt::<#counter, _, _>(#everything))
            }
            Target::Renew(region) => self.renew(region),
            Target::CutShort(id) => {
                let node = names::node_number(id);
                code!(__rt::cut_short::<__State, _, _>(#node, __cx, __host, __frame))
            }
            Target::Subtree(id, request) => self.call_subtree(id, request, argument),
            Target::AskSubtree(id, request, site) => {
                let (route, request, node) = (self.route(id), request_constant(request), names::node_number(id));
                let (run, kept) = (self.held_if_at(id, &code!(&mut)), self.place(id.field(Part::Subtree)));
                let ask = |arguments| {
                    code_at!(self.layout[id].node.span=>
                        __rt::ask_subtree::<#route, #context, _, { #request }>(#run, &mut #kept, __rt::Some(#arguments), #node, __cx, __host, __frame))
                };
                let Some(site) = site else { return ask(code!(__rt::None)) };
                let (arguments, ask) = (self.attempt(site, Blame::Observes), ask(code!(__arguments)));
                code!((match #arguments { __rt::None => __rt::Reply::Neither, __arguments => #ask }))
            }
            Target::TickChosen(id) | Target::HaltChosen(id) => {
                let (chosen, node) = (self.held(id, &code!(&mut)), names::node_number(id));
                let method = if matches!(target, Target::TickChosen(_)) { code!(step) } else { code!(halt) };
                code!((#chosen).#method::<__State, #context, _>(#node, __cx, __host, __frame))
            }
            Target::Tally(id) => {
                let (tally, rule, waits) =
                    (self.place(id.field(Part::Tally)), self.tally_rule(id), self.layout[id].node.waits_for_all());
                code!(#tally.reply(#rule, #waits))
            }
        }
    }

    /// Has the runtime guard one call of a site. It gives `None` after an error.
    pub(super) fn attempt(&self, site: SiteId, blame: Blame) -> TokenStream {
        let (node, name, blame) = (names::node_number(site.node), self.site_name(site), names::variant("Blame", blame));
        if let Some(witness) = self.witness(site) {
            let result = code!(__rt::catch(|| Self::#name(__run, __kept, __cx, &__frame.input #witness)));
            return code!(__rt::attempted::<__State, _, _, _>(#result, #blame, #node, __cx, __host, __frame));
        }
        let function = match self.program.sites[&site] {
            Site::Signals(_) => code!(attempt_signals),
            Site::When(_) => code!(attempt_about_failure),
            _ => code!(attempt),
        };
        code!(__rt::#function(Self::#name, #blame, #node, __run, __kept, __cx, __host, __frame))
    }

    fn call_subtree(&self, id: NodeId, request: Request, argument: &TokenStream) -> TokenStream {
        let (span, node, kept) =
            (self.layout[id].node.span, names::node_number(id), self.place(id.field(Part::Subtree)));
        let (route, state, constant) = (self.route(id), self.subtree_state(id), request_constant(request));
        let context = &self.tree.context.ty;
        match request {
            Request::Step | Request::Halt => {
                let run = self.held(id, &code!(&mut));
                code_at!(span=> __rt::call_subtree::<#route, #context, _, { #constant }>(#run, &mut #kept, #argument, #node, __cx, __host, __frame))
            }
            Request::Look | Request::MayFire | Request::Opens => {
                let run = self.held_if_at(id, &code!(&mut));
                code_at!(span=> __rt::ask_subtree::<#route, #context, _, { #constant }>(#run, &mut #kept, __rt::None, #node, __cx, __host, __frame))
            }
            Request::Wake | Request::WakeArmed => {
                let (run, is_armed) = (self.held_if_at(id, &code!(&)), request == Request::WakeArmed);
                code_at!(span=> __rt::wake_subtree::<#route, #context, #is_armed>(#run, &#kept, __cx, __schedule))
            }
            Request::Protection => {
                let run = self.held(id, &code!(&));
                code_at!(span=> __rt::State::protection(#run, &#kept))
            }
            Request::Disarm => code_at!(span=> __rt::disarm_subtree::<#state>(&mut #kept)),
        }
    }
}

fn request_constant(request: Request) -> TokenStream {
    let name = ident!("{}", names::snake(request).to_uppercase());
    code!(__rt::request::#name)
}
