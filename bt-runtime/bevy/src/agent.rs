//! The context of every tree in Bevy.

use crate::Own;
use crate::params::Surroundings;
use crate::watch::Reads;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bt_runtime::{Observable, Stamp};
use core::any::type_name;
use core::cell::RefCell;

/// How often a tree has written each of its own components. Bevy gives all writes in a frame one tick,
/// and a guard may look between two of them.
pub(crate) type Writes = [u16; COUNTERS];
const COUNTERS: usize = 8;

/// What one agent sees and does in a tick: its components, resources, other entities, and commands.
///
/// It can read everything, and change anything through [`commands`](Self::commands). `O` lists the components that it
/// changes in place or reads often, as in `Agent<'_, (&'static mut Position, &'static Speed)>`. The agent must have those.
pub struct Agent<'a, O: Own = ()> {
    pub(crate) entity: Entity,
    pub(crate) own: O::Items<'a>,
    pub(crate) writes: &'a mut [u16],
    pub(crate) around: &'a Surroundings<'a, 'a>,
    pub(crate) queue: &'a mut CommandQueue,
    /// Set while the tree says what it waits for. What it reads then is what must wake it.
    pub(crate) reads: Option<&'a RefCell<Reads>>,
}

impl<O: Own> Agent<'_, O> {
    /// Its entity.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// One of its components.
    #[inline]
    pub fn get<C: Component>(&self) -> Option<&C> {
        self.own().map(|(component, _)| component)
    }

    /// One of its components that `O` lists as mutable, marked as changed.
    ///
    /// # Panics
    ///
    /// If `O` does not list it so.
    #[inline]
    #[track_caller]
    pub fn get_mut<C: Component<Mutability = Mutable>>(&mut self) -> &mut C {
        let Some((component, position)) = O::find_mut(&mut self.own, 0) else {
            panic!("to change `{0}` in place, list `&'static mut {0}` in the type of the `Agent`", type_name::<C>())
        };
        let writes = &mut self.writes[position % COUNTERS];
        *writes = writes.wrapping_add(1);
        component
    }

    /// A component of any entity.
    ///
    /// # Panics
    ///
    /// If the entity is another agent with this kind of tree, and `O` lists the component as mutable: another thread may be writing it.
    #[track_caller]
    pub fn get_of<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.of(entity).map(|(component, _)| component)
    }

    /// Every entity that has the component and is not disabled. For a search that many agents make, a system is quicker.
    ///
    /// # Panics
    ///
    /// As [`get_of`](Self::get_of) does.
    pub fn all<C: Component>(&self) -> impl Iterator<Item = (Entity, &C)> {
        self.note(Reads::everything);
        self.around.entities_with::<C>().filter_map(|entity| Some((entity, self.get_of(entity)?)))
    }

    /// A resource.
    ///
    /// # Panics
    ///
    /// If there is none.
    #[track_caller]
    pub fn resource<R: Resource>(&self) -> &R {
        let Some(resource) = self.get_resource() else { panic!("the resource `{}` does not exist", type_name::<R>()) };
        resource
    }

    /// A resource, if there is one.
    pub fn get_resource<R: Resource>(&self) -> Option<&R> {
        self.shared().map(Ref::into_inner)
    }

    /// Commands, which are applied once all trees of this kind have had their tick.
    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.around.commands(self.queue)
    }

    /// Adds components to the agent by a command. That does nothing if it has been despawned, as it may be in a hook.
    pub fn insert(&mut self, bundle: impl Bundle) {
        let entity = self.entity;
        self.commands().entity(entity).try_insert(bundle);
    }

    /// Removes components from the agent, in the same way.
    pub fn remove<B: Bundle>(&mut self) {
        let entity = self.entity;
        self.commands().entity(entity).try_remove::<B>();
    }

    /// For `observe`: signals when that component of the agent is changed, added or removed.
    #[inline]
    pub fn changes<C: Component>(&self) -> Changes {
        self.own::<C>().map_or(Changes::new(u32::MAX, None), |(_, changes)| changes)
    }

    /// The same for a component of another entity. It also signals when the entity is another one than before.
    #[track_caller]
    pub fn changes_of<C: Component>(&self, entity: impl Into<Option<Entity>>) -> Changes {
        let entity = entity.into();
        let found = entity.and_then(|entity| self.of::<C>(entity));
        found.map_or(Changes::new(entity.map_or(u32::MAX, Entity::index_u32), None), |(_, changes)| changes)
    }

    /// The same for the entity that the agent's component `L` links to, as in `changes_via::<ChildOf, Orders>(ChildOf::parent)`.
    #[track_caller]
    pub fn changes_via<L: Component, C: Component>(&self, link: impl FnOnce(&L) -> Entity) -> Changes {
        self.changes_of::<C>(self.get().map(link))
    }

    /// The same for a resource.
    pub fn resource_changes<R: Resource>(&self) -> Changes {
        Changes::new(0, self.shared::<R>().map(|resource| resource.last_changed()))
    }

    #[inline]
    fn own<C: Component>(&self) -> Option<(&C, Changes)> {
        self.note(Reads::own::<C>);
        let (component, tick, writes) = match O::find(&self.own, 0) {
            Some((component, tick, position)) => (component, tick, self.writes[position % COUNTERS]),
            None => self.around.get::<C>(self.entity).map(|found| (found.into_inner(), found.last_changed(), 0))?,
        };
        // No entity has an index this high.
        Some((component, Changes::new(!u32::from(writes), Some(tick))))
    }

    #[track_caller]
    fn of<C: Component>(&self, entity: Entity) -> Option<(&C, Changes)> {
        if entity == self.entity {
            return self.own();
        }
        let found = self.around.get::<C>(entity);
        let tick = found.map(|found| found.last_changed());
        self.note(|reads| reads.other::<C>(self.entity, entity, tick));
        Some((found?.into_inner(), Changes::new(entity.index_u32(), tick)))
    }

    fn shared<R: Resource>(&self) -> Option<Ref<'_, R>> {
        let found = self.around.resource::<R>();
        self.note(|reads| reads.resource::<R>(found.map(|found| found.last_changed())));
        found
    }

    #[inline]
    fn note(&self, read: impl FnOnce(&mut Reads)) {
        /// Out of line, so that reading a listed component is no more than a load.
        #[cold]
        #[inline(never)]
        fn record(reads: &RefCell<Reads>, read: impl FnOnce(&mut Reads)) {
            read(&mut reads.borrow_mut());
        }
        if let Some(reads) = self.reads {
            record(reads, read);
        }
    }
}

/// Bevy's change detection as a signal, from [`Agent::changes`] and its like.
#[derive(Clone, Copy, Debug)]
pub struct Changes(Stamp);

impl Changes {
    /// `source` tells apart those that changed in the same tick. Ticks start at one.
    #[inline]
    fn new(source: u32, changed: Option<Tick>) -> Self {
        Self(Stamp::new(u64::from(source) << u32::BITS | u64::from(changed.map_or(0, Tick::get))))
    }
}

impl Observable for Changes {
    #[inline]
    fn stamp(&self) -> Stamp {
        self.0
    }

    #[inline]
    fn needs_polling(&self) -> bool {
        false
    }

    #[inline]
    fn is_tracked(&self) -> bool {
        true
    }
}
