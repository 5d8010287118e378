//! Reading sequences, maps and enums whose parts have types that only the tree knows.

use core::fmt;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

/// Reads each part by its key: an index, the key of a map, or the name of a variant.
pub trait Parts<Key> {
    fn part<'de, D: Deserializer<'de>>(&mut self, key: Key, deserializer: D) -> Result<(), D::Error>;
}

/// One part.
pub struct Part<'a, P, Key>(pub &'a mut P, pub Key);

impl<'de, P: Parts<Key>, Key> DeserializeSeed<'de> for Part<'_, P, Key> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.0.part(self.1, deserializer)
    }
}

pub fn sequence<'de, D: Deserializer<'de>>(deserializer: D, parts: &mut impl Parts<usize>) -> Result<(), D::Error> {
    deserializer.deserialize_seq(Items(parts, None))
}

pub fn tuple<'de, D: Deserializer<'de>>(
    deserializer: D,
    length: usize,
    parts: &mut impl Parts<usize>,
) -> Result<(), D::Error> {
    deserializer.deserialize_tuple(length, Items(parts, Some(length)))
}

pub fn map<'de, D: Deserializer<'de>, Key: DeserializeOwned>(
    deserializer: D,
    parts: &mut impl Parts<Key>,
) -> Result<(), D::Error> {
    deserializer.deserialize_map(Keyed(parts, core::marker::PhantomData))
}

/// Of an enum whose variants each hold one value.
pub fn variant<'de, D: Deserializer<'de>, Key: DeserializeOwned>(
    deserializer: D,
    (name, variants): (&'static str, &'static [&'static str]),
    parts: &mut impl Parts<Key>,
) -> Result<(), D::Error> {
    deserializer.deserialize_enum(name, variants, Keyed(parts, core::marker::PhantomData))
}

struct Items<'a, P>(&'a mut P, Option<usize>);

impl<'de, P: Parts<usize>> Visitor<'de> for Items<'_, P> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.map_or(Ok(()), |length| write!(f, "{length} items in "))?;
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut index = 0;
        while Some(index) != self.1 && items.next_element_seed(Part(self.0, index))?.is_some() {
            index += 1;
        }
        if self.1.is_none_or(|length| length == index) { Ok(()) } else { Err(Error::invalid_length(index, &self)) }
    }
}

struct Keyed<'a, P, Key>(&'a mut P, core::marker::PhantomData<Key>);

impl<'de, P: Parts<Key>, Key: DeserializeOwned> Visitor<'de> for Keyed<'_, P, Key> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key()? {
            entries.next_value_seed(Part(self.0, key))?;
        }
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<(), A::Error> {
        let (key, contents) = data.variant()?;
        contents.newtype_variant_seed(Part(self.0, key))
    }
}
