//! Times whole frames of an app with many agents. Run it with `--release`.
//!
//! A word chooses the workloads whose names start with it. `--cpu` takes the CPU time of all threads, which other programs disturb less.

mod busy;
mod village;
mod waiting;

use std::time::{Duration, Instant};
use village::{Contender, Contenders};

const WARM_UP_FRAMES: usize = 320;
const ROUNDS: usize = 21;
const FRAMES_IN_ROUND: usize = 10;

type Cast = fn(agents: usize) -> Contenders;

fn main() {
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let start = Instant::now();
    let clock: &dyn Fn() -> Duration = match &flags[..] {
        [] => &|| start.elapsed(),
        [flag] if flag == "--cpu" => &|| cpu_time::ProcessTime::now().as_duration(),
        _ => panic!("expected `--cpu`, or names of workloads"),
    };
    let kinds: [(_, Cast, Cast); 2] =
        [("waiting", waiting::contenders, waiting::rivals), ("busy", busy::contenders, busy::rivals)];
    for (kind, contenders, rivals) in kinds {
        for agents in [10_000, 100_000] {
            let name = format!("{kind} x {agents}");
            if words.is_empty() || words.iter().any(|word| name.starts_with(word)) {
                compare(&name, contenders(agents), clock);
                // Apart from the others, whose caches it would empty.
                compare(&name, rivals(agents), clock);
            }
        }
    }
}

/// The contenders take turns, so that all meet the same noise.
fn compare(workload: &str, mut contenders: Contenders, clock: &dyn Fn() -> Duration) {
    let mut play = |frames: usize| {
        let time = |(_, contender): &mut (_, Box<dyn Contender>)| {
            let start = clock();
            (0..frames).for_each(|_| contender.play_frame());
            (clock() - start).as_secs_f64() * 1e6 / frames as f64
        };
        contenders.iter_mut().map(time).collect::<Vec<_>>()
    };
    play(WARM_UP_FRAMES);
    let rounds: Vec<_> = (0..ROUNDS).map(|_| play(FRAMES_IN_ROUND)).collect();
    let median = |value: &dyn Fn(&Vec<f64>) -> f64| {
        let mut values: Vec<_> = rounds.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        values[ROUNDS / 2]
    };
    let expected = contenders[0].1.work();
    for (index, (name, contender)) in contenders.iter_mut().enumerate() {
        let (micros, ratio) = (median(&|round| round[index]), median(&|round| round[index] / round[0]));
        let work = contender.work() as f64 / expected as f64;
        println!("{workload:<18}{name:<28}{micros:>10.1} µs{ratio:>9.2} x{:>8.1}% of the work", work * 100.0);
        assert!(contender.accepts(work), "`{name}` did other work");
    }
}
