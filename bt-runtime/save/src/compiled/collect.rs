//! From a machine to a snapshot. It offers all that it holds, leftovers of earlier runs included.

use super::pieces::{Piece, Position};
use super::protocol::{Save, Saved, Subtree};
use super::source::MAX_ITEMS;
use super::stored::{Savable, SaveSlot};
use crate::format::{self, RangeRecord};
use crate::model::{self, Counter, Datum, Facet, Plain, Plan, Snapshot};
use crate::{SaveError, SaveErrorKind};
use alloc::boxed::Box;
use alloc::vec::Vec;
use bt_core::machine::{self as rt, Aim, Arming, CloneItems, Compiled, Halter, KeptBy, Leaf, Maybe, RangeItems, State};
use bt_core::{ControlFlowError, Failure, Time};
use serde::ser::Error;
use serde::{Serialize, Serializer};

pub type Value<'a> = Box<dyn erased_serde::Serialize + 'a>;

pub struct Collector<'a, 'p> {
    plan: &'p Plan<'p>,
    /// The one whose nodes are being offered.
    pub instance: u32,
    snapshot: Snapshot<Value<'a>>,
    /// A leaf whose `on_halt` has returned a future that is running.
    awaiting: Option<u32>,
}

/// A tree that can be saved: one that derives `Serialize`, or one from a file.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tree that derives `Serialize`",
    note = "a subtree needs the derives of the tree that calls it"
)]
pub trait Checked {
    #[doc(hidden)]
    fn __check(&self) -> Result<(), SaveError>;
}

impl<T: Saved> Checked for T {
    fn __check(&self) -> Result<(), SaveError> {
        let (plan, _) = T::State::definition().plan();
        format::check_values(&plan, &of_compiled(self, &plan)?)
    }
}

/// Whether the tree can be saved as it stands.
///
/// # Errors
///
/// Names the node that cannot be saved, such as a running async action.
pub fn check<T: Checked>(tree: &T) -> Result<(), SaveError> {
    tree.__check()
}

pub fn serialize<T: Saved, S: Serializer>(tree: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let (plan, _) = T::State::definition().plan();
    let generator = tree.generator_bytes().first().map_or(0, |bytes| u64::from_le_bytes(*bytes));
    format::write(&plan, &of_compiled(tree, &plan).map_err(S::Error::custom)?, generator, serializer)
}

fn of_compiled<'a, T: Saved>(tree: &'a T, plan: &Plan<'_>) -> Result<Snapshot<Value<'a>>, SaveError> {
    snapshot(tree, plan, |run, kept, out| T::State::describe(Some(run), kept, out))
}

/// What is saved of a tree. `describe` offers the pieces of its run, and of each of its strays.
///
/// # Errors
///
/// If it cannot be saved as it stands.
pub fn snapshot<'a, 'p, T: Compiled>(
    tree: &'a T,
    plan: &'p Plan<'p>,
    describe: impl Fn(&'a T::State, &'a KeptBy<T::State>, &mut Collector<'a, 'p>),
) -> Result<Snapshot<Value<'a>>, SaveError> {
    let collect = |run, kept| {
        let mut out = Collector::new(plan);
        describe(run, kept, &mut out);
        let Some(leaf) = out.awaiting else { return Ok(out.finish()) };
        let cause = plan.about(leaf, "is being halted, and the future of its `on_halt` is running");
        Err(SaveError::new(SaveErrorKind::Unsavable, cause))
    };
    let (run, kept) = tree.state();
    let mut snapshot = collect(run, kept)?;
    for (run, kept) in tree.strays() {
        let mut stray = collect(run, kept)?;
        let leaf = stray.nodes_with(Facet::Running).last().unwrap_or(0);
        let state = if let Some(Datum::Value(state)) = stray.take(leaf, Facet::State) { Some(state) } else { None };
        snapshot.strays.push((leaf, state));
    }
    // What does not pass here would not load.
    model::check(plan, &snapshot, &|_, _, _| true).map_err(|fault| fault.while_saving(plan))?;
    Ok(snapshot)
}

/// The items that a `for_each` has left. They are listed only if they are live.
struct Rest<'a, T>(&'a CloneItems<T>);

impl<T: Serialize> Serialize for Rest<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let items: Vec<T> = self.0.clone().take(MAX_ITEMS + 1).collect();
        if items.len() > MAX_ITEMS {
            return Err(Error::custom(format_args!("there are over {MAX_ITEMS} left, and it may be endless")));
        }
        items.serialize(serializer)
    }
}

impl<'a, 'p> Collector<'a, 'p> {
    #[must_use]
    pub fn new(plan: &'p Plan<'p>) -> Self {
        Self { plan, instance: 0, snapshot: Snapshot::default(), awaiting: None }
    }
}

impl<'a> Collector<'a, '_> {
    /// What is live of all that it has been offered.
    #[must_use]
    pub fn finish(mut self) -> Snapshot<Value<'a>> {
        self.snapshot.settle(self.plan);
        self.snapshot
    }

    fn flat(&self, node: u32) -> u32 {
        self.plan.flat(self.instance, node)
    }

    fn put(&mut self, node: u32, facet: Facet, datum: Option<impl Into<Datum<Value<'a>>>>) {
        datum.map(|datum| self.snapshot.put(self.flat(node), facet, datum));
    }

    pub fn put_value(&mut self, node: u32, facet: Facet, value: Option<impl Serialize + 'a>) {
        self.put(node, facet, value.map(|value| Datum::Value(Box::new(value) as Value<'a>)));
    }

    pub fn counter(
        &mut self,
        counter: &impl rt::Counter,
        halter: &impl Maybe<Halter>,
        held: &impl Maybe<Option<Failure>>,
        renewal: &impl Maybe<u16>,
    ) {
        if counter.index() != 0 {
            let (held, renewal) = (held.get().cloned().flatten(), renewal.get().copied().unwrap_or(0));
            self.region(Position {
                node: counter.node(),
                is_before: counter.occupant().is_none(),
                halter: rt::halter(halter),
                held,
                renewal,
            });
        }
    }

    /// One that is not idle.
    pub fn region(&mut self, Position { node, is_before, halter: Halter(halter, aim), held, renewal }: Position) {
        let halter = (aim != Aim::Nothing).then(|| (self.flat(halter.into()), aim));
        let renewal = (renewal != 0).then(|| self.flat(renewal.into()));
        self.snapshot.put_counter(self.plan, Counter { node: self.flat(node), is_before, halter, held, renewal });
    }

    /// The future that the `on_halt` of this leaf has returned is running.
    pub fn awaits(&mut self, node: u32) {
        self.awaiting = self.awaiting.or(Some(self.flat(node)));
    }

    pub fn piece(&mut self, node: u32, facet: Facet, piece: &(impl Piece + ?Sized)) {
        self.put(node, facet, piece.to_plain());
    }

    pub fn ready_at(&mut self, node: u32, ready_at: &Time) {
        self.put(node, Facet::ReadyAt, (*ready_at != Time::ZERO).then_some(Plain::Time(*ready_at)));
    }

    pub fn armed(&mut self, node: u32, arming: Arming) {
        self.put(node, Facet::Armed, (arming != Arming::Off).then_some(Plain::Arming(arming)));
    }

    pub fn passed_over(&mut self, node: u32, is_set: bool) {
        self.put(node, Facet::PassedOver, is_set.then_some(Plain::Flag));
    }

    pub fn erred(&mut self, node: u32, is_set: bool, error: &impl Maybe<Option<ControlFlowError>>) {
        let failure = || error.get().cloned().flatten().map_or_else(Failure::new, Failure::from);
        self.put(node, Facet::Erred, is_set.then(|| Plain::Failure(failure())));
    }

    /// The `#[state]` of a running leaf. One of no size says nothing.
    pub fn state<L: Leaf>(&mut self, node: u32, state: &'a L::State)
    where
        L::State: Savable,
    {
        L::awaits_clean_up(state).then(|| self.awaits(node));
        self.put_value(node, Facet::State, L::HAS_STATE.then_some(state));
    }

    pub fn slot(&mut self, node: u32, facet: Facet, slot: &'a impl SaveSlot) {
        self.contents(node, facet, slot.contents());
    }

    pub fn contents(&mut self, node: u32, facet: Facet, contents: Option<&'a dyn erased_serde::Serialize>) {
        self.put_value(node, facet, contents);
    }

    pub fn items<T: Savable>(&mut self, node: u32, items: &'a Option<CloneItems<T>>) {
        self.put_value(node, Facet::Items, items.as_ref().map(Rest));
    }

    pub fn range<T: Savable + PartialOrd>(&mut self, node: u32, range: &'a Option<RangeItems<T>>) {
        self.put_value(node, Facet::Range, range.as_ref().map(|range| RangeRecord::of(range, |end| end)));
    }

    pub fn argument(value: &'a impl Savable) -> Option<Value<'a>> {
        Some(Box::new(value))
    }

    pub fn arguments(&mut self, values: impl Into<Vec<Option<Value<'a>>>>) {
        self.put(0, Facet::Arguments, Some(Datum::Arguments(values.into())));
    }

    pub fn subtree<S: State>(&mut self, node: u32, run: Option<&'a S>, kept: &'a S::Kept, subtree: &Subtree<S>) {
        let caller = self.instance;
        self.instance = self.plan.callee(caller, node);
        (subtree.describe)(run, kept, self);
        self.instance = caller;
    }
}
