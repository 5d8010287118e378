//! Times each workload's contenders side by side.
//!
//! Words choose the workloads whose names start with them. `--report` rewrites the book's tables and chart,
//! and `--report load` only the table of loaded trees. `--instructions` counts instructions instead, and fails if one
//! count has passed its budget. `--cpu` takes the process's CPU time.

mod instructions;
mod measure;
mod report;
mod workloads;

fn main() {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| !["--bench", measure::CPU_FLAG].contains(&&**argument)).collect();
    let (flags, words): (Vec<_>, Vec<_>) =
        arguments.iter().map(String::as_str).partition(|word| word.starts_with("--"));
    let is_chosen =
        |workload: &measure::Workload| words.is_empty() || words.iter().any(|word| workload.name.starts_with(word));
    let rows = || {
        let rows = workloads::all().into_iter().filter(is_chosen).flat_map(|workload| measure::compare(&workload));
        rows.inspect(|row| println!("{row}")).collect::<Vec<_>>()
    };
    match (&flags[..], &words[..]) {
        ([], _) => assert!(!rows().is_empty(), "no workload has such a name"),
        (["--report"], [] | [report::OF_FILES]) => report::write(rows()),
        (["--instructions"], []) => instructions::check(),
        (["--counted"], [workload, contender]) => instructions::run_one(workload, contender),
        _ => panic!("expected `--report`, `--instructions`, or names of workloads"),
    }
}
