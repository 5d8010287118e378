//! State that is large, or that many calls could each have had a copy of.

use bt_runtime::prelude::*;

struct Map([u8; 256 << 10]);

impl Default for Map {
    fn default() -> Self {
        Self([0; 256 << 10])
    }
}

#[action]
fn survey(ticks: &mut u8, #[state] map: &mut Map) -> Status {
    (*ticks, map.0[99]) = (*ticks + 1, map.0[99] + 1);
    if map.0[99] == 2 { Status::Success } else { Status::Running }
}

bt! {
    tree Surveyor(ticks: u8) { survey; survey; wait(1s) }

    tree Once(ticks: u8) { survey }
    tree Thrice(ticks: u8) { Once; Once; Once }
    tree NineTimes(ticks: u8) { Thrice; Thrice; Thrice }
}

#[test]
fn a_quarter_of_a_megabyte_runs_on_a_stack_of_two() {
    let run = || {
        let (mut tree, mut ticks) = (Box::new(Surveyor::new()), 0);
        (0..3).for_each(|_| assert!(tree.tick(&mut ticks, Time::ZERO).is_running()));
        tree.halt(&mut ticks);
        ticks
    };
    assert_eq!(std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap(), 4);
}

#[test]
fn calls_that_never_run_together_share_their_memory() {
    assert!(size_of::<NineTimes>() < size_of::<Map>() + 16);
}
