//! `decision` and `switch`, which run one child of several.

use super::dispatch::Resume;
use super::flow::{Label, case};
use super::{Dest, Exits, Lowering};
use crate::ast::{Cond, Reactive};
use crate::ir::*;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn decision(&mut self, id: NodeId, exits: Exits, dest: Dest<'_, 'a>, cond: &'a Cond) {
        let entry = &self.layout[id];
        let [holds, does_not, decided] = self.flow.labels(["holds", "otherwise", "decided"]);
        self.return_among(&entry.children, &[holds, does_not]);
        let site = self.entry_site(id, cond);
        self.decide(site, Blame::Fails, [holds, does_not, exits.failure]);
        // Without a last `else` the value is an `Option`, which is empty until the branch succeeds.
        let optional = dest.filter(|_| entry.node.may_decide_nothing());
        let slot = optional.map(|dest| self.part_slot(id, id, dest, &[Within::Optional]));
        self.flow.place(holds);
        self.node(id.first_child(), Exits { success: decided, ..exits }, slot.as_ref().or(dest));
        self.flow.place(does_not);
        if let Some(&otherwise) = entry.children.get(1) {
            self.node(otherwise, exits, dest);
        }
        self.flow.place(decided);
        self.gather(id, dest, slot.as_ref(), Gathering::Optional);
        self.flow.jump(exits.success);
    }

    pub(super) fn switch(
        &mut self,
        id: NodeId,
        exits: Exits,
        dest: Dest<'_, 'a>,
        arm: Site<'a>,
        reactive: Option<&'a Reactive>,
    ) {
        let (children, site) = (&self.layout[id].children, self.site(id, Purpose::Arm, arm));
        let (entries, matches) = (self.entries(children), self.flow.label("matches"));
        self.return_among(children, &entries);
        if let Some(reactive) = reactive {
            self.start_reacting(id, reactive, exits.failure);
            self.flow.jump(matches);
            self.match_again(id, site, exits);
        }
        self.flow.place(matches);
        let index = self.require_number(site, Number::First, exits.failure);
        self.flow.dispatch(index, by_index(&entries));
        for (&child, entry) in children.iter().zip(entries) {
            self.flow.place(entry);
            self.node(child, exits, dest);
        }
    }

    /// Goes on when the running arm has been halted for another.
    fn match_again(&mut self, id: NodeId, site: SiteId, exits: Exits) {
        let entry = &self.layout[id];
        let [look, down, erred, differs] = self.flow.labels(["look", "down", "erred", "differs"]);
        self.place_resume(id, Resume::Passing);
        let [failure, change] = [Aim::Fail, Aim::Restart].map(|aim| self.interruption(id, id, aim));
        self.begin_look(id, look, down);
        self.keep_pace(id, down);
        let (index, checks) = (self.require_number(site, Number::First, erred), self.entries(&entry.children));
        self.flow.dispatch(index, by_index(&checks));
        for (&child, check) in entry.children.iter().zip(checks) {
            self.flow.place(check);
            self.flow.branch(Test::at(entry.region, self.layout[child].reach()), down, differs);
        }
        self.flow.place(down);
        self.resume_among(&entry.children);
        self.flow.place(erred);
        self.interrupt(failure, exits.running);
        self.flow.jump(exits.failure);
        self.flow.place(differs);
        self.trace(id, Event::Switches);
        self.interrupt(change, exits.running);
        self.disarm(id);
    }
}

/// A case for each index.
pub(super) fn by_index(targets: &[Label]) -> Vec<Case<Label>> {
    targets.iter().enumerate().map(|(index, &to)| case(index..index + 1, to)).collect()
}
