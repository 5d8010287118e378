//! Bevy's messages and entity events, as a tree's events.

use crate::{Behavior, BehaviorSystems, Own, TreePlugin};
use bevy_app::App;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use core::marker::PhantomData;

/// The events that an agent's tree of the kind `T` hears in its next tick. Save it with the [`Behavior`].
#[derive(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Inbox<T, Event> {
    pub(crate) events: Vec<Event>,
    #[cfg_attr(feature = "serde", serde(skip))]
    tree: PhantomData<fn() -> T>,
}

impl<T, Event> Default for Inbox<T, Event> {
    fn default() -> Self {
        Self { events: Vec::new(), tree: PhantomData }
    }
}

impl<T, Event: Clone> Clone for Inbox<T, Event> {
    fn clone(&self) -> Self {
        Self { events: self.events.clone(), tree: PhantomData }
    }
}

impl<T, Event: MapEntities> MapEntities for Inbox<T, Event> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.events.map_entities(mapper);
    }
}

type Listeners<'w, 's, T, Event> = Query<'w, 's, (&'static Behavior<T>, &'static mut Inbox<T, Event>)>;

/// An agent hears its events in its next tick, in the order of their arrival. Running actions are still called only once.
/// One that is disabled or stopping hears none.
impl<T: Send + Sync + 'static, O: Own, Value, Event: Send + Sync + 'static> TreePlugin<T, O, Value, Event> {
    /// Hands each such entity event to the tree of its target.
    pub fn on_event<E: EntityEvent + Clone + Into<Event>>(self) -> Self {
        self.adding(|app, _| {
            give_inboxes::<T, Event>(app).add_observer(|on: On<E>, mut agents: Listeners<T, Event>| {
                agents.get_mut(on.event_target()).into_iter().for_each(|agent| post(agent, on.event()));
            });
        })
    }

    /// Hands each such message to all trees of this kind.
    pub fn on_message<M: Message + Clone + Into<Event>>(self) -> Self {
        self.reading(|message: &M, agents| agents.iter_mut().for_each(|agent| post(agent, message)))
    }

    /// Hands each such message to the tree of the entity that `target` names.
    pub fn on_message_to<M: Message + Clone + Into<Event>>(self, target: fn(&M) -> Entity) -> Self {
        self.reading(move |message: &M, agents| {
            agents.get_mut(target(message)).into_iter().for_each(|agent| post(agent, message));
        })
    }

    fn reading<M: Message>(
        self,
        deliver: impl Fn(&M, &mut Listeners<T, Event>) + Copy + Send + Sync + 'static,
    ) -> Self {
        self.adding(move |app, schedule| {
            let read = move |mut messages: MessageReader<M>, mut agents: Listeners<T, Event>| {
                messages.read().for_each(|message| deliver(message, &mut agents));
            };
            give_inboxes::<T, Event>(app)
                .add_message::<M>()
                .add_systems(schedule, read.in_set(BehaviorSystems::Messages));
        })
    }
}

fn give_inboxes<T: Send + Sync + 'static, Event: Send + Sync + 'static>(app: &mut App) -> &mut App {
    use bevy_ecs::component::RequiredComponentsError::DuplicateRegistration;
    match app.try_register_required_components::<Behavior<T>, Inbox<T, Event>>() {
        Ok(()) | Err(DuplicateRegistration(..)) => app,
        Err(_) => panic!("add `{}::plugin()` before an agent has that tree", core::any::type_name::<T>()),
    }
}

fn post<T: Send + Sync + 'static, Event: Send + Sync + 'static>(
    (behavior, mut inbox): (&Behavior<T>, Mut<Inbox<T, Event>>),
    event: &(impl Clone + Into<Event>),
) {
    if !behavior.is_stopping() {
        inbox.events.push(event.clone().into());
        behavior.wake();
    }
}
