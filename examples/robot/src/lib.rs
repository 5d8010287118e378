//! A robot navigates to a goal, and recovers when planning or driving fails.
//!
//! The tree follows the default one of Nav2's jazzy release. It needs four kinds of control flow that
//! are not built in; [`controls`] has them.

pub mod controls;
pub mod scenarios;
pub mod servers;
#[cfg(test)]
mod tests;

use bt_runtime::prelude::*;
use controls::{pipeline, rate, recovery, round_robin};
use servers::Server::{BackUp, ClearGlobal, ClearLocal, Follow, Plan, Spin, Wait};
use servers::{Robot, goal_updated, request, would_help};

/// The time between ticks.
pub const PERIOD: Duration = Duration::from_millis(10);

// ANCHOR: tree
bt! {
    /// Plans once a second while it follows the newest path.
    pub tree Navigate(robot: Robot) {
        recovery(6) {
            pipeline {
                rate(Duration::from_secs(1)) {
                    recovery(1) { request(Plan); guard(would_help(Plan)) { request(ClearGlobal) } }
                }
                recovery(1) { request(Follow); guard(would_help(Follow)) { request(ClearLocal) } }
            }
            guard(would_help(Follow) || would_help(Plan)) {
                parallel_race {
                    goal_updated;
                    round_robin {
                        sequence { request(ClearLocal); request(ClearGlobal) }
                        request(Spin);
                        request(Wait);
                        request(BackUp)
                    }
                }
            }
        }
    }
}
// ANCHOR_END: tree

/// Makes one journey. `world` may change the robot before each tick.
pub fn navigate(tree: &mut Navigate, robot: &mut Robot, mut world: impl FnMut(&mut Robot)) -> Status {
    loop {
        world(robot);
        match tree.tick(robot, robot.now).status() {
            Status::Running => robot.now += PERIOD,
            ended => return ended,
        }
    }
}
