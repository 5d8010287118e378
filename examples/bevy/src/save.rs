//! Saving and loading. A loaded entity gets a new number, so all that names one is mapped.

use crate::miner::{Laser, Miner};
use crate::raider::Raider;
use crate::world::{Health, Hit, InSquad, Ore, Position, Prey, Squad};
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;

/// All entities that have one type of component.
type Column<C> = Vec<(Entity, C)>;

// ANCHOR: save
#[derive(Serialize, Deserialize)]
struct Save {
    clock: TreeClock,
    miners: Column<Behavior<Miner>>,
    raiders: Column<Behavior<Raider>>,
    hits: Column<Inbox<Miner, Hit>>,
    dying: Column<DespawnWhenStopped>,
    // ANCHOR_END: save
    ore: Ore,
    names: Column<Name>,
    positions: Column<Position>,
    healths: Column<Health>,
    lasers: Column<Laser>,
    squads: Column<Squad>,
    members: Column<InSquad>,
    prey: Column<Prey>,
}

pub fn save(world: &mut World) -> serde_json::Result<String> {
    serde_json::to_string(&Save {
        clock: *world.resource(),
        miners: column(world),
        raiders: column(world),
        hits: column(world),
        dying: column(world),
        ore: *world.resource(),
        names: column(world),
        positions: column(world),
        healths: column(world),
        lasers: column(world),
        squads: column(world),
        members: column(world),
        prey: column(world),
    })
}

fn column<C: Component + Clone>(world: &mut World) -> Column<C> {
    world.query::<(Entity, &C)>().iter(world).map(|(entity, component)| (entity, component.clone())).collect()
}

pub fn load(world: &mut World, text: &str) -> serde_json::Result<()> {
    let mut save: Save = serde_json::from_str(text)?;
    world.insert_resource(save.clock);
    world.insert_resource(save.ore);
    let mut loader = Loader { world, entities: EntityHashMap::new() };
    loader.insert(save.names);
    loader.insert(save.positions);
    loader.insert(save.healths);
    loader.insert(save.lasers);
    loader.insert(save.squads);
    loader.insert(save.members);
    loader.insert(save.prey);
    loader.insert(save.miners);
    loader.insert(save.raiders);
    save.hits.iter_mut().for_each(|(_, inbox)| MapEntities::map_entities(inbox, &mut loader));
    loader.insert(save.hits);
    loader.insert(save.dying);
    Ok(())
}

struct Loader<'a> {
    world: &'a mut World,
    entities: EntityHashMap<Entity>,
}

impl Loader<'_> {
    fn insert<C: Component>(&mut self, column: Column<C>) {
        for (saved, mut component) in column {
            C::map_entities(&mut component, self);
            let entity = self.get_mapped(saved);
            self.world.entity_mut(entity).insert(component);
        }
    }
}

impl EntityMapper for Loader<'_> {
    fn get_mapped(&mut self, saved: Entity) -> Entity {
        *self.entities.entry(saved).or_insert_with(|| self.world.spawn_empty().id())
    }

    fn set_mapped(&mut self, saved: Entity, loaded: Entity) {
        self.entities.insert(saved, loaded);
    }
}
