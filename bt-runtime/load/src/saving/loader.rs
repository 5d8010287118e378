//! Loading saves into the trees of a file.

use crate::machine::Instance;
use crate::reload::Latest;
use crate::snapshot::{Purpose, Whole};
use crate::tree::check_header;
use crate::types::Context;
use crate::{LoadError, LoadedTree, TreeFile};
use bt_save::format::{self, Edits, Refusal};
use bt_save::{Report, SaveError};
use serde::Deserializer;
use serde::de::DeserializeSeed;
use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// Makes agents of one tree of a file from saves. [`TreeFile::loader`] gives one.
///
/// It stands in for `Deserialize`, which could not know the file: `&loader` is a [`DeserializeSeed`]. Each save is
/// loaded into the newest version of the tree.
pub struct TreeLoader<C: Context, Value = (), Event = ()> {
    latest: Arc<Latest<C>>,
    types: PhantomData<fn(Event) -> Value>,
}

type Reported<C, Value, Event> = (LoadedTree<C, Value, Event>, Report);

impl<C: Context> TreeFile<C> {
    /// What loads saves of one of its trees. A save has the tree's arguments.
    ///
    /// # Errors
    ///
    /// If it has no such tree.
    pub fn loader(&self, name: &str) -> Result<TreeLoader<C>, LoadError> {
        self.loader_with(name)
    }

    /// The same for a tree with a value or events, as in [`tree_with`](Self::tree_with).
    ///
    /// # Errors
    ///
    /// If it has no such tree, or that has other types.
    pub fn loader_with<Value: Any, Event: Any>(&self, name: &str) -> Result<TreeLoader<C, Value, Event>, LoadError> {
        self.with_tree(name, |latest| {
            check_header::<C, Value, Event>(&latest.get().0)?;
            Ok(TreeLoader { latest, types: PhantomData })
        })
    }
}

impl<C: Context, Value, Event> TreeLoader<C, Value, Event> {
    /// What `save::load` does for a compiled tree.
    ///
    /// # Errors
    ///
    /// If the save is of another version or tree, or is damaged, or the tree has a new parameter.
    pub fn load<'de>(&self, deserializer: impl Deserializer<'de>) -> Result<LoadedTree<C, Value, Event>, SaveError> {
        self.load_with_report(deserializer).map(|(tree, _)| tree)
    }

    /// [`load`](Self::load), with a report of what an edit of the tree has restarted or dropped.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn load_with_report<'de>(
        &self,
        deserializer: impl Deserializer<'de>,
    ) -> Result<(LoadedTree<C, Value, Event>, Report), SaveError> {
        self.explained(deserializer, Edits::Allowed)
    }

    /// [`load`](Self::load), but only into the tree as it was saved.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), and `Restructured` if the tree or a subtree has been edited.
    pub fn load_unchanged<'de>(
        &self,
        deserializer: impl Deserializer<'de>,
    ) -> Result<LoadedTree<C, Value, Event>, SaveError> {
        self.explained(deserializer, Edits::Refused).map(|(tree, _)| tree)
    }

    fn explained<'de>(
        &self,
        deserializer: impl Deserializer<'de>,
        edits: Edits,
    ) -> Result<Reported<C, Value, Event>, SaveError> {
        let refusal = Refusal::default();
        self.read(deserializer, edits, &refusal).map_err(|error| refusal.explain(error))
    }

    fn read<'de, D: Deserializer<'de>>(
        &self,
        deserializer: D,
        edits: Edits,
        refusal: &Refusal,
    ) -> Result<Reported<C, Value, Event>, D::Error> {
        let (code, version) = self.latest.get();
        Whole::with(&code, Purpose::Saving, |whole| {
            let contents = format::read(deserializer, &whole.plan, whole, edits, refusal)?;
            contents.check_generator(code.traits.is_random).map_err(|cause| refusal.raise(cause))?;
            let (instance, strays) = Instance::restored(&code, whole, contents.snapshot);
            let mut tree = LoadedTree::of(instance, Arc::clone(&self.latest), version);
            tree.root.run.adopt(strays, &mut tree.root.strays);
            tree.root.generator.0.fill(contents.generator.to_le_bytes());
            Ok((tree, contents.report))
        })
    }
}

impl<'de, C: Context, Value, Event> DeserializeSeed<'de> for &TreeLoader<C, Value, Event> {
    type Value = LoadedTree<C, Value, Event>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        self.read(deserializer, Edits::Allowed, &Refusal::default()).map(|(tree, _)| tree)
    }
}

impl<C: Context, Value, Event> Clone for TreeLoader<C, Value, Event> {
    fn clone(&self) -> Self {
        Self { latest: Arc::clone(&self.latest), types: PhantomData }
    }
}

impl<C: Context, Value, Event> fmt::Debug for TreeLoader<C, Value, Event> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TreeLoader").field(&self.latest.get().0.tables.metadata.name()).finish()
    }
}
