//! Behavior trees as components in Bevy.
//!
//! Add the [`BehaviorPlugin`] and each kind of tree's [`plugin`](AgentTree::plugin), and give entities a [`Behavior`].
//! Leaves reach the world through an [`Agent`], or leave their work to a system as a [`Job`].
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bevy_time::TimePlugin;
//! use bt_bevy::prelude::*;
//!
//! #[derive(Component)]
//! struct Health(u32);
//!
//! struct Flee;
//!
//! #[condition(observe = [changes::<Health>()])]
//! fn hurt(agent: &Agent) -> bool {
//!     agent.get::<Health>().is_some_and(|health| health.0 < 20)
//! }
//!
//! bt! {
//!     tree Sentry(agent: Agent<'_>) {
//!         selector {
//!             guard(hurt, observer_abort = both) { perform(Flee) }
//!             wait(10s)
//!         }
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, BehaviorPlugin::default(), Sentry::plugin()));
//! let sentry = app.world_mut().spawn((Behavior::new(Sentry::new()), Health(100))).id();
//! app.update();
//!
//! app.world_mut().entity_mut(sentry).insert(Health(5));
//! app.update();
//! assert!(app.world().entity(sentry).contains::<Job<Flee>>());
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod agent;
mod alarm;
#[cfg(feature = "load")]
mod assets;
mod behavior;
mod events;
#[cfg(feature = "load")]
mod files;
mod job;
mod kind;
mod leaving;
mod mapping;
mod own;
mod params;
mod plugin;
mod rate;
#[cfg(feature = "serde")]
mod saving;
mod scan;
mod ticking;
mod turn;
#[cfg(feature = "viewer")]
mod viewer;
mod watch;

pub use agent::{Agent, Changes};
#[cfg(feature = "load")]
pub use assets::TreeAsset;
pub use behavior::Behavior;
pub use bt_runtime;
pub use events::Inbox;
#[cfg(feature = "load")]
pub use files::{AssetTree, TreeFrom};
pub use job::{Job, JobState, perform};
pub use kind::{AgentTree, TreePlugin};
pub use leaving::DespawnWhenStopped;
pub use mapping::{map_stored, map_stored_as};
pub use own::Own;
pub use plugin::{BehaviorPlugin, BehaviorSystems, TreeClock};
pub use rate::TickEvery;

/// The names that a game needs, in place of `bt_runtime`'s prelude. None of them is in Bevy's.
pub mod prelude {
    pub use crate::{Agent, AgentTree, Behavior, BehaviorPlugin, BehaviorSystems, DespawnWhenStopped};
    #[cfg(feature = "load")]
    pub use crate::{AssetTree, TreeAsset, TreeFrom};
    pub use crate::{Inbox, Job, TickEvery, TreeClock, perform};
    #[cfg(feature = "viewer")]
    pub use bt_runtime::Viewer;
    pub use bt_runtime::{Children as TreeChildren, Time as TreeTime};
    pub use bt_runtime::{ControlFlowError, Failure, Key, Observable, Outcome, SharedKey, Signal, Status, Tree};
    #[cfg(feature = "load")]
    pub use bt_runtime::{Fields, library};
    pub use bt_runtime::{action, bt, condition, control, include_bt};
    pub use core::time::Duration;
    #[cfg(feature = "serde")]
    pub use {
        bt_runtime::save::{NoteSignals, VisitStored},
        serde::{Deserialize, Serialize},
    };

    // Generated code says `bt_runtime::`.
    #[doc(hidden)]
    pub use bt_runtime;
}
