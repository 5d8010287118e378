//! 64 guards that watch 8 keys, none of which changes.

use super::files::{bt_with_text, lite_agent, loaded, parse};
use super::npc::Priorities;
use super::{World, agent, alone, ours, sign, tick_bonsai};
use crate::measure::{Contender, Workload};
use bt_runtime::prelude::*;

#[derive(Default, Fields)]
struct Panel {
    gauges: [Key<u32>; 8],
    checksum: u64,
}

impl World for Panel {
    fn sense(&mut self, _: u8) {}

    fn checksum(&self) -> u64 {
        self.checksum
    }
}

#[action]
fn respond(panel: &mut Panel, alarm: u32) -> Status {
    sign(&mut panel.checksum, alarm as u8);
    Status::Running
}

const IDLE: u32 = 1;

/// A gauge, and the reading that raises the alarm.
type Alarm = (usize, u32);

fn is_raised(panel: &Panel, (gauge, reading): Alarm) -> bool {
    reading == IDLE || *panel.gauges[gauge] == reading
}

macro_rules! alarms {
    ($($gauge:literal $reading:literal,)*) => {
        bt_with_text! { TEXT:
            tree Wide(panel: Panel) {
                selector {
                    $(guard(bb_key_equals(panel.gauges[$gauge], $reading), observer_abort = both) { respond($reading) })*
                    respond(IDLE)
                }
            }
        }

        fn poll_by_hand(panel: &mut Panel) -> Status {
            $(if *panel.gauges[$gauge] == $reading {
                return respond(panel, $reading);
            })*
            respond(panel, IDLE)
        }

        const ALARMS: &[Alarm] = &[$(($gauge, $reading),)* (0, IDLE)];
    };
}

alarms! {
    0 343, 1 706, 2 657, 3 233, 4 478, 5 718, 6 585, 7 740,
    0 694, 1 167, 2 720, 3 113, 4 957, 5 580, 6 365, 7 664,
    0 339, 1 296, 2 834, 3 581, 4 653, 5 956, 6 662, 7 587,
    0 506, 1 754, 2 981, 3 254, 4 337, 5 750, 6 255, 7 988,
    0 635, 1 499, 2 859, 3 115, 4 787, 5 895, 6 165, 7 263,
    0 876, 1 705, 2 143, 3 408, 4 898, 5 131, 6 943, 7 986,
    0 375, 1 584, 2 709, 3 836, 4 999, 5 496, 6 831, 7 907,
    0 537, 1 504, 2 845, 3 920, 4 690, 5 555, 6 237, 7 474,
}

fn with_bhv() -> Contender {
    let branch = |&alarm: &Alarm| -> [Box<dyn bhv::Bhv<Context = Panel>>; 2] {
        let action = bhv::async_action(move |panel| {
            respond(panel, alarm.1);
            bhv::Status::Running
        });
        [Box::new(bhv::cond(move |panel| is_raised(panel, alarm))), Box::new(action)]
    };
    let tree = Priorities { branches: ALARMS.iter().map(branch).collect(), running: 0, on_abort: |_| () };
    agent("bhv", tree, |tree, panel, _| _ = bhv::Bhv::update(tree, panel))
}

/// Each branch is one action, which spares bonsai-bt from building a sequence's state 64 times a tick.
fn with_bonsai() -> Contender {
    let select = bonsai_bt::Behavior::Select(ALARMS.iter().copied().map(bonsai_bt::Behavior::Action).collect());
    let act = |&alarm: &Alarm, panel: &mut Panel| {
        if !is_raised(panel, alarm) {
            return bonsai_bt::Status::Failure;
        }
        respond(panel, alarm.1);
        bonsai_bt::Status::Running
    };
    agent("bonsai-bt", bonsai_bt::BT::new(select.memory(false), ()), move |tree, panel, _| {
        _ = tick_bonsai(tree, panel, act)
    })
}

/// Each branch is one leaf here too.
fn with_lite() -> Contender {
    let leaves: String = (0..ALARMS.len()).map(|leaf| format!("Leaf{leaf} ")).collect();
    lite_agent(&format!("ReactiveFallback {{ {leaves} }}"), ALARMS.iter().copied(), |alarm, panel: &mut Panel| {
        if is_raised(panel, alarm) { respond(panel, alarm.1) } else { Status::Failure }
    })
}

pub fn workloads() -> Vec<Workload> {
    let by_hand = || agent("hand-written", (), |(), panel, _| _ = poll_by_hand(panel));
    let file = || parse(library!(Panel: respond), TEXT, &[("IDLE", &IDLE)]);
    vec![
        alone("wide", move || {
            [by_hand()].into_iter().chain(ours::<Wide, _>()).chain([with_bhv(), with_bonsai()]).collect()
        }),
        loaded::<Wide, _>("wide", file, &[with_bhv, with_bonsai, with_lite]),
    ]
}
