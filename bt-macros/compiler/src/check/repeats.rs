//! A `move` must not be reached twice before its binding is made anew.
//!
//! Some of the ways depend on a leaf's signature or on what is inside a subtree, so those are left as provisos.

use crate::ast::{Manner, Order};
use crate::ir::NodeId;
use crate::kinds::Kind;
use crate::layout::{Access, Holder, Layout, Use};
use proc_macro2::Span;

/// What only rustc can tell of the leaf or subtree at a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    IsAsync,
    /// It has `lower_priority` observers.
    Arms,
    /// A `sequence(resume)` around it would repeat one of its moves.
    RepeatsMove,
}

/// `None` always holds.
pub type Condition = Option<(NodeId, Property)>;

/// A mistake, if the callee has that property.
pub struct Proviso {
    pub callee: NodeId,
    pub property: Property,
    pub span: Span,
    pub message: String,
}

#[derive(Default)]
pub struct Repeats {
    pub provisos: Vec<Proviso>,
    /// If any of these holds, the tree as a subtree has [`Property::RepeatsMove`].
    pub when_resumed: Vec<Condition>,
}

/// How a node that is halted stands to the places that are kept around it.
enum Keeper {
    /// No halt leads to entering it again with the same bindings.
    Nobody,
    /// This node is entered afresh, by a `sequence(resume)` of this tree.
    Own(NodeId),
    /// It would be, by one around a call of this tree.
    Caller(NodeId),
}

impl Repeats {
    /// Starts with the moves inside subtrees.
    pub(super) fn of_subtrees(layout: &Layout) -> Self {
        let mut repeats = Self::default();
        for id in layout.ids().filter(|&id| matches!(layout[id].node.kind, Kind::Subtree(_))) {
            let node = layout[id].node;
            match keeper(layout, id, id) {
                Keeper::Nobody => {}
                Keeper::Caller(_) => repeats.when_resumed.push(Some((id, Property::RepeatsMove))),
                Keeper::Own(_) => {
                    let message = format!(
                        "`{}` moves a binding into a node that `sequence(resume)` would enter again after a halt: \
                         lend it there with `&` or `&mut`, or put that node in `sequence(uninterruptible)`",
                        node.label.keyword
                    );
                    repeats.forbid(id, Property::RepeatsMove, node.span, message);
                }
            }
        }
        repeats
    }

    /// Why this use is a `move` that is sure to be repeatable. Otherwise it notes what could make it one.
    pub(super) fn check(&mut self, layout: &Layout, taking: &Use) -> Option<String> {
        let (Some((Holder::Field { owner, .. }, _)), Access::Move) = (taking.variable, taking.access) else {
            return None;
        };
        let (name, mover, span) = (&taking.name, taking.node, taking.name.span());
        let keyword = |id: NodeId| &layout[id].node.label.keyword;
        let lend = format!("lend it as `&{name}` or `&mut {name}`");
        let steps = || layout.outwards(mover).zip(layout.outwards(mover).skip(1)).take_while(|&(_, id)| id != owner);
        if let Some((_, id)) = steps().find(|&(child, id)| may_enter_again(layout, id, child)) {
            let repeater = keyword(id);
            return Some(format!(
                "`{name}` is moved inside `{repeater}`, which may run this node again: bind it inside that, or {lend}"
            ));
        }

        let is_leaf = matches!(layout[mover].node.kind, Kind::Leaf(_));
        let resumed = |id| {
            format!(
                "`{name}` is moved inside `{}`, which `sequence(resume)` would enter again after a halt: \
                 {lend}, or put that in `sequence(uninterruptible)`",
                keyword(id)
            )
        };
        match keeper(layout, mover, owner) {
            Keeper::Own(id) if id != mover => return Some(resumed(id)),
            Keeper::Caller(id) if id != mover => self.when_resumed.push(None),
            Keeper::Own(id) if is_leaf => self.forbid(id, Property::IsAsync, span, resumed(id)),
            Keeper::Caller(id) if is_leaf => self.when_resumed.push(Some((id, Property::IsAsync))),
            _ => {}
        }

        let branches = steps().flat_map(|(child, id)| branches_that_return_to(layout, id, child));
        for id in branches.flat_map(|branch| layout.within(branch)) {
            if matches!(layout[id].node.kind, Kind::Subtree(_)) {
                let message = format!(
                    "`{name}` is moved inside a `selector` that an observer in `{}` may take back: \
                     bind it inside the branch, or {lend}",
                    keyword(id)
                );
                self.forbid(id, Property::Arms, span, message);
            }
        }
        None
    }

    fn forbid(&mut self, callee: NodeId, property: Property, span: Span, message: String) {
        self.provisos.push(Proviso { callee, property, span, message });
    }
}

fn may_enter_again(layout: &Layout, id: NodeId, child: NodeId) -> bool {
    let (entry, is_last) = (&layout[id], layout[id].children.last() == Some(&child));
    match &entry.node.kind {
        Kind::Loop(..) | Kind::Control(_) | Kind::Script => true,
        Kind::Sequence { manner, .. } => *manner == Manner::Reactive && !is_last,
        Kind::Selector(Order::Reactive | Order::Utility(Some(_))) | Kind::Switch { reactive: Some(_), .. } => true,
        Kind::Guard(guard) => guard.retrigger.is_some() && guard.aborts_self,
        _ => branches_that_return_to(layout, id, child).any(|branch| !layout[branch].slots.is_empty()),
    }
}

/// The branches of a selector whose observers could make it come to `child` a second time.
fn branches_that_return_to(layout: &Layout, id: NodeId, child: NodeId) -> impl Iterator<Item = NodeId> {
    let is_selector = matches!(layout[id].node.kind, Kind::Selector(Order::Written));
    let earlier = layout[id].children.split_last().filter(|_| is_selector).map_or(&[][..], |(_, earlier)| earlier);
    earlier.iter().copied().filter(move |&branch| branch <= child)
}

/// Who would come back to `inner` after a halt, and still have the bindings of `owner`, which is around it.
fn keeper(layout: &Layout, inner: NodeId, owner: NodeId) -> Keeper {
    let mut entered = Some(inner);
    for id in layout.outwards(inner).skip(1) {
        let has_bindings = id <= owner;
        match layout[id].node.kind {
            // These count as one leaf.
            Kind::Finally(_) | Kind::Try { .. } | Kind::Control(_) | Kind::Script => {
                entered = Some(id).filter(|_| !has_bindings)
            }
            Kind::Sequence { manner: Manner::Uninterruptible, .. } => entered = None,
            Kind::Sequence { manner: Manner::Resume, .. } if has_bindings => {
                return entered.map_or(Keeper::Nobody, Keeper::Own);
            }
            _ => {}
        }
    }
    entered.map_or(Keeper::Nobody, Keeper::Caller)
}
