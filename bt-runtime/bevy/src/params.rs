//! The system parameters from which contexts are made.
//!
//! Trees of one kind run in parallel, each holding its own components. So the rest of the world is two
//! queries: entities without such a tree, whole, and those with one, less what is written.

use crate::alarm::Alarm;
use crate::{Behavior, Inbox, Own, TickEvery};
use bevy_ecs::archetype::{Archetype, Archetypes};
use bevy_ecs::component::{ComponentId, Components};
use bevy_ecs::entity::{Entities, EntityAllocator};
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{FilteredAccess, QueryData, QueryFilter};
use bevy_ecs::resource::ResourceEntities;
use bevy_ecs::system::{ParamBuilder, QueryParamBuilder, SystemParam};
use bevy_ecs::utils::TypeIdHashMap;
use bevy_ecs::world::{CommandQueue, FilteredEntityRef};
use core::any::{TypeId, type_name};

pub(crate) type AgentData<T, O, Event> = (
    Entity,
    &'static mut Behavior<T>,
    &'static mut Alarm<T>,
    Option<&'static TickEvery>,
    Option<&'static mut Inbox<T, Event>>,
    <O as Own>::Query,
);
pub(crate) type Agents<'w, 's, T, O, Event> = Query<'w, 's, AgentData<T, O, Event>>;

#[derive(SystemParam)]
#[system_param(builder)]
pub(crate) struct Surroundings<'w, 's> {
    strangers: Query<'w, 's, FilteredEntityRef<'static, 'static>>,
    peers: Query<'w, 's, FilteredEntityRef<'static, 'static>>,
    filters: Res<'w, DefaultQueryFilters>,
    resources: &'w ResourceEntities,
    index: Local<'s, Index>,
    entities: &'w Entities,
    allocator: &'w EntityAllocator,
}

/// What `Surroundings` are refreshed from. These cannot be shared between threads.
pub(crate) type Catalogue<'w> = (&'w Components, &'w Archetypes);

#[derive(Default)]
struct Index {
    components: TypeIdHashMap<ComponentId>,
    archetypes_seen: usize,
    /// One entity of each archetype, which leads to the others.
    samples: Vec<Entity>,
}

pub(crate) fn surroundings<T: Send + Sync + 'static, O: Own, Event: Send + Sync + 'static>()
-> impl SystemParamBuilder<Surroundings<'static, 'static>> {
    let strangers =
        |query: &mut QueryBuilder<FilteredEntityRef>| query.without::<Behavior<T>>().extend_access(read_all());
    let peers = |query: &mut QueryBuilder<FilteredEntityRef>| {
        let written = QueryBuilder::<AgentData<T, O, Event>>::new(query.world_mut()).access().clone();
        let mut access = read_all();
        let writes = written.access().try_iter_access().expect("an agent's components are listed one by one");
        for write in writes.filter(|access| matches!(access, bevy_ecs::query::ComponentAccessKind::Exclusive(_))) {
            access.access_mut().remove_read(*write.index());
        }
        query.with::<Behavior<T>>().extend_access(access);
    };
    SurroundingsBuilder {
        strangers: QueryParamBuilder::new(strangers),
        peers: QueryParamBuilder::new(peers),
        filters: ParamBuilder,
        resources: ParamBuilder,
        index: ParamBuilder,
        entities: ParamBuilder,
        allocator: ParamBuilder,
    }
}

fn read_all() -> FilteredAccess {
    let mut access = FilteredAccess::default();
    access.access_mut().read_all();
    access
}

/// Lets a query see entities that are `Disabled`, or have a disabling component of the game's own.
pub(crate) fn allow_disabled<D: QueryData, F: QueryFilter>(query: &mut QueryBuilder<D, F>) {
    let mut access = FilteredAccess::default();
    let filters = query.world().resource::<DefaultQueryFilters>();
    filters.disabling_ids().for_each(|id| access.access_mut().add_archetypal(id));
    query.extend_access(access);
}

pub(crate) fn is_disabled(archetype: &Archetype, filters: &DefaultQueryFilters) -> bool {
    filters.disabling_ids().any(|id| archetype.contains(id))
}

impl Surroundings<'_, '_> {
    /// Must come before anything is read.
    pub fn refreshed(mut self, (components, archetypes): Catalogue) -> Self {
        let index = &mut *self.index;
        let seen = core::mem::replace(&mut index.archetypes_seen, archetypes.len());
        let ids = archetypes.iter().skip(seen).flat_map(Archetype::iter_components);
        index.components.extend(ids.filter_map(|id| Some((components.get_info(id)?.type_id()?, id))));
        index.samples.clear();
        index.samples.extend(archetypes.iter().filter_map(|archetype| Some(archetype.entities().first()?.id())));
        self
    }

    fn id_of<C: Component>(&self) -> Option<ComponentId> {
        self.index.components.get(&TypeId::of::<C>()).copied()
    }

    #[track_caller]
    pub fn get<C: Component>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        let Ok(peer) = self.peers.get(entity) else { return self.strangers.get(entity).ok()?.get_ref() };
        let found = peer.get_ref();
        assert!(
            found.is_some() || !peer.contains::<C>(),
            "a tree cannot read the `{}` of {entity}, since trees of its kind change that in parallel: \
             change it in a job or by a command instead",
            type_name::<C>(),
        );
        found
    }

    pub fn resource<R: Resource>(&self) -> Option<Ref<'_, R>> {
        self.strangers.get(self.resources.get(self.id_of::<R>()?)?).ok()?.get_ref()
    }

    pub fn entities_with<C: Component>(&self) -> impl Iterator<Item = Entity> {
        let id = self.id_of::<C>();
        let samples = self.index.samples.iter().filter_map(|&it| self.strangers.get(it).or(self.peers.get(it)).ok());
        samples
            .filter(move |it| id.is_some_and(|id| it.contains_id(id)) && !is_disabled(it.archetype(), &self.filters))
            .flat_map(|it| (0..it.archetype().entities().len()).map(move |row| it.archetype().entities()[row].id()))
    }

    pub fn commands<'a>(&'a self, queue: &'a mut CommandQueue) -> Commands<'a, 'a> {
        Commands::new_from_entities(queue, self.allocator, self.entities)
    }
}
