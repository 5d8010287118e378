//! Saves and loads crowds of sentries, beside serde on a machine that is written by hand.
//!
//! `cargo bench -p test-saving`

use bt_runtime::prelude::*;
use serde::de::DeserializeOwned;
use std::hint::black_box;
use std::time::Instant;

#[action]
fn walk_to(_: &mut u32, _goal: i32, #[state] steps: &mut u32) -> Status {
    *steps += 1;
    if *steps < 5 { Status::Running } else { Status::Success }
}

macro_rules! sentry {
    ($name:ident, $pause:expr) => {
        bt! {
            #[derive(Serialize, Deserialize)]
            #[name = "Sentry"]
            tree $name(hp: u32, post: i32) {
                selector {
                    guard(*hp < 30, observer_abort = both) { walk_to(0); wait(10s) }
                    cooldown(1min) { walk_to(-post) }
                    forever { walk_to(post); wait($pause); walk_to(0); wait(2s) }
                }
            }
        }
    };
}

sentry!(Sentry, 3s);
sentry!(Patched, 4s);

/// All that a sentry has to remember.
#[derive(Serialize, Deserialize)]
struct ByHand {
    post: i32,
    was_hurt: bool,
    ready_at: Time,
    doing: Doing,
}

#[derive(Serialize, Deserialize)]
enum Doing {
    Walking { leg: u8, steps: u32 },
    Waiting { leg: u8, until: Time },
}

fn sentry(index: usize) -> Sentry {
    let mut sentry = Sentry::new(index as i32);
    (0..6 + index as u64 % 16).for_each(|second| drop(sentry.tick(&mut 100, Time::from_secs(second))));
    sentry
}

fn by_hand(index: usize) -> ByHand {
    let (leg, until) = ((index % 2) as u8, Time::from_secs(index as u64 % 16));
    let doing = if index % 16 < 9 { Doing::Walking { leg, steps: 3 } } else { Doing::Waiting { leg, until } };
    ByHand { post: index as i32, was_hurt: false, ready_at: Time::from_secs(64), doing }
}

/// The least of several runs, in microseconds.
fn time<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut once = || {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e6
    };
    (0..7).map(|_| once()).fold(f64::MAX, f64::min)
}

fn measure<Saved: Serialize, Loaded: DeserializeOwned>(name: &str, agent: fn(usize) -> Saved) {
    for (format, size) in [("postcard", 1000), ("postcard", 10_000), ("JSON", 1000), ("JSON", 10_000)] {
        let crowd: Vec<_> = (0..size).map(agent).collect();
        let is_json = format == "JSON";
        let save =
            || if is_json { serde_json::to_vec(&crowd).unwrap() } else { postcard::to_allocvec(&crowd).unwrap() };
        let bytes = save();
        let load = || -> Vec<Loaded> {
            if is_json { serde_json::from_slice(&bytes).unwrap() } else { postcard::from_bytes(&bytes).unwrap() }
        };
        let [saving, loading, length] = [time(save), time(load), bytes.len() as f64].map(|total| total / size as f64);
        println!("| {name} | {format} | {size} | {saving:.2} | {loading:.2} | {length:.0} |");
    }
}

fn main() {
    println!("| machine | format | agents | save, µs each | load, µs each | bytes each |\n|---|---|--:|--:|--:|--:|");
    measure::<_, ByHand>("by hand", by_hand);
    measure::<_, Sentry>("tree", sentry);
    measure::<_, Patched>("tree, edited", sentry);
}
