//! What happens when a tree or its entity goes.

use crate::alarm::{Alarm, Woken};
use crate::params::{Agents, Catalogue, Surroundings, allow_disabled, is_disabled, surroundings};
use crate::plugin::Kinds;
use crate::turn::{Rules, Turns};
use crate::{Agent, AgentTree, Behavior, Inbox, Own};
use bevy_ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy_ecs::prelude::*;
use bevy_ecs::system::{ParamBuilder, QueryParamBuilder};
use bevy_ecs::world::{CommandQueue, DeferredWorld};
use bt_runtime::Time;
use core::any::type_name;

/// [Stops](Behavior::stop) all of an entity's trees, and despawns it when their clean-up has ended.
///
/// A disabled entity gets no ticks to do that in, so it is despawned at once.
#[derive(Component, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DespawnWhenStopped;

pub(crate) fn observe<T: AgentTree<O, Value, Event>, O: Own, Value: 'static, Event: Send + Sync + 'static>(
    world: &mut World,
    rules: Rules<T, O, Value, Event>,
) {
    let woken = Woken::default();
    let halt = move |on: On<Discard<Behavior<T>>>,
                     mut agents: Agents<T, O, Event>,
                     around: Surroundings,
                     catalogue: Catalogue,
                     mut commands: Commands| {
        let Ok(agent) = agents.get_mut(on.entity) else {
            log::warn!("{} is not halted, since `{}` needs `{}`", on.entity, type_name::<T>(), type_name::<O>());
            return;
        };
        let mut queue = CommandQueue::default();
        Turns { rules, around: &around.refreshed(catalogue), woken: &woken, now: Time::ZERO }.halt(agent, &mut queue);
        commands.append(&mut queue);
    };
    let params = (QueryParamBuilder::new(allow_disabled), surroundings::<T, O, Event>(), ParamBuilder, ParamBuilder)
        .build_state(world);
    world.add_observer(params.build_any_system(halt));
    world.add_observer(on_removed::<T, Event>);
    world.add_observer(|on: On<Add<DespawnWhenStopped>>, mut world: DeferredWorld| {
        world.get_mut::<Behavior<T>>(on.entity).iter_mut().for_each(|behavior| behavior.stop());
    });
}

fn on_removed<T: Send + Sync + 'static, Event: Send + Sync + 'static>(
    on: On<Remove<Behavior<T>>>,
    mut commands: Commands,
) {
    if on.trigger().new_archetype.is_some() {
        commands.entity(on.entity).queue_silenced(|mut entity: EntityWorldMut| {
            if !entity.contains::<Behavior<T>>() {
                entity.remove::<(Alarm<T>, Inbox<T, Event>)>();
                despawn_if_ready(entity);
            }
        });
    }
}

pub(crate) fn on_marked(on: On<Add<(DespawnWhenStopped, Disabled)>>, mut commands: Commands) {
    commands.entity(on.entity).queue_silenced(despawn_if_ready);
}

fn despawn_if_ready(entity: EntityWorldMut) {
    let has_trees = || entity.resource::<Kinds>().behaviors.iter().any(|&behavior| entity.contains_id(behavior));
    let is_disabled = || is_disabled(entity.archetype(), entity.resource::<DefaultQueryFilters>());
    if entity.contains::<DespawnWhenStopped>() && (!has_trees() || is_disabled()) {
        entity.despawn();
    }
}

/// Removes a tree whose clean-up has ended, but not one that a command has put in its place meanwhile.
pub(crate) fn remove_stopped<T: Send + Sync + 'static, O: Own>(agent: &mut Agent<'_, O>) {
    let entity = agent.entity();
    agent.commands().entity(entity).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.get::<Behavior<T>>().is_some_and(Behavior::is_stopping) {
            entity.remove::<Behavior<T>>();
        }
    });
}
