//! The context and the library that the tests share.

pub use bt_runtime::prelude::*;
use std::task::Poll;

#[derive(Clone, Copy, Debug, Default, PartialEq, Fields, Serialize, Deserialize)]
pub struct Pos {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Fields, Serialize, Deserialize)]
pub enum Mood {
    #[default]
    Calm,
    Wary(u8),
    Angry {
        at: u32,
    },
}

/// Files cannot see into it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handle(pub u32);

#[derive(Debug, PartialEq, Fields)]
pub struct Hit(pub u32);

#[derive(Default, Fields)]
pub struct Npc {
    pub hp: Key<u32>,
    pub x: i32,
    pub small: u8,
    pub speed: f32,
    pub pos: Key<Pos>,
    pub mood: Mood,
    pub name: String,
    pub enemy: Key<Option<Handle>>,
    pub orders: SharedKey<u32>,
    pub alarm: Signal,
    pub patience: Duration,
    pub route: [i32; 2],
    pub log: Vec<String>,
    pub anything: Option<Box<dyn Fn() + Send + Sync>>,
}

impl Npc {
    pub fn new() -> Self {
        let (hp, pos) = (Key::new(100), Key::new(Pos { x: 3, y: 4 }));
        let (name, patience) = ("Ada".into(), Duration::from_secs(2));
        Self {
            hp,
            x: -7,
            small: 200,
            speed: 0.1,
            pos,
            mood: Mood::Wary(2),
            name,
            patience,
            route: [5, 6],
            ..Self::default()
        }
    }

    pub fn said(&mut self) -> String {
        std::mem::take(&mut self.log).join(" ")
    }
}

#[condition(observe = [hp])]
pub fn hurt(npc: &Npc, below: u32) -> bool {
    *npc.hp < below
}

#[action]
pub fn say(npc: &mut Npc, text: &str) {
    npc.log.push(text.into());
}

macro_rules! shows {
    ($($name:ident: $ty:ty),*) => {$(
        #[action]
        pub fn $name(npc: &mut Npc, value: $ty) {
            npc.log.push(format!("{value:?}"));
        }
    )*};
}

shows!(int: i64, byte: u8, float: f32, truth: bool, length: Duration, look: Pos, feel: Mood, attack: Handle, follow: &[Pos]);
shows!(pair: (i32, Option<u8>));

/// Runs for so many ticks.
#[action(on_halt = interrupted)]
pub fn work(npc: &mut Npc, name: &'static str, ticks: u32, #[state] done: &mut u32) -> Status {
    *done += 1;
    npc.log.push(format!("{name}{done}"));
    if *done >= ticks { Status::Success } else { Status::Running }
}

fn interrupted(npc: &mut Npc, done: &mut u32) {
    npc.log.push(format!("halted@{done}"));
}

/// Its clean-up takes two ticks.
#[action(on_halt = braking)]
pub fn drive(_: &mut Npc, #[state] _braked: &mut bool) -> Status {
    Status::Running
}

fn braking(npc: &mut Npc, braked: &mut bool) -> Status {
    npc.log.push("brake".into());
    if std::mem::replace(braked, true) { Status::Success } else { Status::Running }
}

#[action]
pub fn count(npc: &mut Npc, #[memory] calls: &mut i32) -> i32 {
    *calls += 1;
    npc.log.push(format!("#{calls}"));
    *calls
}

#[action]
pub fn step(npc: &mut Npc, to: Pos) -> Status {
    npc.x += (to.x - npc.x).signum();
    if npc.x == to.x { Status::Success } else { Status::Running }
}

#[action]
pub fn plan(npc: &Npc) -> Vec<Pos> {
    vec![*npc.pos]
}

#[action]
pub fn called(npc: &Npc) -> String {
    npc.name.clone()
}

#[action]
pub fn hear(_: &Npc, #[event] hit: Option<&Hit>) -> Poll<u32> {
    hit.map_or(Poll::Pending, |hit| Poll::Ready(hit.0))
}

#[action]
pub fn stumble(_: &Npc) -> Result<(), &'static str> {
    Err("a stone")
}

#[action]
pub async fn nap(length: Duration) -> u32 {
    tokio::time::sleep(length).await;
    7
}

#[action]
pub fn tidy(npc: &mut Npc) {
    npc.log.push("tidy".into());
}

#[action]
pub fn ended(npc: &mut Npc, status: Status) {
    npc.log.push(format!("{status:?}"));
}

#[action]
pub fn complain(npc: &mut Npc, error: &ControlFlowError) {
    npc.log.push(format!("error in {}", error.node()));
}

/// Ticks each child that is open.
#[control(children = 1..)]
pub fn each_open(npc: &mut Npc, children: &mut impl Children<Npc>, label: &str) -> usize {
    npc.log.push(label.into());
    (0..children.len())
        .filter(|&child| children.is_open(child, npc) && children.tick(child, npc) == Status::Success)
        .count()
}

bt! {
    #[derive(Serialize, Deserialize)]
    pub tree Flee(npc: Npc, below: u32) -> u32 {
        guard(hurt(below), observer_abort = both) { work("flee", 2); yield below + 1 }
    }
}

pub fn library() -> Library<Npc> {
    library!(Npc:
        hurt, say, int, byte, float, truth, length, look, feel, attack, follow, pair, work, drive, count, step, plan, called,
        hear, stumble, nap, tidy, ended, complain, each_open, Flee,
    )
}

pub fn text(nodes: &str) -> String {
    format!("tree Root(npc: Npc) {{\n    {nodes}\n}}\n")
}

pub fn load(nodes: &str) -> LoadedTree<Npc> {
    library().parse("test.bt", &text(nodes)).unwrap().tree("Root").unwrap()
}

pub fn at(millis: u64) -> Time {
    Time::from_millis(millis)
}
