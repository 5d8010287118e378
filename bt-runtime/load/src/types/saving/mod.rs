//! Writes and reads values just as serde does for the types that the compiled twin has.

#[cfg(feature = "serde")]
mod detached;
#[cfg(feature = "serde")]
mod reading;

#[cfg(feature = "serde")]
pub use reading::{Seed, read_erased};

use super::slot::{Stored, held, known};
use super::{Parts, Shape, Ty, Types};
use crate::machine::store::Items;
use bt_core::machine::corrupt;
use bt_save::format::{RangeRecord, Read};
use serde::ser::{Error, SerializeTuple};
use serde::{Serialize, Serializer};
use std::any::Any;

/// The serde impls of one type.
#[derive(Clone, Copy)]
pub struct Codec {
    pub write: fn(&dyn Any) -> &dyn erased_serde::Serialize,
    pub read: fn(&mut dyn erased_serde::Deserializer<'static>) -> Read<Stored>,
}

impl Codec {
    /// A reference passes for `Deserialize<'static>`, but no save lends it anything.
    pub fn unless_borrowed(self, type_name: &str) -> Option<Self> {
        (!type_name.contains('&')).then_some(self)
    }
}

/// A value of a Rust type. It is an error to save one that could not be loaded.
pub struct Encoded<'a> {
    pub value: &'a dyn Any,
    pub codec: Option<Codec>,
    pub name: &'a str,
}

/// What is wrong with a type that has no codec.
pub fn lacks_serde(name: &str) -> String {
    format!("{name} must have `Serialize` and `Deserialize`, and own its data")
}

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let codec = self.codec.ok_or_else(|| S::Error::custom(lacks_serde(self.name)))?;
        (codec.write)(self.value).serialize(serializer)
    }
}

impl Types {
    fn codec(&self, ty: Ty) -> Result<Codec, String> {
        let (name, codec) = (&self[ty].name, self[ty].abilities.codec);
        codec.and_then(|codec| codec.unless_borrowed(name)).ok_or_else(|| lacks_serde(&format!("`{name}`")))
    }
}

/// A value of any type that a file can have.
pub struct Typed<'a> {
    pub types: &'a Types,
    pub ty: Ty,
    pub value: &'a dyn Any,
}

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { types, ty, value } = self;
        if types[ty].id.is_some() {
            return (types.codec(ty).map_err(S::Error::custom)?.write)(value).serialize(serializer);
        }
        let Parts { variant, values } = known(value);
        let mut parts =
            values.iter().zip(types.parts(ty, *variant)).map(|(part, ty)| Typed { types, ty, value: held(&**part) });
        if let Shape::Option(_) = types[ty].shape {
            return parts.next().serialize(serializer);
        }
        let mut tuple = serializer.serialize_tuple(values.len())?;
        parts.try_for_each(|part| tuple.serialize_element(&part))?;
        tuple.end()
    }
}

/// What a `for_each` has left.
pub struct Rest<'a> {
    pub types: &'a Types,
    /// That of an item.
    pub ty: Ty,
    pub items: &'a Items,
}

impl Serialize for Rest<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { types, ty, items } = self;
        match items {
            Items::List(list) => {
                serializer.collect_seq(list.iter().rev().map(|item| Typed { types, ty, value: held(&**item) }))
            }
            Items::Range(ends, range) if ends.is_signed() => {
                RangeRecord::of(range, narrowed::<i64>).serialize(serializer)
            }
            Items::Range(_, range) => RangeRecord::of(range, narrowed::<u64>).serialize(serializer),
        }
    }
}

/// Not every format has numbers of 128 bits.
fn narrowed<T: TryFrom<i128>>(end: &i128) -> T {
    T::try_from(*end).unwrap_or_else(|_| corrupt())
}
