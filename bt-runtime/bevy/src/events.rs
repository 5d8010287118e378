//! Bevy's messages and entity events, as a tree's events.

use crate::{Behavior, BehaviorSystems, Own, TreePlugin};
use bevy_ecs::prelude::*;

/// An agent hears its events in its next tick, in the order of their arrival. Running actions are still called only once.
/// One that is disabled or stopping hears none.
impl<T: Send + Sync + 'static, O: Own, Value, Event: Send + Sync + 'static> TreePlugin<T, O, Value, Event> {
    /// Hands each such entity event to the tree of its target.
    pub fn on_event<E: EntityEvent + Clone + Into<Event>>(self) -> Self {
        self.adding(|app, _| {
            app.add_observer(|on: On<E>, mut agents: Query<&mut Behavior<T>>| {
                agents.get_mut(on.event_target()).into_iter().for_each(|agent| post::<_, Event>(agent, on.event()));
            });
        })
    }

    /// Hands each such message to all trees of this kind.
    pub fn on_message<M: Message + Clone + Into<Event>>(self) -> Self {
        self.reading(|message: &M, agents| agents.iter_mut().for_each(|agent| post::<_, Event>(agent, message)))
    }

    /// Hands each such message to the tree of the entity that `target` names.
    pub fn on_message_to<M: Message + Clone + Into<Event>>(self, target: fn(&M) -> Entity) -> Self {
        self.reading(move |message: &M, agents| {
            agents.get_mut(target(message)).into_iter().for_each(|agent| post::<_, Event>(agent, message));
        })
    }

    fn reading<M: Message>(
        self,
        deliver: impl Fn(&M, &mut Query<&mut Behavior<T>>) + Copy + Send + Sync + 'static,
    ) -> Self {
        self.adding(move |app, schedule| {
            let read = move |mut messages: MessageReader<M>, mut agents: Query<&mut Behavior<T>>| {
                messages.read().for_each(|message| deliver(message, &mut agents));
            };
            app.add_message::<M>().add_systems(schedule, read.in_set(BehaviorSystems::Messages));
        })
    }
}

fn post<T: Send + Sync + 'static, Event: Send + Sync + 'static>(
    mut agent: Mut<Behavior<T>>,
    event: &(impl Clone + Into<Event>),
) {
    if !agent.is_stopping() {
        agent.mail.push(Box::<Event>::new(event.clone().into()));
        agent.wake();
    }
}
