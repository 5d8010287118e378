//! The world's data, and its rules. It lies along one line.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bt_bevy::prelude::*;

pub const SHELTER: i32 = 0;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub u32);

/// What the miners of one squad share.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Squad {
    pub rock: i32,
    /// How much longer they hide.
    pub alarm: Option<Duration>,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct InSquad(#[entities] pub Entity);

/// The miner that a raider is after.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Prey(#[entities] pub Option<Entity>);

#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Ore(pub u32);

#[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize)]
pub struct Hit {
    #[entities]
    pub entity: Entity,
}

// ANCHOR: defeat
pub fn take_hit(hit: On<Hit>, mut healths: Query<&mut Health>, mut commands: Commands) {
    let Ok(mut health) = healths.get_mut(hit.entity) else { return };
    health.0 = health.0.saturating_sub(1);
    if health.0 == 0 {
        commands.entity(hit.entity).insert(DespawnWhenStopped);
    }
}
// ANCHOR_END: defeat

pub fn calm_down(mut squads: Query<&mut Squad>, time: Res<Time>) {
    for mut squad in squads.iter_mut().filter(|squad| squad.alarm.is_some()) {
        squad.alarm = squad.alarm.and_then(|left| left.checked_sub(time.delta()));
    }
}

// ANCHOR: job
pub struct WalkTo(pub i32);

pub fn walk(mut walkers: Query<(&Job<WalkTo>, &mut Position)>, mut commands: Commands) {
    for (job, mut position) in &mut walkers {
        position.0 += (job.0 - position.0).signum();
        if position.0 == job.0 {
            job.succeed(&mut commands);
        }
    }
}
// ANCHOR_END: job
