//! Ways for a journey to go wrong.

use crate::servers::Server::{BackUp, Follow, Plan, Spin, Wait};
use crate::servers::{Robot, Server};
use crate::{Navigate, navigate};
use bt_runtime::prelude::*;

const ALWAYS: u32 = u32::MAX;

pub struct Scenario {
    pub name: &'static str,
    /// How many of each server's first requests fail.
    pub failures: &'static [(Server, u32)],
    /// Whether a spin takes long, and a new goal arrives during it.
    pub new_goal: bool,
}

pub const SCENARIOS: [Scenario; 5] = [
    Scenario { name: "all succeed", failures: &[], new_goal: false },
    Scenario { name: "plan and follow fail once", failures: &[(Plan, 1), (Follow, 1)], new_goal: false },
    Scenario { name: "a new goal during a spin", failures: &[(Follow, 4)], new_goal: true },
    Scenario {
        name: "only clearing works",
        failures: &[(Plan, ALWAYS), (Follow, ALWAYS), (Spin, ALWAYS), (Wait, ALWAYS), (BackUp, ALWAYS)],
        new_goal: false,
    },
    Scenario { name: "follow keeps failing", failures: &[(Follow, 14), (Spin, 1)], new_goal: false },
];

impl Scenario {
    /// The robot before it sets out.
    pub fn robot(&self) -> Robot {
        let mut robot = Robot::default();
        for &(server, failures) in self.failures {
            robot[server].failures = failures;
        }
        if self.new_goal {
            robot[Spin].takes = Duration::from_secs(10);
        }
        robot
    }

    /// What happens to the robot before each tick.
    pub fn disturb(&self, robot: &mut Robot) {
        if self.new_goal && robot[Spin].is_busy {
            robot.goal += 1;
        }
    }

    /// How the journey ends, and the robot after it.
    pub fn play(&self) -> (Status, Robot) {
        let mut robot = self.robot();
        (navigate(&mut Navigate::new(), &mut robot, |robot| self.disturb(robot)), robot)
    }
}
