//! The types that hold one agent's state.
//!
//! `__State` lasts for a run. A caller has it in its counter, so calls that never run together share their memory.
//! `__Kept` outlives runs, and each call has its own.

use super::{Emitter, names};
use crate::ast::{Derivable, Derive, Repeat};
use crate::ir::{Arming, Field, FieldId, Holds, NodeId, Part, Program, RegionId, Request};
use crate::kinds::Kind;
use crate::layout::{Layout, Store};
use crate::quoting::number;
use proc_macro2::{Literal, TokenStream};
use std::collections::BTreeMap;

/// Where the fields that are smaller than a byte are packed. A bit is set while its field is false.
pub struct Bits {
    /// Whether each is in `__Kept`, and its position. Armings come first, in the order of their slots.
    positions: BTreeMap<FieldId, (bool, usize)>,
    kept_bytes: usize,
    run_bytes: usize,
}

impl Bits {
    pub fn new(layout: &Layout, program: &Program) -> Self {
        let (mut positions, mut kept, mut run) = (BTreeMap::new(), 2 * layout[NodeId::ROOT].slots.len(), 0);
        for (&id, field) in &program.fields {
            let position = match id.part {
                Part::Arming => (true, 2 * layout[id.node].slots.start),
                // Each is set before it is read, so one that need not last can still fill a gap.
                Part::Erred | Part::PassedOver if field.is_lasting || kept % 8 != 0 => (true, take_next(&mut kept)),
                Part::Erred | Part::PassedOver => (false, take_next(&mut run)),
                _ => continue,
            };
            positions.insert(id, position);
        }
        Self { positions, kept_bytes: kept.div_ceil(8), run_bytes: run.div_ceil(8) }
    }

    /// The byte that holds a field, and how far up in it that is.
    pub fn byte(&self, field: FieldId) -> (TokenStream, usize) {
        let (is_kept, position) = self.positions[&field];
        let (owner, index) = (owner(is_kept), number(position / 8));
        (code!(#owner.bits[#index]), position % 8)
    }
}

fn take_next(count: &mut usize) -> usize {
    std::mem::replace(count, *count + 1)
}

pub fn mask(bits: u8, shift: usize) -> Literal {
    Literal::u8_unsuffixed(bits << shift)
}

/// An arming in its place in a byte, as the runtime's `Arming` numbers it.
pub fn arming_bits(arming: Arming, shift: usize) -> Literal {
    let bits = match arming {
        Arming::Low => 0,
        Arming::High => 1,
        Arming::Pending => 2,
        Arming::Off => 3,
    };
    mask(bits, shift)
}

fn owner(is_lasting: bool) -> TokenStream {
    if is_lasting { code!(__kept) } else { code!(__run) }
}

impl Emitter<'_, '_> {
    pub(super) fn place(&self, field: FieldId) -> TokenStream {
        let (owner, name) = (self.owner_of(field), names::field(field));
        code!(#owner.#name)
    }

    pub(super) fn owner_of(&self, field: FieldId) -> TokenStream {
        owner(self.program.fields[&field].is_lasting)
    }

    pub(super) fn is_lasting(&self, region: RegionId) -> bool {
        self.layout[region.first()].is_lasting
    }

    pub(super) fn counter(&self, region: RegionId) -> TokenStream {
        let (owner, name) = (owner(self.is_lasting(region)), names::counter(region));
        code!(#owner.#name)
    }

    /// The constant without which a field takes no space, if there is one.
    pub(super) fn condition_of(part: Part) -> Option<TokenStream> {
        match part {
            Part::Error => Some(code!(__CAN_ERR)),
            Part::Renewal => Some(code!(__RENEWS)),
            Part::Stage | Part::Halter | Part::HeldFailure => Some(code!(__LINGERS)),
            _ => None,
        }
    }

    /// `None` for one that is packed.
    fn field_type(&self, id: FieldId, field: &Field) -> Option<TokenStream> {
        let held = match &field.holds {
            Holds::Known => code!(),
            Holds::Values(ty) if id.part == Part::Items => self.ty(ty),
            Holds::Values(ty) => self.stored_type(id.node, ty),
            Holds::Stamps(site) => self.stamps_type(*site),
        };
        let children = number(self.layout[id.node].children.len());
        let ty = match id.part {
            Part::Arming | Part::Erred | Part::PassedOver => return None,
            Part::Memory => {
                let leaf = self.node_alias(id.node);
                code!(<#leaf as __rt::Leaf>::Memory)
            }
            Part::Subtree => {
                let state = self.subtree_state(id.node);
                code_at!(self.layout[id.node].node.span=> <#state as __rt::State>::Kept)
            }
            Part::Value | Part::Inner | Part::Bound => code!(__rt::Option<#held>),
            Part::Items => {
                let items = self.items_type(id.node);
                code!(__rt::Option<#items<#held>>)
            }
            Part::Failure | Part::HeldFailure => code!(__rt::Option<__rt::Failure>),
            Part::Error => code!(__rt::Option<__rt::ControlFlowError>),
            Part::Deadline | Part::ReadyAt | Part::Period | Part::LastTick => code!(__rt::Time),
            Part::Left => code!(__rt::u64),
            Part::Renewal => code!(__rt::u16),
            Part::Pause | Part::LongestPause => code!(__rt::Pause),
            Part::Order => code!(__rt::Order<#children>),
            Part::Rivals => code!(__rt::Rivals<#children>),
            Part::Seen | Part::Retrigger | Part::Quiet => code!(__rt::Seen<#held>),
            Part::Beat | Part::Tally | Part::PollingRate | Part::RetryAfter | Part::Stage | Part::Halter => {
                let name = ident!("{:?}", id.part);
                code!(__rt::#name)
            }
        };
        Some(Self::condition_of(id.part).map_or(ty.clone(), |condition| code!(__rt::Optional<#condition, #ty>)))
    }

    /// How a `for_each` keeps its iterator.
    pub(super) fn items_type(&self, id: NodeId) -> TokenStream {
        let is_copied = [Derivable::Clone, Derivable::Serialize, Derivable::Deserialize]
            .into_iter()
            .any(|name| self.tree.derives(name));
        match &self.layout[id].node.kind {
            Kind::Loop(Repeat::ForEach { items, .. }, _) if items.range().is_some() => code!(__rt::RangeItems),
            _ if is_copied => code!(__rt::CloneItems),
            Kind::Loop(Repeat::ForEach { local: true, .. }, _) => code!(__rt::LocalItems),
            _ => code!(__rt::Items),
        }
    }

    /// One of the two structs, and its value in a new tree.
    fn structure(&self, is_lasting: bool) -> TokenStream {
        let (name, bytes) =
            if is_lasting { (code!(__Kept), self.bits.kept_bytes) } else { (code!(__State), self.bits.run_bytes) };
        let (bytes, blank) = (number(bytes), code!(__rt::Blank::BLANK));
        let mut fields = vec![(ident!("bits"), code!([__rt::u8; #bytes]), code!([255; #bytes]))];
        for region in self.layout.regions().filter(|&region| self.is_lasting(region) == is_lasting) {
            let ty = names::counter_type(region);
            fields.push((names::counter(region), code!(#ty), code!(#ty::Idle)));
        }
        let own = self.program.fields.iter().filter(|(_, field)| field.is_lasting == is_lasting);
        for (&id, field) in own {
            fields.extend(self.field_type(id, field).map(|ty| (names::field(id), ty, blank.clone())));
            if let (Holds::Values(ty), false) = (&field.holds, self.layout.uses_of(Store::Field(id)).is_empty()) {
                let held = self.stored_type(id.node, ty);
                fields.extend(self.ways_back(Store::Field(id), &held).map(|(name, ty)| (name, ty, blank.clone())));
            }
        }
        if !is_lasting {
            fields.extend(
                self.ways_back(Store::Parameters, &code!(__Params)).map(|(name, ty)| (name, ty, blank.clone())),
            );
        }
        if !self.tree.parameters.is_empty() {
            // Armed observers need them after the run.
            let is_here = if is_lasting { code!(__TRAITS.arms) } else { code!(!__TRAITS.arms) };
            fields.push((ident!("params"), code!(__rt::Optional<{ #is_here }, __rt::Option<__Params>>), blank));
        }
        let declarations = fields.iter().map(|(name, ty, _)| code!(#name: #ty,));
        let (values, derives) = (fields.iter().map(|(name, _, value)| code!(#name: #value,)), self.derives());
        code! {
            #derives
            pub struct #name { #(#declarations)* }

            impl __rt::Blank for #name {
                const BLANK: Self = Self { #(#values)* };
            }
        }
    }

    /// An `&Option` of the tree's arguments.
    pub(super) fn parameters() -> TokenStream {
        code!(__rt::either::<__rt::Option<__Params>>(&__run.params, &__kept.params))
    }

    pub(super) fn state(&self) -> TokenStream {
        let (structures, derives) = ([false, true].map(|is_lasting| self.structure(is_lasting)), self.derives());
        let counters = self.layout.regions().map(|region| self.counter_enum(region));
        let parameters = self.tree.parameters.iter().map(|parameter| &parameter.ty);
        let swap_params = (!self.tree.parameters.is_empty()).then(|| {
            code! {
                #[inline]
                fn swap_params(&mut self, __kept: &mut __Kept, __other: &mut __rt::Option<__Params>) {
                    __rt::swap(__rt::either_mut(&mut self.params, &mut __kept.params), __other);
                }
            }
        });
        let is_stopping = self.program.fields.contains_key(&NodeId::ROOT.field(Part::Halter)).then(|| {
            code!(
                #[inline]
                fn is_stopping(&self) -> __rt::bool {
                    __rt::halter(&self.halter_0).is(__rt::Halter::OUTSIDE)
                }
            )
        });
        let entry = |request| self.program.entries.get(&request).map(|&routine| self.routine_name(routine));
        let disarm =
            entry(Request::Disarm).map(|name| code!(#[inline] fn disarm(__kept: &mut __Kept) { Self::#name(__kept); }));
        let protection = entry(Request::Protection)
            .map(|name| code!(#[inline] fn protection(&self, __kept: &__Kept) -> __rt::Reply { Self::#name(self, __kept, 0) }));
        let (phase, propagates) = (self.phase(), self.tree.attributes.propagates);
        code! {
            #(#structures)*

            #derives
            pub struct __Params(#(#parameters),*);

            #(#counters)*

            impl __rt::State for __State {
                type Kept = __Kept;
                type Params = __Params;

                const METADATA: &'static __rt::NodeMetadata = &__METADATA;
                const TRAITS: __rt::Traits = __TRAITS;
                const PROPAGATES: __rt::bool = #propagates;

                #[inline]
                fn is_running(&self) -> __rt::bool { self.at_0.index() != 0 }
                #is_stopping #swap_params #disarm #protection #phase
            }
        }
    }

    /// The user's derives that every type in the state needs too.
    pub(super) fn derives(&self) -> TokenStream {
        let derives = self
            .tree
            .attributes
            .derives
            .iter()
            .filter(|derive| matches!(derive.name, Derivable::Clone | Derivable::Debug));
        let attribute = |Derive { path, condition, .. }: &Derive| match condition {
            Some(condition) => code!(#[cfg_attr(#condition, derive(#path))]),
            None => code!(#[derive(#path)]),
        };
        derives.map(attribute).collect()
    }
}
