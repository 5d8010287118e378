//! Compiled trees behind one interface, so that little code is compiled for each.

use crate::leaves::culprit;
use crate::value::Value;
use crate::world::World;
use bt_runtime::prelude::*;
use std::any::Any;
use std::marker::PhantomData;
use std::task::{Poll, Waker};
use test_model::scenario::Call;
use test_model::stage::{Cause, Entry};

pub trait Agent: Any {
    /// Returns how the call ended.
    fn call(&mut self, world: &mut World, call: Call, waker: Option<&Waker>) -> Entry;

    fn next_wake(&self, world: &World) -> Wake;
}

pub trait Crowd {
    fn call(&mut self, index: usize, world: &mut World, call: Call) -> Entry;

    /// Returns what the closure heard.
    fn tick_all(&mut self, worlds: &mut [World], now: Time) -> Vec<(usize, Entry)>;
}

/// A tree, or a list of trees, whose value is a `V`.
pub struct Typed<T, V>(pub T, PhantomData<V>);

impl<T, V> Typed<T, V> {
    pub fn boxed(inner: T) -> Box<Self> {
        Box::new(Self(inner, PhantomData))
    }
}

impl<T: Tree<World, V, i32> + 'static, V: Value + 'static> Agent for Typed<T, V> {
    fn call(&mut self, world: &mut World, call: Call, waker: Option<&Waker>) -> Entry {
        perform(&mut self.0, world, call, waker)
    }

    fn next_wake(&self, world: &World) -> Wake {
        self.0.next_wake(world)
    }
}

impl<T: Tree<World, V, i32>, V: Value> Crowd for Typed<Vec<T>, V> {
    fn call(&mut self, index: usize, world: &mut World, call: Call) -> Entry {
        perform(&mut self.0[index], world, call, None)
    }

    fn tick_all(&mut self, worlds: &mut [World], now: Time) -> Vec<(usize, Entry)> {
        let mut ended = Vec::new();
        T::tick_all(&mut self.0, worlds, now, |index, outcome| ended.push((index, ticked(outcome))));
        ended
    }
}

fn perform<V: Value>(
    tree: &mut dyn Tree<World, V, i32>,
    world: &mut World,
    call: Call,
    waker: Option<&Waker>,
) -> Entry {
    match (call, waker) {
        (Call::Tick { millis, event: Some(event) }, _) => {
            return ticked(tree.process(world, Time::from_millis(millis), &event));
        }
        (Call::Tick { millis, .. }, Some(waker)) => {
            return ticked(tree.tick_with_waker(world, Time::from_millis(millis), waker));
        }
        (Call::Tick { millis, .. }, None) => return ticked(tree.tick(world, Time::from_millis(millis))),
        (Call::Notify { millis, event }, _) => return ticked(tree.notify(world, Time::from_millis(millis), &event)),
        (Call::Stop { millis }, _) => return ticked(tree.stop(world, Time::from_millis(millis))),
        (Call::Halt, _) => tree.halt(world),
        (Call::Reset, _) => tree.reset(world),
    }
    Entry::Stopped
}

fn ticked<V: Value>(outcome: Outcome<V>) -> Entry {
    Entry::Ticked(match outcome {
        Outcome::Running => Poll::Pending,
        Outcome::Success(value) => Poll::Ready(Ok(value.digest())),
        Outcome::Failure(failure) if failure.is_timeout() => Poll::Ready(Err(Cause::Timeout)),
        Outcome::Failure(failure) if failure.is_stopped() => Poll::Ready(Err(Cause::Stopped)),
        Outcome::Failure(failure) => {
            Poll::Ready(Err(failure.error().map_or(Cause::Plain, |error| Cause::Error(culprit(error)))))
        }
    })
}
