//! A user's value as bytes that describe themselves.
//!
//! A loader has to pass over the values of nodes that are gone, and a format such as postcard cannot without their
//! types. The self-describing formats at hand all read `Some(())` or `Some(None)` back as `None`.

use alloc::vec::Vec;
use serde::Serialize;
use serde::de::value::Error;
use serde::ser::{self, Error as _, Serializer};

/// The first byte of each value. These are part of the format.
pub mod tag {
    pub const END: u8 = 0;
    pub const UNIT: u8 = 1;
    pub const NONE: u8 = 2;
    pub const SOME: u8 = 3;
    pub const FALSE: u8 = 4;
    pub const TRUE: u8 = 5;
    pub const UNSIGNED: u8 = 6;
    pub const NEGATIVE: u8 = 7;
    pub const F32: u8 = 8;
    pub const F64: u8 = 9;
    pub const STRING: u8 = 10;
    pub const BYTES: u8 = 11;
    pub const SEQUENCE: u8 = 12;
    pub const MAP: u8 = 13;
}

/// Bounds the stack that a load needs.
pub const MAX_DEPTH: usize = 256;
/// Readers of text have limits of their own, such as 128, and the save is inside the user's document.
const MAX_TEXT_DEPTH: usize = 32;

#[derive(Default)]
pub struct Packer {
    pub bytes: Vec<u8>,
    /// Whether it has seen something that a text format may not give back.
    pub is_fragile: bool,
    depth: usize,
    is_in_some: bool,
}

pub fn pack(value: &(impl Serialize + ?Sized)) -> Result<Packer, Error> {
    let mut packer = Packer::default();
    value.serialize(&mut packer)?;
    Ok(packer)
}

impl Packer {
    fn tag(&mut self, tag: u8) {
        self.is_fragile |= self.is_in_some && matches!(tag, tag::UNIT | tag::NONE);
        self.is_in_some = tag == tag::SOME;
        self.bytes.push(tag);
    }

    fn number(&mut self, tag: u8, mut number: u128) {
        self.tag(tag);
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn float(&mut self, tag: u8, bytes: &[u8], is_finite: bool) {
        self.tag(tag);
        self.is_fragile |= !is_finite;
        self.bytes.extend(bytes);
    }

    fn open(&mut self, tag: u8) -> Result<(), Error> {
        self.tag(tag);
        self.depth += 1;
        self.is_fragile |= self.depth > MAX_TEXT_DEPTH;
        if self.depth > MAX_DEPTH {
            Err(Error::custom(format_args!("it is nested over {MAX_DEPTH} deep")))
        } else {
            Ok(())
        }
    }

    /// A variant with contents is a map of one entry.
    fn compound(&mut self, variant: Option<&str>, tag: u8) -> Result<Compound<'_>, Error> {
        if let Some(variant) = variant {
            self.open(tag::MAP)?;
            variant.serialize(&mut *self)?;
        }
        self.open(tag)?;
        Ok(Compound { packer: self, levels: 1 + usize::from(variant.is_some()) })
    }
}

macro_rules! forward {
    ($($method:ident($($ty:ty),*) -> $returns:ty = |$this:ident $(, $name:pat_param)*| $body:expr;)*) => {
        $(fn $method(self, $($name: $ty),*) -> Result<$returns, Error> { let $this = self; $body })*
    };
}

type Name = &'static str;

impl<'a> Serializer for &'a mut Packer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    forward! {
        serialize_i8(i8) -> () = |this, value| this.serialize_i128(value.into());
        serialize_i16(i16) -> () = |this, value| this.serialize_i128(value.into());
        serialize_i32(i32) -> () = |this, value| this.serialize_i128(value.into());
        serialize_i64(i64) -> () = |this, value| this.serialize_i128(value.into());
        serialize_u8(u8) -> () = |this, value| this.serialize_u128(value.into());
        serialize_u16(u16) -> () = |this, value| this.serialize_u128(value.into());
        serialize_u32(u32) -> () = |this, value| this.serialize_u128(value.into());
        serialize_u64(u64) -> () = |this, value| this.serialize_u128(value.into());
        serialize_char(char) -> () = |this, value| this.serialize_str(value.encode_utf8(&mut [0; 4]));
        serialize_unit_struct(Name) -> () = |this, _| this.serialize_unit();
        serialize_unit_variant(Name, u32, Name) -> () = |this, _, _, variant| this.serialize_str(variant);
        serialize_seq(Option<usize>) -> Compound<'a> = |this, _| this.compound(None, tag::SEQUENCE);
        serialize_tuple(usize) -> Compound<'a> = |this, _| this.compound(None, tag::SEQUENCE);
        serialize_tuple_struct(Name, usize) -> Compound<'a> = |this, _, _| this.compound(None, tag::SEQUENCE);
        serialize_map(Option<usize>) -> Compound<'a> = |this, _| this.compound(None, tag::MAP);
        serialize_struct(Name, usize) -> Compound<'a> = |this, _, _| this.compound(None, tag::MAP);
        serialize_tuple_variant(Name, u32, Name, usize) -> Compound<'a> =
            |this, _, _, variant, _| this.compound(Some(variant), tag::SEQUENCE);
        serialize_struct_variant(Name, u32, Name, usize) -> Compound<'a> =
            |this, _, _, variant, _| this.compound(Some(variant), tag::MAP);
    }

    fn serialize_bool(self, value: bool) -> Result<(), Error> {
        self.tag(if value { tag::TRUE } else { tag::FALSE });
        Ok(())
    }

    fn serialize_i128(self, value: i128) -> Result<(), Error> {
        let (tag, bits) = if value < 0 { (tag::NEGATIVE, !value) } else { (tag::UNSIGNED, value) };
        self.number(tag, bits.cast_unsigned());
        Ok(())
    }

    fn serialize_u128(self, value: u128) -> Result<(), Error> {
        self.number(tag::UNSIGNED, value);
        Ok(())
    }

    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        self.float(tag::F32, &value.to_le_bytes(), value.is_finite());
        Ok(())
    }

    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        self.float(tag::F64, &value.to_le_bytes(), value.is_finite());
        Ok(())
    }

    fn serialize_str(self, value: &str) -> Result<(), Error> {
        self.number(tag::STRING, value.len() as u128);
        self.bytes.extend(value.as_bytes());
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Error> {
        self.number(tag::BYTES, value.len() as u128);
        self.bytes.extend(value);
        Ok(())
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.tag(tag::UNIT);
        Ok(())
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.tag(tag::NONE);
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        self.open(tag::SOME)?;
        value.serialize(&mut *self)?;
        self.depth -= 1;
        Ok(())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<(), Error> {
        let mut map = self.compound(None, tag::MAP)?;
        ser::SerializeStruct::serialize_field(&mut map, variant, value)?;
        map.close()
    }
}

pub struct Compound<'a> {
    packer: &'a mut Packer,
    levels: usize,
}

impl Compound<'_> {
    #[allow(clippy::unnecessary_wraps, reason = "it ends serde's methods")]
    fn close(self) -> Result<(), Error> {
        (0..self.levels).for_each(|_| self.packer.tag(tag::END));
        self.packer.depth -= self.levels;
        Ok(())
    }
}

macro_rules! compounds {
    ($($name:ident: $($method:ident($($key:ident)?)),*;)*) => {$(
        impl ser::$name for Compound<'_> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), Error> {
                $($key.serialize(&mut *self.packer)?;)?
                value.serialize(&mut *self.packer)
            })*

            fn end(self) -> Result<(), Error> {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(key);
    SerializeStructVariant: serialize_field(key);
}
