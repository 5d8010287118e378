//! A checksum of values as serde sees them, so that it is the same in every format.
//!
//! It is a sum with a term for each scalar, hashed with the place where it was found. A sum does not
//! mind the order of a hash set, and leaving out zeros lets users add a field that defaults to one.

use super::hash::Hash;
use super::values::UNCHECKED;
use serde::Serialize;
use serde::de::value::Error;
use serde::ser::{self, Serializer};

/// By how many units in the last place a text format may misread an `f64`.
const FLOAT_DRIFT: u64 = 8;

#[derive(Clone, Copy, Default)]
pub struct Checksum {
    pub sum: u64,
    /// How far the sum may move if each float drifts.
    pub slack: u64,
    /// Saw something that JSON does not give back: a float that is not finite, or a `Some` of nothing.
    fragile: bool,
    /// Saw something that only a format with field names can hold.
    needs_names: bool,
}

impl Checksum {
    /// Adds a value, and says whether it is safer packed as postcard. If it is a list,
    /// `ordered` makes the order of its items count.
    pub fn add(&mut self, place: Hash, value: &(impl Serialize + ?Sized), ordered: bool) -> Result<bool, Error> {
        (self.fragile, self.needs_names) = (false, false);
        self.mark(place);
        value.serialize(At { ordered, ..At::new(self, place) })?;
        Ok(self.fragile && !self.needs_names)
    }

    pub fn mark(&mut self, Hash(term): Hash) {
        self.sum = self.sum.wrapping_add(term);
    }
}

/// Adds the value that is at one place.
struct At<'a> {
    total: &'a mut Checksum,
    place: Hash,
    in_some: bool,
    ordered: bool,
    /// The position of the next item, or the sum of the last key.
    next: u64,
}

impl<'a> At<'a> {
    fn new(total: &'a mut Checksum, place: Hash) -> Self {
        Self { total, place, in_some: false, ordered: false, next: 0 }
    }

    fn scalar(self, bits: u128) -> Result<(), Error> {
        if bits != 0 {
            self.total.mark(self.place.word(bits as u64).word((bits >> 64) as u64));
        }
        Ok(())
    }

    fn nothing(self) -> Result<(), Error> {
        self.total.fragile |= self.in_some;
        Ok(())
    }

    fn variant(self, name: &str) -> Self {
        let place = self.place.text(name);
        self.total.mark(place);
        Self::new(self.total, place)
    }

    fn part(&mut self, place: Hash, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        value.serialize(At::new(self.total, place))
    }

    fn next_place(&mut self) -> Hash {
        self.next += 1;
        self.place.word(self.next - 1)
    }
}

macro_rules! scalars {
    ($($method:ident $ty:ty),*) => {$(
        fn $method(self, value: $ty) -> Result<(), Error> {
            self.scalar(value as u128)
        }
    )*};
}

impl Serializer for At<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128);
    scalars!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128);
    scalars!(serialize_bool bool, serialize_char char);

    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        if value.is_finite() && value != 0.0 {
            self.scalar(value.to_bits().into())
        } else {
            self.serialize_f64(value.into())
        }
    }

    /// The term is linear in the bits, so a small drift moves the sum only a little.
    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        self.total.fragile |= !value.is_finite();
        if value.is_nan() {
            self.total.mark(self.place.text("NaN"));
        } else if value != 0.0 {
            let weight = self.place.0 & 0xFF | 1;
            self.total.mark(Hash(self.place.0.wrapping_add(value.to_bits().wrapping_mul(weight))));
            self.total.slack += FLOAT_DRIFT * weight;
        }
        Ok(())
    }

    fn serialize_str(self, text: &str) -> Result<(), Error> {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Error> {
        if !bytes.is_empty() {
            self.total.mark(self.place.text(bytes));
        }
        Ok(())
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.nothing()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(Self { in_some: true, ..self.variant("Some") })
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.nothing()
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Error> {
        self.nothing()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<(), Error> {
        self.variant(variant).nothing()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result<(), Error> {
        let before = *self.total;
        value.serialize(At { total: &mut *self.total, ..self })?;
        if name == UNCHECKED {
            (self.total.sum, self.total.slack) = (before.sum, before.slack);
        }
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.variant(variant))
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self, Error> {
        self.total.needs_names |= length.is_none();
        Ok(self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Self, Error> {
        Ok(self.variant(variant))
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self, Error> {
        self.serialize_seq(length)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Self, Error> {
        Ok(self.variant(variant))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! compounds {
    ($($compound:ident { $($methods:tt)* })*) => {$(
        impl ser::$compound for At<'_> {
            type Ok = ();
            type Error = Error;

            compounds!(@ $($methods)*);

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
    (@ by_position $method:ident) => {
        fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
            let place = self.next_place();
            self.part(place, value)
        }
    };
    (@ by_name) => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
            self.part(self.place.text(name), value)
        }

        fn skip_field(&mut self, _: &'static str) -> Result<(), Error> {
            self.total.needs_names = true;
            Ok(())
        }
    };
}

compounds! {
    SerializeTuple { by_position serialize_element }
    SerializeTupleStruct { by_position serialize_field }
    SerializeTupleVariant { by_position serialize_field }
    SerializeStruct { by_name }
    SerializeStructVariant { by_name }
}

impl ser::SerializeSeq for At<'_> {
    type Ok = ();
    type Error = Error;

    /// Serde does not tell a list from a hash set, so all items share one place.
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let place = if self.ordered { self.next_place() } else { self.place.word(0) };
        self.total.mark(place);
        self.part(place, value)
    }

    fn end(self) -> Result<(), Error> {
        Ok(())
    }
}

impl ser::SerializeMap for At<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let mut alone = Checksum::default();
        key.serialize(At::new(&mut alone, self.place))?;
        self.next = alone.sum;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let place = self.place.word(self.next);
        self.total.mark(place);
        self.part(place, value)
    }

    fn end(self) -> Result<(), Error> {
        Ok(())
    }
}
