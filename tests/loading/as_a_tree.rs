//! A loaded tree goes wherever a compiled one does.

use crate::npc::*;

#[tokio::test(start_paused = true)]
async fn it_runs_async_and_sleeps_on_another_task() {
    let mut tree = load("let n = nap(3s); wait(60s); int(n as i64)");
    let (start, mut npc) = (tokio::time::Instant::now(), Npc::new());
    let said = tokio::spawn(async move { (tree.run(&mut npc).await, npc.said()) }).await.unwrap();
    assert_eq!((said, start.elapsed().as_secs()), ((Outcome::Success(()), "7".into()), 63));
}

#[tokio::test(start_paused = true)]
async fn a_shared_key_wakes_it() {
    let mut tree =
        load("selector { guard(bb_key_equals(npc.orders, 1), observer_abort = both) { say(\"yes\") }; wait(1h) }");
    let (start, mut npc) = (tokio::time::Instant::now(), Npc::new());
    let orders = npc.orders.clone();
    tokio::spawn(async move { (tokio::time::sleep(Duration::from_secs(5)).await, orders.set(1)) });
    assert!(tree.run(&mut npc).await.is_success());
    assert_eq!((npc.said(), start.elapsed().as_secs()), ("yes".into(), 5));
}

#[test]
fn it_stops_when_its_clean_up_has_ended() {
    let (mut tree, mut npc) = (load("try { drive } finally { say(\"parked\") }"), Npc::new());
    tree.tick(&mut npc, at(0));
    assert!(tree.stop(&mut npc, at(1)).is_running());
    assert!(tree.tick(&mut npc, at(2)).is_stopped());
    assert_eq!(npc.said(), "brake brake parked");
}

#[test]
fn it_sleeps_in_a_crowd() {
    let (mut crowd, mut ended) = (Crowd::new(), Vec::new());
    let nodes = "selector { guard(hurt(20), observer_abort = both) { success }; wait(1s) }";
    let ids = [0; 2].map(|_| crowd.insert(load(nodes), Npc::new()));
    for now in [0, 10, 1000] {
        crowd.tick(at(now), |id, _| ended.push((now, id)));
        if now == 0 {
            crowd.get_mut(ids[1]).unwrap().hp.set(1);
        }
    }
    assert_eq!(ended[0], (10, ids[1]));
    assert!(ended.contains(&(1000, ids[0])));
}

#[test]
fn it_goes_in_dyn() {
    bt! { tree Outer(npc: Npc) { timeout(2ms) { dyn(Box::new(load("work(\"a\", 9)"))) } } }

    let (mut tree, mut npc) = (Outer::new(), Npc::new());
    assert!((0..3).map(|now| tree.tick(&mut npc, at(now))).last().unwrap().is_timeout());
    assert_eq!(npc.said(), "a1 a2 a3 halted@3");
}

#[test]
fn a_compiled_subtree_keeps_its_place_in_a_loaded_sequence() {
    let nodes = "selector { guard(npc.x > 0, observer_abort = both) { running }; sequence(resume) { say(\"once\"); Flee(200) } }";
    let (mut tree, mut npc) = (load(nodes), Npc::new());
    for x in [0, 1, 0] {
        npc.x = x;
        tree.tick(&mut npc, at(0));
    }
    assert_eq!(npc.said(), "once flee1 halted@1 flee1");
}

#[test]
fn the_viewer_shows_it() {
    let (mut tree, mut npc) = (Traced::new(load("#[name = \"outer\"] Flee(200)"), Recorder::new(99)), Npc::new());
    tree.tick(&mut npc, at(0));
    let running: Vec<_> = tree.inspect(&npc).running().map(|node| node.name()).collect();
    assert_eq!(running, ["Root", "outer", "guard", "sequence", "work"]);
    assert!(tree.tracer().to_html().contains("test.bt"));
}

#[test]
fn types_are_checked_when_an_agent_is_made() {
    let file = library().parse("test.bt", "#[event(Hit)] tree Root(npc: Npc, n: u32) -> u32 { value(n) }").unwrap();
    let problem = |error: LoadError| error.mistakes()[0].message.clone();
    assert_eq!(problem(file.tree("Rot").unwrap_err()), "it has no tree `Rot`: expected `Root`");
    assert_eq!(
        problem(file.tree("Root").unwrap_err()),
        "`Root` takes 1 argument, not 0: give its arguments to `tree_with`"
    );
    assert_eq!(problem(file.tree_with::<(), ()>("Root", (1,)).unwrap_err()), "`Root` takes a `u32`, not `i32`");
    assert_eq!(problem(file.tree_with::<u8, ()>("Root", (1_u32,)).unwrap_err()), "`Root` gives a `u32`, not `u8`");
    assert_eq!(
        problem(file.tree_with::<(), u8>("Root", (1_u32,)).unwrap_err()),
        "`Root` takes events of type `Hit`, not `u8`"
    );
    assert_eq!(file.tree_with::<u32, Hit>("Root", (4_u32,)).unwrap().tick(&mut Npc::new(), at(0)), Outcome::Success(4));
}

#[test]
fn a_context_may_borrow_or_be_generic() {
    #[derive(Fields)]
    struct Frame<'a, T> {
        count: &'a mut u32,
        pos: &'a Pos,
        words: std::str::Split<'a, char>,
        extra: T,
    }

    #[action]
    fn add<T>(frame: &mut Frame<'_, T>, more: u32) {
        *frame.count += more + frame.words.by_ref().count() as u32;
    }

    let library = library!(Frame<'_, u8>: add);
    let file =
        library.parse("test.bt", "tree Root(frame: Frame<'_, u8>) { add(*frame.count + frame.pos.x as u32) }").unwrap();
    let (mut tree, mut count) = (file.tree("Root").unwrap(), 1);
    for _ in 0..2 {
        tree.tick(&mut Frame { count: &mut count, pos: &Pos { x: 10, y: 0 }, words: "a".split(' '), extra: 0 }, at(0));
    }
    assert_eq!(count, 37);
    let refusal = library.parse("test.bt", "tree Root(frame: Frame<'_, u8>) { add(frame.words) }").unwrap_err();
    assert!(refusal.to_string().contains("cannot read `words`"));
}

#[test]
fn its_timers_move_with_the_clock() {
    let (mut tree, mut npc) = (load("timeout(3s) { wait(2s); running }"), Npc::new());
    tree.tick(&mut npc, at(0));
    Tree::<Npc>::shift_time(&mut tree, at(1000), at(9000));
    assert_eq!(tree.next_wake(&npc), Wake::At(at(10_000)));
    tree.tick(&mut npc, at(10_000));
    assert_eq!(tree.next_wake(&npc), Wake::At(at(11_000)));
}
