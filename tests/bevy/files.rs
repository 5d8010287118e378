//! Trees from `.bt` files, through Bevy's asset server.

use crate::game::*;
use bevy_asset::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use std::sync::Mutex;
use tempfile::TempDir;

type Plain = TreeFrom<&'static mut Diary>;
type Loaded = AssetTree<&'static mut Diary>;

/// All tests share it, so each has a file name of its own.
struct Log(Mutex<Vec<String>>);

static LOG: Log = Log(Mutex::new(Vec::new()));

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

/// Files are read on other threads. The game is paused meanwhile, so that its times repeat.
fn wait_until(game: &mut Game, is_done: impl Fn(&World) -> bool) {
    game.set_paused(true);
    let has_come = |_| {
        game.play(1);
        std::thread::sleep(Duration::from_millis(2));
        is_done(game.world())
    };
    assert!((0..30_000).any(has_come), "the asset server did not get there");
    game.play(2);
    game.set_paused(false);
}

/// A game with one tree file.
struct Studio {
    game: Game,
    folder: TempDir,
    name: &'static str,
}

#[derive(Resource, Default)]
struct Reads(usize);

impl Studio {
    fn new(name: &'static str, text: &str) -> Self {
        _ = log::set_logger(&LOG);
        log::set_max_level(log::LevelFilter::Error);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        let assets = AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..AssetPlugin::default() };
        let mut game =
            Game::new((TaskPoolPlugin::default(), assets, Plain::plugin(library!(Cx<'_>: note, guard_gate))));
        let count = |mut events: MessageReader<AssetEvent<TreeAsset>>, mut reads: ResMut<Reads>| {
            reads.0 += events
                .read()
                .filter(|event| matches!(event, AssetEvent::Added { .. } | AssetEvent::Modified { .. }))
                .count();
        };
        game.0.init_resource::<Reads>().add_systems(Last, count);
        Self { game, folder, name }
    }

    fn asking(&mut self, tree: &str) -> Plain {
        Plain::new(self.game.world().resource::<AssetServer>().load(self.name), tree)
    }

    fn spawn(&mut self, tree: &str) -> Entity {
        let asking = self.asking(tree);
        let agent = self.game.world().spawn((asking, Diary::default())).id();
        wait_until(&mut self.game, |world| world.resource::<Reads>().0 > 0);
        agent
    }

    /// Has the server read the file again, as its watcher would.
    fn save(&mut self, text: &str) {
        std::fs::write(self.folder.path().join(self.name), text).unwrap();
        let reads = self.game.world().resource::<Reads>().0;
        self.game.world().resource::<AssetServer>().reload(self.name);
        wait_until(&mut self.game, |world| world.resource::<Reads>().0 > reads);
    }

    fn diary_after(&mut self, frames: usize, agent: Entity) -> String {
        self.game.play(frames);
        self.game.diary(agent)
    }

    fn reports(&self) -> Vec<String> {
        LOG.0.lock().unwrap().extract_if(.., |line| line.contains(self.name)).collect()
    }
}

#[action(on_halt = leave_gate)]
fn guard_gate(_: &mut Cx) -> Status {
    Status::Running
}

fn leave_gate(cx: &mut Cx) {
    announce(cx, "left the gate");
}

fn root(nodes: &str) -> String {
    format!("tree Root(cx: Cx<'_>) {{\n    {nodes}\n}}\n")
}

#[test]
fn an_edit_moves_running_agents_over_where_they_are() {
    let mut studio = Studio::new("moves.bt", &root(r#"note("start"); wait(1s); note("old"); running"#));
    let first = studio.spawn("Root");
    assert_eq!(studio.diary_after(3, first), "100 start");
    let second = studio.spawn("Root");
    assert_eq!(studio.diary_after(3, second), "400 start");

    studio.save(&root(r#"note("start"); wait(1s); note("new"); running"#));
    assert_eq!(studio.diary_after(10, first), "1100 new");
    assert_eq!(studio.game.diary(second), "1400 new");
    assert_eq!(studio.reports(), [""; 0]);
}

#[test]
fn an_edit_wakes_a_sleeper_and_one_that_is_disabled() {
    let mut studio = Studio::new("wakes.bt", &root("wait(1h)"));
    let [sleeper, disabled] = [(); 2].map(|()| studio.spawn("Root"));
    assert_eq!(studio.game.ticks::<Loaded>(sleeper, 5), 1);
    studio.game.entity(disabled).insert(Disabled);

    studio.save(&root(r#"note("up"); running"#));
    assert_eq!(studio.diary_after(1, sleeper), "600 up");
    studio.game.entity(disabled).remove::<Disabled>();
    assert_eq!(studio.diary_after(1, disabled), "700 up");
}

#[test]
fn a_leaf_that_an_edit_removes_is_halted() {
    let mut studio = Studio::new("halts.bt", &root("guard_gate"));
    let agent = studio.spawn("Root");
    studio.game.play(2);
    studio.save(&root(r#"note("free"); running"#));
    assert_eq!((studio.diary_after(2, agent), studio.game.news()), ("300 free".into(), vec!["left the gate"]));
}

#[test]
fn a_bad_edit_keeps_the_old_trees_running_and_is_reported_once() {
    let mut studio = Studio::new("bad-edit.bt", &root(r#"forever { note("old"); wait(1s) }"#));
    let agent = studio.spawn("Root");
    assert_eq!(studio.diary_after(1, agent), "100 old");

    let bad = root(r#"forever { nite("new"); wait(1s) }"#);
    for text in [&bad, "", &bad] {
        studio.save(text);
    }
    let latecomer = studio.spawn("Root");
    assert_eq!(studio.diary_after(10, agent), "1100 old");
    assert_eq!(studio.game.diary(latecomer), "200 old");
    let [report] = &studio.reports()[..] else { panic!("not one report") };
    assert!(report.contains("bad-edit.bt:2:15") && report.contains("did you mean `note`?"), "{report}");

    studio.save(&root(r#"forever { note("new"); wait(1s) }"#));
    assert_eq!(studio.diary_after(10, agent), "2100 new");
}

#[test]
fn agents_wait_for_a_file_that_has_mistakes_at_first() {
    let bad = root("note(1); wait(5)");
    let mut studio = Studio::new("bad-start.bt", &bad);
    let agents = [(); 3].map(|()| studio.spawn("Root"));
    studio.save(&bad);
    studio.game.play(2);
    assert!(!studio.game.entity(agents[0]).contains::<Behavior<Loaded>>());
    let [report] = &studio.reports()[..] else { panic!("not one report") };
    assert!(report.contains("bad-start.bt:2:10") && report.contains("bad-start.bt:2:19"), "{report}");

    studio.game.entity(agents[2]).despawn();
    studio.save(&root(r#"note("at last"); running"#));
    studio.game.play(1);
    assert_eq!([agents[0], agents[1]].map(|agent| studio.game.diary(agent)), ["300 at last"; 2]);
}

#[test]
fn a_tree_that_is_missing_is_reported_once_and_given_when_it_is_written() {
    let mut studio = Studio::new("missing.bt", &root("running"));
    let agents = [(); 2].map(|()| studio.spawn("Roof"));
    let [report] = &studio.reports()[..] else { panic!("not one report") };
    assert!(report.contains("it has no tree `Roof`"), "{report}");

    studio.save(&root(r#"note("found"); running"#).replace("Root", "Roof"));
    assert_eq!(studio.diary_after(1, agents[1]), "100 found");
}

#[test]
fn a_file_may_have_a_byte_order_mark_and_windows_line_ends() {
    let as_notepad = |nodes| format!("\u{feff}{}", root(nodes).replace('\n', "\r\n"));
    let mut studio = Studio::new("notepad.bt", &as_notepad("note(\"two\nlines\"); wait(1s); note(\"old\")"));
    let agent = studio.spawn("Root");
    assert_eq!(studio.diary_after(1, agent), "100 two\nlines");

    studio.save(&as_notepad("running;\n    oops"));
    assert!(studio.reports()[0].contains("notepad.bt:3:5"));
    studio.save(&as_notepad("note(\"two\nlines\"); wait(1s); note(\"edited\")"));
    assert_eq!(studio.diary_after(10, agent), "1100 edited");
}

#[test]
fn asking_again_replaces_the_tree() {
    let text = root("guard_gate") + &root(r#"note("other"); running"#).replace("Root", "Other");
    let mut studio = Studio::new("replaces.bt", &text);
    let agent = studio.spawn("Root");
    studio.game.play(1);
    let other = studio.asking("Other");
    studio.game.entity(agent).insert(other);
    assert_eq!((studio.diary_after(1, agent), studio.game.news()), ("200 other".into(), vec!["left the gate"]));
}

#[test]
fn a_file_is_unloaded_with_its_last_agent() {
    let mut studio = Studio::new("unloads.bt", &root("running"));
    let agent = studio.spawn("Root");
    studio.game.entity(agent).despawn();
    wait_until(&mut studio.game, |world| world.resource::<Assets<TreeAsset>>().is_empty());

    std::fs::write(studio.folder.path().join(studio.name), root(r#"note("anew"); running"#)).unwrap();
    studio.game.world().insert_resource(Reads(0));
    let agent = studio.spawn("Root");
    assert_eq!(studio.diary_after(1, agent), "100 anew");
}

#[derive(EntityEvent, Clone)]
struct Hit(Entity);

#[condition]
fn is_hit(_: &Cx, #[event] hit: Option<&Hit>) -> bool {
    hit.is_some()
}

struct Run;

// ANCHOR: setup
// `perform` is generic, so files reach it through a compiled tree.
bt! { tree Flee(cx: Cx<'_>) { perform(Run) } }

// The first type is that of the `Agent`. The others are those of the trees' value and events.
type Brain = TreeFrom<&'static mut Diary, (), Hit>;

fn sentries(app: &mut App) {
    app.add_plugins(Brain::plugin(library!(Cx<'_>: is_hit, note, Flee)).on_event::<Hit>());
    app.add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
        commands.spawn((Brain::with(assets.load("sentry.bt"), "Sentry", (3_u32,)), Diary::default()));
    });
}
// ANCHOR_END: setup

#[test]
fn a_tree_from_a_file_takes_arguments_hears_events_and_starts_jobs() {
    let mut game = Game::new((TaskPoolPlugin::default(), AssetPlugin::default(), sentries));
    wait_until(&mut game, |world| world.get_resource::<Assets<TreeAsset>>().is_some_and(|assets| !assets.is_empty()));
    let sentry = game.world().query_filtered::<Entity, With<Brain>>().single(game.world()).unwrap();
    game.play(12);
    game.world().trigger(Hit(sentry));
    game.play(1);
    assert_eq!(game.diary(sentry), "100 patrol, 1100 patrol, 1300 ouch");
    assert!(game.entity(sentry).contains::<Job<Run>>());
}

#[test]
fn the_viewer_shows_a_tree_from_a_file() {
    let viewer = Viewer::serve(0).unwrap();
    let plugin = Plain::plugin(library!(Cx<'_>: note)).show_in(&viewer);
    let mut game = Game::new((TaskPoolPlugin::default(), AssetPlugin::default(), plugin));
    let text = TreeAsset(root(r#"#[name = "lookout"] sequence { note("seen"); running }"#));
    let file = game.world().resource_mut::<Assets<TreeAsset>>().add(text);
    let agent = game.world().spawn((Plain::new(file, "Root"), Diary::default(), Name::new("Bellamy"))).id();
    game.play(2);
    assert_eq!(game.diary(agent), "0 seen");
    assert!(viewer.to_html().contains("Bellamy") && viewer.to_html().contains("lookout"));
}
