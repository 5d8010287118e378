//! `Machine::shift_time`: each field that holds a point in time moves with the clock.

use super::Emitter;
use crate::ast::Manner;
use crate::ir::{NodeId, Part, Test};
use crate::kinds::Kind;
use proc_macro2::{Ident, TokenStream};

impl Emitter<'_, '_> {
    /// The variable for the jumps that hold inside a node.
    fn jumps_in(&self, id: Option<NodeId>) -> Ident {
        let mut around = id.into_iter().flat_map(|id| self.layout.outwards(id));
        ident!("__jumps_{}", around.find(|&id| self.layout[id].manner() == Some(Manner::Resume)).map_or(0, |id| id.0))
    }

    pub(super) fn shift_time(&self) -> Option<TokenStream> {
        let (context, mut body) = (&self.tree.context.ty, TokenStream::new());
        for id in self.layout.ids() {
            let (entry, jumps) = (&self.layout[id], self.jumps_in(Some(id)));
            let own = || self.held_if_at(id, &code!(&mut));
            body.extend(match entry.node.kind {
                Kind::Wait(_) => Some(own()).map(|own| code!(if let __rt::Some(__own) = #own { __rt::Timed::jump(__own, #jumps.place); })),
                Kind::Dynamic { .. } => Some(own()).map(|own| {
                    code!(if let __rt::Some(__own) = #own { __rt::Tree::<#context>::shift_time(&mut *__own.0, #jumps.clock.from, #jumps.clock.to); })
                }),
                Kind::Subtree(_) => {
                    let (route, own, kept) = (self.route(id), own(), self.place(id.field(Part::Subtree)));
                    Some(code_at!(entry.node.span=> __rt::shift_subtree::<#route, #context>(#own, &mut #kept, #jumps);))
                }
                _ => None,
            });
            for (&field, _) in self.program.fields.range(id.field(Part::Memory)..id.first_child().field(Part::Memory)) {
                let place = self.place(field);
                body.extend(match field.part {
                    Part::LastTick if entry.manner() == Some(Manner::Resume) => {
                        let (outer, is_running) =
                            (self.jumps_in(entry.parent), self.test(&Test::at(entry.region, entry.stop().alone())));
                        code!(let #jumps = #outer.within(&mut #place, #is_running);)
                    }
                    Part::Deadline | Part::Pause | Part::Beat => code!(__rt::Timed::jump(&mut #place, #jumps.place);),
                    Part::LastTick | Part::PollingRate | Part::RetryAfter => {
                        code!(__rt::Timed::jump(&mut #place, #jumps.clock);)
                    }
                    Part::ReadyAt => code!(__rt::jump_cooldown(&mut #place, #jumps.clock);),
                    _ => code!(),
                });
            }
        }
        (!body.is_empty()).then(
            || code!(fn shift_time(&mut self, __kept: &mut __Kept, __jumps_0: __rt::Jumps) { let __run = self; #body }),
        )
    }
}
