//! Halting, and clearing what outlives a run.

use super::Lowering;
use crate::arena::{Id, Region};
use crate::ast::Kind;
use crate::program;
use crate::quoting::number;
use proc_macro2::TokenStream;

impl Lowering<'_> {
    /// Adds to what a node does when it ends or is halted.
    pub(super) fn clean_up(&mut self, id: Id, code: TokenStream) {
        self.clean_ups.entry(id).or_default().extend(code);
    }

    /// Drops what a place holds.
    pub(super) fn release(id: Id, place: &TokenStream) -> TokenStream {
        let node = number(id);
        code!(__rt::release::<__State, _, _, _>(&mut #place, cx, host, #node);)
    }

    /// Halts what runs in the region of `top`, from the innermost node up to `top`.
    pub(super) fn halt(&self, top: Id) -> TokenStream {
        let (routine, top) = (ident!("halt_{}", self.arena[top].region), number(top));
        code!(Self::#routine(state, cx, host, #top);)
    }

    /// Halts the regions that a node forks, left to right.
    pub(super) fn halt_children(&self, id: Id) -> TokenStream {
        self.arena[id].children.iter().map(|&child| self.halt(child)).collect()
    }

    pub(super) fn define_halt(&mut self, region: Region) {
        let counter = self.counter(region);
        let never_runs = self.leaf_can_run(region).map(|can_run| code!(|| !#can_run));
        let stops = || self.arena.stops(region).filter_map(|id| Some((id, self.stops.get(&id)?)));
        let inner: Vec<_> = stops().filter_map(|(id, stop)| Some((number(id), stop.halts.clone()?))).collect();
        let hooks: Vec<_> = stops().filter_map(|(id, stop)| Some((id, stop.on_halt.clone()?))).collect();

        let mut body = code!(let node = #counter.node(); if node == 0 #never_runs { return; });
        if !inner.is_empty() {
            let arms = inner.iter().map(|(node, halts)| code!(#node => { #halts }));
            body.extend(code!(match node { #(#arms)* _ => {} }));
        }
        if !hooks.is_empty() {
            let (name, context) = (ident!("on_halt_{region}"), &self.tree.context.ty);
            let (cx, mention) = (&self.tree.context.name, crate::quoting::mention([&self.tree.context.name]));
            let arms = self.program.arms(region, hooks);
            self.program.methods.extend(code! {
                #[inline]
                fn #name(state: &mut __State, cx: &mut #context, (): ()) -> __rt::Fallible<()> {
                    let #cx = &mut *cx;
                    #mention
                    match &mut #counter { #arms _ => __rt::Ok(()) }
                }
            });
            body.extend(code!(__rt::hook(state, cx, host, node, Self::#name, ());));
        }
        body.extend(code!(__rt::release::<__State, _, _, _>(&mut #counter, cx, host, node);));
        if self.features.trace {
            body.extend(code!(__rt::trace_halt(host, &__PARENTS, node, top);));
        }
        // The running nodes of a region are nested, so the higher number is the inner node.
        let nodes: Vec<_> = self.arena.in_region(region).collect();
        for &id in nodes.iter().rev().filter(|&&id| self.can_run(id)) {
            if let Some(clean_up) = self.clean_ups.get(&id) {
                let (first, end) = (number(id), number(self.arena[id].end));
                body.extend(code!(if top <= #first && (#first..#end).contains(&node) { #clean_up }));
            }
        }
        self.routine(&ident!("halt_{region}"), &code!(top: __rt::u32), &code!(()), &body);

        if self.features.trace && region == 0 {
            let parents = self.arena.ids().map(|id| number(self.arena[id].parent.unwrap_or(0)));
            let length = number(self.arena.len());
            self.program.items.extend(code!(static __PARENTS: [__rt::u16; #length] = [#(#parents),*];));
        }
    }

    /// Clears the cooldowns and memories of a region and of all inside it.
    pub(super) fn forget(&mut self, region: Region) -> TokenStream {
        let name = ident!("forget_{region}");
        if self.is_new(&name) {
            let kept = program::kept(region);
            let mut body = Self::release(region, &code!(state.#kept));
            for id in self.arena.in_region(region) {
                if self.arena[id].forks() {
                    self.arena[id].children.iter().for_each(|&child| body.extend(self.forget(child)));
                } else if matches!(self.arena[id].node.kind, Kind::Subtree(_)) {
                    let forget = self.call_subtree(id, "forget", &code!());
                    body.extend(code!(#forget;));
                }
            }
            self.routine(&name, &code!(), &code!(()), &body);
        }
        code!(Self::#name(state, cx, host);)
    }
}
