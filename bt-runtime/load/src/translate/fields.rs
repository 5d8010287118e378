//! Gives each of the compiler's fields a place in the store, and each value its type.

use super::tree::Translator;
use crate::library::Role;
use crate::machine::code::Index;
use crate::machine::store::{Location, NewCell, NewSubtree};
use crate::types::{Context, Shape, Ty};
use crate::typing::{Checked, Reported, all};
use bt_compiler::ir::{self, FieldId, Holds, NodeId, Part, RegionId, Within};
use bt_compiler::kinds;
use bt_core::machine::Arming;
use proc_macro2::TokenStream;

pub fn push<T>(list: &mut Vec<T>, item: T) -> Index {
    list.push(item);
    list.len() - 1
}

impl<'a, C: Context> Translator<'_, 'a, '_, C> {
    /// Tokens at which to report a mistake about a whole node.
    pub fn at(&self, id: NodeId) -> TokenStream {
        quote::quote_spanned!(self.layout[id].node.span=> node)
    }

    pub fn ty(&mut self, ty: &ir::Ty<'a>, node: NodeId) -> Checked<Ty> {
        let shape = match ty {
            ir::Ty::Written(written) => return self.checker.written_type(written),
            ir::Ty::Invalid(_) => return Err(Reported),
            ir::Ty::ValueOf(call) => return self.callee(call)?.signature.value.ok_or(Reported),
            ir::Ty::Tuple(parts) => Shape::Tuple(all(parts.iter().map(|part| self.ty(part, node)))?),
            ir::Ty::Array(item) => Shape::Array(self.ty(item, node)?, 1),
            ir::Ty::Optional(inner) => Shape::Option(self.ty(inner, node)?),
            ir::Ty::Shaped(id, ty) => return self.ty(ty, node).and_then(|ty| self.shaped(*id, ty)),
            ir::Ty::Part(owner, whole, within) => {
                let whole = self.ty(whole, node)?;
                return match (&self.checker.types[whole].shape, within) {
                    (Shape::Tuple(parts), Within::Tuple(index)) if *index < parts.len() => Ok(parts[*index]),
                    (Shape::Array(item, 1), Within::Array) | (Shape::Option(item), Within::Optional) => Ok(*item),
                    _ => {
                        let message = format!(
                            "this node's value cannot be a `{}`: its children may give none, so use `Option`s",
                            self.checker.types[whole].name
                        );
                        self.checker.refuse(self.at(*owner), message)
                    }
                };
            }
        };
        self.checker.compose(self.at(node), shape)
    }

    fn shaped(&mut self, id: NodeId, ty: Ty) -> Checked<Ty> {
        let (fits, problem) =
            bt_compiler::check::misshapen(self.layout, id).map_or((true, String::new()), |(parts, problem)| {
                let fits = match (self.layout[id].row.value, &self.checker.types[ty].shape) {
                    (kinds::Shape::Tuple { .. }, Shape::Tuple(items)) => items.len() == parts,
                    (kinds::Shape::Array, Shape::Array(_, 1)) | (kinds::Shape::Optional, Shape::Option(_)) => true,
                    _ => false,
                };
                (fits, problem)
            });
        if fits { Ok(ty) } else { self.checker.refuse(self.at(id), problem) }
    }

    /// The place and the type of a value, which is given its place when it is first asked for.
    pub fn value(&mut self, field: FieldId) -> Checked<(Index, Ty)> {
        if let Some(known) = self.values.get(&field) {
            return *known;
        }
        let Some(ir::Field { holds: Holds::Values(ty), .. }) = self.program.fields.get(&field) else {
            return Err(Reported);
        };
        let ty = self.ty(ty, field.node).and_then(|ty| self.checker.storable(self.at(field.node), ty));
        let known = ty.map(|ty| (push(&mut self.blueprint.values, ty), ty));
        *self.values.entry(field).or_insert(known)
    }

    /// The place of a slot that is about to be given a value of this type.
    pub fn receiver(&mut self, node: NodeId, slot: &ir::Slot<'a>, given: Option<Ty>) -> Checked<(Index, Ty)> {
        let (_, (index, ty)) = (self.ty(&slot.ty, node)?, self.value(slot.field)?);
        match given.filter(|&given| given != ty) {
            None => Ok((index, ty)),
            Some(given) => {
                let types = &self.checker.types;
                let message =
                    format!("expected `{}`, but this node's value is a `{}`", types[ty].name, types[given].name);
                self.checker.refuse(self.at(node), message)
            }
        }
    }

    /// Counters come first, and then the armings in the order of their slots.
    pub fn place_fields(&mut self) -> Checked<()> {
        let (layout, program) = (self.layout, self.program);
        self.regions = layout.regions().zip(0..).collect();
        self.blueprint.marks = vec![0; self.regions.len()];
        self.blueprint.marks.resize(self.regions.len() + layout[NodeId::ROOT].slots.len(), Arming::OFF.into());
        all(program.fields.iter().map(|(&id, field)| {
            let location = self.place(id, field)?;
            self.blueprint.fields.insert(id, (location, field.is_lasting));
            Ok(())
        }))
        .map(drop)
    }

    fn place(&mut self, id: FieldId, field: &ir::Field<'a>) -> Checked<Location> {
        let entry = &self.layout[id.node];
        Ok(match (id.part, &field.holds) {
            (Part::Stage | Part::Halter | Part::HeldFailure, _) if !self.traits.lingers => Location::Absent,
            (Part::Renewal, _) if !self.renews() => Location::Absent,
            (Part::Rivals, _) => Location::Absent,
            (Part::Arming, _) => Location::Mark(self.regions.len() + entry.slots.start, Arming::OFF.into()),
            (Part::Erred | Part::PassedOver | Part::Stage | Part::Renewal, _) => {
                Location::Mark(push(&mut self.blueprint.marks, 0), 0)
            }
            (Part::Order, _) => Location::Cell(push(&mut self.blueprint.cells, NewCell::Ranking(entry.children.len()))),
            (Part::Memory, _) => {
                let callee = self.called[id.node.0].clone().ok_or(Reported)?;
                let Role::Leaf(leaf) = &callee.role else { return Err(Reported) };
                let owner = if leaf.has_memory { RegionId(id.node) } else { entry.region };
                let holders = &mut self.blueprint.holders;
                Location::Memory(
                    *self
                        .holders
                        .entry((owner, std::sync::Arc::as_ptr(&callee).addr()))
                        .or_insert_with(|| push(holders, leaf.holder)),
                )
            }
            (Part::Subtree, _) => {
                let new = match self.called[id.node.0].as_ref().ok_or(Reported)?.role {
                    Role::Compiled(new, _) => NewSubtree::Compiled(new),
                    Role::Loaded(tree) => NewSubtree::Loaded(tree),
                    Role::Leaf(_) => return Err(Reported),
                };
                Location::Subtree(push(&mut self.blueprint.subtrees, new))
            }
            (Part::Value | Part::Inner | Part::Bound, _) => Location::Value(self.value(id)?.0),
            (_, Holds::Stamps(site)) => {
                let first = self.blueprint.stamps;
                self.blueprint.stamps += self.sources(*site)?.stamps;
                Location::Stamps(first..self.blueprint.stamps)
            }
            (part, _) => Location::Cell(push(&mut self.blueprint.cells, NewCell::For(part))),
        })
    }

    pub fn location(&self, field: FieldId) -> &Location {
        self.blueprint.location(field)
    }

    /// Its place in whichever list it is in.
    pub fn index(&self, field: FieldId) -> Option<Index> {
        match *self.location(field) {
            Location::Absent => None,
            Location::Stamps(ref stamps) => Some(stamps.start),
            Location::Mark(index, _) | Location::Cell(index) | Location::Value(index) => Some(index),
            Location::Memory(index) | Location::Subtree(index) => Some(index),
        }
    }
}
