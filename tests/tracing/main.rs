//! Seeing what a tree does, through the public interface.

mod agreement;
mod changes_of_mind;
mod coverage;
mod events;
mod outline;
mod recorder;
mod server;
mod shown;
mod signal_check;
mod spans;
mod switching;
mod values;
mod view;
