//! For each piece of the machine's state, the code that saves it, reads it, puts it back and visits it.

use super::{Emitter, facet};
use crate::emit::names::node_number;
use crate::emit::state::mask;
use crate::ir::{FieldId, NodeId, Part, Query, RegionId};
use crate::kinds::Kind;
use crate::quoting::{mention, number, shown_at};
use crate::saved::{self, Facet};
use proc_macro2::TokenStream;

#[derive(Default)]
pub struct Pieces {
    /// Statements that offer each piece to `out`.
    pub offers: TokenStream,
    /// Match arms that read each of the user's values from `source`.
    pub reads: TokenStream,
    /// Match arms that test a bound value against a pattern.
    pub fits: TokenStream,
    /// Statements that take each piece out of `from`.
    pub restores: TokenStream,
    /// Statements that show each of the user's values to `visitor`.
    pub visits: TokenStream,
}

impl Pieces {
    /// A subtree that is not running has only what it keeps.
    fn offer(&mut self, is_lasting: bool, offer: TokenStream) {
        self.offers.extend(if is_lasting { offer } else { code!(if let __rt::Some(__run) = __running { #offer }) });
    }

    fn read(&mut self, id: NodeId, own: Facet, read: &TokenStream) {
        let (node, own) = (node_number(id), facet(own));
        self.reads.extend(code!((#node, __rt::save::Slot::Facet(#own)) => #read,));
    }
}

impl Emitter<'_, '_> {
    pub(super) fn pieces(&self) -> Pieces {
        let mut pieces = Pieces::default();
        self.layout.regions().for_each(|region| self.region_pieces(region, &mut pieces));
        for (field, own) in saved::fields(self.layout, self.program) {
            self.piece(field, own, saved::is_passing(self.layout, field), &mut pieces);
        }
        self.subtree_calls().for_each(|id| self.subtree_pieces(id, &mut pieces));
        self.arguments(&mut pieces);
        pieces
    }

    fn region_pieces(&self, region: RegionId, pieces: &mut Pieces) {
        let (counter, first) = (self.counter(region), node_number(region.first()));
        let fields =
            [Part::Halter, Part::HeldFailure, Part::Renewal].map(|part| self.place_if_any(region.first().field(part)));
        let (mut offers, mut restores, mut visits) = (code!(), code!(), code!());
        for id in self.layout.stopping_nodes(region) {
            let Some(call) = self.layout[id].node.kind.call().filter(|_| !self.is_subtree(id)) else { continue };
            let (span, node, variant, leaf) =
                (self.layout[id].node.span, node_number(id), self.stop_variant(id), self.alias(call));
            offers.extend(shown_at(span, code!(#variant(__own) => __out.state::<#leaf>(#node, __own),)));
            pieces.read(id, Facet::State, &shown_at(span, code!(__source.boxed::<<#leaf as __rt::Leaf>::State>())));
            restores.extend(code!(#node => #counter = #variant(__from.state(#node)),));
            visits.extend(code!(#variant(__own) => __visitor.state::<#leaf>(__own),));
        }
        for id in self.layout.stopping_nodes(region).filter(|&id| matches!(self.layout[id].node.kind, Kind::Wait(_))) {
            let (node, variant) = (node_number(id), self.stop_variant(id));
            offers.extend(code!(#variant(__own) => __out.piece(#node, __rt::save::Facet::Deadline, __own),));
        }
        let offer = code!(__out.counter(&#counter, #(&#fields),*); match &#counter { #offers _ => {} });
        pieces.offer(self.is_lasting(region), offer);
        pieces
            .restores
            .extend(code!(match __from.counter(#first, &mut #counter, #(&mut #fields),*) { #restores _ => {} }));
        pieces.visits.extend(code!(match &mut #counter { #visits _ => {} }));
    }

    /// `is_passing` says that the field is not required to be serializable.
    fn piece(&self, field: FieldId, own: Facet, is_passing: bool, pieces: &mut Pieces) {
        let (id, span) = (field.node, self.layout[field.node].node.span);
        let (node, name, place) = (node_number(id), facet(own), shown_at(span, self.place(field)));
        let set_bit = |is_set: TokenStream| {
            let (byte, shift) = self.bits.byte(field);
            let mask = mask(1, shift);
            code!(if #is_set { #byte &= !#mask; })
        };
        let mut restore = code!(__from.slot(#node, #name, &mut #place););
        let offer = match own {
            Facet::Armed => {
                let slot = number(self.layout[id].slots.start);
                restore = code!(__from.arming(#node).store(&mut __kept.bits, #slot););
                code!(__out.armed(#node, __rt::Arming::get(&__kept.bits, #slot));)
            }
            Facet::Erred => {
                let (is_set, error) = (self.test(&field.is(Query::Bit)), self.place(id.field(Part::Error)));
                restore = set_bit(code!(__from.has_erred(#node, &mut #error)));
                code!(__out.erred(#node, #is_set, &#error);)
            }
            Facet::PassedOver => {
                let is_set = self.test(&field.is(Query::Bit));
                restore = set_bit(code!(__from.is_passed_over(#node)));
                code!(__out.passed_over(#node, #is_set);)
            }
            Facet::Items | Facet::Range => {
                let (offer, read) = if own == Facet::Items { ("items", "items_like") } else { ("range", "range_like") };
                let (offer, read) = (ident!("{offer}"), ident!("{read}"));
                let read = shown_at(span, code!(__source.#read(&#place)));
                pieces.read(id, Facet::Items, &read);
                (own == Facet::Range).then(|| pieces.read(id, own, &read));
                pieces.visits.extend((own == Facet::Items).then(|| code!(__visitor.items(&mut #place);)));
                shown_at(span, code!(__out.#offer(#node, &#place);))
            }
            Facet::Value | Facet::LastValue if is_passing => {
                pieces.read(id, own, &code!(__rt::save::Passing(&#place).__read(__source)));
                pieces.visits.extend(code!(__visitor.slot(&mut #place);));
                code!(__out.contents(#node, #name, __rt::save::Passing(&#place).__contents());)
            }
            Facet::Memory | Facet::Value | Facet::LastValue | Facet::Bound => {
                pieces.read(id, own, &shown_at(span, code!(__source.slot_like(&#place))));
                pieces.visits.extend(if own == Facet::Memory {
                    let leaf = self.node_alias(id);
                    code!(__visitor.memory::<#leaf>(&mut #place);)
                } else {
                    code!(__visitor.slot(&mut #place);)
                });
                pieces.fits.extend((own == Facet::Bound).then(|| self.fits(field)));
                shown_at(span, code!(__out.slot(#node, #name, &#place);))
            }
            _ => {
                let marks = (own == Facet::Signalled).then(|| code!(__rt::save::await_signals(&mut #place);));
                restore = code!(#marks __from.piece(#node, #name, &mut #place););
                if own == Facet::ReadyAt {
                    code!(__out.ready_at(#node, &#place);)
                } else {
                    code!(__out.piece(#node, #name, &#place);)
                }
            }
        };
        pieces.offer(self.program.fields[&field].is_lasting, offer);
        pieces.restores.extend(restore);
    }

    fn fits(&self, field: FieldId) -> TokenStream {
        let patterns = saved::patterns(self.layout, field.node);
        let (node, place) = (node_number(field.node), self.place(field));
        let arms = patterns.into_iter().enumerate().map(|(position, pattern)| {
            let (position, written, mention) = (number(position), &pattern.by_reference, mention(&pattern.variables));
            code!((#node, #position) => __rt::save::Source::bound_like(__bound, &#place)
                .is_some_and(|__value| __rt::matches!(*__value, #written if { #mention true })),)
        });
        arms.collect()
    }

    fn subtree_pieces(&self, id: NodeId, pieces: &mut Pieces) {
        let (node, subtree, kept) =
            (node_number(id), super::access(&self.node_alias(id)), self.place(id.field(Part::Subtree)));
        let (region, variant) = (self.layout[id].region, self.stop_variant(id));
        let (counter, mut run, run_mut) =
            (self.counter(region), self.held_if_at(id, &code!(&)), self.held_if_at(id, &code!(&mut)));
        if !self.is_lasting(region) {
            run = code!(__running.and_then(|__run| #run));
        }
        pieces.offer(true, code!(__out.subtree(#node, #run, &#kept, &#subtree);));
        pieces.restores.extend(
            code!(if let __rt::Some(__own) = __from.subtree(#node, &mut #kept, &#subtree) { #counter = #variant(__own); }),
        );
        pieces.visits.extend(code!(__visitor.subtree(#run_mut, &mut #kept, &#subtree);));
    }

    fn arguments(&self, pieces: &mut Pieces) {
        if self.tree.parameters.is_empty() {
            return;
        }
        let names: Vec<_> = (0..self.tree.parameters.len()).map(|index| ident!("__argument_{index}")).collect();
        let (span, params) = (self.tree.name.span(), code!(__Params(#(#names),*)));
        let held = code!(__rt::save::arguments::<__Params>(__running.map(|__run| &__run.params), &__kept.params));
        let values = names.iter().map(|name| shown_at(span, code!(__rt::save::Collector::argument(#name))));
        pieces.offer(true, code!(if let __rt::Some(#params) = #held { __out.arguments([#(#values),*]); }));
        for (index, parameter) in self.tree.parameters.iter().enumerate() {
            let (index, ty) = (number(index), &parameter.ty);
            pieces.reads.extend(code_at!(span=> (0, __rt::save::Slot::Argument(#index)) => __source.boxed::<#ty>(),));
        }
        let taken = names.iter().map(|_| code!(__arguments.take_next()?));
        pieces.restores.extend(code! {
            __rt::State::swap_params(__run, __kept, &mut __from.arguments(|__arguments| __rt::Some(__Params(#(#taken),*))));
        });
        pieces.visits.extend(code! {
            if let __rt::Some(#params) = __rt::either_mut::<__rt::Option<__Params>>(&mut __run.params, &mut __kept.params) {
                #(__visitor.value(#names);)*
            }
        });
    }
}
