//! A sequence that is written as a control node, beside the built-in one.

use super::files::{bt_with_text, loaded, parse};
use super::{Desk, alone, sign, ticked};
use crate::measure::Workload;
use bt_runtime::prelude::*;

#[control]
fn in_order<C>(cx: &mut C, children: &mut impl Children<C>, #[state] next: &mut usize) -> Status {
    while *next < children.len() {
        match children.tick(*next, cx) {
            Status::Success => *next += 1,
            status => return status,
        }
    }
    Status::Success
}

#[action]
fn step(desk: &mut Desk, leaf: u8, ticks: u16, #[state] done: &mut u16) -> Status {
    sign(&mut desk.checksum, leaf);
    *done += 1;
    if *done < ticks { Status::Running } else { Status::Success }
}

#[condition]
fn is_clear(desk: &Desk, bit: u8) -> bool {
    desk.inputs >> bit & 1 == 0
}

#[action]
fn note(desk: &mut Desk, leaf: u8) {
    sign(&mut desk.checksum, leaf);
}

#[action]
#[inline(never)]
fn call(desk: &mut Desk, leaf: u8, ticks: u16, #[state] done: &mut u16) -> Status {
    step(desk, leaf, ticks, done)
}

bt_with_text! { TEXT:
    tree InOrder(desk: Desk) { in_order { step(1, 3); step(2, 1); step(3, 4); step(4, 2); step(5, 5) } }
}

macro_rules! workload {
    ($name:literal, $($children:tt)*) => {{
        bt! {
            tree BuiltIn(desk: Desk) { sequence { $($children)* } }
            tree Control(desk: Desk) { in_order { $($children)* } }
        }
        alone($name, || vec![ticked("built-in", BuiltIn::new()), ticked("#[control]", Control::new())])
    }};
}

macro_rules! four_times {
    ($name:literal, $($children:tt)*) => { workload!($name, $($children)* $($children)* $($children)* $($children)*) };
}

pub fn workloads() -> Vec<Workload> {
    vec![
        workload!("control, five instant leaves", step(1, 1); step(2, 1); step(3, 1); step(4, 1); step(5, 1)),
        workload!("control, five short leaves", step(1, 3); step(2, 1); step(3, 4); step(4, 2); step(5, 5)),
        workload!("control, five long leaves", step(1, 500); step(2, 500); step(3, 500); step(4, 500); step(5, 500)),
        workload!("control, five calls", call(1, 1); call(2, 3); call(3, 1); call(4, 1); call(5, 2)),
        workload!("control, tests and actions", is_clear(0); note(1); is_clear(1); step(2, 4); note(3)),
        workload!("control, three branches",
            selector { is_clear(0); step(1, 2) }
            repeat_n(3) { step(2, 2) }
            decision(is_clear(1)) { step(3, 6) } else { note(4) }
        ),
        workload!("control, twelve leaves",
            note(1); step(2, 2); note(3); note(4); step(5, 7); is_clear(2);
            note(6); step(7, 3); step(8, 1); note(9); step(10, 4); note(11)
        ),
        four_times!("control, forty leaves",
            step(1, 3); is_clear(2); note(2); step(3, 2); step(4, 5); note(5); step(6, 1); step(7, 4); note(8); step(9, 2);
        ),
        loaded::<InOrder, _>("control node", || parse(library!(Desk: in_order, step), TEXT, &[]), &[]),
    ]
}
