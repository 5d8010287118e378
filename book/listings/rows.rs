use bt_runtime::prelude::*;

#[derive(Default)]
struct Stage {
    /// True in the first tick only.
    early: bool,
    second: u64,
    heard: Vec<String>,
}

#[action]
fn pass(s: &mut Stage, name: &str) {
    s.heard.push(format!("pass {name}"));
}

#[action]
fn fail(s: &mut Stage, name: &str) -> bool {
    s.heard.push(format!("fail {name}"));
    false
}

#[action(on_halt = halted)]
fn run(s: &mut Stage, name: &'static str, #[state] running: &mut &'static str) -> Status {
    *running = name;
    s.heard.push(format!("run {name}"));
    Status::Running
}

fn halted(s: &mut Stage, running: &mut &'static str) {
    s.heard.push(format!("halt {running}"));
}

/// A `main` that prints a line for each tree: what it does until it ends, in three ticks at most.
macro_rules! rows {
    ($($tree:ident),*) => {
        fn main() {
            let width = [$(stringify!($tree).len()),*].into_iter().max().unwrap_or(0);
            $(println!("{:width$}  {}", stringify!($tree), row(&mut $tree::new()));)*
        }
    };
}

fn row(tree: &mut impl Tree<Stage>) -> String {
    let mut ticks = Vec::new();
    for second in 0..3 {
        let mut stage = Stage { early: second == 0, second, heard: Vec::new() };
        let status = tree.tick(&mut stage, Time::from_secs(second)).status();
        stage.heard.extend((status != Status::Running).then(|| format!("{status:?}")));
        ticks.push(if stage.heard.is_empty() { "-".to_owned() } else { stage.heard.join(", ") });
        if status != Status::Running {
            break;
        }
    }
    ticks.join(" | ")
}
