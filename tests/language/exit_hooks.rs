//! `on_exit` is called however an action stops.

use crate::timeline::check;
use bt_runtime::prelude::*;
use test_world::{World, say, tree};

#[derive(Default)]
struct Laser(u32);

/// Ends as `plain` says.
#[action(on_halt = flinch, on_exit = power_down)]
fn fire(w: &mut World, #[state] laser: &mut Laser) -> Result<Status, std::num::TryFromIntError> {
    laser.0 += 1;
    Ok([Status::Running, Status::Success, Status::Failure][usize::try_from(w.plain)?])
}

fn flinch(w: &mut World, _: &mut Laser) {
    w.note("halt");
}

fn power_down(w: &mut World, laser: &mut Laser) {
    w.note(format!("off{}", laser.0));
}

#[test]
fn it_gets_the_state_on_success_failure_error_panic_and_halt() {
    let steps = [
        "@0 plain=1 @1 -> R off2 next S",
        "plain=2 @2 -> off1 F",
        "plain=-1 @3 -> off1 E",
        "plain=0 @4 plain=3 @5 -> R off2 E",
        "plain=0 @6 halt halt -> R halt off1",
    ];
    bt! { tree Fire(w: World) { fire } }
    check(tree!(w { fire; say("next") }), steps);
    check(tree!(w { parallel { Fire } say("next") }), steps);
}

#[test]
fn it_is_called_when_a_panic_leaves_the_tick() {
    bt! { #[panics(propagate)] tree Fire(w: World) { fire } }
    let (mut w, mut tree) = (World::default(), Fire::new());
    w.plain = 3;
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| w.tick(&mut tree, 0))).is_err());
    tree.halt(&mut w);
    assert_eq!(w.drain().matches("off1").count(), 1);
}

fn leave(w: &mut World) {
    w.note("exit");
}

#[test]
fn it_is_called_for_an_action_that_ends_at_once_or_is_async() {
    #[action(on_exit = leave)]
    fn instant(_: &World) -> u8 {
        7
    }
    #[action(on_exit = leave, context = World)]
    async fn slow(ends: bool) {
        if !ends {
            std::future::pending::<()>().await;
        }
    }
    let tree = tree!(w { let n = instant; say(n); slow(true); slow(false) });
    check(tree, ["@0 -> exit 7 exit R", "halt -> exit"]);
}

#[test]
fn its_error_changes_no_result() {
    #[action(on_exit = jam)]
    fn work(_: &World) {}
    fn jam(_: &mut World) -> Result<(), &'static str> {
        Err("jammed")
    }
    bt! { #[on_error(|w, _| w.note("heard"))] tree Work(w: World) { work } }
    check(Work::new(), ["@0 -> heard S"]);
}

#[test]
fn it_is_called_once_for_each_entry_in_a_kept_place() {
    let tree = tree!(w { sequence(resume) { fire } });
    check(tree, ["@0 halt -> R halt off1", "@1 halt -> R halt off1", "reset ->"]);
}
