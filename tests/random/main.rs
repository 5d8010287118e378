//! Compiles random trees, and compares them with a reference interpreter and with each other.
//!
//! `cargo test` takes a fixed set of seeds, and `soak.sh` takes as many as you like.

mod agent;
mod crowds;
mod leaves;
mod lifetimes;
mod player;
mod properties;
mod saving;
mod subject;
mod value;
mod world;
