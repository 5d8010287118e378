//! What a tree tells a live view about its state.

use super::{Emitter, names};
use crate::ir::{Holds, NodeId, Part, RegionId, Site, Test};
use crate::kinds::Kind;
use crate::quoting::number;
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    /// The routine that describes the state, and the method of `Machine` that calls it.
    pub(super) fn inspect(&self) -> Option<(TokenStream, TokenStream)> {
        self.features.trace.then(|| {
            let context = &self.tree.context.ty;
            let regions = self.layout.regions().map(|region| {
                let (counter, is_active) = (self.counter(region), self.is_active(region));
                let halter = region.first().field(Part::Halter);
                let stopping = self.program.fields.contains_key(&halter).then(|| {
                    let (halter, first) = (self.place(halter), names::node_number(region.first()));
                    code!(if let __rt::Some(__top) = __rt::halter(&#halter).top(#first) { __inspector.stopping(__node, __top); })
                });
                code!(if #is_active { let __node = #counter.running_node(&__PARENTS); __inspector.stopped_at(__node); #stopping })
            });
            let nodes = self.layout.ids().map(|id| self.inspect_node(id));
            let parameters = code!(__kept: &__Kept, __cx: &#context, __inspector: &mut impl __rt::Inspector);
            let method =
                code!(fn inspect(&self, #parameters) { __Code::<#context>::inspect(self, __kept, __cx, __inspector); });
            (code!(fn inspect(__run: &__State, #parameters) { #(#regions)* #(#nodes)* }), method)
        })
    }

    /// The parent of each node, for tracers.
    pub(super) fn parents(&self) -> Option<TokenStream> {
        let parents = self.layout.ids().map(|id| names::node_number(self.layout[id].parent.unwrap_or(id)));
        let length = number(parents.len());
        self.features.trace.then(|| code!(static __PARENTS: [__rt::u16; #length] = [#(#parents),*];))
    }

    /// Whether a region's counter shows what runs, rather than a place that is kept.
    pub(super) fn is_active(&self, region: RegionId) -> TokenStream {
        let around = self
            .layout
            .outwards(region.first())
            .skip(1)
            .filter(|&id| self.layout[id].manner() == Some(crate::ast::Manner::Resume));
        self.test(&Test::All(
            around.map(|id| Test::at(self.layout[id].region, self.layout[id].stop().alone())).collect(),
        ))
    }

    fn inspect_node(&self, id: NodeId) -> TokenStream {
        let (entry, node) = (&self.layout[id], names::node_number(id));
        let slot = number(entry.slots.start);
        let arming =
            if entry.arms() { code!(__rt::Arming::get(&__kept.bits, #slot)) } else { code!(__rt::Arming::Off) };
        match &entry.node.kind {
            Kind::Subtree(_) => {
                let (route, run, kept) =
                    (self.route(id), self.held_if_at(id, &code!(&)), self.place(id.field(Part::Subtree)));
                let (is_active, context) = (self.is_active(entry.region), &self.tree.context.ty);
                code_at!(entry.node.span=> __rt::inspect_subtree::<#route, #context>((#run).filter(|_| #is_active), &#kept, #node, __cx, __inspector);)
            }
            Kind::Guard(guard) if guard.observes() => {
                let is_signalled = self.is_signalled(id, &guard.uses());
                code!(__inspector.observer(#node, #arming, &|__is_watching| #is_signalled);)
            }
            _ if entry.arms() => code!(__inspector.observer(#node, #arming, &|_| false);),
            _ if entry.manner() == Some(crate::ast::Manner::Resume) => {
                let inner = self.layout.inner_region(id);
                let (is_active, counter) = (self.is_active(inner), self.counter(inner));
                code!(if !(#is_active) { __inspector.keeps(#node, #counter.node()); })
            }
            _ => code!(),
        }
    }

    /// Only the signals themselves know whether they are complete, but an expression such as
    /// `cx.squad[0].hp` may be safe to evaluate only while its guard watches.
    fn is_signalled(&self, id: NodeId, uses: &TokenStream) -> TokenStream {
        let Some(Holds::Stamps(site)) = self.program.fields.get(&id.field(Part::Seen)).map(|field| &field.holds) else {
            return code!(false);
        };
        let is_plain = matches!(&self.program.sites[site], Site::Signals(signals) if signals.sources.iter().all(|source| source.is_plain(&self.tree.context.name)));
        let (is_alive, signals) = (self.test(&self.layout.is_alive(id, uses).unwrap_or(true.into())), self.peek(*site));
        code!(!((__is_watching || #is_plain) && #is_alive) || #signals.complete)
    }
}
