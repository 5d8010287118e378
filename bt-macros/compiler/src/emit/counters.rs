//! A region's counter: an enum with a variant for each stop, which overlays what the stops hold.

use super::{Emitter, names};
use crate::ir::{NodeId, RegionId};
use crate::kinds::Kind;
use crate::layout::Stop;
use crate::quoting::number;
use proc_macro2::{Ident, TokenStream};
use std::collections::BTreeMap;

/// `tick_all` reads a tree's phase for every agent. Reading more counters than this would cost more than it saves.
const MAX_PHASE_REGIONS: usize = 6;

/// What a counter holds at a stop. Stops that hold the same share their match arms.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Payload {
    Deadline,
    /// The state of the leaf with this alias.
    Leaf(Ident),
    Subtree(Ident),
    Chosen(NodeId),
}

impl Emitter<'_, '_> {
    pub(super) fn payload(&self, id: NodeId) -> Option<Payload> {
        match self.layout[id].node.kind {
            Kind::Wait(_) => Some(Payload::Deadline),
            Kind::Leaf(_) | Kind::Control(_) | Kind::Script => Some(Payload::Leaf(self.node_alias(id))),
            Kind::Subtree(_) => Some(Payload::Subtree(self.node_alias(id))),
            Kind::Dynamic { .. } => Some(Payload::Chosen(id)),
            _ => None,
        }
    }

    fn payload_type(&self, id: NodeId, payload: &Payload) -> TokenStream {
        match payload {
            Payload::Deadline => code!(__rt::Time),
            Payload::Leaf(leaf) => code!(<#leaf as __rt::Leaf>::State),
            Payload::Subtree(_) => self.subtree_state(id),
            Payload::Chosen(_) => {
                let tree = self.chosen_alias(id);
                code!(__rt::Chosen<#tree>)
            }
        }
    }

    pub(super) fn counter_enum(&self, region: RegionId) -> TokenStream {
        let (ty, derives, place) = (names::counter_type(region), self.derives(), self.counter(region));
        let (mut variants, mut indices, mut moves, mut table) = (code!(), code!(), code!(), code!());
        let mut holders = BTreeMap::<_, Vec<_>>::new();
        for (id, stop @ Stop { node, is_before }) in self.layout.stops(region) {
            let (name, index, entry) =
                (self.stop_name(stop), names::stop_number(id), number(2 * node.0 + usize::from(is_before)));
            let payload = (!is_before).then(|| self.payload(node)).flatten();
            let held = payload.iter().map(|payload| self.payload_type(node, payload));
            variants.extend(code!(#name #((#held))*,));
            indices.extend(code!(Self::#name { .. } => #index,));
            table.extend(code!(#entry,));
            moves.extend(match payload {
                None => code!(#index => Self::#name,),
                Some(Payload::Deadline) => code!(#index => Self::#name(__deadline),),
                Some(_) => code!(),
            });
            holders.entry(payload).or_default().push(name);
        }
        let arms = |body: &dyn Fn(&Payload) -> Option<TokenStream>| -> TokenStream {
            let bodies = holders.iter().filter_map(|(payload, names)| Some((names, body(payload.as_ref()?)?)));
            bodies.map(|(names, body)| code!(#(Self::#names(__own))|* => #body,)).collect()
        };
        let wakes = arms(&|payload| match payload {
            Payload::Deadline => Some(code!(__rt::Wake::At(*__own))),
            Payload::Leaf(leaf) => Some(code!(<#leaf>::wake(__own))),
            Payload::Subtree(_) | Payload::Chosen(_) => None,
        });
        let phases = arms(&|payload| match payload {
            Payload::Leaf(_) => Some(code!(__rt::progress(__own))),
            Payload::Subtree(tree) => Some(code_at!(tree.span()=> __rt::State::phase(__own))),
            Payload::Deadline | Payload::Chosen(_) => None,
        });
        let repr = if self.layout.stops(region).count() > usize::from(u8::MAX) { code!(u16) } else { code!(u8) };
        code! {
            #derives
            #[repr(#repr)]
            enum #ty { Idle, #variants }

            impl __rt::Counter for #ty {
                type State = __State;
                const IDLE: Self = Self::Idle;
                const STOPS: &'static [__rt::u16] = &[1, #table];

                #[inline]
                fn of<'__a>(__run: &'__a mut __State, __kept: &'__a mut __Kept) -> &'__a mut Self { &mut #place }
                #[inline]
                fn index(&self) -> __rt::u32 { match self { Self::Idle => 0, #indices } }
                #[inline]
                fn move_to(&mut self, __index: __rt::u32, __deadline: __rt::Time) { *self = match __index { #moves _ => Self::Idle }; }
                #[inline]
                fn wake(&self) -> __rt::Wake { match self { #wakes _ => __rt::Wake::Idle } }
                #[inline]
                fn inner_phase(&self) -> __rt::Phase { match self { #phases _ => __rt::Phase::NONE } }
            }
        }
    }

    /// `State::phase`.
    pub(super) fn phase(&self) -> TokenStream {
        let (mut weight, mut phase) = (1_u32, code!(__rt::Phase::NONE));
        for region in self.layout.regions().filter(|&region| !self.is_lasting(region)).take(MAX_PHASE_REGIONS) {
            let counter = names::counter(region);
            phase.extend(code!(.and(#weight, self.#counter.phase())));
            weight = weight.wrapping_mul((self.layout.stops(region).count() as u32 + 1) | 1);
        }
        code!(#[inline] fn phase(&self) -> __rt::Phase { #phase })
    }

    /// An `Option` of a reference to what the counter holds at a node.
    pub(super) fn held_if_at(&self, id: NodeId, borrow: &TokenStream) -> TokenStream {
        let (variant, counter) = (self.stop_variant(id), self.counter(self.layout[id].region));
        code!(match #borrow #counter { #variant(__own) => __rt::Some(__own), _ => __rt::None })
    }

    /// The same where the counter must be there.
    pub(super) fn held(&self, id: NodeId, borrow: &TokenStream) -> TokenStream {
        let (variant, counter) = (self.stop_variant(id), self.counter(self.layout[id].region));
        code!(match #borrow #counter { #variant(__own) => __own, _ => __rt::corrupt() })
    }
}
