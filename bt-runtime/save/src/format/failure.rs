//! A failure that a node keeps from an earlier tick.

use crate::model::{Plan, Role, path};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use bt_core::error::{Place, Source};
use bt_core::{ControlFlowError, Failure, NodeMetadata};
use core::any::Any;
use core::fmt;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureRecord {
    Failed,
    TimedOut,
    Error(ErrorRecord),
    Stopped,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ErrorRecord {
    /// The name of the leaf or node that erred.
    pub node: String,
    /// The tree that it is written in, and its path there.
    pub tree: String,
    pub path: String,
    message: String,
    panicked: bool,
}

/// The source of a [`ControlFlowError`] that has been through a save. It prints as the original did.
#[derive(Clone, Debug)]
pub struct RestoredError(ErrorRecord);

impl fmt::Display for RestoredError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl core::error::Error for RestoredError {}

impl Source for RestoredError {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_error(&self) -> Option<&(dyn core::error::Error + 'static)> {
        Some(self)
    }

    fn is_panic(&self) -> bool {
        self.0.panicked
    }
}

impl FailureRecord {
    pub fn of(failure: &Failure) -> Self {
        match failure.error() {
            Some(error) => Self::Error(ErrorRecord::of(error)),
            None if failure.is_timeout() => Self::TimedOut,
            None if failure.is_stopped() => Self::Stopped,
            None => Self::Failed,
        }
    }

    pub fn restored(self, restore: impl FnOnce(ErrorRecord) -> ControlFlowError) -> Failure {
        match self {
            Self::Failed => Failure::new(),
            Self::TimedOut => Failure::timeout(),
            Self::Error(record) => restore(record).into(),
            Self::Stopped => Failure::stopped(),
        }
    }
}

impl ErrorRecord {
    fn of(error: &ControlFlowError) -> Self {
        if let Some(RestoredError(record)) = error.downcast_ref() {
            return record.clone();
        }
        let (place, source) = error.parts();
        Self {
            node: error.node().into(),
            tree: place.map_or("", |place| place.tree.name).into(),
            path: place.map(path_of).unwrap_or_default(),
            message: source.map(ToString::to_string).unwrap_or_default(),
            panicked: error.is_panic(),
        }
    }

    /// One from inside a `dyn(..)`, or from a node that has moved, is put down to `keeper`.
    ///
    /// An error names its node with a `&'static str`, which has to come from the tree. `tree` gives the metadata of an
    /// instance, and that of the leaves which it may call.
    pub fn restored<'t>(
        self,
        plan: &Plan<'_>,
        keeper: u32,
        tree: impl FnOnce(u32) -> (&'static NodeMetadata, &'t [&'static NodeMetadata]),
    ) -> ControlFlowError {
        let root =
            plan.outline().nodes().find(|&node| plan[node].role == Role::Root && plan[node].label() == self.tree);
        let (instance, node) = plan.local(root.and_then(|root| plan.find(root, &self.path)).unwrap_or(keeper));
        let (tree, leaves) = tree(instance);
        let (place, names) = (Place { tree, node }, leaves.iter().map(|leaf| leaf.name));
        let mut names = place.path().last().map(|node| node.name).into_iter().chain(names);
        let name = names.find(|name| *name == self.node).unwrap_or_default();
        ControlFlowError::from_source(name, RestoredError(self)).placed(place)
    }
}

fn path_of(place: Place) -> String {
    let nodes: Vec<_> = place.path().collect();
    let index = |pair: &[&NodeMetadata]| pair[0].children.iter().position(|child| core::ptr::eq(child, pair[1]));
    path(nodes.windows(2).filter_map(index))
}
