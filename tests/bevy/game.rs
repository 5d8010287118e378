//! An app whose frames take 100 ms, and agents that keep a diary.

pub use bevy_app::prelude::*;
pub use bevy_ecs::prelude::*;
pub use bevy_time::prelude::*;
pub use bt_bevy::prelude::*;

use bevy_app::Plugins;
use bevy_time::{TimePlugin, TimeUpdateStrategy};

#[derive(Component, Default)]
pub struct Diary(pub Vec<String>);

/// For what must be heard after an agent has gone.
#[derive(Resource, Default)]
pub struct News(pub Vec<&'static str>);

pub type Cx<'a> = Agent<'a, &'static mut Diary>;

#[action]
pub fn note(cx: &mut Cx, words: &str, #[now] now: TreeTime) {
    cx.get_mut::<Diary>().0.push(format!("{} {words}", now.as_millis()));
}

pub fn announce(cx: &mut Cx, words: &'static str) {
    cx.commands().queue(move |world: &mut World| world.resource_mut::<News>().0.push(words));
}

pub struct Game(pub App);

impl Game {
    pub fn new<M>(plugins: impl Plugins<M>) -> Self {
        Self::with(BehaviorPlugin::default(), plugins)
    }

    pub fn with<M>(behavior: BehaviorPlugin, plugins: impl Plugins<M>) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, behavior, plugins))
            .init_resource::<News>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        Self(app)
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world().entity_mut(entity)
    }

    pub fn spawn<T: Send + Sync + 'static>(&mut self, tree: T, more: impl Bundle) -> Entity {
        self.world().spawn((Behavior::new(tree), Diary::default(), more)).id()
    }

    pub fn play(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.0.update());
    }

    /// Plays, and counts the frames in which the agent's tree of this kind had a tick.
    pub fn ticks<T: Send + Sync + 'static>(&mut self, agent: Entity, frames: usize) -> usize {
        let mut has_tick = || {
            let before = self.entity(agent).get_ref::<Behavior<T>>().unwrap().last_changed();
            self.play(1);
            self.entity(agent).get_ref::<Behavior<T>>().unwrap().last_changed() != before
        };
        (0..frames).filter(|_| has_tick()).count()
    }

    /// What is new in an agent's diary.
    pub fn diary(&mut self, agent: Entity) -> String {
        std::mem::take(&mut self.world().get_mut::<Diary>(agent).unwrap().bypass_change_detection().0).join(", ")
    }

    pub fn news(&mut self) -> Vec<&'static str> {
        std::mem::take(&mut self.world().resource_mut::<News>().0)
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        let mut time = self.world().resource_mut::<Time<Virtual>>();
        if is_paused { time.pause() } else { time.unpause() }
    }
}
