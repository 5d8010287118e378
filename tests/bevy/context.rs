//! What an `Agent` can read and change.

use crate::game::*;
use bevy_ecs::entity_disabling::Disabled;

#[derive(Component, Debug, PartialEq)]
struct Gold(u32);

#[derive(Component)]
struct Wage(u32);

#[derive(Resource)]
struct Bonus(u32);

type Worker<'a> = Agent<'a, (&'static mut Diary, &'static mut Gold, &'static Wage)>;
type Deed = fn(&mut Worker, Entity) -> String;

fn complain(cx: &mut Worker, error: &ControlFlowError) {
    cx.get_mut::<Diary>().0.push(error.to_string());
}

#[action]
fn act(cx: &mut Worker, deed: Deed, other: Entity) {
    let said = deed(cx, other);
    cx.get_mut::<Diary>().0.push(said);
}

bt! {
    #[on_error(complain)]
    tree Once(cx: Worker<'_>, deed: Deed, other: Entity) { always_success { act(deed, other) } running }
}

/// A worker does `deed` beside another of its kind.
fn perform_in(mut game: Game, deed: Deed) -> (Game, Entity) {
    let other = game.spawn(Once::new(|_, _| String::new(), Entity::PLACEHOLDER), (Gold(1), Wage(2)));
    let worker = game.spawn(Once::new(deed, other), (Gold(10), Wage(20), Name::new("Ann")));
    game.play(1);
    (game, worker)
}

fn said(deed: Deed) -> String {
    let (mut game, worker) = perform_in(Game::new(Once::plugin()), deed);
    game.diary(worker)
}

#[test]
fn it_changes_what_it_lists_and_marks_only_that_as_changed() {
    let mut game = Game::new(Once::plugin());
    game.0.insert_resource(Bonus(3));
    let (mut game, worker) = perform_in(game, |cx, _| {
        cx.get_mut::<Gold>().0 += cx.get::<Wage>().unwrap().0 + cx.resource::<Bonus>().0;
        String::new()
    });
    let worker = game.entity(worker);
    let gold = worker.get_ref::<Gold>().unwrap();
    assert_eq!((gold.0, gold.last_changed() == gold.added()), (33, false));

    let (mut game, worker) = perform_in(Game::new(Once::plugin()), |_, _| String::new());
    let worker = game.entity(worker);
    let gold = worker.get_ref::<Gold>().unwrap();
    assert_eq!(gold.last_changed(), gold.added());
}

#[test]
fn it_reads_what_it_does_not_list() {
    assert_eq!(said(|cx, _| format!("{} {}", cx.get::<Name>().unwrap(), cx.get::<Disabled>().is_some())), "Ann false");
    assert_eq!(said(|cx, other| cx.get_of::<Wage>(other).unwrap().0.to_string()), "2");
    assert_eq!(said(|cx, _| format!("{:?}", cx.get_of::<Gold>(cx.entity()))), "Some(Gold(10))");
    assert_eq!(said(|cx, _| format!("{:?}", cx.get_of::<Gold>(Entity::PLACEHOLDER))), "None");
    assert_eq!(said(|cx, _| cx.get_resource::<Bonus>().is_some().to_string()), "false");
}

#[test]
fn a_search_finds_strangers_and_peers_but_not_the_disabled() {
    let mut game = Game::new(Once::plugin());
    game.world().spawn((Wage(300), Gold(0)));
    game.world().spawn((Wage(4000), Disabled));
    let (mut game, worker) =
        perform_in(game, |cx, _| cx.all::<Wage>().map(|(_, wage)| wage.0).sum::<u32>().to_string());
    assert_eq!(game.diary(worker), "322");
}

#[test]
fn what_cannot_be_had_is_an_error_that_names_it() {
    let error = said(|cx, other| format!("{:?}", cx.get_of::<Gold>(other)));
    assert!(error.contains("cannot read the `bevy::context::Gold`"), "{error}");
    let error = said(|cx, _| cx.get_mut::<Wage>().0.to_string());
    assert!(error.contains("list `&'static mut bevy::context::Wage`"), "{error}");
    let error = said(|cx, _| cx.resource::<Bonus>().0.to_string());
    assert!(error.contains("`bevy::context::Bonus` does not exist"), "{error}");
}

/// This compiles only if the prelude leaves Bevy its names.
const _: Option<(Time<Virtual>, Timer, Children, TreeTime)> = None;
