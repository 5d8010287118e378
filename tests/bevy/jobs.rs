//! Leaves whose work a system does.

use crate::game::*;

#[derive(Component)]
pub struct Alarm;

/// Takes this many frames, and fails if that is none.
pub struct Dig(pub u32);

pub fn dig(mut jobs: Query<&mut Job<Dig>>, mut commands: Commands) {
    for mut job in &mut jobs {
        match job.0 {
            0 => job.fail(&mut commands),
            1 => job.succeed(&mut commands),
            _ => job.0 -= 1,
        }
    }
}

#[condition(observe = [changes::<Alarm>()])]
fn alarmed(cx: &Cx) -> bool {
    cx.get::<Alarm>().is_some()
}

bt! {
    tree Digger(cx: Cx<'_>, depth: u32) {
        selector {
            guard(alarmed, observer_abort = both) { perform(Dig(50)); running }
            sequence { perform(Dig(depth)); note("dug"); running }
            sequence { note("failed"); running }
        }
    }

    tree Rivals(cx: Cx<'_>) {
        join { selector { perform(Dig(9)); note("first lost") } sequence { perform(Dig(3)); note("second won") } }
        running
    }
}

fn digging(depth: u32, more: impl Bundle) -> (Game, Entity) {
    let mut game = Game::new((Digger::plugin(), Rivals::plugin()));
    game.0.add_systems(Update, dig.in_set(BehaviorSystems::Jobs));
    let agent = game.spawn(Digger::new(depth), more);
    game.play(1);
    (game, agent)
}

fn work_left(game: &mut Game, agent: Entity) -> Option<u32> {
    game.entity(agent).get::<Job<Dig>>().map(|job| job.0)
}

#[test]
fn a_system_ends_the_leaf_either_way() {
    for (depth, diary) in [(3, "300 dug"), (0, "100 failed")] {
        let (mut game, agent) = digging(depth, ());
        game.play(5);
        assert_eq!((game.diary(agent).as_str(), work_left(&mut game, agent)), (diary, None));
    }
}

#[test]
fn the_tree_sleeps_while_the_system_works() {
    let (mut game, agent) = digging(9, ());
    assert_eq!(game.ticks::<Digger>(agent, 8), 0);
}

#[test]
fn a_job_that_has_ended_is_gone_before_a_slow_tree_hears_of_it() {
    let (mut game, agent) = digging(1, TickEvery(Duration::from_secs(100_000)));
    game.play(2);
    assert_eq!((game.diary(agent).as_str(), work_left(&mut game, agent)), ("", None));
}

#[test]
fn a_halt_removes_the_job_but_not_the_one_that_starts_in_its_place() {
    let (mut game, agent) = digging(9, ());
    game.entity(agent).insert(Alarm);
    game.play(1);
    assert_eq!(work_left(&mut game, agent), Some(49));
    game.entity(agent).remove::<Behavior<Digger>>();
    assert_eq!(work_left(&mut game, agent), None);
}

#[test]
fn a_job_that_is_removed_fails() {
    let (mut game, agent) = digging(9, ());
    game.entity(agent).remove::<Job<Dig>>();
    game.play(1);
    assert_eq!(game.diary(agent), "100 failed");
}

#[test]
fn a_second_job_of_one_type_fails_the_first() {
    let (mut game, _) = digging(9, ());
    let agent = game.spawn(Rivals::new(), ());
    game.play(5);
    assert_eq!(game.diary(agent), "200 first lost, 400 second won");
}

#[test]
fn jobs_rest_while_the_game_is_paused() {
    let (mut game, agent) = digging(9, ());
    game.set_paused(true);
    game.play(5);
    assert_eq!(work_left(&mut game, agent), Some(8));
}
