//! Changing what a loaded tree stores.

use crate::LoadedTree;
use crate::machine::Instance;
use crate::machine::code::Holds;
use crate::machine::store::{Cell, Items};
use crate::types::slot::Stored;
use crate::types::{Context, Parts};
use bt_save::__private::Visitor;
use bt_save::VisitStored;
use bt_save::model::Facet;
use std::any::Any;

/// A tuple, an array or an option that the library does not name has no Rust type, so its parts come one by one.
impl<C: Context, Value, Event> VisitStored for LoadedTree<C, Value, Event> {
    fn visit_stored(&mut self, mut visit: impl FnMut(&mut dyn Any)) {
        let visitor = &mut Visitor(&mut visit);
        self.root.run.instance_mut().visit(visitor);
        self.root.strays.retain(|stray, ()| {
            stray.instance_mut().visit(visitor);
            true
        });
    }
}

fn visit_all(values: &mut [Stored], visitor: &mut Visitor<'_>) {
    for value in values.iter_mut().filter_map(|slot| slot.get_mut()) {
        match value.downcast_mut::<Parts>() {
            Some(parts) => visit_all(&mut parts.values, visitor),
            None => visitor.value(value),
        }
    }
}

impl<C: Context> Instance<C> {
    fn visit(&mut self, visitor: &mut Visitor<'_>) {
        let (code, store) = (&*self.code, &mut self.store);
        visit_all(&mut store.values, visitor);
        for cell in &mut store.cells {
            if let Cell::Items(Some(items)) = cell
                && let Items::List(list) = &mut **items
            {
                list.rchunks_mut(1).for_each(|item| visit_all(item, visitor));
            }
        }
        for (region, &stop) in code.regions.iter().zip(&store.marks) {
            if let Holds::Leaf(leaf) = &region.stops[usize::from(stop)].holds {
                store.holders[leaf.holder].visit(Facet::State, visitor);
            }
        }
        store.holders.iter_mut().for_each(|holder| holder.visit(Facet::Memory, visitor));
        for (_, described, index) in code.subtree_calls() {
            match (store.subtrees[index].as_loaded_mut(), described.saving()) {
                (Some(subtree), _) => subtree.visit(visitor),
                (None, Some(saving)) => (saving.visit)(store.subtrees[index].as_compiled_mut(), visitor),
                (None, None) => {}
            }
        }
    }
}
