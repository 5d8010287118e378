//! Reads the `state` of a save into a blank machine, in whatever order the entries come.

use super::failure::FailureRecord;
use super::plan::{Plan, Role};
use super::protocol::{Subtree, Target};
use super::read::Refusal;
use super::records::{Facet, Flag, Recorded};
use super::running::Running;
use super::snapshot::{Entry, Snapshot};
use super::stored::{LoadItems, LoadSlot, Loadable};
use super::{SaveError, SaveErrorKind};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use bt_core::Failure;
use bt_core::machine::State;
use core::fmt;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

pub type Read<T> = Result<T, erased_serde::Error>;

/// The facets that a save has for one tree.
#[derive(Default)]
pub(super) struct Listed {
    facets: BTreeSet<(u32, Facet)>,
    subtrees: BTreeMap<u32, Self>,
    running: Running,
}

impl Listed {
    /// Requires these to be exactly the facets that are live.
    pub fn require_same(&self, live: &Snapshot<'_>) -> Result<(), SaveError> {
        if let Some(&(node, facet)) = self.facets.iter().find(|&&(node, facet)| !live.has(node, facet)) {
            return Err(live
                .plan
                .damaged(node, format_args!("has a `{facet}` that it has no use for as the run stands")));
        }
        for (&node, facets) in &live.nodes {
            for (&facet, entry) in facets {
                if !self.facets.contains(&(node, facet)) {
                    return Err(live.plan.damaged(node, format_args!("lacks its `{facet}`")));
                }
                if let (Entry::Subtree(live), Some(listed)) = (entry, self.subtrees.get(&node)) {
                    listed.require_same(live)?;
                }
            }
        }
        Ok(())
    }
}

/// Reads the map from paths to nodes.
pub(super) struct StateReader<'a> {
    pub state: &'a mut dyn Target,
    pub plan: &'static Plan,
    pub refusal: &'a Refusal,
}

impl StateReader<'_> {
    /// Puts the machine at the running nodes.
    fn resume(&mut self, listed: &mut Listed) -> Result<(), SaveError> {
        let plan = self.plan;
        for &(node, facet) in &listed.facets {
            match (facet, plan.node(node).role) {
                (Facet::Running, Role::Leaf | Role::Loop { .. } | Role::Control | Role::Unsavable(_)) => {}
                (Facet::Running, _) => return Err(plan.damaged(node, "cannot be the innermost node that runs")),
                (Facet::Subtree, _) if listed.subtrees.get(&node).is_some_and(|inner| inner.running.contains(0)) => {}
                _ => continue,
            }
            listed.running.add(plan, node, SaveErrorKind::Damaged)?;
        }
        let running = &listed.running;
        running.nodes().filter(|&node| running.is_stop(plan, node)).for_each(|node| self.state.resume_at(node));
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for StateReader<'_> {
    type Value = Listed;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Listed, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for StateReader<'_> {
    type Value = Listed;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from paths to the state of nodes")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut nodes: A) -> Result<Listed, A::Error> {
        let (mut listed, mut seen) = (Listed::default(), BTreeSet::new());
        self.state.prepare();
        while let Some(path) = nodes.next_key::<String>()? {
            let Some(node) = self.plan.find(&path) else {
                let tree = self.plan.metadata.name;
                return Err(self.refusal.raise(SaveError::damaged(format_args!("`{tree}` has no node {path:?}"))));
            };
            if !seen.insert(node) {
                return Err(self.refusal.raise(self.plan.damaged(node, "is listed twice")));
            }
            nodes.next_value_seed(NodeReader { tree: &mut self, listed: &mut listed, node, is_packed: false })?;
        }
        self.resume(&mut listed).map_err(|cause| self.refusal.raise(cause))?;
        Ok(listed)
    }
}

/// Reads the map of one node's facets.
struct NodeReader<'a, 'tree> {
    tree: &'a mut StateReader<'tree>,
    listed: &'a mut Listed,
    node: u32,
    is_packed: bool,
}

impl NodeReader<'_, '_> {
    fn read<'de, E: Error>(&mut self, facet: Facet, deserializer: impl Deserializer<'de>) -> Result<(), E> {
        let (node, plan, refusal) = (self.node, self.tree.plan, self.tree.refusal);
        if !self.listed.facets.insert((node, facet)) {
            return Err(refusal.raise(plan.damaged(node, format_args!("has `{facet}` twice"))));
        }
        let deserializer = &mut <dyn erased_serde::Deserializer>::erase(deserializer);
        let source = Source { node, facet, deserializer, plan, refusal, listed: self.listed };
        let read =
            if facet == Facet::Running { source.record().map(|Flag| ()) } else { self.tree.state.restore(source) };
        read.map_err(|cause| refusal.raise(plan.damaged(node, format_args!("has a bad `{facet}`: {cause}"))))
    }
}

impl<'de> DeserializeSeed<'de> for NodeReader<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for NodeReader<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of a node's facets")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut facets: A) -> Result<(), A::Error> {
        while let Some(facet) = facets.next_key()? {
            if self.is_packed {
                let bytes: Vec<u8> = facets.next_value()?;
                self.read(facet, &mut postcard::Deserializer::from_bytes(&bytes))?;
            } else if facet == Facet::Packed {
                facets.next_value_seed(NodeReader { tree: self.tree, listed: self.listed, is_packed: true, ..self })?;
            } else {
                facets.next_value_seed(FacetReader(&mut self, facet))?;
            }
        }
        Ok(())
    }
}

struct FacetReader<'a, 'node, 'tree>(&'a mut NodeReader<'node, 'tree>, Facet);

impl<'de> DeserializeSeed<'de> for FacetReader<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.0.read(self.1, deserializer)
    }
}

/// One facet of one node, ready for the machine to read as the type that it knows.
pub struct Source<'a, 'de> {
    pub node: u32,
    pub facet: Facet,
    deserializer: &'a mut dyn erased_serde::Deserializer<'de>,
    plan: &'static Plan,
    refusal: &'a Refusal,
    listed: &'a mut Listed,
}

impl<'de> Source<'_, 'de> {
    pub fn value<T: Loadable>(self) -> Read<T> {
        erased_serde::deserialize(self.deserializer)
    }

    pub fn slot<T: LoadSlot<'de>>(self) -> Read<T> {
        T::filled(self)
    }

    pub fn record<T: Recorded>(self) -> Read<T> {
        T::restored(self.value()?).map_err(Error::custom)
    }

    pub fn items<I: LoadItems<Item: Loadable>>(self) -> Read<Option<I>> {
        I::of(self.value()?).map(Some).ok_or_else(|| Error::custom("they are not the rest of a range"))
    }

    pub fn failure(self) -> Read<Option<Failure>> {
        let (plan, node) = (self.plan, self.node);
        Ok(Some(self.value::<FailureRecord>()?.restored(plan, node)))
    }

    /// Gives the state of its run, if it is running.
    pub fn subtree<S: State>(self, kept: &mut S::Kept, subtree: &Subtree<S>) -> Read<Option<S>> {
        let mut run = S::BLANK;
        let Some(mut target) = (subtree.load)(&mut run, kept) else { return self.unknown() };
        let reader = StateReader { state: &mut *target, plan: (subtree.plan)(), refusal: self.refusal };
        self.listed.subtrees.insert(self.node, reader.deserialize(self.deserializer)?);
        drop(target);
        Ok(run.is_running().then_some(run))
    }

    pub fn unknown<T>(self) -> Read<T> {
        Err(Error::custom("this node never has one"))
    }
}
