//! Warns of a field that an `observe` list leaves out. A macro cannot warn, but it can call what is deprecated.

use crate::Key;

/// The sources of a list, as `(&first, (&second, ()))`.
pub struct Observed<Sources>(pub Sources);

/// A key stands for its own value only, while a `Signal` or a source of the user's may stand for anything.
pub trait OnlyKeys {}

impl OnlyKeys for () {}
impl<T, Rest: OnlyKeys> OnlyKeys for (&Key<T>, Rest) {}
#[cfg(feature = "std")]
impl<T, Rest: OnlyKeys> OnlyKeys for (&crate::SharedKey<T>, Rest) {}

impl<Sources: OnlyKeys> Observed<Sources> {
    #[deprecated = "`observe` leaves this field out, so a change to it goes unnoticed: make it a `Key` and list it. \
                    If it never changes, write `#[allow(deprecated)]`"]
    pub fn unobserved_field(self) {}
}

pub trait MayCoverAnything: Sized {
    fn unobserved_field(self) {}
}

impl<Sources> MayCoverAnything for Observed<Sources> {}
