//! Saves of loaded trees: into themselves, and into their compiled twins.

use crate::editing::{HOOK_IDS, edited};
use crate::files::File;
use crate::leaves::{Entry, Stagehand, World, library};
use crate::{Loaded, compiled, perform, seeds};
use bt_runtime::prelude::*;
use bt_runtime::save::{self, Checked, Report, SaveError, SaveErrorKind};
use fastrand::Rng;
use std::marker::PhantomData;
use test_model::scenario::{Call, Scenario};
use test_model::syntax::{Hook, Kind};
use test_random::comparison::compare;
use test_random::player::play_by;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    Postcard,
}

pub const FORMATS: [Format; 2] = [Format::Json, Format::Postcard];

/// A tree that is loaded or compiled.
pub trait Agent {
    fn call(&mut self, file: &File, world: &mut World, call: Call) -> Entry;
    fn save(&mut self, world: &mut World, format: Format) -> Result<Vec<u8>, SaveError>;
    /// A save from a tree that never draws has no generator.
    fn seed(&mut self);
}

struct Typed<T, V>(T, PhantomData<V>);

impl<T, V> Agent for Typed<T, V>
where
    T: for<'a> Tree<Stagehand<'a>, V, i32> + for<'a> NoteSignals<Stagehand<'a>> + Checked + Serialize,
{
    fn call(&mut self, file: &File, world: &mut World, call: Call) -> Entry {
        perform(&mut self.0, file, world, call)
    }

    fn save(&mut self, world: &mut World, format: Format) -> Result<Vec<u8>, SaveError> {
        write(&mut self.0, world, format)
    }

    fn seed(&mut self) {
        self.0.inherit_seed(&mut || 1);
    }
}

pub fn write<T>(tree: &mut T, world: &mut World, format: Format) -> Result<Vec<u8>, SaveError>
where
    T: for<'a> NoteSignals<Stagehand<'a>> + Checked + Serialize,
{
    tree.note_signals(&Stagehand { world, hooks: &[] });
    save::check(tree)?;
    Ok(match format {
        Format::Json => serde_json::to_vec(tree).unwrap(),
        Format::Postcard => postcard::to_allocvec(tree).unwrap(),
    })
}

pub fn read(file: &TreeFile<Stagehand<'static>>, save: &[u8], format: Format) -> Result<(Loaded, Report), SaveError> {
    let loader = file.loader_with("Root").unwrap();
    match format {
        Format::Json => loader.load_with_report(&mut serde_json::Deserializer::from_slice(save)),
        Format::Postcard => loader.load_with_report(&mut postcard::Deserializer::from_bytes(save)),
    }
}

pub type Restored = Result<(Box<dyn Agent>, Report), SaveError>;

pub fn read_compiled<T, V: 'static>(save: &[u8], format: Format) -> Restored
where
    T: for<'a> Tree<Stagehand<'a>, V, i32> + for<'a> NoteSignals<Stagehand<'a>>,
    T: save::Saved + save::Loaded + Serialize + 'static,
{
    let (tree, report): (T, _) = match format {
        Format::Json => save::load_with_report(&mut serde_json::Deserializer::from_slice(save)),
        Format::Postcard => save::load_with_report(&mut postcard::Deserializer::from_bytes(save)),
    }?;
    Ok((Box::new(Typed(tree, PhantomData)), report))
}

fn boxed(tree: Loaded) -> Box<dyn Agent> {
    Box::new(Typed(tree, PhantomData))
}

/// A save holds no stamps, so `retrigger` cannot tell after one that a key has gone back to an earlier stamp.
pub fn scenario(file: &File, seed: u64) -> Scenario {
    let restores = !file.text.contains("retrigger");
    Scenario { restores, ..Scenario::new(seed, file.tree.additions) }
}

/// Before each call, replaces the agent with what `load` makes of its save. That must change nothing.
fn check_saving(
    (seed, file, loaded): (u64, &File, &TreeFile<Stagehand<'static>>),
    worlds: u64,
    mut load: impl FnMut(&[u8], Format, &mut World) -> Box<dyn Agent>,
) {
    let may_refuse = file
        .tree
        .root
        .all()
        .iter()
        .any(|node| matches!(node.kind, Kind::Async(_) | Kind::Script) || node.habits().on_halt == Hook::Future);
    for (world, format) in (0..worlds).zip(FORMATS.into_iter().cycle()) {
        let (scenario, mut complaint) = (scenario(file, seed * 1000 + world), None);
        let [mut plain, mut saved] = [(); 2].map(|()| boxed(loaded.tree_with("Root", ()).unwrap().with_seed(seed)));
        let expected = play_by(&file.tree, &scenario, |world, call| plain.call(file, world, call));
        let found = play_by(&file.tree, &scenario, |world, call| {
            match saved.save(world, format) {
                Ok(save) => saved = load(&save, format, world),
                Err(error)
                    if may_refuse && error.kind() == SaveErrorKind::Unsavable && !error.to_string().contains("bug") => {
                }
                Err(error) => _ = complaint.get_or_insert(error.to_string()),
            }
            saved.call(file, world, call)
        });
        let verdict = complaint.map_or_else(|| compare(&scenario, &expected, &found), Err);
        verdict.unwrap_or_else(|complaint| panic!("seed {seed}, as {format:?}:\n{}\n{complaint}", file.text));
    }
}

#[test]
fn saving_and_loading_before_every_call_changes_nothing() {
    let library = library();
    for (seed, file) in seeds(0..40).filter_map(|seed| Some((seed, File::new(seed)?))) {
        let loaded = library.parse("random.bt", &file.text).unwrap();
        check_saving((seed, &file, &loaded), 2, |save, format, _| boxed(read(&loaded, save, format).unwrap().0));
    }
}

#[test]
fn loaded_and_compiled_trees_write_the_same_saves_and_take_turns() {
    let library = library();
    for &(seed, path, _, read_compiled) in compiled::TWINS {
        let (file, loaded, mut rng) = (File::new(seed).unwrap(), library.load(path).unwrap(), Rng::with_seed(seed));
        check_saving((seed, &file, &loaded), 4, |save, format, world| {
            let mut agents = [boxed(read(&loaded, save, format).unwrap().0), read_compiled(save, format).unwrap().0];
            for agent in &mut agents {
                assert_eq!(
                    agent.save(world, format).unwrap().escape_ascii().to_string(),
                    save.escape_ascii().to_string()
                );
            }
            agents.into_iter().nth(rng.usize(..2)).unwrap()
        });
    }
}

#[test]
fn a_save_from_before_an_edit_loads_alike_into_both() {
    let (library, mut restarts) = (library(), 0);
    for &(seed, path, _, read_compiled) in compiled::TWINS {
        let (file, loaded, mut rng) = (File::new(seed).unwrap(), library.load(path).unwrap(), Rng::with_seed(seed));
        let file = File { hooks: HOOK_IDS.into(), ..file };
        for (world, format) in (0..12).zip(FORMATS.into_iter().cycle()) {
            let (scenario, (older, old)) = (scenario(&file, seed * 1000 + world), edited(&file, &library, &mut rng));
            let (due, mut reports) = (rng.usize(1..20), Vec::new());
            let [ours, theirs] = [false, true].map(|is_compiled| {
                let (mut agent, mut calls) = (boxed(old.tree_with("Root", ()).unwrap().with_seed(seed)), 0);
                let mut is_due = true;
                play_by(&file.tree, &scenario, |world, call| {
                    calls += 1;
                    if let Some(Ok(save)) = (is_due && calls > due).then(|| agent.save(world, format)) {
                        let read_loaded = || read(&loaded, &save, format).map(|(tree, report)| (boxed(tree), report));
                        let restored = if is_compiled { read_compiled(&save, format) } else { read_loaded() };
                        reports.push(restored.map(|(restored, report)| {
                            agent = restored;
                            report
                        }));
                        agent.seed();
                        is_due = false;
                    }
                    agent.call(&file, world, call)
                })
            });
            let texts = format!("seed {seed}, from:\n{}\nto:\n{}", older.text, file.text);
            assert_eq!(reports.first(), reports.last(), "{texts}");
            assert!(reports.iter().all(Result::is_ok), "{texts}\n{reports:?}");
            compare(&scenario, &theirs, &ours).unwrap_or_else(|complaint| panic!("{texts}\n{complaint}"));
            restarts += reports.iter().flatten().take(1).filter(|report| !report.changes.is_empty()).count();
        }
    }
    assert!(restarts > compiled::TWINS.len() / 2, "only {restarts} edits have mattered");
}
