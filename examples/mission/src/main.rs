//! Runs a mission that is paused, goes on, and ends in an emergency stop.

use bt_runtime::prelude::*;
use mission::{Mission, Robot};
use tokio::time::sleep;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (mut robot, mut journal) = Robot::new(&[2, 7], None);
    let (paused, emergency) = (robot.paused.clone(), robot.emergency.clone());
    tokio::spawn(async move {
        for (after, what, key, value) in
            [(650, "pause", &paused, true), (500, "go on", &paused, false), (700, "emergency stop", &emergency, true)]
        {
            sleep(Duration::from_millis(after)).await;
            println!("operator: {what}");
            key.set(value);
        }
    });
    let printer = tokio::spawn(async move {
        while let Some(entry) = journal.recv().await {
            println!("{entry}");
        }
    });

    let status = Mission::new().run(&mut robot).await.status();
    drop(robot);
    printer.await.expect("printing does not panic");
    println!("{status:?}");
}
