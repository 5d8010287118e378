//! The world that random trees run in, the leaves that they name, and the checks on their traces.
//! It works for any `Tree`, however that was made.

pub mod agent;
pub mod cleanups;
pub mod comparison;
mod hooks;
pub mod leaves;
pub mod lifetimes;
pub mod player;
pub mod sleeping;
pub mod value;
pub mod world;
