mod entities;
mod failures;
mod interface;
mod loading;
mod memory;
mod promises;
mod stack;
mod threads;
mod time;
mod values;

use crate::zombie::{Noise, Zombie};
use bt_runtime::prelude::*;

/// Its time limit is one that a busy machine does not reach by accident.
fn engine() -> JsEngine<Zombie> {
    JsEngine::<Zombie>::new()
        .limits(JsLimits { time: Duration::from_secs(60), ..JsLimits::default() })
        .method("note", |z, text: String| z.note(text))
        .event::<Noise>()
}

fn hasty() -> JsEngine<Zombie> {
    engine().limits(JsLimits { time: Duration::from_millis(200), ..JsLimits::default() })
}

/// Zombies that share one script `it`.
fn crowd<const N: usize>(engine: &JsEngine<Zombie>, source: &str) -> [Zombie; N] {
    let script = engine.compile("it.js", source).unwrap();
    [(); N].map(|()| carrying(&script))
}

fn carrying(script: &JsScript<Zombie>) -> Zombie {
    let mut z = Zombie::default();
    z.scripts.attach("it", script);
    z
}

/// Enters `it` in a new tree, and gives the log, then the status or the script's error.
fn run(z: &mut Zombie) -> String {
    let outcome = mind!(z { s: it }).tick(z, Time::ZERO);
    z.note(match outcome.error() {
        Some(error) => error.downcast_ref::<JsError>().unwrap_or_else(|| panic!("{error}")).to_string(),
        None => format!("{:?}", outcome.status()),
    });
    z.drain()
}

/// A zombie whose script `it` has this source.
fn zombie_with(engine: &JsEngine<Zombie>, source: &str) -> Zombie {
    carrying(&engine.compile("it.js", source).unwrap())
}

/// A script whose check function has this body, from line 2.
fn checking(body: &str) -> String {
    let names = "const feed = tree.getFeed(), board = tree.getBlackboard(), children = node.getChildren();";
    format!("class Script {{ onCheck() {{ return (event, node, tree) => {{ {names}\n{body}\n}} }} }}")
}

/// Like `Logger`.
const LOGGER: &str = "class Script {
    ticks = 0;
    onCheck() {
        let mark = '+';
        return (event, node, tree) => {
            this.note(`${mark}js${++this.ticks}`);
            mark = '.';
            node.getChildren().forEach((child) => tree.getFeed().process(child, event));
            return 'running';
        };
    }
    onHalt(node, tree) { tree.getControlEntity().note(`!${node.getName()}`) }
}";
