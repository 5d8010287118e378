use bt_runtime::prelude::*;

pub struct Txn;

#[action]
async fn begin() -> Txn {
    Txn
}

#[action]
async fn close(_txn: Txn) {}

bt! {
    tree Resumed(alarm: bool) {
        // error
        sequence(resume) { let txn = begin; close(move txn) }
    }

    tree ResumedWithAClause(alarm: bool) {
        // error
        sequence(resume) { let txn = begin; try { running } finally { action(drop(move txn);) } }
    }

    tree Closes(alarm: bool) { let txn = begin; close(move txn) }
    tree Calls(alarm: bool) { Closes }

    tree ResumedInASubtree(alarm: bool) {
        // error
        sequence(resume) { Calls }
    }

    tree Alarm(alarm: bool) { guard(*alarm, observer_abort = lower_priority) { failure } }

    tree TakenBack(alarm: bool) {
        let txn = begin;
        // error
        selector { Alarm; close(move txn) }
    }
}

fn main() {}
