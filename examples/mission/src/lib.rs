//! A robot visits shelves and lifts at each. An operator can pause it, and anyone can press the emergency stop.

pub mod server;

use bt_runtime::prelude::*;
use server::{ActionServer, GoalHandle, GoalStatus};
use tokio::sync::mpsc;

pub const DOCK: i32 = 0;

pub struct Robot {
    pub base: ActionServer,
    pub lift: ActionServer,
    pub shelves: Vec<i32>,
    /// How long the way to a shelf may take.
    pub patience: Duration,
    pub paused: SharedKey<bool>,
    pub emergency: SharedKey<bool>,
    /// The position in the latest feedback of either server.
    pub display: SharedKey<i32>,
}

impl Robot {
    /// A robot at its dock, and the journal of its servers.
    pub fn new(shelves: &[i32], obstacle: Option<i32>) -> (Self, mpsc::UnboundedReceiver<String>) {
        let (writer, journal) = mpsc::unbounded_channel();
        let robot = Self {
            base: ActionServer::new("base", obstacle, writer.clone()),
            lift: ActionServer::new("lift", None, writer),
            shelves: shelves.to_vec(),
            patience: Duration::from_secs(1),
            paused: SharedKey::new(false),
            emergency: SharedKey::new(false),
            display: SharedKey::new(DOCK),
        };
        (robot, journal)
    }
}

// ANCHOR: goal
#[action]
async fn send_goal(server: ActionServer, target: i32) -> GoalHandle {
    server.send_goal(target).await
}

/// Shows the feedback until the result comes.
#[action]
async fn follow(goal: &mut Option<GoalHandle>, display: SharedKey<i32>) -> bool {
    let Some(goal) = goal else { return false };
    loop {
        let feedback = *goal.feedback.borrow_and_update();
        display.set(feedback.position);
        if feedback.has_ended() || goal.feedback.changed().await.is_err() {
            return feedback.status == GoalStatus::Succeeded;
        }
    }
}

/// Ends when the server has come to rest.
#[action]
async fn cancel(goal: &mut Option<GoalHandle>) -> bool {
    let Some(goal) = goal else { return true };
    goal.request_cancel();
    goal.feedback.wait_for(|feedback| feedback.has_ended()).await.is_ok()
}

bt! {
    /// One goal, which is over when this node is, however that ends.
    pub tree Goal(robot: Robot, server: ActionServer, target: i32) {
        let mut goal: Option<GoalHandle> = value(None);
        try {
            // A goal cannot be canceled until it has been accepted.
            sequence(uninterruptible) {
                let accepted = send_goal(server.clone(), target);
                action(goal = Some(move accepted););
            }
            follow(&mut goal, robot.display.clone())
        } undo {
            cancel(&mut goal)
        }
    }
}
// ANCHOR_END: goal

// ANCHOR: tree
bt! {
    pub tree Mission(robot: Robot) {
        guard(bb_key_equals(robot.emergency, false), observer_abort = self) {
            selector {
                guard(bb_key_equals(robot.paused, true), observer_abort = both) { running }
                sequence(resume) {
                    for_each(shelf: i32 in robot.shelves.clone()) {
                        // A shelf that cannot be reached in time is left out.
                        always_success {
                            timeout(robot.patience) { Goal(robot.base.clone(), shelf) }
                            Goal(robot.lift.clone(), 1);
                            Goal(robot.lift.clone(), 0)
                        }
                    }
                    Goal(robot.base.clone(), DOCK)
                }
            }
        }
    }
}
// ANCHOR_END: tree
