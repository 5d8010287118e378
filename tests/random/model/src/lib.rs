//! Random trees and worlds, and a reference interpreter that says what each tree must do in each world.

pub mod additions;
pub mod generator;
pub mod interpreter;
pub mod scenario;
pub mod shrinking;
pub mod source;
pub mod stage;
pub mod syntax;
pub mod twins;
pub mod values;
