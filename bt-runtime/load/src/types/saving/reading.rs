//! Reads values by their types.

use super::detached::Detached;
use super::{Codec, Types};
use crate::machine::store::Items;
use crate::types::probes::Has;
use crate::types::slot::{Stored, held, known};
use crate::types::{Parts, Scalar, Shape, Ty};
use bt_core::machine::corrupt;
use bt_save::__private::{Listed, SaveSlot, range_of};
use bt_save::format::{RangeRecord, Read};
use erased_serde::Deserializer as Erased;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};
use std::any::Any;
use std::fmt;

impl<T: Any + Send + Sync + serde::Serialize + Deserialize<'static>> Has<T> {
    pub const CODEC: Option<Codec> = Some(Codec {
        write: |value| known::<T>(value),
        read: |deserializer| Ok(Box::new(Some(T::deserialize(deserializer)?))),
    });
}

impl<T: Any + Send + Sync + SaveSlot + Deserialize<'static>> Has<T> {
    /// For a leaf's memory, which is an option that is saved by being there or not.
    pub const SLOT_CODEC: Option<Codec> = Some(Codec {
        write: |slot| known::<T>(slot).contents().unwrap_or_else(|| corrupt()),
        read: |deserializer| Ok(Box::new(Some(T::deserialize(Filled(deserializer))?))),
    });
}

/// Gives `Some` of what it reads.
struct Filled<D>(D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Filled<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_some(self.0)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// Lends a deserializer as one that a [`Codec`] takes.
pub fn read_erased<T>(
    deserializer: &mut dyn Erased<'_>,
    read: impl FnOnce(&mut dyn Erased<'static>) -> Read<T>,
) -> Read<T> {
    read(&mut <dyn Erased<'static>>::erase(Detached::new(deserializer)))
}

/// Reads a value of any type that a file can have.
#[derive(Clone, Copy)]
pub struct Seed<'a> {
    pub types: &'a Types,
    pub ty: Ty,
}

impl DeserializeSeed<'static> for Seed<'_> {
    type Value = Stored;

    fn deserialize<D: Deserializer<'static>>(self, deserializer: D) -> Result<Stored, D::Error> {
        let Self { types, ty } = self;
        if types[ty].id.is_some() {
            let codec = types.codec(ty).map_err(D::Error::custom)?;
            return (codec.read)(&mut <dyn Erased<'static>>::erase(deserializer)).map_err(D::Error::custom);
        }
        let parts = match types[ty].shape {
            Shape::Option(_) => deserializer.deserialize_option(self),
            _ => deserializer.deserialize_tuple(types.parts(ty, 0).count(), self),
        };
        Ok(Box::new(Some(parts?)))
    }
}

impl Seed<'_> {
    /// The parts of an option's variant, or of a tuple or an array. `None` if it is of the other sort.
    fn parts(self, is_option: bool, variant: usize) -> Option<impl Iterator<Item = Self>> {
        let fits = matches!(self.types[self.ty].shape, Shape::Option(_)) == is_option;
        fits.then(|| self.types.parts(self.ty, variant).map(move |ty| Self { ty, ..self }))
    }

    fn mismatch<E: Error>(self) -> E {
        E::custom(format_args!("it is not a `{}`", self.types[self.ty].name))
    }

    /// Items of this type. Format 1 lists those of a range too.
    pub fn items(self, is_range: bool, is_listed: bool, deserializer: &mut dyn Erased<'static>) -> Read<Items> {
        let Some(ends) = self.ty.primitive().filter(|_| is_range) else {
            return Ok(Items::List(Listed(self).deserialize(deserializer)?.into_iter().rev().collect()));
        };
        let number = |end: Stored| if let Scalar::Integer(end) = ends.read(held(&*end)) { end } else { corrupt() };
        let range = match () {
            () if is_listed => range_of(Listed(self).deserialize(deserializer)?.into_iter().map(number).collect())?,
            () if ends.is_signed() => RangeRecord::<i64>::deserialize(deserializer)?.restored(i128::from),
            () => RangeRecord::<u64>::deserialize(deserializer)?.restored(i128::from),
        };
        let fits = match RangeRecord::of(&range, |end| ends.range().contains(end)) {
            RangeRecord::Empty => true,
            RangeRecord::Exclusive(start, end) | RangeRecord::Inclusive(start, end) => start && end,
        };
        if fits { Ok(Items::Range(ends, range)) } else { Err(self.mismatch()) }
    }
}

impl Visitor<'static> for Seed<'_> {
    type Value = Parts;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}`", self.types[self.ty].name)
    }

    fn visit_none<E: Error>(self) -> Result<Parts, E> {
        self.parts(true, 0).map(|_| Parts { variant: 0, values: Vec::new() }).ok_or_else(|| self.mismatch())
    }

    fn visit_unit<E: Error>(self) -> Result<Parts, E> {
        self.visit_none()
    }

    fn visit_some<D: Deserializer<'static>>(self, deserializer: D) -> Result<Parts, D::Error> {
        let inner = self.parts(true, 1).and_then(|mut parts| parts.next()).ok_or_else(|| self.mismatch())?;
        Ok(Parts { variant: 1, values: vec![inner.deserialize(deserializer)?] })
    }

    fn visit_seq<A: SeqAccess<'static>>(self, mut items: A) -> Result<Parts, A::Error> {
        let part = |(index, part)| items.next_element_seed(part)?.ok_or_else(|| Error::invalid_length(index, &self));
        let parts = self.parts(false, 0).ok_or_else(|| self.mismatch())?;
        Ok(Parts { variant: 0, values: parts.enumerate().map(part).collect::<Result<_, _>>()? })
    }
}
