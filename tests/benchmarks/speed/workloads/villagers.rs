//! `Crowd`: villagers who mostly wait, beside a hand-written loop, and who never do, beside a loop over `tick`.

use crate::measure::{Contender, Workload};
use bt_runtime::prelude::*;

const FRAME: Duration = Duration::from_millis(16);
/// The share of villagers that danger reaches in a frame. With their rests, 0.7% are then due.
const ALARMED_ONE_IN: usize = 5_000;

struct Body<Danger> {
    danger: Danger,
    rest_millis: u16,
    checksum: u32,
}

impl<Danger> Body<Danger> {
    #[inline]
    fn sign(&mut self, leaf: u32, now: Time) {
        self.checksum = self.checksum.rotate_left(5) ^ leaf ^ now.as_nanos() as u32;
    }

    #[inline]
    fn rest(&self) -> Duration {
        Duration::from_millis(self.rest_millis.into())
    }
}

type Listener = Body<Key<bool>>;

#[condition(observe = [danger])]
fn in_danger(body: &Listener) -> bool {
    *body.danger
}

#[action]
fn flee(body: &mut Listener, #[now] now: Time, #[state] steps: &mut u8) -> Status {
    body.sign(1, now);
    *steps += 1;
    body.danger.set(*steps < 3);
    if *body.danger { Status::Running } else { Status::Success }
}

#[action]
fn do_chore(body: &mut Listener, #[now] now: Time) {
    body.sign(2, now);
}

#[action]
fn walk(body: &mut Listener, leaf: u32, #[now] now: Time, #[state] steps: &mut u16) -> Status {
    body.sign(leaf, now);
    *steps += 1;
    if *steps > body.rest_millis % 16 { Status::Success } else { Status::Running }
}

bt! {
    tree Villager(body: Listener) {
        selector {
            guard(in_danger, observer_abort = both) { flee }
            forever { do_chore; wait(body.rest()) }
        }
    }

    tree Courier(body: Listener) {
        selector {
            guard(in_danger, observer_abort = both) { flee }
            forever { walk(3); do_chore; walk(4) }
        }
    }
}

#[derive(Default)]
struct ByHand {
    rests_until: Time,
    steps: u8,
}

impl ByHand {
    #[inline]
    fn tick(&mut self, body: &mut Body<bool>, now: Time) {
        if body.danger {
            body.sign(1, now);
            *self = Self { rests_until: Time::ZERO, steps: (self.steps + 1) % 3 };
            body.danger = self.steps != 0;
        } else if now >= self.rests_until {
            body.sign(2, now);
            self.rests_until = now + body.rest();
        }
    }
}

/// A way to keep a village and tick it.
trait Village: 'static {
    fn alarm(&mut self, index: usize);
    fn tick(&mut self, now: Time);
    fn checksums(&self) -> impl Iterator<Item = u32>;
}

impl Village for Vec<(ByHand, Body<bool>)> {
    fn alarm(&mut self, index: usize) {
        self[index].1.danger = true;
    }

    fn tick(&mut self, now: Time) {
        self.iter_mut().for_each(|(machine, body)| machine.tick(body, now));
    }

    fn checksums(&self) -> impl Iterator<Item = u32> {
        self.iter().map(|(_, body)| body.checksum)
    }
}

impl<T: Tree<Listener> + 'static> Village for Vec<(T, Listener)> {
    fn alarm(&mut self, index: usize) {
        self[index].1.danger.set(true);
    }

    fn tick(&mut self, now: Time) {
        self.iter_mut().for_each(|(tree, body)| drop(tree.tick(body, now)));
    }

    fn checksums(&self) -> impl Iterator<Item = u32> {
        self.iter().map(|(_, body)| body.checksum)
    }
}

impl<T: Tree<Listener> + 'static> Village for (Crowd<T, Listener>, Vec<AgentId>) {
    fn alarm(&mut self, index: usize) {
        self.0.get_mut(self.1[index]).expect("nobody leaves").danger.set(true);
    }

    fn tick(&mut self, now: Time) {
        self.0.tick(now, |_, _| ());
    }

    fn checksums(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|(_, _, body)| body.checksum)
    }
}

fn agents<T: Default, Danger: Default>(count: usize) -> Vec<(T, Body<Danger>)> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut body = || Body { danger: Danger::default(), rest_millis: random.u16(1_200..4_800), checksum: 0 };
    (0..count).map(|_| (T::default(), body())).collect()
}

fn crowd<T: Tree<Listener> + Default + 'static>(count: usize) -> impl Village {
    let mut crowd = Crowd::<T, _>::new();
    let ids = agents(count).into_iter().map(|(tree, body)| crowd.insert(tree, body)).collect::<Vec<_>>();
    (crowd, ids)
}

#[derive(Clone, Copy)]
struct Run {
    agents: usize,
    /// Frames before the first sample, which put the agents out of step.
    warm_up: usize,
}

impl Run {
    fn frames(self) -> usize {
        (1_000_000 / self.agents).max(4)
    }

    fn workload(self, name: &str, contenders: impl Fn(Self) -> Vec<Contender> + 'static) -> Workload {
        let (name, ticks) = (format!("{name} x {}", self.agents), self.agents * self.frames());
        Workload { name, ticks, rounds: 41, contenders: Box::new(move || contenders(self)) }
    }

    /// Raising the alarms is on the clock, since that is where a crowd learns of them.
    fn of(self, name: &'static str, mut village: impl Village) -> Contender {
        let (mut random, mut now, mut warm_up) = (fastrand::Rng::with_seed(4), Time::ZERO, self.warm_up);
        Contender::new(name, move |watch| {
            let mut play = |frames: usize| {
                for _ in 0..frames {
                    (0..self.agents / ALARMED_ONE_IN).for_each(|_| village.alarm(random.usize(..self.agents)));
                    village.tick(now);
                    now += FRAME;
                }
            };
            play(std::mem::take(&mut warm_up));
            watch.time(|| play(self.frames()));
            village.checksums().fold(0, |all, checksum| all.wrapping_mul(31).wrapping_add(checksum.into()))
        })
    }
}

pub fn workloads() -> Vec<Workload> {
    let sizes = [10_000, 100_000, 1_000_000];
    let waiting = sizes.map(|agents| Run { agents, warm_up: 400 }).map(|run| {
        run.workload("villagers", |run| {
            vec![
                run.of("hand-written", agents::<ByHand, bool>(run.agents)),
                run.of("tick", agents::<Villager, Key<bool>>(run.agents)),
                run.of("Crowd", crowd::<Villager>(run.agents)),
            ]
        })
    });
    let busy = sizes.map(|agents| Run { agents, warm_up: 20 }).map(|run| {
        run.workload("couriers", |run| {
            vec![
                run.of("tick", agents::<Courier, Key<bool>>(run.agents)),
                run.of("Crowd", crowd::<Courier>(run.agents)),
            ]
        })
    });
    waiting.into_iter().chain(busy).collect()
}
