//! Change detection as signals.

use crate::game::*;
use bevy_ecs::entity_disabling::Disabled;

#[derive(Component)]
struct Danger(bool);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Scared;

#[derive(Component)]
struct Follows(Entity);

#[derive(Resource)]
struct Storm(bool);

fn leader(cx: &Cx) -> Option<Entity> {
    cx.get::<Follows>().map(|follows| follows.0)
}

#[condition(observe = [changes::<Danger>(), changes::<Scared>()])]
fn in_danger(cx: &Cx) -> bool {
    cx.get::<Danger>().is_some_and(|danger| danger.0) || cx.get::<Scared>().is_some()
}

#[condition(observe = [resource_changes::<Storm>()])]
fn storming(cx: &Cx) -> bool {
    cx.get_resource::<Storm>().is_some_and(|storm| storm.0)
}

#[condition(observe = [changes_via::<Follows, Danger>(|follows| follows.0)])]
fn leader_in_danger(cx: &Cx) -> bool {
    leader(cx).and_then(|leader| cx.get_of::<Danger>(leader)).is_some_and(|danger| danger.0)
}

bt! {
    tree Wary(cx: Cx<'_>) {
        selector {
            guard(in_danger || storming || leader_in_danger, observer_abort = both) { note("hide"); running }
            sequence { note("roam"); running }
        }
    }
}

/// An agent that roams, and sleeps.
fn roaming(more: impl Bundle) -> (Game, Entity) {
    let mut game = Game::new(Wary::plugin());
    let agent = game.spawn(Wary::new(), more);
    assert_eq!(reaction(&mut game, agent), "roam");
    (game, agent)
}

/// What the agent does in the next frame, after which it must sleep.
#[track_caller]
fn reaction(game: &mut Game, agent: Entity) -> String {
    game.play(1);
    let diary = game.diary(agent);
    assert_eq!(game.ticks::<Wary>(agent, 3), 0);
    diary.split(' ').nth(1).unwrap_or_default().to_owned()
}

#[test]
fn its_own_component_signals_when_it_is_changed_removed_or_added() {
    let (mut game, agent) = roaming(Danger(false));
    game.world().get_mut::<Danger>(agent).unwrap().0 = true;
    assert_eq!(reaction(&mut game, agent), "hide");
    game.entity(agent).remove::<Danger>();
    assert_eq!(reaction(&mut game, agent), "roam");
    game.entity(agent).insert(Scared);
    assert_eq!(reaction(&mut game, agent), "hide");
    game.entity(agent).remove::<Scared>();
    assert_eq!(reaction(&mut game, agent), "roam");
}

#[test]
fn a_change_wakes_no_other_agent() {
    let mut game = Game::new(Wary::plugin());
    let agents: Vec<_> = (0..100).map(|_| game.spawn(Wary::new(), Danger(false))).collect();
    game.play(1);
    for row in [0, 31, 32, 98] {
        game.world().get_mut::<Danger>(agents[row]).unwrap().0 = true;
        assert_eq!(game.ticks::<Wary>(agents[row + 1], 1), 0);
        assert!(game.diary(agents[row]).ends_with("hide"));
    }
}

#[test]
fn a_resource_signals_when_it_is_added_changed_or_removed() {
    let (mut game, agent) = roaming(());
    game.world().insert_resource(Storm(true));
    assert_eq!(reaction(&mut game, agent), "hide");
    game.world().resource_mut::<Storm>().0 = false;
    assert_eq!(reaction(&mut game, agent), "roam");
    game.world().resource_mut::<Storm>().0 = true;
    assert_eq!(reaction(&mut game, agent), "hide");
    game.world().remove_resource::<Storm>();
    assert_eq!(reaction(&mut game, agent), "roam");
}

#[test]
fn another_entity_signals_when_it_changes_or_goes() {
    let (mut game, agent) = roaming(());
    let leader = game.world().spawn_empty().id();
    game.entity(agent).insert(Follows(leader));
    assert_eq!(reaction(&mut game, agent), "");
    game.entity(leader).insert(Danger(true));
    assert_eq!(reaction(&mut game, agent), "hide");
    game.entity(leader).despawn();
    assert_eq!(reaction(&mut game, agent), "roam");
}

#[test]
fn a_switch_to_an_entity_that_changed_in_the_same_tick_is_noticed() {
    let (mut game, agent) = roaming(());
    let [calm, alarmed] = [false, true].map(|danger| game.world().spawn(Danger(danger)).id());
    let [first, second] = [calm, alarmed].map(|leader| game.entity(leader).get_ref::<Danger>().unwrap().last_changed());
    assert_eq!(first, second);
    game.entity(agent).insert(Follows(calm));
    assert_eq!(reaction(&mut game, agent), "");
    game.entity(agent).insert(Follows(alarmed));
    assert_eq!(reaction(&mut game, agent), "hide");
}

#[test]
fn a_change_while_it_is_disabled_or_paused_is_not_lost() {
    let (mut game, agent) = roaming(Danger(false));
    game.entity(agent).insert((Disabled, Danger(true)));
    game.play(5);
    game.entity(agent).remove::<Disabled>();
    assert_eq!(reaction(&mut game, agent), "hide");

    game.set_paused(true);
    game.entity(agent).remove::<Danger>();
    game.play(5);
    game.set_paused(false);
    assert_eq!(reaction(&mut game, agent), "roam");
}

#[test]
fn a_write_after_a_look_in_the_same_tick_is_noticed() {
    #[condition(observe = [changes::<Diary>()])]
    fn is_short(cx: &Cx) -> bool {
        cx.get::<Diary>().unwrap().0.len() < 2
    }

    bt! {
        tree Write(cx: Cx<'_>) {
            note("one");
            selector {
                guard(is_short, observer_abort = self) { note("two"); running }
                sequence { note("full"); running }
            }
        }
    }

    let mut game = Game::new(Write::plugin());
    let agent = game.spawn(Write::new(), ());
    game.play(2);
    assert_eq!(game.diary(agent), "0 one, 0 two, 100 full");
}

#[test]
fn a_key_behind_a_lock_is_polled_even_beside_a_source_that_wakes() {
    use std::sync::{Arc, Mutex};

    #[derive(Component)]
    struct Radio(Arc<Mutex<Key<bool>>>);

    fn radio(cx: &Cx) -> Key<bool> {
        cx.get::<Radio>().unwrap().0.lock().unwrap().clone()
    }

    bt! {
        tree Tuned(cx: Cx<'_>) {
            selector {
                guard(in_danger || *radio(cx), observe = [radio(cx)], observer_abort = both) { note("hide"); running }
                running
            }
        }
    }

    let (mut game, key) = (Game::new(Tuned::plugin()), Arc::<Mutex<Key<bool>>>::default());
    let agent = game.spawn(Tuned::new(), Radio(key.clone()));
    game.play(3);
    key.lock().unwrap().set(true);
    game.play(1);
    assert_eq!(game.diary(agent), "300 hide");
}
