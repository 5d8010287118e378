//! The system that ticks one kind of tree: it wakes agents, finds who is due, and gives those their turns.

use crate::alarm::{Alarm, Woken};
use crate::params::{Agents, Catalogue, Surroundings, allow_disabled, surroundings};
use crate::scan::positions;
use crate::turn::{Output, Rules, Turns};
use crate::watch::{Reads, Watches};
use crate::{AgentTree, Behavior, Own, TickEvery, TreeClock};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{ParamBuilder, SystemChangeTick, SystemState};
use bevy_ecs::utils::Parallel;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bt_runtime::Time;
use core::any::type_name;

/// Where more than one agent in this many is due, going through them all is quicker than looking each one up.
const CROWDED: usize = 8;

type Params<T, O, Event> =
    (Agents<'static, 'static, T, O, Event>, Surroundings<'static, 'static>, Catalogue<'static>, SystemChangeTick);

pub(crate) struct Ticking<T: Send + Sync + 'static, O: Own, Value, Event: Send + Sync + 'static> {
    rules: Rules<T, O, Value, Event>,
    params: SystemState<Params<T, O, Event>>,
    enabled: QueryState<(Entity, &'static Alarm<T>)>,
    /// A disabled agent is woken too, and gets its tick when it is enabled.
    alarms: QueryState<&'static mut Alarm<T>>,
    woken: Woken,
    watches: Watches,
    outputs: Parallel<Output>,
    entities: Vec<Entity>,
    unique: EntityHashSet,
    last_run: Tick,
    last_time: Time,
    has_warned: bool,
}

impl<T: AgentTree<O, Value, Event>, O: Own, Value, Event: Send + Sync + 'static> Ticking<T, O, Value, Event> {
    pub fn new(world: &mut World, rules: Rules<T, O, Value, Event>) -> Self {
        let woken = Woken::default();
        let (mut watches, mut reads) =
            (Watches::new(world.register_component::<Behavior<T>>(), woken.clone()), Reads::default());
        reads.own::<TickEvery>();
        watches.take_over(&mut reads, world);
        let mut alarms = QueryBuilder::new(world);
        allow_disabled(&mut alarms);
        Self {
            rules,
            alarms: alarms.build(),
            params: (ParamBuilder, surroundings::<T, O, Event>(), ParamBuilder, ParamBuilder).build_state(world),
            enabled: world.query(),
            woken,
            watches,
            outputs: Parallel::default(),
            entities: Vec::new(),
            unique: EntityHashSet::new(),
            last_run: world.change_tick(),
            last_time: Time::ZERO,
            has_warned: false,
        }
    }

    pub fn run(&mut self, world: &mut World) {
        let now = world.resource::<TreeClock>().0;
        self.wake(world, now);
        let is_crowded = self.find_due(world, now);
        self.take_turns(world, now, is_crowded);
        self.outputs.iter_mut().for_each(|output| self.watches.take_over(output.reads.get_mut(), world));
        self.outputs.iter_mut().for_each(|output| output.queue.apply(world));
    }

    fn wake(&mut self, world: &mut World, now: Time) {
        self.entities.clear();
        self.entities.append(&mut self.woken.list());
        let are_all_signalled = self.watches.look(world, self.last_run, &mut self.entities);
        let is_set_back = now < core::mem::replace(&mut self.last_time, now);
        let mut alarms = self.alarms.query_mut(world);
        let wake = |mut alarm: Mut<Alarm<T>>| *alarm.bypass_change_detection() = Alarm::AWAKE;
        if are_all_signalled || is_set_back {
            alarms.iter_mut().for_each(wake);
        } else {
            self.entities.iter().for_each(|&entity| alarms.get_mut(entity).into_iter().for_each(wake));
        }
    }

    /// Lists those who are due, unless it answers that they are a crowd.
    fn find_due(&mut self, world: &World, now: Time) -> bool {
        let (due, now, enabled) = (&mut self.entities, Alarm::at(now), self.enabled.query(world));
        let crowd = self.rules.parallel_from.max(enabled.count() / CROWDED);
        due.clear();
        let Ok(tables) = enabled.contiguous_iter() else {
            due.extend(enabled.iter().filter(|(_, alarm)| alarm.has_come(&now)).map(|(entity, _)| entity));
            return due.len() > crowd;
        };
        let mut parts = tables.flat_map(|(entities, alarms)| entities.chunks(1024).zip(alarms.chunks(1024)));
        parts.any(|(entities, alarms)| {
            positions(alarms, |alarm| alarm.has_come(&now), |row| due.push(entities[row]));
            due.len() > crowd
        })
    }

    fn take_turns(&mut self, world: &mut World, now: Time, is_crowded: bool) {
        let (mut agents, around, catalogue, ticks) =
            self.params.get_mut(world).expect("these parameters are always there");
        let around = around.refreshed(catalogue);
        self.last_run = ticks.this_run();
        let (turns, outputs) = (Turns { rules: self.rules, around: &around, woken: &self.woken, now }, &self.outputs);
        let output = || outputs.borrow_local_mut();
        if self.entities.len() < self.rules.parallel_from {
            // Sleepers have left the cache. In a loop this tight, the waits for their memory overlap.
            for (_, behavior, ..) in self.entities.iter().filter_map(|&entity| agents.get(entity).ok()) {
                core::hint::black_box((behavior.is_stopping(), behavior.waker.is_some(), behavior.last_tick.is_some()));
            }
            let mut output = output();
            for &entity in &self.entities {
                match agents.get_mut(entity) {
                    Ok(agent) => turns.take(agent, &mut output),
                    Err(_) if core::mem::replace(&mut self.has_warned, true) => {}
                    Err(_) => {
                        log::warn!("{entity} is not ticked, since `{}` needs `{}`", type_name::<T>(), type_name::<O>())
                    }
                }
            }
            return;
        }
        ComputeTaskPool::get_or_init(TaskPool::default);
        if is_crowded {
            let now = Alarm::at(now);
            agents.par_iter_mut().for_each_init(output, |output, agent| {
                if agent.2.has_come(&now) {
                    turns.take(agent, output);
                }
            });
        } else {
            self.unique.clear();
            self.unique.extend(&self.entities);
            agents
                .par_iter_many_unique_mut(&self.unique)
                .for_each_init(output, |output, agent| agent.into_iter().for_each(|agent| turns.take(agent, output)));
        }
    }
}
