//! The component that holds a tree.

use crate::agent::Writes;
use crate::alarm::Alarm;
use crate::plugin::Kinds;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bt_runtime::Time;
use core::any::type_name;
use core::fmt;
use core::task::Waker;

/// Gives an entity a tree of the kind `T`. An entity may have one of each kind.
///
/// When a run ends, the next tick starts another. The tree is halted when the component is removed, or another is inserted
/// in its place, or the entity is despawned. Assigning to it only drops the old tree, which calls no hooks.
#[derive(Component)]
#[require(Alarm<T>)]
#[component(on_insert = arrive::<T>)]
pub struct Behavior<T: Send + Sync + 'static> {
    pub(crate) tree: Held<T>,
    /// Made in its first tick, when its entity is known.
    pub(crate) waker: Option<Waker>,
    pub(crate) writes: Writes,
    pub(crate) last_tick: Option<Time>,
    pub(crate) stop: Stop,
}

pub(crate) enum Held<T> {
    Plain(T),
    /// `None` only while a tree is moved in or out.
    #[cfg(feature = "viewer")]
    Shown(Option<Box<crate::viewer::Shown<T>>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stop {
    NotAsked,
    Asked,
    UnderWay,
}

impl<T: Send + Sync + 'static> Behavior<T> {
    /// Holds a tree, which may have a run under way.
    pub fn new(tree: T) -> Self {
        let (waker, writes, last_tick) = Default::default();
        Self { tree: Held::Plain(tree), waker, writes, last_tick, stop: Stop::NotAsked }
    }

    /// The tree.
    pub fn tree(&self) -> &T {
        match &self.tree {
            Held::Plain(tree) => tree,
            #[cfg(feature = "viewer")]
            Held::Shown(shown) => shown.as_ref().expect("it is not being moved").tree(),
        }
    }

    /// Halts the tree in its next tick, lets its clean-up take as long as it needs, and then removes this component.
    pub fn stop(&mut self) {
        if self.stop == Stop::NotAsked {
            self.stop = Stop::Asked;
            self.wake();
        }
    }

    /// Whether it has been asked to stop.
    pub fn is_stopping(&self) -> bool {
        self.stop != Stop::NotAsked
    }

    /// One that has no waker yet has not had a tick, and so is awake.
    pub(crate) fn wake(&self) {
        self.waker.iter().for_each(Waker::wake_by_ref);
    }
}

fn arrive<T: Send + Sync + 'static>(mut world: DeferredWorld, context: HookContext) {
    if !world.get_resource::<Kinds>().is_some_and(|kinds| kinds.behaviors.contains(&context.component_id)) {
        log::warn!("{} is not ticked until the app has `{}::plugin()`", context.entity, type_name::<T>());
    }
    if let Some(mut alarm) = world.get_mut::<Alarm<T>>(context.entity) {
        *alarm = Alarm::AWAKE;
    }
    let is_leaving = world.entity(context.entity).contains::<crate::DespawnWhenStopped>();
    if let Some(mut behavior) = world.get_mut::<Behavior<T>>(context.entity) {
        // It may have come from another entity.
        behavior.waker = None;
        if is_leaving {
            behavior.stop();
        }
    }
}

impl<T: Send + Sync + 'static> Drop for Behavior<T> {
    /// One that is assigned in its place must not sleep on this one's alarm.
    fn drop(&mut self) {
        self.wake();
    }
}

impl<T: Default + Send + Sync + 'static> Default for Behavior<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Clone + Send + Sync + 'static> Clone for Behavior<T> {
    fn clone(&self) -> Self {
        Self::new(self.tree().clone())
    }
}

impl<T: fmt::Debug + Send + Sync + 'static> fmt::Debug for Behavior<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Behavior").field(self.tree()).finish()
    }
}
