//! The user's side of a run: the world's fields, what each leaf and hook does, and the log of it all.
//!
//! A compiled tree and the interpreter each get a stage of their own. While they make the same calls
//! they get the same answers.

use crate::additions::Addition;
use crate::scenario::Scenario;
use crate::syntax::{FIELDS, Field, Id, Tree};
use fastrand::Rng;
use std::task::Poll;

/// Stands for any condition or expression. How often observers evaluate those is not specified.
pub const READING: Id = 0;
/// Stands for the hook of any async action, which has no state to tell it its node.
pub const NAMELESS: Id = Id::MAX;
/// Stands for the error that tells of a clean-up or a section that was cut short.
pub const CUT_SHORT: Id = Id::MAX - 1;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Cause {
    Plain,
    Timeout,
    Stopped,
    Error(Id),
}

/// Running, or success with the digest of a value, or failure.
pub type Outcome = Poll<Result<i32, Cause>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Enter(Id),
    Resume(Id),
    End(Id),
    /// A slow `on_halt` was called, and has not finished.
    Cleans(Id),
    /// `on_halt` has finished.
    Halt(Id),
    Exit(Id),
    Saw(Id, i32),
    /// The event that the next action or control node is given.
    Heard(Option<i32>),
    /// What `is_open` answered.
    Open(bool),
    Picked(Id),
    Finally(Id, i32),
    Completed(Id, bool),
    /// `on_error` was called.
    Reported(Id),
    /// So many more readings went wrong than `on_error` heard of.
    Unreported(i32),
    /// User code panicked in a tree that propagates panics.
    Panicked,
    /// The ways in which a call into the tree ends.
    Ticked(Outcome),
    Stopped,
    Unwound,
}

/// The part of a call's log whose order is specified.
pub fn specified(log: &[Entry]) -> (&[Entry], Option<&Entry>) {
    (log.split_inclusive(|entry| *entry == Entry::Panicked).next().unwrap_or_default(), log.last())
}

/// An error or a panic in user code.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub id: Id,
    pub panics: bool,
}

/// What a leaf returns. `None` is a plain failure.
pub type Answer = Poll<Result<Option<i32>, Fault>>;

#[derive(Clone, Copy, Debug)]
pub enum Write {
    /// Signals unless the value is equal.
    Set(Field, i32),
    /// Always signals.
    Force(Field, i32),
    /// Restores a clone from so many versions ago.
    Restore(Field, usize),
}

impl Write {
    pub fn new(rng: &mut Rng) -> Self {
        let (field, value) = (FIELDS[rng.usize(..FIELDS.len())], rng.i32(0..4));
        match rng.u32(0..6) {
            0 => Self::Force(field, value),
            1 => Self::Restore(field, rng.usize(0..3)),
            _ => Self::Set(field, value),
        }
    }
}

/// What a control node does with a child.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    Tick,
    Halt,
    Reset,
    /// `is_open`, which scripts do not have.
    Ask,
}

#[derive(Clone, Debug)]
pub struct Stage {
    seed: u64,
    rng: Rng,
    errs: bool,
    panics: bool,
    restores: bool,
    reports: bool,
    propagates: bool,
    asks: bool,
    /// Every value that each field has had, and which of them it has now.
    histories: [(Vec<i32>, usize); FIELDS.len()],
    /// The field that was written last, until someone takes it.
    pub written: Option<Field>,
    /// Counts the writes to `Plain`, each of which lets the waiting futures finish.
    pub deliveries: usize,
    /// A panic is on its way out. The order of what follows is not specified, so none of it has any effect.
    pub is_unwinding: bool,
    unreported: i32,
    log: Vec<Entry>,
}

impl Stage {
    pub fn new(tree: &Tree, scenario: &Scenario) -> Self {
        let mut rng = Rng::with_seed(!scenario.seed);
        Self {
            histories: FIELDS.map(|_| (vec![rng.i32(0..4)], 0)),
            seed: scenario.seed,
            rng,
            errs: scenario.errs,
            panics: scenario.panics,
            restores: scenario.restores,
            reports: tree.reports,
            propagates: tree.propagates,
            asks: tree.additions.has(Addition::IsOpen),
            written: None,
            deliveries: 0,
            is_unwinding: false,
            unreported: 0,
            log: Vec::new(),
        }
    }

    pub fn read(&self, field: Field) -> i32 {
        self.histories[field as usize].0[self.version(field)]
    }

    pub fn version(&self, field: Field) -> usize {
        self.histories[field as usize].1
    }

    pub fn write(&mut self, write: Write) {
        let (Write::Set(field, _) | Write::Force(field, _) | Write::Restore(field, _)) = write;
        let (values, version) = &mut self.histories[field as usize];
        match write {
            Write::Set(_, value) if value == values[*version] => {}
            Write::Set(_, value) | Write::Force(_, value) => {
                *version = values.len();
                values.push(value);
            }
            Write::Restore(..) if !self.restores => {}
            Write::Restore(_, age) => *version = values.len().saturating_sub(age + 1),
        }
        self.written = Some(field);
        self.deliveries += usize::from(field == Field::Plain);
    }

    pub fn note(&mut self, entry: Entry) {
        self.log.push(entry);
    }

    pub fn risky(&mut self, field: Field) -> Result<i32, Fault> {
        if self.panics && self.read(field) == 3 { Err(self.fault(READING, true)) } else { Ok(self.read(field)) }
    }

    pub fn flaky(&mut self, panics: bool) -> Result<bool, Fault> {
        let goes_wrong = self.read(Field::C) == 3 && if panics { self.panics } else { self.errs };
        if goes_wrong { Err(self.fault(READING, panics)) } else { Ok(self.read(Field::B) > 1) }
    }

    /// Logs a call of a node that may go on running.
    pub fn called(&mut self, id: Id, is_entering: bool) {
        self.note(if is_entering { Entry::Enter(id) } else { Entry::Resume(id) });
    }

    /// What a leaf returns. It may write to a field, too.
    pub fn answer(&mut self, id: Id) -> Answer {
        self.meddle();
        self.conclude(id, false)
    }

    /// What a leaf returns that is never running.
    pub fn attempt(&mut self, id: Id) -> Result<Option<i32>, Fault> {
        self.meddle();
        self.end(id)
    }

    fn end(&mut self, id: Id) -> Result<Option<i32>, Fault> {
        if let Poll::Ready(result) = self.conclude(id, true) { result } else { Ok(None) }
    }

    /// What a leaf returns, with no write. Each leaf has a temper of its own in each world.
    pub fn conclude(&mut self, id: Id, must_end: bool) -> Answer {
        if self.is_unwinding {
            return Poll::Pending;
        }
        let mut temper = Rng::with_seed(self.seed ^ u64::from(id) << 32);
        let (runs, fails) = ([0, 3, 6, 8, 9][temper.usize(0..5)], [0, 3, 5, 10][temper.usize(0..4)]);
        if !must_end && self.rng.u32(0..10) < runs {
            return Poll::Pending;
        }
        Poll::Ready(match self.rng.u32(0..12) {
            0 | 1 if self.errs => Err(self.fault(id, false)),
            2 if self.panics => Err(self.fault(id, true)),
            _ => Ok((self.rng.u32(0..10) >= fails).then(|| self.rng.i32(0..4))),
        })
    }

    /// How many deliveries there must have been for a future that starts now to finish.
    pub fn due(&mut self) -> usize {
        self.deliveries + usize::from(self.is_unwinding || self.rng.u32(0..4) > 0)
    }

    /// Logs the end of a node that was `called`, if the answer is one.
    pub fn answered(&mut self, id: Id, answer: Answer) -> Answer {
        if answer.is_ready() {
            self.note(Entry::End(id));
        }
        answer
    }

    /// What a control node does in this call. It may tick a child twice, or leave one running.
    pub fn orders(&mut self, children: usize) -> Vec<(Order, usize)> {
        let count = if self.is_unwinding || children == 0 { 0 } else { self.rng.usize(0..4) };
        let mut order = || match self.rng.u32(0..12) {
            0 => Order::Halt,
            1 => Order::Reset,
            2..5 if self.asks => Order::Ask,
            _ => Order::Tick,
        };
        let orders: Vec<_> = (0..count).map(|_| order()).collect();
        orders.into_iter().map(|order| (order, self.rng.usize(..children))).collect()
    }

    pub fn hook(&mut self, id: Id, entry: Entry) -> Result<(), Fault> {
        self.note(entry);
        self.meddle();
        if self.panics && !self.is_unwinding && self.rng.u32(0..8) == 0 { Err(self.fault(id, true)) } else { Ok(()) }
    }

    /// One call of a hook that returns `Status` or `Poll`.
    pub fn clean(&mut self, id: Id) -> Answer {
        self.meddle();
        if !self.is_unwinding && self.rng.u32(0..10) < 6 {
            self.note(Entry::Cleans(id));
            return Poll::Pending;
        }
        Poll::Ready(self.finish_cleaning(id))
    }

    /// The call of a hook that returns a future. Says when that is `due`.
    pub fn start_cleaning(&mut self, id: Id) -> usize {
        self.note(Entry::Cleans(id));
        self.due()
    }

    pub fn finish_cleaning(&mut self, id: Id) -> Result<Option<i32>, Fault> {
        self.note(Entry::Halt(id));
        self.end(id)
    }

    /// `on_error`.
    pub fn report(&mut self, id: Id) {
        match id {
            _ if !self.reports => {}
            READING => self.unreported -= 1,
            _ => self.note(Entry::Reported(id)),
        }
    }

    /// Ends a call into the tree, and returns its log.
    pub fn finish(&mut self, end: Entry) -> Vec<Entry> {
        match std::mem::take(&mut self.unreported) {
            count if count != 0 && self.reports && !self.is_unwinding => self.note(Entry::Unreported(count)),
            _ => {}
        }
        self.is_unwinding = false;
        self.note(end);
        std::mem::take(&mut self.log)
    }

    fn meddle(&mut self) {
        if !self.is_unwinding && self.rng.u32(0..12) == 0 {
            let write = Write::new(&mut self.rng);
            self.write(write);
        }
    }

    fn fault(&mut self, id: Id, panics: bool) -> Fault {
        self.unreported += i32::from(id == READING);
        if panics && self.propagates {
            self.is_unwinding = true;
            self.note(Entry::Panicked);
        }
        Fault { id, panics }
    }
}
