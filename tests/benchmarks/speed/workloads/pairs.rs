//! Small trees of everyday shapes, each beside the machine that a person would write for it.

use super::files::{bt_with_text, loaded, parse};
use super::{World, agent, alone, sign, ticked};
use crate::measure::Workload;
use bt_runtime::prelude::*;

#[derive(Default, Fields)]
struct Unit {
    /// The seventh is a mode, from 0 to 3.
    needs: [u8; 8],
    checksum: u64,
}

impl World for Unit {
    fn sense(&mut self, inputs: u8) {
        // Few instructions, since they count towards both contenders.
        self.needs = ((u64::from(inputs) * 0x0101_0101_0101_0101) & 0x0003_0310_0804_0201).to_le_bytes();
    }

    fn checksum(&self) -> u64 {
        self.checksum
    }
}

#[action]
fn work(unit: &mut Unit, job: u8, #[state] ticks: &mut u8) -> Status {
    sign(&mut unit.checksum, job);
    *ticks += 1;
    if *ticks > job + 2 { Status::Success } else { Status::Running }
}

#[condition]
fn needs(unit: &Unit, need: usize) -> bool {
    unit.needs[need] > 0
}

const REST: Duration = Duration::from_millis(30);
const PATIENCE: Duration = Duration::from_millis(50);

bt_with_text! { TEXT:
    tree SixGuards(unit: Unit) {
        selector {
            guard(unit.needs[0] > 0, observer_abort = both) { work(1) }
            guard(unit.needs[1] > 0, observer_abort = both) { work(2) }
            guard(unit.needs[2] > 0, observer_abort = both) { work(3) }
            guard(unit.needs[3] > 0, observer_abort = both) { work(4) }
            guard(unit.needs[4] > 0, observer_abort = both) { work(5) }
            guard(unit.needs[5] > 0, observer_abort = both) { work(6) }
            work(7)
        }
    }

    tree Reactive(unit: Unit) {
        selector(reactive) {
            sequence { needs(0); work(1) }
            sequence { needs(1); work(2) }
            sequence { needs(2); work(3) }
            sequence { needs(3); work(4) }
            work(7)
        }
    }

    tree Modes(unit: Unit) {
        switch(unit.needs[6], reactive) { 0 => work(1), 1 => work(2), 2 => work(3), _ => work(4) }
    }

    tree Utility(unit: Unit) {
        utility_selector(reactive) {
            #[score = unit.needs[2]] work(1);
            #[score = unit.needs[3] / 4] work(2);
            #[score = 1] work(3)
        }
    }

    tree Stunned(unit: Unit) {
        selector {
            guard(needs(2), observer_abort = both) { running }
            sequence(resume) { work(1); wait(REST); work(2) }
        }
    }

    tree Errand(unit: Unit) {
        selector { timeout(PATIENCE) { work(unit.needs[6] * 2) } wait(REST) }
        work(1)
    }

    tree Race(unit: Unit) {
        parallel_race { wait_until(needs(0)); sequence { work(2); work(3) } }
    }
}

/// The job that is running, or 0, and its state.
#[derive(Default)]
struct Jobs {
    job: u8,
    ticks: u8,
}

impl Jobs {
    /// Says whether the job has ended.
    #[inline]
    fn run(&mut self, unit: &mut Unit, job: u8) -> bool {
        if self.job != job {
            *self = Self { job, ticks: 0 };
        }
        let has_ended = work(unit, job, &mut self.ticks) == Status::Success;
        if has_ended {
            self.job = 0;
        }
        has_ended
    }
}

#[inline]
fn six_guards(jobs: &mut Jobs, unit: &mut Unit, _: Time) {
    if unit.needs[0] > 0 {
        jobs.run(unit, 1)
    } else if unit.needs[1] > 0 {
        jobs.run(unit, 2)
    } else if unit.needs[2] > 0 {
        jobs.run(unit, 3)
    } else if unit.needs[3] > 0 {
        jobs.run(unit, 4)
    } else if unit.needs[4] > 0 {
        jobs.run(unit, 5)
    } else if unit.needs[5] > 0 {
        jobs.run(unit, 6)
    } else {
        jobs.run(unit, 7)
    };
}

/// A job that is running goes on, whatever has become of its own need.
#[inline]
fn reactive(jobs: &mut Jobs, unit: &mut Unit, _: Time) {
    if jobs.job == 1 || needs(unit, 0) {
        jobs.run(unit, 1)
    } else if jobs.job == 2 || needs(unit, 1) {
        jobs.run(unit, 2)
    } else if jobs.job == 3 || needs(unit, 2) {
        jobs.run(unit, 3)
    } else if jobs.job == 4 || needs(unit, 3) {
        jobs.run(unit, 4)
    } else {
        jobs.run(unit, 7)
    };
}

#[inline]
fn modes(jobs: &mut Jobs, unit: &mut Unit, _: Time) {
    match unit.needs[6] {
        0 => jobs.run(unit, 1),
        1 => jobs.run(unit, 2),
        2 => jobs.run(unit, 3),
        _ => jobs.run(unit, 4),
    };
}

#[inline]
fn utility(jobs: &mut Jobs, unit: &mut Unit, _: Time) {
    let [first, second, third] = [f64::from(unit.needs[2]), f64::from(unit.needs[3] / 4), 1.0];
    if first >= second && first >= third {
        jobs.run(unit, 1)
    } else if second >= third {
        jobs.run(unit, 2)
    } else {
        jobs.run(unit, 3)
    };
}

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Start,
    Trying(Time),
    Resting(Time),
    Last,
}

#[derive(Default)]
struct Script {
    stage: Stage,
    ticks: u8,
    paused_at: Option<Time>,
}

impl Script {
    #[inline]
    fn ends(&mut self, unit: &mut Unit, job: u8) -> bool {
        let has_ended = work(unit, job, &mut self.ticks) == Status::Success;
        if has_ended {
            self.ticks = 0;
        }
        has_ended
    }

    #[inline]
    fn finish(&mut self, unit: &mut Unit, job: u8) {
        self.stage = if self.ends(unit, job) { Stage::Start } else { Stage::Last };
    }
}

#[inline]
fn stunned(script: &mut Script, unit: &mut Unit, now: Time) {
    if needs(unit, 2) {
        script.paused_at.get_or_insert(now);
        script.ticks = 0;
        return;
    }
    if let (Some(paused_at), Stage::Resting(until)) = (script.paused_at.take(), &mut script.stage) {
        *until += now - paused_at;
    }
    match script.stage {
        Stage::Start | Stage::Trying(_) => {
            if script.ends(unit, 1) {
                script.stage = Stage::Resting(now + REST);
            }
        }
        Stage::Resting(until) if now < until => {}
        Stage::Resting(_) | Stage::Last => script.finish(unit, 2),
    }
}

#[inline]
fn errand(script: &mut Script, unit: &mut Unit, now: Time) {
    let deadline = match script.stage {
        Stage::Start => now + PATIENCE,
        Stage::Trying(deadline) => deadline,
        Stage::Resting(until) if now < until => return,
        Stage::Resting(_) | Stage::Last => return script.finish(unit, 1),
    };
    if script.ends(unit, unit.needs[6] * 2) {
        script.finish(unit, 1);
    } else if now < deadline {
        script.stage = Stage::Trying(deadline);
    } else {
        (script.stage, script.ticks) = (Stage::Resting(now + REST), 0);
    }
}

#[inline]
fn race(script: &mut Script, unit: &mut Unit, _: Time) {
    if needs(unit, 0) {
        (script.stage, script.ticks) = (Stage::Start, 0);
    } else if matches!(script.stage, Stage::Last) || script.ends(unit, 2) {
        script.finish(unit, 3);
    }
}

fn pair<T: Tree<Unit> + Default + 'static, M: Default + 'static>(
    name: &str,
    by_hand: impl Fn(&mut M, &mut Unit, Time) + Copy + 'static,
) -> Workload {
    alone(&format!("pair, {name}"), move || {
        vec![agent("hand-written", M::default(), by_hand), ticked("tick", T::default())]
    })
}

pub fn workloads() -> Vec<Workload> {
    let file = || parse(library!(Unit: needs, work), TEXT, &[("REST", &REST), ("PATIENCE", &PATIENCE)]);
    vec![
        pair::<SixGuards, _>("six guards", six_guards),
        pair::<Reactive, _>("reactive selector", reactive),
        pair::<Modes, _>("reactive switch", modes),
        pair::<Utility, _>("reactive utility", utility),
        pair::<Stunned, _>("resume", stunned),
        pair::<Errand, _>("timeout", errand),
        pair::<Race, _>("race", race),
        loaded::<SixGuards, _>("six guards", file, &[]),
        loaded::<Reactive, _>("reactive selector", file, &[]),
        loaded::<Modes, _>("reactive switch", file, &[]),
        loaded::<Utility, _>("reactive utility", file, &[]),
        loaded::<Stunned, _>("resume", file, &[]),
        loaded::<Race, _>("race", file, &[]),
    ]
}
