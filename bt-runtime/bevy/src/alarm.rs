//! When an agent next needs a tick, and how others bring that forward.

use bevy_ecs::prelude::*;
use bt_runtime::Time;
use core::marker::PhantomData;
use core::task::Waker;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Wake;

/// A component apart from the tree, so that finding who is due reads four bytes for each agent.
///
/// Rounding keeps the order of times, so an agent may get a tick early, which changes nothing, but never late.
#[derive(Component)]
pub(crate) struct Alarm<T> {
    nanos: f32,
    tree: PhantomData<fn() -> T>,
}

impl<T> Alarm<T> {
    pub const AWAKE: Self = Self { nanos: 0.0, tree: PhantomData };

    #[inline]
    pub fn at(time: Time) -> Self {
        Self { nanos: time.as_nanos() as f32, tree: PhantomData }
    }

    #[inline]
    pub fn has_come(&self, now: &Self) -> bool {
        self.nanos <= now.nanos
    }
}

impl<T> Default for Alarm<T> {
    fn default() -> Self {
        Self::AWAKE
    }
}

/// The agents of one kind that were woken since its last tick, from any thread.
#[derive(Clone, Default)]
pub(crate) struct Woken(Arc<Mutex<Vec<Entity>>>);

impl Woken {
    pub fn list(&self) -> MutexGuard<'_, Vec<Entity>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cold]
    pub fn waker(&self, entity: Entity) -> Waker {
        Arc::new(Bell { woken: self.clone(), entity }).into()
    }
}

struct Bell {
    woken: Woken,
    entity: Entity,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.woken.list().push(self.entity);
    }
}
