//! The context of the compiled trees: a stage, with real keys that follow its fields.

use bt_runtime::prelude::*;
use std::cell::{RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use test_model::stage::{Stage, Write};
use test_model::syntax::{FIELDS, Field};

/// Boxed, because `tick_all` treats only small contexts specially.
pub struct World(Box<Fields>);

pub struct Fields {
    pub a: Key<i32>,
    pub b: Key<i32>,
    pub c: Key<i32>,
    pub target: Key<Option<i32>>,
    pub plain: i32,
    pub alarm: Signal,
    pub line: Rc<Line>,
    numbers: [Versions<Key<i32>>; 3],
    targets: Versions<Key<Option<i32>>>,
    alarms: Versions<Signal>,
    scripts: Scripts<World>,
    blackboard: Blackboard<()>,
}

/// What futures share with the world.
pub struct Line {
    pub stage: RefCell<Stage>,
    pub wakers: RefCell<Vec<Waker>>,
}

impl Line {
    /// Waits until there have been so many deliveries.
    pub async fn delivery(&self, due: usize) {
        let poll = |task: &mut Context| {
            self.wakers.borrow_mut().push(task.waker().clone());
            if self.stage.borrow().deliveries < due { Poll::Pending } else { Poll::Ready(()) }
        };
        std::future::poll_fn(poll).await;
    }
}

/// A clone of each version of a key.
#[derive(Default)]
struct Versions<T> {
    clones: Vec<T>,
    current: usize,
}

impl World {
    pub fn new(stage: Stage) -> Self {
        let line = Rc::new(Line { stage: stage.into(), wakers: RefCell::default() });
        let (a, b, c, target, alarm, numbers, targets, alarms, scripts, blackboard) = Default::default();
        let fields = Fields { a, b, c, target, plain: 0, alarm, line, numbers, targets, alarms, scripts, blackboard };
        let mut world = Self(Box::new(fields));
        world.scripts.attach("direct", crate::leaves::Director);
        FIELDS.into_iter().for_each(|field| world.follow(field));
        world
    }

    pub fn stage(&self) -> RefMut<'_, Stage> {
        self.line.stage.borrow_mut()
    }

    /// Lets `code` use the stage, and follows the write that it may make.
    pub fn staged<T>(&mut self, code: impl FnOnce(&mut Stage) -> T) -> T {
        let result = code(&mut self.stage());
        let written = self.stage().written.take();
        written.into_iter().for_each(|field| self.follow(field));
        result
    }

    pub fn write(&mut self, write: Write) {
        self.staged(|stage| stage.write(write));
    }

    fn follow(&mut self, field: Field) {
        let value = self.stage().read(field);
        let version = self.stage().version(field);
        let w = &mut *self.0;
        match field {
            Field::A => w.numbers[0].follow_key(&mut w.a, version, value),
            Field::B => w.numbers[1].follow_key(&mut w.b, version, value),
            Field::C => w.numbers[2].follow_key(&mut w.c, version, value),
            Field::Target => w.targets.follow_key(&mut w.target, version, (value != 0).then_some(value)),
            Field::Plain => {
                w.plain = value;
                w.alarms.follow(&mut w.alarm, version, Signal::emit);
                w.line.wakers.take().into_iter().for_each(Waker::wake);
            }
        }
    }
}

impl Deref for World {
    type Target = Fields;

    fn deref(&self) -> &Fields {
        &self.0
    }
}

impl DerefMut for World {
    fn deref_mut(&mut self) -> &mut Fields {
        &mut self.0
    }
}

impl<T: Clone> Versions<T> {
    /// Restores a version that there has been before, and makes a new one with `change`.
    fn follow(&mut self, live: &mut T, version: usize, change: impl FnOnce(&mut T)) {
        if version == self.clones.len() {
            change(live);
            self.clones.push(live.clone());
        } else if version != self.current {
            *live = self.clones[version].clone();
        }
        self.current = version;
    }
}

impl<T: Copy + PartialEq> Versions<Key<T>> {
    fn follow_key(&mut self, key: &mut Key<T>, version: usize, value: T) {
        self.follow(key, version, |key| match version % 3 {
            0 if **key != value => key.set(value),
            1 => *key = Key::new(value),
            _ => **key = value,
        });
        // This value is equal, so it must not signal.
        key.set(value);
    }
}

impl Scripted for World {
    type Entity = ();

    fn scripts(&mut self) -> &mut Scripts<Self> {
        &mut self.scripts
    }

    fn blackboard(&mut self) -> &mut Blackboard<()> {
        &mut self.blackboard
    }
}
