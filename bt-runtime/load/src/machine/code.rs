//! A tree as it is run: the compiler's IR, with names resolved and constants folded. Agents share it.

use super::quick::Quick;
use super::store::{Blueprint, Location};
use crate::expressions::{Condition, Expr, Let, Literals, Pattern, Sources};
use crate::library::{Call, Signature, Use};
use crate::snapshot::Description;
use crate::translate::Metadata;
use crate::types::{Context, Ty, Types};
use bt_compiler::ir::{Event, Flag, Request};
use bt_core::machine::{Blame, Halter, Reply, Traits};
use bt_core::{NodeMetadata, Outcome, Wake};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// An instruction's place among those of its tree, or an [`ending`].
pub type Label = u32;
/// A place in one of a [`Store`](super::store::Store)'s lists.
pub type Index = usize;

pub struct Code<C: Context> {
    pub tables: Tables,
    pub plain: Routines<C>,
    /// The same with what only a tracer needs.
    pub traced: Option<Routines<C>>,
    pub blueprint: Blueprint<C>,
    /// The trees of the file that it calls, by their numbers there.
    pub called: BTreeMap<usize, Arc<Self>>,
    /// The counter of each is the mark with its number.
    pub regions: Vec<Region>,
    pub parents: Vec<u16>,
    pub observers: Vec<Observer<C>>,
    pub signature: Signature,
    pub traits: Traits,
    pub on_error: Option<Hook<C>>,
    pub propagates: bool,
    /// Where its own value is left. Its parameters are the first values.
    pub value: Option<Index>,
    /// The cell that says whether it is stopping.
    pub halter: Option<Index>,
    pub description: Description<C>,
}

pub struct Tables {
    pub types: Arc<Types>,
    pub metadata: Arc<Metadata>,
}

pub struct Routines<C: Context> {
    pub instructions: Vec<Instruction<C>>,
    /// Where the answer to each [`Request`] starts.
    pub entries: [Entry; Request::Disarm as usize + 1],
    /// Where the halt of each region starts, if an edit can leave it one to do.
    pub halts: Vec<Option<Label>>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub any: Label,
    /// For a call that is neither a repeat nor inside a `sequence(resume)`.
    pub usual: Label,
}

pub struct Region {
    /// By the counter's value.
    pub stops: Vec<Stop>,
    /// The cell for its `wait`s.
    pub deadline: Option<Index>,
    /// The mark that holds the node in it which has to start afresh, or 0.
    pub renewal: Option<Index>,
    /// The cell that says who waits for its clean-up.
    pub halter: Option<Index>,
    pub is_lasting: bool,
    /// It holds a kept place, rather than what runs, unless each of these counters is at this stop.
    pub active_at: Vec<(Index, u16)>,
}

pub struct Stop {
    pub node: u32,
    /// Set for the idle one too.
    pub is_before: bool,
    pub holds: Holds,
}

pub enum Holds {
    Nothing,
    Deadline,
    Leaf(Arc<Leaf>),
    Subtree(Index),
}

/// What a live view is told of a guard or a cooldown.
pub struct Observer<C: Context> {
    pub node: u32,
    pub arming: Option<Index>,
    pub sources: Option<Arc<Sources<C>>>,
    /// Whether its sources can be read while it does not watch.
    pub is_plain: bool,
    /// The values that it names.
    pub bindings: Vec<Index>,
}

/// The use of a leaf, a control node or a script.
pub struct Leaf {
    pub written: Use,
    pub holder: Index,
    pub region: Index,
    pub stop: u16,
    pub is_test: bool,
    pub traits: Traits,
    pub needs_vacating: bool,
    pub lending: Option<Lending>,
    /// Its arguments, if they are literals and it has no children, and nothing takes its value.
    pub literals: Option<Literals>,
}

/// A control node's children borrow the whole state, so its arguments see clones of the bindings.
pub struct Lending {
    /// The cell with the clones, and after them the node's value.
    pub cell: Index,
    pub bindings: Vec<Expr>,
    pub value: Option<Index>,
    pub children: usize,
}

pub struct Hook<C: Context> {
    pub call: for<'c> fn(Call<'_>, &mut C::At<'c>) -> Outcome,
    pub written: Use,
}

/// The stamps of an observer, and where they come from.
pub struct Watch<C: Context> {
    pub sources: Arc<Sources<C>>,
    pub first: Index,
}

/// Makes a value, perhaps from the parts of bindings.
pub struct Making {
    pub moved: Vec<(Index, Dismantling)>,
    pub moved_count: usize,
    pub value: Expr,
    pub into: Option<Index>,
}

pub enum Dismantling {
    Drop,
    /// To this place among those that are moved.
    Keep(usize),
    Split(Ty, Vec<Dismantling>),
}

pub struct Arms {
    pub scrutinee: Expr,
    pub arms: Vec<(Pattern, Option<Expr>)>,
    pub into: Option<Index>,
    /// If it is reactive, its counter and the stops of each arm.
    pub reaches: Option<(Index, Vec<Range<usize>>)>,
}

pub enum ItemSource {
    Range { start: Expr, end: Expr, is_inclusive: bool },
    Array(Expr),
}

pub struct Instruction<C: Context> {
    pub quick: Quick<C>,
    pub op: Arc<Op<C>>,
    /// What comes next. After a test, the first if it holds and the second if not. After a call, by the reply. The
    /// last after an error.
    pub to: [Label; 4],
    /// The cases of a switch, or the routines that it calls.
    pub table: Box<[Label]>,
    /// The node that an error in it belongs to, and what that means for the node.
    pub node: u32,
    pub blame: Blame,
}

/// Where a reply leads, in [`Instruction::to`].
#[inline(always)]
pub fn way(reply: Reply) -> usize {
    match reply {
        Reply::Running => 2,
        Reply::Success => 0,
        Reply::Failure => 1,
        Reply::Neither => 3,
    }
}

/// The label that returns a reply. It is past all instructions, so the check of their bounds finds it.
pub fn ending(reply: Reply) -> Label {
    Label::MAX - 3 + reply as Label
}

#[inline(always)]
pub fn reply_at(ending: Label) -> Reply {
    match ending % 4 {
        0 => Reply::Running,
        1 => Reply::Success,
        2 => Reply::Failure,
        _ => Reply::Neither,
    }
}

/// The compiler's `Operand`.
#[derive(Clone, Copy)]
pub enum Number {
    Literal(u64),
    /// The compiler's `Number`s.
    Register(usize),
    Argument,
    Mark(Index),
    Mode(Flag),
    Period(Index),
    Next(Index),
    NextRival(Index),
}

/// Those that have no comment are the compiler's of the same names.
#[repr(u8)]
pub enum Op<C: Context> {
    /// Hardly any is left once the routines are translated.
    Jump,
    /// None is left of these four. The flags are those of routines.
    Return(Reply),
    Flag(usize),
    SetFlag(usize, bool),
    ClearFlags(Range<usize>),

    /// Tests a mark: a counter, an arming, a stage, a bit or a routine's flag.
    Within {
        mark: Index,
        first: u16,
        count: u16,
    },
    SetMark(Index, u16),
    FillMarks(Range<Index>, u16),
    /// Tests any other number.
    Among(Number, Range<usize>),
    /// Goes by the table, which starts at this value. Past its ends, to the first way.
    Switch(Number, usize),
    /// Tests a flag of the frame.
    Mode(Flag),
    SetMode(Flag, bool),
    Resumes,
    /// Starts a call into a `sequence(resume)`, and keeps in a mark and a cell what to go back to.
    BeginResumable {
        since: Index,
        mark: Index,
        cell: Index,
    },
    EndResumable {
        mark: Index,
        cell: Index,
    },
    Erred,
    HasEvent,
    /// Tests a value.
    Full(Index),
    Fail,
    TimeOut,
    Propagate,
    Set(usize, Number),
    Draw,
    Cell(Index, CellOp),
    Release(Location),

    Routine(Number),
    Leaf(Arc<Leaf>),
    /// Evaluates a leaf that is a condition.
    AskLeaf(Arc<Leaf>),
    /// Its table has the routines that step, halt, ask and forget a child, and the one that gives its status.
    Control(Arc<Leaf>),
    Vacate(Index),
    StepBack(Index),
    OnHalt(Index),
    Renew(Index),
    CutShort,
    Hook(Arc<Hook<C>>, bool),

    /// Evaluates a subtree's arguments. Without any, they count as dead.
    Prepare(Index, Option<Arc<[Expr]>>),
    EnterSubtree(Index),
    /// The flag says that it has the prepared arguments.
    Subtree(Index, Request, Number, bool),
    TakeValue(Index, Index),
    Gather(Index, Box<Gathering>),

    Test(Arc<Condition<C>>),
    Bind(Arc<Let<C>>, Index),
    When(Arc<Expr>),
    /// Stores a duration or a count in a register.
    Measure(Arc<Expr>, usize),
    /// The same for the bits of the float that this option is given.
    Float(Arc<Expr>, &'static str, u8),
    Arm(Arc<Arms>, usize),
    Make(Arc<Making>),
    /// An `action(..)`, in this region.
    Inline(Arc<Making>, Index),
    StartItems(Arc<ItemSource>, Index),
    NextItem {
        items: Index,
        item: Index,
    },
    Rank(Arc<[Expr]>, Index, Ranked),

    /// Takes a snapshot, and tests whether all is quiet. An error in it is reported.
    Compare(Watch<C>),
    Quiet(Watch<C>),
    Snapshot(Watch<C>),
    Renewed(Watch<C>),

    Wake(Wake),
    WakeAt(Index),
    WakeLoop(Option<Index>, Wake),
    WakeStop(Index),
    WakeChildren,
    WakeSignals(Watch<C>),

    Trace(Event),
    TraceHalt(Index, u32),
    TraceStopping(Index),
    Audit(Arc<Condition<C>>, bool),
}

#[derive(Clone, Copy)]
pub enum Ranked {
    ByWeight,
    ByScore,
    AsRivals,
}

pub enum Gathering {
    Same(Index),
    /// A tuple or an array.
    Whole(Ty, Vec<Index>),
    /// A tuple of options.
    Options(Ty, Vec<Index>),
    Optional(Ty, Index),
}

/// The compiler's `Update`s and `Query`s on the runtime's types.
#[derive(Clone)]
#[repr(u8)]
pub enum CellOp {
    Store(Number),
    StartTimer(Number),
    Shift,
    NoteTime,
    RecallTime,
    Elapsed,
    CountsDown,
    SetHalter(Halter),
    IsHalter(Halter),
    Silences(u16),
    Linger(Halter),
    KeepFailure,
    ReplayFailure,
    HasFailure,
    KeepError,
    PreferError,
    Count(bool),
    JustLost(usize, usize),
    Tally(usize, usize, bool),
    StartPause(Number),
    SetBackoff(Number),
    SetMax(Number),
    StartBeat(Number),
    TakeBeat,
    BeginsWait { backs_off: bool, longest: Option<Index> },
    Over,
    SetPeriod(Number),
    Restart,
    Cancel,
    Polls(bool),
    Polled,
    Expires,
    Adopt,
}

impl<C: Context> Code<C> {
    pub fn metadata(&self) -> &'static NodeMetadata {
        self.tables.metadata.of(0)
    }
}
