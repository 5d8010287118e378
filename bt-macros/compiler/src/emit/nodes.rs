//! The sites that call leaves, control nodes and scripts.

use super::loans::Loans;
use super::sites::Function;
use super::{Emitter, names};
use crate::ast::Call;
use crate::ir::{NodeId, Part, SiteId, Slot};
use crate::kinds::Kind;
use crate::quoting::{mention, number};
use crate::reading::{LAYERS, Mode, Reader};
use crate::tokens::Code;
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    /// Whether a node's own code is given children.
    pub(super) fn has_children(&self, id: NodeId) -> bool {
        matches!(self.layout[id].node.kind, Kind::Control(_)) || !self.layout[id].children.is_empty()
    }

    /// Turns an `Outcome<T>` named `__outcome` into an `Outcome<()>`.
    fn keep(&self, id: NodeId, value: Option<&Slot>) -> TokenStream {
        let (span, kind) = (self.layout[id].node.span, &self.layout[id].node.kind);
        let Some(value) = value else {
            let leaf = kind.call().map(|call| self.alias(call));
            let dropped =
                crate::unused::dropped(leaf.as_ref().map_or(span, |leaf| leaf.span()), self.tree.is_generic());
            let sifted = leaf.map(|leaf| code_at!(leaf.span()=> let __outcome = <#leaf>::sift(__outcome);));
            return code!(#sifted #dropped);
        };
        let store = self.store(id, value, &code_at!(span=> __value));
        code_at!(span=> __outcome.map(|__value| #store))
    }

    pub(super) fn inline_site(&self, id: NodeId, rust: &Code, value: Option<&Slot>) -> Function {
        let (uses, rust) = (rust.raw(), self.with_places(id, rust));
        let mut returned = code_at!(rust.span()=> { #rust });
        if self.checked.instant.contains(&id) {
            returned = code_at!(rust.span()=> { let __returned = #returned; (&__rt::read::of(&__returned)).__ends_at_once(); __returned });
        }
        let outcome = Reader::new(self.layout[id].node.name(), rust.span()).outcome(&returned, Mode::Inline, LAYERS);
        let keep = self.keep(id, value);
        Function { uses, body: code!(let __outcome = #outcome; #keep), returns: code!(__rt::Outcome), is_effect: true }
    }

    /// Declares `__outcome`, from a call of the node or of one of its hooks. It sees `__own` and `__memory`.
    fn outcome(&self, id: NodeId, call: Option<&Call>, loans: &Loans) -> TokenStream {
        let (leaf, has_children) = (self.node_alias(id), self.has_children(id));
        let (span, cx) = (leaf.span(), self.context_at(leaf.span()));
        let called = match call {
            Some(call) if has_children => self.call_leaf(call, &code!(__children, __slots)),
            Some(call) => {
                let (before, views) = (&loans.before, self.views(id, &loans.uses));
                let call = self.call_leaf_with(call, &loans.arguments, &code!(__slots));
                code!({ #before #views #call })
            }
            None => {
                let (metadata, children) = (
                    names::script_metadata(id),
                    if has_children { code!(__rt::Some(__children)) } else { code!(__rt::None) },
                );
                code_at!(span=> <#leaf>::run(&#metadata, #cx, #children, __slots))
            }
        };
        let (mut resumed, returns) = (code_at!(span=> <#leaf>::resume(#cx, &mut __slots)), &loans.returns);
        if !returns.is_empty() {
            resumed =
                code!(({ let __resumed = __rt::lending::<#leaf, _>(|| #resumed); #returns __rt::rethrown(__resumed) }));
        }
        code! {
            let mut __slots = __rt::Slots { state: __own, memory: __memory, input: __input, why: __why, generics: __rt::PhantomData };
            let __outcome = match #resumed { __rt::Some(__outcome) => __outcome, __rt::None => #called };
            #returns
        }
    }

    pub(super) fn leaf_site(&self, id: NodeId, call: Option<&Call>, value: Option<&Slot>) -> Function {
        let (leaf, entry, memory) = (self.node_alias(id), &self.layout[id], self.place(id.field(Part::Memory)));
        let (counter, variant, stop) =
            (self.counter(entry.region), self.stop_variant(id), names::stop_number(entry.stop()));
        let loans = call.map(|call| self.loans(id, call)).unwrap_or_default();
        let (outcome, keep) = (self.outcome(id, call, &loans), self.keep(id, value));
        let body = code! {
            let __why = if <#leaf as __rt::Leaf>::IS_TEST || #counter.index() == #stop {
                __why
            } else {
                #counter = #variant(__rt::Default::default());
                __rt::Why::Enter
            };
            let __own = match &mut #counter { #variant(__own) => __own, _ => <#leaf as __rt::Leaf>::no_state() };
            let __memory = &mut #memory;
            #outcome
            #keep
        };
        Function {
            uses: call.map(Call::uses).unwrap_or_default(),
            body,
            returns: code!(__rt::Outcome),
            is_effect: true,
        }
    }

    /// The children borrow the whole state, so the node's own parts are taken out meanwhile.
    pub(super) fn control_site(&self, site: SiteId, call: Option<&Call>, value: Option<&Slot>) -> TokenStream {
        let (id, entry, name) = (site.node, &self.layout[site.node], self.site_name(site));
        let (counter, variant, stop) =
            (self.counter(entry.region), self.stop_variant(id), names::stop_number(entry.stop()));
        let (idle, memory, uses) = (
            names::counter_type(entry.region),
            self.place(id.field(Part::Memory)),
            call.map(Call::uses).unwrap_or_default(),
        );
        let (views, outcome, keep) = (
            self.detached_views(id, &uses),
            self.propagating(id, self.outcome(id, call, &Loans::default()), &uses),
            self.keep(id, value),
        );
        let (node, length, label) = (names::node_number(id), number(entry.children.len()), entry.node.name());
        let (cx, host, surroundings, lints) =
            (&self.tree.context.name, self.host_bound(), self.surroundings(), self.lint_levels(id));
        let mention = mention([cx]);
        code! {
            #lints
            #[inline]
            fn #name<#host>(__run: &mut __State, #surroundings, __why: __rt::Why) -> __rt::Controlled {
                let __why = if #counter.index() == #stop { __why } else { __rt::enter_control(&mut #counter, #variant)? };
                let #variant(mut __state) = __rt::exchange(&mut #counter, #idle::Idle) else { __rt::corrupt() };
                let mut __remembered = __rt::replace(&mut #memory, __rt::Blank::BLANK);
                let __result = __rt::control::<_, _, _, #node, #length>(__run, __kept, __cx, __host, __frame, #label, __why, |#cx, __children, __input| {
                    #mention
                    let (__own, __memory, (__run, __kept)) = (&mut __state, &mut __remembered, __children.parent.state());
                    #views
                    #outcome
                    let (__run, __kept) = __children.parent.state();
                    #keep
                });
                __rt::put_back(&mut #memory, __remembered);
                __rt::put_back(&mut #counter, #variant(__state));
                __result
            }
        }
    }
}
