//! A tick that stores no value allocates nothing, whatever its nodes.

use crate::npc::*;

/// Runs for so many ticks, and counts in `x` how often it has ended. The shared leaves write to a log, which allocates.
#[action(on_halt = nothing)]
fn busy(npc: &mut Npc, ticks: u8, #[state] done: &mut u8) -> Status {
    *done += 1;
    npc.x += i32::from(*done >= ticks);
    if *done >= ticks { Status::Success } else { Status::Running }
}

fn nothing(_: &mut Npc, _: &mut u8) {}

#[action]
fn go(_: &Npc, _to: Pos, _mood: Mood, _words: &str) {}

#[action]
fn noted(_: &mut Npc) {}

#[action]
fn measure(npc: &Npc) -> u8 {
    npc.small % 3
}

#[control]
fn backwards(npc: &mut Npc, children: &mut impl Children<Npc>) -> Status {
    (0..children.len()).rev().map(|child| children.tick(child, npc)).last().unwrap_or(Status::Success)
}

bt! { tree Compiled(npc: Npc, ticks: u8) { busy(ticks) } }

/// How often 300 ticks allocate, with the first. The tree's leaves must get on meanwhile.
fn allocations(nodes: &str) -> u64 {
    let library = library!(Npc: hurt, busy, go, noted, measure, plan, backwards, Compiled);
    let text =
        text(nodes) + "tree Walk(npc: Npc, ticks: u8) { guard(!hurt(20), observer_abort = both) { busy(ticks) } }";
    let (mut tree, mut npc) = (library.parse("test.bt", &text).unwrap().tree("Root").unwrap(), Npc::new());
    let counted = allocation_counter::measure(|| {
        for now in 0..300 {
            npc.hp.set(if now / 7 % 3 == 0 { 10 } else { 100 });
            assert!(tree.tick(&mut npc, at(now)).error().is_none(), "{nodes}");
            tree.next_wake(&npc);
        }
    });
    assert!(npc.x > 0, "{nodes}");
    counted.count_total
}

#[test]
fn a_tick_that_stores_no_value_allocates_nothing() {
    for nodes in [
        "selector { guard(hurt(20), observer_abort = both) { busy(2) }; busy(3) }",
        "selector { guard(bb_key_greater(npc.hp, 50), observer_abort = both, polling_rate = 2ms) { busy(2) }; busy(3) }",
        "guard(npc.mood == Mood::Angry { at: *npc.hp } || npc.name == \"Ada\" && npc.speed * 2.0 < 1.0) { busy(2) }",
        "guard(let Mood::Wary(level): Mood = npc.mood, observer_abort = both) { busy(level) }",
        "selector(reactive) { sequence { hurt(20); busy(2) }; busy(3) }",
        "selector { guard(hurt(20), observer_abort = both) { running }; sequence(resume) { busy(2); wait(9ms); busy(2) } }",
        "random_selector { busy(1); timeout(3ms) { busy(2); wait(1ms..4ms) } }",
        "utility_selector(reactive) { #[score = *npc.hp] busy(3); #[score = 50] busy(2) }",
        "switch(npc.mood, reactive) { Mood::Wary(1..) => busy(2), _ => failure }",
        "go(Pos { x: npc.pos.x * 2, y: 0 }, Mood::Wary(npc.small), \"words\"); busy(1)",
        "join { busy(2); parallel_race { busy(9); wait_until(hurt(20)) } }",
        "parallel(success_threshold = 1) { busy(2); busy(3) }",
        "repeat_n(3) { retry(2) { busy(1); hurt(20) } }",
        "forever { always_success { cooldown(5ms) { busy(1) } }; wait(1ms) }",
        "timeout(4ms) { try { finally(noted) { busy(1); busy(9) } } finally { busy(2) } }",
        "backwards { busy(2); busy(3) }",
        "selector { Walk(2); Compiled(npc.small % 3) }",
    ] {
        assert_eq!(allocations(nodes), 0, "{nodes}");
    }
}

#[test]
fn a_binding_has_its_room_from_the_start() {
    assert_eq!(allocations("let ticks = measure; busy(ticks); backwards { busy(ticks + 1) }"), 0);
}

#[test]
fn a_value_that_owns_memory_is_counted() {
    assert_eq!(allocations("let route = plan; busy(1)"), 300);
}
