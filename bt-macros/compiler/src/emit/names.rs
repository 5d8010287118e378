//! What generated items are called. Each carries the keyword and the number of its node.

use super::Emitter;
use crate::ir::{FieldId, NodeId, Purpose, RegionId, RoutineId, SiteId, StopId};
use crate::layout::Stop;
use crate::quoting::number;
use proc_macro2::{Ident, Literal, TokenStream};
use std::fmt::Debug;

/// The name of an enum's variant, in snake case.
pub fn snake(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic) {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// The variant of the same name, of one of the runtime's enums.
pub fn variant(ty: &str, variant: impl Debug) -> TokenStream {
    let (ty, variant) = (ident!("{ty}"), ident!("{variant:?}"));
    code!(__rt::#ty::#variant)
}

pub fn node_number(id: NodeId) -> Literal {
    number(id.0)
}

pub fn stop_number(id: StopId) -> Literal {
    number(id.0)
}

pub fn field(FieldId { node, part }: FieldId) -> Ident {
    ident!("{}_{}", snake(part), node.0)
}

pub fn counter(region: RegionId) -> Ident {
    ident!("at_{}", region.first().0)
}

pub fn counter_type(region: RegionId) -> Ident {
    ident!("__At{}", region.first().0)
}

/// The constant that holds the metadata of a scripted node.
pub fn script_metadata(id: NodeId) -> Ident {
    ident!("__SCRIPT_{}", id.0)
}

/// The constant that holds a `success_threshold`. rustc prints its name if it is out of range.
pub fn threshold(id: NodeId) -> Ident {
    ident!("success_threshold_of_node_{}", id.0)
}

impl Emitter<'_, '_> {
    /// As in `walk_to_3`.
    pub(super) fn node_name(&self, id: NodeId) -> String {
        format!("{}_{}", self.layout[id].node.label.keyword, id.0)
    }

    pub(super) fn site_name(&self, SiteId { node, purpose }: SiteId) -> Ident {
        let node = self.node_name(node);
        if purpose == Purpose::Act { ident!("{node}") } else { ident!("{node}_{}", snake(purpose)) }
    }

    pub(super) fn routine_name(&self, routine: RoutineId) -> Ident {
        use RoutineId as R;
        let node = match routine {
            R::Child(id, request) => return ident!("{}_{}_child", self.node_name(id), snake(request)),
            R::Step(region) | R::Halt(region) | R::Wake(region) | R::Protection(region) => region.first(),
            R::HaltChildren(id) | R::CleanUp(id) | R::Look(id) | R::MayFire(id) | R::Opens(id) => id,
            R::Forget(id) | R::WakeArmed(id) | R::ChildStatus(id) | R::Disarm(id) => id,
        };
        ident!("{}_{}", self.node_name(node), snake(routine))
    }

    pub(super) fn stop_name(&self, Stop { node, is_before }: Stop) -> Ident {
        ident!("{}{}", self.node_name(node), if is_before { "_next" } else { "" })
    }

    /// The counter's value, or the constructor of it, at a node's own stop.
    pub(super) fn stop_variant(&self, node: NodeId) -> TokenStream {
        let (ty, name) = (counter_type(self.layout[node].region), self.stop_name(Stop { node, is_before: false }));
        code!(#ty::#name)
    }
}
