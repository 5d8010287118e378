//! Nodes whose own code ticks their children: `#[control]` functions and scripts.

use super::{Exits, Lowering, Slot};
use crate::arena::Id;
use crate::ast::{Call, Kind};
use crate::program;
use crate::quoting::number;
use proc_macro2::{Ident, TokenStream};

/// The most nodes that a control node may have inside it and still be compiled twice.
const MAX_COPIED_NODES: usize = 32;

impl Lowering<'_> {
    pub(super) fn control(&mut self, id: Id, exits: Exits, dest: Option<&Slot>, call: &Call) {
        let (alias, called) = (self.alias(call), self.call_leaf(call, &code!(children, slots)));
        let (views, called) = (self.detached_views(id, &call.uses()), self.propagating(id, called, &call.uses()));
        self.lend_children(id, exits, dest, &alias, &code!(#views let outcome = #called;));
    }

    pub(super) fn script(&mut self, id: Id, exits: Exits) {
        let span = self.arena[id].node.span;
        let alias = self.script_alias(span);
        let (metadata, cx) = (program::script_metadata(id), self.context_at(span));
        let call = |children| code_at!(span=> let outcome = <#alias>::run(&#metadata, #cx, #children, slots););
        if !self.arena[id].children.is_empty() {
            return self.lend_children(id, exits, None, &alias, &call(code!(__rt::Some(children))));
        }
        // With nothing to lend, it is called like an action.
        let (memory, own) = (self.enter_leaf(id, exits, &alias), self.payload(id, &self.counter(id)));
        let (slots, call) = (code!(__rt::Slots { state: own, memory: &mut #memory, input }), call(code!(__rt::None)));
        self.act(id, exits, code!(), code!(#own let slots = #slots; #call outcome));
    }

    /// `call` sees `children` and `slots`, and declares `outcome`.
    fn lend_children(&mut self, id: Id, exits: Exits, dest: Option<&Slot>, alias: &Ident, call: &TokenStream) {
        let memory = self.enter_leaf(id, exits, alias);
        self.arena[id].children.iter().for_each(|&child| self.region(child, None));
        self.define_brood(id);
        self.schedule_children(id);
        let halt_children = self.halt_children(id);
        self.stops.entry(id).or_default().halts = Some(halt_children.clone());

        let (node, length) = (number(id), number(self.arena[id].children.len()));
        let (counter, variant, keep) = (self.counter(id), self.variant(id), self.keep(id, dest));
        let (cx, name, release) = (&self.tree.context.name, self.name(id), Self::release(id, &code!(__rt::Some(own))));
        let (routine, context) = (ident!("control_{id}"), &self.tree.context.ty);
        let own = self.payload(id, &counter);
        // The children borrow the whole state, so the node's own parts are copied or taken out meanwhile.
        // It is not forced inline: with several callers, what `catch` calls would stay apart, which costs more.
        self.program.methods.extend(code! {
            #[inline]
            fn #routine<__H: __rt::Host<#context>, const __ENTERED: __rt::bool>(state: &mut __State, cx: &mut #context, host: &mut __H, input: &__rt::Input<'_>) -> __rt::Status {
                #own
                let copy = __rt::Is::<<#alias as __rt::Leaf>::State>::copied(own).map(#variant);
                let #variant(mut own) = copy.unwrap_or_else(|| __rt::take(&mut #counter)) else { __rt::corrupt() };
                let mut memory = __rt::take(&mut #memory);
                let (status, idle) = __rt::Lent::<_, _, #node, #length, __ENTERED>::run(state, cx, host, input, #name, |#cx, children| {
                    let slots = __rt::Slots { state: &mut own, memory: &mut memory, input };
                    let state = &*children.state;
                    #call
                    let state = &mut *children.state;
                    #keep
                });
                __rt::put_back(&mut #memory, memory);
                if __rt::matches!(status, __rt::Status::Running) {
                    __rt::put_back(&mut #counter, #variant(own));
                    return status;
                }
                __rt::put_back(&mut #counter, __rt::Default::default());
                if !idle { #halt_children }
                #release
                status
            }
        });
        if self.is_worth_copying(id) {
            self.exit_by(code!(Self::#routine::<_, true>(state, cx, host, input)), exits);
        }
        self.place_resume(id);
        self.exit_by(code!(Self::#routine::<_, false>(state, cx, host, input)), exits);
    }

    /// Whether entering the node gets code of its own, which pays if its function loops over the children.
    /// Copies within copies would multiply, and a subtree may hold some.
    pub(super) fn is_worth_copying(&self, id: Id) -> bool {
        let is_control = |id: Id| matches!(self.arena[id].node.kind, Kind::Control(_));
        let mut inside = id + 1..self.arena[id].end;
        is_control(id)
            && self.arena[id].children.len() > 2
            && inside.len() <= MAX_COPIED_NODES
            && !self.arena[id].has_subtrees
            && !inside.any(is_control)
    }
}
