//! Trees that users implement or wrap, in either style.

use crate::support::{Log, job, ms};
use bt_runtime::prelude::*;
use bt_runtime::{Request, Schedule, Step};
use std::task::Waker;
use tokio::time::Instant;

macro_rules! required {
    () => {
        fn tick(&mut self, cx: &mut Log, now: Time) -> Outcome {
            self.0.tick(cx, now)
        }
        fn halt(&mut self, cx: &mut Log) {
            self.0.halt(cx);
        }
        fn reset(&mut self, cx: &mut Log) {
            self.0.reset(cx);
        }
        fn next_wake(&self, cx: &Log) -> Wake {
            self.0.next_wake(cx)
        }
    };
}

struct Least<T>(T);

impl<T: Tree<Log, (), u8>> Tree<Log, (), u8> for Least<T> {
    required!();
}

struct Simple<T>(T);

impl<T: Tree<Log, (), u8>> Tree<Log, (), u8> for Simple<T> {
    required!();

    fn process(&mut self, cx: &mut Log, now: Time, event: &u8) -> Outcome {
        self.0.process(cx, now, event)
    }
    fn tick_with_waker(&mut self, cx: &mut Log, now: Time, waker: &Waker) -> Outcome {
        self.0.tick_with_waker(cx, now, waker)
    }
}

struct General<T>(T);

impl<T: Tree<Log, (), u8>> Tree<Log, (), u8> for General<T> {
    required!();

    fn tick_with(&mut self, cx: &mut Log, step: &mut Step<'_, Log>) -> Outcome {
        self.0.tick_with(cx, step)
    }
    fn process_with(&mut self, cx: &mut Log, step: &mut Step<'_, Log>, event: &u8) -> Outcome {
        self.0.process_with(cx, step, event)
    }
    fn schedule(&self, cx: &Log, schedule: &mut Schedule) {
        self.0.schedule(cx, schedule);
    }
    fn inherit_seed(&mut self, draw: &mut dyn FnMut() -> u64) {
        self.0.inherit_seed(draw);
    }
}

#[action]
fn hear(log: &mut Log, #[event] event: Option<&u8>) {
    log.note(format!("{event:?}"));
}

type Boxed = Box<dyn Tree<Log, (), u8>>;

bt! {
    #[event(u8)] tree Inner(log: Log) { hear; job(log.clone(), "a", 25) }
    #[event(u8)] tree Outer(log: Log, style: usize) { dyn(wrapped(style)) }
    #[event(u8)] tree Erring(log: Log) { action("x".parse::<u8>()) }
}

const STYLES: usize = 6;

fn wrapped(style: usize) -> Boxed {
    match style {
        0 => Box::new(Simple(Inner::new())),
        1 => Box::new(General(Inner::new())),
        2 => Box::new(General(Simple(Inner::new()))),
        3 => Box::new(Simple(General(Inner::new()))),
        4 => Box::new(General(General(Simple(Simple(Box::new(Inner::new())))))),
        _ => Box::new(Box::leak(Box::new(Simple(Inner::new())))),
    }
}

fn alone_and_inside_dyn() -> impl Iterator<Item = Boxed> {
    (0..STYLES).flat_map(|style| [wrapped(style), Box::new(Outer::new(style))])
}

#[tokio::test(start_paused = true)]
async fn a_wrapper_keeps_its_waker() {
    for mut tree in alone_and_inside_dyn() {
        let start = Instant::now();
        assert!(tree.run(&mut Log::default()).every(ms(1000)).await.is_success());
        assert_eq!(start.elapsed(), ms(25));
    }
}

#[tokio::test]
async fn a_wrapper_keeps_its_events_and_can_be_stopped() {
    for mut tree in alone_and_inside_dyn() {
        let log = &mut Log::default();
        assert!(tree.process(log, Time::ZERO, &1).is_running());
        assert!(tree.stop(log, Time::ZERO).is_stopped());
        assert!(tree.notify(log, Time::ZERO, &2).is_running());
        assert!(tree.tick_with(log, &mut Step::new(Time::ZERO).with_request(Request::Halt)).is_stopped());
        assert_eq!(log.drain(), "Some(1) +a ~a Some(2) +a ~a");
    }
}

#[tokio::test]
async fn a_waker_that_process_could_not_take_is_woken() {
    let (mut tree, log) = (Simple(Inner::new()), &mut Log::default());
    let mut polls = 0;
    let run = std::future::poll_fn(|task| {
        polls += 1;
        let step = &mut Step::new(Time::ZERO).with_waker(task.waker());
        let outcome = if polls == 1 { tree.process_with(log, step, &1) } else { tree.tick_with(log, step) };
        if outcome.is_running() { std::task::Poll::Pending } else { std::task::Poll::Ready(outcome) }
    });
    assert!(run.await.is_success());
    assert_eq!(polls, 3);
}

#[test]
fn the_required_methods_answer_every_request_and_report_once() {
    let (mut tree, log) = (Least(Erring::new()), &mut Log::default());
    let mut note = |log: &mut Log, _: &ControlFlowError| log.note("?");
    for request in [Request::Tick, Request::Notify] {
        tree.tick_with(log, &mut Step::new(Time::ZERO).with_request(request).on_error(&mut note));
        tree.process_with(log, &mut Step::new(Time::ZERO).with_request(request).on_error(&mut note), &1);
        assert_eq!(log.drain(), "? ?");
    }
    assert!(tree.notify(log, Time::ZERO, &1).error().is_some());
    assert!(tree.stop(log, Time::ZERO).is_stopped());
}
