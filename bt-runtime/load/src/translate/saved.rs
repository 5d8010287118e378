//! Fills in the parts of a tree's description that need its types.

use super::tree::Translator;
use crate::snapshot::{Description, Retrigger};
use crate::types::Context;
use crate::typing::{Checked, all};
use bt_compiler::ir::{Holds, Part};
use bt_compiler::saved;

impl<C: Context> Translator<'_, '_, '_, C> {
    pub fn description(&mut self) -> Checked<Description<C>> {
        let (layout, program) = (self.layout, self.program);
        let mut description = Description::new(layout, program, &self.called, self.traits.lingers, self.renews());
        description.leaves = self.library.callees.values().map(|(_, callee)| callee.facts.metadata).collect();
        for (&id, field) in &program.fields {
            let (entry, described) = (&layout[id.node], &mut description.nodes[id.node.0]);
            match (id.part, &field.holds) {
                (Part::Bound, _) => {
                    let (_, ty) = self.value(id)?;
                    let patterns = saved::patterns(layout, id.node).into_iter();
                    described.patterns = all(patterns.map(|pattern| Ok(self.matcher(pattern, ty)?.pattern.clone())))?;
                }
                (Part::Retrigger, Holds::Stamps(site)) => {
                    let stops = entry.stops.start.0..entry.stops.end.0;
                    described.retrigger = Some(Retrigger { sources: self.sources(*site)?, stops });
                }
                _ => {}
            }
        }
        Ok(description)
    }
}
