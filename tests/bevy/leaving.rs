//! Halting when a tree or its entity goes.

use crate::game::*;
use bevy_ecs::entity_disabling::Disabled;

#[derive(Component)]
struct Frozen;

#[action(on_halt = let_go)]
fn hold(_: &mut Cx) -> Status {
    Status::Running
}

fn let_go(cx: &mut Cx) {
    announce(cx, "let go");
    // This must not fail on an entity that has gone.
    cx.insert(Name::new("empty-handed"));
}

bt! {
    tree Hold(cx: Cx<'_>) { hold }
    tree HoldToo(cx: Cx<'_>) { hold }
}

fn holding() -> (Game, Entity) {
    let freezing = |app: &mut App| app.world_mut().register_disabling_component::<Frozen>();
    let mut game = Game::new((freezing, Hold::plugin(), HoldToo::plugin()));
    let agent = game.spawn(Hold::new(), ());
    game.play(1);
    (game, agent)
}

#[test]
fn a_tree_is_halted_once_however_it_goes_and_whether_or_not_it_is_disabled() {
    let ways: [fn(EntityWorldMut); 4] = [
        |agent| agent.despawn(),
        |mut agent| _ = agent.remove::<Behavior<Hold>>(),
        |mut agent| _ = agent.insert(Behavior::new(Hold::new())),
        |mut agent| _ = agent.clear(),
    ];
    let states: [fn(EntityWorldMut); 3] =
        [|_| {}, |mut agent| _ = agent.insert(Disabled), |mut agent| _ = agent.insert(Frozen)];
    for (leave, enter) in ways.into_iter().flat_map(|way| states.map(|state| (way, state))) {
        let (mut game, agent) = holding();
        enter(game.entity(agent));
        leave(game.entity(agent));
        assert_eq!(game.news(), ["let go"]);
        game.play(2);
        assert_eq!(game.news(), [""; 0]);
    }
}

#[test]
fn a_tree_that_is_stopped_is_removed() {
    let (mut game, agent) = holding();
    game.world().get_mut::<Behavior<Hold>>(agent).unwrap().stop();
    game.play(1);
    assert_eq!((game.news(), game.entity(agent).contains::<Behavior<Hold>>()), (vec!["let go"], false));
}

#[test]
fn an_entity_is_despawned_when_all_its_trees_have_stopped() {
    let (mut game, agent) = holding();
    game.entity(agent).insert(Behavior::new(HoldToo::new()));
    game.play(1);
    game.entity(agent).insert(DespawnWhenStopped);
    game.play(1);
    assert_eq!((game.news(), game.world().get_entity(agent).is_ok()), (vec!["let go"; 2], false));
}

#[test]
fn an_entity_that_can_get_no_tick_does_not_wait_for_one() {
    let (mut game, agent) = holding();
    let treeless = game.world().spawn_empty().id();
    game.entity(treeless).insert(DespawnWhenStopped);
    game.entity(agent).insert(DespawnWhenStopped).insert(Disabled);
    assert_eq!(game.news(), ["let go"]);
    assert!([agent, treeless].iter().all(|&entity| game.world().get_entity(entity).is_err()));
}

#[action(on_halt = climb_down)]
fn climb(_: &mut Cx, #[state] _rungs: &mut u32) -> Status {
    Status::Running
}

fn climb_down(cx: &mut Cx, rungs: &mut u32) -> Status {
    announce(cx, "a rung");
    *rungs += 1;
    if *rungs < 3 { Status::Running } else { Status::Success }
}

#[action]
fn land(cx: &mut Cx) {
    announce(cx, "landed");
}

bt! { tree Climb(cx: Cx<'_>) { try { climb } finally { wait(200ms); land } } }

fn climbing() -> (Game, Entity) {
    let mut game = Game::new((Climb::plugin(), Hold::plugin()));
    let agent = game.spawn(Climb::new(), Behavior::new(Hold::new()));
    game.play(1);
    (game, agent)
}

#[test]
fn a_despawn_that_waits_lets_slow_clean_up_end() {
    let (mut game, agent) = climbing();
    game.entity(agent).insert(DespawnWhenStopped);
    game.play(4);
    let mut news = game.news();
    news.sort_unstable();
    assert_eq!((news, game.world().get_entity(agent).is_ok()), (vec!["a rung", "a rung", "a rung", "let go"], true));
    game.play(1);
    assert_eq!((game.news(), game.world().get_entity(agent).is_ok()), (vec!["landed"], false));
}

#[test]
fn a_plain_despawn_gives_slow_clean_up_one_step() {
    let (mut game, agent) = climbing();
    game.entity(agent).remove::<Behavior<Hold>>();
    game.news();
    game.entity(agent).despawn();
    game.play(5);
    assert_eq!(game.news(), ["a rung"]);
}
