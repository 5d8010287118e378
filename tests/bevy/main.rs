//! The Bevy plugin, through its public interface.

mod context;
mod events;
mod files;
mod game;
mod jobs;
mod leaving;
mod saving;
mod signals;
mod ticking;
mod viewer;
