//! Who is ticked, and when.

use crate::game::*;
use bevy_ecs::entity_disabling::Disabled;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

bt! {
    tree Bell(cx: Cx<'_>, period: Duration) { forever { note("ring"); wait(period) } }
    tree Busy(cx: Cx<'_>) { forever { note("step") } }
    tree Answer(cx: Cx<'_>) -> u32 { wait(100ms); yield 42 }
}

fn bell(millis: u64) -> Bell {
    Bell::new(Duration::from_millis(millis))
}

#[test]
fn an_agent_sleeps_until_its_deadline() {
    let mut game = Game::new(Bell::plugin());
    let agent = game.spawn(bell(1000), ());
    game.play(1);
    assert_eq!(game.ticks::<Bell>(agent, 9), 0);
    assert_eq!(game.ticks::<Bell>(agent, 1), 1);
}

#[test]
fn nothing_happens_and_no_time_passes_while_the_game_is_paused() {
    let mut game = Game::new(Busy::plugin());
    let agent = game.spawn(Busy::new(), ());
    game.play(2);
    game.set_paused(true);
    game.play(5);
    game.set_paused(false);
    game.world().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    game.play(1);
    assert_eq!(game.diary(agent), "0 step, 100 step, 150 step");
}

#[test]
fn in_the_fixed_schedule_trees_follow_its_steps() {
    let mut game = Game::with(BehaviorPlugin::in_schedule(FixedUpdate), Busy::plugin());
    game.0.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(40)));
    let agent = game.spawn(Busy::new(), ());
    game.play(3);
    assert_eq!(game.diary(agent), "40 step, 80 step, 120 step, 160 step, 200 step");
}

#[test]
fn a_lower_rate_spreads_agents_over_the_frames_and_ends_with_its_component() {
    let mut game = Game::new(Busy::plugin());
    let agents: Vec<_> = (0..50).map(|_| game.spawn(Busy::new(), TickEvery(Duration::from_millis(500)))).collect();
    game.play(1);
    let mut ticked = |frames| {
        agents.iter().for_each(|&agent| drop(game.diary(agent)));
        game.play(frames);
        agents.iter().map(|&agent| game.diary(agent).matches("step").count()).collect::<Vec<_>>()
    };
    assert_eq!(ticked(20), [4; 50]);
    assert!((0..5).all(|_| (8..=12).contains(&ticked(1).iter().sum::<usize>())));

    game.entity(agents[0]).insert(TickEvery(Duration::from_secs(100_000)));
    game.play(10);
    game.entity(agents[0]).remove::<TickEvery>();
    assert_eq!(game.ticks::<Busy>(agents[0], 3), 3);
}

#[test]
fn a_disabled_agent_gets_its_tick_when_it_is_enabled() {
    let mut game = Game::new(Busy::plugin());
    let agent = game.spawn(Busy::new(), Disabled);
    game.play(3);
    game.entity(agent).remove::<Disabled>();
    game.play(1);
    assert_eq!(game.diary(agent), "300 step");
}

#[test]
fn a_tree_that_is_inserted_or_assigned_does_not_sleep_on_the_old_one_s_alarm() {
    let mut game = Game::new(Bell::plugin());
    let [inserted, assigned] = [(); 2].map(|()| game.spawn(bell(9000), ()));
    game.play(1);
    game.entity(inserted).insert(Behavior::new(bell(9000)));
    *game.world().get_mut(assigned).unwrap() = Behavior::new(bell(9000));
    game.play(1);
    assert_eq!([inserted, assigned].map(|agent| game.diary(agent)), ["0 ring, 100 ring"; 2]);
}

#[test]
fn the_end_of_a_run_is_heard_with_its_value() {
    let hear = |cx: &mut Cx, outcome: Outcome<u32>| {
        cx.get_mut::<Diary>().0.push(format!("{outcome:?}"));
        cx.remove::<Behavior<Answer>>();
    };
    let mut game = Game::new(Answer::plugin().on_end(hear));
    let agent = game.spawn(Answer::new(), ());
    game.play(9);
    assert_eq!(game.diary(agent), "Success(42)");
}

#[test]
fn a_future_wakes_its_agent() {
    type Slot = Arc<Mutex<Option<Waker>>>;

    /// Pending in its first poll only.
    #[action]
    async fn pause(slot: Slot) {
        poll_fn(|task| slot.lock().unwrap().replace(task.waker().clone()).map_or(Poll::Pending, |_| Poll::Ready(())))
            .await;
    }

    bt! { tree Await(cx: Cx<'_>, slot: Slot) { pause(slot.clone()); note("woken"); running } }

    let (mut game, slot) = (Game::new(Await::plugin()), Slot::default());
    let agent = game.spawn(Await::new(slot.clone()), ());
    game.play(4);
    slot.lock().unwrap().as_ref().unwrap().wake_by_ref();
    game.play(1);
    assert_eq!(game.diary(agent), "400 woken");
}

/// In turn all agents are due, a twentieth of them, and fewer than go to other threads.
#[test]
fn however_many_are_due_each_agent_does_what_it_would_alone() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Hidden;

    let period = |number: u64| if number.is_multiple_of(20) { 300 } else { 1000 + number % 90 * 100 };
    for is_dense in [true, false] {
        let mut game = Game::new(Bell::plugin().parallel_from(50));
        if !is_dense {
            game.world().register_disabling_component::<Hidden>();
        }
        let agents: Vec<_> = (0..2000).map(|number| game.spawn(bell(period(number)), ())).collect();
        game.play(25);
        for (number, agent) in (0..).zip(agents) {
            let (mut alone, mut now, mut rings) = (Twin::new(period(number)), TreeTime::ZERO, Vec::new());
            for _ in 0..25 {
                alone.tick(&mut rings, now);
                now += Duration::from_millis(100);
            }
            assert_eq!(game.diary(agent), rings.join(", "));
        }
    }
}

#[action]
fn ring(rings: &mut Vec<String>, #[now] now: TreeTime) {
    rings.push(format!("{} ring", now.as_millis()));
}

bt! { tree Twin(rings: Vec<String>, millis: u64) { forever { ring; wait(Duration::from_millis(millis)) } } }

#[test]
#[should_panic = "add `BehaviorPlugin` before `bevy::ticking::Busy::plugin()`"]
fn a_tree_s_plugin_asks_for_the_main_one() {
    App::new().add_plugins(Busy::plugin());
}
