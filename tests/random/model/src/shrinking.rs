//! Makes a tree smaller for as long as it still shows a fault.

use crate::syntax::{Cond, Expr, Field, Guard, Habits, Kind, Manner, Node, Tree};

/// `fault` must refuse a tree that is not valid, such as one that names a binding which is gone.
pub fn shrink<F>(mut tree: Tree, mut found: F, fault: impl Fn(&Tree) -> Option<F>) -> (Tree, F) {
    let (mut position, mut unchanged) = (0, 0);
    while unchanged < tree.root.all().len() {
        position %= tree.root.all().len();
        let smaller = simpler(tree.root.all()[position]).into_iter().find_map(|simpler| {
            let mut smaller = tree.clone();
            *smaller.root.nth_mut(position) = simpler;
            fault(&smaller).map(|found| (smaller, found))
        });
        match smaller {
            Some(smaller) => ((tree, found), unchanged) = (smaller, 0),
            None => (position, unchanged) = (position + 1, unchanged + 1),
        }
    }
    (tree, found)
}

/// The checks on traces count on markers.
fn is_marker(node: &Node) -> bool {
    matches!(node.kind, Kind::Begin(_) | Kind::Pick(_))
        || matches!(&node.kind, Kind::Guard(guard) if guard.on_child_complete && guard.cond.exprs().iter().all(|expr| matches!(expr, Expr::Literal(_))))
}

fn is_marked(node: &Node) -> bool {
    node.children.first().is_some_and(|first| matches!(first.kind, Kind::Begin(_) | Kind::Pick(_)))
}

/// What might stand in a node's place, the smallest first.
fn simpler(node: &Node) -> Vec<Node> {
    if is_marker(node) || is_marked(node) {
        return Vec::new();
    }
    let with = |kind, children| Node { kind, children, ..node.clone() };
    let mut found = Vec::new();
    if !matches!(node.kind, Kind::Failure | Kind::Running | Kind::Success) {
        found.extend([Kind::Failure, Kind::Running, Kind::Success].map(|kind| with(kind, Vec::new())));
    }
    let inner = node.children.iter().map(|child| if is_marked(child) { &child.children[1] } else { child });
    found.extend(inner.map(|child| Node { is_bound: node.is_bound, rank: node.rank.clone(), ..child.clone() }));
    if node.children.len() > 1 && !matches!(node.kind, Kind::Try { .. }) {
        found.extend((0..node.children.len()).map(|index| {
            let mut fewer = node.clone();
            fewer.children.remove(index);
            fewer
        }));
    }
    found.extend(plainer(&node.kind).into_iter().map(|kind| with(kind, node.children.clone())));
    found
}

/// The same kind of node, with one option fewer.
fn plainer(kind: &Kind) -> Vec<Kind> {
    match kind {
        Kind::Act(argument, habits) if *habits != Habits::default() => {
            vec![Kind::Act(argument.clone(), Habits::default())]
        }
        Kind::Selector { is_reactive: true } => vec![Kind::Selector { is_reactive: false }],
        Kind::Sequence { threshold, yields, manner } if *manner != Manner::Plain => {
            vec![Kind::Sequence { threshold: *threshold, yields: yields.clone(), manner: Manner::Plain }]
        }
        Kind::Loop(repeat, Some(_)) => vec![Kind::Loop(repeat.clone(), None)],
        Kind::Guard(guard) => {
            let options: [fn(&mut Guard) -> bool; 9] = [
                |guard| std::mem::take(&mut guard.invert),
                |guard| std::mem::take(&mut guard.aborts_self),
                |guard| std::mem::take(&mut guard.aborts_lower),
                |guard| std::mem::take(&mut guard.retrigger),
                |guard| std::mem::take(&mut guard.on_child_complete),
                |guard| guard.polling_rate.take().is_some(),
                |guard| guard.retry_after.take().is_some(),
                |guard| guard.evaluate_for_observer.take().is_some() && guard.observe.is_empty(),
                |guard| {
                    let plain = Cond::Over(Field::A, Expr::Literal(1));
                    guard.observe.clear();
                    !matches!(std::mem::replace(&mut guard.cond, plain), Cond::Over(..))
                },
            ];
            let without = |remove: fn(&mut Guard) -> bool| {
                let mut guard = guard.clone();
                remove(&mut guard).then_some(Kind::Guard(guard))
            };
            options.into_iter().filter_map(without).collect()
        }
        _ => Vec::new(),
    }
}
