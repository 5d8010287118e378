//! Where a tree shows a tracer the values that it uses.

use super::{Emitter, names};
use crate::ast::{Pattern, Repeat};
use crate::ir::{Event, FieldId, NodeId, Part, Site, SiteId};
use crate::kinds::Kind;
use crate::quoting::{mention, number};
use crate::showing;
use crate::tokens::Code;
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    /// Whether a site takes a witness, as its last parameter.
    pub(super) fn shows(&self, site: SiteId) -> bool {
        self.features.trace
            && match self.program.sites[&site] {
                Site::Node { call, .. } => call.is_some() && !self.has_children(site.node),
                Site::Test(_) | Site::Bind(..) | Site::Arm { .. } | Site::Ranks(_) | Site::Arguments(_) => true,
                _ => false,
            }
    }

    /// The argument for that, with its comma.
    pub(super) fn witness(&self, site: SiteId) -> Option<TokenStream> {
        let node = names::node_number(site.node);
        self.shows(site).then(|| code!(, &mut __host.witness(#node)))
    }

    /// What such a site starts with. Leaves and subtrees show their own arguments, since they know the types.
    pub(super) fn opening(&self, site: SiteId) -> Option<TokenStream> {
        let begin = showing::begin("Read");
        self.shows(site).then(|| match &self.program.sites[&site] {
            Site::Test(_) | Site::Bind(..) => begin,
            Site::Arm { scrutinee, .. } => {
                begin.into_iter().chain(self.show_reads(site.node, &scrutinee.raw())).collect()
            }
            _ => code!(),
        })
    }

    pub(super) fn show_reads(&self, id: NodeId, expression: &TokenStream) -> TokenStream {
        if !self.features.trace {
            return code!();
        }
        let bindings: Vec<_> =
            self.layout.named(id, expression).into_iter().flat_map(|bound| bound.variables).collect();
        showing::reads_of(expression, &self.tree.context.name, &bindings)
    }

    /// Shows the items of an array named `__ranks`, each at its child. A literal says nothing new.
    pub(super) fn show_ranks(&self, id: NodeId, written: &[Option<&Code>]) -> TokenStream {
        let ranks = written.iter().zip(&self.layout[id].children).enumerate().filter_map(|(index, (rank, &child))| {
            let (index, node) = (number(index), names::node_number(child));
            let rank = rank.filter(|rank| self.features.trace && rank.literal().is_none())?;
            let shown = showing::show([(rank.text(), code!(__ranks[#index]))]);
            Some(code!(__rt::Witness::begin_at(__witness, #node, __rt::ValueRole::Score); #shown))
        });
        ranks.collect()
    }

    /// What has been bound just before this happens at a node: by its `let`, or by its parent for it.
    pub(super) fn show_bindings(&self, id: NodeId, event: Event) -> Option<TokenStream> {
        let (field, pattern) = match event {
            Event::Succeeded => (id.field(Part::Value), &self.layout[id].node.binding.as_ref()?.pattern),
            Event::Entered => self.bound_for(id)?,
            _ => return None,
        };
        let (Pattern { by_reference, variables, .. }, node) = (pattern, names::node_number(field.node));
        if variables.is_empty() || !self.program.fields.contains_key(&field) {
            return None;
        }
        let (place, begin, shown, mention) =
            (self.place(field), showing::begin("Binding"), showing::variables(variables), mention(variables));
        let lints = self.lint_levels(field.node);
        Some(code! {
            #lints
            if let __rt::Some(#by_reference) = #place { let __witness = &mut __host.witness(#node); #mention #begin #shown }
        })
    }

    fn bound_for(&self, child: NodeId) -> Option<(FieldId, &Pattern)> {
        let parent = self.layout[child].parent?;
        let index = self.layout[parent].children.iter().position(|&other| other == child)?;
        let pattern = match &self.layout[parent].node.kind {
            Kind::Switch { arms, .. } => &arms[index].pattern,
            Kind::Loop(Repeat::ForEach { item, .. }, _) => &item.pattern,
            kind => &kind.gate().filter(|_| index == 0)?.as_let()?.binding.pattern,
        };
        Some((parent.field(Part::Bound), pattern))
    }
}
