//! What is left to do after a run has been loaded into an edited tree.

use super::{Blank, Counter, Frame, Halter, Host, KeptBy, Machine, Maybe, Reply, on_halt, vacate};
use crate::Time;
#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

/// A region's counter, the node in it that has to start afresh or 0, and its halter.
pub type Renewal<'a, At> = (&'a mut At, Option<&'a mut u16>, Option<&'a mut Halter>);

/// Halts the node that has to start afresh, and then leaves the counter just before it. `Running` until then.
#[cold]
pub fn renew<At: Counter>(
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    fields: for<'a> fn(&'a mut At::State, &'a mut KeptBy<At::State>) -> Renewal<'a, At>,
    halt: impl FnOnce(&mut At::State, &mut KeptBy<At::State>, u32) -> Reply,
) -> Reply {
    let (_, renewal, halter) = fields(run, kept);
    let (node, waiting) = (renewal.map_or(0, core::mem::take), halter.copied());
    let reply = halt(run, kept, node.into());
    let (counter, renewal, halter) = fields(run, kept);
    halter.into_iter().zip(waiting).for_each(|(halter, waiting)| *halter = waiting);
    if reply == Reply::Running {
        renewal.into_iter().for_each(|renewal| *renewal = node);
        return Reply::Running;
    }
    // A sequence that is around the whole region starts at its first step.
    let before = At::STOPS.iter().skip(1).position(|&stop| stop % 2 == 1 && stop / 2 >= node);
    counter.move_to(before.map_or(0, |index| index as u32 + 1), Time::ZERO);
    Reply::Neither
}

#[inline]
pub fn is_renewing(renewal: &impl Maybe<u16>) -> bool {
    renewal.get().is_some_and(|&node| node != 0)
}

/// Running leaves that have no place in the edited tree. Each is alone in a machine of its own, until it is halted.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug)]
#[allow(clippy::box_collection, reason = "every tree that can be loaded has the field, and few have a stray")]
pub struct Strays<S, Kept>(Option<Box<Vec<(S, Kept)>>>);

#[cfg(feature = "alloc")]
impl<S, Kept> Strays<S, Kept> {
    #[inline]
    #[must_use]
    pub fn as_slice(&self) -> &[(S, Kept)] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn push(&mut self, stray: (S, Kept)) {
        self.0.get_or_insert_default().push(stray);
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(&mut S, &mut Kept) -> bool) {
        self.0.take_if(|strays| {
            strays.retain_mut(|(run, kept)| keeps(run, kept));
            strays.is_empty()
        });
    }
}

/// Nothing is loaded without a heap.
#[cfg(not(feature = "alloc"))]
#[derive(Clone, Debug)]
pub struct Strays<S, Kept>(core::marker::PhantomData<(S, Kept)>);

#[cfg(not(feature = "alloc"))]
impl<S, Kept> Strays<S, Kept> {
    #[must_use]
    pub fn as_slice(&self) -> &[(S, Kept)] {
        &[]
    }

    pub fn retain(&mut self, _: impl FnMut(&mut S, &mut Kept) -> bool) {}
}

impl<S, Kept> Blank for Strays<S, Kept> {
    #[cfg(feature = "alloc")]
    const BLANK: Self = Self(None);
    #[cfg(not(feature = "alloc"))]
    const BLANK: Self = Self(core::marker::PhantomData);
}

/// Halts the leaf that a counter is at, and nothing around it.
pub fn halt_stray<At: Counter<State: Machine<Cx>>, Cx: ?Sized, H: Host<Cx>>(
    run: &mut At::State,
    kept: &mut KeptBy<At::State>,
    cx: &mut Cx,
    host: &mut H,
    frame: &mut Frame<'_>,
) -> Reply {
    let reply = on_halt::<At, Cx, H>(run, kept, cx, host, frame);
    if reply != Reply::Running {
        vacate::<At, Cx, H>(run, kept, cx, host, frame);
    }
    reply
}
