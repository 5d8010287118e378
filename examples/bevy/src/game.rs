//! The app. It has no window, and each frame takes a tenth of a second.

use crate::miner::Miner;
use crate::raider::Raider;
use crate::world::{Health, Hit, InSquad, Ore, Position, Prey, SHELTER, Squad, calm_down, take_hit, walk};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bt_bevy::prelude::*;

pub const FRAME: Duration = Duration::from_millis(100);

pub struct Game(pub App);

impl Game {
    pub fn new(viewer: Option<&Viewer>) -> Self {
        let mut app = App::new();
        app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.init_resource::<Ore>().add_observer(take_hit).add_systems(Update, calm_down.before(BehaviorSystems::Tick));

        // ANCHOR: plugins
        let (mut miners, mut raiders) = (Miner::plugin().on_event::<Hit>(), Raider::plugin());
        if let Some(viewer) = viewer {
            (miners, raiders) = (miners.show_in(viewer), raiders.show_in(viewer));
        }
        app.add_plugins((BehaviorPlugin::default(), miners, raiders));
        app.add_systems(Update, walk.in_set(BehaviorSystems::Jobs));
        // ANCHOR_END: plugins
        Self(app)
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn spawn_squad(&mut self, rock: i32, size: usize) -> Vec<Entity> {
        let squad = self.world().spawn(Squad { rock, alarm: None }).id();
        let spawn = |number| {
            let name = Name::new(format!("miner {number} at rock {rock}"));
            self.world().spawn((Behavior::new(Miner::new()), name, InSquad(squad), Position(SHELTER), Health(3))).id()
        };
        (1..=size).map(spawn).collect()
    }

    pub fn spawn_raider(&mut self, at: i32) -> Entity {
        self.world().spawn((Behavior::new(Raider::new()), Name::new("raider"), Position(at), Prey::default())).id()
    }

    pub fn play(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.0.update());
    }

    // ANCHOR: pause
    pub fn toggle_pause(&mut self) {
        self.world().resource_mut::<Time<Virtual>>().toggle();
    }
    // ANCHOR_END: pause

    pub fn count<C: Component>(&mut self) -> usize {
        let world = self.world();
        world.query::<&C>().iter(world).count()
    }
}
