//! Agents that take a step in every frame, on walks of about a second.

use crate::village::{Body, Contender, Contenders, Cx, Danger, FRAME, body, flee, in_danger, spans, village};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;

const SPANS: std::ops::Range<u16> = 30..90;

#[action]
fn walk(cx: &mut Cx, #[state] steps: &mut u16) -> Status {
    if *steps == body(cx).span {
        return Status::Success;
    }
    *steps += 1;
    cx.get_mut::<Body>().work += 1;
    Status::Running
}

struct Walk(u16);

fn do_walks(mut walkers: Query<(&mut Job<Walk>, &mut Body)>, mut commands: Commands) {
    walkers.iter_mut().for_each(|(mut walk, mut body)| {
        body.work += 1;
        walk.0 -= 1;
        if walk.0 == 0 {
            walk.succeed(&mut commands);
        }
    });
}

bt! {
    tree Courier(cx: Cx<'_>) {
        selector {
            guard(in_danger, observer_abort = lower_priority) { flee }
            forever { walk }
        }
    }

    tree Employer(cx: Cx<'_>) {
        selector {
            guard(in_danger, observer_abort = lower_priority) { flee }
            forever { perform(Walk(body(cx).span)) }
        }
    }
}

#[derive(Component, Default)]
struct Steps(u16);

#[inline(always)]
fn live((mut steps, mut body, mut danger): (Mut<Steps>, Mut<Body>, Mut<Danger>)) {
    if danger.0 {
        (danger.0, steps.0) = (false, 0);
    } else {
        steps.0 = if steps.0 == body.span { 1 } else { steps.0 + 1 };
        body.work += 1;
    }
}

type Couriers<'w, 's> = Query<'w, 's, (&'static mut Steps, &'static mut Body, &'static mut Danger)>;

fn by_hand(mut couriers: Couriers) {
    couriers.iter_mut().for_each(live);
}

fn in_parallel(mut couriers: Couriers) {
    couriers.par_iter_mut().for_each(live);
}

fn with_jobs(app: &mut App) -> &mut App {
    app.add_plugins((BehaviorPlugin::default(), Employer::plugin()))
        .add_systems(Update, do_walks.in_set(BehaviorSystems::Jobs))
}

pub fn contenders(agents: usize) -> Contenders {
    let walks = || spans(agents, SPANS);
    vec![
        ("hand-written", village::<Steps>(walks(), |app| app.add_systems(Update, by_hand))),
        ("hand-written, par_iter", village::<Steps>(walks(), |app| app.add_systems(Update, in_parallel))),
        ("tree", trees(agents)),
        ("tree, with jobs", village::<Behavior<Employer>>(walks(), with_jobs)),
    ]
}

fn trees(agents: usize) -> Box<dyn Contender> {
    village::<Behavior<Courier>>(spans(agents, SPANS), |app| {
        app.add_plugins((BehaviorPlugin::default(), Courier::plugin()))
    })
}

pub fn rivals(agents: usize) -> Contenders {
    vec![("tree", trees(agents)), ("bevy_behave", Box::new(behave::Village::walking(FRAME, spans(agents, SPANS))))]
}
