//! Nodes without children.

use super::dispatch::Resume;
use super::sites::DURATION;
use super::{Dest, Exits, Lowering};
use crate::ast::{self, Cond, Pattern};
use crate::ir::*;
use crate::tokens::Code;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn running(&mut self, id: NodeId, exits: Exits) {
        self.stop_here(id);
        self.place_resume(id, Resume::Stop);
        self.flow.jump(exits.running);
    }

    pub(super) fn wait(&mut self, id: NodeId, exits: Exits, duration: &Code) {
        let resume = self.resume_label(id, Resume::Stop);
        self.flow.when(self.returns(id), |flow| {
            flow.run(Op::ShiftWait(id));
            flow.jump(resume);
        });
        let duration = self.duration(id, DURATION, duration, exits.failure);
        self.flow.run(Op::StartWait(id, duration));
        self.flow.place(resume);
        self.flow.jump_if(Test::IsWaiting(id), exits.running);
        self.leave_stop(id);
        self.flow.jump(exits.success);
    }

    pub(super) fn wait_until(&mut self, id: NodeId, exits: Exits, cond: &'a Cond) {
        let [holds, erred] = self.flow.labels(["holds", "erred"]);
        self.wake_at_stop(id, [Wake::NextTick]);
        self.stop_here(id);
        self.place_resume(id, Resume::Stop);
        self.watch_for_reading(cond);
        let site = self.test_site(id, cond);
        self.decide(site, Blame::Fails, [holds, exits.running, erred]);
        self.flow.place(erred);
        self.leave_stop(id);
        self.flow.jump(exits.failure);
        self.flow.place(holds);
        self.leave_stop(id);
        self.use_event_if_read(id, cond);
        self.flow.jump(exits.success);
    }

    pub(super) fn test(&mut self, id: NodeId, exits: Exits, cond: &'a Cond) {
        self.watch_for_reading(cond);
        let site = self.test_site(id, cond);
        self.pass_or_fail(site, exits);
        self.use_event_if_read(id, cond);
        self.flow.jump(exits.success);
    }

    /// Ends a node with the value of an expression, which may take the `moved` bindings.
    pub(super) fn give_value(
        &mut self,
        id: NodeId,
        exits: Exits,
        dest: Dest<'_, 'a>,
        value: &'a Code,
        moved: Vec<(&'a Pattern, FieldId)>,
    ) {
        self.run_once(id, Purpose::Value, Site::Value { value, into: dest.cloned(), moved }, exits);
    }

    /// Ends a node with code that fails only by erring.
    fn run_once(&mut self, id: NodeId, purpose: Purpose, site: Site<'a>, exits: Exits) {
        let site = self.site(id, purpose, site);
        self.require(site, Usage::Ignore, exits.failure);
        self.flow.jump(exits.success);
    }

    pub(super) fn inline(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, rust: &'a Code) {
        if rust.is_statement() {
            return self.run_once(id, Purpose::Act, Site::Statements(rust), exits);
        }
        let (site, act) =
            (self.site(id, Purpose::Act, Site::Inline { rust, value: dest.cloned() }), self.flow.label("act"));
        self.wake_at_stop(id, [Wake::NextTick]);
        self.stop_here(id);
        self.flow.jump(act);
        self.place_resume(id, Resume::Stop);
        self.flow.jump_if(Flag::Quiet, exits.running);
        self.flow.place(act);
        self.act(site, exits);
    }

    /// An action, a condition, or a script if there is no call.
    pub(super) fn leaf(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, call: Option<&'a ast::Call>) {
        let site = self.node_site(id, dest, call);
        self.place_resume(id, Resume::Stop);
        if !self.features.trace || self.layout.tree.attributes.event.is_none() {
            return self.act(site, exits);
        }
        // A leaf uses the event up itself, which a tracer should hear.
        let (was_used, success) = (self.flow.flag(), self.flow.label("succeeded"));
        self.flow.set(was_used, Flag::EventUsed);
        self.act(site, Exits { success, ..exits });
        self.flow.place(success);
        let has_used = Test::from(Flag::EventUsed).and(!Test::from(was_used));
        self.flow.when(has_used, |flow| flow.run(Op::Trace(id, Event::UsesEvent)));
        self.flow.jump(exits.success);
    }

    pub(super) fn node_site(&mut self, id: NodeId, dest: Dest<'_, 'a>, call: Option<&'a ast::Call>) -> SiteId {
        self.field(id, Part::Memory);
        self.site(id, Purpose::Act, Site::Node { call, value: dest.cloned() })
    }

    fn act(&mut self, site: SiteId, exits: Exits) {
        self.trace(site.node, Event::Calls);
        self.flow.call(Call::to(Target::Leaf(site)), exits.into());
    }
}
