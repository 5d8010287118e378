//! Runs translated trees. It does for each of the compiler's operations what the emitted Rust does.

mod acting;
mod cells;
pub mod code;
mod host;
mod instance;
mod leaves;
pub mod quick;
mod ranking;
mod reading;
mod renewal;
mod root;
mod shifting;
mod sites;
pub mod store;

pub use code::{Code, Tables};
pub use host::{AnyInspector, Bridge};
pub use instance::Instance;
pub use root::Outermost;
