//! The fields of a tree's state: what they start as, and those that only some trees have.

use super::{Tally, corrupt};
use crate::Time;

/// What a field holds in a new tree. Unlike `Default`, it runs none of the user's code.
pub trait Blank: Sized {
    const BLANK: Self;

    /// Spares a call that would drop nothing.
    #[inline(always)]
    fn is_known_blank(&self) -> bool {
        false
    }
}

impl<T> Blank for Option<T> {
    const BLANK: Self = None;

    #[inline(always)]
    fn is_known_blank(&self) -> bool {
        core::mem::needs_drop::<T>() && self.is_none()
    }
}

macro_rules! blanks {
    ($($ty:ty = $blank:expr;)*) => { $(impl Blank for $ty { const BLANK: Self = $blank; })* };
}

blanks! {
    () = ();
    u16 = 0;
    u64 = 0;
    Time = Time::ZERO;
    Tally = Tally { succeeded: 0, failed: 0 };
    Absent = Absent;
}

/// A `T` if the constant is true. Otherwise it takes no space, and does not raise the alignment either.
pub type Optional<const IS_PRESENT: bool, T> = <Condition<IS_PRESENT> as Select>::Field<T>;

pub struct Condition<const HOLDS: bool>;

pub trait Select {
    type Field<T>: Maybe<T>;
}

impl Select for Condition<true> {
    type Field<T> = Present<T>;
}

impl Select for Condition<false> {
    type Field<T> = Absent;
}

#[derive(Clone, Debug, Default)]
pub struct Present<T>(T);

#[derive(Clone, Debug, Default)]
pub struct Absent;

impl<T: Blank> Blank for Present<T> {
    const BLANK: Self = Self(T::BLANK);

    #[inline(always)]
    fn is_known_blank(&self) -> bool {
        self.0.is_known_blank()
    }
}

/// A field that may be [`Absent`].
pub trait Maybe<T> {
    fn get(&self) -> Option<&T>;
    fn get_mut(&mut self) -> Option<&mut T>;
}

impl<T> Maybe<T> for Absent {
    #[inline(always)]
    fn get(&self) -> Option<&T> {
        None
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut T> {
        None
    }
}

impl<T> Maybe<T> for Present<T> {
    #[inline(always)]
    fn get(&self) -> Option<&T> {
        Some(&self.0)
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut T> {
        Some(&mut self.0)
    }
}

/// A slot that every such node has.
impl<T> Maybe<Self> for Option<T> {
    #[inline(always)]
    fn get(&self) -> Option<&Self> {
        Some(self)
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

#[inline]
pub fn put<T>(field: &mut impl Maybe<T>, value: T) {
    if let Some(field) = field.get_mut() {
        *field = value;
    }
}

/// Whichever of two fields is present.
#[inline]
pub fn either<'a, T>(first: &'a impl Maybe<T>, second: &'a impl Maybe<T>) -> &'a T {
    first.get().or(second.get()).unwrap_or_else(|| corrupt())
}

#[inline]
pub fn either_mut<'a, T>(first: &'a mut impl Maybe<T>, second: &'a mut impl Maybe<T>) -> &'a mut T {
    first.get_mut().or(second.get_mut()).unwrap_or_else(|| corrupt())
}

/// `mem::replace`, for a counter.
#[inline(always)]
pub fn exchange<T>(place: &mut T, mut value: T) -> T {
    // `replace` copies an enum from the byte after its tag, and the next load stalls on those unaligned stores.
    // `swap` copies words, but all of them.
    if const { size_of::<T>() > 256 } {
        return core::mem::replace(place, value);
    }
    core::mem::swap(place, &mut value);
    value
}

/// Overwrites a place whose value needs no drop, such as an idle counter. That spares the test.
#[inline(always)]
pub fn put_back<T>(place: &mut T, value: T) {
    core::mem::forget(exchange(place, value));
}
