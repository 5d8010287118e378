//! Evaluating the user's code.

use super::flow::Label;
use super::{Exits, Lowering};
use crate::ast::Cond;
use crate::ir::*;
use crate::tokens::Code;

/// The purposes of the sites of a duration, and of the end of its range.
pub(super) type DurationSites = [Purpose; 2];
pub(super) const DURATION: DurationSites = [Purpose::Duration, Purpose::DurationEnd];

impl<'a> Lowering<'_, 'a> {
    /// Adds a site to the table, unless it is there.
    pub(super) fn site(&mut self, id: NodeId, purpose: Purpose, site: Site<'a>) -> SiteId {
        self.program.sites.entry(id.site(purpose)).or_insert(site);
        id.site(purpose)
    }

    /// Evaluates what a node needs in order to go on, or leaves by `erred`.
    pub(super) fn require(&mut self, site: SiteId, usage: impl FnOnce(Label) -> Usage<Label>, erred: Label) {
        self.flow.close_or_go_on(|next| Exit::Try { site, blame: Blame::Fails, usage: usage(next), erred });
    }

    pub(super) fn require_number(&mut self, site: SiteId, into: Number, erred: Label) -> Operand {
        self.require(site, |next| Usage::Store(into, next), erred);
        Operand::Number(into)
    }

    /// Jumps by the answer of a site.
    pub(super) fn decide(&mut self, site: SiteId, blame: Blame, [yes, no, erred]: [Label; 3]) {
        self.flow.close(Exit::Try { site, blame, usage: Usage::Decide(yes, no), erred });
    }

    /// Goes on if a site says yes, and fails the node if not.
    pub(super) fn pass_or_fail(&mut self, site: SiteId, exits: Exits) {
        let [holds, refused] = self.flow.labels(["holds", "refused"]);
        self.decide(site, Blame::Fails, [holds, refused, exits.failure]);
        self.flow.place(refused);
        self.fail(exits);
        self.flow.place(holds);
    }

    /// The site that tests a node's condition, and binds nothing.
    pub(super) fn test_site(&mut self, id: NodeId, cond: &'a Cond) -> SiteId {
        self.site(id, Purpose::Test, Site::Test(cond))
    }

    /// The site that tests it on entry.
    pub(super) fn entry_site(&mut self, id: NodeId, cond: &'a Cond) -> SiteId {
        let bound = cond.as_let().and_then(|test| Some((test, test.binding.ty.as_ref()?)));
        let Some((test, ty)) = bound.filter(|(test, _)| !test.binding.pattern.variables.is_empty()) else {
            return self.test_site(id, cond);
        };
        let field = self
            .existing(id, Part::Bound)
            .unwrap_or_else(|| self.owned_slot(id, id.field(Part::Bound), Ty::Written(ty)).field);
        self.site(id, Purpose::Bind, Site::Bind(test, field))
    }

    /// Evaluates a duration, or draws it from its range.
    pub(super) fn duration(
        &mut self,
        id: NodeId,
        [start, end]: DurationSites,
        written: &Code,
        erred: Label,
    ) -> Operand {
        let Some((shortest, longest)) = written.range() else {
            return self.fixed_duration(id.site(start), written, Number::First, erred);
        };
        for (purpose, written, number) in [(start, shortest, Number::First), (end, longest, Number::Second)] {
            let length = self.fixed_duration(id.site(purpose), &written, number, erred);
            self.flow.run_all((length != Operand::Number(number)).then_some(Op::Set(number, length)));
        }
        self.flow.run(Op::Draw);
        Operand::Number(Number::First)
    }

    pub(super) fn fixed_duration(&mut self, site: SiteId, written: &Code, into: Number, erred: Label) -> Operand {
        if let Some(nanos) = written.duration_nanos() {
            return Operand::Literal(nanos);
        }
        self.site(site.node, site.purpose, Site::Duration(written.clone()));
        self.require_number(site, into, erred)
    }

    /// Whether a condition could be given the event.
    pub(super) fn may_read_event(&self, cond: &Cond) -> bool {
        self.layout.tree.attributes.event.is_some() && cond.calls().next().is_some()
    }

    /// Before a condition is evaluated, so that [`Flag::EventRead`] then tells of that alone.
    pub(super) fn watch_for_reading(&mut self, cond: &Cond) {
        if self.may_read_event(cond) {
            self.flow.set(Flag::EventRead, false);
        }
    }

    /// After a condition has passed, in a node that ends with it.
    pub(super) fn use_event_if_read(&mut self, id: NodeId, cond: &Cond) {
        if self.may_read_event(cond) {
            self.use_event_if(id, Flag::EventRead);
        }
    }

    pub(super) fn use_event_if(&mut self, id: NodeId, has_read: Flag) {
        let past = self.flow.label("past");
        self.flow.jump_unless(Test::from(has_read).and(!Test::from(Flag::EventUsed)), past);
        self.flow.set(Flag::EventUsed, true);
        self.trace(id, Event::UsesEvent);
        self.flow.place(past);
    }
}
