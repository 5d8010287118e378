//! Between an agent's stores and a snapshot of `bt-save`. Saving, loading and reloading all go this way.

mod collect;
mod description;
mod places;
mod restore;
mod signals;
mod whole;

pub use description::{Description, Retrigger};
pub use places::Place;
pub use whole::{Purpose, Site, Whole};
