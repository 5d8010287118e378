//! The failure that a loop or a `wait_all` keeps from an earlier tick.

use super::plan::{self, Plan};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use bt_core::error::{Place, Source};
use bt_core::{ControlFlowError, Failure};
use core::any::Any;
use core::fmt;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureRecord {
    Failed,
    TimedOut,
    Error(ErrorRecord),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ErrorRecord {
    /// The name of the leaf or node that erred.
    node: String,
    /// The tree that it is written in, and its path there.
    tree: String,
    path: String,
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
            None => Self::Failed,
        }
    }

    /// `keeper` is the node of `plan` that kept it.
    pub fn restored(self, plan: &'static Plan, keeper: u32) -> Failure {
        match self {
            Self::Failed => Failure::new(),
            Self::TimedOut => Failure::timeout(),
            Self::Error(record) => record.restored(plan, keeper).into(),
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

    /// An error names its node with a `&'static str`, which has to come from the tree. One from inside a
    /// `dyn(..)` is not found there, and is put down to the keeper.
    fn restored(self, plan: &'static Plan, keeper: u32) -> ControlFlowError {
        let mut found = None;
        plan.walk(&mut |plan, node| {
            if node == 0 && found.is_none() && plan.metadata.name == self.tree {
                found = plan.find(&self.path).map(|node| (plan, node));
            }
        });
        let (plan, node) = found.unwrap_or((plan, keeper));
        let place = plan.place(node);
        let mut names = place.path().last().into_iter().chain(plan.leaves.iter().copied()).map(|node| node.name);
        let name = names.find(|name| *name == self.node).unwrap_or_default();
        ControlFlowError::from_source(name, RestoredError(self)).placed(place)
    }
}

fn path_of(place: Place) -> String {
    let nodes: Vec<_> = place.path().collect();
    let index =
        |pair: &[&bt_core::NodeMetadata]| pair[0].children.iter().position(|child| core::ptr::eq(child, pair[1]));
    plan::path(nodes.windows(2).filter_map(index))
}
