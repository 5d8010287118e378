//! Each rule of the language, through the public interface.

mod beats_and_ranges;
mod composites;
mod contexts;
mod crowds;
mod decorators;
mod deref_contexts;
mod events;
mod exit_hooks;
mod guards;
mod halting;
mod leaves;
mod let_conditions;
mod long_trees;
mod loops;
mod lower_priority;
mod many_observers;
mod open_branches;
mod reactive;
mod resume;
mod signals;
mod subtrees;
mod time;
mod timeline;
mod values;
mod waking;
mod wide_selectors;
