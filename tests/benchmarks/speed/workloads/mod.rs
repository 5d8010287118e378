//! The workloads, and the ways of driving one agent or a crowd that they share.

mod control;
mod deep;
mod features;
mod files;
#[cfg(feature = "generated")]
mod generated;
mod npc;
mod pairs;
mod real;
mod scripts;
mod sentry;
mod villagers;
mod wide;

use crate::measure::{Contender, Workload};
use bt_runtime::prelude::*;
use std::hint::black_box;
use std::sync::LazyLock;

pub fn all() -> Vec<Workload> {
    let by_hand = [npc::workloads, deep::workloads, wide::workloads, sentry::workloads, features::workloads];
    let others = [
        pairs::workloads,
        control::workloads,
        files::workloads,
        scripts::workloads,
        real::workloads,
        villagers::workloads,
        #[cfg(feature = "generated")]
        generated::workloads,
    ];
    by_hand.into_iter().chain(others).flat_map(|workloads| workloads()).collect()
}

/// A context that the benchmark can stir, and whose leaves sign a checksum.
pub trait World: Default + 'static {
    /// Takes five bits of input.
    fn sense(&mut self, inputs: u8);
    fn checksum(&self) -> u64;
}

/// The plainest of worlds.
#[derive(Default, Fields)]
struct Desk {
    inputs: u8,
    checksum: u64,
}

impl World for Desk {
    fn sense(&mut self, inputs: u8) {
        self.inputs = inputs;
    }

    fn checksum(&self) -> u64 {
        self.checksum
    }
}

#[inline]
pub fn sign(checksum: &mut u64, leaf: u8) {
    *checksum = checksum.rotate_left(5) ^ u64::from(leaf);
}

const TICKS: usize = 20_480;
const CHANGES_ONE_IN: u32 = 20;
const FRAME: Duration = Duration::from_millis(10);

/// Each bit is set one time in four.
fn draw_inputs(random: &mut fastrand::Rng) -> u8 {
    random.u8(..) & random.u8(..) & 0b1_1111
}

/// One agent's inputs, too many for a branch predictor to learn.
static INPUTS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (mut random, mut inputs) = (fastrand::Rng::with_seed(1), 0);
    let next = |_| {
        if random.u32(..CHANGES_ONE_IN) == 0 {
            inputs = draw_inputs(&mut random);
        }
        inputs
    };
    (0..TICKS * 50).map(next).collect()
});

fn alone(name: &str, contenders: impl Fn() -> Vec<Contender> + 'static) -> Workload {
    Workload { name: name.to_owned(), ticks: TICKS, rounds: 101, contenders: Box::new(contenders) }
}

fn agent<A: 'static, W: World>(
    name: &'static str,
    agent: A,
    tick: impl Fn(&mut A, &mut W, Time) + 'static,
) -> Contender {
    agent_in(name, agent, W::default(), tick)
}

/// One agent. Its state and context are in memory between ticks, as they are in a program.
fn agent_in<A: 'static, W: World>(
    name: &'static str,
    mut agent: A,
    mut world: W,
    tick: impl Fn(&mut A, &mut W, Time) + 'static,
) -> Contender {
    let (mut now, mut inputs) = (Time::ZERO, INPUTS.chunks(TICKS).cycle());
    Contender::new(name, move |watch| {
        let inputs = inputs.next().expect("a cycle has no end");
        watch.time(|| {
            let start = now.as_nanos();
            for (frame, &inputs) in (0..).zip(inputs) {
                world.sense(inputs);
                tick(
                    black_box(&mut agent),
                    black_box(&mut world),
                    Time::from_nanos(start + frame * FRAME.as_nanos() as u64),
                );
            }
        });
        now += FRAME * TICKS as u32;
        world.checksum()
    })
}

fn ticked<T: Tree<W> + 'static, W: World>(name: &'static str, tree: T) -> Contender {
    agent(name, tree, |tree, world, now| drop(tree.tick(world, now)))
}

/// A tree through `tick` and through `dyn Tree`.
fn ours<T: Tree<W> + Default + 'static, W: World>() -> [Contender; 2] {
    [ticked("tick", T::default()), boxed::<T, W>("dyn Tree")]
}

fn boxed<T: Tree<W> + Default + 'static, W: World>(name: &'static str) -> Contender {
    ticked(name, Box::new(T::default()) as Box<dyn Tree<W>>)
}

/// A tree that has no hand-written twin, through each interface.
fn interfaces<T: Tree<W> + 'static, W: World>(name: &str, new: fn() -> T) -> [Workload; 2] {
    let boxed = move || Box::new(new()) as Box<dyn Tree<W>>;
    let crowd = Crowd { agents: 10_000, in_step: false }.workload(name, move |crowd| crowd.ours(new).into());
    [alone(name, move || vec![ticked("tick", new()), ticked("dyn Tree", boxed())]), Workload { rounds: 21, ..crowd }]
}

#[derive(Clone, Copy)]
struct Crowd {
    agents: usize,
    in_step: bool,
}

impl Crowd {
    fn frames(self) -> usize {
        100_000_usize.div_ceil(self.agents)
    }

    fn workload(self, name: &str, contenders: impl Fn(Self) -> Vec<Contender> + 'static) -> Workload {
        let name = format!("{name} x {}{}", self.agents, if self.in_step { " in step" } else { "" });
        let rounds = if self.agents > 100_000 { 15 } else { 61 };
        Workload { name, ticks: self.agents * self.frames(), rounds, contenders: Box::new(move || contenders(self)) }
    }

    /// Inputs change between frames, off the clock. The first sample follows some frames of warming up.
    fn of<A: 'static, W: World>(
        self,
        name: &'static str,
        new: fn() -> A,
        tick_all: impl Fn(&mut [A], &mut [W], Time) + 'static,
    ) -> Contender {
        let (mut agents, mut worlds, mut now) = (Vec::new(), Vec::<W>::new(), Time::ZERO);
        let mut random = fastrand::Rng::with_seed(2);
        let mut stir = move |worlds: &mut [W], one_in: u32| {
            for group in worlds.chunks_mut(if self.in_step { self.agents } else { 1 }) {
                if random.u32(..one_in) == 0 {
                    let inputs = draw_inputs(&mut random);
                    group.iter_mut().for_each(|world| world.sense(inputs));
                }
            }
        };
        Contender::new(name, move |watch| {
            if agents.is_empty() {
                agents.resize_with(self.agents, new);
                worlds.resize_with(self.agents, W::default);
                for _ in 0..12 {
                    stir(&mut worlds, 4);
                    tick_all(&mut agents, &mut worlds, now);
                    now += FRAME;
                }
            }
            for _ in 0..self.frames() {
                stir(&mut worlds, CHANGES_ONE_IN);
                watch.time(|| tick_all(&mut agents, &mut worlds, now));
                now += FRAME;
            }
            worlds.iter().fold(0, |all, world| all.wrapping_mul(31).wrapping_add(world.checksum()))
        })
    }

    fn looped<A: 'static, W: World>(
        self,
        name: &'static str,
        new: fn() -> A,
        tick: impl Fn(&mut A, &mut W, Time) + 'static,
    ) -> Contender {
        self.of(name, new, move |agents, worlds, now| {
            agents.iter_mut().zip(worlds).for_each(|(agent, world)| tick(agent, world, now))
        })
    }

    /// A tree through a loop over `tick` and through `tick_all`.
    fn ours<T: Tree<W> + 'static, W: World>(self, new: fn() -> T) -> [Contender; 2] {
        [self.looped("tick", new, |tree: &mut T, world, now| drop(tree.tick(world, now))), self.all("tick_all", new)]
    }

    fn all<T: Tree<W> + 'static, W: World>(self, name: &'static str, new: fn() -> T) -> Contender {
        self.of(name, new, |trees, worlds, now| T::tick_all(trees, worlds, now, |_, _| ()))
    }
}

/// Ticks a bonsai-bt tree, and starts it again if it has ended.
fn tick_bonsai<A: Clone, W>(
    tree: &mut bonsai_bt::BT<A, ()>,
    world: &mut W,
    act: impl Fn(&A, &mut W) -> bonsai_bt::Status,
) -> bonsai_bt::Status {
    let event: bonsai_bt::Event = bonsai_bt::UpdateArgs { dt: 0.01 }.into();
    let (status, _) = tree.tick(&event, &mut |call, ()| (act(call.action, world), call.dt)).expect("it has been reset");
    if status != bonsai_bt::Status::Running {
        tree.reset_bt();
    }
    status
}
