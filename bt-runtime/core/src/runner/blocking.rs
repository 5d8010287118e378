//! Running on the caller's thread.

use super::driver::{Driver, Next};
use crate::{Outcome, Time, Tree};
use alloc::sync::Arc;
use alloc::task::Wake;
use core::cell::Cell;
use core::sync::atomic::{AtomicBool, Ordering};
use core::task::Waker;
use std::thread::{self, Thread};
use std::time::Instant;

std::thread_local! {
    /// Kept from one run to the next. A run takes it out, so one that a leaf starts gets its own.
    static SPARE: Cell<Option<Arc<Sleeper>>> = const { Cell::new(None) };
}

pub(super) fn run<T: Tree<Cx, V, E> + ?Sized, Cx: ?Sized, V, E>(mut driver: Driver<'_, T, Cx, V, E>) -> Outcome<V> {
    // `try_with`, since a tree may run in the destructor of another thread local.
    let sleeper = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(Sleeper::for_this_thread);
    let waker = Waker::from(Arc::clone(&sleeper));
    loop {
        // This tick answers every wake-up so far.
        sleeper.is_woken.swap(false, Ordering::Acquire);
        match driver.poll(&|| Instant::now().into(), &waker) {
            Next::End(outcome) => {
                let _ = SPARE.try_with(|spare| spare.set(Some(sleeper)));
                return outcome;
            }
            Next::Yield => {}
            Next::Sleep(deadline) => sleeper.sleep(deadline),
        }
    }
}

struct Sleeper {
    thread: Thread,
    /// Unparking alone would be lost on a leaf that parks the thread, as a channel's `recv` does.
    is_woken: AtomicBool,
}

impl Sleeper {
    fn for_this_thread() -> Arc<Self> {
        Arc::new(Self { thread: thread::current(), is_woken: AtomicBool::new(false) })
    }

    fn sleep(&self, deadline: Option<Time>) {
        while !self.is_woken.load(Ordering::Acquire) {
            match deadline.map(|deadline| deadline - Time::from(Instant::now())) {
                None => thread::park(),
                Some(left) if left.is_zero() => return,
                Some(left) => thread::park_timeout(left),
            }
        }
    }
}

impl Wake for Sleeper {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.is_woken.store(true, Ordering::Release);
        self.thread.unpark();
    }
}
