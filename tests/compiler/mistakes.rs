use std::fs;
use std::path::PathBuf;

const MARK: &str = "// error";

/// The names of the types that a tree's state is made of.
const HIDDEN: [&str; 7] = ["__State", "__Params", "__Code", "__At", "__Kept", "__H", "__rt"];

#[test]
fn each_mistake_gives_one_error_on_its_own_line() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("ui/*/*.rs");
    // Dropping it compiles the cases, and fails unless each `.stderr` is what rustc says.
    drop(cases);

    let programs = programs();
    assert!(!programs.is_empty());
    for program in programs {
        let said = fs::read_to_string(program.with_extension("stderr")).unwrap();
        let mistakes = marked_lines(&fs::read_to_string(&program).unwrap());
        // A constant cannot check a generic context, so rustc words that error, says it twice, and names the state.
        let is_generic = program.ends_with("generic_context.rs");
        let expected = if is_generic { [&mistakes[..1], &mistakes].concat() } else { mistakes };
        assert_eq!(reported_lines(&said), expected, "in {}", program.display());
        let shown = HIDDEN.iter().find(|name| said.contains(*name) && !is_generic);
        assert_eq!(shown, None, "in {}", program.display());
    }
}

fn programs() -> Vec<PathBuf> {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(PathBuf::from("ui")).flat_map(entries);
    files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn marked_lines(program: &str) -> Vec<usize> {
    program.lines().zip(1..).filter(|(line, _)| line.trim() == MARK).map(|(_, number)| number + 1).collect()
}

/// The line of each error and warning, from the `--> file:line:column` under it.
fn reported_lines(said: &str) -> Vec<usize> {
    let lines: Vec<_> = said.lines().collect();
    let reports = lines.windows(2).filter(|pair| pair[0].starts_with("error") || pair[0].starts_with("warning"));
    let line = |location: &str| location.split(':').nth(1).and_then(|number| number.parse().ok()).unwrap_or(0);
    let mut reported: Vec<_> = reports.map(|pair| line(pair[1])).collect();
    reported.sort_unstable();
    reported
}
