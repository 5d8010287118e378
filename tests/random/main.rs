//! Compiles random trees, and compares them with a reference interpreter and with each other.
//!
//! `cargo test` takes a fixed set of seeds, and `soak.sh` takes as many as you like.

mod crowds;
mod properties;
mod saving;
mod subject;

use test_random::{agent, comparison, leaves, player, world};
