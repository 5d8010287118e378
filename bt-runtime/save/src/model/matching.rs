//! Which node of an edited tree is which of the old one. They are matched as a diff matches lines: siblings first,
//! by `#[name]`, by text, and by text apart from literals; and then what has moved further.

use super::{Facet, Line, Outline, Plan, Role};
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// Longer lists of siblings are matched only by what is unique in them.
const MAX_ALIGNED_PAIRS: usize = 1 << 20;

pub struct Matching {
    new_of: Vec<Option<u32>>,
    old_of: Vec<Option<u32>>,
    /// For an old node with no match among its siblings, the new one that stands where it stood.
    replacements: Vec<Option<u32>>,
}

/// What identifies a node, or 0.
type Key = fn(&Line<'_>) -> u32;

const NAME: Key = |line| line.name;
const WHOLE_TEXT: Key = |line| line.whole.text;
const WHOLE_SHAPE: Key = |line| line.whole.shape;
const OWN_TEXT: Key = |line| line.own.text;

impl Matching {
    #[must_use]
    pub fn new(old: &Outline<'_>, plan: &Plan<'_>) -> Self {
        let new = plan.outline();
        let mut shapes: Vec<_> = new.nodes().map(|node| (new[node].whole.shape, node)).collect();
        shapes.sort_unstable();
        let mut matcher = Matcher { old, new, shapes, matching: Self::none(old, new), open: vec![], replaced: vec![] };
        matcher.pair(0, 0);
        matcher.descend();
        [NAME, WHOLE_TEXT].into_iter().for_each(|key| matcher.pair_anywhere(key));
        while let Some((old, new)) = matcher.replaced.pop() {
            matcher.look_inside(old, new);
        }
        [WHOLE_SHAPE, OWN_TEXT].into_iter().for_each(|key| matcher.pair_anywhere(key));
        matcher.matching
    }

    /// For a tree that has not changed. `None` if the outline is not one of it.
    pub(crate) fn identity(old: &Outline<'_>, plan: &Plan<'_>) -> Option<Self> {
        let (new, mut next) = (plan.outline(), 0);
        let mut matching = Self::none(old, new);
        for node in old.nodes() {
            let is_same = new.nodes().contains(&next)
                && old[node].whole == new[next].whole
                && [0, new[next].children].contains(&old[node].children);
            (matching.new_of[node as usize], *matching.old_of.get_mut(next as usize).filter(|_| is_same)?) =
                (Some(next), Some(node));
            next = if old[node].children == 0 { new.within(next).end } else { next + 1 };
        }
        Some(matching)
    }

    fn none(old: &Outline<'_>, new: &Outline<'_>) -> Self {
        Self { new_of: vec![None; old.len()], old_of: vec![None; new.len()], replacements: vec![None; old.len()] }
    }

    pub(crate) fn new_of(&self, old: u32) -> Option<u32> {
        self.new_of[old as usize]
    }

    pub(super) fn old_of(&self, new: u32) -> Option<u32> {
        self.old_of[new as usize]
    }

    pub(super) fn replacement(&self, old: u32) -> Option<u32> {
        self.replacements[old as usize]
    }

    /// The node that can take a value of an old one, as far as their texts tell its type.
    #[must_use]
    pub fn home(&self, old: &Outline<'_>, plan: &Plan<'_>, node: u32, facet: Facet) -> Option<u32> {
        let (line, new) = (&old[node], plan.outline());
        let has_type = |&matched: &u32| match facet {
            Facet::State | Facet::Memory => line.keyword == new[matched].keyword,
            Facet::Value | Facet::LastValue => line.whole.shape == new[matched].whole.shape,
            Facet::ReadyAt => true,
            _ => node == 0 || line.own.shape == new[matched].own.shape,
        };
        let home = self.new_of(node).filter(has_type).or_else(|| host(plan, line).filter(|_| facet == Facet::State));
        home.filter(|&home| plan.has(home, facet))
    }

    /// Which parameter of the outermost tree takes the place of an old one: that of its name, or else a renamed one.
    pub(crate) fn parameter(old: &Outline<'_>, plan: &Plan<'_>, index: usize) -> Option<usize> {
        let (old, new) = (&old.parameters, &plan.outline().parameters);
        let is_renamed = old.len() == new.len() && !old.contains(new.get(index)?);
        new.iter().position(|name| Some(name) == old.get(index)).or(is_renamed.then_some(index))
    }
}

/// A leaf whose hooks are those of an old one, since it calls the same function.
pub(super) fn host(plan: &Plan<'_>, old: &Line<'_>) -> Option<u32> {
    let new = plan.outline();
    let is_leaf = |node: u32| matches!(plan[node].role, Role::Leaf | Role::Unsavable(_)) && new[node].children == 0;
    new.nodes().find(|&node| plan[node].cleans_up && is_leaf(node) && new[node].keyword == old.keyword)
}

struct Matcher<'a> {
    old: &'a Outline<'a>,
    new: &'a Outline<'a>,
    /// The whole shape of each new node, sorted.
    shapes: Vec<(u32, u32)>,
    matching: Matching,
    /// The pairs whose children have not been looked at.
    open: Vec<(u32, u32)>,
    replaced: Vec<(u32, u32)>,
}

impl Matcher<'_> {
    fn pair(&mut self, old: u32, new: u32) {
        (self.matching.new_of[old as usize], self.matching.old_of[new as usize]) = (Some(new), Some(old));
        self.open.push((old, new));
    }

    fn are_free(&self, old: u32, new: u32) -> bool {
        self.matching.new_of(old).is_none() && self.matching.old_of(new).is_none()
    }

    fn descend(&mut self) {
        while let Some((old, new)) = self.open.pop() {
            let (olds, news): (Vec<_>, Vec<_>) = (self.old.children(old).collect(), self.new.children(new).collect());
            self.pair_unique(&olds, &news, NAME);
            let sorted = |outline: &Outline<'_>, nodes: &[u32]| {
                let mut texts: Vec<_> = nodes.iter().map(|&node| outline[node].whole.text).collect();
                texts.sort_unstable();
                texts
            };
            // If only literals have changed, one that now equals a neighbour's has not moved.
            if self.old[old].whole.shape == self.new[new].whole.shape
                && sorted(self.old, &olds) != sorted(self.new, &news)
            {
                for (&old, &new) in olds.iter().zip(&news) {
                    self.are_free(old, new).then(|| self.pair(old, new));
                }
            }
            self.pair_siblings(&olds, &news);
        }
    }

    /// A node that has been replaced may have kept its children, or have been wrapped or unwrapped.
    fn look_inside(&mut self, old: u32, new: u32) {
        let (olds, news): (Vec<_>, Vec<_>) = (self.old.children(old).collect(), self.new.children(new).collect());
        match (self.matching.new_of(old), self.matching.old_of(new)) {
            (None, None) if self.new.is_group(new) => self.pair_siblings(&[old], &news),
            (None, None) if self.old.is_group(old) => self.pair_siblings(&olds, &[new]),
            (None, None) if olds.is_empty() => self.pair_siblings(&[old], &news),
            (None, None) => self.pair_siblings(&olds, &news),
            _ => {}
        }
        self.descend();
    }

    fn pair_anywhere(&mut self, key: Key) {
        // The text of a group says nothing by itself.
        let is_free =
            |outline: &Outline<'_>, node: u32| !outline.is_group(node) || key(&outline[node]) != outline[node].own.text;
        let olds: Vec<_> = self.old.nodes().filter(|&node| is_free(self.old, node)).collect();
        let news: Vec<_> = self.new.nodes().filter(|&node| is_free(self.new, node)).collect();
        // Outermost first, and with their insides, so that a node stays with its parent.
        for (old, new) in self.unique(&olds, &news, key) {
            if self.are_free(old, new) {
                self.pair(old, new);
                self.descend();
            }
        }
    }

    fn pair_unique(&mut self, olds: &[u32], news: &[u32], key: Key) {
        self.unique(olds, news, key).into_iter().for_each(|(old, new)| self.pair(old, new));
    }

    /// The free nodes that are alone with their key on both sides, in order.
    fn unique(&self, olds: &[u32], news: &[u32], key: Key) -> Vec<(u32, u32)> {
        let index = |outline: &Outline<'_>, nodes: &[u32], partners: &[Option<u32>]| {
            let mut index = BTreeMap::new();
            for &node in nodes.iter().filter(|&&node| partners[node as usize].is_none()) {
                index.entry(key(&outline[node])).and_modify(|only| *only = None).or_insert(Some(node));
            }
            index
        };
        let (olds, news) = (index(self.old, olds, &self.matching.new_of), index(self.new, news, &self.matching.old_of));
        let pair = |(key, old): (u32, Option<u32>)| old.zip(*news.get(&key).filter(|_| key != 0)?);
        let mut pairs: Vec<_> = olds.into_iter().filter_map(pair).collect();
        pairs.sort_unstable();
        pairs
    }

    fn pair_siblings(&mut self, olds: &[u32], news: &[u32]) {
        self.pair_unique(olds, news, WHOLE_TEXT);
        for (old, new) in align(olds, news, |old, new| self.likeness(old, new)) {
            self.are_free(old, new).then(|| self.pair(old, new));
        }
        [WHOLE_SHAPE, OWN_TEXT].into_iter().for_each(|key| self.pair_unique(olds, news, key));
        let weight =
            |old, new| if self.matching.new_of(old) == Some(new) { 1 << 20 } else { self.are_free(old, new).into() };
        for (old, new) in align(olds, news, weight) {
            if self.are_free(old, new) {
                self.matching.replacements[old as usize].get_or_insert(new);
                self.replaced.push((old, new));
            }
        }
    }

    /// Zero if they are not the same node.
    fn likeness(&self, old: u32, new: u32) -> u64 {
        let (ours, theirs) = (&self.old[old], &self.new[new]);
        let has_shape = |node: &u32| {
            let (shape, inside) = (self.old[*node].whole.shape, self.new.within(new));
            let first = self.shapes.partition_point(|&entry| entry <= (shape, new));
            self.shapes.get(first).is_some_and(|&(found, node)| found == shape && inside.contains(&node))
        };
        let shared = || self.old.within(old).skip(1).filter(has_shape).take(1 << 10).count() as u64;
        match () {
            () if self.matching.new_of(old) == Some(new) => 1 << 50,
            () if !self.are_free(old, new) => 0,
            () if ours.whole.text == theirs.whole.text => 1 << 40,
            () if ours.whole.shape == theirs.whole.shape => {
                (1 << 24) + (u64::from(ours.own.text == theirs.own.text) << 23)
            }
            () if ours.own.text == theirs.own.text => (1 << 12) + 2 * shared() + 1,
            () if ours.own.shape == theirs.own.shape => (1 << 12) + 2 * shared(),
            () => 0,
        }
    }
}

/// The pairs, in the same order on both sides, whose weights add up to the most. Ties go to the earliest.
fn align(olds: &[u32], news: &[u32], weight: impl Fn(u32, u32) -> u64) -> Vec<(u32, u32)> {
    if olds.len().saturating_mul(news.len()) > MAX_ALIGNED_PAIRS {
        return Vec::new();
    }
    // The most that the rest of both lists can give, from each pair of positions.
    let (width, mut pairs) = (news.len() + 1, Vec::new());
    let mut best = vec![0_u64; (olds.len() + 1) * width];
    for (row, &old) in olds.iter().enumerate().rev() {
        for (column, &new) in news.iter().enumerate().rev() {
            let cell = row * width + column;
            best[cell] = (best[cell + width + 1] + weight(old, new)).max(best[cell + 1]).max(best[cell + width]);
        }
    }
    let (mut row, mut column) = (0, 0);
    while let (Some(&old), Some(&new)) = (olds.get(row), news.get(column)) {
        let (cell, weight) = (row * width + column, weight(old, new));
        let is_paired = weight > 0 && best[cell] == best[cell + width + 1] + weight;
        pairs.extend(is_paired.then_some((old, new)));
        let skips_new = !is_paired && best[cell] == best[cell + 1];
        (row, column) = (row + usize::from(!skips_new), column + usize::from(is_paired || skips_new));
    }
    pairs
}
