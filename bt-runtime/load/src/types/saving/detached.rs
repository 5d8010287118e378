//! A deserializer that lends nothing, and so may pass for one of `'static` data.
//!
//! A library cannot ask whether a type is `DeserializeOwned`: for a `&'static str` the question itself is a compile
//! error, since only a lifetime is wrong. So it asks for `Deserialize<'static>`, and reads through this.

use serde::de::{DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor};
use std::fmt;
use std::marker::PhantomData;

/// What a format offers for `'de`, offered for `'static`.
pub struct Detached<'de, T>(T, PhantomData<&'de ()>);

/// What takes data for `'static`, as one that takes it for any lifetime. What is borrowed reaches it as transient.
struct Owning<T>(T);

impl<T> Detached<'_, T> {
    pub fn new(inner: T) -> Self {
        Self(inner, PhantomData)
    }
}

type Name = &'static str;
type Names = &'static [Name];

macro_rules! given_a_visitor {
    ($($method:ident($($name:ident: $ty:ty),*))*) => {$(
        fn $method<V: Visitor<'static>>(self, $($name: $ty,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.0.$method($($name,)* Owning(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'static> for Detached<'de, D> {
    type Error = D::Error;

    given_a_visitor! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: Name) deserialize_newtype_struct(name: Name)
        deserialize_tuple(length: usize) deserialize_tuple_struct(name: Name, length: usize)
        deserialize_struct(name: Name, fields: Names) deserialize_enum(name: Name, variants: Names)
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'static> for Detached<'de, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(Owning(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'static> for Detached<'de, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.0.next_key_seed(Owning(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(Owning(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'static> for Detached<'de, A> {
    type Error = A::Error;
    type Variant = Detached<'de, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'static>>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error> {
        self.0.variant_seed(Owning(seed)).map(|(name, variant)| (name, Detached::new(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'static> for Detached<'de, A> {
    type Error = A::Error;

    given_a_visitor!(tuple_variant(length: usize) struct_variant(fields: Names));

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'static>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Owning(seed))
    }
}

impl<'de, S: DeserializeSeed<'static>> DeserializeSeed<'de> for Owning<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Detached::new(deserializer))
    }
}

macro_rules! visits {
    ($($method:ident($($ty:ty as $value:ident)?))*; $($nested:ident: $access:ident)*) => {
        $(fn $method<E: Error>(self $(, $value: $ty)?) -> Result<V::Value, E> {
            self.0.$method($($value)?)
        })*

        $(fn $nested<A: $access<'de>>(self, inside: A) -> Result<V::Value, A::Error> {
            self.0.$nested(Detached::new(inside))
        })*
    };
}

impl<'de, V: Visitor<'static>> Visitor<'de> for Owning<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    visits! {
        visit_none() visit_unit() visit_bool(bool as value) visit_char(char as value)
        visit_i8(i8 as value) visit_i16(i16 as value) visit_i32(i32 as value) visit_i64(i64 as value)
        visit_u8(u8 as value) visit_u16(u16 as value) visit_u32(u32 as value) visit_u64(u64 as value)
        visit_i128(i128 as value) visit_u128(u128 as value) visit_f32(f32 as value) visit_f64(f64 as value)
        visit_str(&str as value) visit_string(String as value)
        visit_bytes(&[u8] as value) visit_byte_buf(Vec<u8> as value);
        visit_some: Deserializer visit_newtype_struct: Deserializer
        visit_seq: SeqAccess visit_map: MapAccess visit_enum: EnumAccess
    }
}
