//! A context that can be saved, and leaves whose answers come from its dice.

use bt_runtime::prelude::*;

#[derive(Default, Serialize, Deserialize)]
pub struct World {
    pub a: Key<bool>,
    pub b: Key<bool>,
    pub target: Key<Option<u32>>,
    pub alarm: Signal,
    pub plain: u32,
    pub dice: u64,
    pub log: Vec<String>,
}

impl World {
    pub fn seeded(dice: u64) -> Self {
        Self { dice, ..Self::default() }
    }

    pub fn roll(&mut self, sides: u32) -> u32 {
        let mut dice = fastrand::Rng::with_seed(self.dice);
        let roll = dice.u32(..sides);
        self.dice = dice.get_seed();
        roll
    }

    /// Changes something, now and then.
    pub fn drift(&mut self) {
        match self.roll(12) {
            0 | 1 => *self.a ^= true,
            2 | 3 => *self.b ^= true,
            4 => {
                let target = self.roll(3).checked_sub(1);
                self.target.set(target);
            }
            5 => self.alarm.emit(),
            6 => self.plain = self.roll(4),
            _ => {}
        }
    }

    pub fn note(&mut self, entry: impl std::fmt::Debug) {
        self.log.push(format!("{entry:?}"));
    }

    /// Ticks at this many milliseconds, and gives all that happened.
    pub fn tick<V: std::fmt::Debug>(&mut self, tree: &mut impl Tree<Self, V>, millis: u64) -> String {
        let outcome = tree.tick(self, Time::from_millis(millis));
        self.note(outcome);
        std::mem::take(&mut self.log).join(" ")
    }
}

/// Runs for a while, and then succeeds with a number, fails or errs.
#[action(on_halt = halted)]
pub fn work(w: &mut World, id: u32, #[state] ticks: &mut u32) -> Result<Outcome<u32>, String> {
    *ticks += 1;
    w.note((id, *ticks));
    match w.roll(12) {
        0..4 => Ok(Outcome::Success(w.roll(100))),
        4 => Ok(Outcome::Failure(Failure::new())),
        5 => Err(format!("job {id} went wrong")),
        _ => Ok(Outcome::Running),
    }
}

fn halted(w: &mut World, ticks: &mut u32) {
    w.note(("halted", *ticks));
}

/// As `work`, but halting it takes as many ticks as it has had, up to three.
#[action(on_halt = winds_down)]
pub fn slow(w: &mut World, id: u32, #[state] ticks: &mut u32) -> Outcome<u32> {
    *ticks = 3.min(*ticks + 1);
    w.note(("slow", id, *ticks));
    match w.roll(8) {
        0 => Outcome::Success(id),
        1 => Outcome::Failure(Failure::new()),
        _ => Outcome::Running,
    }
}

fn winds_down(w: &mut World, ticks: &mut u32) -> Status {
    *ticks = ticks.saturating_sub(1).min(2);
    w.note(("winds down", *ticks));
    if *ticks == 0 { Status::Success } else { Status::Running }
}

/// Never ends. Its state is private to this module.
#[action]
pub fn busy(w: &mut World, #[state] progress: &mut Progress) -> Status {
    progress.ticks += 1;
    w.note(progress.ticks);
    Status::Running
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    ticks: u32,
}

#[action]
pub fn count(w: &mut World, #[memory] calls: &mut u32) -> u32 {
    *calls += 1;
    w.note(("count", *calls));
    *calls
}

#[action]
pub fn say(w: &mut World, what: impl std::fmt::Debug) {
    w.note(what);
}

#[condition]
pub fn shaky(w: &World) -> Result<bool, &'static str> {
    if w.plain == 3 { Err("no reading") } else { Ok(*w.a) }
}

/// Ticks one child in each tick, in turn, and leaves the others running.
#[control]
pub fn in_turn<C>(cx: &mut C, children: &mut impl Children<C>, #[state] turn: &mut usize) -> Status {
    *turn += 1;
    match children.tick(*turn % children.len(), cx) {
        Status::Failure => Status::Failure,
        _ => Status::Running,
    }
}
