//! Ways to watch futures and runs from outside.

use bt_runtime::prelude::*;
use std::cell::{Cell, RefCell};
use std::future::{Ready, poll_fn, ready};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::Waker;
use test_world::World;
use tokio::time::Instant;

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A log that futures can share with the context.
#[derive(Clone, Debug, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn note(&self, entry: impl ToString) {
        self.0.lock().unwrap().push(entry.to_string());
    }

    pub fn drain(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(" ")
    }
}

/// Logs `~name` when it is dropped.
pub struct Witness(pub Log, pub &'static str);

impl Drop for Witness {
    fn drop(&mut self) {
        self.0.note(format!("~{}", self.1));
    }
}

/// Logs `+name` on its first poll, `=name` after this many milliseconds, and `~name` when it is dropped.
#[action]
pub async fn job(log: Log, name: &'static str, millis: u64) -> &'static str {
    log.note(format!("+{name}"));
    let witness = Witness(log, name);
    tokio::time::sleep(ms(millis)).await;
    witness.0.note(format!("={name}"));
    name
}

/// Runs for ever. Its hook logs `!name`, and ends in the last of this many calls.
#[action(on_halt = wind_down)]
pub fn slow(w: &mut World, name: &'static str, calls: u8, #[state] left: &mut Option<(&'static str, u8)>) -> Status {
    w.note(format!("{}{name}", if left.replace((name, calls)).is_none() { '+' } else { '.' }));
    Status::Running
}

fn wind_down(w: &mut World, left: &mut Option<(&'static str, u8)>) -> Status {
    let (name, calls) = left.as_mut().unwrap();
    w.note(format!("!{name}"));
    *calls -= 1;
    if *calls > 0 { Status::Running } else { Status::Success }
}

/// Pending once, having woken itself.
#[action]
pub async fn breathe() {
    futures_lite::future::yield_now().await;
}

/// A clock that jumps to each deadline, and keeps a list of them in milliseconds.
#[derive(Default)]
pub struct Jumping {
    pub now: Cell<Time>,
    pub deadlines: RefCell<Vec<u64>>,
    /// How far it overshoots.
    pub lateness: Duration,
}

impl Timer for Jumping {
    type Sleep = Ready<()>;

    fn now(&self) -> Time {
        self.now.get()
    }

    fn sleep_until(&self, deadline: Time) -> Ready<()> {
        self.deadlines.borrow_mut().push(deadline.as_millis());
        self.now.set(deadline + self.lateness);
        ready(())
    }
}

/// An `#[on_error]` hook that logs `?node`.
pub fn heard(w: &mut World, error: &ControlFlowError) {
    w.note(format!("?{}", error.node()));
}

/// The error with which one tick fails.
pub fn error_of<V>(mut tree: impl Tree<World, V>) -> ControlFlowError {
    tree.tick(&mut World::default(), Time::ZERO).error().expect("it fails with an error").clone()
}

/// The message with which `code` panics.
pub fn panic_of<T>(code: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(code)).err().expect("it panics");
    payload.downcast::<String>().map_or_else(|other| other.downcast_ref::<&str>().unwrap().to_string(), |text| *text)
}

/// A new tree of these nodes, which logs its errors.
macro_rules! listening {
    ($w:ident { $($nodes:tt)* }) => {{
        bt! { #[on_error($crate::support::heard)] tree Subject($w: test_world::World) { $($nodes)* } }
        Subject::new()
    }};
}
pub(crate) use listening;

/// The milliseconds after its start at which a run is polled.
pub async fn ticks_of<V>(run: impl Future<Output = Outcome<V>>) -> Vec<u128> {
    let (start, mut run, mut ticks) = (Instant::now(), pin!(run), Vec::new());
    poll_fn(|task| {
        ticks.push(start.elapsed().as_millis());
        assert!(ticks.len() < 100, "it spins: {ticks:?}");
        run.as_mut().poll(task)
    })
    .await;
    ticks
}

/// Counts how often its wakers are woken.
pub struct Wakes(AtomicUsize);

impl Wakes {
    pub fn new() -> Arc<Self> {
        Arc::new(Self(AtomicUsize::new(0)))
    }

    pub fn waker(self: &Arc<Self>) -> Waker {
        self.clone().into()
    }

    pub fn count(&self) -> usize {
        self.0.load(Relaxed)
    }
}

impl std::task::Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Relaxed);
    }
}
