//! What each kind of edit does to a save.

use crate::formats::{FORMATS, Format, Saved, assert_says, in_format_1, json, load_bytes, refusal};
use crate::world::{World, busy, count, in_turn, say};
use bt_runtime::prelude::*;
use bt_runtime::save::{self, SaveErrorKind};

/// Runs until `plain` is its number, which its hook says too.
#[action(on_halt = |w: &mut World, id: &mut u32| w.note(format_args!("-{id}")))]
fn hold(w: &mut World, id: u32, #[state] own: &mut u32) -> Status {
    w.note(format_args!("{}{id}", if *own == 0 { '+' } else { '=' }));
    *own = id;
    if w.plain == id { Status::Success } else { Status::Running }
}

/// Halting it takes two ticks.
#[action(on_halt = brake)]
fn drive(_: &mut World, #[state] _is_braking: &mut bool) -> Status {
    Status::Running
}

fn brake(w: &mut World, is_braking: &mut bool) -> Status {
    w.note(format_args!("brake"));
    if std::mem::replace(is_braking, true) { Status::Success } else { Status::Running }
}

/// A tree named `Guard` with these nodes.
macro_rules! guard {
    ($w:ident { $($nodes:tt)* }) => {{
        bt! { #[derive(Serialize, Deserialize)] tree Guard($w: World) { $($nodes)* } }
        Guard::new()
    }};
}

/// Ticks `old` once for each of `before`, which is a change to the world. Then loads it as `new`, and gives the report,
/// and the next two ticks.
#[track_caller]
fn patched<T: Tree<World> + Saved>(
    mut old: impl Tree<World> + Saved,
    new: &T,
    before: &[fn(&mut World)],
) -> [String; 2] {
    let mut world = World::default();
    for change in before {
        change(&mut world);
        world.tick(&mut old, 0);
    }
    let results = FORMATS.map(|format| {
        let (mut tree, report) = format.load_like(&old, new).unwrap();
        // What is still to be halted is saved too.
        if matches!(format, Format::Cbor) {
            tree = format.round_trip(&tree);
        }
        let mut world = format.round_trip(&world);
        let ticks = [1000, 2000].map(|millis| {
            world.tick(&mut tree, millis).replace(" Running", "").replace("Running", "").replace("(Failure(Plain))", "")
        });
        let changes: Vec<_> = report.changes.iter().map(|change| change.to_string().replace(", Guard", "")).collect();
        [changes.join("; "), ticks.join(" | ")]
    });
    assert!(results.iter().all(|result| *result == results[0]), "{results:#?}");
    results[0].clone()
}

/// Each case is the tree before and after, the ticks after the load, and the report.
macro_rules! edits {
    ($w:ident: $($(#[after($($change:expr),*)])? { $($old:tt)* } => $new:tt, $ticks:literal, $report:literal;)*) => {$(
        let found = patched(guard!($w { $($old)* }), &guard!($w $new), &[|_| (), $($($change),*)?]);
        assert_eq!(found, [$report, $ticks], "{} => {}", stringify!($($old)*), stringify!($new));
    )*};
}

#[test]
fn only_literals_change() {
    edits! { w:
        { say(1); hold(1) } => { say(-2); hold(2) }, "=2 | =2", "";
        { wait(2s); say(1) } => { wait(500ms); say(1) }, " | 1 Success(())", "";
        { hold(1); hold(2) } => { hold(2); hold(2) }, "=2 | =2", "";
        { guard(w.plain < 3, observer_abort = self) { hold(1) } } => { guard(w.plain > 1 + 1, observer_abort = self) { hold(1) } },
            "-1 Failure | Failure", "restarted node /0 > guard";
        { guard(w.plain < 3, observer_abort = self) { hold(1) } } => { guard(w.plain < 4, observer_abort = self) { hold(1) } }, "=1 | =1", "";
        { repeat_n(9) { wait(1s); say(1) } } => { repeat_n(1) { wait(1s); say(1) } }, "1 Success(()) | ", "";
        { switch(w.plain: u32) { 0 => hold(1), _ => hold(2) } } => { switch(w.plain: u32) { 5 => hold(1), _ => hold(2) } },
            "-1 +2 | =2", "restarted node /0 > switch";
    }
}

#[test]
fn spelling_and_grouping_change() {
    bt! { #[derive(Serialize, Deserialize)] tree Rest(w: World) { say(2); hold(1) } }
    edits! { w:
        { selector { failure; hold(1) } } => { fallback { failure, #[name = "stay"] hold( 1, ), } }, "=1 | =1", "";
        { hold(1) } => { hold(1); say(2) }, "=1 | =1", "";
        { hold(1); say(2) } => { hold(1) }, "=1 | =1", "";
        { say(1); say(2); hold(1) } => { say(1); Rest }, "=1 | =1", "";
        { say(1); Rest } => { say(1); say(2); hold(1) }, "=1 | =1", "";
        { forever { say(2); hold(1) } } => { forever { Rest } }, "=1 | =1", "";
    }
}

#[test]
fn an_edit_off_the_running_path() {
    edits! { w:
        { say(1); wait(1s); say(2) } => { say(1); wait(1s); count; say(2) }, "(\"count\", 1) 2 Success(()) | 1", "";
        { say(1); count; hold(1) } => { say(1); hold(1) }, "=1 | =1", "dropped the memory of `count`";
        { selector { failure; hold(1); say(1) } } => { selector { guard(*w.a) { busy }; hold(1) } }, "=1 | =1", "";
        { decision(*w.a) { say(1) } else { hold(1) } } => { decision(*w.a) { busy } else { hold(1) } }, "=1 | =1", "";
        { in_turn { say(1); hold(1) } } => { in_turn { say((1, 2)); hold(1); success } }, " | (1, 2)", "";
        { try { hold(1) } undo { say(1) } } => { try { hold(1) } undo { count } finally { say(2) } }, "=1 | =1", "";
    }
}

#[test]
fn a_new_observer_watches_at_once() {
    bt! { #[derive(Serialize, Deserialize)] tree Flee(w: World, at: u32) { guard(w.plain == at, observer_abort = both) { hold(2) } } }
    edits! { w:
        { selector { failure; hold(1) } } => { selector { guard(w.plain == 0, observer_abort = both) { hold(2) }; hold(1) } },
            "-1 +2 | =2", "";
        { selector { failure; hold(1) } } => { selector { Flee(0); hold(1) } }, "-1 +2 | =2", "restarted node /0 > selector";
    }
}

#[test]
fn no_step_is_skipped() {
    edits! { w:
        { say(1); hold(1) } => { say(1); say(true, ); hold(1) }, "-1 1 true +1 | =1", "restarted node /0 > sequence";
        { hold(1); hold(2) } => { hold(2); hold(1) }, "-1 +2 | =2", "restarted node /0 > sequence";
        { say(1); forever { say(2); hold(1) } } => { say(1); forever { say(2); say(w.plain); hold(1) } },
            "-1 2 0 +1 | =1", "restarted node /0/1/0 > sequence > forever > sequence";
        { parallel { hold(1); say(1) } } => { parallel { hold(1); say(1); hold(2) } }, "=1 +2 | =1 =2", "restarted node /0/2 > parallel > hold";
        { say(1); hold(1); say(2) } => { say(1); say(2) }, "2 Success(()) | 1 2 Success(())",
            "restarted node /0/1 > sequence > say; dropped the clean-up of `hold`";
    }
}

#[test]
fn the_smallest_doubtful_node_starts_afresh_after_its_clean_up() {
    edits! { w:
        { say(1); hold(1) } => { say(1); hold(w.plain + 2) }, "-1 +2 | =2", "restarted node /0/1 > sequence > hold";
        { say(1); hold(1) } => { say(1); timeout(9s) { hold(1) } }, "-1 +1 | =1", "restarted node /0/1 > sequence > timeout";
        { say(1); hold(1); hold(3) } => { say(1); busy; hold(3) }, "-1 1 | 2", "restarted node /0/1 > sequence > busy";
        { finally(|w| w.note(0)) { hold(1) } } => { say(1); finally(|w| w.note(0)) { hold(1) } },
            "-1 0 1 +1 | =1", "restarted node /0 > sequence";
        { let n = count; try { drive } undo { say(n) } } => { let n = count; say(9); try { drive } undo { say(n) } },
            "brake | brake 1 (\"count\", 2) 9", "restarted node /0 > sequence";
        { drive } => { say(1); wait(5s); inverter { drive }; drive }, "brake | brake 1", "restarted node /0 > sequence";
        { parallel { drive; hold(1) } } => { parallel { { say(1); drive }; hold(1) } },
            "brake =1 | brake 1 =1", "restarted node /0/0 > parallel > sequence";
    }
}

#[test]
fn cooldowns_memory_and_places_go_with_their_nodes() {
    edits! { w:
        { cooldown(10min) { say(1) } } => { selector { guard(w.plain == 0) { cooldown(10min) { say(1) } }; say(2) } },
            "2 Success(()) | 2 Success(())", "";
        { cooldown(10min) { say(1) } } => { say(2) }, "2 Success(()) | 2 Success(())", "dropped the time of `cooldown`";
        { #[name = "tally"] count; say(1) } => { say(1); inverter { #[name = "tally"] count } },
            "1 (\"count\", 2) Failure | 1 (\"count\", 3) Failure", "";
        #[after(|w| w.a.set(true), |w| w.b.set(true))]
        { guard(!*w.a, observer_abort = self) { sequence(resume) { say(1); hold(1) } } }
            => { guard(*w.b) { sequence(resume) { say(1); hold(1); say(2) } } }, "+1 | =1", "";
        #[after(|w| w.a.set(true), |w| w.b.set(true))]
        { guard(!*w.a, observer_abort = self) { sequence(resume) { say(1); hold(1) } } }
            => { guard(*w.b) { sequence(resume) { count; hold(1) } } }, "(\"count\", 1) +1 | =1", "dropped the kept place of `sequence`";
        { sequence(resume) { say(1); hold(1) } } => { say(0); sequence(resume) { say(1); hold(1) } },
            "-1 0 +1 | =1", "restarted node /0 > sequence";
        { sequence(resume) { say(1); hold(1) } } => { sequence(resume) { say(w.plain); say(1); hold(1) } },
            "-1 0 1 +1 | =1", "restarted node /0 > sequence";
    }
}

#[test]
fn parameters_are_matched_by_name() {
    bt! {
        #[derive(Serialize)] #[name = "Guard"] tree Old(w: World, speed: f32, post: u8, name: String) { say((speed, post, name)) }
        #[derive(Serialize, Deserialize)] #[name = "Guard"] tree Fewer(w: World, post: u8, speed: f64) { say((speed, post)) }
        #[derive(Serialize, Deserialize)] #[name = "Guard"] tree Renamed(w: World, pace: f32, post: u8, name: String) { say((pace, post, name)) }
        #[derive(Serialize, Deserialize)] #[name = "Guard"] tree More(w: World, post: u8, rank: u8) { say((rank, post)) }
    }
    let (old, world) = (Old::new(0.5, 7, "Ada".into()), &mut World::default());
    for format in FORMATS {
        assert_eq!(world.tick(&mut format.load_like(&old, &Fewer::new(0, 0.0)).unwrap().0, 0), "(0.5, 7) Success(())");
        let mut renamed = format.load_like(&old, &Renamed::new(0.0, 0, String::new())).unwrap().0;
        assert_eq!(world.tick(&mut renamed, 0), "(0.5, 7, \"Ada\") Success(())");
        let error = format.load_like(&old, &More::new(0, 0)).err().unwrap();
        assert_eq!(error.kind(), SaveErrorKind::Restructured);
        assert_says(error, "has a parameter `rank`, and the save has no value for it");
    }
}

#[test]
fn a_refusal_can_be_asked_for() {
    fn unchanged<T: Saved>(old: &impl Serialize, _: &T) -> Option<String> {
        save::load_unchanged::<T>(json(old)).err().map(|error| error.to_string())
    }
    let mut old = guard!(w { say(1); timeout(1s) { busy } });
    World::default().tick(&mut old, 0);
    assert_eq!(unchanged(&old, &guard!(w { say(1); #[name = "limit"] timeout(1s) { busy } })), None);
    let refusal = unchanged(&old, &guard!(w { say(1); timeout(2s) { busy } })).unwrap();
    assert_says(refusal, "has changed since the save: node /0/1, Guard > sequence > timeout, is not as it was");
}

#[test]
fn format_1_loads_only_into_the_tree_as_it_was() {
    bt! { #[derive(Serialize, Deserialize)] tree Guard(w: World) { wait(2s) } }
    assert_eq!(refusal::<Guard>(&in_format_1(&guard!(w { wait(1s) }))).kind(), SaveErrorKind::Restructured);
}

#[test]
fn another_tree_is_refused_unless_it_takes_the_old_name() {
    bt! {
        #[derive(Serialize, Deserialize)] tree Thief(w: World) { busy }
        #[derive(Serialize, Deserialize)] #[name = "Guard"] tree Watchman(w: World) { busy }
    }
    let save = {
        let mut tree = guard!(w { busy });
        World::default().tick(&mut tree, 0);
        tree
    };
    let error = refusal::<Thief>(&json(&save));
    assert_eq!(error.kind(), SaveErrorKind::OtherTree);
    assert_eq!(error.to_string(), "the save is from another tree: it is of `Guard`, not `Thief`");
    assert_says(serde_json::from_value::<Thief>(json(&save)).err().unwrap(), &error.to_string());
    assert!(Format::Postcard.load_like(&save, &Watchman::new()).unwrap().0.is_running());
}

#[test]
fn a_newer_version_is_refused_whatever_else_it_holds() {
    let mut save = crate::fixtures::JSON.parse::<serde_json::Value>().unwrap();
    save["format_version"] = 3.into();
    save["a_new_field"] = true.into();
    save["state"] = "laid out another way".into();
    let error = refusal::<crate::fixtures::Fixture>(&save);
    assert_eq!(error.kind(), SaveErrorKind::UnknownVersion);
    assert_says(error, "its version is 3");
    assert_eq!(load_bytes::<crate::fixtures::Fixture>(&[3, 0xFF]).err().unwrap().kind(), SaveErrorKind::UnknownVersion);
}

#[test]
fn a_selector_that_watches_starts_its_first_branch_afresh() {
    edits! { w:
        { selector { wait(9s); hold(2); guard(w.plain > 5, observer_abort = both) { hold(3) } hold(4) } }
            => { selector { hold(1); hold(2); guard(w.plain > 5, observer_abort = both) { hold(3) } hold(4) } },
            "+1 | =1", "restarted node /0/0 > selector > hold";
    }
}
