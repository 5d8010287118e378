use bt_runtime::prelude::*;
use mission::server::{BRAKING, LATENCY};
use mission::{DOCK, Mission, Robot};
use std::pin::pin;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn entries(mut journal: UnboundedReceiver<String>) -> Vec<String> {
    std::iter::from_fn(|| journal.try_recv().ok()).collect()
}

/// Writes the key from another task.
fn set_after(millis: u64, key: &SharedKey<bool>, value: bool) {
    let key = key.clone();
    tokio::spawn(async move {
        sleep(ms(millis)).await;
        key.set(value);
    });
}

/// A server's assertion is a panic in a leaf, which the tree would otherwise take as that leaf's failure.
fn strictly() -> impl Tree<Robot> {
    bt! {
        #[panics(propagate)]
        tree Strictly(robot: Robot) { Mission }
    }
    Strictly::new()
}

fn is_at_rest(robot: &Robot) -> bool {
    robot.base.latest().has_ended() && robot.lift.latest().has_ended()
}

#[tokio::test(start_paused = true)]
#[should_panic = "while it had another goal"]
async fn a_server_refuses_goals_that_overlap() {
    #[action]
    async fn send_and_forget(server: mission::server::ActionServer) {
        server.send_goal(5).await;
    }

    bt! { #[panics(propagate)] tree Careless(robot: Robot) { repeat_n(2) { send_and_forget(robot.base.clone()) } } }
    Careless::new().run(&mut Robot::new(&[], None).0).await;
}

#[tokio::test(start_paused = true)]
async fn after_a_timeout_the_next_goal_waits_for_the_cancel() {
    let (mut robot, journal) = Robot::new(&[9], None);
    robot.patience = ms(350);
    assert!(strictly().run(&mut robot).await.is_success());
    assert_eq!(
        entries(journal),
        ["0 ms: base goal 9", "550 ms: base Canceled at 3", "550 ms: base goal 0", "850 ms: base Succeeded at 0"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_goal_that_the_server_aborts_is_left_out() {
    let (mut robot, journal) = Robot::new(&[5], Some(2));
    assert!(strictly().run(&mut robot).await.is_success());
    assert_eq!(
        entries(journal),
        ["0 ms: base goal 5", "200 ms: base Aborted at 1", "200 ms: base goal 0", "300 ms: base Succeeded at 0"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_paused_mission_sleeps_and_goes_on_where_it_was() {
    let (mut robot, journal) = Robot::new(&[1, 4], None);
    set_after(450, &robot.paused, true);
    set_after(60_000, &robot.paused, false);
    let (mut tree, display, started) = (strictly(), robot.display.clone(), Instant::now());
    let mut run = pin!(tree.run(&mut robot));
    let outcome = std::future::poll_fn(|task| {
        assert!(!(651..60_000).contains(&started.elapsed().as_millis()), "a tick at {:?}", started.elapsed());
        assert!(started.elapsed() != ms(650) || display.get() == 2);
        run.as_mut().poll(task)
    });
    assert!(outcome.await.is_success());
    assert_eq!(
        entries(journal)[6..10],
        ["300 ms: base goal 4", "650 ms: base Canceled at 2", "60000 ms: base goal 4", "60200 ms: base Succeeded at 4"]
    );
}

/// Longer than an undisturbed visit to `SHELVES`.
const MOMENTS: std::ops::Range<u64> = 0..1100;
const SHELVES: [i32; 2] = [1, 3];

#[tokio::test(start_paused = true)]
async fn a_pause_at_any_moment_skips_no_shelf_and_repeats_none() {
    for (moment, length) in MOMENTS.step_by(5).flat_map(|moment| [(moment, 3), (moment, 500)]) {
        let (mut robot, journal) = Robot::new(&SHELVES, None);
        set_after(moment, &robot.paused, true);
        set_after(moment + length, &robot.paused, false);
        assert!(strictly().run(&mut robot).await.is_success(), "paused at {moment} for {length}");
        let mut arrivals: Vec<_> = entries(journal).into_iter().filter(|entry| entry.contains("Succeeded")).collect();
        arrivals.iter_mut().for_each(|entry| *entry = entry.split_once(": ").unwrap().1.replace(" Succeeded at", ""));
        // A goal that succeeds in the instant in which it is halted is sent again, and has nothing left to do.
        arrivals.dedup();
        let expected = ["base 1", "lift 1", "lift 0", "base 3", "lift 1", "lift 0", "base 0"];
        assert_eq!(arrivals, expected, "paused at {moment} for {length}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_emergency_stop_or_a_shutdown_at_any_moment_brings_the_robot_to_rest() {
    for (moment, is_emergency) in MOMENTS.step_by(5).flat_map(|moment| [(moment, true), (moment, false)]) {
        let (mut robot, journal) = Robot::new(&SHELVES, None);
        let (mut tree, started) = (strictly(), Instant::now());
        let outcome = if is_emergency {
            set_after(moment, &robot.emergency, true);
            tree.run(&mut robot).await
        } else {
            tree.run(&mut robot).until(sleep(ms(moment))).await
        };
        assert!(is_at_rest(&robot), "at {moment}");
        assert!(started.elapsed() <= ms(moment) + LATENCY + BRAKING, "at {moment}");
        assert!(outcome.is_failure() || moment >= 1000 && robot.base.latest().position == DOCK, "at {moment}");
        let sent = entries(journal).into_iter().filter(|entry| entry.contains("goal"));
        let mut times = sent.map(|entry| entry.split(' ').next().unwrap().parse::<u64>().unwrap());
        assert!(times.all(|sent| sent <= moment), "at {moment}");
    }
}
