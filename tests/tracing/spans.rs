//! The `tracing` tracer, as the usual subscriber prints it.

use bt_runtime::prelude::*;
use std::sync::{Arc, Mutex};
use test_world::*;
use tracing::Level;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

#[derive(Clone, Default)]
struct Printed(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[action]
fn work() -> Status {
    tracing::info!("working");
    Status::Running
}

bt! {
    tree Job(w: World) {
        selector { #[name = "alarm"] guard(*w.a, observer_abort = lower_priority) { act("x", "E") }; work }
    }
}

/// What a layer at each level prints of two quiet ticks, an abort that leads to an error, and a halt.
fn printed<const N: usize>(levels: [Level; N]) -> [Vec<String>; N] {
    let outputs = levels.map(|level| (level, Printed::default()));
    let layers = outputs.clone().map(|(level, writer)| {
        let format = tracing_subscriber::fmt::layer().without_time().with_target(false);
        format
            .with_span_events(FmtSpan::CLOSE)
            .with_writer(move || writer.clone())
            .with_filter(LevelFilter::from(level))
    });
    tracing::subscriber::with_default(tracing_subscriber::registry().with(Vec::from(layers)), || {
        let (mut tree, mut w) = (Traced::new(Job::new(), Spans::new()), World::default());
        let _agent = tracing::info_span!("agent").entered();
        w.ticks(&mut tree, 2);
        w.a.set(true);
        w.tick(&mut tree, 2);
        tree.halt(&mut w);
        tracing::info!("done");
    });
    outputs.map(|(_, printed)| {
        String::from_utf8_lossy(&printed.0.lock().unwrap()).lines().map(|line| line.trim().to_owned()).collect()
    })
}

#[test]
fn spans_nest_as_nodes_do_and_surround_what_leaves_log() {
    let [lines] = printed([Level::DEBUG]);
    let count = |wanted: &str| lines.iter().filter(|line| line.contains(wanted)).count();
    assert_eq!(
        count(r#"INFO agent:node{name="Job"}:node{name="selector"}:node{name="work"}: working"#),
        3,
        "{lines:#?}"
    );
    assert_eq!(count(r#"node{name="work" result=halted}: close"#), 2);
    assert_eq!(count(r#"node{name="alarm" result=failed}: close"#), 2);
    assert_eq!(count("INFO agent: done"), 1, "no span stays entered");

    let [lines] = printed([Level::INFO]);
    let abort = r#"INFO agent: aborts node="alarm" time=2ms source=tests/tracing/spans.rs:32:38 mode=lower_priority"#;
    assert_eq!(lines[2], abort);
    assert!(
        lines[3].starts_with(r#"ERROR agent: erred node="act""#) && lines[3].contains("x went wrong"),
        "{lines:#?}"
    );
}

#[test]
fn a_switch_is_as_loud_as_an_abort() {
    let printed = Printed::default();
    let writer = printed.clone();
    let subscriber = tracing_subscriber::fmt().without_time().with_target(false).with_writer(move || writer.clone());
    tracing::subscriber::with_default(subscriber.finish(), || {
        let tree = tree!(w { selector(reactive) { guard(*w.a) { running } sequence(resume) { running } } });
        let (mut tree, mut w) = (Traced::new(tree, Spans::new()), World::default());
        w.tick(&mut tree, 0);
        w.a.set(true);
        w.tick(&mut tree, 1);
    });
    let text = String::from_utf8(printed.0.lock().unwrap().clone()).unwrap();
    assert!(text.trim().starts_with(r#"INFO switches node="guard" time=1ms"#) && text.lines().count() == 1, "{text}");
}

#[test]
fn a_layer_prints_the_same_beside_one_at_another_level() {
    let [debug, info] = printed([Level::DEBUG, Level::INFO]);
    assert_eq!([info], printed([Level::INFO]));
    let error = r#"ERROR agent:node{name="Job"}:node{name="selector"}:node{name="alarm"}:node{name="act"}: erred"#;
    assert!(debug.iter().any(|line| line.starts_with(error)), "{debug:#?}");
}
