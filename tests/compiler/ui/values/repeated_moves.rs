use bt_runtime::prelude::*;

pub struct Txn;

#[action]
async fn begin() -> Txn {
    Txn
}

#[action]
async fn close(_txn: Txn) {}

#[action]
fn send(_: &bool, _txn: Txn) -> Status {
    Status::Running
}

#[action]
async fn send_later(_txn: Txn) -> Result<Status, String> {
    Ok(Status::Running)
}

bt! {
    tree CalledAgain(alarm: bool) {
        let txn = begin;
        // error
        send(move txn)
    }

    tree StartedAgain(alarm: bool) {
        let txn = begin;
        // error
        send_later(move txn)
    }

    tree EvaluatedAgain(alarm: bool) {
        let txn = begin;
        // error
        action(send(alarm, move txn))
    }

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
