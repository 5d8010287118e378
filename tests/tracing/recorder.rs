use bt_runtime::prelude::*;
use test_world::*;

bt! { tree Blink(w: World) { success } }

fn ticks_held(recorder: &Recorder) -> Vec<u64> {
    recorder.events().map(|event| event.tick).collect()
}

#[test]
fn it_keeps_exactly_the_latest_events() {
    let all: Vec<u64> = (1..=400).flat_map(|tick| [tick; 4]).collect();
    for capacity in [0, 1, 511, 512, 513, 1024, 1600, usize::MAX] {
        let mut tree = Traced::new(Blink::new(), Recorder::new(capacity));
        World::default().ticks(&mut tree, 400);
        let dropped = all.len().saturating_sub(capacity);
        assert_eq!(ticks_held(tree.tracer()), all[dropped..]);
        assert_eq!(tree.tracer().dropped(), dropped as u64);
    }
}

#[test]
fn quiet_ticks_push_nothing_out() {
    let mut tree = Traced::new(tree!(w { guard(!*w.a, observer_abort = self) { running } }), Recorder::new(3));
    World::default().ticks(&mut tree, 1000);
    assert_eq!(ticks_held(tree.tracer()), [1, 1, 1]);
}

#[test]
fn a_clone_keeps_what_was_held_then() {
    let (mut tree, mut w) = (Traced::new(Blink::new(), Recorder::new(4)), World::default());
    w.tick(&mut tree, 0);
    let earlier = tree.tracer().clone();
    w.tick(&mut tree, 1);
    assert_eq!((ticks_held(&earlier), ticks_held(tree.tracer())), (vec![1; 4], vec![2; 4]));
}

#[test]
fn a_shared_recorder_follows_the_last_agent_only() {
    let (recorder, mut w) = (std::sync::Arc::new(std::sync::Mutex::new(Recorder::new(99))), World::default());
    let mut first = Traced::new(tree!(w { success; success; success }), recorder.clone());
    w.tick(&mut first, 0);
    let mut second = Traced::new(Blink::new(), recorder.clone());
    w.tick(&mut second, 1);
    w.tick(&mut first, 2);
    let log =
        "  0.001s Blink entered\n  0.001s   success entered\n  0.001s   success succeeded\n  0.001s Blink succeeded\n";
    assert_eq!(recorder.lock().unwrap().to_string(), log);
}

#[test]
fn long_errors_count_by_their_size() {
    let mut tree = Traced::new(tree!(w { action(Err::<(), _>("x".repeat(10_000))) }), Recorder::new(10_000));
    World::default().ticks(&mut tree, 1000);
    let errors = tree.tracer().events().filter(|event| matches!(event.kind, TraceKind::Erred(_))).count();
    assert!((90..=104).contains(&errors), "{errors} errors of 10 KB in 1 MB");
}
