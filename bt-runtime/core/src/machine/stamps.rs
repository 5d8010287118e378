//! Snapshots of the signals that an observer depends on.

use super::{Blank, Fallible, Schedule, catch};
use crate::{Observable, Stamp, Wake};
use core::task::Waker;

/// A fixed number of stamps. They are compared one by one, since a sum would miss a swap of two keys.
pub trait Stamps: Copy + core::fmt::Debug + 'static {
    /// Whether there is at least one.
    const ANY: bool;
    const UNKNOWN: Self;

    /// Zero if they are equal. It has no branches, because nothing has changed in most ticks.
    fn difference(&self, other: &Self) -> u64;

    fn filled(stamp: Stamp) -> Self;

    fn find(&self, test: &impl Fn(Stamp) -> bool) -> Option<Stamp>;
}

/// No stamps. Unlike an empty array, it does not raise the alignment of a tree's state.
impl Stamps for () {
    const ANY: bool = false;
    const UNKNOWN: Self = ();

    #[inline]
    fn difference(&self, (): &Self) -> u64 {
        0
    }

    fn filled(_: Stamp) {}

    fn find(&self, _: &impl Fn(Stamp) -> bool) -> Option<Stamp> {
        None
    }
}

impl<const N: usize> Stamps for [Stamp; N] {
    const ANY: bool = N > 0;
    const UNKNOWN: Self = [Stamp::UNKNOWN; N];

    #[inline]
    fn difference(&self, other: &Self) -> u64 {
        self.iter().zip(other).fold(0, |bits, (ours, theirs)| bits | (ours.0 ^ theirs.0))
    }

    fn filled(stamp: Stamp) -> Self {
        [stamp; N]
    }

    fn find(&self, test: &impl Fn(Stamp) -> bool) -> Option<Stamp> {
        self.iter().copied().find(|&stamp| test(stamp))
    }
}

impl<A: Stamps, B: Stamps> Stamps for (A, B) {
    const ANY: bool = A::ANY || B::ANY;
    const UNKNOWN: Self = (A::UNKNOWN, B::UNKNOWN);

    #[inline]
    fn difference(&self, other: &Self) -> u64 {
        self.0.difference(&other.0) | self.1.difference(&other.1)
    }

    fn filled(stamp: Stamp) -> Self {
        (A::filled(stamp), B::filled(stamp))
    }

    fn find(&self, test: &impl Fn(Stamp) -> bool) -> Option<Stamp> {
        self.0.find(test).or_else(|| self.1.find(test))
    }
}

/// The signals of a condition, as they stand.
#[derive(Clone, Copy)]
pub struct Signals<S> {
    pub stamps: S,
    /// Whether the condition can change only when one of them fires. If not, it is polled.
    pub complete: bool,
    /// Whether one of them may fire while the run sleeps, and not wake it.
    pub silent: bool,
    /// Whether this is one source that wakes the run however it is reached.
    pub tracked: bool,
}

impl<S: Stamps> Signals<S> {
    /// What stands in for signals that could not be read.
    pub const UNREADABLE: Self = Self { stamps: S::UNKNOWN, complete: false, silent: false, tracked: false };

    #[inline]
    pub fn and<T>(self, other: Signals<T>) -> Signals<(S, T)> {
        Signals {
            stamps: (self.stamps, other.stamps),
            complete: self.complete & other.complete,
            silent: self.silent | other.silent,
            tracked: false,
        }
    }

    /// For a source that is reached through a call, such as a lock, and so may be written or replaced at any time.
    #[inline]
    #[must_use]
    pub fn behind_call(self) -> Self {
        Self { silent: self.silent | !self.tracked, ..self }
    }

    /// For an operand of a guard whose `observe` list covers what the operand leaves out.
    #[inline]
    #[must_use]
    pub fn trusted_unless(self, is_volatile: bool) -> Self {
        Self { complete: !is_volatile, ..self }
    }

    #[inline]
    #[must_use]
    pub fn polled(self) -> Self {
        Self { complete: false, ..self }
    }
}

/// Reads signals. What goes wrong is left for their guard to report when it looks.
#[inline]
pub fn peek<S, K, Cx: ?Sized, T: Stamps>(
    read: site!((&S, &K, &Cx, Option<&Waker>) -> Fallible<Signals<T>>),
    run: &S,
    kept: &K,
    cx: &Cx,
    waker: Option<&Waker>,
) -> Signals<T> {
    if let Ok(Ok(signals)) = catch(|| read(run, kept, cx, waker)) { signals } else { Signals::UNREADABLE }
}

/// Adds what an observer that has no signals waits for.
#[inline]
pub fn poll(schedule: &mut Schedule) {
    schedule.add(Wake::NextTick);
}

/// The waker goes first, so that no change falls between the two.
#[inline]
pub fn signal<T: Observable + ?Sized>(source: &T, waker: Option<&Waker>) -> Signals<[Stamp; 1]> {
    if let Some(waker) = waker {
        source.wake_on_change(waker);
    }
    Signals { stamps: [source.stamp()], complete: true, silent: source.needs_polling(), tracked: source.is_tracked() }
}

/// What stands in an empty `observe` list.
pub const UNCHANGING: Signals<[Stamp; 1]> =
    Signals { stamps: [Stamp(0)], complete: true, silent: false, tracked: false };

/// The `observe` list of a condition.
#[inline]
#[must_use]
pub fn listed<const N: usize>(sources: [Signals<[Stamp; 1]>; N]) -> Signals<[Stamp; N]> {
    let (mut all, mut index) = (Signals { complete: true, ..Signals::<[Stamp; N]>::UNREADABLE }, 0);
    // An iterator would be several calls for each source in a debug build.
    while index < N {
        all.stamps[index] = sources[index].stamps[0];
        all.silent |= sources[index].silent;
        index += 1;
    }
    all
}

/// The stamps at an observer's last look.
#[derive(Clone, Debug)]
pub struct Seen<S>(pub S);

/// The next look finds a change.
impl<S: Stamps> Blank for Seen<S> {
    const BLANK: Self = Self(S::UNKNOWN);
}

impl<S: Stamps> Seen<S> {
    #[inline]
    pub fn snapshot(&mut self, signals: Signals<S>) {
        self.0 = signals.stamps;
    }

    /// Whether stamps that differ from these mean that a signal has fired, as `retrigger` needs to know.
    #[inline]
    #[cfg_attr(not(feature = "serde"), allow(unused_variables))]
    pub(crate) fn means_a_signal(&self, stamps: &S) -> bool {
        #[cfg(feature = "serde")]
        if !crate::signal::loading::has_fired(&self.0, stamps) {
            return false;
        }
        self.differs(&S::UNKNOWN)
    }

    #[inline]
    pub(crate) fn differs(&self, stamps: &S) -> bool {
        self.0.difference(stamps) != 0
    }

    /// Takes a new snapshot, and says whether it differs from the last.
    #[inline]
    fn update(&mut self, stamps: S) -> bool {
        let changed = self.differs(&stamps);
        if changed {
            self.0 = stamps;
        }
        changed
    }

    /// Takes a snapshot, and says whether these are all the signals there are and none has fired.
    #[inline]
    pub fn is_quiet(&mut self, signals: Signals<S>) -> bool {
        signals.complete && !self.update(signals.stamps)
    }

    /// Takes a snapshot for `retrigger`, and says whether a signal has fired.
    #[inline]
    pub fn is_renewed(&mut self, signals: Signals<S>) -> bool {
        let before = self.clone();
        self.update(signals.stamps) && before.means_a_signal(&signals.stamps)
    }

    /// Adds when its observer next has to look.
    #[inline]
    pub fn wake(&self, signals: Signals<S>, schedule: &mut Schedule) {
        if signals.complete {
            schedule.signalled |= self.differs(&signals.stamps);
            schedule.watching |= signals.silent;
        } else {
            poll(schedule);
        }
    }
}
