//! Where values are stored. A node whose value is wanted is given a [`Slot`] to put it in.

use super::{Dest, Lowering};
use crate::ir::*;
use crate::kinds::Shape;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn slot(&mut self, field: FieldId, ty: Ty<'a>) -> Slot<'a> {
        Slot { field: self.add_field(field, Holds::Values(ty.clone())), ty }
    }

    /// A slot that is emptied when `owner` ends.
    pub(super) fn owned_slot(&mut self, owner: NodeId, field: FieldId, ty: Ty<'a>) -> Slot<'a> {
        self.clean_up(owner, Op::Update(field, Update::Release));
        self.slot(field, ty)
    }

    /// A field for a failure, which is emptied when the node ends.
    pub(super) fn failure_slot(&mut self, id: NodeId) -> FieldId {
        self.clean_up(id, Op::Update(id.field(Part::Failure), Update::Release));
        self.field(id, Part::Failure)
    }

    /// The slot for a part of the value of `owner`. It belongs to `holder`, which may be a child.
    pub(super) fn part_slot(&mut self, owner: NodeId, holder: NodeId, whole: &Slot<'a>, path: &[Within]) -> Slot<'a> {
        let ty = path.iter().fold(whole.ty.clone(), |ty, &within| Ty::Part(owner, Box::new(ty), within));
        self.owned_slot(owner, holder.field(if holder == owner { Part::Inner } else { Part::Value }), ty)
    }

    /// The slot of each child of a sequence or a join, and what makes the tuple from them.
    pub(super) fn child_slots(&mut self, id: NodeId, tuple: Dest<'_, 'a>) -> (Vec<Option<Slot<'a>>>, Option<Op<'a>>) {
        let optional = self.layout[id].row.value == Shape::Tuple { optional: true };
        let (mut slots, mut parts) = (Vec::new(), Vec::new());
        for &child in &self.layout[id].children {
            slots.push(match (self.checked.bindings.get(&child), tuple) {
                (Some(ty), _) => Some(self.owned_slot(id, child.field(Part::Value), ty.clone())),
                (None, Some(tuple)) => {
                    let path = [Within::Tuple(parts.len()), Within::Optional];
                    parts.push(child.field(Part::Value));
                    Some(self.part_slot(id, child, tuple, &path[..=usize::from(optional)]))
                }
                (None, None) => None,
            });
        }
        let gathering = if optional { Gathering::Options(parts) } else { Gathering::Tuple(parts) };
        (slots, tuple.map(|tuple| Op::Gather(id, tuple.clone(), gathering)))
    }

    /// Gives a node its value from one slot, if the value is wanted.
    pub(super) fn gather(&mut self, id: NodeId, dest: Dest<'_, 'a>, from: Dest<'_, 'a>, how: fn(FieldId) -> Gathering) {
        self.flow.run_all(dest.zip(from).map(|(dest, from)| Op::Gather(id, dest.clone(), how(from.field))));
    }

    /// `dest`, with its type checked to have the shape of the node's value.
    pub(super) fn shaped(&self, id: NodeId, dest: &Slot<'a>) -> Slot<'a> {
        match self.layout[id].row.value {
            Shape::Tuple { .. } | Shape::Array | Shape::Optional => {
                Slot { field: dest.field, ty: Ty::Shaped(id, Box::new(dest.ty.clone())) }
            }
            Shape::Unit | Shape::Opaque | Shape::Called | Shape::Child | Shape::FirstChild => dest.clone(),
        }
    }

    pub(super) fn store_unit_unless_valued(&mut self, id: NodeId, dest: Dest<'_, 'a>) {
        if let (Some(dest), Shape::Unit) = (dest, self.layout[id].row.value) {
            self.flow.run(Op::Gather(id, dest.clone(), Gathering::Tuple(Vec::new())));
        }
    }
}
