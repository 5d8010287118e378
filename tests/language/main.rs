//! Each rule of the language, through the public interface.

mod composites;
mod contexts;
mod crowds;
mod decorators;
mod guards;
mod halting;
mod leaves;
mod long_trees;
mod loops;
mod lower_priority;
mod many_observers;
mod signals;
mod subtrees;
mod time;
mod timeline;
mod values;
mod waking;
mod wide_selectors;
