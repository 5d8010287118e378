//! Runs contenders in turn, many times, and checks that they do the same work.

use cpu_time::ProcessTime;
use std::fmt;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// On a busy machine, the longer a sample is, the likelier it is to wait for a core. That is unfair to the slow.
pub const CPU_FLAG: &str = "--cpu";
static USES_CPU_TIME: LazyLock<bool> = LazyLock::new(|| std::env::args().any(|argument| argument == CPU_FLAG));

pub struct Workload {
    pub name: String,
    /// Agent ticks in one sample.
    pub ticks: usize,
    pub rounds: usize,
    /// The first is the baseline.
    pub contenders: Box<dyn Fn() -> Vec<Contender>>,
}

/// Takes the next sample, and returns a checksum of all leaf calls so far.
type Sample = Box<dyn FnMut(&mut Stopwatch) -> u64>;

pub struct Contender {
    pub name: &'static str,
    pub sample: Sample,
}

impl Contender {
    pub fn new(name: &'static str, sample: impl FnMut(&mut Stopwatch) -> u64 + 'static) -> Self {
        Self { name, sample: Box::new(sample) }
    }
}

#[derive(Default)]
pub struct Stopwatch {
    elapsed: Duration,
    allocations: u64,
}

impl Stopwatch {
    pub fn time(&mut self, mut work: impl FnMut()) {
        let counted = allocation_counter::measure(|| {
            let (cpu, start) = (USES_CPU_TIME.then(ProcessTime::now), Instant::now());
            timed_work(&mut work);
            self.elapsed += cpu.map_or_else(|| start.elapsed(), |start| start.elapsed());
        });
        self.allocations += counted.count_total;
    }
}

/// Callgrind counts what happens inside this.
#[inline(never)]
fn timed_work(work: &mut dyn FnMut()) {
    work();
    std::hint::black_box(());
}

pub struct Row {
    pub workload: String,
    pub contender: &'static str,
    /// The median over rounds.
    pub nanos: f64,
    /// The median over rounds of its time over the baseline's in that round.
    pub ratio: f64,
    pub allocations: f64,
}

pub fn compare(workload: &Workload) -> Vec<Row> {
    let mut contenders = (workload.contenders)();
    let mut round = |number: usize| {
        let mut samples: Vec<_> = contenders.iter().map(|_| (Stopwatch::default(), 0)).collect();
        // The order rotates, so that none always follows the one that leaves the caches coldest.
        for turn in 0..samples.len() {
            let index = (turn + number) % samples.len();
            samples[index].1 = (contenders[index].sample)(&mut samples[index].0);
        }
        for (contender, (_, checksum)) in contenders.iter().zip(&samples) {
            assert_eq!(*checksum, samples[0].1, "{}: `{}` did other work", workload.name, contender.name);
        }
        samples.into_iter().map(|(watch, _)| watch).collect::<Vec<_>>()
    };
    round(0);
    let rounds: Vec<_> = (0..workload.rounds).map(round).collect();
    let median = |value: &dyn Fn(&[Stopwatch]) -> f64| {
        let mut values: Vec<_> = rounds.iter().map(|round| value(round)).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let ticks = workload.ticks as f64;
    let row = |(index, contender): (usize, &Contender)| Row {
        workload: workload.name.clone(),
        contender: contender.name,
        nanos: median(&|round| round[index].elapsed.as_secs_f64() * 1e9 / ticks),
        ratio: median(&|round| round[index].elapsed.div_duration_f64(round[0].elapsed)),
        allocations: rounds.iter().map(|round| round[index].allocations).sum::<u64>() as f64
            / ticks
            / rounds.len() as f64,
    };
    contenders.iter().enumerate().map(row).collect()
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { workload, contender, nanos, ratio, allocations } = self;
        write!(f, "{workload:<36}{contender:<30}{nanos:>9.2} ns{ratio:>9.2} x{allocations:>8.2} allocations")
    }
}
