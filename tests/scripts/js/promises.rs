//! Jobs end with the tick that queued them, and no rejection is lost.

use super::{LOGGER, checking, crowd, engine, hasty, run, zombie_with};
use bt_runtime::prelude::*;
use std::sync::Mutex;
use test_world::act;

#[test]
fn promise_jobs_run_before_the_tick_goes_on() {
    let mut z = zombie_with(&engine(), &checking("Promise.resolve().then(() => this.note('job')); return 'success'"));
    assert_eq!(z.tick(&mut mind!(z { s:it; act("a", "S") })), "job +a S");
}

#[test]
fn the_jobs_after_one_that_throws_run_in_the_same_tick() {
    let body = "if (board.has('calm')) return 'success';
        queueMicrotask(() => { throw new Error('first') });
        queueMicrotask(() => this.note('second'));
        return 'success'";
    let [mut a, mut b] = crowd(&engine(), &checking(body));
    b.blackboard.set_bool("calm", true);
    assert_eq!([run(&mut a), run(&mut b)], ["second it.js:3: Error: first", "Success"]);
}

#[test]
fn the_jobs_of_a_stopped_script_never_run() {
    let body = "if (board.has('calm')) return ran ? 'failure' : 'success';
        queueMicrotask(() => { ran = true });
        Promise.reject().catch(() => { ran = true });
        (async () => { try { await 0 } finally { ran = true } })();
        for (;;) {}";
    let [mut a, mut b] = crowd(&hasty(), &format!("let ran; {}", checking(body)));
    b.blackboard.set_bool("calm", true);
    assert!(run(&mut a).ends_with("time limit of 200ms"));
    assert_eq!([run(&mut b), run(&mut b)], ["Success"; 2]);
}

#[test]
fn a_rejection_that_nothing_handles_fails_the_node() {
    for (body, expected) in [
        ("Promise.reject(new Error('lost'))", "it.js:2: Error: lost"),
        ("Promise.reject('lost').then(() => {})", "it.js: it threw lost"),
        ("(async () => { await 0; this.leap() })()", "it.js:2: TypeError: not a function"),
        ("Promise.reject(1).catch(() => {})", "Success"),
        ("const late = Promise.reject(1); Promise.resolve().then(() => late.catch(() => {}))", "Success"),
        ("(async () => { try { await Promise.reject(1) } catch {} })()", "Success"),
        ("Promise.allSettled([Promise.reject(1)])", "Success"),
    ] {
        assert_eq!(run(&mut zombie_with(&engine(), &checking(&format!("{body}; return 'success'")))), expected);
    }
    let error = engine().compile("it.js", &format!("Promise.reject(new Error('lost')); {LOGGER}")).unwrap_err();
    assert_eq!(error.to_string(), "it.js:1: Error: lost");
}

#[test]
fn a_child_is_not_blamed_for_what_its_parent_has_yet_to_handle() {
    let body = "if (!children.length) return 'success';
        const late = Promise.reject(1), status = feed.process(children[0]);
        late.catch(() => {});
        return status";
    assert_eq!(zombie_with(&engine(), &checking(body)).tick(&mut mind!(z { s: it { s: it } })), "S");
}

#[test]
fn errors_after_the_first_are_logged() {
    struct Lines(Mutex<Vec<String>>);
    impl log::Log for Lines {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
        fn flush(&self) {}
    }
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Error);

    let body = "Promise.reject('sprain 2'); Promise.reject('sprain 3'); throw 'sprain 1'";
    assert_eq!(run(&mut zombie_with(&engine(), &checking(body))), "it.js: it threw sprain 1");
    let lines: Vec<_> = LINES.0.lock().unwrap().iter().filter(|line| line.contains("sprain")).cloned().collect();
    assert_eq!(lines, ["it.js: it threw sprain 2", "it.js: it threw sprain 3"]);
}
