//! Makes a tree from a seed.
//!
//! Each tree draws on its own small palette of nodes. That makes rare combinations dense in some trees,
//! where an even mix of everything would dilute them in all.

mod cleanup;
mod expressions;
mod guards;
mod nodes;
mod reactive;

use crate::additions::{Addition, Additions};
use crate::syntax::{Id, Kind, Manner, Node, Tree, Yield};
use crate::values::Type;
use fastrand::Rng;
use nodes::{BRANCHES, Branch, LEAVES, Leaf};

struct Generator {
    rng: Rng,
    last_id: Id,
    branches: Vec<Branch>,
    leaves: Vec<Leaf>,
    propagates: bool,
    additions: Additions,
    /// The interpreter follows every draw that the trace allows, so each range multiplies its work.
    ranges_left: u32,
    /// How likely these are, in tenths.
    values: u32,
    faults: u32,
    polling: u32,
    guard_options: u32,
    /// Calls that can be made again from anywhere.
    subtrees: Vec<Node>,
}

/// Where a node stands.
#[derive(Clone, Default)]
struct Place {
    /// The bindings in scope, and whether each is a number.
    names: Vec<(Id, bool)>,
    is_in_dyn: bool,
    /// Nothing here may keep running.
    is_instant: bool,
}

impl Place {
    fn binding(&self, id: Id, is_number: bool) -> Self {
        Self { names: [&self.names[..], &[(id, is_number)]].concat(), ..*self }
    }
}

pub fn tree(seed: u64) -> Tree {
    tree_with(seed, Additions::ALL)
}

/// A tree that uses some of the `allowed` additions, and no others.
pub fn tree_with(seed: u64, allowed: Additions) -> Tree {
    let additions = allowed.for_seed(seed);
    let mut rng = Rng::with_seed(seed);
    let (extra_branches, extra_leaves) = (rng.usize(1..10), rng.usize(1..6));
    let mut branches = vec![nodes::SEQUENCE, nodes::SELECTOR, nodes::SELECTOR, nodes::GUARD];
    branches.extend((0..extra_branches).map(|_| BRANCHES[rng.usize(..BRANCHES.len())]));
    branches.extend(nodes::ADDED.iter().filter(|(addition, _)| additions.has(*addition)).map(|(_, branch)| branch));
    let mut leaves = vec![LEAVES[0]; rng.usize(1..4)];
    leaves.extend((0..extra_leaves).map(|_| LEAVES[rng.usize(..LEAVES.len())]));
    let size = if seed % 40 == 39 { 220 } else { rng.usize(6..40) };
    let (reports, propagates) = (rng.bool(), rng.u32(0..6) == 0);
    let [values, faults, polling, guard_options] = [(); 4].map(|()| [0, 1, 2, 4][rng.usize(0..4)]);
    let (subtrees, ranges_left) = (Vec::new(), 3);
    let mut generator = Generator {
        rng,
        last_id: 0,
        branches,
        leaves,
        propagates,
        additions,
        ranges_left,
        values,
        faults,
        polling,
        guard_options,
        subtrees,
    };
    if seed % 5 == 2 {
        // One running action or polled guard makes a tree want every tick, which hides a timer that it forgets.
        (generator.leaves, generator.polling, generator.guard_options) = (nodes::SLEEPY_LEAVES.to_vec(), 0, 3);
    }
    let ty = generator.maybe(values, |this| this.ty(2));
    Tree { root: generator.node(ty.as_ref(), size, &Place::default()), reports, propagates, additions }
}

impl Generator {
    /// A node of about `size` nodes, whose value is a `ty` if that is given.
    fn node(&mut self, ty: Option<&Type>, size: usize, place: &Place) -> Node {
        loop {
            let id = self.id();
            let made = if size <= 1 {
                // Any palette can give a value of any type.
                let gives_value = ty.is_some() && self.chance(1);
                let leaves = if place.is_instant { nodes::INSTANT_LEAVES } else { &self.leaves };
                let leaf = if gives_value { nodes::VALUE } else { pick(&mut self.rng, leaves) };
                leaf(self, ty, place).map(|kind| Node::new(id, kind, Vec::new(), None))
            } else {
                let branches = if place.is_instant { nodes::INSTANT_BRANCHES } else { &self.branches };
                pick(&mut self.rng, branches)(self, &nodes::Request { id, ty, size: size - 1, place })
            };
            if let Some(node) = made {
                return Node { ty: ty.cloned(), ..node };
            }
        }
    }

    /// A sequence that runs `marker` and then `node`, and has the value of `node`.
    fn marked(&mut self, id: Id, marker: Kind, node: Node) -> Node {
        let marker = Node::new(self.id(), marker, Vec::new(), None);
        let (ty, yields) = (node.ty.clone(), node.ty.as_ref().map(|_| Yield::Moved(node.id)));
        let node = Node { is_bound: ty.is_some(), ..node };
        Node::new(id, Kind::Sequence { threshold: None, yields, manner: Manner::Plain }, vec![marker, node], ty)
    }

    fn ty(&mut self, depth: u32) -> Type {
        let count = self.rng.usize(0..4);
        match self.rng.u32(0..if depth == 0 { 3 } else { 9 }) {
            0 | 1 => Type::Number,
            2 => Type::Text,
            3 => Type::Optional(Box::new(self.ty(depth - 1))),
            4 => Type::Tuple((0..count).map(|_| Type::Optional(Box::new(self.ty(0)))).collect()),
            5 | 6 => Type::Tuple((0..count).map(|_| self.ty(depth - 1)).collect()),
            _ => Type::Array(Box::new(self.ty(depth - 1))),
        }
    }

    /// Splits `size` unevenly.
    fn shares(&mut self, size: usize, count: usize) -> Vec<usize> {
        let weights: Vec<_> = (0..count).map(|_| self.rng.usize(1..6)).collect();
        weights.iter().map(|weight| (size * weight).div_ceil(weights.iter().sum())).collect()
    }

    /// How many children to make. Now and then it is none.
    fn width(&mut self, size: usize) -> usize {
        if size < 3 && self.chance(1) { 0 } else { self.rng.usize(2..6).min(size + 1) }
    }

    fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn chance(&mut self, tenths: u32) -> bool {
        self.rng.u32(0..10) < tenths
    }

    fn tries(&mut self, addition: Addition, tenths: u32) -> bool {
        self.additions.has(addition) && self.chance(tenths)
    }

    fn maybe<T>(&mut self, tenths: u32, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.chance(tenths).then(|| make(self))
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
