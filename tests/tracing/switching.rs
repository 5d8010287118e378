//! Starting and stopping to trace an agent that is running.

use bt_runtime::prelude::*;
use test_world::*;

bt! { tree Steps(w: World) { #[name = "first"] wait(2ms); #[name = "second"] wait(2ms); #[name = "third"] running } }

fn log(recorder: &Recorder) -> Vec<String> {
    recorder.events().map(|event| format!("{} {} {}", event.tick, event.node.name(), event.kind)).collect()
}

#[test]
fn a_tracer_hears_only_the_ticks_in_which_it_is_on_and_the_run_goes_on() {
    let (mut tree, mut w) = (Traced::stopped(Steps::new(), Recorder::new(99)), World::default());
    for millis in 0..6 {
        if matches!(millis, 1 | 5) {
            tree.start_tracing()
        } else {
            tree.stop_tracing()
        }
        assert_eq!(tree.is_tracing(), matches!(millis, 1 | 5));
        w.tick(&mut tree, millis);
    }
    let expected = [
        "2 Steps entered",
        "2 sequence entered",
        "2 first entered",
        "6 Steps entered",
        "6 sequence entered",
        "6 third entered",
    ];
    assert_eq!(log(tree.tracer()), expected);
}

#[test]
fn starting_twice_is_starting_once() {
    let (mut tree, mut w) = (Traced::new(Steps::new(), Recorder::new(99)), World::default());
    w.tick(&mut tree, 0);
    tree.start_tracing();
    w.tick(&mut tree, 1);
    assert_eq!(tree.tracer().events().count(), 3);
}

#[test]
fn a_tree_that_is_not_traced_still_halts_and_resets() {
    let (mut tree, mut w) = (Traced::stopped(Steps::new(), Recorder::new(99)), World::default());
    for stop in [Tree::halt, Tree::<World>::reset] {
        w.tick(&mut tree, 0);
        assert!(tree.inspect(&w).is_running("first"));
        stop(&mut tree, &mut w);
        assert!(!tree.is_running());
    }
    assert_eq!(tree.tracer().events().count(), 0);
}

#[test]
fn a_tracer_can_be_put_in_while_tracing_is_off() {
    let (mut tree, mut w) = (Traced::stopped(Steps::new(), None), World::default());
    w.tick(&mut tree, 0);
    *tree.tracer_mut() = Some(Recorder::new(99));
    tree.start_tracing();
    w.tick(&mut tree, 2);
    assert_eq!(log(tree.tracer().as_ref().unwrap())[3..], ["2 first succeeded", "2 second entered"]);
}
