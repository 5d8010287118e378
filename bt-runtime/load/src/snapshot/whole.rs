//! A loaded tree as a plan, with its subtrees written out.

use crate::machine::code::Index;
use crate::machine::store::{Location, NewSubtree};
use crate::machine::{Code, Instance};
use crate::types::Context;
use crate::types::slot::held;
use bt_compiler::ir::Part;
use bt_core::machine::corrupt;
use bt_save::__private::Definition;
use bt_save::model::{Facet, Node, Plan};
use std::any::Any;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The plan is that of the compiled twin.
    Saving,
    /// What a save cannot hold is in the snapshot too, and a compiled subtree is one node.
    Reloading,
}

pub struct Whole<'p, C: Context> {
    pub plan: Plan<'p>,
    pub purpose: Purpose,
    sites: Vec<Site<'p, C>>,
}

/// One call of a tree.
pub enum Site<'p, C: Context> {
    /// With the subtrees that lead to it from the outermost tree.
    Loaded(&'p Code<C>, Vec<Index>),
    Compiled(&'static Definition),
}

impl<C: Context> Whole<'_, C> {
    /// A plan borrows its nodes, so it is only lent.
    pub fn with<R>(root: &Code<C>, purpose: Purpose, work: impl FnOnce(&Whole<'_, C>) -> R) -> R {
        let address = |code: &Code<C>| std::ptr::from_ref(code).addr();
        let (mut trees, mut open) = (BTreeMap::new(), vec![root]);
        while let Some(code) = open.pop() {
            trees.entry(address(code)).or_insert_with(|| {
                open.extend(code.called.values().map(AsRef::as_ref));
                (code, code.description.parameters.iter().map(String::as_str).collect::<Vec<_>>())
            });
        }
        let mut all = BTreeMap::new();
        for (address, (code, parameters)) in &trees {
            let mut nodes: Vec<Node<'_>> = code.description.nodes.iter().map(|node| node.planned(purpose)).collect();
            nodes[0].parameters = parameters;
            all.insert(address, nodes);
        }
        let nodes = |site: &Site<'_, C>| match site {
            Site::Loaded(code, _) => all[&address(code)].as_slice(),
            Site::Compiled(tree) => tree.nodes,
        };
        let (plan, sites) = Plan::new(Site::Loaded(root, Vec::new()), nodes, Site::callee);
        work(&Whole { plan, purpose, sites })
    }
}

impl<'p, C: Context> Whole<'p, C> {
    pub fn site(&self, instance: u32) -> &Site<'p, C> {
        &self.sites[instance as usize]
    }

    /// The call that a node of the plan is in, and its number there.
    pub fn locate(&self, node: u32) -> (&Site<'p, C>, u32) {
        let (instance, local) = self.plan.local(node);
        (self.site(instance), local)
    }

    /// The same for a node that is known to be in a loaded tree.
    pub fn loaded(&self, node: u32) -> (&'p Code<C>, &[Index], u32) {
        let (Site::Loaded(code, path), local) = self.locate(node) else { corrupt() };
        (code, path, local)
    }
}

impl<C: Context> Site<'_, C> {
    fn callee(&self, node: u32) -> Self {
        let (code, path) = match self {
            Self::Compiled(tree) => return Self::Compiled(tree.callee(node)),
            Self::Loaded(code, path) => (*code, path),
        };
        let Location::Subtree(index) = *code.location(node, Part::Subtree) else { corrupt() };
        match (&code.blueprint.subtrees[index], code.description.nodes[node as usize].saving()) {
            (NewSubtree::Loaded(tree), _) => Self::Loaded(&code.called[tree], [path.as_slice(), &[index]].concat()),
            (_, Some(saving)) => Self::Compiled((saving.definition)()),
            _ => corrupt(),
        }
    }
}

impl<C: Context> Code<C> {
    /// Whether a node's `Bound` matches the pattern of its child at this position.
    pub fn fits(&self, node: u32, position: usize, bound: &dyn Any) -> bool {
        let pattern = self.description.nodes[node as usize].patterns.get(position);
        pattern.is_none_or(|pattern| pattern.matches(bound, &self.tables.types))
    }
}

impl<C: Context> Instance<C> {
    pub fn within(&self, path: &[Index]) -> &Self {
        path.iter().fold(self, |tree, &index| tree.store.subtrees[index].as_loaded().unwrap_or_else(|| corrupt()))
    }

    pub fn within_mut(&mut self, path: &[Index]) -> &mut Self {
        path.iter().fold(self, |tree, &index| tree.store.subtrees[index].as_loaded_mut().unwrap_or_else(|| corrupt()))
    }

    /// The value that a node of it has bound.
    pub fn bound(&self, node: u32) -> &dyn Any {
        let Some(super::Place::Value(index)) = self.code.place(node, bt_save::model::Slot::Facet(Facet::Bound)) else {
            corrupt()
        };
        held(&*self.store.values[index])
    }
}
