//! What a tree adds to the time that its crate takes to build. `--report` rewrites the book's table.

#[path = "../generate.rs"]
mod generate;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const MAIN: &str = "
fn main() {
    let (mut tree, mut scene) = (Subject::new(), Scene::default());
    for frame in 0..100 {
        std::hint::black_box(tree.tick(std::hint::black_box(&mut scene), Time::from_millis(frame)));
    }
    tree.halt(&mut scene);
    std::hint::black_box(tree.next_wake(&scene));
}
";

/// Only `tick` sees the tree, so the optimizer is free to split its state into registers.
const WITH_CONTROL_NODES: &str = "
use bt_runtime::prelude::*;

#[control]
fn in_order(sum: &mut u64, children: &mut impl Children<u64>, #[state] next: &mut usize) -> Status {
    while *next < children.len() && children.tick(*next, sum) == Status::Success { *next += 1 }
    if *next < children.len() { Status::Running } else { Status::Success }
}

#[action]
fn work(sum: &mut u64, name: u64, #[state] ticks: &mut u64) -> Status {
    (*sum, *ticks) = (sum.rotate_left(5) ^ name, *ticks + 1);
    if *ticks > *sum % 4 { Status::Success } else { Status::Running }
}

fn main() {
    let (mut tree, mut sum) = (Subject::new(), 0);
    for _ in 0..1000 { tree.tick(std::hint::black_box(&mut sum), Time::ZERO); }
}
";

fn with_control_nodes(seed: u64) -> String {
    let node =
        |first: u64| (0..39).fold("in_order {".to_owned(), |node, leaf| format!("{node} work({first} + {leaf});"));
    let nodes = [0, 40, 80, 120, 160].map(|first| node(first + seed) + "}").concat();
    format!("{WITH_CONTROL_NODES} bt! {{ tree Subject(sum: u64) {{ {nodes} }} }}")
}

fn program(tree: String) -> String {
    [generate::PRELUDE, &tree, MAIN].concat()
}

struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("builds");
        let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bt-runtime");
        let manifest = format!(
            "[package]\nname = 'subject'\nedition = '2024'\n[workspace]\n[dependencies]\nbt-runtime.path = '{}'\n",
            runtime.display()
        );
        std::fs::create_dir_all(folder.join("src")).expect("the target folder is writable");
        std::fs::write(folder.join("Cargo.toml"), manifest).expect("the target folder is writable");
        Self(folder)
    }

    /// Seconds to build a program.
    fn build(&self, profile: &str, source: &str) -> f64 {
        std::fs::write(self.0.join("src/main.rs"), source).expect("the target folder is writable");
        let start = Instant::now();
        let status =
            Command::new(env!("CARGO")).args(["build", "--quiet", "--profile", profile]).current_dir(&self.0).status();
        assert!(status.expect("cargo runs").success(), "the generated program does not build");
        start.elapsed().as_secs_f64()
    }

    /// The median time to build each of `programs` after the one before. The first only warms up.
    fn median(&self, profile: &str, programs: impl Iterator<Item = String>) -> f64 {
        let mut seconds: Vec<_> = programs.map(|source| self.build(profile, &source)).skip(1).collect();
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2]
    }
}

fn main() {
    let scratch = Scratch::new();
    let tiny = || (0..6).map(|seed| program(generate::tree("Subject", 1, seed)));
    let mut table = "| build | whole | added by the tree |\n|---|--:|--:|\n".to_owned();
    let mut report = |what: &str, seconds: f64, base: f64| {
        let row = format!("| {what} | {seconds:.2} s | {:.2} s |\n", seconds - base);
        print!("{row}");
        table += &row;
    };

    let (base, tree) = (scratch.median("dev", tiny()), generate::tree("Subject", 150, 1));
    let edits = |edit: &dyn Fn(usize) -> String| scratch.median("dev", (0..6).map(edit).map(program));
    report(
        "debug, 150 nodes, after changing an argument",
        edits(&|count| tree.replacen("work(", &format!("work({count} + "), 1)),
        base,
    );
    report(
        "debug, 150 nodes, after adding a node",
        edits(&|count| tree.replacen(";\n", &format!("; {}\n", "note(1);".repeat(count)), 1)),
        base,
    );

    let base = scratch.median("release", tiny());
    let release = |tree: &dyn Fn(u64) -> String| scratch.median("release", (0..4).map(tree).map(program));
    report("release, 200 nodes", release(&|seed| generate::tree("Subject", 200, seed)), base);
    report("release, 200 nodes, 64 deep", release(&|seed| generate::deep_tree("Subject", 200, 64, seed)), base);
    report(
        "release, 200 nodes, in five control nodes",
        scratch.median("release", (0..4).map(with_control_nodes)),
        base,
    );
    report("release, 2,000 nodes", release(&|seed| generate::tree("Subject", 2000, seed)), base);

    if std::env::args().any(|argument| argument == "--report") {
        let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../book/src/performance/builds.txt");
        std::fs::write(page, table).expect("the book is writable");
    }
}
