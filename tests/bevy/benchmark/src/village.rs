//! What the contenders share.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bt_bevy::prelude::*;

pub const FRAME: Duration = Duration::from_millis(16);
/// The share of agents that danger reaches in a frame.
const ALARMED_ONE_IN: usize = 5_000;

#[derive(Component)]
pub struct Body {
    /// The milliseconds of each rest, or the steps of each walk.
    pub span: u16,
    pub work: u32,
}

#[derive(Component)]
pub struct Danger(pub bool);

pub type Cx<'a> = Agent<'a, (&'static mut Body, &'static mut Danger)>;

#[action]
pub fn flee(cx: &mut Cx) {
    cx.get_mut::<Danger>().0 = false;
}

#[condition(observe = [changes::<Danger>()])]
pub fn in_danger(cx: &Cx) -> bool {
    cx.get::<Danger>().is_some_and(|danger| danger.0)
}

pub fn body<'a>(cx: &'a Cx) -> &'a Body {
    cx.get().expect("the context lists it")
}

pub fn spans(agents: usize, range: std::ops::Range<u16>) -> impl Iterator<Item = u16> {
    let mut random = fastrand::Rng::with_seed(3);
    (0..agents).map(move |_| random.u16(range.clone()))
}

pub trait Contender {
    fn play_frame(&mut self);
    fn work(&mut self) -> u64;
    /// Whether that share of the baseline's work is right.
    fn accepts(&self, work: f64) -> bool;
}

/// The first is the baseline.
pub type Contenders = Vec<(&'static str, Box<dyn Contender>)>;

struct Village {
    app: App,
    agents: Vec<Entity>,
    random: fastrand::Rng,
}

pub fn village<Mind: Bundle + Default>(
    spans: impl Iterator<Item = u16>,
    set_up: fn(&mut App) -> &mut App,
) -> Box<dyn Contender> {
    let mut app = App::new();
    set_up(app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME)));
    let agents = spans.map(|span| app.world_mut().spawn((Mind::default(), Body { span, work: 0 }, Danger(false))).id());
    let agents = agents.collect();
    Box::new(Village { app, agents, random: fastrand::Rng::with_seed(4) })
}

impl Contender for Village {
    fn play_frame(&mut self) {
        for _ in 0..self.agents.len() / ALARMED_ONE_IN {
            let agent = self.agents[self.random.usize(..self.agents.len())];
            self.app.world_mut().get_mut::<Danger>(agent).expect("no agent leaves").0 = true;
        }
        self.app.update();
    }

    fn work(&mut self) -> u64 {
        let world = self.app.world_mut();
        world.query::<&Body>().iter(world).map(|body| u64::from(body.work)).sum()
    }

    fn accepts(&self, work: f64) -> bool {
        work == 1.0
    }
}

impl Contender for behave::Village {
    fn play_frame(&mut self) {
        self.play_frame();
    }

    fn work(&mut self) -> u64 {
        self.work()
    }

    /// It takes a frame or two to go from one node to the next.
    fn accepts(&self, work: f64) -> bool {
        (0.9..=1.0).contains(&work)
    }
}
