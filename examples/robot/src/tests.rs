use crate::scenarios::SCENARIOS;
use crate::servers::{Robot, Server};
use crate::{Navigate, PERIOD, navigate};
use bt_runtime::prelude::*;

/// The counts that Nav2's system tests expect, in the order of `Server::ALL`.
#[test]
fn each_scenario_sends_the_requests_that_nav2_does() {
    let played = SCENARIOS.map(|scenario| {
        let (status, robot) = scenario.play();
        assert!(Server::ALL.iter().all(|&server| !robot[server].is_busy), "{}", scenario.name);
        (status, Server::ALL.map(|server| robot[server].requests))
    });
    let expected = [
        (Status::Success, [1, 1, 0, 0, 0, 0, 0]),
        (Status::Success, [2, 2, 1, 1, 0, 0, 0]),
        (Status::Success, [3, 5, 3, 1, 1, 0, 0]),
        (Status::Failure, [14, 0, 6, 13, 5, 5, 5]),
        (Status::Failure, [7, 14, 9, 2, 2, 2, 1]),
    ];
    assert_eq!(played, expected);
}

#[test]
fn a_new_goal_halts_the_spin() {
    let (_, robot) = SCENARIOS[2].play();
    assert_eq!(Server::ALL.map(|server| robot[server].cancelled), [0, 0, 0, 0, 1, 0, 0]);
    assert!(robot.now.as_duration() < robot[Server::Spin].takes);
}

#[test]
fn a_long_follow_sees_a_new_plan_each_second() {
    let (mut robot, mut seen) = (Robot::default(), Vec::new());
    robot[Server::Follow].takes = Duration::from_millis(3500);
    let status = navigate(&mut Navigate::new(), &mut robot, |robot| {
        if robot.followed as usize > seen.len() {
            seen.push(robot.now.as_millis());
        }
    });
    // Planning takes one tick, and the second is counted from its end.
    assert_eq!(seen, [20, 1030, 2040, 3050]);
    assert_eq!((status, robot[Server::Follow].requests), (Status::Success, 1));
}

/// A robot whose first attempts to follow fail. Each two of them call for one remedy.
fn stuck(failures: u32) -> Robot {
    let mut robot = Robot::default();
    robot[Server::Follow].failures = failures;
    robot
}

fn journey(tree: &mut Navigate, mut robot: Robot) -> (Time, [u32; Server::ALL.len()]) {
    assert_eq!(navigate(tree, &mut robot, |_| {}), Status::Success);
    (robot.now, Server::ALL.map(|server| robot[server].requests))
}

#[test]
fn a_journey_goes_the_same_way_after_one_that_ended_or_was_cancelled() {
    let mut tree = Navigate::new();
    let first = journey(&mut tree, stuck(2));
    assert_eq!(first.1, [2, 3, 2, 1, 0, 0, 0]);
    assert_eq!(journey(&mut tree, stuck(2)), first);

    for ticks in 1..20 {
        let mut robot = stuck(u32::MAX);
        for _ in 0..ticks {
            assert!(tree.tick(&mut robot, Time::ZERO + PERIOD).is_running());
        }
        tree.halt(&mut robot);
        assert_eq!(journey(&mut tree, stuck(2)), first, "cancelled after {ticks} ticks");
    }
}

#[test]
fn after_a_new_goal_the_remedies_start_again_at_the_first() {
    let mut robot = stuck(6);
    robot[Server::Spin].takes = Duration::from_secs(10);
    navigate(&mut Navigate::new(), &mut robot, |robot| SCENARIOS[2].disturb(robot));
    assert_eq!([Server::ClearGlobal, Server::Spin].map(|server| robot[server].requests), [2, 1]);
}
