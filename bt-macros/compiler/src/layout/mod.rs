//! A tree's nodes, numbered in pre-order, with where each keeps its place and its arming.
//!
//! A *region* has one running leaf at most, and one *counter* that says which *stop* its last tick ended at. The
//! tree starts a region, and so do the children of some nodes. A node's stops are numbered in a row, so "is it
//! running?" is a range test.

mod scopes;
mod uses;

pub use scopes::{Bound, Holder};
pub use uses::{Access, Store, Use, When};

use crate::ast::{Derivable, Manner, Node, Order, Tree};
use crate::ir::{NodeId, RegionId, StopId};
use crate::kinds::{Can, Description, Kind, Regions, Stopping};
use scopes::Scopes;
use std::collections::BTreeMap;
use std::ops::{Index, Range};
use uses::Uses;

pub struct Layout<'a> {
    pub tree: &'a Tree,
    /// Whether a run can be put just before any node, as one that is loaded after an edit may have to be.
    pub is_restartable: bool,
    entries: Vec<Entry<'a>>,
    /// Each region's stops, from 1: a counter at 0 is idle.
    stops: BTreeMap<RegionId, Vec<Stop>>,
    scopes: Scopes<'a>,
    uses: Uses<'a>,
}

pub struct Entry<'a> {
    pub node: &'a Node,
    pub row: Description,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// One past its last descendant.
    pub end: NodeId,
    pub region: RegionId,
    /// The stops of its region that are at it or inside it. `before` is not among them.
    pub stops: Range<StopId>,
    /// The stop from which the run goes on by entering it. It comes just before the others.
    pub before: Option<StopId>,
    /// Whether a run may wait before it, since an uninterruptible section has just ended.
    pub parks: bool,
    /// The arming slots of it and its descendants. Its own, if any, is the first.
    pub slots: Range<usize>,
    /// Whether it is, or is inside, a `sequence(resume)`, so that its state outlives a run.
    pub is_lasting: bool,
    pub may: Possibilities,
}

/// What a node, or one inside it, may do, as far as the tree's own text tells.
#[derive(Clone, Copy, Default)]
pub struct Possibilities {
    pub succeed: bool,
    pub fail: bool,
    pub call_subtree: bool,
    /// Be in an uninterruptible section.
    pub protect: bool,
    /// Take time to halt.
    pub linger: bool,
    pub keep_place: bool,
}

#[derive(Clone, Copy)]
pub struct Stop {
    pub node: NodeId,
    pub is_before: bool,
}

impl<'a> Layout<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self::with(tree, tree.derives(Derivable::Deserialize))
    }

    pub fn restartable(tree: &'a Tree) -> Self {
        Self::with(tree, true)
    }

    fn with(tree: &'a Tree, is_restartable: bool) -> Self {
        let mut layout = Self {
            tree,
            is_restartable,
            entries: Vec::new(),
            stops: BTreeMap::new(),
            scopes: Scopes::default(),
            uses: Uses::default(),
        };
        layout.add(&tree.root, None, RegionId::ROOT, &mut 0);
        layout.number_stops(NodeId::ROOT, false);
        layout.scopes = Scopes::new(&layout);
        layout.uses = Uses::new(&layout);
        layout
    }

    fn add(&mut self, node: &'a Node, parent: Option<NodeId>, region: RegionId, next_slot: &mut usize) -> NodeId {
        let (id, first_slot, row) = (NodeId(self.entries.len()), *next_slot, node.describe());
        let is_lasting = manner(node) == Some(Manner::Resume) || parent.is_some_and(|parent| self[parent].is_lasting);
        self.entries.push(Entry {
            node,
            row,
            parent,
            children: Vec::new(),
            end: id,
            region,
            stops: StopId::IDLE..StopId::IDLE,
            before: None,
            parks: false,
            slots: 0..0,
            is_lasting,
            may: Possibilities::default(),
        });
        *next_slot += usize::from(self[id].arms());
        for (index, child) in node.children.iter().enumerate() {
            let region = match row.regions {
                Regions::Shared => region,
                Regions::OneForAllButLast if index + 1 == node.children.len() => region,
                Regions::OneForAll | Regions::OneForAllButLast => RegionId::starting_at(id.first_child()),
                Regions::OneForEach => RegionId::starting_at(NodeId(self.entries.len())),
            };
            let child = self.add(child, Some(id), region, next_slot);
            self.entries[id.0].children.push(child);
        }
        let (end, may) = (NodeId(self.entries.len()), self.possibilities(id));
        let entry = &mut self.entries[id.0];
        (entry.end, entry.slots, entry.may) = (end, first_slot..*next_slot, may);
        id
    }

    fn possibilities(&self, id: NodeId) -> Possibilities {
        let Entry { node, row, children, .. } = &self[id];
        let children = || children.iter().map(|&child| self[child].may);
        let can = |rule, way: fn(Possibilities) -> bool| match rule {
            Can::Always => true,
            Can::Never => false,
            Can::IfAllChildrenCan => children().all(way),
            Can::IfAnyChildCan => children().any(way),
            Can::IfFirstChildCan => children().take(1).any(way),
            Can::IfChildEnds => children().any(|may| may.succeed || may.fail),
        };
        let (is_subtree, manner) = (matches!(node.kind, Kind::Subtree(_)), manner(node));
        let protect = is_subtree || manner == Some(Manner::Uninterruptible) || children().any(|may| may.protect);
        Possibilities {
            succeed: can(row.succeeds, |may| may.succeed),
            fail: can(row.fails, |may| may.fail),
            call_subtree: is_subtree || children().any(|may| may.call_subtree),
            protect,
            linger: protect || row.stop == Stopping::Whole || children().any(|may| may.linger),
            keep_place: manner == Some(Manner::Resume) || children().any(|may| may.keep_place),
        }
    }

    fn number_stops(&mut self, id: NodeId, parks: bool) {
        let Entry { node, row, region, .. } = self[id];
        let stops = self.stops.entry(region).or_default();
        let mut add = |is_before| {
            stops.push(Stop { node: id, is_before });
            StopId(stops.len())
        };
        // A parallel that has been halted in part cannot go on either.
        let may_restart = row.stop == Stopping::Whole || matches!(node.kind, Kind::Parallel(_));
        let before = (parks || may_restart || self.is_restartable && id != NodeId::ROOT).then(|| add(true));
        let first = if row.stop == Stopping::Never { StopId(stops.len() + 1) } else { add(false) };

        let children = self[id].children.clone();
        let protectors = children.iter().filter(|&&child| self[child].may.protect).count();
        for (index, &child) in children.iter().enumerate() {
            let follows_section = match &node.kind {
                Kind::Selector(Order::Random | Order::Utility(_)) => protectors > usize::from(self[child].may.protect),
                Kind::Sequence { manner: Manner::Reactive, .. } => false,
                Kind::Sequence { .. } | Kind::Selector(_) => index > 0 && self[children[index - 1]].may.protect,
                _ => false,
            };
            self.number_stops(child, follows_section);
        }
        let end = StopId(self.stops[&region].len() + 1);
        let entry = &mut self.entries[id.0];
        (entry.before, entry.parks, entry.stops) = (before, parks, first..end);
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.entries.len()).map(NodeId)
    }

    /// The node and its descendants.
    pub fn within(&self, id: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (id.0..self[id].end.0).map(NodeId)
    }

    /// The node and those around it, innermost first.
    pub fn outwards(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn regions(&self) -> impl Iterator<Item = RegionId> {
        self.stops.keys().copied()
    }

    pub fn stops(&self, region: RegionId) -> impl Iterator<Item = (StopId, Stop)> {
        (1..).map(StopId).zip(self.stops[&region].iter().copied())
    }

    pub fn stop(&self, region: RegionId, stop: StopId) -> Option<Stop> {
        self.stops.get(&region)?.get(stop.0.checked_sub(1)?).copied()
    }

    /// The nodes at which a region's ticks can end.
    pub fn stopping_nodes(&self, region: RegionId) -> impl Iterator<Item = NodeId> {
        self.stops(region).filter(|(_, stop)| !stop.is_before).map(|(_, stop)| stop.node)
    }

    /// The region that is halted when a node starts afresh after an edit.
    pub fn renewed_region(&self, id: NodeId) -> RegionId {
        if self[id].row.regions == Regions::OneForAll { self.inner_region(id) } else { self[id].region }
    }

    /// The region that a node's first child is in, or else its own.
    pub fn inner_region(&self, id: NodeId) -> RegionId {
        self[self[id].children.first().copied().unwrap_or(id)].region
    }
}

fn manner(node: &Node) -> Option<Manner> {
    if let Kind::Sequence { manner, .. } = node.kind {
        Some(manner).filter(|_| !node.children.is_empty())
    } else {
        None
    }
}

impl<'a> Index<NodeId> for Layout<'a> {
    type Output = Entry<'a>;

    fn index(&self, id: NodeId) -> &Entry<'a> {
        &self.entries[id.0]
    }
}

impl Entry<'_> {
    /// Its own stop. Only for a node at which a tick can end.
    pub fn stop(&self) -> StopId {
        self.stops.start
    }

    /// Its stops, with the one before it.
    pub fn reach(&self) -> Range<StopId> {
        self.before.unwrap_or(self.stops.start)..self.stops.end
    }

    pub fn can_run(&self) -> bool {
        !self.stops.is_empty()
    }

    /// How it stands to interruptions, if it is a sequence with children.
    pub fn manner(&self) -> Option<Manner> {
        manner(self.node)
    }

    /// Whether it is a `lower_priority` observer.
    pub fn arms(&self) -> bool {
        matches!(&self.node.kind, Kind::Guard(guard) if guard.aborts_lower)
            || matches!(self.node.kind, Kind::Cooldown { observes: true, .. })
    }

    /// Whether it, or anything inside it, may be armed.
    pub fn may_be_armed(&self) -> bool {
        !self.slots.is_empty() || self.may.call_subtree
    }
}
