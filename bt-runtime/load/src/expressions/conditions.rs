//! Conditions, and the signals that they depend on.

use super::{Arguments, Comparison, Expr, Pattern, Place, Scope};
use crate::library::{ListSignals, TestLeaf};
use crate::types::probes::{KeyAccess, ReadSignal};
use crate::types::slot::{Slot, held};
use crate::types::{Context, Shape, Ty, Types};
use bt_core::Stamp;
use bt_core::machine::{Fallible, Input, Signals, corrupt};
use std::any::Any;
use std::sync::Arc;
use std::task::Waker;

pub enum Condition<C: Context> {
    Leaf(TestLeaf<C>, Box<[Expr]>),
    Plain(Expr),
    Not(Arc<Self>),
    All(Vec<Arc<Self>>),
    Any(Vec<Arc<Self>>),
    Exists(Key),
    Compare(Key, Comparison, Comparand),
    Let(Box<Let<C>>),
}

pub struct Key {
    pub place: Place,
    pub access: KeyAccess,
    /// That of its value.
    pub ty: Ty,
}

pub enum Comparand {
    Key(Key),
    Value(Expr),
}

/// In `more`, the value is the subject.
pub struct Let<C: Context> {
    pub value: Expr,
    pub pattern: Pattern,
    pub more: Option<Condition<C>>,
}

impl Key {
    fn with<R>(
        &self,
        scope: &Scope<'_>,
        cx: &dyn crate::Fields,
        input: &Input<'_>,
        with: impl FnOnce(&dyn Any) -> R,
    ) -> R {
        let (mut with, mut answer) = (Some(with), None);
        (self.access.read)(self.place.find(scope, cx), input, &mut |value| {
            answer = with.take().map(|with| with(value))
        });
        answer.unwrap_or_else(|| corrupt())
    }
}

/// The type inside an `Option`, if that is a handle which may not exist either.
pub fn inner_handle(types: &Types, ty: Ty) -> Option<Ty> {
    let Shape::Option(inner) = types[ty].shape else { return None };
    types[inner].abilities.existence.map(|_| inner)
}

fn exists(types: &Types, ty: Ty, value: &dyn Any) -> bool {
    types[ty].abilities.existence.is_some_and(|existence| (existence.exists)(value))
        && inner_handle(types, ty).is_none_or(|inner| exists(types, inner, (types.structure(ty).part)(value, 0)))
}

impl<C: Context> Condition<C> {
    pub fn holds(&self, scope: &Scope<'_>, cx: &C::At<'_>, input: &Input<'_>) -> Fallible<bool> {
        match self {
            Self::Leaf(test, list) => (test.written)(&Arguments::Written(list, scope), cx, input),
            Self::Plain(test) => test.holds(scope, cx),
            Self::Not(inner) => Ok(!inner.holds(scope, cx, input)?),
            Self::All(parts) | Self::Any(parts) => {
                let decides = matches!(self, Self::Any(_));
                for part in parts {
                    if part.holds(scope, cx, input)? == decides {
                        return Ok(decides);
                    }
                }
                Ok(!decides)
            }
            Self::Exists(key) => Ok(key.with(scope, cx, input, |value| exists(scope.types, key.ty, value))),
            Self::Compare(key, comparison, other) => key.with(scope, cx, input, |value| {
                let compare = |other: &dyn Any| super::compare(scope.types, *comparison, key.ty, value, other);
                match other {
                    Comparand::Key(other) => Ok(other.with(scope, cx, input, compare)),
                    Comparand::Value(other) => other.with(scope, cx, compare),
                }
            }),
            Self::Let(test) => test.value.with(scope, cx, |value| test.accepts(value, scope, cx, input))?,
        }
    }
}

impl<C: Context> Let<C> {
    fn accepts(&self, value: &dyn Any, scope: &Scope<'_>, cx: &C::At<'_>, input: &Input<'_>) -> Fallible<bool> {
        if !self.pattern.matches(value, scope.types) {
            return Ok(false);
        }
        self.more.as_ref().map_or(Ok(true), |more| more.holds(&Scope { subject: value, ..*scope }, cx, input))
    }

    /// The same as a test of it, but the value is left in `out`.
    pub fn bind(&self, out: &mut dyn Slot, scope: &Scope<'_>, cx: &C::At<'_>, input: &Input<'_>) -> Fallible<bool> {
        self.value.write(scope, cx, out)?;
        self.accepts(held(out), scope, cx, input)
    }
}

pub struct Sources<C: Context> {
    pub all: Vec<Source<C>>,
    pub stamps: usize,
    /// Whether the condition can change only when one of them fires.
    pub is_complete: bool,
}

pub enum Source<C: Context> {
    /// The flag is set if it is reached by an index.
    Place(Place, ReadSignal, bool),
    Condition(ListSignals<C>),
}

impl<C: Context> Sources<C> {
    /// Gives each signal with its number.
    #[inline(always)]
    pub fn read(
        &self,
        scope: &Scope<'_>,
        cx: &C::At<'_>,
        waker: Option<&Waker>,
        mut give: impl FnMut(usize, Signals<[Stamp; 1]>),
    ) {
        let (mut count, complete) = (0, self.is_complete);
        for source in &self.all {
            count += match source {
                Source::Place(place, read, is_behind_call) => {
                    let signal = Signals { complete, ..read(place.find(scope, cx), waker) };
                    give(count, if *is_behind_call { signal.behind_call() } else { signal });
                    1
                }
                Source::Condition(list) => {
                    let (first, mut given) = (count, 0);
                    list(cx, waker, &mut |signal| {
                        give(first + given, Signals { complete, ..signal });
                        given += 1;
                    });
                    given
                }
            };
        }
    }
}
