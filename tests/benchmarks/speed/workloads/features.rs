//! Parallels, values and retries, each beside the state machine that one would write for it.

use super::files::{bt_with_text, loaded, parse};
use super::{Desk, agent, alone, ours, sign};
use crate::measure::{Contender, Workload};
use bt_runtime::prelude::*;

/// Takes longer or shorter with the inputs, and gives a number.
#[action]
fn task(desk: &mut Desk, name: u8, #[state] progress: &mut u8) -> Outcome<u8> {
    sign(&mut desk.checksum, name);
    *progress += 1;
    if *progress > 2 + (desk.inputs ^ name) % 8 {
        Outcome::Success(name.wrapping_add(*progress))
    } else {
        Outcome::Running
    }
}

/// Out of line and able to panic, like a call into the rest of a program.
#[action]
#[inline(never)]
fn request(desk: &mut Desk, #[state] progress: &mut u8) -> Status {
    assert!(desk.inputs < 32, "inputs have five bits");
    sign(&mut desk.checksum, 9);
    *progress += 1;
    if *progress > desk.inputs { (desk.inputs % 2 == 1).into() } else { Status::Running }
}

const PATIENCE: Duration = Duration::from_millis(50);

bt_with_text! { TEXT:
    tree Together(desk: Desk) { join { task(1); task(2); task(3) } }
    tree Values(desk: Desk) { let first = task(1); let second = task(first); task(first ^ second) }
    tree Retries(desk: Desk) { retry(3) { timeout(PATIENCE) { request } } }
}

fn together() -> Contender {
    agent("hand-written", [Some(0); 3], |tasks, desk, _| {
        for (name, slot) in (1..).zip(&mut *tasks) {
            if slot.as_mut().is_some_and(|progress| task(desk, name, progress).is_success()) {
                *slot = None;
            }
        }
        if *tasks == [None; 3] {
            *tasks = [Some(0); 3];
        }
    })
}

fn values() -> Contender {
    agent("hand-written", (0, 0, 0, 0), |(step, progress, first, second): &mut (u8, _, _, _), desk, _| {
        if *step == 0 {
            let Outcome::Success(value) = task(desk, 1, progress) else { return };
            (*step, *progress, *first) = (1, 0, value);
        }
        if *step == 1 {
            let Outcome::Success(value) = task(desk, *first, progress) else { return };
            (*step, *progress, *second) = (2, 0, value);
        }
        if task(desk, *first ^ *second, progress).is_success() {
            (*step, *progress) = (0, 0);
        }
    })
}

fn retries() -> Contender {
    agent("hand-written", (0_u8, None), |(failures, attempt), desk, now| {
        loop {
            let is_new = attempt.is_none();
            let (progress, deadline) = attempt.get_or_insert((0, now + PATIENCE));
            let status = request(desk, progress);
            if status == Status::Running && now < *deadline {
                return;
            }
            *attempt = None;
            *failures = if status == Status::Success { 0 } else { (*failures + 1) % 3 };
            if is_new || *failures == 0 {
                return;
            }
        }
    })
}

pub fn workloads() -> Vec<Workload> {
    let file = || parse(library!(Desk: task, request), TEXT, &[("PATIENCE", &PATIENCE)]);
    vec![
        alone("join", || [together()].into_iter().chain(ours::<Together, _>()).collect()),
        alone("values", || [values()].into_iter().chain(ours::<Values, _>()).collect()),
        alone("retries", || [retries()].into_iter().chain(ours::<Retries, _>()).collect()),
        loaded::<Together, _>("join", file, &[]),
        loaded::<Values, _>("values", file, &[]),
        loaded::<Retries, _>("retries", file, &[]),
    ]
}
