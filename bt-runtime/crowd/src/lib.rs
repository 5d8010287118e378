//! Many agents, of which only those that are due get a tick.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod bells;
mod block;
mod set;
#[cfg(test)]
mod tests;
mod wheel;

use alloc::vec::Vec;
use block::Block;
use bt_core::{Outcome, Time, Tree};
use core::fmt;
use core::marker::PhantomData;
use wheel::Wheel;

/// The agents in one block, which is also the unit of parallel work.
const BLOCK: usize = set::CAPACITY;

/// Names one agent of a [`Crowd`]. After its removal it names none, even when its place is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentId {
    index: u32,
    generation: u32,
}

impl AgentId {
    /// Its place, for tables of your own. No two agents in a crowd have the same, and freed places are used first.
    #[inline]
    #[must_use]
    pub const fn index(self) -> usize {
        self.index as usize
    }
}

/// Trees with their contexts, which cost nothing while they wait (feature `alloc`).
///
/// Each agent does exactly what it would do if it were ticked every time. It sleeps until its next
/// deadline, until its context is lent mutably, or until its waker is woken. Dropping the crowd halts them all.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Nap(seconds: u64) { wait(Duration::from_secs(*seconds)) } }
///
/// let mut crowd = Crowd::new();
/// let (short, long) = (crowd.insert(Nap::new(), 1), crowd.insert(Nap::new(), 60));
/// let mut ended = Vec::new();
/// for second in 0..2 {
///     crowd.tick(Time::from_secs(second), |id, _| ended.push(id));
/// }
/// assert_eq!(ended, [short]);
/// assert!(!crowd.is_awake(long));
/// ```
pub struct Crowd<T: Tree<Context, Value, Event>, Context, Value = (), Event = ()> {
    blocks: Vec<Block<T, Context>>,
    /// The ids that the next agents get.
    vacant: Vec<AgentId>,
    len: usize,
    wheel: Wheel,
    /// What each block set in a parallel tick. The next tick adds them to the wheel, so a panic loses none.
    #[cfg(feature = "rayon")]
    new_alarms: Vec<Vec<wheel::Alarm>>,
    signature: PhantomData<fn(Event) -> Value>,
}

impl<T: Tree<Context, Value, Event>, Context, Value, Event> Crowd<T, Context, Value, Event> {
    /// A crowd with no agents.
    #[must_use]
    pub fn new() -> Self {
        Self {
            blocks: Vec::new(),
            vacant: Vec::new(),
            len: 0,
            wheel: Wheel::new(),
            #[cfg(feature = "rayon")]
            new_alarms: Vec::new(),
            signature: PhantomData,
        }
    }

    /// Adds an agent, which gets the next tick. Its tree may have a run under way.
    ///
    /// # Panics
    ///
    /// If all 2³² places are taken.
    pub fn insert(&mut self, tree: T, context: Context) -> AgentId {
        let id = self.vacant.pop().unwrap_or_else(|| self.add_place());
        self.blocks[id.index() / BLOCK].fill(id, tree, context);
        self.len += 1;
        id
    }

    fn add_place(&mut self) -> AgentId {
        if self.blocks.last().is_none_or(Block::is_full) {
            self.blocks.push(Block::new(u32::try_from(self.blocks.len() * BLOCK).expect("the crowd is full")));
        }
        self.blocks.last_mut().expect("one has room").add_place()
    }

    /// [Halts](Tree::halt) an agent, and gives back its context.
    pub fn remove(&mut self, id: AgentId) -> Option<Context> {
        let (mut tree, mut context) = self.take(id)?;
        tree.halt(&mut context);
        Some(context)
    }

    /// Takes an agent out with its run still under way, to go on elsewhere.
    pub fn take(&mut self, id: AgentId) -> Option<(T, Context)> {
        let agent = self.blocks.get_mut(id.index() / BLOCK)?.take(id)?;
        // A place whose generations are spent is given up, so that no id ever comes back.
        self.vacant.extend(id.generation.checked_add(1).map(|generation| AgentId { generation, ..id }));
        self.len -= 1;
        Some(agent)
    }

    /// An agent's context. This does not wake it.
    #[inline]
    pub fn get(&self, id: AgentId) -> Option<&Context> {
        self.agent(id).map(|(_, context)| context)
    }

    /// An agent's context, to change. This wakes it.
    #[inline]
    pub fn get_mut(&mut self, id: AgentId) -> Option<&mut Context> {
        self.agent_mut(id).map(|(_, context)| context)
    }

    /// An agent's tree and context, to inspect or to save. This does not wake it.
    #[inline]
    pub fn agent(&self, id: AgentId) -> Option<(&T, &Context)> {
        self.blocks.get(id.index() / BLOCK)?.get(id)
    }

    /// An agent's tree and context, for an event or any other call of your own. This wakes it.
    #[inline]
    pub fn agent_mut(&mut self, id: AgentId) -> Option<(&mut T, &mut Context)> {
        self.blocks.get_mut(id.index() / BLOCK)?.get_mut(id)
    }

    /// Every agent, in the order of their places. This wakes none.
    pub fn iter(&self) -> impl Iterator<Item = (AgentId, &T, &Context)> {
        self.blocks.iter().flat_map(Block::iter)
    }

    /// Every agent, to change. This wakes each one that it yields.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (AgentId, &mut T, &mut Context)> {
        self.blocks.iter_mut().flat_map(Block::iter_mut)
    }

    /// Whether an agent gets the next tick, whatever its time.
    pub fn is_awake(&self, id: AgentId) -> bool {
        self.blocks.get(id.index() / BLOCK).is_some_and(|block| block.is_awake(id))
    }

    /// The number of agents.
    #[must_use]
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Ticks the agents that are due. `ended` hears of each run that ends; that agent stays, and starts anew in the next tick.
    ///
    /// The order between agents is not defined. If a panic leaves this call, those that it had not reached are still due.
    pub fn tick(&mut self, now: Time, mut ended: impl FnMut(AgentId, Outcome<Value>)) {
        self.follow_clock(now);
        self.blocks.iter_mut().for_each(|block| block.tick(now, |alarm| self.wheel.add(alarm), &mut ended));
    }

    /// [`tick`](Self::tick) on rayon's threads, each taking 4,096 places at a time (feature `rayon`).
    #[cfg(feature = "rayon")]
    pub fn par_tick(&mut self, now: Time, ended: impl Fn(AgentId, Outcome<Value>) + Sync)
    where
        T: Send,
        Context: Send,
    {
        use rayon::prelude::*;
        self.follow_clock(now);
        self.new_alarms.resize_with(self.blocks.len(), Vec::new);
        let blocks = self.blocks.par_iter_mut().zip(&mut self.new_alarms);
        blocks.for_each(|(block, new_alarms)| block.tick(now, |alarm| new_alarms.push(alarm), &ended));
    }

    /// Wakes those whose deadlines have come.
    fn follow_clock(&mut self, now: Time) {
        #[cfg(feature = "rayon")]
        self.new_alarms.iter_mut().flat_map(|alarms| alarms.drain(..)).for_each(|alarm| self.wheel.add(alarm));
        if now < self.wheel.now() {
            // A tree promises to need no tick only as time goes forward.
            self.iter_mut().for_each(drop);
            self.set_alarms_afresh(now);
        }
        let blocks = &mut self.blocks;
        self.wheel
            .advance(now, |alarms| alarms.iter().for_each(|&alarm| blocks[alarm.agent as usize / BLOCK].ring(alarm)));
        // An agent that is woken early leaves its alarm behind.
        if self.wheel.len() > 2 * (self.len + self.vacant.len()) {
            self.set_alarms_afresh(now);
        }
    }

    #[cold]
    fn set_alarms_afresh(&mut self, now: Time) {
        self.wheel.restart(now);
        self.blocks.iter().flat_map(|block| block.alarms(now)).for_each(|alarm| self.wheel.add(alarm));
    }
}

impl<T: Tree<Context, Value, Event>, Context, Value, Event> Drop for Crowd<T, Context, Value, Event> {
    fn drop(&mut self) {
        self.iter_mut().for_each(|(_, tree, context)| tree.halt(context));
    }
}

impl<T: Tree<Context, Value, Event>, Context, Value, Event> Default for Crowd<T, Context, Value, Event> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Tree<Context, Value, Event>, Context, Value, Event> Extend<(T, Context)> for Crowd<T, Context, Value, Event> {
    fn extend<I: IntoIterator<Item = (T, Context)>>(&mut self, agents: I) {
        agents.into_iter().for_each(|(tree, context)| _ = self.insert(tree, context));
    }
}

impl<T: Tree<Context, Value, Event>, Context, Value, Event> FromIterator<(T, Context)>
    for Crowd<T, Context, Value, Event>
{
    fn from_iter<I: IntoIterator<Item = (T, Context)>>(agents: I) -> Self {
        let mut crowd = Self::new();
        crowd.extend(agents);
        crowd
    }
}

impl<T: Tree<Context, Value, Event>, Context, Value, Event> fmt::Debug for Crowd<T, Context, Value, Event> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd").field("len", &self.len).finish_non_exhaustive()
    }
}
