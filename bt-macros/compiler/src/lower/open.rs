//! Whether a node is *open*: whether it would get past its leading gates.

use super::Lowering;
use super::flow::Label;
use crate::ast::Cond;
use crate::ir::*;
use crate::kinds::{Kind, Opens};
use crate::layout::Layout;

/// Where each answer leads.
#[derive(Clone, Copy)]
struct Answers {
    open: Label,
    shut: Label,
    /// It names a binding that is not alive. That counts as open, inverted or not.
    unknown: Label,
    /// That counts as shut, inverted or not.
    erred: Label,
}

impl From<Answers> for [Label; 4] {
    fn from(answers: Answers) -> Self {
        [answers.open, answers.shut, answers.unknown, answers.erred]
    }
}

/// Whether a node is a test, provided that the calls in it are.
pub fn may_be_test(layout: &Layout, id: NodeId) -> bool {
    match layout[id].row.opens {
        Opens::Leaf | Opens::Subtree => true,
        Opens::InTurn | Opens::Inverted | Opens::AnyChild { is_test: true } => {
            layout[id].children.iter().all(|&child| may_be_test(layout, child))
        }
        Opens::Always | Opens::Gate | Opens::Child | Opens::AnyChild { is_test: false } => false,
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn is_always_open(&self, id: NodeId) -> bool {
        let children = &self.layout[id].children;
        match self.layout[id].row.opens {
            Opens::Always => true,
            Opens::Leaf | Opens::Subtree | Opens::Gate => false,
            Opens::Child => self.is_always_open(id.first_child()),
            Opens::InTurn => {
                children.first().is_none_or(|&first| !may_be_test(self.layout, first) && self.is_always_open(first))
            }
            Opens::AnyChild { .. } => {
                !may_be_test(self.layout, id) && children.iter().any(|&child| self.is_always_open(child))
            }
            Opens::Inverted => !may_be_test(self.layout, id),
        }
    }

    pub(super) fn is_gate(&self, id: NodeId) -> bool {
        self.layout[id].row.opens == Opens::Gate
    }

    pub(super) fn go_on_if_open(&mut self, id: NodeId, shut: Label) {
        if !self.is_always_open(id) {
            let opens = self.call(RoutineId::Opens(id));
            self.flow.close_or_go_on(|open| Exit::Call(opens, [open, shut, open, shut]));
        }
    }

    /// The same with no call, for a question that is asked in every tick.
    pub(super) fn open_in_place(&mut self, id: NodeId, open: Label, shut: Label) {
        self.answer(id, Answers { open, shut, unknown: open, erred: shut });
    }

    /// The body of [`RoutineId::Opens`].
    pub(super) fn opens(&mut self, id: NodeId) {
        let labels @ [open, shut, unknown, erred] = self.flow.labels(["open", "shut", "unknown", "erred"]);
        self.answer(id, Answers { open, shut, unknown, erred });
        labels.into_iter().zip(Reply::ALL).for_each(|(label, reply)| self.flow.reply_at(label, reply));
    }

    /// A node that something else asks too has one routine for all, so that code stays linear.
    fn child_answer(&mut self, id: NodeId, answers: Answers) {
        let entry = &self.layout[id];
        let is_asked = entry.arms()
            || entry.parent.is_some_and(|parent| match self.layout[parent].node.kind {
                Kind::Selector(crate::ast::Order::Written) => entry.may_be_armed(),
                Kind::Selector(crate::ast::Order::Reactive | crate::ast::Order::Utility(Some(_))) => true,
                _ => false,
            });
        if is_asked && !self.is_always_open(id) && !entry.children.is_empty() {
            let opens = self.call(RoutineId::Opens(id));
            self.flow.close(Exit::Call(opens, answers.into()));
        } else {
            self.answer(id, answers);
        }
    }

    fn answer(&mut self, id: NodeId, answers: Answers) {
        let entry = &self.layout[id];
        let outer = std::mem::replace(&mut self.flow.node, id);
        match (entry.row.opens, &entry.node.kind) {
            _ if self.is_always_open(id) => self.flow.jump(answers.open),
            (_, Kind::Subtree(call)) => self.ask_subtree(id, call, Request::Opens, answers.into()),
            (_, Kind::Leaf(call)) => {
                self.flow.jump_unless(Fact::IsTest(id), answers.open);
                self.leaf_answer(id, call, answers);
            }
            (_, Kind::Test(cond)) => self.condition_answer(id, cond, answers),
            (Opens::Gate, _) => {
                let passed = self.flow.label("passed");
                self.go_on_if_gate_open(id, [passed, answers.shut, answers.erred]);
                self.flow.place(passed);
                self.child_answer(id.first_child(), answers);
            }
            (Opens::Inverted, _) => {
                self.flow.jump_unless(Fact::IsTest(id), answers.open);
                self.child_answer(id.first_child(), Answers { open: answers.shut, shut: answers.open, ..answers });
            }
            (Opens::InTurn, _) => self.leading_tests(id, answers),
            (Opens::AnyChild { .. }, _) => self.any_child(id, answers),
            (Opens::Child | Opens::Always | Opens::Leaf | Opens::Subtree, _) => {
                self.child_answer(id.first_child(), answers)
            }
        }
        self.flow.node = outer;
    }

    /// Jumps by a node's own gate. One that names a binding which is not alive is open.
    pub(super) fn go_on_if_gate_open(&mut self, id: NodeId, [open, shut, erred]: [Label; 3]) {
        match &self.layout[id].node.kind {
            Kind::Guard(guard) => self.condition_answer(id, &guard.gate, Answers { open, shut, unknown: open, erred }),
            Kind::Cooldown { .. } => {
                self.flow.jump_if(id.field(Part::ReadyAt).is(Query::Elapsed), open);
                self.trace(id, Event::Shut);
                self.flow.jump(shut);
            }
            _ => self.flow.jump(open),
        }
    }

    fn condition_answer(&mut self, id: NodeId, cond: &'a Cond, answers: Answers) {
        if let Some(is_alive) = self.layout.is_alive(id, &cond.uses()) {
            self.flow.jump_unless(is_alive, answers.unknown);
        }
        let (site, closed) = (self.test_site(id, cond), self.flow.label("closed"));
        self.decide(site, Blame::Observes, [answers.open, closed, answers.erred]);
        self.shut_at(id, closed, answers);
    }

    fn leaf_answer(&mut self, id: NodeId, call: &crate::ast::Call, answers: Answers) {
        if let Some(is_alive) = self.layout.is_alive(id, &call.uses()) {
            self.flow.jump_unless(is_alive, answers.unknown);
        }
        let closed = self.flow.label("closed");
        self.flow.close(Exit::Call(
            Call::to(Target::Test(id.site(Purpose::Act))),
            Answers { shut: closed, ..answers }.into(),
        ));
        self.shut_at(id, closed, answers);
    }

    fn shut_at(&mut self, id: NodeId, closed: Label, answers: Answers) {
        self.flow.place(closed);
        self.trace(id, Event::Shut);
        self.flow.jump(answers.shut);
    }

    fn leading_tests(&mut self, id: NodeId, answers: Answers) {
        let (is_unsure, passed) = (self.flow.flag(), self.flow.label("passed"));
        self.flow.set(is_unsure, false);
        for &child in &self.layout[id].children {
            let [unknown, open] = self.flow.labels(["unknown", "holds"]);
            let is_test = may_be_test(self.layout, child);
            if let Kind::Leaf(call) = &self.layout[child].node.kind {
                self.flow.jump_unless(Fact::IsTest(child), passed);
                self.leaf_answer(child, call, Answers { open, unknown, ..answers });
            } else {
                self.child_answer(child, Answers { open, unknown, ..answers });
            }
            self.flow.place(unknown);
            self.flow.set(is_unsure, true);
            self.flow.place(open);
            if !is_test {
                break;
            }
            if !matches!(self.layout[child].node.kind, Kind::Leaf(_) | Kind::Test(_)) {
                self.flow.jump_unless(Fact::IsTest(child), passed);
            }
        }
        self.flow.place(passed);
        self.flow.branch(is_unsure, answers.unknown, answers.open);
    }

    fn any_child(&mut self, id: NodeId, answers: Answers) {
        let [is_unsure, has_erred] = [(); 2].map(|()| self.flow.flag());
        // Only an inverter tells the answers apart that count alike.
        let is_test = may_be_test(self.layout, id);
        for flag in [is_unsure, has_erred].into_iter().filter(|_| is_test) {
            self.flow.set(flag, false);
        }
        for &child in &self.layout[id].children {
            let [unknown, erred, next] = self.flow.labels(["unknown", "erred", "next"]);
            if is_test {
                self.child_answer(child, Answers { shut: next, unknown, erred, ..answers });
                for (label, flag) in [(unknown, is_unsure), (erred, has_erred)] {
                    self.flow.place(label);
                    self.flow.set(flag, true);
                    self.flow.jump(next);
                }
            } else {
                self.child_answer(child, Answers { shut: next, erred: next, ..answers });
            }
            self.flow.place(next);
        }
        if is_test {
            self.flow.jump_if(is_unsure, answers.unknown);
            self.flow.jump_if(has_erred, answers.erred);
        }
        self.flow.jump(answers.shut);
    }
}
