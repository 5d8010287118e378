//! The plugin for one kind of tree.

use crate::plugin::{Kinds, Stage};
use crate::ticking::Ticking;
use crate::turn::Rules;
use crate::{Agent, Behavior, BehaviorSystems, Own, leaving};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;
use bt_runtime::{Outcome, Tree};
use core::any::type_name;

/// Any tree whose context is an [`Agent`], and that can be a component.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot run in Bevy",
    note = "its context must be an `Agent<'_>`, and all that it stores must be `Send + Sync`"
)]
pub trait AgentTree<O: Own, Value, Event>:
    for<'a> Tree<Agent<'a, O>, Value, Event> + Send + Sync + Sized + 'static
{
    /// The plugin that ticks each `Behavior<Self>`.
    fn plugin() -> TreePlugin<Self, O, Value, Event> {
        TreePlugin { rules: Rules::default(), additions: Vec::new() }
    }
}

impl<T, O: Own, Value, Event> AgentTree<O, Value, Event> for T where
    T: for<'a> Tree<Agent<'a, O>, Value, Event> + Send + Sync + 'static
{
}

type Addition = Box<dyn Fn(&mut App, InternedScheduleLabel) + Send + Sync>;

/// Ticks the trees of one kind, and halts them when they leave. [`AgentTree::plugin`] makes it.
#[must_use = "add it to the app"]
pub struct TreePlugin<T, O: Own, Value, Event> {
    pub(crate) rules: Rules<T, O, Value, Event>,
    additions: Vec<Addition>,
}

impl<T, O: Own, Value, Event> TreePlugin<T, O, Value, Event> {
    /// Calls `ended` whenever a run ends. With `agent.remove::<Behavior<T>>()` there, a tree runs only once.
    pub fn on_end(mut self, ended: fn(&mut Agent<'_, O>, Outcome<Value>)) -> Self {
        self.rules.ended = Some(ended);
        self
    }

    /// Sets how many agents must be due for their ticks to be shared among threads. The default is 1,024.
    ///
    /// Lower it if leaves are slow. With `usize::MAX`, agents' commands are always applied in the same order.
    pub fn parallel_from(mut self, agents: usize) -> Self {
        self.rules.parallel_from = agents;
        self
    }

    pub(crate) fn adding(mut self, addition: impl Fn(&mut App, InternedScheduleLabel) + Send + Sync + 'static) -> Self {
        self.additions.push(Box::new(addition));
        self
    }
}

impl<T: AgentTree<O, Value, Event>, O: Own, Value: 'static, Event: Send + Sync + 'static> Plugin
    for TreePlugin<T, O, Value, Event>
{
    fn build(&self, app: &mut App) {
        let behavior = app.world_mut().register_component::<Behavior<T>>();
        let Some(mut kinds) = app.world_mut().get_resource_mut::<Kinds>() else {
            panic!("add `BehaviorPlugin` before `{}::plugin()`", type_name::<T>())
        };
        kinds.behaviors.push(behavior);
        let (schedule, stage, rules) = (kinds.schedule, kinds.behaviors.len(), self.rules);

        // Made in the first frame, when every plugin has registered its disabling components.
        let tick = move |world: &mut World, mut ticking: Local<Option<Ticking<T, O, Value, Event>>>| {
            ticking.get_or_insert_with(|| Ticking::new(world, rules)).run(world);
        };
        app.add_systems(schedule, tick.in_set(BehaviorSystems::Tick).in_set(Stage(stage)).after(Stage(stage - 1)));
        leaving::observe(app.world_mut(), rules);
        self.additions.iter().for_each(|add| add(app, schedule));
    }
}
