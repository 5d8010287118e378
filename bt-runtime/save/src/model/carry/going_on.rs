//! When a running node goes on in an edited tree, and in which of its children.

use super::Draft;
use crate::model::{Facet, Plain, Role};
use alloc::vec;
use alloc::vec::Vec;
use bt_core::Time;
use bt_core::machine::{Aim, Arming, Blank, PollingRate, RetryAfter, Stage, Tally};

/// What a node that goes on needs. It is worked out in full before anything is written.
#[derive(Default)]
struct Course {
    /// The new children that the run is at, each with the old node whose place it takes.
    children: Vec<(Option<u32>, u32)>,
    facets: Vec<(u32, Facet, Plain)>,
}

impl Course {
    fn at(old: u32, new: u32) -> Self {
        Self { children: vec![(Some(old), new)], facets: Vec::new() }
    }
}

impl<V> Draft<'_, V> {
    /// The run was at `old`, and `new` has its place.
    pub(super) fn follow(&mut self, old: u32, new: u32) {
        let aim = self.saved.aim(old);
        if self.plan.tops_region(new) {
            self.copy(old, new, Facet::HeldFailure);
            aim.is_of_region().then(|| self.copy(old, new, Facet::Halter));
        }
        let is_running = self.was[old].is_active && !self.saved.has(old, Facet::Kept);
        let can_wait = !matches!(aim, Aim::Outside | Aim::Reset) || self.plan.has(new, Facet::Halter);
        if !is_running && self.are_alike(old, new) {
            self.out.mark(new, Facet::Next);
        } else if !(is_running && can_wait && (self.goes_on(old, new) || self.regroups(old, new))) {
            self.restart(old, new);
        }
    }

    /// Steps may have been put into a sequence or a subtree, or taken out of one.
    fn regroups(&mut self, old: u32, new: u32) -> bool {
        if self.matching.new_of(old) == Some(new) || self.saved.has(old, Facet::Renewal) {
            return false;
        }
        let inner = self.ungrouped(old);
        let course = match self.plan[new].role {
            _ if !self.new.is_group(new) || self.doubts.nodes.contains(&new) => {
                (inner != old).then(|| Course::at(inner, new))
            }
            Role::Sequence { .. } => self.next_step(old, new, None).map(|(old, new)| Course::at(old, new)),
            _ => Some(Course::at(old, new + 1)),
        };
        course.map(|course| self.take(new, course)).is_some()
    }

    /// The running step inside groups that are gone.
    fn ungrouped(&self, mut old: u32) -> u32 {
        while let Some(child) = self.was[old].child
            && self.old.is_group(old)
            && self.matching.new_of(old).is_none()
            && !self.saved.has(old, Facet::Renewal)
        {
            old = child;
        }
        old
    }

    pub(super) fn goes_on(&mut self, old: u32, new: u32) -> bool {
        if !self.are_alike(old, new) || self.doubts.nodes.contains(&new) || self.saved.has(old, Facet::Renewal) {
            return false;
        }
        let (aim, stage) = (self.saved.aim(old), self.saved.stage(old));
        let is_halter = matches!(aim, Aim::Fail | Aim::Restart);
        if is_halter && !self.plan[new].halts || stage != Stage::Running && !self.plan.has(new, Facet::Stage) {
            return false;
        }
        let Some(course) = self.course(old, new) else { return false };
        self.set_fresh(new, false);
        // A clause counts on its `try` to have disarmed it.
        if let (Role::Try { .. }, Some(&(_, current))) = (self.plan[new].role, course.children.first()) {
            self.new.children(new).filter(|&clause| clause > current).for_each(|clause| self.set_fresh(clause, true));
        }
        self.copy(old, new, Facet::Stage);
        is_halter.then(|| self.copy(old, new, Facet::Halter));
        self.take(new, course);
        true
    }

    fn take(&mut self, new: u32, Course { children, facets }: Course) {
        facets.into_iter().for_each(|(node, facet, plain)| _ = self.out.put(node, facet, plain));
        children.is_empty().then(|| self.out.mark(new, Facet::Running));
        for (old, new) in children {
            match old {
                Some(old) => self.follow(old, new),
                None => self.enter(new),
            }
        }
    }

    /// `None` if the edit makes the node doubtful.
    fn course(&self, old: u32, new: u32) -> Option<Course> {
        let (role, current) = (self.plan[new].role, self.was[old].child);
        let in_same_place = |child| Some(Course::at(child, self.new.children(new).nth(self.old.position(child))?));
        match role {
            Role::Instant | Role::Unsavable(_) => None,
            Role::Leaf => Some(Course::default()),
            Role::Root | Role::Call | Role::Branch | Role::Finally => in_same_place(current?),
            Role::Loop { count } => self.iterations(old, new, count),
            Role::Try { has_undo, has_finally } => {
                let clause = match self.saved.stage(old) {
                    Stage::Undo => self.new.children(new).nth(1).filter(|_| has_undo),
                    Stage::Finally => self.new.children(new).last().filter(|_| has_finally),
                    _ => Some(new + 1),
                };
                Some(current.zip(clause).map_or_else(Course::default, |(old, new)| Course::at(old, new)))
            }
            // Another arm is one that the value may not have matched.
            Role::Switch => {
                let (current, mut arms) = (current?, self.new.children(new));
                Some(Course::at(current, arms.find(|&arm| self.are_alike(current, arm))?))
            }
            Role::Sequence { .. } => {
                let (step, next) = self.next_step(current?, new, Some(old))?;
                let mut course = Course::at(step, next);
                course.facets.extend(self.recount(old, new, self.old.position(current?), self.new.position(next))?);
                Some(course)
            }
            Role::Selector { .. } => self.branches(old, new, current?),
            Role::Ranked { .. } => self.ranks(old, new, current?),
            Role::Parallel { .. } | Role::Race => self.side_by_side(old, new),
            // Its function knows its children by their positions.
            Role::Control => {
                let pairs: Vec<_> = self.old.children(old).zip(self.new.children(new)).collect();
                let is_in_place = |&(old, child): &(u32, u32)| self.successor(old, new) == Some(child);
                let is_whole = pairs.len() == self.old[old].children as usize && pairs.iter().all(is_in_place);
                let running = pairs.into_iter().filter(|&(old, _)| self.was[old].is_current);
                let children = running.map(|(old, new)| (Some(old), new)).collect();
                is_whole.then_some(Course { children, facets: Vec::new() })
            }
        }
    }

    /// The child of `parent` that an old node has become, is now inside, or was replaced with.
    fn successor(&self, old: u32, parent: u32) -> Option<u32> {
        let around = |node: Option<u32>| self.new.child_around(parent, node?);
        around(self.matching.new_of(old)).or_else(|| around(self.matching.replacement(old)))
    }

    /// The step at which a sequence goes on, unless that would skip one. `sequence` is the old one, if there was one.
    fn next_step(&self, current: u32, new: u32, sequence: Option<u32>) -> Option<(u32, u32)> {
        let current = self.ungrouped(current);
        let first = self.new.children(new).find(|&step| !self.is_done(step, current, sequence))?;
        let matched = self.matching.new_of(current).and_then(|matched| self.new.child_around(new, matched));
        matched.is_none_or(|matched| matched == first).then_some((current, first))
    }

    /// Whether the run has been through a new step, on its way to the old step `current`.
    fn is_done(&self, step: u32, current: u32, sequence: Option<u32>) -> bool {
        let is_in_line = |node: &u32| self.old.is_group(*node) || Some(*node) == sequence;
        let line = |step: u32| self.old.outwards(step).skip(1).take_while(is_in_line).last();
        let is_earlier =
            |old: u32| self.old.within(old).end <= current && line(old).is_some() && line(old) == line(current);
        self.matching.old_of(step).is_some_and(|old| self.are_wholly_alike(old, step) && is_earlier(old))
            || self.new.is_group(step) && self.new.children(step).all(|step| self.is_done(step, current, sequence))
    }

    /// The tally, if the node has one, when only some of the children that had ended are left. `None` if it is not
    /// known how those ended.
    fn recount(&self, old: u32, new: u32, ended: usize, left: usize) -> Option<Option<(u32, Facet, Plain)>> {
        let tally = match self.saved.tally(old) {
            None => return Some(None),
            Some(tally) if left == ended => tally.clone(),
            Some(Tally { failed: 0, .. }) => Tally { succeeded: left as u16, failed: 0 },
            Some(Tally { succeeded: 0, .. }) => Tally { succeeded: 0, failed: left as u16 },
            Some(_) => return None,
        };
        Some(Some((new, Facet::Tally, Plain::Tally(tally))))
    }

    /// A child that is new, or that was edited after it had ended, is started beside those that run.
    fn side_by_side(&self, old: u32, new: u32) -> Option<Course> {
        let (running, ended): (Vec<_>, Vec<_>) = self.old.children(old).partition(|&child| self.was[child].is_current);
        let successors: Vec<_> = running.into_iter().map(|child| (child, self.successor(child, new))).collect();
        let mut course = Course::default();
        for child in self.new.children(new) {
            let is_ended = |old: u32| ended.binary_search(&old).is_ok() && self.are_wholly_alike(old, child);
            let predecessors =
                successors.iter().filter(|(_, successor)| *successor == Some(child)).map(|&(old, _)| old);
            match predecessors.min_by_key(|&old| self.matching.new_of(old) != Some(child)) {
                None if self.matching.old_of(child).is_some_and(is_ended) => {}
                predecessor => course.children.push((predecessor, child)),
            }
        }
        let left = self.new[new].children as usize - course.children.len();
        course.facets.extend(self.recount(old, new, ended.len(), left)?);
        Some(course)
    }

    /// A loop keeps the iterations that it has left, but has no more than its count allows.
    fn iterations(&self, old: u32, new: u32, count: Option<u64>) -> Option<Course> {
        let current = self.was[old].child;
        let mut course = current.map_or_else(Course::default, |child| Course::at(child, new + 1));
        if let (Some(count), Some(&Plain::Count(left))) = (count, self.saved.plain(old, Facet::Left)) {
            let most = count.checked_sub(current.is_none().into()).filter(|&most| most > 0)?;
            course.facets.push((new, Facet::Left, Plain::Count(left.min(most))));
        }
        Some(course)
    }

    /// New children are tried last.
    fn ranks(&self, old: u32, new: u32, current: u32) -> Option<Course> {
        let next = self.successor(current, new)?;
        let successors: Vec<_> = self.old.children(old).map(|child| self.successor(child, new)).collect();
        let untried = self.saved.untried(old).iter().filter_map(|&index| *successors.get(usize::from(index))?);
        let added = self.new.children(new).filter(|&child| !successors.contains(&Some(child)));
        let mut order = Vec::new();
        for child in untried.chain(added) {
            let (position, may_return) = (self.new.position(child) as u16, self.saved.aim(old) == Aim::Restart);
            order.extend((!order.contains(&position) && (child != next || may_return)).then_some(position));
        }
        Some(Course { facets: vec![(new, Facet::Order, Plain::Order(order))], ..Course::at(current, next) })
    }

    /// A branch that is new before the running one counts as having been closed, so its observers watch.
    fn branches(&self, old: u32, new: u32, current: u32) -> Option<Course> {
        let next = self.successor(current, new)?;
        let mut course = Course::at(current, next);
        course.facets.push((next, Facet::PassedOver, Plain::Flag));
        let is_passed = |branch: u32| {
            let was_passed = |old_branch: u32| self.old.parent(old_branch) == Some(old) && old_branch < current;
            self.matching.old_of(branch).is_some_and(|old| was_passed(old) && self.are_wholly_alike(old, branch))
        };
        for branch in self.new.children(new).take_while(|&branch| branch < next).filter(|&branch| !is_passed(branch)) {
            self.arm_leading_observers(branch, &mut course)?;
        }
        if let Some(wanted) = self.old.children(old).find(|&branch| self.saved.aim(branch) == Aim::Enter) {
            let branch = self.matching.new_of(wanted).filter(|&branch| self.new.parent(branch) == Some(new));
            let branch = branch.filter(|&branch| self.plan[new].halts && branch < next && is_passed(branch))?;
            course.facets.push((branch, Facet::Halter, Plain::Aim(Aim::Enter)));
        }
        Some(course)
    }

    /// `None` if one of them names a binding that the run does not have, or is hidden.
    fn arm_leading_observers(&self, node: u32, course: &mut Course) -> Option<()> {
        if self.plan[node].hidden.is_some_and(|hidden| hidden.arms) {
            return None;
        }
        if self.plan.has(node, Facet::Armed) {
            if !self.out.has(node, Facet::Armed) {
                let mut rate = PollingRate::BLANK;
                rate.period = Time::from_nanos(self.plan[node].polling_rate);
                course.facets.extend([
                    (node, Facet::Armed, Plain::Arming(Arming::Low)),
                    (node, Facet::Poll, Plain::Poll(rate)),
                    (node, Facet::Retry, Plain::Retry(RetryAfter::BLANK)),
                ]);
            }
            return (!self.doubts.observers.contains(&node)).then_some(());
        }
        let leading = match self.plan[node].role {
            Role::Selector { .. } | Role::Ranked { .. } => usize::MAX,
            Role::Branch if self.new[node].children > 1 => 0,
            Role::Switch => 0,
            _ => 1,
        };
        self.new.children(node).take(leading).try_for_each(|child| self.arm_leading_observers(child, course))
    }
}
