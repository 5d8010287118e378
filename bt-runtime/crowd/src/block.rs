//! Some thousands of agents, with all that is needed to tick them apart from the rest.

use super::bells::Bells;
use super::set::Set;
use super::wheel::Alarm;
use super::{AgentId, BLOCK};
use alloc::sync::Arc;
use alloc::vec::Vec;
use bt_core::{Outcome, Schedule, Step, Time, Tree, Wake};
use core::task::Waker;

struct Place<T, Context> {
    agent: Option<(T, Context)>,
    /// The deadline of the alarm that was set last. The wheel may still hold others, which no longer count.
    deadline: Time,
}

/// No alarm has this deadline, since each is later than the tick that sets it.
const NO_ALARM: Time = Time::ZERO;

pub struct Block<T, Context> {
    /// The index in the crowd of its first place.
    first: u32,
    places: Vec<Place<T, Context>>,
    generations: Vec<u32>,
    /// A waker stays with its place. One that a former agent gave away can only cause a needless tick.
    wakers: Vec<Waker>,
    awake: Set,
    /// The places of the alarms that have come, whether or not those still count.
    alarmed: Vec<u16>,
    bells: Arc<Bells>,
}

impl<T, Context> Block<T, Context> {
    pub fn new(first: u32) -> Self {
        let (places, generations, wakers, alarmed) = Default::default();
        Self { first, places, generations, wakers, awake: Set::EMPTY, alarmed, bells: Bells::new() }
    }

    pub fn is_full(&self) -> bool {
        self.places.len() == BLOCK
    }

    pub fn add_place(&mut self) -> AgentId {
        let place = self.places.len();
        self.places.push(Place { agent: None, deadline: NO_ALARM });
        self.generations.push(0);
        self.wakers.push(self.bells.waker(place));
        id_at(self.first, place, &self.generations)
    }

    pub fn fill(&mut self, id: AgentId, tree: T, context: Context) {
        let place = id.index() % BLOCK;
        (self.places[place].agent, self.generations[place]) = (Some((tree, context)), id.generation);
        self.awake.insert(place);
    }

    #[inline]
    fn place_of(&self, id: AgentId) -> Option<usize> {
        Some(id.index() % BLOCK).filter(|&place| self.generations.get(place) == Some(&id.generation))
    }

    pub fn take(&mut self, id: AgentId) -> Option<(T, Context)> {
        self.place_of(id).and_then(|place| self.places[place].agent.take())
    }

    #[inline]
    pub fn get(&self, id: AgentId) -> Option<(&T, &Context)> {
        self.places[self.place_of(id)?].agent.as_ref().map(|(tree, context)| (tree, context))
    }

    #[inline]
    pub fn get_mut(&mut self, id: AgentId) -> Option<(&mut T, &mut Context)> {
        let place = self.place_of(id)?;
        self.awake.insert(place);
        self.places[place].agent.as_mut().map(|(tree, context)| (tree, context))
    }

    pub fn is_awake(&self, id: AgentId) -> bool {
        let place = id.index() % BLOCK;
        self.get(id).is_some() && (self.awake.contains(place) || self.bells.is_rung(place))
    }

    pub fn iter(&self) -> impl Iterator<Item = (AgentId, &T, &Context)> {
        self.places.iter().enumerate().filter_map(|(place, Place { agent, .. })| {
            agent.as_ref().map(|(tree, context)| (id_at(self.first, place, &self.generations), tree, context))
        })
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (AgentId, &mut T, &mut Context)> {
        self.places.iter_mut().enumerate().filter_map(|(place, Place { agent, .. })| {
            let (tree, context) = agent.as_mut()?;
            self.awake.insert(place);
            Some((id_at(self.first, place, &self.generations), tree, context))
        })
    }

    #[inline]
    pub fn ring(&mut self, alarm: Alarm) {
        self.alarmed.push((alarm.agent as usize % BLOCK) as u16);
    }

    /// The alarms after `now` that count.
    pub fn alarms(&self, now: Time) -> impl Iterator<Item = Alarm> {
        let alarm = |(place, &Place { deadline, .. })| Alarm { deadline, agent: self.first + place as u32 };
        self.places.iter().enumerate().map(alarm).filter(move |alarm| alarm.deadline > now)
    }

    pub fn tick<Value, Event>(
        &mut self,
        now: Time,
        mut set_alarm: impl FnMut(Alarm),
        mut ended: impl FnMut(AgentId, Outcome<Value>),
    ) where
        T: Tree<Context, Value, Event>,
    {
        let Self { first, places, generations, wakers, awake, alarmed, bells } = self;
        let (first, wakers, places) = (*first, &wakers[..places.len()], &mut places[..]);
        bells.answer(|place| awake.insert(place));
        // Sleepers have left the cache. In a loop this tight, the waits for their memory overlap.
        for place in alarmed.drain(..).map(usize::from) {
            let Place { agent, deadline } = &places[place];
            if agent.is_some() && *deadline != NO_ALARM && *deadline <= now {
                awake.insert(place);
            }
        }
        awake.retain(|place| {
            let Place { agent: Some((tree, context)), deadline: set_for } = &mut places[place] else { return false };
            let outcome = tree.tick_with(context, &mut Step::new(now).with_waker(&wakers[place]));
            if !outcome.is_running() {
                ended(id_at(first, place, generations), outcome);
                return true;
            }
            let mut schedule = Schedule::default();
            tree.schedule(context, &mut schedule);
            match schedule.wake() {
                _ if schedule.is_watching() => return true,
                Wake::At(deadline) if deadline > now => {
                    if core::mem::replace(set_for, deadline) != deadline {
                        set_alarm(Alarm { deadline, agent: first + place as u32 });
                    }
                }
                Wake::Idle => *set_for = NO_ALARM,
                _ => return true,
            }
            false
        });
    }
}

#[inline]
fn id_at(first: u32, place: usize, generations: &[u32]) -> AgentId {
    AgentId { index: first + place as u32, generation: generations[place] }
}
