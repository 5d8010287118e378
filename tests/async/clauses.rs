//! `try`, with `undo` and `finally`.

use crate::support::{Log, job, listening, slow, ticks_of};
use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

#[test]
fn undo_follows_a_failure_and_finally_comes_last() {
    let ticks = |script: &'static str, count| {
        bt! { tree Subject(w: World, script: &'static str) { try { act("b", script) } undo { act("u", "RS") } finally { act("f", "RS") } } }
        World::default().ticks(&mut Subject::new(script), count)
    };
    assert_eq!(ticks("RS", 3), "+b R | .b +f R | .f S");
    assert_eq!(ticks("F", 3), "+b +u R | .u +f R | .f F");
    assert_eq!(ticks("E", 3), "+b +u R | .u +f R | .f E");
    assert_eq!(ticks("P", 3), "+b +u R | .u +f R | .f E");
}

#[test]
fn the_result_is_the_bodys_whatever_the_clauses_do() {
    let mut valued = tree!(w -> u8 { let n: u8 = try { value(7) } finally { act("f", "RE") }; yield n });
    let mut w = World::default();
    assert!(valued.tick(&mut w, Time::ZERO).is_running());
    assert_eq!(valued.tick(&mut w, Time::ZERO), Outcome::Success(7));

    let (mut erring, mut w) =
        (listening!(w { try { act("b", "E") } undo { act("u", "RP") } finally { act("f", "E") } }), World::default());
    assert_eq!(w.tick(&mut erring, 0), "+b ?act +u R");
    let error = erring.tick(&mut w, Time::ZERO).error().unwrap().to_string();
    assert!(error.contains("b went wrong"), "{error}");
    assert_eq!(w.drain(), ".u ?act +f ?act");

    assert_eq!(
        World::default().ticks(&mut tree!(w { try { timeout(0ms) { running } } undo { act("u", "RF") } }), 2),
        "+u R | .u T"
    );
}

#[test]
fn a_halt_runs_the_clean_up_innermost_first() {
    let mut tree = tree!(w {
        let name: &'static str = value("seen");
        selector {
            timeout(0ms) { try { try { slow("s", 2) } undo { act("u", "RS") } finally { say(name) } } undo { act("v", "RS") } }
            say("next")
        }
    });
    assert_eq!(World::default().ticks(&mut tree, 4), "+s !s R | !s +u R | .u seen +v R | .v next S");
}

#[test]
fn nothing_outside_cuts_a_clause_short_or_undoes_a_success() {
    let mut failed = tree!(w { timeout(1ms) { try { failure } undo { act("u", "RRS") } finally { act("f", "RS") } } });
    assert_eq!(World::default().ticks(&mut failed, 4), "+u R | .u R | .u +f R | .f T");
    let mut succeeded =
        tree!(w { timeout(1ms) { try { success } undo { say("undone") } finally { act("f", "RRS") } } });
    assert_eq!(World::default().ticks(&mut succeeded, 3), "+f R | .f R | .f T");
}

#[test]
fn a_clause_can_have_a_timeout_and_clean_up_of_its_own() {
    let mut tree =
        tree!(w { timeout(0ms) { try { running } undo { timeout(1ms) { slow("s", 2) } } finally { say("last") } } });
    assert_eq!(World::default().ticks(&mut tree, 3), "+s R | .s !s R | !s last T");
}

#[tokio::test(start_paused = true)]
async fn a_retry_begins_only_after_the_rollback_and_the_last_is_not_lost() {
    bt! {
        tree Pay(log: Log) {
            retry(2) { job(log.clone(), "begin", 1); try { timeout(5ms) { running } } undo { job(log.clone(), "rollback", 20) } }
        }
    }
    let mut log = Log::default();
    let mut ticks = ticks_of(Pay::new().run(&mut log)).await;
    ticks.dedup();
    assert_eq!(ticks, [0, 1, 6, 26, 27, 32, 52]);
    assert_eq!(log.drain(), ["+begin =begin ~begin +rollback =rollback ~rollback"; 2].join(" "));
}
