//! Reads the user's values as the types that a loaded tree has for them, and in the form that its store takes.

use crate::machine::Code;
use crate::machine::store::Cell;
use crate::snapshot::{Place, Site, Whole};
use crate::types::Context;
use crate::types::saving::{Seed, lacks_serde, read_erased};
use crate::types::slot::{Stored, held, known};
use bt_core::ControlFlowError;
use bt_save::format::{ErrorRecord, Read, Values};
use bt_save::model::{Facet, Slot};
use erased_serde::Deserializer;
use serde::de::{DeserializeSeed, Error};
use std::any::Any;

impl<C: Context> Values for Whole<'_, C> {
    type Value = Box<dyn Any>;

    fn read(&self, node: u32, slot: Slot, deserializer: &mut dyn Deserializer<'_>) -> Read<Box<dyn Any>> {
        match self.locate(node) {
            (Site::Compiled(tree), node) => tree.read(node, slot, deserializer),
            (Site::Loaded(code, _), node) => {
                read_erased(deserializer, |deserializer| code.read(node, slot, deserializer))
            }
        }
    }

    fn fits(&self, node: u32, position: usize, bound: &Box<dyn Any>) -> bool {
        match self.locate(node) {
            (Site::Compiled(tree), node) => tree.fits(node, position, &**bound),
            (Site::Loaded(code, _), node) => code.fits(node, position, held(&**known::<Stored>(&**bound))),
        }
    }

    fn error(&self, record: ErrorRecord, keeper: u32) -> ControlFlowError {
        record.restored(&self.plan, keeper, |instance| match self.site(instance) {
            Site::Compiled(tree) => (tree.metadata, tree.leaves),
            Site::Loaded(code, _) => (code.metadata(), &code.description.leaves),
        })
    }
}

impl<C: Context> Code<C> {
    fn read(&self, node: u32, saved: Slot, deserializer: &mut dyn Deserializer<'static>) -> Read<Box<dyn Any>> {
        let (is_listed, is_range) =
            (matches!(saved, Slot::Facet(Facet::Items)), self.description.fields.contains_key(&(node, Facet::Range)));
        let slot = if is_listed && is_range { Slot::Facet(Facet::Range) } else { saved };
        let seed = self.type_in(node, slot).map(|ty| Seed { types: &self.tables.types, ty });
        let leaf = self.description.nodes[node as usize].callee.as_deref().and_then(|callee| callee.as_leaf());
        Ok(match (self.place(node, slot), seed, leaf) {
            (Some(Place::Value(_)), Some(seed), _) => Box::new(seed.deserialize(deserializer)?),
            (Some(Place::Items(_)), Some(seed), _) => {
                Box::new(Cell::Items(Some(Box::new(seed.items(is_range, is_listed, deserializer)?))))
            }
            (Some(Place::Kept(_, facet)), _, Some(leaf)) => match leaf.keeping.codec(facet) {
                Some(codec) => Box::new((codec.read)(deserializer)?),
                None => return Err(Error::custom(lacks_serde(leaf.keeping.written))),
            },
            _ => return Err(Error::custom("this node never has one")),
        })
    }
}
