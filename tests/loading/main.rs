//! Trees from files.

mod allocations;
mod as_a_tree;
mod edits;
mod expressions;
mod files;
mod limits;
mod mistakes;
mod npc;
mod saves;
mod shortcuts;
mod twins;
