//! A tree as a game would have it: timers, a cooldown, a loop, and long leaves that do arithmetic.

use super::files::{bt_with_text, loaded, parse};
use super::{Crowd, World, agent, alone, ours, sign};
use crate::measure::Workload;
use bt_runtime::prelude::*;

#[derive(Default, Fields)]
struct Body {
    position: [f32; 2],
    inputs: u8,
    checksum: u64,
}

impl World for Body {
    fn sense(&mut self, inputs: u8) {
        self.inputs = inputs;
    }

    fn checksum(&self) -> u64 {
        self.checksum ^ u64::from(self.position[0].to_bits())
    }
}

const HOME: [f32; 2] = [0.0, 0.0];
const GATE: [f32; 2] = [9.0, 4.0];
const TOWER: [f32; 2] = [-3.0, 7.0];
const REST: Duration = Duration::from_millis(80);
const RELOAD: Duration = Duration::from_millis(60);

#[condition]
fn hurt(body: &Body) -> bool {
    body.inputs & 0b11 == 0b11
}

#[condition]
fn sees_enemy(body: &Body) -> bool {
    body.inputs & 0b100 != 0
}

#[action]
fn walk_to(body: &mut Body, goal: [f32; 2]) -> Status {
    let [x, y] = [goal[0] - body.position[0], goal[1] - body.position[1]];
    let distance = (x * x + y * y).sqrt();
    sign(&mut body.checksum, 1);
    if distance <= 1.0 {
        body.position = goal;
        return Status::Success;
    }
    body.position = [body.position[0] + x / distance, body.position[1] + y / distance];
    Status::Running
}

#[action]
fn aim(body: &mut Body, #[state] ticks: &mut u32) -> Status {
    sign(&mut body.checksum, 2);
    *ticks += 1;
    if *ticks == 4 { Status::Success } else { Status::Running }
}

#[action]
fn shoot(body: &mut Body) {
    sign(&mut body.checksum, 3);
}

bt_with_text! { TEXT:
    tree Sentry(body: Body) {
        selector {
            guard(hurt, observer_abort = both) { walk_to(HOME); wait(REST) }
            guard(sees_enemy, observer_abort = both) { aim; always_success { cooldown(RELOAD) { shoot } } }
            forever { walk_to(GATE); wait(REST); walk_to(TOWER) }
        }
    }
}

#[derive(Clone, Copy, Default)]
enum Doing {
    #[default]
    Nothing,
    Fleeing,
    Resting(Time),
    Aiming(u32),
    ToGate,
    Watching(Time),
    ToTower,
}

#[derive(Default)]
struct ByHand {
    doing: Doing,
    reloaded_at: Time,
}

impl ByHand {
    #[inline]
    fn tick(&mut self, body: &mut Body, now: Time) {
        use Doing::*;
        let arrives = |body: &mut Body, goal| walk_to(body, goal) == Status::Success;
        self.doing = if hurt(body) {
            match self.doing {
                Resting(until) if now < until => return,
                Resting(_) => Nothing,
                _ if arrives(body, HOME) => Resting(now + REST),
                _ => Fleeing,
            }
        } else if sees_enemy(body) {
            let mut ticks = if let Aiming(ticks) = self.doing { ticks } else { 0 };
            if aim(body, &mut ticks) == Status::Running {
                Aiming(ticks)
            } else {
                if now >= self.reloaded_at {
                    shoot(body);
                    self.reloaded_at = now + RELOAD;
                }
                Nothing
            }
        } else {
            match self.doing {
                Watching(until) if now < until => return,
                Watching(_) | ToTower if !arrives(body, TOWER) => ToTower,
                _ if arrives(body, GATE) => Watching(now + REST),
                _ => ToGate,
            }
        };
    }
}

fn file() -> TreeFile<Body> {
    let library = library!(Body: hurt, sees_enemy, walk_to, aim, shoot);
    parse(library, TEXT, &[("HOME", &HOME), ("GATE", &GATE), ("TOWER", &TOWER), ("REST", &REST), ("RELOAD", &RELOAD)])
}

pub fn workloads() -> Vec<Workload> {
    let by_hand = || agent("hand-written", ByHand::default(), |machine, body, now| machine.tick(body, now));
    let crowds = [2_500, 10_000, 100_000, 1_000_000].map(|agents| {
        Crowd { agents, in_step: false }.workload("sentry", |crowd| {
            let by_hand = crowd
                .looped("hand-written", ByHand::default, |machine: &mut ByHand, body, now| machine.tick(body, now));
            [by_hand].into_iter().chain(crowd.ours(Sentry::default)).collect()
        })
    });
    [alone("sentry", move || [by_hand()].into_iter().chain(ours::<Sentry, _>()).collect())]
        .into_iter()
        .chain(crowds)
        .chain([loaded::<Sentry, _>("sentry", file, &[])])
        .collect()
}
