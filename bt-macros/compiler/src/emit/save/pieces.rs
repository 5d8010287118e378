//! For each piece of the machine's state, the facet that a save knows it by.

use super::Emitter;
use crate::ast::Repeat;
use crate::emit::counters::Payload;
use crate::emit::names::{self, node_number};
use crate::ir::{Field, FieldId, NodeId, Part, RegionId};
use crate::kinds::Kind;
use crate::layout::Holder;
use crate::quoting::{number, shown_at};
use proc_macro2::TokenStream;

/// Serde knows tuples up to this length.
const MAX_TUPLE: usize = 16;

#[derive(Default)]
pub struct Pieces {
    /// Statements that offer each piece to `out`.
    pub offers: TokenStream,
    /// Match arms that read each piece from `source`.
    pub restores: TokenStream,
    /// Statements that ready a blank state.
    pub preparations: TokenStream,
}

/// The pattern of a match arm in `restore`. `facet` is in snake case, as `Snapshot`'s methods are.
fn key(node: NodeId, facet: &str) -> TokenStream {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    let (node, facet) = (node_number(node), ident!("{}", facet.split('_').map(capitalised).collect::<String>()));
    code!((#node, __rt::save::Facet::#facet))
}

fn tuple(items: &[TokenStream]) -> TokenStream {
    if items.len() <= MAX_TUPLE {
        return code!((#(#items,)*));
    }
    let (first, rest) = items.split_at(MAX_TUPLE - 1);
    let rest = tuple(rest);
    code!((#(#first,)* #rest))
}

/// A subtree that is not running has only what it keeps.
fn while_running(offer: TokenStream) -> TokenStream {
    code!(if let __rt::Some(__run) = __running { #offer })
}

impl Emitter<'_, '_> {
    pub(super) fn pieces(&self) -> Pieces {
        let mut pieces = Pieces::default();
        self.layout.ids().filter(|&id| self.layout[id].arms()).for_each(|id| self.arming(id, &mut pieces));
        self.layout.regions().for_each(|region| self.payloads(region, &mut pieces));
        // Backwards, which puts a loop's `failure` before its last value.
        self.program.fields.iter().rev().for_each(|(&id, field)| self.piece(id, field, &mut pieces));
        self.arguments(&mut pieces);
        pieces
    }

    pub(super) fn is_unsavable(&self, id: NodeId) -> bool {
        matches!(self.layout[id].node.kind, Kind::Script | Kind::Dynamic { .. })
    }

    fn arming(&self, id: NodeId, pieces: &mut Pieces) {
        let (node, slot, key) = (node_number(id), number(self.layout[id].slots.start), key(id, "armed"));
        let uses = if let Kind::Guard(guard) = &self.layout[id].node.kind { guard.uses() } else { code!() };
        let bindings = self.layout.named(id, &uses).into_iter().filter_map(|bound| match bound.holder {
            Holder::Field { field, .. } => Some(self.place(field)),
            Holder::Parameters | Holder::Untyped(_) => None,
        });
        let is_alive = code!(true #(&& __running.is_some_and(|__run| #bindings.is_some()))*);
        pieces.offers.extend(code!(__out.armed(#node, __rt::Arming::get(&__kept.bits, #slot), #is_alive);));
        pieces.restores.extend(code!(#key => __source.record::<__rt::Arming>()?.store(&mut __kept.bits, #slot),));
    }

    fn payloads(&self, region: RegionId, pieces: &mut Pieces) {
        let (counter, mut offers) = (self.counter(region), TokenStream::new());
        for id in self.layout.stopping_nodes(region).filter(|&id| !self.is_unsavable(id)) {
            let (facet, read, more) = match self.payload(id) {
                Some(Payload::Deadline) => ("deadline", "record", code!()),
                Some(Payload::Leaf(leaf)) => ("state", "value", code!(<#leaf as __rt::Leaf>::HAS_STATE)),
                Some(Payload::Subtree(_) | Payload::Chosen(_)) | None => continue,
            };
            let (span, number, variant, key) =
                (self.layout[id].node.span, node_number(id), self.stop_variant(id), key(id, facet));
            let (offer, read) = (ident!("{facet}"), ident!("{read}"));
            offers.extend(shown_at(span, code!(#variant(__own) => __out.#offer)));
            offers.extend(code_at!(span=> (#number, __own, #more),));
            let value = shown_at(span, code!(__source.#read()?));
            pieces.restores.extend(code!(#key => #counter = #variant(#value),));
        }
        pieces.offers.extend((!offers.is_empty()).then(|| while_running(code!(match &#counter { #offers _ => {} }))));
    }

    fn piece(&self, id: FieldId, field: &Field, pieces: &mut Pieces) {
        let (node, place, number) = (self.layout[id.node].node, self.place(id), node_number(id.node));
        let when_present = |offer| {
            // A binding that has been moved is left out.
            let offer = if self.layout.is_ever_moved(id) { code!(if #place.is_some() { #offer }) } else { offer };
            if field.is_lasting { offer } else { while_running(offer) }
        };
        let mut add = |facet: &str, read: &str| {
            let (key, offer, read) = (key(id.node, facet), ident!("{facet}"), ident!("{read}"));
            let [offer, value, place] =
                [code!(__out.#offer), code!(__source.#read()?), place.clone()].map(|code| shown_at(node.span, code));
            pieces.offers.extend(when_present(code_at!(node.span=> #offer(#number, &#place);)));
            pieces.restores.extend(code!(#key => #place = #value,));
        };
        match (id.part, &node.kind) {
            // A snapshot of stamps is made again, and these values do not outlast a tick or are never read.
            (Part::Seen | Part::Quiet | Part::Rivals, _) | (Part::Value, Kind::Root) | (Part::Memory, Kind::Script) => {
            }
            (Part::Inner, Kind::Loop(Repeat::While { .. }, _)) => add("last_value", "slot"),
            (Part::Inner | Part::Arming, _) => {}
            (Part::LastTick | Part::LongestPause | Part::Beat | Part::Erred | Part::Error | Part::PassedOver, _) => {}
            (Part::Stage | Part::Halter | Part::HeldFailure, _) => {}

            (Part::Bound, Kind::Switch { arms, .. }) => {
                add("bound", "slot");
                let (indices, patterns) =
                    ((0..arms.len()).map(crate::quoting::number), arms.iter().map(|arm| &arm.pattern.by_reference));
                let mentions = arms.iter().map(|arm| crate::quoting::mention(&arm.pattern.variables));
                let tests = code!(#(#indices => __rt::matches!(*__value, #patterns if { #mentions true }),)*);
                pieces.offers.extend(when_present(
                    code!(__out.arm(#number, &#place, |__arm, __value| match __arm { #tests _ => false });),
                ));
            }
            (Part::Value | Part::Bound | Part::Memory, _) => add(&names::snake(id.part), "slot"),
            (Part::Items | Part::Failure, _) => add(&names::snake(id.part), &names::snake(id.part)),
            (
                Part::Deadline | Part::ReadyAt | Part::Period | Part::Left | Part::Pause | Part::Tally | Part::Order,
                _,
            ) => add(&names::snake(id.part), "record"),
            (Part::PollingRate, _) => add("poll", "record"),
            (Part::RetryAfter, _) => add("retry", "record"),
            (Part::Retrigger, _) => {
                add("signalled", "record");
                pieces.preparations.extend(code!(__rt::save::await_signals(&mut #place);));
            }
            (Part::Subtree, _) => {
                let (key, subtree, run) = (
                    key(id.node, "subtree"),
                    super::access(&self.node_alias(id.node)),
                    self.held_if_at(id.node, &code!(&)),
                );
                let (counter, variant) = (self.counter(self.layout[id.node].region), self.stop_variant(id.node));
                pieces
                    .offers
                    .extend(code!(__out.subtree(#number, __running.and_then(|__run| #run), &#place, &#subtree);));
                pieces.restores.extend(code!(#key => if let __rt::Some(__own) = __source.subtree(&mut #place, &#subtree)? { #counter = #variant(__own); },));
            }
        }
    }

    fn arguments(&self, pieces: &mut Pieces) {
        if self.tree.parameters.is_empty() {
            return;
        }
        let names: Vec<_> = (0..self.tree.parameters.len()).map(|index| ident!("__argument_{index}")).collect();
        let (all, key) =
            (tuple(&names.iter().map(|name| code!(#name)).collect::<Vec<_>>()), key(NodeId::ROOT, "arguments"));
        let (span, params) = (self.tree.name.span(), code!(__Params(#(#names),*)));
        let held = code!(__rt::save::arguments::<__Params>(__running.map(|__run| &__run.params), &__kept.params));
        pieces.offers.extend(code_at!(span=> __out.arguments(#held.map(|#params| #all));));
        pieces.restores.extend(code_at!(span=> #key => {
            let #all = __source.value()?;
            __rt::State::swap_params(__run, __kept, &mut __rt::Some(#params));
        }));
    }
}
