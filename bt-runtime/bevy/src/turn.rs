//! One agent's share of a frame.

use crate::alarm::{Alarm, Woken};
use crate::behavior::{Held, Stop};
use crate::params::{AgentData, Surroundings};
use crate::watch::Reads;
use crate::{Agent, AgentTree, Behavior, Own, TickEvery};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryItem;
use bevy_ecs::world::CommandQueue;
use bt_runtime::{Outcome, Request, Schedule, Step, Time, Tree, Wake};
use core::cell::RefCell;
use core::marker::PhantomData;
use core::task::Waker;

type Ended<O, Value> = fn(&mut Agent<'_, O>, Outcome<Value>);

/// How the trees of one kind are run.
pub(crate) struct Rules<T, O: Own, Value, Event> {
    pub ended: Option<Ended<O, Value>>,
    pub parallel_from: usize,
    #[cfg(feature = "viewer")]
    pub shown: Option<crate::viewer::AsTree<T, O, Value, Event>>,
    signature: PhantomData<fn(T, Event)>,
}

impl<T, O: Own, Value, Event> Default for Rules<T, O, Value, Event> {
    fn default() -> Self {
        Self {
            ended: None,
            parallel_from: 1024,
            #[cfg(feature = "viewer")]
            shown: None,
            signature: PhantomData,
        }
    }
}

impl<T, O: Own, Value, Event> Clone for Rules<T, O, Value, Event> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, O: Own, Value, Event> Copy for Rules<T, O, Value, Event> {}

/// What the turns on one thread leave behind.
#[derive(Default)]
pub(crate) struct Output {
    pub queue: CommandQueue,
    pub reads: RefCell<Reads>,
}

/// What all turns in a frame share.
pub(crate) struct Turns<'a, T, O: Own, Value, Event> {
    pub rules: Rules<T, O, Value, Event>,
    pub around: &'a Surroundings<'a, 'a>,
    pub woken: &'a Woken,
    pub now: Time,
}

/// Calls `$call` with the tree that `$held` holds. The plain one is not behind a `dyn`, so that it is inlined.
macro_rules! with_tree {
    ($rules:expr, $held:expr, |$tree:ident| $call:expr) => {
        match $held {
            Held::Plain($tree) => $call,
            #[cfg(feature = "viewer")]
            Held::Shown(shown) => {
                let as_tree = $rules.shown.expect("only a plugin with a viewer shows trees");
                let $tree = as_tree(shown.as_mut().expect("it is not being moved"));
                $call
            }
        }
    };
}

impl<T: AgentTree<O, Value, Event>, O: Own, Value, Event: Send + Sync + 'static> Turns<'_, T, O, Value, Event> {
    /// Ticks an agent whose alarm has come, and sets that again.
    ///
    /// This is kept small enough to become part of Bevy's loop, since moving a query's item into a call costs as much as a tick.
    #[inline(always)]
    pub fn take(&self, agent: QueryItem<'_, '_, AgentData<T, O, Event>>, output: &mut Output) {
        let (entity, behavior, mut alarm, rate, inbox, own) = agent;
        let events = inbox.filter(|inbox| !inbox.events.is_empty()).map(|inbox| &mut inbox.into_inner().events);
        let mut agent = self.agent(entity, O::lend(own), &mut output.queue);
        *alarm.bypass_change_detection() = self.tick(behavior.into_inner(), &mut agent, rate, events, &output.reads);
    }

    #[inline(never)]
    fn tick<'a>(
        &self,
        behavior: &'a mut Behavior<T>,
        agent: &mut Agent<'a, O>,
        rate: Option<&TickEvery>,
        events: Option<&mut Vec<Event>>,
        reads: &'a RefCell<Reads>,
    ) -> Alarm<T> {
        let Behavior { tree, waker, writes, last_tick, stop } = behavior;
        if let Some(allowed) = rate.and_then(|rate| rate.holds_back(agent.entity, *last_tick, self.now))
            && *stop != Stop::Asked
        {
            return Alarm::at(allowed);
        }
        (*last_tick, agent.writes) = (Some(self.now), writes);
        let waker = &*waker.get_or_insert_with(|| self.woken.waker(agent.entity));
        let deadline = with_tree!(self.rules, tree, |tree| {
            let is_running = if *stop == Stop::NotAsked && events.is_none() {
                let outcome = tree.tick_with(agent, &mut self.step(waker, Request::Tick));
                self.hear(agent, outcome)
            } else {
                self.interrupt(tree, agent, waker, events.unwrap_or(&mut Vec::new()), stop)
            };
            if is_running { sleep(tree, agent, reads) } else { None }
        });
        deadline.map_or(Alarm::AWAKE, Alarm::at)
    }

    /// A tick with events, or of a tree that is to stop. Answers whether the run goes on.
    #[inline(never)]
    fn interrupt<'a>(
        &self,
        tree: &mut (impl Tree<Agent<'a, O>, Value, Event> + ?Sized),
        agent: &mut Agent<'a, O>,
        waker: &Waker,
        events: &mut Vec<Event>,
        stop: &mut Stop,
    ) -> bool {
        if *stop != Stop::NotAsked {
            events.clear();
            let request =
                if core::mem::replace(stop, Stop::UnderWay) == Stop::Asked { Request::Stop } else { Request::Tick };
            let outcome = tree.tick_with(agent, &mut self.step(waker, request));
            if !outcome.is_running() {
                crate::leaving::remove_stopped::<T, O>(agent);
            }
            return self.hear(agent, outcome);
        }
        let (mut is_running, count) = (true, events.len());
        for (number, event) in (1..).zip(events.drain(..)) {
            let request = if number == count { Request::Tick } else { Request::Notify };
            let outcome = tree.process_with(agent, &mut self.step(waker, request), &event);
            is_running = self.hear(agent, outcome);
        }
        is_running
    }

    /// Halts the tree of an agent that is leaving.
    pub fn halt(&self, agent: QueryItem<'_, '_, AgentData<T, O, Event>>, queue: &mut CommandQueue) {
        let (entity, behavior, .., own) = agent;
        let mut agent = self.agent(entity, O::lend(own), queue);
        let Behavior { tree, writes, .. } = behavior.into_inner();
        agent.writes = writes;
        with_tree!(self.rules, tree, |tree| tree.halt(&mut agent));
    }

    /// It has yet to be given its `writes`.
    #[inline(always)]
    fn agent<'a>(&'a self, entity: Entity, own: O::Items<'a>, queue: &'a mut CommandQueue) -> Agent<'a, O> {
        Agent { entity, own, writes: &mut [], around: self.around, queue, reads: None }
    }

    #[inline]
    fn step<'w, Cx>(&self, waker: &'w Waker, request: Request) -> Step<'w, Cx> {
        Step::new(self.now).with_waker(waker).with_request(request)
    }

    /// Answers whether the run goes on.
    #[inline]
    fn hear(&self, agent: &mut Agent<'_, O>, outcome: Outcome<Value>) -> bool {
        if outcome.is_running() {
            return true;
        }
        if let Some(ended) = self.rules.ended {
            ended(agent, outcome);
        }
        false
    }
}

/// Until when a running tree can sleep, if it can. What must wake it sooner goes into `reads`.
#[inline]
fn sleep<'a, O: Own, Value, Event>(
    tree: &(impl Tree<Agent<'a, O>, Value, Event> + ?Sized),
    agent: &mut Agent<'a, O>,
    reads: &'a RefCell<Reads>,
) -> Option<Time> {
    // Most who are asked stay awake, and for those nothing need be noted.
    if matches!(tree.next_wake(agent), Wake::Now | Wake::NextTick) {
        return None;
    }
    agent.reads = Some(reads);
    let mut schedule = Schedule::default();
    tree.schedule(agent, &mut schedule);
    match (schedule.wake(), core::mem::take(&mut reads.borrow_mut().is_unbounded) || schedule.is_watching()) {
        (Wake::At(deadline), false) => Some(deadline),
        (Wake::Idle, false) => Some(Time::MAX),
        _ => None,
    }
}
