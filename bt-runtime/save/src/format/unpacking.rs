//! Reads what `packing` has written.

use super::packing::{MAX_DEPTH, tag};
use serde::de::value::{Error, MapAccessDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};

pub struct Unpacker<'de> {
    rest: &'de [u8],
    depth: usize,
}

fn malformed() -> Error {
    Error::custom("its packed bytes are malformed")
}

impl<'de> Unpacker<'de> {
    pub fn new(bytes: &'de [u8]) -> Self {
        Self { rest: bytes, depth: 0 }
    }

    pub fn finish(self) -> Result<(), Error> {
        if self.rest.is_empty() { Ok(()) } else { Err(malformed()) }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(malformed)?;
        self.rest = rest;
        Ok(*bytes)
    }

    fn number(&mut self) -> Result<u128, Error> {
        let mut number = 0;
        for shift in (0..u128::BITS).step_by(7) {
            let [byte] = self.array()?;
            number |= u128::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(malformed())
    }

    fn bytes(&mut self) -> Result<&'de [u8], Error> {
        let length = self.number()?.try_into().map_err(|_| malformed())?;
        self.rest.split_off(..length).ok_or_else(malformed)
    }

    fn string(&mut self) -> Result<&'de str, Error> {
        core::str::from_utf8(self.bytes()?).map_err(|_| malformed())
    }

    fn is_at(&self, tag: u8) -> bool {
        self.rest.first() == Some(&tag)
    }

    /// Reads what is inside a value with this tag.
    fn inside<T>(&mut self, tag: u8, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH { Err(malformed()) } else { read(self) }?;
        self.depth -= 1;
        if tag == tag::SOME || self.array()? == [tag::END] {
            Ok(value)
        } else {
            Err(Error::custom("it has too many items"))
        }
    }
}

impl<'de> Deserializer<'de> for &mut Unpacker<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let [tag] = self.array()?;
        match tag {
            tag::UNIT => visitor.visit_unit(),
            tag::NONE => visitor.visit_none(),
            tag::FALSE | tag::TRUE => visitor.visit_bool(tag == tag::TRUE),
            tag::UNSIGNED => {
                let number = self.number()?;
                if let Ok(small) = number.try_into() { visitor.visit_u64(small) } else { visitor.visit_u128(number) }
            }
            tag::NEGATIVE => {
                let number = !self.number()?.cast_signed();
                if let Ok(small) = number.try_into() { visitor.visit_i64(small) } else { visitor.visit_i128(number) }
            }
            tag::F32 => visitor.visit_f32(f32::from_le_bytes(self.array()?)),
            tag::F64 => visitor.visit_f64(f64::from_le_bytes(self.array()?)),
            tag::STRING => visitor.visit_borrowed_str(self.string()?),
            tag::BYTES => visitor.visit_borrowed_bytes(self.bytes()?),
            tag::SOME => self.inside(tag, |this| visitor.visit_some(this)),
            tag::SEQUENCE => self.inside(tag, |this| visitor.visit_seq(this)),
            tag::MAP => self.inside(tag, |this| visitor.visit_map(this)),
            _ => Err(malformed()),
        }
    }

    /// A `T` may have become an `Option<T>`.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_at(tag::NONE) || self.is_at(tag::SOME) {
            self.deserialize_any(visitor)
        } else {
            self.inside(tag::SOME, |this| visitor.visit_some(this))
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.array()? {
            [tag::STRING] => visitor.visit_enum(StrDeserializer::new(self.string()?)),
            [tag::MAP] => self.inside(tag::MAP, |this| visitor.visit_enum(MapAccessDeserializer::new(this))),
            _ => Err(Error::custom("it is not an enum")),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de> SeqAccess<'de> for Unpacker<'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        if self.is_at(tag::END) { Ok(None) } else { seed.deserialize(self).map(Some) }
    }
}

impl<'de> MapAccess<'de> for Unpacker<'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(self)
    }
}
