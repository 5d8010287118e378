//! `dyn(..)`.

use bt_runtime::prelude::*;
use test_world::{World, act, say, tree};

bt! {
    tree Short(w: World) { act("short", "RS") }
    tree Long(w: World) { act("long", "R") }
    tree Broken(w: World) { act("broken", "E") }
    tree Nap(w: World) { wait(5s) }
}

fn choose(w: &World) -> Option<Box<dyn Tree<World> + Send + Sync>> {
    Some(match w.plain {
        0 => Box::new(Short::new()),
        1 => Box::new(Long::new()),
        2 => Box::new(Broken::new()),
        3 => Box::new(Nap::new()),
        4 => panic!("no such behaviour"),
        _ => return None,
    })
}

fn world(plain: i32) -> World {
    let mut w = World::default();
    w.plain = plain;
    w
}

#[test]
fn the_tree_is_chosen_on_each_entry_and_not_again_while_it_runs() {
    let (mut w, mut tree) = (world(0), tree!(w { dyn(choose(w)) }));
    assert_eq!(w.tick(&mut tree, 0), "+short R");
    w.plain = 1;
    assert_eq!(w.ticks(&mut tree, 2), ".short S | +long R");
}

#[test]
fn none_fails_and_a_panic_is_an_error() {
    let mut tree = tree!(w { dyn(choose(w)) });
    assert_eq!([world(9).tick(&mut tree, 0), world(4).tick(&mut tree, 0)], ["F", "E"]);
}

#[test]
fn it_is_halted_once_before_anything_new_starts() {
    let (mut w, mut tree) = (world(1), tree!(w { selector { timeout(1ms) { dyn(choose(w)) } say("next") } }));
    assert_eq!(w.ticks(&mut tree, 2), "+long R | .long !long next S");
    assert_eq!(w.halt(&mut tree), "");
}

#[test]
fn its_error_comes_out_and_is_reported_once() {
    bt! { #[on_error(|w, error| w.note(error.node()))] tree Outer(w: World) { dyn(choose(w)) } }
    assert_eq!(world(2).tick(&mut Outer::new(), 0), "+broken act E");
}

#[test]
fn it_says_when_it_wakes() {
    let (mut w, mut tree) = (world(3), tree!(w { dyn(choose(w)) }));
    w.tick(&mut tree, 0);
    assert_eq!(tree.next_wake(&w), Wake::At(Time::from_secs(5)));
}

#[test]
fn send_lets_a_running_tree_change_threads() {
    let (mut w, mut tree) = (world(1), tree!(w { dyn(choose(w), send) }));
    w.tick(&mut tree, 0);
    assert_eq!(std::thread::spawn(move || w.halt(&mut tree)).join().unwrap(), "!long");
}

#[test]
fn a_tree_can_choose_itself() {
    bt! {
        tree Countdown(w: World, left: u32) {
            say(left);
            decision(left > 0) { dyn(Box::new(Countdown::new(left - 1))) }
        }
    }
    assert_eq!(World::default().tick(&mut Countdown::new(2), 0), "2 1 0 S");
}

#[test]
fn the_context_may_borrow_and_may_own_the_tree() {
    type Behaviour = Box<dyn for<'a> Tree<Frame<'a>>>;
    struct Frame<'a> {
        total: &'a mut u32,
        next: Option<Behaviour>,
    }
    bt! {
        tree Add<'a>(frame: Frame<'a>) { forever { action(*frame.total += 1) } }
        tree Outer<'a>(frame: Frame<'a>) { dyn(frame.next.take()) }
    }
    let (mut total, mut tree) = (0, Outer::new());
    tree.tick(&mut Frame { total: &mut total, next: Some(Box::new(Add::new())) }, Time::ZERO);
    tree.tick(&mut Frame { total: &mut total, next: None }, Time::ZERO);
    assert_eq!(total, 2);
}

#[test]
fn events_reach_it_until_they_are_used_up() {
    #[action]
    fn hear(w: &mut World, #[event] event: Option<&u8>, answers: bool) -> bool {
        w.note(format!("{event:?}"));
        answers
    }
    bt! {
        #[event(u8)] tree Inner(w: World, answers: bool) { always_success { hear(answers) } }
        #[event(u8)] tree Outer(w: World) {
            dyn(Box::new(Inner::new(false)));
            dyn(Some(Box::new(Inner::new(true)) as Box<dyn Tree<World, (), u8>>));
            dyn(Box::new(Inner::new(true)));
            dyn(choose(w), send)
        }
    }
    let mut w = World::default();
    Outer::new().process(&mut w, Time::ZERO, &7);
    assert_eq!(w.drain(), "Some(7) Some(7) None +short");
}
