//! The code with which a tree that has been loaded after an edit halts what cannot go on.

use super::{Emitter, names};
use crate::ir::{FieldId, NodeId, Part, RegionId, RoutineId};
use crate::kinds::Kind;
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    /// A field, or a stand-in for one that the tree lacks.
    pub(super) fn place_if_any(&self, field: FieldId) -> TokenStream {
        if self.program.fields.contains_key(&field) { self.place(field) } else { code!(__rt::Absent) }
    }

    pub(super) fn is_subtree(&self, id: NodeId) -> bool {
        matches!(self.layout[id].node.kind, Kind::Subtree(_))
    }

    pub(super) fn renew(&self, region: RegionId) -> TokenStream {
        let (counter, halt) = (self.counter(region), self.routine_name(RoutineId::Halt(region)));
        let (renewal, halter) = (self.place(region.first().field(Part::Renewal)), region.first().field(Part::Halter));
        let halter = self.program.fields.contains_key(&halter).then(|| self.place(halter));
        let halter = halter.map_or(code!(__rt::None), |halter| code!(__rt::Maybe::get_mut(&mut #halter)));
        let ty = names::counter_type(region);
        code!(__rt::renew::<#ty>(
            __run,
            __kept,
            |__run, __kept| (&mut #counter, __rt::Maybe::get_mut(&mut #renewal), #halter),
            |__run, __kept, __top| Self::#halt(__run, __kept, __cx, __host, __frame, __top),
        ))
    }

    /// The type that holds the strays, and the methods of `Compiled` that reach them.
    pub(super) fn strays(&self) -> Option<(TokenStream, TokenStream)> {
        let strays = code!(__rt::Strays<__State, __Kept>);
        let methods = code! {
            #[inline]
            fn strays(&self) -> &[(__State, __Kept)] { __rt::Maybe::get(&self.root.strays).map_or(&[], <#strays>::as_slice) }
            #[inline]
            fn strays_mut(&mut self) -> __rt::Option<&mut #strays> { __rt::Maybe::get_mut(&mut self.root.strays) }
        };
        self.layout.is_restartable.then(|| (code!(__rt::Optional<__RENEWS, #strays>), methods))
    }

    /// The arm of `Machine::run` that halts the one leaf that is running.
    pub(super) fn stray_arm(&self) -> Option<TokenStream> {
        let context = &self.tree.context.ty;
        let stops = self.layout.regions().flat_map(|region| self.layout.stopping_nodes(region));
        let halts = stops.filter_map(|id| {
            let (entry, node) = (&self.layout[id], names::node_number(id));
            let (counter, ty) = (self.counter(entry.region), names::counter_type(entry.region));
            let halt = match entry.node.kind {
                Kind::Leaf(_) => code!(__rt::halt_stray::<#ty, _, _>(__run, __kept, __cx, __host, __frame)),
                Kind::Subtree(_) => {
                    let (route, run, kept) = (self.route(id), self.held(id, &code!(&mut)), self.place(id.field(Part::Subtree)));
                    code_at!(entry.node.span=> __rt::call_subtree::<#route, #context, _, { __rt::request::STRAY }>(#run, &mut #kept, 0, #node, __cx, __host, __frame))
                }
                _ => return None,
            };
            Some(code!(if #counter.occupant() == __rt::Some(#node) { return #halt; }))
        });
        self.layout.is_restartable.then(|| {
            code!(__rt::request::STRAY if const { __RENEWS && __REQUEST == __rt::request::STRAY } => { let __run = self; #(#halts)* __rt::Reply::Neither })
        })
    }
}
