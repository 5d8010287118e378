//! Trees that are loaded from text: ours and behavior-tree-lite's, and how long loading takes.

use super::{Desk, World, agent, alone, sign, ticked};
use crate::measure::{Contender, Workload};
use behavior_tree_lite::{self as lite, BehaviorCallback, BehaviorResult};
use bt_runtime::prelude::*;
use std::any::Any;
use std::cell::Cell;
use std::fmt::Debug;

/// Compiles trees, and keeps their text in a constant.
macro_rules! bt_with_text {
    ($text:ident: $($trees:tt)*) => {
        bt! { $($trees)* }
        const $text: &str = stringify!($($trees)*);
    };
}
pub(super) use bt_with_text;

/// A file cannot name Rust's constants, so their values are written in.
pub fn parse<W: bt_runtime::Context>(library: Library<W>, text: &str, constants: &[(&str, &dyn Debug)]) -> TreeFile<W> {
    let text = constants.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, &format!("{value:?}")));
    library.parse("benchmark.bt", &text).unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

/// The file's tree that has the name of `T`, beside `T` and the peers.
pub fn loaded<T: Tree<W> + Default + 'static, W: World + for<'a> bt_runtime::Context<At<'a> = W>>(
    name: &str,
    file: fn() -> TreeFile<W>,
    peers: &'static [fn() -> Contender],
) -> Workload {
    let tree = std::any::type_name::<T>().rsplit("::").next().expect("a type has a name");
    alone(&format!("loaded, {name}"), move || {
        let ours = [ticked::<_, W>("loaded", file().tree(tree).unwrap()), ticked("compiled", T::default())];
        ours.into_iter().chain(peers.iter().map(|peer| peer())).collect()
    })
}

/// behavior-tree-lite's leaves reach the world through a callback. The answer in the message spares a box.
struct Message<Leaf>(Leaf, Cell<BehaviorResult>);

impl<Leaf: Any> lite::BehaviorNode for Message<Leaf> {
    fn tick(&mut self, world: BehaviorCallback, _: &mut lite::Context) -> BehaviorResult {
        world(self);
        self.1.get()
    }
}

/// In `root`, `Leaf3` is the fourth of `leaves`. A kind of node for each spares it from parsing ports in each tick.
pub fn lite_agent<W: World, Leaf: Any + Copy>(
    root: &str,
    leaves: impl IntoIterator<Item = Leaf>,
    act: impl Fn(Leaf, &mut W) -> Status + 'static,
) -> Contender {
    let mut registry = lite::Registry::default();
    for (number, leaf) in leaves.into_iter().enumerate() {
        registry.register(format!("Leaf{number}"), lite::boxify(move || Message(leaf, BehaviorResult::Fail.into())));
    }
    let text = format!("tree main = {root}\n");
    let tree = lite::load(&lite::parse_file(&text).unwrap().1, &registry, false).unwrap();
    agent("behavior-tree-lite", (tree, lite::Context::default()), move |(tree, context), world, _| {
        let mut answer = |message: &dyn Any| {
            let Message(leaf, answer) = message.downcast_ref()?;
            answer.set(match act(*leaf, world) {
                Status::Running => BehaviorResult::Running,
                Status::Success => BehaviorResult::Success,
                Status::Failure => BehaviorResult::Fail,
            });
            None
        };
        tree.tick(&mut answer, context);
    })
}

#[condition]
fn senses(desk: &Desk, bit: u8) -> bool {
    desk.inputs & (1 << bit) != 0
}

#[action]
fn work(desk: &mut Desk, leaf: u8) {
    sign(&mut desk.checksum, leaf);
}

/// Its times are for each node.
fn loading(nodes: usize) -> Workload {
    const BRANCH_NODES: usize = 10;
    let branch = |number: usize| {
        format!(
            "guard(senses({}) && desk.inputs > 3, observer_abort = both) {{
                work(1); selector {{ timeout(2s) {{ work(desk.inputs + 1) }}; work(3) }}; cooldown(1s) {{ work(4) }}; wait({number}ms)
            }}\n",
            number % 5
        )
    };
    let text = format!(
        "tree Root(desk: Desk) {{ selector {{ {} }} }}",
        (1..nodes / BRANCH_NODES).map(branch).collect::<String>()
    );
    let contenders = move || {
        let (library, text) = (library!(Desk: senses, work), text.clone());
        vec![Contender::new("per node", move |watch| {
            let mut file = None;
            watch.time(|| file = Some(library.parse("benchmark.bt", &text).unwrap()));
            0
        })]
    };
    Workload { name: format!("loading, {nodes} nodes"), ticks: nodes, rounds: 21, contenders: Box::new(contenders) }
}

pub fn workloads() -> Vec<Workload> {
    vec![loading(1_000), loading(10_000)]
}
