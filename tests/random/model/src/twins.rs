//! Rewrites of a tree that must not change what it does.

use crate::syntax::{Cond, Expr, Id, Kind, Node, Tree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Twin {
    /// About a quarter of the nodes are moved into subtrees, as they stand.
    Moved,
    /// Observers poll in every tick, and do not wait for signals.
    Polled,
}

/// Added to a node's id, it names the subtree that the node is moved into.
const MOVED: Id = 100_000;

impl Twin {
    /// Compiling is what takes time, so a tree has one twin, or else has none and can be saved.
    pub fn for_seed(seed: u64) -> Option<Self> {
        [Some(Self::Moved), Some(Self::Polled), None][(seed % 3) as usize]
    }

    pub fn of(self, tree: &Tree) -> Tree {
        Tree { root: self.rewrite(tree.root.clone()), ..*tree }
    }

    fn rewrite(self, mut node: Node) -> Node {
        let is_movable = names_nothing_outside(&node) && fastrand::Rng::with_seed(node.id.into()).u32(0..4) == 0;
        node.children = node.children.into_iter().map(|child| self.rewrite(child)).collect();
        match (self, &mut node.kind) {
            // Calls of one subtree share an id, and a `let` is named after its node's.
            (Self::Moved, Kind::Subtree { .. }) => node,
            (Self::Moved, _) if node.is_bound => node,
            (Self::Moved, _) if is_movable => {
                let (id, ty, rank) = (node.id + MOVED, node.ty.clone(), node.rank.take());
                Node { rank, ..Node::new(id, Kind::Subtree { argument: None }, vec![node], ty) }
            }
            (Self::Polled, Kind::Guard(guard)) if !guard.retrigger => {
                guard.observe.clear();
                let watched = guard.evaluate_for_observer.as_mut().unwrap_or(&mut guard.cond);
                // What a `let` matches is plain Rust already.
                if !matches!(watched, Cond::Let { .. }) {
                    *watched = Cond::And(Box::new([watched.clone(), Cond::TRUE]));
                }
                node
            }
            _ => node,
        }
    }
}

fn names_nothing_outside(node: &Node) -> bool {
    let inside = node.all();
    let mut names = inside.iter().flat_map(|node| node.exprs()).filter_map(Expr::name);
    names.all(|name| inside.iter().any(|node| node.id == name))
}
