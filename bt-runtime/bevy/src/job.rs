//! Leaves whose work a system does.

use crate::{Agent, Own};
use bevy_ecs::prelude::*;
use bt_runtime::{Status, action};
use core::ops::{Deref, DerefMut};
use core::task::{Poll, Waker};
use std::sync::{Arc, OnceLock};

/// How a job has ended, once it has. The leaf and its component share it.
type Verdict = Arc<OnceLock<Status>>;

/// The component that an agent has while its tree runs [`perform`]. It dereferences to the leaf's argument.
///
/// Any system can do the work, and end the leaf with [`succeed`](Self::succeed) or [`fail`](Self::fail).
/// Removing the component fails the leaf too, and so does starting another job of the same type on that agent.
#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
pub struct Job<W: Send + Sync + 'static> {
    work: W,
    entity: Entity,
    verdict: Verdict,
    waker: Waker,
}

impl<W: Send + Sync + 'static> Job<W> {
    /// The agent.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Makes the leaf succeed in the tree's next tick, and removes the job by a command.
    pub fn succeed(&self, commands: &mut Commands) {
        self.report(Status::Success);
        withdraw::<W>(commands, self.entity);
    }

    /// Makes the leaf fail, in the same way.
    pub fn fail(&self, commands: &mut Commands) {
        self.report(Status::Failure);
        withdraw::<W>(commands, self.entity);
    }

    fn report(&self, status: Status) {
        if self.verdict.set(status).is_ok() {
            self.waker.wake_by_ref();
        }
    }
}

/// Leaves a job that has taken the place of the one that ended.
fn withdraw<W: Send + Sync + 'static>(commands: &mut Commands, entity: Entity) {
    commands.entity(entity).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.get::<Job<W>>().is_some_and(|job| job.verdict.get().is_some()) {
            entity.remove::<Job<W>>();
        }
    });
}

impl<W: Send + Sync + 'static> Drop for Job<W> {
    fn drop(&mut self) {
        self.report(Status::Failure);
    }
}

impl<W: Send + Sync + 'static> Deref for Job<W> {
    type Target = W;

    fn deref(&self) -> &W {
        &self.work
    }
}

impl<W: Send + Sync + 'static> DerefMut for Job<W> {
    fn deref_mut(&mut self) -> &mut W {
        &mut self.work
    }
}

/// The state of [`perform`]. A clone or a save holds only how the job has ended. If it has not, such a tree starts it afresh.
#[derive(Debug, Default)]
pub struct JobState(Progress);

#[derive(Debug, Default)]
enum Progress {
    #[default]
    NotStarted,
    Started {
        verdict: Verdict,
        withdraw: fn(&mut Commands, Entity),
    },
    Ended(Status),
}

impl JobState {
    pub(crate) fn verdict(&self) -> Option<Status> {
        match &self.0 {
            Progress::NotStarted => None,
            Progress::Started { verdict, .. } => verdict.get().copied(),
            Progress::Ended(status) => Some(*status),
        }
    }

    pub(crate) fn with_verdict(verdict: Option<Status>) -> Self {
        Self(verdict.map_or(Progress::NotStarted, Progress::Ended))
    }
}

impl Clone for JobState {
    fn clone(&self) -> Self {
        Self::with_verdict(self.verdict())
    }
}

/// Gives the agent a [`Job`] that holds `work`, and runs until a system ends that. A halt removes it.
#[action(on_halt = abandon)]
pub fn perform<W: Send + Sync + 'static, O: Own>(
    agent: &mut Agent<'_, O>,
    work: W,
    #[state] state: &mut JobState,
    #[waker] waker: &Waker,
) -> Poll<Status> {
    if let Progress::NotStarted = state.0 {
        let verdict = Verdict::default();
        agent.insert(Job { work, entity: agent.entity, verdict: verdict.clone(), waker: waker.clone() });
        state.0 = Progress::Started { verdict, withdraw: withdraw::<W> };
    }
    state.verdict().map_or(Poll::Pending, Poll::Ready)
}

fn abandon<O: Own>(agent: &mut Agent<'_, O>, state: &mut JobState) {
    if let Progress::Started { verdict, withdraw } = &state.0
        && verdict.set(Status::Failure).is_ok()
    {
        let entity = agent.entity;
        withdraw(&mut agent.commands(), entity);
    }
}
