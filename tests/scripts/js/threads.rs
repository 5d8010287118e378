//! No order of nesting makes threads wait for each other for ever.

use super::{LOGGER, carrying, checking, engine, run};
use crate::zombie::Zombie;
use bt_runtime::prelude::*;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

#[test]
fn threads_may_nest_scripts_in_opposite_orders() {
    let shared = engine();
    for engines in [[shared.clone(), shared], [engine(), engine()]] {
        let scripts = engines.map(|engine| engine.compile("it.js", LOGGER).unwrap());
        let start = &Barrier::new(2);
        thread::scope(|scope| {
            for [outer, inner] in [[0, 1], [1, 0]].map(|order| order.map(|index| &scripts[index])) {
                scope.spawn(move || {
                    let (mut z, mut tree) =
                        (carrying(outer), mind!(z { s:it { sequence { action(thread::yield_now()); s:inner } } }));
                    z.scripts.attach("inner", inner);
                    start.wait();
                    let log = z.ticks(&mut tree, 200);
                    assert!(log.ends_with(".js200 .js200 R"), "{log}");
                });
            }
        });
    }
}

#[test]
fn threads_with_an_engine_each_run_at_once() {
    let meeting = Arc::new(Barrier::new(2));
    thread::scope(|scope| {
        for meeting in [meeting.clone(), meeting] {
            let engine = engine().getter("meet", move |_| _ = meeting.wait());
            let mut z = super::zombie_with(&engine, &checking("this.meet(); return feed.process(children[0])"));
            scope.spawn(move || assert_eq!(z.tick(&mut mind!(z { s: it { success } })), "S"));
        }
    });
}

/// Nothing tells beforehand which engine a method will use.
#[test]
fn a_deadlock_through_methods_fails_one_call() {
    static MEMBERS: [Mutex<Option<Zombie>>; 2] = [const { Mutex::new(None) }; 2];
    static BOTH_INSIDE: Barrier = Barrier::new(2);
    let leaders = [0, 1].map(|own| {
        let engine = engine().getter("command", move |_| {
            BOTH_INSIDE.wait();
            run(MEMBERS[1 - own].lock().unwrap().as_mut().unwrap())
        });
        *MEMBERS[own].lock().unwrap() = Some(super::zombie_with(&engine, &checking("return 'failure'")));
        super::zombie_with(&engine, &checking("this.note(this.command()); return 'success'"))
    });
    let mut logs = leaders.map(|mut z| thread::spawn(move || run(&mut z))).map(|thread| thread.join().unwrap());
    logs.sort();
    assert_eq!(logs[0], "Failure Success");
    assert!(logs[1].starts_with("it.js: its engine is in use by a thread that waits for this one"), "{logs:?}");
}
