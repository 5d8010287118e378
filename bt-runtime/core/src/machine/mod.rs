//! The parts that emitted machines are built from.
#![allow(missing_docs, reason = "hidden from users")]

mod arming;
#[macro_use]
mod call;
pub mod check;
mod control;
mod counter;
#[cfg(feature = "alloc")]
mod dynamic;
mod frame;
#[cfg(feature = "alloc")]
mod future;
mod halting;
mod hooks;
mod host;
mod inspect;
mod items;
mod jump;
mod keys;
mod leaf;
#[cfg(feature = "alloc")]
mod loans;
mod message;
mod mistakes;
mod observer;
mod order;
mod passing;
mod phase;
mod probe;
mod protocol;
pub mod read;
mod renewal;
mod root;
mod sleeper;
mod stamps;
mod steps;
mod storage;
mod subtree;
mod tally;
mod timers;
mod unobserved;
pub mod unused;
mod values;
mod witness;

pub use crate::step::{Exchange, Step};
pub use crate::tick_all::tick_crowd;
pub use crate::wake::Schedule;
pub use crate::{ControlFlowError, Failure, Outcome, Status, Time, Tree, Wake};
pub use crate::{Exists, Location, NodeKind, NodeMetadata, Observable, Parameter, Stamp};
pub use check::Checked;
pub use core::task::Waker;
pub use core::time::Duration;
pub use probe::{Is, Otherwise, RunsIn};
pub use witness::*;
pub use {arming::*, call::*, control::*, counter::*, frame::*, halting::*, hooks::*, host::*, inspect::*};
#[cfg(feature = "alloc")]
pub use {dynamic::*, future::*, loans::*};
pub use {items::*, keys::*, leaf::*, observer::*, order::*, phase::*, protocol::*, root::*, stamps::*, steps::*};
pub use {jump::*, renewal::*};
pub use {mistakes::*, passing::*, sleeper::*, storage::*, subtree::*, tally::*, timers::*, unobserved::*, values::*};

/// Brings into scope the methods that generated code relies on lookup order for.
pub mod methods {
    pub use super::keys::Refine as _;
    pub use super::keys::{AgainstKey as _, AgainstReference as _, AgainstValue as _};
    pub use super::probe::Otherwise as _;
    pub use super::read::methods::*;
    pub use super::sleeper::HoldsNoPoll as _;
    pub use super::unobserved::MayCoverAnything as _;
    pub use super::unused::methods::*;
    pub use super::{Counter as _, Fallback as _, ViewCopy as _, ViewRef as _};
    pub use super::{EndsAtOnce as _, IsNoFuture as _, MayLinger as _, ShowDebug as _, ShowNothing as _};
}

// Generated code takes even these from here, since the user's module may have its own.
pub use core::marker::{Copy, PhantomData, Send, Sized, Sync};
pub use core::mem::{replace, size_of, swap};
pub use core::option::Option::{self, None, Some};
pub use core::prelude::v1::{Clone, Default, FnMut};
pub use core::primitive::{bool, f64, i128, u8, u16, u32, u64, usize};
pub use core::result::Result::{self, Err, Ok};
pub use core::{file, fmt, matches, ops::ControlFlow};
