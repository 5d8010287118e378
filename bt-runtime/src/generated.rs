//! What generated code calls. Not public API. Only this crate knows which features are on.
#![allow(missing_docs, reason = "hidden from users")]

pub use crate::{__if_serde as if_serde, __opaque as opaque, __save_opaque as save_opaque};
pub use bt_core::machine::*;
#[cfg(feature = "load")]
pub use bt_load::__private as load;
#[cfg(feature = "serde")]
pub use bt_save::__private as save;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use bt_script::{AnyScriptNode, ScriptNodeFor};

/// Asks whether a context has scripts, as [`Is`] asks about other traits.
pub struct Has<Cx: ?Sized>(PhantomData<Cx>);

impl<Cx: ?Sized> Otherwise for Has<Cx> {}

#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
impl<Cx: crate::ScriptContext> Has<Cx> {
    pub const SCRIPTS: bool = true;
}

/// Wraps the `#[state]` or `#[memory]` of a `pub` leaf, whose type may be private to its module.
///
/// The `for<'a>` keeps a bound that does not hold from being an error: the impl just does not apply.
#[doc(hidden)]
#[macro_export]
macro_rules! __opaque {
    ($name:ident, $held:ty) => {
        #[derive($crate::__private::Default)]
        pub struct $name($held);

        $crate::__private::save_opaque!($name, $held);

        impl $crate::__private::Blank for $name
        where
            for<'a> $held: $crate::__private::Blank,
        {
            const BLANK: Self = Self(<$held as $crate::__private::Blank>::BLANK);
        }

        #[automatically_derived]
        impl $crate::__private::Clone for $name
        where
            for<'a> $held: $crate::__private::Clone,
        {
            fn clone(&self) -> Self {
                Self($crate::__private::Clone::clone(&self.0))
            }
        }

        impl $crate::__private::Copy for $name where for<'a> $held: $crate::__private::Copy {}

        impl $crate::__private::fmt::Debug for $name
        where
            for<'a> $held: $crate::__private::fmt::Debug,
        {
            fn fmt(&self, __f: &mut $crate::__private::fmt::Formatter<'_>) -> $crate::__private::fmt::Result {
                $crate::__private::fmt::Debug::fmt(&self.0, __f)
            }
        }
    };
}

/// Expands to its first block with the feature, and to its second without.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ({ $($with:tt)* } $($without:tt)*) => { $($with)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($with:tt $({ $($without:tt)* })?) => { $($($without)*)? };
}

/// Lets a wrapper that `opaque!` has defined be saved as what it holds.
///
/// The bounds for loading name `'de`. Otherwise one that fails only by a lifetime, as for a `&'static str`,
/// would be an error even if no tree is loaded.
#[doc(hidden)]
#[macro_export]
macro_rules! __save_opaque {
    ($name:ident, $held:ty) => {
        $crate::__private::if_serde! {{
            const _: () = {
                use $crate::__private::{self as __rt, save as __save};

                impl __save::Serialize for $name where for<'a> $held: __save::Savable {
                    fn serialize<__S: __save::Serializer>(&self, __serializer: __S) -> __rt::Result<__S::Ok, __S::Error> {
                        __save::Serialize::serialize(&self.0, __serializer)
                    }
                }

                impl<'de> __save::Deserialize<'de> for $name where $held: __save::Deserialize<'de> {
                    fn deserialize<__D: __save::Deserializer<'de>>(__deserializer: __D) -> __rt::Result<Self, __D::Error> {
                        <$held as __save::Deserialize<'de>>::deserialize(__deserializer).map(Self)
                    }
                }

                impl __save::SaveSlot for $name where for<'a> $held: __save::SaveSlot {
                    fn contents(&self) -> __rt::Option<&dyn __save::Erased> {
                        __save::SaveSlot::contents(&self.0)
                    }
                }

                impl<'de> __save::LoadSlot<'de> for $name where $held: __save::LoadSlot<'de> {
                    fn filled(__source: __save::Source<'_, 'de>) -> __save::Read<Self> {
                        __source.slot().map(Self)
                    }
                }
            };
        }}
    };
}
