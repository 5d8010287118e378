//! 25 nodes: five `both` guards over short sequences, and an idle sequence. Inputs change in 5% of ticks.

use super::files::{bt_with_text, lite_agent, loaded, parse};
use super::{Crowd, World, agent, alone, boxed, ours, sign, tick_bonsai};
use crate::measure::{Contender, Workload};
use bt_runtime::prelude::*;
use std::sync::LazyLock;

/// Each branch's leaves, as a name and a number of ticks.
const BRANCHES: [&[(u8, u8)]; 6] = [
    &[(1, 3), (2, 5)],
    &[(3, 4), (4, 2)],
    &[(5, 6), (6, 3)],
    &[(7, 2), (8, 4)],
    &[(9, 5), (10, 3)],
    &[(11, 4), (12, 6), (13, 3)],
];

pub trait Npc: World {
    fn senses(&self, bit: u8) -> bool;
    fn sign(&mut self, leaf: u8);
}

#[derive(Default, Fields)]
struct Polled {
    inputs: u8,
    checksum: u64,
    /// For bonsai-bt and bhv, whose leaves are not told of an abort.
    progress: u8,
    /// For behavior-tree-lite, whose sequences are not told either.
    place: (u8, u8),
}

#[derive(Default, Fields)]
struct Signalled {
    inputs: Key<u8>,
    checksum: u64,
}

impl World for Polled {
    fn sense(&mut self, inputs: u8) {
        self.inputs = inputs;
    }

    fn checksum(&self) -> u64 {
        self.checksum
    }
}

impl World for Signalled {
    fn sense(&mut self, inputs: u8) {
        self.inputs.set(inputs);
    }

    fn checksum(&self) -> u64 {
        self.checksum
    }
}

impl Npc for Polled {
    fn senses(&self, bit: u8) -> bool {
        self.inputs & (1 << bit) != 0
    }

    fn sign(&mut self, leaf: u8) {
        sign(&mut self.checksum, leaf);
    }
}

impl Npc for Signalled {
    fn senses(&self, bit: u8) -> bool {
        *self.inputs & (1 << bit) != 0
    }

    fn sign(&mut self, leaf: u8) {
        sign(&mut self.checksum, leaf);
    }
}

#[condition]
fn polls(npc: &Polled, bit: u8) -> bool {
    npc.senses(bit)
}

#[condition(observe = [inputs])]
fn hears(npc: &Signalled, bit: u8) -> bool {
    npc.senses(bit)
}

#[action]
fn work(npc: &mut impl Npc, leaf: u8, ticks: u8, #[state] progress: &mut u8) -> Status {
    npc.sign(leaf);
    *progress += 1;
    if *progress == ticks { Status::Success } else { Status::Running }
}

macro_rules! npc {
    ($name:ident, $context:ty, $senses:ident, $text:ident) => {
        bt_with_text! { $text:
            tree $name(npc: $context) {
                selector {
                    guard($senses(0), observer_abort = both) { work(1, 3); work(2, 5) }
                    guard($senses(1), observer_abort = both) { work(3, 4); work(4, 2) }
                    guard($senses(2), observer_abort = both) { work(5, 6); work(6, 3) }
                    guard($senses(3), observer_abort = both) { work(7, 2); work(8, 4) }
                    guard($senses(4), observer_abort = both) { work(9, 5); work(10, 3) }
                    sequence { work(11, 4); work(12, 6); work(13, 3) }
                }
            }
        }
    };
}

npc!(Inline, Polled, polls, INLINE);
npc!(Listening, Signalled, hears, LISTENING);

const _: () = assert!(size_of::<Inline>() <= 4, "the polled tree's state must fit in four bytes");

bt_with_text! { SPLIT:
    tree Split(npc: Polled) { selector { Flee; Fight; Chase; Eat; Rest; Idle } }
    tree Flee(npc: Polled) { guard(polls(0), observer_abort = both) { work(1, 3); work(2, 5) } }
    tree Fight(npc: Polled) { guard(polls(1), observer_abort = both) { work(3, 4); work(4, 2) } }
    tree Chase(npc: Polled) { guard(polls(2), observer_abort = both) { work(5, 6); work(6, 3) } }
    tree Eat(npc: Polled) { guard(polls(3), observer_abort = both) { work(7, 2); work(8, 4) } }
    tree Rest(npc: Polled) { guard(polls(4), observer_abort = both) { work(9, 5); work(10, 3) } }
    tree Idle(npc: Polled) { work(11, 4); work(12, 6); work(13, 3) }
}

bt! { tree Called(npc: Polled) { Inline } }

fn most_urgent(npc: &impl Npc) -> u8 {
    (0..5).find(|&bit| npc.senses(bit)).unwrap_or(5)
}

#[derive(Default)]
struct ByHand {
    branch: u8,
    step: u8,
    progress: u8,
}

impl ByHand {
    #[inline]
    fn tick(&mut self, npc: &mut impl Npc, _: Time) {
        let branch = most_urgent(npc);
        if branch != self.branch {
            *self = Self { branch, step: 0, progress: 0 };
        }
        match branch {
            0 => self.sequence(npc, BRANCHES[0]),
            1 => self.sequence(npc, BRANCHES[1]),
            2 => self.sequence(npc, BRANCHES[2]),
            3 => self.sequence(npc, BRANCHES[3]),
            4 => self.sequence(npc, BRANCHES[4]),
            _ => self.sequence(npc, BRANCHES[5]),
        }
    }

    /// Unrolls to a test and a call for each leaf.
    #[inline(always)]
    fn sequence(&mut self, npc: &mut impl Npc, leaves: &[(u8, u8)]) {
        for (step, &(leaf, ticks)) in (0..).zip(leaves) {
            if self.step == step {
                if work(npc, leaf, ticks, &mut self.progress) == Status::Running {
                    return;
                }
                (self.step, self.progress) = (step + 1, 0);
            }
        }
        self.step = 0;
    }
}

/// Whether the leaf is done, for libraries that keep its progress in the context.
fn work_in_context(npc: &mut Polled, (leaf, ticks): (u8, u8)) -> bool {
    let mut progress = npc.progress;
    let is_done = work(npc, leaf, ticks, &mut progress) == Status::Success;
    npc.progress = if is_done { 0 } else { progress };
    is_done
}

/// bhv has no selector that aborts, so its users write one.
pub struct Priorities<W> {
    pub branches: Vec<[Box<dyn bhv::Bhv<Context = W>>; 2]>,
    pub running: usize,
    pub on_abort: fn(&mut W),
}

impl<W> bhv::Bhv for Priorities<W> {
    type Context = W;

    fn update(&mut self, world: &mut W) -> bhv::Status {
        let is_open = |[gate, _]: &mut [Box<dyn bhv::Bhv<Context = W>>; 2]| gate.update(world) == bhv::Status::Success;
        let Some(open) = self.branches.iter_mut().position(is_open) else { return bhv::Status::Failure };
        if open != self.running {
            self.branches[std::mem::replace(&mut self.running, open)][1].reset(bhv::Status::Failure);
            (self.on_abort)(world);
        }
        self.branches[open][1].update(world)
    }
}

fn with_bhv() -> Contender {
    let leaf = |&leaf: &(u8, u8)| -> Box<dyn bhv::Bhv<Context = Polled>> {
        Box::new(bhv::async_action(move |npc| {
            if work_in_context(npc, leaf) { bhv::Status::Success } else { bhv::Status::Running }
        }))
    };
    let branch = |(bit, leaves): (u8, &[(u8, u8)])| -> [Box<dyn bhv::Bhv<Context = Polled>>; 2] {
        [
            Box::new(bhv::cond(move |npc: &Polled| bit == 5 || npc.senses(bit))),
            Box::new(bhv::Seq::with_nodes(leaves.iter().map(leaf).collect())),
        ]
    };
    let tree = Priorities {
        branches: (0..).zip(BRANCHES).map(branch).collect(),
        running: 0,
        on_abort: |npc| npc.progress = 0,
    };
    agent("bhv", tree, |tree, npc, _| _ = bhv::Bhv::update(tree, npc))
}

fn with_bonsai() -> Contender {
    use bonsai_bt::Behavior::{Action, Race, Select, Sequence};
    use bonsai_bt::Status::{Failure, Running, Success};

    #[derive(Clone)]
    enum Call {
        Enter(u8),
        /// Runs while this branch is the most urgent.
        Hold(u8),
        Work((u8, u8)),
    }

    let branch = |(branch, leaves): (u8, &[(u8, u8)])| {
        let leaves = Sequence(leaves.iter().map(|&leaf| Action(Call::Work(leaf))).collect());
        Sequence(vec![Action(Call::Enter(branch)), Race(vec![Action(Call::Hold(branch)), leaves])])
    };
    let act = |call: &Call, npc: &mut Polled| match *call {
        Call::Enter(branch) if most_urgent(npc) == branch => {
            npc.progress = 0;
            Success
        }
        Call::Hold(branch) if most_urgent(npc) == branch => Running,
        Call::Enter(_) | Call::Hold(_) => Failure,
        Call::Work(leaf) if work_in_context(npc, leaf) => Success,
        Call::Work(_) => Running,
    };
    let tree = bonsai_bt::BT::new(Select((0..).zip(BRANCHES).map(branch).collect()), ());
    // It fails when an earlier branch has become urgent, and then starts again in the same tick.
    agent("bonsai-bt", tree, move |tree, npc, _| while tick_bonsai(tree, npc, act) == Failure {})
}

/// behavior-tree-lite tells no node of an abort, so its branches are reactive, and the context has their place.
fn with_lite() -> Contender {
    #[derive(Clone, Copy)]
    enum Leaf {
        Holds(u8),
        Work { step: u8, next: u8, leaf: (u8, u8) },
    }

    let (mut branches, mut leaves) = (String::new(), Vec::new());
    for (branch, work) in (0..).zip(BRANCHES) {
        let first = leaves.len();
        leaves.push(Leaf::Holds(branch));
        leaves.extend((0..).zip(work).map(|(step, &leaf)| Leaf::Work {
            step,
            next: (step + 1) % work.len() as u8,
            leaf,
        }));
        let names: String = (first..leaves.len()).map(|leaf| format!("Leaf{leaf} ")).collect();
        branches += &format!("ReactiveSequence {{ {names}}}\n");
    }
    lite_agent(&format!("ReactiveFallback {{ {branches} }}"), leaves, |leaf, npc: &mut Polled| {
        match leaf {
            Leaf::Holds(branch) if branch < 5 && !npc.senses(branch) => return Status::Failure,
            Leaf::Holds(branch) if npc.place.0 != branch => (npc.place, npc.progress) = ((branch, 0), 0),
            Leaf::Work { step, next, leaf } if npc.place.1 == step => {
                if !work_in_context(npc, leaf) {
                    return Status::Running;
                }
                npc.place.1 = next;
            }
            Leaf::Holds(_) | Leaf::Work { .. } => {}
        }
        Status::Success
    })
}

fn by_hand<N: Npc>() -> Contender {
    agent("hand-written", ByHand::default(), |machine, npc: &mut N, now| machine.tick(npc, now))
}

fn crowds<T: Tree<N> + Default + 'static, N: Npc>(name: &str) -> impl Iterator<Item = Workload> {
    let sizes = [(100, false), (2_500, false), (10_000, false), (100_000, false), (1_000_000, false), (10_000, true)];
    sizes.into_iter().map(move |(agents, in_step)| {
        Crowd { agents, in_step }.workload(name, |crowd| {
            let by_hand = crowd.looped("hand-written", ByHand::default, |machine: &mut ByHand, npc: &mut N, now| {
                machine.tick(npc, now)
            });
            [by_hand].into_iter().chain(crowd.ours(T::default)).collect()
        })
    })
}

fn from_files() -> [Workload; 4] {
    static FILE: LazyLock<TreeFile<Polled>> = LazyLock::new(|| parse(library!(Polled: polls, work), INLINE, &[]));
    [
        loaded::<Inline, _>("npc", || FILE.clone(), &[with_bhv, with_bonsai, with_lite]),
        loaded::<Listening, _>("npc with signals", || parse(library!(Signalled: hears, work), LISTENING, &[]), &[]),
        loaded::<Split, _>("six subtrees", || parse(library!(Polled: polls, work), SPLIT, &[]), &[]),
        Crowd { agents: 10_000, in_step: false }.workload("loaded, npc", |crowd| {
            vec![crowd.all("loaded", || FILE.tree("Inline").unwrap()), crowd.all::<_, Polled>("compiled", Inline::new)]
        }),
    ]
}

pub fn workloads() -> Vec<Workload> {
    let single = [
        alone("npc", || {
            [by_hand::<Polled>()].into_iter().chain(ours::<Inline, _>()).chain([with_bhv(), with_bonsai()]).collect()
        }),
        alone("npc with signals", || [by_hand::<Signalled>()].into_iter().chain(ours::<Listening, _>()).collect()),
        alone("subtrees", || {
            vec![boxed::<Inline, _>("inline"), boxed::<Called, _>("one call"), boxed::<Split, _>("six calls")]
        }),
    ];
    let crowds = crowds::<Inline, _>("npc").chain(crowds::<Listening, _>("npc with signals"));
    single.into_iter().chain(crowds).chain(from_files()).collect()
}
