use bt_runtime::prelude::*;

pub struct Txn(pub u32);

#[action]
async fn begin() -> Txn {
    Txn(0)
}

#[action]
async fn read(_txn: &Txn) {}

#[action]
async fn write(_txn: &mut Txn) {}

#[action]
async fn copy(_to: &mut Txn, _from: &Txn) {}

#[control]
fn first<C>(cx: &mut C, children: &mut impl Children<C>) -> Status {
    children.tick(0, cx)
}

bt! {
    tree NotMutable(cx: ()) {
        let txn = begin;
        // error
        write(&mut txn)
    }

    tree LentAsShared(cx: ()) {
        let mut txn = begin;
        // error
        write(&txn)
    }

    tree InOneCall(cx: ()) {
        let mut txn = begin;
        // error
        copy(&mut txn, &txn)
    }

    tree InAParallel(cx: ()) {
        let mut txn = begin;
        // error
        join { write(&mut txn); write(&mut txn) }
    }

    tree ChangedWhileLent(cx: ()) {
        let mut txn = begin;
        // error
        parallel { read(&txn); action(txn.0 += 1;) }
    }

    tree InAControlNode(cx: ()) {
        let mut txn = begin;
        // error
        first { write(&mut txn); read(&txn) }
    }

    tree Observed(cx: ()) {
        let mut txn = begin;
        // error
        guard(txn.0 > 0, observer_abort = self) { write(&mut txn) }
    }

    tree Armed(cx: ()) {
        let mut txn = begin;
        // error
        selector { guard(txn.0 > 0, observer_abort = lower_priority) { success } write(&mut txn) }
    }

    tree InAReactiveSelector(cx: ()) {
        let mut txn = begin;
        // error
        selector(reactive) { sequence { condition(txn.0 > 0); success } write(&mut txn) }
    }

    tree InAReactiveSequence(cx: ()) {
        let mut txn = begin;
        // error
        sequence(reactive) { condition(txn.0 > 0); write(&mut txn) }
    }

    tree ToASubtree(cx: ()) {
        let mut txn = begin;
        // error
        OfAParameter(&mut txn)
    }

    tree OfAParameter(cx: (), txn: Txn) {
        // error
        write(&mut txn)
    }

    tree OfTheContext(cx: (Txn,)) {
        // error
        read(&cx.0)
    }

    tree NotLent(cx: ()) {
        let txn = begin;
        // error
        read(txn)
    }

    tree AsTheContext(txn: Txn) {
        // error
        write
    }
}

fn main() {}
