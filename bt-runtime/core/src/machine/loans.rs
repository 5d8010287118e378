//! Bindings that async actions borrow. The value goes with the future, and comes back when that is dropped.

use super::{Blank, Maybe, Passing, Present, Sharing, corrupt, present};
use core::fmt;
use sync_wrapper::SyncWrapper;
// Without compare-and-swap there is no `Arc`, and an action that borrows has to be `local`.
#[cfg(not(target_has_atomic = "ptr"))]
use {alloc::rc::Rc as Arc, core::cell::RefCell};
#[cfg(target_has_atomic = "ptr")]
use {alloc::sync::Arc, atomic_refcell::AtomicRefCell as RefCell};

/// An async action whose argument at this position refers to a `Part`. It lets `&String` be passed for `&str`.
pub trait Borrows<const ARGUMENT: usize, Part: ?Sized> {}

#[diagnostic::on_unimplemented(
    message = "this async action borrows a `{Part}` here",
    label = "write `&name`, for a binding or a parameter of the tree"
)]
pub trait Lends<Part: ?Sized> {
    fn get(&mut self) -> &Part;
}

#[diagnostic::on_unimplemented(
    message = "this async action changes a `{Part}` here",
    label = "write `&mut name`, for a binding that a `let mut` has made"
)]
pub trait LendsMut<Part: ?Sized> {
    fn get_mut(&mut self) -> &mut Part;
}

#[diagnostic::on_unimplemented(
    message = "an async action outlives the tick, so it cannot borrow from the context",
    label = "bind a clone with `let`, and lend that"
)]
pub trait Lendable {}

#[diagnostic::on_unimplemented(
    message = "this async action borrows its argument, so the variable has to be lent",
    label = "write `&` or `&mut` before it"
)]
pub trait SeenByValue {}

#[diagnostic::do_not_recommend]
impl<T: Copy> SeenByValue for T {}

#[diagnostic::do_not_recommend]
impl<Part: ?Sized> Lends<Part> for &'static Part {
    fn get(&mut self) -> &Part {
        self
    }
}

/// The field beside a slot that is lent as `&`. It has the value for as long as any future does.
#[derive(Clone, Debug)]
pub struct Shared<T>(Option<Arc<T>>);

pub struct Loan<T, Part: ?Sized> {
    value: Arc<T>,
    part: fn(&T) -> &Part,
}

#[diagnostic::do_not_recommend]
impl<T, Part: ?Sized> Lends<Part> for Loan<T, Part> {
    fn get(&mut self) -> &Part {
        (self.part)(&self.value)
    }
}

impl<T> Sharing<T> for Present<Shared<T>> {
    #[inline]
    fn value(&self) -> Option<&T> {
        self.get()?.0.as_deref()
    }
}

/// Where a future leaves the value. The wrapper spares that from being `Sync`, as it need not be for a `&mut`.
type Tray<T> = Arc<RefCell<Option<SyncWrapper<T>>>>;

/// The field beside a slot that is lent as `&mut`.
#[derive(Clone)]
pub struct Exclusive<T>(Option<Tray<T>>);

impl<T> fmt::Debug for Exclusive<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0.is_some(), f)
    }
}

pub struct LoanMut<T, Part: ?Sized> {
    value: Option<T>,
    part: fn(&mut T) -> &mut Part,
    tray: Tray<T>,
}

#[diagnostic::do_not_recommend]
impl<T, Part: ?Sized> LendsMut<Part> for LoanMut<T, Part> {
    fn get_mut(&mut self) -> &mut Part {
        (self.part)(self.value.as_mut().unwrap_or_else(|| corrupt()))
    }
}

#[diagnostic::do_not_recommend]
impl<T, Part: ?Sized> Lends<Part> for LoanMut<T, Part> {
    fn get(&mut self) -> &Part {
        self.get_mut()
    }
}

impl<T, Part: ?Sized> Drop for LoanMut<T, Part> {
    fn drop(&mut self) {
        *self.tray.borrow_mut() = self.value.take().map(SyncWrapper::new);
    }
}

impl<T> Blank for Shared<T> {
    const BLANK: Self = Self(None);
}

impl<T> Blank for Exclusive<T> {
    const BLANK: Self = Self(None);
}

pub trait WayBack<T> {
    /// The value, once no future has it.
    fn returned(&mut self) -> Option<T>;
}

fn if_last<T>(handle: &mut Option<Arc<T>>) -> Option<T> {
    handle.take_if(|handle| Arc::strong_count(handle) == 1).and_then(Arc::into_inner)
}

impl<T> WayBack<T> for Present<Shared<T>> {
    fn returned(&mut self) -> Option<T> {
        if_last(&mut self.get_mut()?.0)
    }
}

impl<T> WayBack<T> for Present<Exclusive<T>> {
    fn returned(&mut self) -> Option<T> {
        if_last(&mut self.get_mut()?.0)?.into_inner().map(SyncWrapper::into_inner)
    }
}

impl<L, const ARGUMENT: usize> Passing<true, L, ARGUMENT> {
    pub fn share<T>(slot: &mut Option<T>, way_back: &mut Present<Shared<T>>) {
        if let Some(value) = slot.take() {
            super::put(way_back, Shared(Some(Arc::new(value))));
        }
    }

    /// A binding that has been made afresh meanwhile keeps its new value.
    #[inline]
    pub fn take_back<T>(slot: &mut Option<T>, way_back: &mut impl WayBack<T>) {
        if let Some(value) = way_back.returned() {
            slot.get_or_insert(value);
        }
    }

    pub fn shared<T, Part: ?Sized>(
        _: &Option<T>,
        way_back: &Present<Shared<T>>,
        name: Option<&str>,
        part: fn(&T) -> &Part,
    ) -> Loan<T, Part>
    where
        L: Borrows<ARGUMENT, Part>,
    {
        Loan { value: Arc::clone(present(way_back.get().and_then(|shared| shared.0.as_ref()), name)), part }
    }

    pub fn exclusive<T, Part: ?Sized>(
        slot: &mut Option<T>,
        way_back: &mut Present<Exclusive<T>>,
        name: Option<&str>,
        part: fn(&mut T) -> &mut Part,
    ) -> LoanMut<T, Part>
    where
        L: Borrows<ARGUMENT, Part>,
    {
        let (value, tray) = (present(slot.take(), name), Tray::default());
        super::put(way_back, Exclusive(Some(Arc::clone(&tray))));
        LoanMut { value: Some(value), part, tray }
    }

    /// A variable that is `Copy` may be a `&'static`.
    pub fn bare<T, Part: SeenByValue>(_: &Option<T>, _: impl FnOnce(&T) -> &Part) {}

    /// No call compiles. The result fits any reference, so that there is no second error.
    pub fn unlendable<Part: ?Sized>(_: impl Lendable) -> LoanMut<(), Part>
    where
        L: Borrows<ARGUMENT, Part>,
    {
        corrupt()
    }
}
