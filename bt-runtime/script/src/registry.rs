//! The scripts that an entity carries.

use super::adapter::{FnAdapter, Shared};
use super::run::Attachment;
use super::{Adapter, Check, Script, ScriptView};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use bt_core::machine::{Compiled, State};
use bt_core::{NodeKind, NodeMetadata, Observable, Signal, Stamp};
use core::any::Any;
use core::fmt;
use core::ops::DerefMut;

/// The scripts of one control entity, by name. See [`Scripted`](super::Scripted) for an example.
///
/// A node whose script is replaced or detached while it runs is halted, and fails, when it is next
/// ticked. A guard can `observe` this to hear of each such change.
pub struct Scripts<V: ScriptView> {
    attached: BTreeMap<String, Arc<dyn Attachment<V>>>,
    changed: Signal,
    debug: bool,
}

impl<V: ScriptView> Scripts<V> {
    /// No scripts, with debug off.
    #[must_use]
    pub fn new() -> Self {
        Self { attached: BTreeMap::new(), changed: Signal::new(), debug: false }
    }

    /// Attaches an [`Adapter`] or a JavaScript file, in place of any script with this name.
    pub fn attach<Kind>(&mut self, name: impl Into<String>, script: impl Script<V, Kind>) {
        self.changed.emit();
        self.attached.insert(name.into(), script.attachment());
    }

    /// Attaches a check function, `|event, node, tree|`, in place of any script with this name.
    ///
    /// Each entry of a node runs a fresh clone, so what the closure changes in itself lasts for one run.
    pub fn attach_fn(&mut self, name: impl Into<String>, check: impl Check<V> + Clone) {
        self.attach(name, FnAdapter(check));
    }

    /// Removes a script, and says whether there was one.
    pub fn detach(&mut self, name: &str) -> bool {
        self.changed.emit();
        self.attached.remove(name).is_some()
    }

    /// Whether a script has this name.
    #[must_use]
    pub fn contains(&self, name: &str) -> bool {
        self.attached.contains_key(name)
    }

    /// The scripts' names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.attached.keys().map(String::as_str)
    }

    /// The adapter with this name, if it is an `A`.
    ///
    /// # Panics
    ///
    /// If that adapter is itself the caller, and has its fields in use.
    pub fn adapter<A: Adapter<V>>(&mut self, name: &str) -> Option<impl DerefMut<Target = A> + use<'_, V, A>> {
        let attachment: &dyn Any = &**self.get(name)?;
        attachment.downcast_ref().map(Shared::<A>::borrow)
    }

    /// Sets the flag that scripts read with `is_debug_on`.
    pub fn set_debug(&mut self, on: bool) {
        self.debug = on;
    }

    /// Whether debug is on.
    #[must_use]
    pub fn is_debug_on(&self) -> bool {
        self.debug
    }

    pub(super) fn get(&self, name: &str) -> Option<&Arc<dyn Attachment<V>>> {
        self.attached.get(name)
    }

    /// The attachments that are `T`s.
    #[doc(hidden)]
    pub fn attachments<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.attached.values().filter_map(|attachment| (&**attachment as &dyn Any).downcast_ref())
    }
}

impl<V: ScriptView> Default for Scripts<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: ScriptView> Observable for Scripts<V> {
    #[inline]
    fn stamp(&self) -> Stamp {
        self.changed.stamp()
    }
}

impl<V: ScriptView> fmt::Debug for Scripts<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}

/// Lets a tree list the scripts that an entity lacks, before it runs.
pub trait MissingScripts {
    /// The names that this tree and its subtrees use and `scripts` does not have: sorted, each once.
    ///
    /// It cannot see into a tree that `dyn(..)` will choose.
    fn missing_scripts<V: ScriptView>(&self, scripts: &Scripts<V>) -> Vec<&'static str>;
}

impl<T: Compiled> MissingScripts for T {
    fn missing_scripts<V: ScriptView>(&self, scripts: &Scripts<V>) -> Vec<&'static str> {
        let mut used = BTreeSet::new();
        collect_names(T::State::METADATA, &mut used);
        used.into_iter().filter(|name| !scripts.contains(name)).collect()
    }
}

fn collect_names(node: &NodeMetadata, names: &mut BTreeSet<&'static str>) {
    if node.kind == NodeKind::Script {
        names.insert(node.keyword);
    }
    node.children.iter().for_each(|child| collect_names(child, names));
}

/// The source of the error of a scripted node whose entity has no script of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissingScript {
    /// The name that was looked up.
    pub name: &'static str,
}

impl fmt::Display for MissingScript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no script named `{}` is attached to the control entity", self.name)
    }
}

impl core::error::Error for MissingScript {}
