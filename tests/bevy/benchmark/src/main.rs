//! Times whole frames of an app with many agents. Run it with `--release`. A word chooses the workloads whose names start with it.

mod busy;
mod village;
mod waiting;

use std::time::Instant;
use village::{Contender, Contenders};

const WARM_UP_FRAMES: usize = 320;
const ROUNDS: usize = 21;
const FRAMES_IN_ROUND: usize = 10;

type Cast = fn(agents: usize) -> Contenders;

fn main() {
    let chosen = std::env::args().nth(1).unwrap_or_default();
    let kinds: [(_, Cast, Cast); 2] =
        [("waiting", waiting::contenders, waiting::rivals), ("busy", busy::contenders, busy::rivals)];
    for (kind, contenders, rivals) in kinds {
        for agents in [10_000, 100_000] {
            let name = format!("{kind} x {agents}");
            if name.starts_with(&chosen) {
                compare(&name, contenders(agents));
                // Apart from the others, whose caches it would empty.
                compare(&name, rivals(agents));
            }
        }
    }
}

/// The contenders take turns, so that all meet the same noise.
fn compare(workload: &str, mut contenders: Contenders) {
    let mut play = |frames: usize| {
        let time = |(_, contender): &mut (_, Box<dyn Contender>)| {
            let start = Instant::now();
            (0..frames).for_each(|_| contender.play_frame());
            start.elapsed().as_secs_f64() * 1e6 / frames as f64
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
