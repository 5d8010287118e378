//! How [`Key::set`](super::Key::set) compares values. `How` is inferred; it keeps the impls from overlapping.

#[diagnostic::on_unimplemented(
    message = "`set` cannot tell whether a `{Self}` has changed",
    note = "derive `PartialEq` for it, or write `*key = value`, which always signals"
)]
pub trait Same<How> {
    fn is_same(&self, other: &Self) -> bool;
}

pub struct ByValue;

#[diagnostic::do_not_recommend]
impl<T: PartialEq> Same<ByValue> for T {
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        self == other
    }
}

#[cfg(feature = "alloc")]
mod weak {
    use super::Same;

    pub struct ByAddress;

    macro_rules! by_address {
        ($weak:ty) => {
            #[diagnostic::do_not_recommend]
            impl<T: ?Sized> Same<ByAddress> for $weak {
                fn is_same(&self, other: &Self) -> bool {
                    self.ptr_eq(other)
                }
            }

            #[diagnostic::do_not_recommend]
            impl<T: ?Sized> Same<ByAddress> for Option<$weak> {
                fn is_same(&self, other: &Self) -> bool {
                    match (self, other) {
                        (Some(ours), Some(theirs)) => ours.ptr_eq(theirs),
                        _ => self.is_none() && other.is_none(),
                    }
                }
            }
        };
    }

    by_address!(alloc::rc::Weak<T>);
    #[cfg(target_has_atomic = "ptr")]
    by_address!(alloc::sync::Weak<T>);
}
