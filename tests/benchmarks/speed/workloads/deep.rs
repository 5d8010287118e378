//! 32 nested sequences over a leaf that runs for 256 ticks. Each has a leaf before and after its inner one.

use super::files::{bt_with_text, lite_agent, loaded, parse};
use super::{TICKS, World, agent, alone, ours, sign, tick_bonsai};
use crate::measure::{Contender, Workload};
use bt_runtime::prelude::*;

const DEPTH: u8 = 32;

#[derive(Default, Fields)]
struct Climb {
    progress: u8,
    checksum: u64,
}

impl World for Climb {
    fn sense(&mut self, _: u8) {}

    fn checksum(&self) -> u64 {
        self.checksum
    }
}

#[action]
fn mark(climb: &mut Climb, level: u8) {
    sign(&mut climb.checksum, level);
}

#[action]
fn toil(climb: &mut Climb) -> Status {
    sign(&mut climb.checksum, u8::MAX);
    climb.progress = climb.progress.wrapping_add(1);
    if climb.progress == 0 { Status::Success } else { Status::Running }
}

macro_rules! nest {
    ([$($inner:tt)*]) => { bt_with_text! { TEXT: tree Deep(climb: Climb) { $($inner)* } } };
    ([$($inner:tt)*] $level:literal $($outer:literal)*) => {
        nest! { [sequence { mark($level); $($inner)*; mark($level) }] $($outer)* }
    };
}

nest!([toil] 31 30 29 28 27 26 25 24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0);

fn by_hand() -> Contender {
    agent("hand-written", false, |is_toiling, climb, _| {
        if !*is_toiling {
            (0..DEPTH).for_each(|level| mark(climb, level));
            *is_toiling = true;
        }
        if toil(climb) == Status::Success {
            (0..DEPTH).rev().for_each(|level| mark(climb, level));
            *is_toiling = false;
        }
    })
}

/// The runner, with no pause between ticks. It reads the clock and asks `next_wake` for each.
fn run() -> Contender {
    let (mut tree, mut climb) = (Deep::new(), Climb::default());
    Contender::new("run_blocking", move |watch| {
        watch.time(|| (0..TICKS / 256).for_each(|_| drop(tree.run_blocking_every(&mut climb, Duration::ZERO))));
        climb.checksum
    })
}

fn with_bhv() -> Contender {
    type Node = Box<dyn bhv::Bhv<Context = Climb>>;
    let toil =
        bhv::async_action(
            |climb| if toil(climb) == Status::Success { bhv::Status::Success } else { bhv::Status::Running },
        );
    let mark = |level| Box::new(bhv::action(move |climb| mark(climb, level))) as Node;
    let nest = |inner: Node, level| Box::new(bhv::Seq::with_nodes(vec![mark(level), inner, mark(level)])) as Node;
    agent("bhv", (0..DEPTH).rev().fold(Box::new(toil) as Node, nest), |tree, climb, _| _ = tree.update(climb))
}

fn with_bonsai() -> Contender {
    use bonsai_bt::Behavior::{Action, Sequence};
    let nest = |inner, level| Sequence(vec![Action(Some(level)), inner, Action(Some(level))]);
    let act = |level: &Option<u8>, climb: &mut Climb| {
        match *level {
            Some(level) => mark(climb, level),
            None if toil(climb) == Status::Running => return bonsai_bt::Status::Running,
            None => {}
        }
        bonsai_bt::Status::Success
    };
    let tree = bonsai_bt::BT::new((0..DEPTH).rev().fold(Action(None), nest), ());
    agent("bonsai-bt", tree, move |tree, climb, _| _ = tick_bonsai(tree, climb, act))
}

fn with_lite() -> Contender {
    let nest = |inner, level| format!("Sequence {{ Leaf{level} {inner} Leaf{level} }}");
    lite_agent(&(0..DEPTH).rev().fold(format!("Leaf{DEPTH}"), nest), 0..=DEPTH, |level, climb: &mut Climb| {
        if level == DEPTH {
            return toil(climb);
        }
        mark(climb, level);
        Status::Success
    })
}

pub fn workloads() -> Vec<Workload> {
    let file = || parse(library!(Climb: mark, toil), TEXT, &[]);
    vec![
        alone("deep", || {
            [by_hand()].into_iter().chain(ours::<Deep, _>()).chain([run(), with_bhv(), with_bonsai()]).collect()
        }),
        loaded::<Deep, _>("deep", file, &[with_bhv, with_bonsai, with_lite]),
    ]
}
