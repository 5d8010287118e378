//! The calls that users make on an outermost tree.

use super::{Absent, Jumps, catch, release, request, rethrow};
use super::{Blank, Compiled, Frame, Host, Input, KeptBy, Machine, Modes, Panic, Reply, Reporting, Schedule, State};
use crate::{Failure, Outcome, Request, Step, Time, Wake};
use core::any::Any;

const MAX_REGIONS_IN_REGISTERS: usize = 20;

/// A tree's state, with its random generator if `RANDOM` is 1.
#[derive(Clone, Debug)]
pub struct Root<S, Kept, const RANDOM: usize, Strays = Absent> {
    pub run: S,
    pub kept: Kept,
    pub generator: Generator<RANDOM>,
    pub strays: Strays,
}

/// Zero until it is seeded or first used. Bytes, so that an absent one does not raise the alignment.
#[derive(Clone, Debug)]
pub struct Generator<const PRESENT: usize>(pub [[u8; 8]; PRESENT]);

impl<S: State<Kept = Kept>, Kept: Blank, const RANDOM: usize, Strays: Blank> Root<S, Kept, RANDOM, Strays> {
    #[inline]
    pub fn new(mut params: Option<S::Params>) -> Self {
        let mut root =
            Self { run: S::BLANK, kept: Kept::BLANK, generator: Generator([[0; 8]; RANDOM]), strays: Strays::BLANK };
        root.run.swap_params(&mut root.kept, &mut params);
        root
    }

    #[inline(always)]
    pub fn parts(&mut self) -> (&mut S, &mut Kept, &mut [[u8; 8]]) {
        (&mut self.run, &mut self.kept, &mut self.generator.0)
    }

    #[inline]
    pub fn seed(&mut self, seed: u64) {
        self.generator.0.fill(super::order::seeded(seed).to_le_bytes());
    }

    #[inline]
    pub fn inherit_seed(&mut self, draw: &mut dyn FnMut() -> u64) {
        if self.generator.0.first() == Some(&[0; 8]) {
            self.seed(draw());
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tick<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    tree: &mut T,
    cx: &mut Cx,
    host: &mut H,
    now: Time,
) -> Outcome<T::Value> {
    advance(tree, cx, host, Input::at(now), false)
}

#[inline]
pub fn step<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    tree: &mut T,
    cx: &mut Cx,
    outer: &mut H,
    step: &mut Step<'_, Cx>,
    event: Option<&dyn Any>,
) -> Outcome<T::Value> {
    let (request, now) = (step.request(), step.now());
    let (extras, on_error) = step.split(event);
    let input = Input { now, extras: &extras };
    let host = &mut Reporting { outer, on_error };
    if request == Request::Halt {
        force(tree, cx, host, input, false);
        return Outcome::Failure(Failure::stopped());
    }
    advance(tree, cx, host, input, request == Request::Stop)
}

/// Comes before the step of a tree that is outdated, and says whether that can follow. No tracer hears it.
#[cold]
pub fn catch_up<T: Compiled<State: Machine<Cx>>, Cx: ?Sized>(
    tree: &mut T,
    cx: &mut Cx,
    step: &mut Step<'_, Cx>,
) -> bool {
    // A run that the program stops ends as it is.
    if matches!(step.request(), Request::Stop | Request::Halt) || tree.state().0.is_stopping() {
        return true;
    }
    let now = step.now();
    let (extras, on_error) = step.split(None);
    let (input, host) =
        (Input { now, extras: &extras }, &mut Reporting { outer: &mut super::Plain::<true> {}, on_error });
    if !halt_strays(tree, cx, host, input, Modes::USUAL) {
        return false;
    }
    let ((run, _, generator), mut strays) = (tree.parts(), Blank::BLANK);
    // A panic waits until the tree is whole again.
    let modes = Modes { defers: true, ..Modes::USUAL };
    let frame = &mut Frame::new(input, modes, generator.first().map_or(0, |bytes| u64::from_le_bytes(*bytes)));
    let reply = run.catch_up(&mut strays, cx, host, frame);
    generator.fill(frame.generator.to_le_bytes());
    if let Some(kept) = tree.strays_mut() {
        *kept = strays;
    }
    frame.close();
    if let Some(panic) = frame.panic.take() {
        rethrow(panic);
    }
    reply != Reply::Running
}

pub fn halt<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(tree: &mut T, cx: &mut Cx, host: &mut H) {
    force(tree, cx, host, Input::at(Time::ZERO), false);
}

pub fn reset<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(tree: &mut T, cx: &mut Cx, host: &mut H) {
    force(tree, cx, host, Input::at(Time::ZERO), true);
}

/// One tick, which halts the run if it `stops` or an earlier one did.
#[cfg_attr(not(debug_assertions), inline(always))]
fn advance<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    tree: &mut T,
    cx: &mut Cx,
    host: &mut H,
    input: Input<'_>,
    stops: bool,
) -> Outcome<T::Value> {
    if const { T::State::TRAITS.cleans_up }
        && !tree.strays().is_empty()
        && !halt_strays(tree, cx, host, input, Modes::USUAL)
    {
        return Outcome::Running;
    }
    let (run, kept, generator) = tree.parts();
    // The optimizer would split a tree in a local variable into registers. With many counters, that takes it minutes.
    if const { T::State::TRAITS.regions > MAX_REGIONS_IN_REGISTERS } {
        core::hint::black_box(&raw const *run);
    }
    let again = input.exchange.is_some_and(|exchange| exchange.is_repeat);
    let frame = &mut Frame::new(input, Modes { again, ..Modes::USUAL }, 0);
    if const { T::State::TRAITS.is_random } {
        frame.generator = u64::from_le_bytes(generator[0]);
    }
    let reply = if H::PROPAGATES {
        catch(|| step_or_stop::<T, Cx, H>(run, kept, cx, host, frame, stops))
    } else {
        Ok(step_or_stop::<T, Cx, H>(run, kept, cx, host, frame, stops))
    };
    if const { T::State::TRAITS.is_random } {
        generator[0] = frame.generator.to_le_bytes();
    }
    let reply = if H::PROPAGATES { frame.panic.take().map_or(reply, Err) } else { reply };
    let outcome = match reply {
        Err(panic) => abandon(panic, run, kept, cx, host, frame),
        // With a way out of its own, the optimizer can see that the usual tick leaves nothing to drop.
        Ok(Reply::Running) => {
            frame.close();
            return Outcome::Running;
        }
        Ok(Reply::Success) => Outcome::Success(T::take_value(run)),
        Ok(Reply::Failure | Reply::Neither) => Outcome::Failure(frame.failure()),
    };
    frame.close();
    outcome
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn step_or_stop<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    run: &mut T::State,
    kept: &mut KeptBy<T::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
    stops: bool,
) -> Reply {
    if !(stops || const { T::State::TRAITS.lingers } && run.is_stopping()) {
        return run.run::<H, { request::STEP }>(kept, cx, host, frame, 0);
    }
    match run.run::<H, { request::HALT }>(kept, cx, host, frame, 0) {
        Reply::Running => return Reply::Running,
        // An uninterruptible section has ended the run.
        Reply::Success => drop(T::take_value(run)),
        Reply::Failure | Reply::Neither => {}
    }
    frame.fail_with(Failure::stopped());
    Reply::Failure
}

/// Halts the run without waiting for clean-up.
fn force<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    tree: &mut T,
    cx: &mut Cx,
    host: &mut H,
    input: Input<'_>,
    forgets: bool,
) {
    if !tree.strays().is_empty() {
        halt_strays(tree, cx, host, input, Modes::FORCED);
    }
    let (run, kept, generator) = tree.parts();
    let frame = &mut Frame::new(input, Modes::FORCED, generator.first().map_or(0, |bytes| u64::from_le_bytes(*bytes)));
    run.run::<H, { request::HALT }>(kept, cx, host, frame, 0);
    generator.fill(frame.generator.to_le_bytes());
    if forgets {
        run.run::<H, { request::FORGET }>(kept, cx, host, frame, 0);
    }
    frame.close();
    if let Some(panic) = frame.panic.take() {
        rethrow(panic);
    }
}

/// Gives each stray a step of its halt, and says whether all have ended.
#[cold]
fn halt_strays<T: Compiled<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    tree: &mut T,
    cx: &mut Cx,
    host: &mut H,
    input: Input<'_>,
    modes: Modes,
) -> bool {
    let frame = &mut Frame::new(input, modes, 0);
    if let Some(strays) = tree.strays_mut() {
        strays.retain(|run, kept| run.run::<H, { request::STRAY }>(kept, cx, host, frame, 0) == Reply::Running);
    }
    frame.close();
    if let Some(panic) = frame.panic.take() {
        rethrow(panic);
    }
    tree.strays().is_empty()
}

pub fn shift_time<T: Compiled<State: Machine<Cx>>, Cx: ?Sized>(tree: &mut T, from: Time, to: Time) {
    let (run, kept, _) = tree.parts();
    run.shift_time(kept, Jumps::new(from, to));
}

/// Clears what outlives a tree's runs, but for its arguments.
pub fn forget<S: State, Cx: ?Sized, H: Host<Cx>>(
    run: &mut S,
    kept: &mut S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    let mut params = None;
    run.swap_params(kept, &mut params);
    release::<S, Cx, H, _>(kept, 0, cx, host, frame);
    run.swap_params(kept, &mut params);
    Reply::Neither
}

/// Halts what a panic has left of a run, and lets the panic go on.
#[cold]
fn abandon<S: Machine<Cx>, Cx: ?Sized, H: Host<Cx>>(
    panic: Panic,
    run: &mut S,
    kept: &mut S::Kept,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> ! {
    (frame.modes, frame.abandons) = (Modes::FORCED, true);
    run.run::<H, { request::HALT }>(kept, cx, host, frame, 0);
    run.drop_run(kept, cx, host, frame);
    frame.close();
    *frame.panic = None;
    rethrow(panic)
}

#[inline]
pub fn schedule<T: Compiled<State: Machine<Cx>>, Cx: ?Sized>(tree: &T, cx: &Cx, schedule: &mut Schedule) {
    let (run, kept) = tree.state();
    if const { T::State::TRAITS.cleans_up } && !tree.strays().is_empty() {
        return schedule.add(Wake::NextTick);
    }
    if run.is_running() { run.wake(kept, cx, schedule) } else { schedule.add(Wake::Now) }
}

#[inline]
pub fn next_wake<T: Compiled<State: Machine<Cx>>, Cx: ?Sized>(tree: &T, cx: &Cx) -> Wake {
    let mut wanted = Schedule::default();
    schedule(tree, cx, &mut wanted);
    wanted.wake()
}
