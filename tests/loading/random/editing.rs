//! Random edits of random trees, while they run.

use crate::files::{File, HOOKS};
use crate::leaves::{Entry, Stagehand, World, library};
use crate::saving::{FORMATS, Format, read, scenario, write};
use crate::{Loaded, perform, seeds};
use bt_runtime::prelude::*;
use bt_runtime::save::{self, ChangeKind};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::task::Poll;
use test_model::scenario::{Call, Scenario, Step};
use test_model::stage::Write;
use test_model::syntax::{Expr, Field, Id, Kind, Manner, Node, Span};
use test_random::comparison::{compare, history as history_of};
use test_random::player::{Trace, play_by};

/// An edit renumbers the hooks, so here they stand for no node.
pub const HOOK_IDS: [Id; HOOKS] = [9000, 9001, 9002, 9003, 9004, 9005, 9006, 9007, 9008, 9009, 9010, 9011];

/// It may leave a tree that does not load.
fn edit(root: &mut Node, rng: &mut Rng) {
    let count = root.all().len();
    let other = Node { is_bound: false, ty: None, rank: None, ..root.all()[rng.usize(..count)].clone() };
    // The first nodes are the likeliest to be running.
    let node = root.nth_mut(rng.usize(..count).min(rng.usize(..count)));
    let (children, wait) = (node.children.len(), Span::exactly(Expr::Literal(rng.i32(1..8))));
    let is_list = children > 0
        && (node.forks()
            || matches!(
                node.kind,
                Kind::Sequence { .. } | Kind::Selector { .. } | Kind::RandomSelector | Kind::UtilitySelector(_)
            ));
    let in_place =
        |new: Node, old: &Node| Node { is_bound: old.is_bound, rank: old.rank.clone(), ty: old.ty.clone(), ..new };
    match (rng.u8(..8), &mut node.kind) {
        (0, _) if is_list && children > 1 => drop(node.children.remove(rng.usize(..children))),
        (1, _) if is_list => {
            let rank = node.children[0].rank.clone();
            node.children.insert(rng.usize(..=children), Node { rank, ..other });
        }
        (2, _) if is_list => node.children.swap(rng.usize(..children), rng.usize(..children)),
        (0..4, Kind::Act(number, _) | Kind::Say(number)) => *number = Expr::Literal(rng.i32(0..4)),
        (0..4, Kind::Wait(span) | Kind::Timeout(span) | Kind::Cooldown { period: span, .. }) => *span = wait,
        (4, _) => *node = in_place(other, node),
        (5, _) if children > 0 => *node = in_place(node.children[rng.usize(..children)].clone(), node),
        (6, Kind::Sequence { manner, .. }) => {
            *manner = [Manner::Plain, Manner::Resume, Manner::Uninterruptible][rng.usize(..3)]
        }
        _ => {
            let plain = Kind::Sequence { threshold: None, yields: None, manner: Manner::Plain };
            let kinds = [
                plain,
                Kind::Subtree { argument: None },
                Kind::Timeout(wait),
                Kind::Finally(Expr::Literal(0)),
                Kind::Race,
            ];
            let inner = vec![Node { is_bound: false, rank: None, ..node.clone() }];
            *node = in_place(Node::new(rng.u32(1000..9000), rng.choice(kinds).unwrap(), inner, None), node);
        }
    }
}

/// Another version of a file, which loads.
pub fn edited(
    file: &File,
    library: &Library<Stagehand<'static>>,
    rng: &mut Rng,
) -> (File, TreeFile<Stagehand<'static>>) {
    let attempt = |_| {
        let mut tree = file.tree.clone();
        (0..rng.usize(1..6)).for_each(|_| edit(&mut tree.root, rng));
        let new = File::of(tree).filter(|new| new.text != file.text)?;
        let loaded = library.parse("random.bt", &new.text).ok()?;
        Some((File { hooks: HOOK_IDS.into(), ..new }, loaded))
    };
    (0..1000).find_map(attempt).expect("some edit leaves a sound tree")
}

/// The versions of a file, and the calls before which each of the later ones is due.
struct History {
    files: Vec<File>,
    due: Vec<usize>,
}

impl History {
    fn new(file: File, library: &Library<Stagehand<'static>>, rng: &mut Rng) -> Self {
        let mut files = vec![File { hooks: HOOK_IDS.into(), ..file }];
        for _ in 0..3 {
            files.push(edited(&files[files.len() - 1], library, rng).0);
        }
        Self { files, due: Vec::new() }
    }

    /// Edits come only before ticks, since a run that the program halts or stops ends in the old version.
    fn play(
        &self,
        scenario: &Scenario,
        library: &Library<Stagehand<'static>>,
        mut take_up: impl FnMut(&TreeFile<Stagehand<'static>>, &str, &mut Loaded, &mut World, usize),
    ) -> Trace {
        let (first, mut edits) = (&self.files[0], self.files[1..].iter().zip(&self.due).peekable());
        let file = library.parse("random.bt", &first.text).unwrap();
        let (mut tree, mut calls, mut is_stopping): (Loaded, _, _) =
            (file.tree_with("Root", ()).unwrap().with_seed(1), 0, false);
        play_by(&first.tree, scenario, |world, call| {
            let is_tick = matches!(call, Call::Tick { .. } | Call::Notify { .. }) && !is_stopping;
            if let Some((new, _)) = edits.next_if(|(_, due)| is_tick && calls >= **due) {
                take_up(&file, &new.text, &mut tree, world, calls);
                let spare = file.tree_with("Root", ()).unwrap();
                tree = std::mem::replace(&mut tree, spare).with_seed(calls as u64);
            }
            // Whatever a reload is in the middle of, the rules of saves hold.
            let error = save::check(&tree).err().map(|error| error.to_string()).unwrap_or_default();
            assert!(!error.contains("bug"), "{error}");
            calls += 1;
            is_stopping = false;
            let end = perform(&mut tree, first, world, call);
            is_stopping = !is_tick && end == Entry::Ticked(Poll::Pending);
            end
        })
    }

    fn reloaded(&self, scenario: &Scenario, library: &Library<Stagehand<'static>>) -> Trace {
        self.play(scenario, library, |file, text, _, _, _| assert_eq!(file.replace(text), Ok(true)))
    }

    fn complaint(&self, seed: u64, complaint: &str) -> String {
        let texts: Vec<_> = self.files.iter().map(|file| &*file.text).collect();
        format!("seed {seed}, edited before the calls {:?}:\n{}\n{complaint}", self.due, texts.join("\nthen:\n"))
    }
}

fn for_each_history(mut check: impl FnMut(&History, &Scenario, &Library<Stagehand<'static>>) -> Result<(), String>) {
    let library = library();
    for (seed, file) in seeds(0..12).filter_map(|seed| Some((seed, File::new(seed)?))) {
        let rng = &mut Rng::with_seed(seed);
        let mut history = History::new(file, &library, rng);
        for world in 0..4 {
            let mut call = 0;
            history.due = history.files[1..].iter().map(|_| (call += rng.usize(1..10), call).1).collect();
            let verdict = check(&history, &scenario(&history.files[0], seed * 1000 + world), &library);
            verdict.unwrap_or_else(|complaint| panic!("{}", history.complaint(seed, &complaint)));
        }
    }
}

#[test]
fn a_reload_does_what_a_save_and_a_load_do() {
    let (mut compared, mut restarts) = (0, 0);
    for_each_history(|history, scenario, library| {
        let (format, mut comparable, mut refusal) = (FORMATS[scenario.seed as usize % 2], usize::MAX, None);
        let mut expected = history.play(scenario, library, |file, text, tree, world, call| {
            // A reload lets the leaves that an earlier one has left over end first.
            let json = write(tree, world, Format::Json)
                .map(|json| serde_json::from_slice::<serde_json::Value>(&json).unwrap());
            let save = write(tree, world, format)
                .ok()
                .filter(|_| json.is_ok_and(|json| json["run"][2] == serde_json::json!([])));
            file.replace(text).unwrap();
            let loaded = save
                .map(|save| read(file, &save, format))
                .transpose()
                .unwrap_or_else(|error| refusal.replace(error).and(None));
            // It also keeps futures, and runs the clean-up that a load drops.
            match loaded
                .filter(|(_, report)| report.changes.iter().all(|change| change.kind != ChangeKind::DroppedCleanUp))
            {
                Some((loaded, report)) if call < comparable => {
                    (*tree, compared, restarts) =
                        (loaded, compared + 1, restarts + usize::from(!report.changes.is_empty()));
                }
                _ => comparable = comparable.min(call),
            }
        });
        let mut found = history.reloaded(scenario, library);
        expected.truncate(comparable);
        found.truncate(comparable);
        refusal.map_or_else(|| compare(scenario, &expected, &found), |error| Err(error.to_string()))
    });
    println!("{compared} reloads were compared, and {restarts} of them restarted or dropped something");
    assert!(restarts * 20 > compared);
}

#[test]
fn each_action_ends_or_is_halted_once_whatever_the_edit() {
    for_each_history(|history, scenario, library| {
        let mut scenario = Scenario { errs: false, panics: false, ..scenario.clone() };
        scenario.steps.iter_mut().for_each(|step| step.interruption = None);
        let end = scenario.steps.iter().map(Step::millis).max().unwrap_or(0);
        let writes = vec![Write::Force(Field::Plain, 1)];
        let stop = |step| Step { writes: writes.clone(), interruption: None, tick: Call::Stop { millis: end + step } };
        scenario.steps.extend((0..40).map(stop));
        let nodes = history.files.iter().flat_map(|file| file.tree.root.all());
        // An action's id is a literal, so one may go on as another. Only the total says anything.
        let actions: BTreeSet<_> =
            nodes.filter(|node| matches!(node.kind, Kind::Act(..))).map(|node| node.id).collect();
        let (trace, mut running) = (history.reloaded(&scenario, library), 0);
        for (index, record) in trace.iter().enumerate() {
            for entry in &record.log {
                match entry {
                    Entry::Enter(id) if actions.contains(id) => running += 1,
                    Entry::End(id) | Entry::Halt(id) if actions.contains(id) => running -= 1,
                    _ => {}
                }
            }
            // The hook of an action that was never entered logs 0.
            let is_sound =
                ![Entry::Unwound, Entry::Halt(0), Entry::Exit(0)].iter().any(|entry| record.log.contains(entry));
            if running < 0 || running > 0 && record.ends_run() || !is_sound {
                return Err(format!("{running} are running {}", history_of(&scenario, &trace, index + 1)));
            }
        }
        Ok(())
    });
}
