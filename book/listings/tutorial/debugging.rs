// ANCHOR: all
use bt_runtime::prelude::*;

const DOCK: i32 = 0;

// ANCHOR: tree
bt! {
    tree Cleaner(robot: Robot) {
        selector {
            guard(cat_is_near, observer_abort = both) { running }
            guard(low_battery, observer_abort = lower_priority) { drive_to(DOCK); charge }
            sequence { let spot = nearest_dirt; Clean(spot) }
            drive_to(DOCK)
        }
    }

    tree Clean(robot: Robot, spot: i32) {
        timeout(30s) { drive_to(spot); scrub }
    }
}
// ANCHOR_END: tree

// ANCHOR: robot
struct Robot {
    x: i32,
    battery: i32,
    dirt: Vec<i32>,
    cat: Key<Option<i32>>,
    brush: bool,
}

impl Robot {
    fn new(battery: i32, dirt: &[i32]) -> Self {
        Self { x: DOCK, battery, dirt: dirt.to_vec(), cat: Key::new(None), brush: false }
    }
}
// ANCHOR_END: robot

/// Whether one more step away would leave too little to get home.
#[condition]
fn low_battery(robot: &Robot) -> bool {
    robot.battery < 10 * robot.x + 20
}

#[allow(deprecated, reason = "the chapter hunts the bug that this warns of")]
// ANCHOR: cat_is_near
#[condition(observe = [cat])]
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

#[action(on_halt = stop_brush)]
fn scrub(robot: &mut Robot, #[state] passes: &mut u32) -> Status {
    *passes += 1;
    robot.brush = *passes <= 2;
    if robot.brush {
        return Status::Running;
    }
    robot.dirt.retain(|&spot| spot != robot.x);
    Status::Success
}

fn stop_brush(robot: &mut Robot, _passes: &mut u32) {
    robot.brush = false;
}

#[action]
fn charge(robot: &mut Robot) -> Status {
    robot.battery = (robot.battery + 40).min(100);
    if robot.battery == 100 { Status::Success } else { Status::Running }
}

fn draw(robot: &Robot) -> String {
    let tile = |x| match x {
        _ if x == robot.x => 'R',
        _ if Some(x) == *robot.cat => 'C',
        _ if robot.dirt.contains(&x) => '*',
        _ => '.',
    };
    let corridor: String = (0..6).map(tile).collect();
    let brush = if robot.brush { "on" } else { "off" };
    format!("{corridor}  battery {:>3}  brush {brush:<3}", robot.battery)
}

// ANCHOR: main
fn main() {
    let mut robot = Robot::new(100, &[5]);
    robot.cat.set(Some(3));
    let mut cleaner = Traced::new(Cleaner::new(), (Recorder::new(1000), SignalCheck::new()));
    for second in 0..3 {
        cleaner.tick(&mut robot, Time::from_secs(second));
        println!("{second:>2}s  {}", draw(&robot));
    }
    let (recorder, _) = cleaner.tracer();
    print!("\n{recorder}");
}
// ANCHOR_END: main
// ANCHOR_END: all
