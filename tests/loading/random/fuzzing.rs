//! Damaged files. Each is refused with a message, or loads and can be run.

use crate::files::File;
use crate::leaves::{LINE, Stagehand, World, library};
use crate::{Loaded, seeds};
use bt_runtime::prelude::*;
use fastrand::Rng;
use regex_lite::Regex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use test_model::scenario::Scenario;
use test_model::stage::Stage;

const WORDS: &str = "( ) { } [ ] , ; : :: . .. ..= => -> = == != < > ! & && | || * - + / % << >> @ # ? _ ' \" \\ $ é \u{202e} \0 \r /* // \
    0 1 -1 255 2147483647 99999999999999999999999999999999999999999 1e999 0.5 1u8 5s 1e30h 3x 'a' \"text\" b\"x\" true None Some(1) () \
    (1, 2) [1] [] &1 &mut move mut ref as u8 f32 bool i32 Text Text(1) Option<i32> Status::Running Duration String let if else in yield \
    w w.a *w.a w.target *w.target w.plain w.alarm w.nothing v1 v2 v3 v4 v5 self Self r#try compile_error tree Root Sub2 s:direct dyn(1) \
    action(1) action(Status::Running) value(1) sequence selector parallel guard switch try undo finally for_each forever wait \
    reactive resume uninterruptible retrigger invert observer_abort=both success_threshold=1 #[weight=1] #[score=1] #[event(u8)]";

fn damage(text: &str, rng: &mut Rng, tokens: &Regex) -> String {
    let words: Vec<_> = WORDS.split(' ').collect();
    let mut pieces: Vec<_> = tokens.find_iter(text).map(|token| token.as_str()).collect();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        // Most changes leave the brackets alone, since the lexer would refuse the rest.
        if pieces[at].contains(['(', ')', '{', '}', '[', ']']) && rng.u8(..8) > 0 {
            continue;
        }
        match rng.u8(..5) {
            0 => pieces[at] = "",
            1 => pieces[at] = pieces[other],
            2 => pieces.splice(at..at, [" ", words[rng.usize(..words.len())], " "]).for_each(drop),
            _ => pieces[at] = words[rng.usize(..words.len())],
        }
    }
    pieces.concat()
}

#[test]
fn a_damaged_file_is_refused_or_runs() {
    let (library, tokens) = (library(), Regex::new(r"\w+\s*|\W\s*").unwrap());
    let (mut refused, mut loaded) = (0, 0);
    for (seed, file) in seeds(0..100).filter_map(|seed| Some((seed, File::new(seed)?))) {
        let mut rng = Rng::with_seed(seed);
        for text in (0..10).map(|_| damage(&file.text, &mut rng, &tokens)) {
            let result = catch_unwind(AssertUnwindSafe(|| library.parse("damaged.bt", &text)));
            let mut tree: Loaded = match result
                .unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
                .and_then(|file| file.tree_with("Root", ()))
            {
                Ok(tree) => tree,
                Err(error) => {
                    assert!(
                        error.to_string().starts_with("error: ") && !error.to_string().contains("no trees"),
                        "seed {seed}:\n{text}\n{error}"
                    );
                    refused += 1;
                    continue;
                }
            };
            let scenario = Scenario { panics: false, ..Scenario::new(seed, file.tree.additions) };
            let world = &mut World::new(Stage::new(&file.tree, &scenario));
            LINE.set(Some(world.line.clone()));
            for step in &scenario.steps {
                step.writes.iter().for_each(|&write| world.write(write));
                let mut check = |_: &mut Stagehand, error: &ControlFlowError| {
                    assert!(!error.to_string().contains("inconsistent"), "{text}")
                };
                let w = &mut Stagehand { world, hooks: &[1; crate::files::HOOKS] };
                let step = &mut bt_runtime::Step::new(Time::from_millis(step.millis())).on_error(&mut check);
                let outcome = catch_unwind(AssertUnwindSafe(|| tree.tick_with(w, step))).map_err(|panic| {
                    // The world panics at a script without an id and at an error that is not its own, and the tree may
                    // propagate that.
                    let message = panic.downcast_ref::<String>().map_or("", String::as_str);
                    let is_worlds = message.contains("has an id") || message.starts_with("no leaf raised");
                    assert!(is_worlds && !message.contains("inconsistent"), "seed {seed}:\n{text}");
                });
                assert!(
                    !format!("{outcome:?} {:?}", tree.next_wake(w)).contains("inconsistent"),
                    "seed {seed}:\n{text}"
                );
            }
            loaded += 1;
        }
    }
    println!("{refused} refused, {loaded} loaded");
    assert!(refused > loaded && loaded > refused / 50);
}
