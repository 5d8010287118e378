//! Wakes the agents whose guards observe something that has changed.
//!
//! Nothing is registered beforehand. To say what it waits for, a tree reads its signals' sources
//! through its `Agent`, which notes them.

use crate::alarm::Woken;
use crate::params::allow_disabled;
use crate::scan::positions;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use core::any::TypeId;
use std::collections::{BTreeMap, btree_map};

/// Adds the agents on which one type of component has changed since a tick.
type Column = Box<dyn FnMut(&World, Tick, &mut Vec<Entity>) + Send>;
type NewColumn = fn(&mut World, ComponentId, Woken) -> Column;

/// A resource, or a component of one entity.
#[derive(Clone, Copy)]
struct Source {
    last_change: fn(&World, Entity) -> Option<Tick>,
    seen: Option<Tick>,
}

/// What the agents on one thread have read.
#[derive(Default)]
pub(crate) struct Reads {
    own: Vec<(TypeId, NewColumn)>,
    resources: Vec<(TypeId, Source)>,
    /// The source's entity and type, and who read it.
    others: Vec<((Entity, TypeId), Source, Entity)>,
    /// The agent has read what no list can cover, so it cannot sleep.
    pub is_unbounded: bool,
}

impl Reads {
    #[inline]
    pub fn own<C: Component>(&mut self) {
        if self.own.iter().all(|(known, _)| *known != TypeId::of::<C>()) {
            self.own.push((TypeId::of::<C>(), column::<C>));
        }
    }

    pub fn resource<R: Resource>(&mut self, seen: Option<Tick>) {
        if self.resources.iter().all(|(known, _)| *known != TypeId::of::<R>()) {
            let last_change = |world: &World, _| Some(world.get_resource_change_ticks::<R>()?.changed);
            self.resources.push((TypeId::of::<R>(), Source { last_change, seen }));
        }
    }

    pub fn other<C: Component>(&mut self, reader: Entity, entity: Entity, seen: Option<Tick>) {
        let last_change =
            |world: &World, entity: Entity| Some(world.get_entity(entity).ok()?.get_change_ticks::<C>()?.changed);
        self.others.push(((entity, TypeId::of::<C>()), Source { last_change, seen }, reader));
    }

    pub fn everything(&mut self) {
        self.is_unbounded = true;
    }
}

/// All that the sleeping agents of one kind observe.
pub(crate) struct Watches {
    /// The component that those agents have.
    behavior: ComponentId,
    woken: Woken,
    own: BTreeMap<TypeId, Column>,
    resources: BTreeMap<TypeId, Source>,
    others: BTreeMap<(Entity, TypeId), (Source, EntityHashSet)>,
}

impl Watches {
    pub fn new(behavior: ComponentId, woken: Woken) -> Self {
        Self { behavior, woken, own: BTreeMap::new(), resources: BTreeMap::new(), others: BTreeMap::new() }
    }

    /// Must be called before the world changes, so that no change is missed.
    pub fn take_over(&mut self, reads: &mut Reads, world: &mut World) {
        for (component, new_column) in reads.own.drain(..) {
            if let btree_map::Entry::Vacant(entry) = self.own.entry(component) {
                entry.insert(new_column(world, self.behavior, self.woken.clone()));
            }
        }
        self.resources.extend(reads.resources.drain(..));
        for (key, source, reader) in reads.others.drain(..) {
            let (_, readers) = self.others.entry(key).or_insert_with(|| (source, EntityHashSet::new()));
            if readers.len() == readers.capacity() {
                // A source that never changes would gather the dead. The room keeps this rare.
                readers.retain(|&reader| world.get_entity(reader).is_ok());
                let living = readers.len();
                readers.reserve(living);
            }
            readers.insert(reader);
        }
    }

    /// Adds the agents that may have been signalled since `last_run`. Answers true if they all may have been.
    pub fn look(&mut self, world: &World, last_run: Tick, woken: &mut Vec<Entity>) -> bool {
        self.own.values_mut().for_each(|column| column(world, last_run, woken));
        self.others.retain(|&(entity, _), (source, readers)| {
            let is_same = (source.last_change)(world, entity) == source.seen;
            if !is_same {
                woken.extend(readers.iter());
            }
            // An entity that has gone never changes again.
            is_same && (source.seen.is_some() || world.entities().contains(entity))
        });
        let watched = self.resources.len();
        self.resources.retain(|_, source| (source.last_change)(world, Entity::PLACEHOLDER) == source.seen);
        self.resources.len() < watched
    }
}

fn column<C: Component>(world: &mut World, behavior: ComponentId, woken: Woken) -> Column {
    world.add_observer(move |removal: On<Remove<C>>| {
        if removal.trigger().new_archetype.is_some_and(|archetype| archetype.contains(behavior)) {
            woken.list().push(removal.entity);
        }
    });
    let mut query = QueryBuilder::<(Entity, Ref<C>)>::new(world);
    allow_disabled(query.with_id(behavior));
    let mut query = query.build();
    Box::new(move |world, last_run, woken| {
        let this_run = world.read_change_tick().get();
        let age = |tick: Tick| this_run.wrapping_sub(tick.get());
        let is_new = |&tick: &Tick| age(tick) < age(last_run);
        let query = query.query(world);
        match query.contiguous_iter() {
            Ok(tables) => tables.for_each(|(entities, column)| {
                positions(column.changed_ticks_slice(), is_new, |row| woken.push(entities[row]));
            }),
            Err(_) => woken.extend(query.iter().filter(|(_, it)| is_new(&it.last_changed())).map(|(entity, _)| entity)),
        }
    })
}
