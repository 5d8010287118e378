//! A mock of a ROS action server: a goal is accepted, gives feedback and ends with a result, and a cancel takes time.

use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until};

/// How long a goal takes to be accepted.
pub const LATENCY: Duration = Duration::from_millis(10);
/// How long a joint takes to move by one unit.
pub const STEP: Duration = Duration::from_millis(100);
/// How long it takes to come to rest after a cancel.
pub const BRAKING: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GoalStatus {
    Executing,
    Canceling,
    Succeeded,
    Canceled,
    /// The server gave up.
    Aborted,
}

/// What a server has to say of a goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feedback {
    pub status: GoalStatus,
    pub position: i32,
}

impl Feedback {
    pub fn has_ended(&self) -> bool {
        !matches!(self.status, GoalStatus::Executing | GoalStatus::Canceling)
    }
}

/// A goal that has been accepted. As in ROS, dropping this does not cancel it.
pub struct GoalHandle {
    pub feedback: watch::Receiver<Feedback>,
    cancel: watch::Sender<bool>,
}

impl GoalHandle {
    /// Only asks. The goal is over when its feedback says so.
    pub fn request_cancel(&self) {
        self.cancel.send_replace(true);
    }
}

/// A handle on the server of one joint.
#[derive(Clone)]
pub struct ActionServer {
    name: &'static str,
    /// A position that the joint cannot enter.
    obstacle: Option<i32>,
    state: watch::Sender<Feedback>,
    journal: mpsc::UnboundedSender<String>,
    started: Instant,
}

impl ActionServer {
    pub fn new(name: &'static str, obstacle: Option<i32>, journal: mpsc::UnboundedSender<String>) -> Self {
        let state = watch::Sender::new(Feedback { status: GoalStatus::Succeeded, position: 0 });
        Self { name, obstacle, state, journal, started: Instant::now() }
    }

    pub fn latest(&self) -> Feedback {
        *self.state.borrow()
    }

    /// The goal is under way from the first poll, before its acceptance has come back.
    ///
    /// # Panics
    /// If the last goal has not ended.
    pub async fn send_goal(&self, target: i32) -> GoalHandle {
        assert!(self.latest().has_ended(), "{} was sent to {target} while it had another goal", self.name);
        self.state.send_modify(|state| state.status = GoalStatus::Executing);
        self.note(format_args!("goal {target}"));
        let (cancel, canceled) = watch::channel(false);
        tokio::spawn(self.clone().execute(target, canceled));
        sleep(LATENCY).await;
        GoalHandle { feedback: self.state.subscribe(), cancel }
    }

    async fn execute(self, target: i32, mut canceled: watch::Receiver<bool>) {
        let is_canceled = async { canceled.wait_for(|&is_canceled| is_canceled).await.is_ok() };
        let status = tokio::select! {
            biased;
            status = self.drive(target) => status,
            true = is_canceled => {
                self.state.send_modify(|state| state.status = GoalStatus::Canceling);
                sleep(BRAKING).await;
                GoalStatus::Canceled
            }
        };
        self.note(format_args!("{status:?} at {}", self.latest().position));
        self.state.send_modify(|state| state.status = status);
    }

    async fn drive(&self, target: i32) -> GoalStatus {
        let mut due = Instant::now();
        while self.latest().position != target {
            let next = self.latest().position + (target - self.latest().position).signum();
            due += STEP;
            sleep_until(due).await;
            if self.obstacle == Some(next) {
                return GoalStatus::Aborted;
            }
            self.state.send_modify(|state| state.position = next);
        }
        GoalStatus::Succeeded
    }

    fn note(&self, entry: std::fmt::Arguments) {
        // Nobody has to read the journal.
        let _ = self.journal.send(format!("{} ms: {} {entry}", self.started.elapsed().as_millis(), self.name));
    }
}
