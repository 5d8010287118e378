//! A million sheep who mostly chew, and a dog that scares some. Run it with `--release`.

use bt_runtime::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

const FLOCK: u32 = 1_000_000;
const FRAMES: u64 = 600;
const FRAME_MILLIS: u64 = 16;

bt! {
    tree Mind(sheep: Sheep) {
        selector {
            guard(bb_key_greater(sheep.fear, 0), observer_abort = both) { bolt }
            sequence { action(sheep.x += 1); wait(sheep.chewing) }
        }
    }
}

#[derive(Debug, PartialEq)]
struct Sheep {
    x: i32,
    chewing: Duration,
    fear: Key<u8>,
}

#[action]
fn bolt(sheep: &mut Sheep) -> Status {
    sheep.x -= 3;
    *sheep.fear -= 1;
    if *sheep.fear > 0 { Status::Running } else { Status::Success }
}

fn flock(size: u32) -> impl Iterator<Item = (Mind, Sheep)> {
    let chewing = |number: u32| Duration::from_millis(u64::from(2000 + number.wrapping_mul(2_654_435_761) % 6000));
    (0..size).map(move |number| (Mind::new(), Sheep { x: 0, chewing: chewing(number), fear: Key::new(0) }))
}

/// The time of each frame, and the sheep that the dog scares in it.
fn frames(size: u32) -> impl Iterator<Item = (Time, usize)> {
    (0..FRAMES).map(move |frame| (Time::from_millis(frame * FRAME_MILLIS), (frame * 7919 % u64::from(size)) as usize))
}

/// Each of these returns where the sheep are at the end, and how many runs ended.
fn one_by_one(size: u32) -> (Vec<i32>, usize) {
    let (mut flock, mut ended) = (flock(size).collect::<Vec<_>>(), 0);
    for (now, scared) in frames(size) {
        flock[scared].1.fear.set(5);
        for (mind, sheep) in &mut flock {
            ended += usize::from(!mind.tick(sheep, now).is_running());
        }
    }
    (flock.iter().map(|(_, sheep)| sheep.x).collect(), ended)
}

fn in_a_crowd(size: u32) -> (Vec<i32>, usize) {
    // ANCHOR: parallel
    let mut crowd = Crowd::new();
    let ids: Vec<_> = flock(size).map(|(mind, sheep)| crowd.insert(mind, sheep)).collect();
    let ended = AtomicUsize::new(0);
    for (now, scared) in frames(size) {
        crowd.get_mut(ids[scared]).expect("no sheep leaves").fear.set(5);
        crowd.par_tick(now, |_, _| _ = ended.fetch_add(1, Relaxed));
    }
    // ANCHOR_END: parallel
    (crowd.iter().map(|(_, _, sheep)| sheep.x).collect(), ended.into_inner())
}

fn main() {
    for (name, simulate) in [("a loop over tick", one_by_one as fn(_) -> _), ("a crowd on every core", in_a_crowd)] {
        let start = Instant::now();
        let (_, ended) = simulate(FLOCK);
        println!("{name}: {FLOCK} sheep, {FRAMES} frames, {ended} runs ended, in {:.2?}", start.elapsed());
    }
}

#[test]
fn every_sheep_does_what_it_would_alone() {
    let (positions, ended) = in_a_crowd(9000);
    assert!(ended > 9000);
    assert_eq!((positions, ended), one_by_one(9000));
}
