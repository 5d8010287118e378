//! Random trees get random edits between saving and loading. `build.rs` writes them.

use crate::formats::{Saved, bytes, json, load_bytes};
use crate::world::World;
use bt_runtime::prelude::*;
use bt_runtime::save;
use std::collections::BTreeSet;

/// Says when it is entered, goes on and ends. Its literal means nothing.
#[action(on_halt = halt_job)]
fn job(w: &mut World, id: usize, _literal: u8, #[state] own: &mut (usize, bool)) -> Status {
    w.log.push(format!("{}:{id}", if own.0 == 0 { "enter" } else { "step" }));
    own.0 = id;
    let status = [Status::Success, Status::Success, Status::Success, Status::Failure].get(w.roll(9) as usize).copied();
    w.log.extend(status.map(|status| format!("{status:?}:{id}")));
    status.unwrap_or(Status::Running)
}

/// Takes two ticks for each third job.
fn halt_job(w: &mut World, (id, is_stopping): &mut (usize, bool)) -> Status {
    if *id % 3 == 0 && !std::mem::replace(is_stopping, true) {
        return Status::Running;
    }
    w.log.push(format!("halt:{id}"));
    Status::Success
}

trait Agent: Tree<World> {
    /// In JSON and in postcard.
    fn saves(&self) -> (serde_json::Value, Vec<u8>);
}

impl<T: Tree<World> + Saved> Agent for T {
    fn saves(&self) -> (serde_json::Value, Vec<u8>) {
        (json(self), bytes(self))
    }
}

struct Version {
    source: &'static str,
    /// Pairs of a job, and an earlier step that must have succeeded before it runs.
    needs: &'static [(usize, usize)],
    new: fn() -> Box<dyn Agent>,
    load: fn(&dyn Agent, bool) -> Box<dyn Agent>,
}

impl Version {
    const fn of<T: Tree<World> + Saved + Default + 'static>(
        source: &'static str,
        needs: &'static [(usize, usize)],
    ) -> Self {
        let load = |old: &dyn Agent, is_text: bool| -> Box<dyn Agent> {
            let (text, bytes) = old.saves();
            Box::new(if is_text { save::load::<T>(text) } else { load_bytes(&bytes) }.unwrap())
        };
        Self { source, needs, new: || Box::new(T::default()), load }
    }
}

/// A job that has been put at the end of a list.
struct Addition {
    job: usize,
    beside: &'static [usize],
    /// The list is a parallel, or is in one.
    is_fork: bool,
    is_forked: bool,
}

struct Family {
    /// A tree; the same with other literals; with the addition; and after some edits of any kind.
    versions: [Version; 4],
    addition: Addition,
}

#[allow(warnings, clippy::all, reason = "random trees have dead nodes")]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/families.rs"));
}

/// An agent, and what its jobs have said.
struct Player {
    agent: Box<dyn Agent>,
    world: World,
    tick: u64,
    running: BTreeSet<usize>,
    succeeded: BTreeSet<usize>,
}

impl Player {
    /// In a world of its own, after a number of ticks that the seed picks.
    fn new(version: &Version, seed: u64) -> Self {
        let (running, succeeded) = Default::default();
        let mut player = Self { agent: (version.new)(), world: World::seeded(seed), tick: 0, running, succeeded };
        (0..=seed % 13).for_each(|_| drop(player.play(version).unwrap()));
        player
    }

    /// One tick. It fails if a job is entered twice, halted twice, or runs before the steps that it needs.
    fn play(&mut self, version: &Version) -> Result<String, String> {
        self.world.drift();
        self.tick += 1;
        self.agent.next_wake(&self.world);
        let trace = self.world.tick(&mut self.agent, self.tick * 10);
        self.hear(&trace, version).map(|()| trace)
    }

    fn hear(&mut self, trace: &str, version: &Version) -> Result<(), String> {
        for (event, id) in trace.split(' ').filter_map(|word| word.split_once(':')) {
            let id = id.parse().map_err(|_| format!("a node has erred in {trace:?}"))?;
            let is_due = version.needs.iter().all(|&(job, step)| job != id || self.succeeded.contains(&step));
            self.succeeded.extend((event == "Success").then_some(id));
            let is_sound = match event {
                "enter" => is_due && self.running.insert(id),
                "step" => is_due && self.running.contains(&id),
                _ => self.running.remove(&id),
            };
            is_sound.then_some(()).ok_or_else(|| format!("{event}:{id} is out of turn in {trace:?}"))?;
        }
        Ok(())
    }
}

fn carry_on(old: &Version, new: &Version, seed: u64) -> Result<(), String> {
    let mut player = Player::new(old, seed);
    player.agent = (new.load)(&*player.agent, seed.is_multiple_of(2));
    for tick in 0..seed % 11 {
        // What is still being halted has to survive a save too.
        if tick < 3 && seed.is_multiple_of(3) {
            player.agent = (new.load)(&*player.agent, true);
        }
        player.play(new)?;
    }
    let mut stop = |tick: u64| {
        let outcome = player.agent.stop(&mut player.world, Time::from_millis(1000 + tick * 10));
        outcome.is_running()
    };
    (0..200).find(|&tick| !stop(tick)).ok_or("it does not stop")?;
    let trace = player.world.log.join(" ");
    player.hear(&trace, new)?;
    if player.running.is_empty() { Ok(()) } else { Err(format!("{:?} were never halted", player.running)) }
}

#[test]
fn after_any_edit_no_step_is_skipped_and_each_running_leaf_is_resumed_or_halted_once() {
    for (family, stranger) in generated::FAMILIES.iter().zip(generated::FAMILIES.iter().cycle().skip(1)) {
        let [first, _, extended, rewritten] = &family.versions;
        let pairs = [(first, extended), (extended, first), (first, rewritten), (rewritten, first)];
        for ((old, new), seed) in pairs.into_iter().chain([(first, &stranger.versions[3])]).cycle().zip(0..300) {
            if let Err(complaint) = carry_on(old, new, seed) {
                panic!("seed {seed}: {complaint}\nfrom {}\n  to {}", old.source, new.source);
            }
        }
    }
}

/// Plays the old tree beside the loaded one, up to the first word of the trace that is `until`.
#[track_caller]
fn assert_same_trace(old: &Version, new: &Version, seed: u64, until: &str) {
    let [mut kept, mut patched] = [(); 2].map(|()| Player::new(old, seed));
    patched.agent = (new.load)(&*patched.agent, seed.is_multiple_of(2));
    for _ in 0..12 {
        let (expected, found) = (kept.play(old).unwrap(), patched.play(new).unwrap());
        let length = found.split(' ').position(|word| word == until);
        let words = |trace: &str| trace.split(' ').take(length.unwrap_or(usize::MAX)).collect::<Vec<_>>().join(" ");
        assert_eq!(words(&found), words(&expected), "seed {seed}\nfrom {}\n  to {}", old.source, new.source);
        if length.is_some() {
            return;
        }
    }
}

#[test]
fn other_literals_change_no_trace() {
    for Family { versions: [first, tuned, ..], .. } in generated::FAMILIES {
        (0..40).for_each(|seed| assert_same_trace(first, tuned, seed, ""));
    }
}

#[test]
fn an_edit_off_the_running_path_changes_no_trace_until_the_run_gets_there() {
    let mut compared = 0;
    for Family { versions: [first, _, extended, _], addition } in generated::FAMILIES {
        // A branch that is added to a reactive selector, or to one inside it, changes what is open.
        let may_compare = !addition.is_fork && !first.source.contains("reactive");
        for seed in (0..60).filter(|_| may_compare) {
            let running = Player::new(first, seed).running;
            let is_ahead =
                !addition.is_forked && !running.is_empty() && running.iter().all(|&job| job < addition.beside[0]);
            if is_ahead || addition.beside.iter().any(|job| running.contains(job)) {
                assert_same_trace(first, extended, seed, &format!("enter:{}", addition.job));
                compared += 1;
            }
        }
    }
    assert!(compared > 20, "only {compared} runs were compared");
}
