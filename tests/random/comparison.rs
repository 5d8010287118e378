//! Compares traces, and says where they differ.

use crate::player::{Record, Trace};
use test_model::scenario::Scenario;
use test_model::stage::{Entry, specified};

/// What went wrong, in which world.
pub type Verdict = Result<(), String>;

/// Shows the last calls that lead up to the one at `index`.
pub fn history(scenario: &Scenario, trace: &Trace, index: usize) -> String {
    let calls: String = trace[index.saturating_sub(12)..index]
        .iter()
        .map(|record| format!("          {}\n", line(Some(record))))
        .collect();
    format!("in world {}, where the numbers are a, b, c, target and plain:\n{calls}", scenario.seed)
}

pub fn line(record: Option<&Record>) -> String {
    record.map_or("nothing".into(), |Record { fields, call, log }| format!("{fields:?} {call:?} -> {log:?}"))
}

fn compared(record: &Record) -> (&[Entry], Option<&Entry>) {
    specified(&record.log)
}

pub fn compare(scenario: &Scenario, expected: &Trace, found: &Trace) -> Verdict {
    let differs = |&index: &usize| expected.get(index).map(compared) != found.get(index).map(compared);
    (0..expected.len().max(found.len())).find(differs).map_or(Ok(()), |index| {
        let (history, expected, found) =
            (history(scenario, found, index), line(expected.get(index)), line(found.get(index)));
        Err(format!("{history}expected: {expected}\n   found: {found}\n"))
    })
}

/// Lets a checker follow a trace, call by call.
pub fn follow<C>(scenario: &Scenario, trace: &Trace, mut checker: C, step: fn(&mut C, &Record) -> Verdict) -> Verdict {
    trace.iter().enumerate().try_for_each(|(index, record)| {
        let explain = |fault| format!("{}    then: {}\n{fault}\n", history(scenario, trace, index), line(Some(record)));
        step(&mut checker, record).map_err(explain)
    })
}
