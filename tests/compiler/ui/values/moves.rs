use bt_runtime::prelude::*;

pub struct Txn(pub u32);

#[action]
async fn begin() -> Txn {
    Txn(0)
}

#[action]
async fn read(_txn: &Txn) {}

#[action]
async fn close(_txn: Txn) {}

#[control]
fn first<C>(cx: &mut C, children: &mut impl Children<C>) -> Status {
    children.tick(0, cx)
}

bt! {
    tree Later(cx: ()) {
        let txn = begin;
        close(move txn);
        // error
        read(&txn)
    }

    tree Twice(cx: ()) {
        let txn = begin;
        // error
        selector { close(move txn); close(move txn) }
    }

    tree InAClause(cx: ()) {
        let txn = begin;
        // error
        try { close(move txn) } undo { read(&txn) }
    }

    tree InAHook(cx: ()) {
        let txn = begin;
        // error
        finally(|_| println!("{}", txn.0)) { close(move txn) }
    }

    tree InAYield(cx: ()) -> Txn {
        let txn = begin;
        action(drop(move txn););
        // error
        yield txn
    }

    tree Observed(cx: ()) {
        let txn = begin;
        // error
        guard(txn.0 > 0, observer_abort = self) { close(move txn) }
    }

    tree Beside(cx: ()) {
        let txn = begin;
        // error
        join { read(&txn); close(move txn) }
    }

    tree InALoop(cx: ()) {
        let txn = begin;
        // error
        retry(3) { close(move txn) }
    }

    tree InAControlNode(cx: ()) {
        let txn = begin;
        // error
        first { close(move txn) }
    }

    tree InEachTick(cx: ()) {
        let txn = begin;
        // error
        sequence(reactive) { action(drop(move txn);); running }
    }

    tree AfterAnAbort(alarm: bool) {
        let txn = begin;
        // error
        selector { guard(*alarm, observer_abort = lower_priority) { failure } close(move txn) }
    }

    tree Together(cx: ()) {
        let (one, two) = join { begin; begin };
        close(move one);
        // error
        close(move two)
    }

    tree InAGuard(cx: ()) {
        let txn = begin;
        // error
        guard(Some(move txn).is_some()) { success }
    }

    tree OfTheContext(txn: Txn) {
        // error
        close(move txn)
    }

    tree OfAParameter(cx: (), txn: Txn) {
        // error
        close(move txn)
    }
}

fn main() {}
