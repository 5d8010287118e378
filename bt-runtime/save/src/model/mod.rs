//! A run as plain data, and how it moves from one version of a tree to the next. Nothing here knows a user's type.
//!
//! A [`Snapshot`] holds the state of each node of a [`Plan`]. A `Matching` pairs the nodes of an older [`Outline`]
//! with the plan's, and `carry` decides what goes on. Whatever is saved or loaded has passed `check`.

mod carry;
mod counters;
mod facet;
mod hash;
mod liveness;
mod matching;
mod outline;
mod places;
mod plan;
mod report;
mod rules;
mod snapshot;

pub(crate) use carry::{Carried, carry};
pub use counters::Counter;
pub use facet::{Datum, Facet, Facets, Plain, Slot};
pub(crate) use hash::Hash;
pub(crate) use matching::Matching;
pub use outline::Outline;
pub(crate) use outline::{Hashes, Line};
pub(crate) use plan::path;
pub use plan::{Hidden, Manner, Node, Plan, Role};
pub use report::{Change, ChangeKind, Report};
pub use rules::{Fault, Fits, check};
pub use snapshot::Snapshot;
