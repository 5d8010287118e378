//! A guard patrols a corridor, chases a thief, and flees when hurt. Each abort is printed as it happens.
//!
//! Pass `--fast` to skip the delay between frames.

use bt_runtime::prelude::*;
use std::io::IsTerminal;

const CORRIDOR: i32 = 32;
const INFIRMARY: i32 = 0;
const FRAME: Duration = Duration::from_millis(100);

bt! {
    /// The branches are in order of priority: an earlier one interrupts a later one.
    tree Guard(post: Post) {
        selector(reactive) {
            guard(hurt(40)) { walk_to("flee", INFIRMARY); rest }
            // Gives up when the thief is out of sight.
            sequence(reactive) {
                condition(post.thief.is_some());
                sequence { walk_to("chase", post.thief.unwrap_or(post.x)); fight }
            }
            forever { walk_to("patrol", 20); wait(300ms); walk_to("patrol", 8); wait(300ms) }
        }
    }
}

#[derive(Default)]
struct Post {
    x: i32,
    health: u32,
    /// Where the thief is, while in sight.
    thief: Option<i32>,
    doing: &'static str,
    aborted: Option<&'static str>,
}

#[condition]
fn hurt(post: &Post, below: u32) -> bool {
    post.health < below
}

#[action(on_halt = report_abort)]
fn walk_to(post: &mut Post, purpose: &'static str, x: i32) -> Status {
    post.doing = purpose;
    post.x += (x - post.x).signum();
    if post.x == x { Status::Success } else { Status::Running }
}

#[action(on_halt = report_abort)]
fn fight(post: &mut Post) -> Status {
    post.doing = "fight";
    post.health = post.health.saturating_sub(15);
    Status::Running
}

#[action]
fn rest(post: &mut Post) -> Status {
    post.doing = "rest";
    post.health = (post.health + 15).min(100);
    if post.health == 100 { Status::Success } else { Status::Running }
}

fn report_abort(post: &mut Post) {
    post.aborted = Some(post.doing);
}

/// What the thief does, whatever the guard decides.
fn move_thief(post: &mut Post, frame: u32) {
    match frame {
        6 => post.thief = Some(30),
        12 => post.thief = None,
        20 => post.thief = Some(9),
        38 => post.thief = None,
        _ => {}
    }
}

fn draw(post: &Post) -> String {
    let tile = |x| match x {
        _ if x == post.x => 'G',
        _ if Some(x) == post.thief => 'T',
        INFIRMARY => '+',
        _ => '.',
    };
    let (corridor, Post { health, doing, .. }) = ((0..CORRIDOR).map(tile).collect::<String>(), post);
    let abort = post.aborted.map(|aborted| format!("  <- ABORT: {aborted} gives way to {doing}"));
    format!("{corridor}  health {health:>3}  {doing:<6}{}", abort.unwrap_or_default())
}

/// Plays the scene, one line for each frame.
fn scene() -> impl Iterator<Item = String> {
    let (mut post, mut guard) = (Post { x: 8, health: 100, ..Post::default() }, Guard::new());
    (0..48).map(move |frame| {
        move_thief(&mut post, frame);
        post.aborted = None;
        guard.tick(&mut post, Time::from(FRAME * frame));
        draw(&post)
    })
}

fn main() {
    let is_watched = std::io::stdout().is_terminal() && !std::env::args().any(|argument| argument == "--fast");
    println!("G guard   T thief   + infirmary\n");
    for line in scene() {
        println!("{}", line.trim_end());
        if is_watched {
            std::thread::sleep(if line.contains("ABORT") { FRAME * 8 } else { FRAME });
        }
    }
}

#[test]
fn each_abort_is_shown() {
    let aborts: Vec<_> =
        scene().filter_map(|line| Some(line.split_once("ABORT: ")?.1.replace(" gives way to ", ">"))).collect();
    assert_eq!(aborts, ["patrol>chase", "chase>patrol", "patrol>chase", "fight>flee"]);
}
