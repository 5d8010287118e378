// ANCHOR: all
use bt_runtime::prelude::*;

const DOCK: i32 = 0;

// ANCHOR: tree
bt! {
    tree Cleaner(robot: Robot) {
        selector(reactive) {
            sequence(reactive) { cat_is_near; running }
            guard(low_battery) { drive_to(DOCK); charge }
            sequence { let spot = nearest_dirt; drive_to(spot); scrub }
            drive_to(DOCK)
        }
    }
}
// ANCHOR_END: tree

// ANCHOR: robot
struct Robot {
    x: i32,
    battery: i32,
    dirt: Vec<i32>,
    cat: Option<i32>,
}

impl Robot {
    fn new(battery: i32, dirt: &[i32]) -> Self {
        Self { x: DOCK, battery, dirt: dirt.to_vec(), cat: None }
    }
}
// ANCHOR_END: robot

/// Whether one more step away would leave too little to get home.
#[condition]
fn low_battery(robot: &Robot) -> bool {
    robot.battery < 10 * robot.x + 20
}

// ANCHOR: cat_is_near
#[condition]
fn cat_is_near(robot: &Robot) -> bool {
    robot.cat.is_some_and(|cat| cat.abs_diff(robot.x) <= 1)
}
// ANCHOR_END: cat_is_near

#[action]
fn drive_to(robot: &mut Robot, goal: i32) -> Status {
    if robot.x == goal {
        Status::Success
    } else if robot.battery == 0 {
        Status::Failure
    } else {
        robot.x += (goal - robot.x).signum();
        robot.battery -= 10;
        Status::Running
    }
}

#[action]
fn nearest_dirt(robot: &Robot) -> Option<i32> {
    robot.dirt.iter().copied().min_by_key(|spot| spot.abs_diff(robot.x))
}

#[action]
fn scrub(robot: &mut Robot) {
    robot.dirt.retain(|&spot| spot != robot.x);
}

#[action]
fn charge(robot: &mut Robot) -> Status {
    robot.battery = (robot.battery + 40).min(100);
    if robot.battery == 100 { Status::Success } else { Status::Running }
}

// ANCHOR: draw
fn draw(robot: &Robot) -> String {
    let tile = |x| match x {
        _ if x == robot.x => 'R',
        _ if Some(x) == robot.cat => 'C',
        _ if robot.dirt.contains(&x) => '*',
        _ => '.',
    };
    let corridor: String = (0..6).map(tile).collect();
    format!("{corridor}  battery {:>3}", robot.battery)
}
// ANCHOR_END: draw

// ANCHOR: main
fn main() {
    let mut robot = Robot::new(60, &[1, 4]);
    let mut cleaner = Cleaner::new();
    for second in 0..18 {
        robot.cat = (10..14).contains(&second).then_some(3);
        let outcome = cleaner.tick(&mut robot, Time::from_secs(second));
        println!("{second:>2}s  {}  {:?}", draw(&robot), outcome.status());
    }
}
// ANCHOR_END: main
// ANCHOR_END: all
