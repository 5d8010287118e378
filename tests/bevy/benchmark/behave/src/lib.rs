//! The benchmark's agents in bevy_behave. They have no guard against danger, which only saves them work.

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_behave::prelude::*;
use std::time::Duration;

#[derive(Component)]
struct Work(u32);

#[derive(Clone)]
struct Chore;

#[derive(Component, Clone)]
struct Walk(u16);

fn do_chore(on: On<BehaveTrigger<Chore>>, mut agents: Query<&mut Work>, mut commands: Commands) {
    agents.get_mut(on.ctx().target_entity()).expect("no agent leaves").0 += 1;
    commands.trigger(on.ctx().success());
}

fn walk(mut tasks: Query<(&mut Walk, &BehaveCtx)>, mut agents: Query<&mut Work>, mut commands: Commands) {
    for (mut walk, task) in tasks.iter_mut().filter(|(walk, _)| walk.0 > 0) {
        agents.get_mut(task.target_entity()).expect("no agent leaves").0 += 1;
        walk.0 -= 1;
        if walk.0 == 0 {
            commands.trigger(task.success());
        }
    }
}

pub struct Village(App);

impl Village {
    pub fn resting(frame: Duration, rests: impl Iterator<Item = Duration>) -> Self {
        let tree = |rest: Duration| {
            behave! { Behave::Forever => { Behave::Sequence => { Behave::trigger(Chore), Behave::Wait(rest.as_secs_f32()) } } }
        };
        Self::new(frame, rests.map(tree))
    }

    pub fn walking(frame: Duration, legs: impl Iterator<Item = u16>) -> Self {
        Self::new(frame, legs.map(|steps| behave! { Behave::Forever => { Behave::spawn(Walk(steps)) } }))
    }

    fn new(frame: Duration, trees: impl Iterator<Item = Tree<Behave>>) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, BehavePlugin::new(Update)))
            .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
            .add_systems(Update, walk.after(BehaveSet))
            .add_observer(do_chore);
        trees.for_each(|tree| _ = app.world_mut().spawn((Work(0), children![BehaveTree::new(tree)])));
        Self(app)
    }

    pub fn play_frame(&mut self) {
        self.0.update();
    }

    pub fn work(&mut self) -> u64 {
        let world = self.0.world_mut();
        world.query::<&Work>().iter(world).map(|work| u64::from(work.0)).sum()
    }
}
