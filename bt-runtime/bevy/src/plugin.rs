//! What all kinds of tree share: a schedule, and a clock.

use bevy_app::prelude::*;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::{Time, Virtual};

/// Ticks trees in `Update`, on Bevy's virtual time. Add it before their [plugins](crate::AgentTree::plugin).
#[derive(Debug)]
pub struct BehaviorPlugin {
    schedule: InternedScheduleLabel,
}

impl BehaviorPlugin {
    /// Ticks them in another schedule, such as `FixedUpdate`.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for BehaviorPlugin {
    fn default() -> Self {
        Self::in_schedule(Update)
    }
}

/// The stages of a frame, in their order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BehaviorSystems {
    /// Messages are handed to agents.
    Messages,
    /// The clock moves on, and the trees that are due are ticked. It does not run while virtual time is paused.
    Tick,
    /// For your systems that do [`Job`](crate::Job)s. It does not run while virtual time is paused either.
    Jobs,
}

/// The time that trees are given: how much has passed in the frames in which they were ticked.
///
/// Their deadlines are points on this clock, so save it with them, and insert it again when they are loaded.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TreeClock(pub bt_runtime::Time);

/// The clock is stage 0 of `BehaviorSystems::Tick`. The kinds of tree follow, in the order in which they were added.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stage(pub usize);

#[derive(Resource)]
pub(crate) struct Kinds {
    pub schedule: InternedScheduleLabel,
    /// The `Behavior` of each kind of tree.
    pub behaviors: Vec<ComponentId>,
}

impl Plugin for BehaviorPlugin {
    fn build(&self, app: &mut App) {
        use BehaviorSystems::{Jobs, Messages, Tick};
        app.init_resource::<TreeClock>()
            .insert_resource(Kinds { schedule: self.schedule, behaviors: Vec::new() })
            .configure_sets(self.schedule, (Messages, (Tick, Jobs).chain().run_if(is_playing)).chain())
            .add_systems(self.schedule, advance_clock.in_set(Tick).in_set(Stage(0)))
            .add_observer(crate::leaving::on_marked);
    }
}

fn is_playing(time: Option<Res<Time<Virtual>>>) -> bool {
    !time.expect("`BehaviorPlugin` needs Bevy's `TimePlugin`, which is among `MinimalPlugins`").was_paused()
}

fn advance_clock(time: Res<Time>, mut clock: ResMut<TreeClock>) {
    clock.0 += time.delta();
}
