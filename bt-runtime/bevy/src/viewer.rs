//! Shows named agents in the viewer.

use crate::behavior::Held;
use crate::{Agent, Behavior, Own, TreePlugin};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bt_runtime::trace::Traced;
use bt_runtime::{Tree, Viewer};

pub(crate) type Shown<T> = Traced<T, Viewer>;

/// Only a tree that is shown needs its tracing code compiled, so only `show_in` makes this.
pub(crate) type AsTree<T, O, Value, Event> =
    fn(&mut Shown<T>) -> &mut (dyn for<'a> Tree<Agent<'a, O>, Value, Event> + 'static);

impl<T: Send + Sync + 'static, O: Own, Value, Event> TreePlugin<T, O, Value, Event> {
    /// Shows each agent that has a `Name` in the viewer, under that name, for as long as it has it (feature `viewer`).
    pub fn show_in(mut self, viewer: &Viewer) -> Self
    where
        Traced<T, Viewer>: From<(T, Viewer)> + for<'a> Tree<Agent<'a, O>, Value, Event>,
    {
        self.rules.shown = Some(|shown| shown);
        let viewer = viewer.clone();
        self.adding(move |app, _| {
            let viewer = viewer.clone();
            app.add_observer(move |on: On<Insert<(Name, Behavior<T>)>>, mut world: DeferredWorld| {
                let tracer = world.get::<Name>(on.entity).map(|name| viewer.agent(name));
                if let (Some(tracer), Some(mut behavior)) = (tracer, world.get_mut::<Behavior<T>>(on.entity)) {
                    behavior.tree = Held::Shown(Some(Box::new((behavior.tree.take(), tracer).into())));
                    behavior.wake();
                }
            });
            app.add_observer(|on: On<Remove<Name>>, mut world: DeferredWorld| {
                world.get_mut::<Behavior<T>>(on.entity).iter_mut().for_each(|behavior| behavior.tree.hide());
            });
        })
    }
}

impl<T> Held<T> {
    pub(crate) fn hide(&mut self) {
        *self = Self::Plain(self.take());
    }

    fn take(&mut self) -> T {
        match core::mem::replace(self, Self::Shown(None)) {
            Self::Plain(tree) => tree,
            Self::Shown(shown) => shown.expect("it is not being moved").into_parts().0,
        }
    }
}
