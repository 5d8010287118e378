//! Which signals an observer's condition depends on, and whether those are all it depends on.

use super::Lowering;
use super::selectors::MIN_CACHED_OBSERVERS;
use crate::ast::{Cond, Guard, KeyTest, Manner};
use crate::ir::*;
use crate::kinds::Kind;
use crate::layout::Holder;
use crate::tokens::{Code, mentions, name_of};
use std::collections::BTreeSet;

impl<'a> Lowering<'_, 'a> {
    fn signals(&self, id: NodeId, guard: &'a Guard) -> Signals<'a> {
        let context = name_of(&self.layout.tree.context.name);
        let can_drift = |code: &Code| code.has_calls() || mentions(code.raw()).contains(&context);
        // An `observe` list is trusted to cover whatever brings no signals of its own.
        let is_trusted = guard.observe.is_some();
        let mut sources: Vec<_> = guard.observe.iter().flatten().map(Source::Listed).collect();
        let variables = guard.watched().as_let().map_or(&[][..], |test| &test.binding.pattern.variables);
        let is_bound = |code: &Code| variables.iter().any(|variable| mentions(code.raw()).contains(&name_of(variable)));
        let mut has_gaps = false;
        for (index, operand) in guard.watched().operands().into_iter().enumerate() {
            match operand {
                Cond::Leaf(call) => {
                    has_gaps |= call.arguments.iter().any(can_drift);
                    sources.push(Source::Condition { call, is_trusted });
                }
                // An earlier operand may be what makes `cx.squad[0].hp` safe to evaluate, or may bind its variables.
                Cond::Key(place, _) if index > 0 && (place.has_calls() || is_bound(place)) => has_gaps = true,
                Cond::Key(place, KeyTest::Exists) => sources.push(Source::Presence(place)),
                Cond::Key(place, KeyTest::Equals(other) | KeyTest::Greater(other)) => {
                    has_gaps |= can_drift(other);
                    sources.push(Source::Key(place));
                }
                Cond::Rust(_) | Cond::Let(_) | Cond::Not(_) | Cond::All(_) | Cond::Any(_) => has_gaps = true,
            }
        }
        let is_polled = has_gaps && !is_trusted || guard.polling_rate.is_some() || self.names_rebound(id, guard);
        Signals { sources, is_polled }
    }

    /// Whether an observer names what a reactive node binds afresh, which happens with no signal.
    fn names_rebound(&self, id: NodeId, guard: &Guard) -> bool {
        self.layout.named(id, &guard.watched().uses()).iter().any(|bound| match bound.holder {
            Holder::Field { owner, .. } => {
                let owner = &self.layout[owner];
                owner.manner() == Some(Manner::Reactive)
                    || matches!(owner.node.kind, Kind::Switch { reactive: Some(_), .. })
            }
            Holder::Parameters | Holder::Untyped(_) => false,
        })
    }

    /// Gives a guard the snapshots that it needs.
    pub(super) fn define_signals(&mut self, id: NodeId, guard: &'a Guard) {
        let signals = self.signals(id, guard);
        let parts = [(Part::Seen, !signals.is_polled), (Part::Retrigger, guard.retrigger.is_some())];
        for (part, _) in parts.into_iter().filter(|(_, is_needed)| *is_needed) {
            let site = self.signals_site(id, Purpose::Signals, signals.clone());
            self.add_field(id.field(part), Holds::Stamps(site));
        }
    }

    /// One of a guard's snapshots, and the site that fills it.
    pub(super) fn snapshot(&self, id: NodeId, part: Part) -> Option<(SiteId, FieldId)> {
        let field = id.field(part);
        if let Holds::Stamps(site) = self.program.fields.get(&field)?.holds { Some((site, field)) } else { None }
    }

    /// A site that reads each source once. Guards that read the same fields share one.
    pub(super) fn signals_site(&mut self, id: NodeId, purpose: Purpose, mut signals: Signals<'a>) -> SiteId {
        let mut spellings = BTreeSet::new();
        signals.sources.retain(|source| spellings.insert(source.spelling()));
        let can_be_shared = signals.sources.iter().all(|source| source.is_plain(&self.layout.tree.context.name));
        let mut site = id.site(purpose);
        if can_be_shared {
            // A mistake in an `observe` list must be reported there, and not at a key that is written alike.
            let listed = signals.sources.iter().filter(|source| matches!(source, Source::Listed(_))).count();
            site = *self.shared_signals.entry(format!("{spellings:?} {listed} {}", signals.is_polled)).or_insert(site);
        }
        self.site(site.node, site.purpose, Site::Signals(signals))
    }

    /// The signals of all observers in a branch, if nothing but those can make one of them look.
    pub(super) fn cacheable_signals(&self, branch: NodeId) -> Option<Signals<'a>> {
        let (layout, mut all) = (self.layout, Signals::default());
        if layout[branch].may.call_subtree || layout[branch].slots.len() > 2 * MIN_CACHED_OBSERVERS {
            return None;
        }
        for id in layout.within(branch).filter(|&id| layout[id].arms()) {
            let Kind::Guard(guard) = &layout[id].node.kind else { return None };
            let Signals { sources, is_polled } = self.signals(id, guard);
            // A guard that is a whole branch has read its own sources by the time that the branch is passed.
            let can_be_read = id == branch || sources.iter().all(|source| source.is_plain(&layout.tree.context.name));
            if is_polled || guard.retry_after.is_some() || !can_be_read {
                return None;
            }
            all.sources.extend(sources);
        }
        Some(all)
    }
}
