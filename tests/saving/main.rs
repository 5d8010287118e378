// Each subtree of a chain takes several levels of rustc's queries.
#![recursion_limit = "1024"]

mod additions;
mod damage;
mod edits;
mod fixtures;
mod fixtures_2;
mod formats;
mod inconsistent;
mod mistakes;
mod patches;
mod round_trips;
mod signals;
mod trees;
mod unsavable;
mod values;
mod world;
