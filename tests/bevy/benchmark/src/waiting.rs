//! Agents that rest for seconds between chores. Under 1% are due in a frame.

use crate::village::{Body, Contender, Contenders, Cx, Danger, FRAME, body, flee, in_danger, spans, village};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::Time;
use bt_bevy::prelude::*;

const SPANS: std::ops::Range<u16> = 1_200..4_800;

#[action]
fn do_chore(cx: &mut Cx) {
    cx.get_mut::<Body>().work += 1;
}

bt! {
    tree Villager(cx: Cx<'_>) {
        selector {
            guard(in_danger, observer_abort = lower_priority) { flee }
            forever { do_chore; wait(Duration::from_millis(body(cx).span.into())) }
        }
    }
}

#[derive(Component, Default)]
struct RestsUntil(u64);

#[inline(always)]
fn live((mut until, mut body, mut danger): (Mut<RestsUntil>, Mut<Body>, Mut<Danger>), now: u64) {
    if danger.0 {
        (danger.0, until.0) = (false, 0);
    } else if now >= until.0 {
        body.work += 1;
        until.0 = now + u64::from(body.span);
    }
}

type Villagers<'w, 's> = Query<'w, 's, (&'static mut RestsUntil, &'static mut Body, &'static mut Danger)>;

fn by_hand(mut villagers: Villagers, time: Res<Time>) {
    let now = time.elapsed().as_millis() as u64;
    for villager in &mut villagers {
        live(villager, now);
    }
}

fn in_parallel(mut villagers: Villagers, time: Res<Time>) {
    let now = time.elapsed().as_millis() as u64;
    villagers.par_iter_mut().for_each(
        #[inline(always)]
        |villager| live(villager, now),
    );
}

pub fn contenders(agents: usize) -> Contenders {
    let rests = || spans(agents, SPANS);
    vec![
        ("hand-written", village::<RestsUntil>(rests(), |app| app.add_systems(Update, by_hand))),
        ("hand-written, par_iter", village::<RestsUntil>(rests(), |app| app.add_systems(Update, in_parallel))),
        ("tree", trees(agents)),
    ]
}

fn trees(agents: usize) -> Box<dyn Contender> {
    village::<Behavior<Villager>>(spans(agents, SPANS), |app| {
        app.add_plugins((BehaviorPlugin::default(), Villager::plugin()))
    })
}

pub fn rivals(agents: usize) -> Contenders {
    vec![
        ("tree", trees(agents)),
        (
            "bevy_behave",
            Box::new(behave::Village::resting(
                FRAME,
                spans(agents, SPANS).map(|rest| Duration::from_millis(rest.into())),
            )),
        ),
    ]
}
