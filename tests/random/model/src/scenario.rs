//! What happens to a tree from outside.

use crate::additions::{Addition, Additions};
use crate::stage::Write;
use fastrand::Rng;

/// These happen in order.
#[derive(Clone, Debug)]
pub struct Step {
    pub writes: Vec<Write>,
    pub interruption: Option<Call>,
    pub tick: Call,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Tick { millis: u64, event: Option<i32> },
    Notify { millis: u64, event: i32 },
    Stop { millis: u64 },
    Halt,
    Reset,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    /// Decides how leaves answer.
    pub seed: u64,
    /// Whether user code may return errors.
    pub errs: bool,
    /// Whether user code may panic.
    pub panics: bool,
    /// Whether a key may be replaced with an earlier clone of itself.
    pub restores: bool,
    pub steps: Vec<Step>,
}

const STEPS: usize = 48;

impl Step {
    pub fn calls(&self) -> impl Iterator<Item = Call> {
        self.interruption.into_iter().chain([self.tick])
    }

    pub fn millis(&self) -> u64 {
        self.tick.millis().unwrap_or(0)
    }

    /// Makes it end with a plain tick at this time. A `stop` comes just before that.
    pub fn set_time(&mut self, millis: u64) {
        if self.calls().any(|call| matches!(call, Call::Stop { .. })) {
            self.interruption = Some(Call::Stop { millis });
        }
        self.tick = Call::Tick { millis, event: None };
    }
}

impl Call {
    /// Its time, unless it is one that cannot wait.
    pub fn millis(self) -> Option<u64> {
        match self {
            Self::Tick { millis, .. } | Self::Notify { millis, .. } | Self::Stop { millis } => Some(millis),
            Self::Halt | Self::Reset => None,
        }
    }
}

impl Scenario {
    pub fn new(seed: u64, additions: Additions) -> Self {
        let mut rng = Rng::with_seed(seed);
        // In a still world, observers have quiet spells and timers have time to run out.
        let (stillness, jumps, mut millis) = (rng.u32(2..8), rng.u32(0..4) == 0, 0_u64);
        let mut step = || {
            millis = match rng.u32(0..12) {
                0 if jumps => millis.saturating_sub(rng.u64(1..20)),
                1 if jumps => millis + rng.u64(5..1000),
                _ => millis + rng.u64(0..3),
            };
            let writes = if rng.u32(0..stillness) == 0 { rng.usize(1..4) } else { 0 };
            let tick = match rng.i32(0..16) {
                event @ 0..4 if additions.has(Addition::Notify) && rng.bool() => Call::Notify { millis, event },
                4 if additions.has(Addition::Stop) => Call::Stop { millis },
                event => Call::Tick { millis, event: Some(event).filter(|&event| event < 4) },
            };
            Step {
                writes: (0..writes).map(|_| Write::new(&mut rng)).collect(),
                interruption: [Call::Halt, Call::Halt, Call::Reset].get(rng.usize(0..80)).copied(),
                tick,
            }
        };
        let steps = (0..STEPS).map(|_| step()).collect();
        Self { seed, errs: rng.u32(0..3) == 0, panics: rng.u32(0..3) == 0, restores: true, steps }
    }

    /// Its first steps, at the times that a whole crowd shares, with no events and no panics to cut a tick short.
    pub fn in_a_crowd(mut self, steps: usize, propagates: bool) -> Self {
        self.steps.truncate(steps);
        self.steps.iter_mut().zip(0..).for_each(|(step, millis)| step.set_time(millis));
        Self { panics: self.panics && !propagates, ..self }
    }

    /// Whether its time never runs backwards.
    pub fn is_steady(&self) -> bool {
        self.steps.is_sorted_by_key(Step::millis)
    }
}
