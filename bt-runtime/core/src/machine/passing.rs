//! How `&binding` and `&mut binding` reach an action. Those that end up in a future are in `loans`.

use super::{Leaf, present};
use core::marker::PhantomData;

/// Passes one argument to the leaf `L`: as a plain reference, or as a loan if a future will keep it.
pub struct Passing<const IS_LENT: bool, L, const ARGUMENT: usize>(PhantomData<L>);

/// Whether a leaf keeps this argument, a reference, in its future.
#[must_use]
pub const fn is_lent<L: Leaf>(argument: usize) -> bool {
    let mut lent = L::LENT;
    while let [first, rest @ ..] = lent {
        if *first == argument {
            return true;
        }
        lent = rest;
    }
    false
}

impl<L, const ARGUMENT: usize> Passing<false, L, ARGUMENT> {
    #[inline(always)]
    pub fn share<T, WayBack>(_: &mut Option<T>, _: &mut WayBack) {}

    #[inline(always)]
    pub fn take_back<T, WayBack>(_: &mut Option<T>, _: &mut WayBack) {}

    #[inline(always)]
    pub fn shared<'a, T, Part: ?Sized>(
        slot: &'a Option<T>,
        way_back: &'a impl Sharing<T>,
        name: Option<&str>,
        part: impl FnOnce(&'a T) -> &'a Part,
    ) -> &'a Part {
        part(present(stored_or_shared(slot, way_back), name))
    }

    #[inline(always)]
    pub fn exclusive<'a, T, WayBack, Part: ?Sized>(
        slot: &'a mut Option<T>,
        _: &mut WayBack,
        name: Option<&str>,
        part: impl FnOnce(&'a mut T) -> &'a mut Part,
    ) -> &'a mut Part {
        part(present(slot.as_mut(), name))
    }

    /// A variable with no `&` before it.
    #[inline(always)]
    pub fn bare<T, Part>(_: &Option<T>, _: impl FnOnce(&T) -> &Part) {}

    /// A reference to the context.
    #[inline(always)]
    pub fn unlendable<Reference>(reference: Reference) -> Reference {
        reference
    }
}

/// The field beside a slot whose value futures may share.
pub trait Sharing<T> {
    fn value(&self) -> Option<&T>;
}

impl<T> Sharing<T> for super::Absent {
    #[inline(always)]
    fn value(&self) -> Option<&T> {
        None
    }
}

/// If both have a value, the binding was made afresh while a future has the old one.
#[inline(always)]
pub fn stored_or_shared<'a, T>(slot: &'a Option<T>, way_back: &'a impl Sharing<T>) -> Option<&'a T> {
    slot.as_ref().or(way_back.value())
}

/// Calls code that may drop a future. If that has loans, a panic waits until they are taken back.
#[inline(always)]
pub fn lending<L: Leaf, T>(code: impl FnOnce() -> T) -> Result<T, super::Panic> {
    if const { L::LENT.is_empty() } { Ok(code()) } else { super::catch(code) }
}
