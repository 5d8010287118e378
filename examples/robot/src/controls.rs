//! Control nodes for navigation. They are generic in the context, so any tree can use them.

use bt_runtime::prelude::*;
use std::mem;
use std::ops::Range;

const MAIN: usize = 0;
const REMEDY: usize = 1;

/// Runs the first child. Each time it fails, up to `tries` times, runs the second and starts again.
///
/// The children remember nothing of its last run, however that ended.
#[control(children = 2)]
pub fn recovery<C>(cx: &mut C, children: &mut impl Children<C>, tries: u32, #[state] used: &mut u32) -> Status {
    if *used == 0 && !children.is_running(MAIN) {
        children.reset(MAIN, cx);
        children.reset(REMEDY, cx);
    }
    loop {
        if !children.is_running(REMEDY) {
            match children.tick(MAIN, cx) {
                Status::Failure if *used < tries => *used += 1,
                status => return status,
            }
        }
        match children.tick(REMEDY, cx) {
            Status::Success => {}
            status => return status,
        }
    }
}

/// A sequence that keeps ticking its earlier children while a later one runs.
#[control(children = 1..)]
pub fn pipeline<C>(cx: &mut C, children: &mut impl Children<C>, #[state] reached: &mut usize) -> Status {
    let mut result = Status::Success;
    for child in 0..children.len() {
        match children.tick(child, cx) {
            Status::Running if child >= *reached => {
                *reached = child;
                return Status::Running;
            }
            Status::Running | Status::Success => {}
            Status::Failure => {
                result = Status::Failure;
                break;
            }
        }
    }
    (0..children.len()).for_each(|child| children.reset(child, cx));
    result
}

/// Starts its child no sooner than `period` after its last success, and is running meanwhile.
#[control(children = 1)]
pub fn rate<C>(
    cx: &mut C,
    children: &mut impl Children<C>,
    period: Duration,
    #[now] now: Time,
    #[memory] due: &mut Time,
) -> Status {
    if now < *due && !children.is_running(0) {
        return Status::Running;
    }
    let status = children.tick(0, cx);
    if status == Status::Success {
        *due = now + period;
    }
    status
}

/// A selector that starts after the child that last succeeded, so each use tries something else.
///
/// If it fails or is halted, its next use starts at the first child.
#[control(children = 1..)]
pub fn round_robin<C>(
    cx: &mut C,
    children: &mut impl Children<C>,
    #[memory] next: &mut usize,
    #[state] untried: &mut Option<Range<usize>>,
) -> Status {
    let untried = untried.get_or_insert_with(|| {
        let first = mem::take(next);
        first..first + children.len()
    });
    for place in untried.clone() {
        let child = place % children.len();
        match children.tick(child, cx) {
            Status::Failure => untried.start += 1,
            Status::Running => return Status::Running,
            Status::Success => {
                *next = child + 1;
                return Status::Success;
            }
        }
    }
    Status::Failure
}
