//! Generated code that exists only with the feature `serde`. Only this crate knows whether that is on.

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
