use bt_runtime::prelude::*;

#[derive(Default)]
struct Stage {
    danger: Key<bool>,
    armed: Key<bool>,
    heat: Key<u32>,
    target: Key<Option<char>>,
    event: Option<char>,
    heard: Vec<String>,
}

impl Stage {
    /// Gives the next tick an event.
    fn send(&mut self, event: char) {
        self.event = Some(event);
    }
}

#[action(on_halt = halted)]
fn act(s: &mut Stage, name: &'static str, #[state] started: &mut Option<&'static str>) -> Status {
    let verb = if started.replace(name).is_none() { "start" } else { "go on with" };
    s.heard.push(format!("{verb} {name}"));
    Status::Running
}

fn halted(s: &mut Stage, started: &mut Option<&'static str>) {
    s.heard.extend(started.map(|name| format!("halt {name}")));
}

#[action]
fn say(s: &mut Stage, words: &str) {
    s.heard.push(words.to_owned());
}

/// A `main` that makes each change in turn, and ticks after it.
macro_rules! timeline {
    ($tree:ident $(.$send:ident)?, $s:ident: $($change:expr),*) => {
        fn main() {
            let (mut stage, mut tree) = (Stage::default(), $tree::new());
            let changes: &[(&str, fn(&mut Stage))] = &[$((stringify!($change), |$s| { let _ = &$s; $change })),*];
            let width = changes.iter().map(|(text, _)| text.len()).max().unwrap_or(0);
            for (second, (text, change)) in (0..).zip(changes) {
                change(&mut stage);
                let outcome = match stage.event.take() {
                    $(Some(event) => tree.$send(&mut stage, Time::from_secs(second), &event),)?
                    _ => tree.tick(&mut stage, Time::from_secs(second)),
                };
                if !outcome.is_running() {
                    stage.heard.push(format!("{:?}", outcome.status()));
                }
                let (text, heard) = (text.trim_start_matches("()"), std::mem::take(&mut stage.heard).join(", "));
                println!("{}", format!("{second}s  {text:width$}  {heard}").trim_end());
            }
        }
    };
}
