//! Selectors whose order is worked out when they run: `random_selector` and `utility_selector`.

use super::branches::by_index;
use super::dispatch::Resume;
use super::flow::Label;
use super::{Dest, Exits, Lowering};
use crate::ast::Reactive;
use crate::ir::*;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn ranked_selector(
        &mut self,
        id: NodeId,
        exits: Exits,
        dest: Dest<'_, 'a>,
        is_random: bool,
        reactive: Option<&'a Reactive>,
    ) {
        let children = &self.layout[id].children;
        let slot = dest.map(|dest| self.part_slot(id, id, dest, &[Within::Array]));
        let ranks = children.iter().map(|&child| self.layout[child].node.rank.as_ref().map(|(_, rank)| rank));
        let (site, order) = (self.site(id, Purpose::Ranks, Site::Ranks(ranks.collect())), self.field(id, Part::Order));
        let (entries, turns) = (self.entries(children), self.entries(children));
        let [next, won] = self.flow.labels(["next", "won"]);
        self.return_among(children, &entries);
        self.start_keeping_errors(id, children);
        if let Some(reactive) = reactive {
            for &child in children {
                let passed_over = self.field(child, Part::PassedOver);
                self.flow.update(passed_over, Update::SetBit(false));
            }
            self.start_reacting(id, reactive, exits.failure);
        }
        self.require(site, |then| Usage::Rank { order, is_random, then }, exits.failure);
        // For when no child takes part.
        self.flow.run(Op::Fail);
        if let Some(reactive) = reactive.filter(|_| self.layout[id].can_run()) {
            self.flow.jump(next);
            self.score_again(id, reactive, exits);
        }

        self.flow.place(next);
        self.flow.switch(Operand::Next(order), by_index(&turns));
        self.prefer_error(id);
        self.flow.jump(exits.failure);
        for (index, &child) in children.iter().enumerate() {
            let failure = self.flow.label_of(child, "failed");
            self.flow.place(turns[index]);
            if reactive.is_some() {
                self.flow.jump_if(child.field(Part::PassedOver).is(Query::Bit), next);
                self.flow.update(child.field(Part::PassedOver), Update::SetBit(false));
                self.disarm(child);
            }
            self.flow.place(entries[index]);
            self.node(child, Exits { success: won, failure, ..exits }, slot.as_ref());
            self.flow.place(failure);
            self.note_error(id);
            if reactive.is_some() {
                self.pass_over_if_open(child);
            }
            self.flow.jump(next);
        }
        self.flow.place(won);
        self.gather(id, dest, slot.as_ref(), Gathering::Array);
        self.flow.jump(exits.success);
    }

    /// Goes on when the running child has been halted for a better one, which is then first in the order.
    fn score_again(&mut self, id: NodeId, reactive: &'a Reactive, exits: Exits) {
        let (entry, rivals) = (&self.layout[id], self.field(id, Part::Rivals));
        let [look, scores, next, down, erred, better]: [Label; 6] =
            self.flow.labels(["look", "scores", "next_rival", "down", "erred", "better"]);
        self.place_resume(id, Resume::Passing);
        let [failure, change] = [Aim::Fail, Aim::Restart].map(|aim| self.interruption(id, id, aim));
        self.begin_look(id, look, down);
        self.keep_pace(id, down);
        entry.children.iter().for_each(|&child| self.stop_passing_over_if_closed(child));

        let running = self.entries(&entry.children);
        let reaches = entry.children.iter().map(|&child| self.layout[child].reach()).zip(&running);
        let cases =
            reaches.filter(|(stops, _)| !stops.is_empty()).map(|(stops, &to)| super::dispatch::stops_case(stops, to));
        self.flow.dispatch(Operand::Counter(entry.region), cases.collect());
        for (index, label) in running.into_iter().enumerate() {
            self.flow.place(label);
            self.flow.run(Op::Set(Number::First, Operand::Literal(index as u64)));
            self.flow.jump(scores);
        }
        self.flow.place(scores);
        match &reactive.margin {
            Some(margin) => {
                let site = self.site(id, Purpose::Margin, Site::Float("margin", margin));
                self.require_number(site, Number::Second, erred);
            }
            None => self.flow.run(Op::Set(Number::Second, Operand::Literal(0.0_f64.to_bits()))),
        }
        self.require(id.site(Purpose::Ranks), |then| Usage::Challenge(rivals, then), erred);

        self.flow.place(next);
        let challenges = self.entries(&entry.children);
        self.flow.switch(Operand::Next(rivals), by_index(&challenges));
        self.flow.place(down);
        self.resume_among(&entry.children);
        for (&child, challenge) in entry.children.iter().zip(challenges) {
            self.flow.place(challenge);
            self.flow.jump_if(child.field(Part::PassedOver).is(Query::Bit), next);
            self.go_on_if_open(child, next);
            self.trace(child, Event::Switches);
            self.flow.jump(better);
        }
        self.flow.place(erred);
        self.interrupt(failure, exits.running);
        self.flow.jump(exits.failure);
        self.flow.place(better);
        self.flow.update(id.field(Part::Order), Update::Adopt(rivals));
        self.interrupt(change, exits.running);
    }
}
