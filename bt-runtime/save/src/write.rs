//! From a snapshot to serde.

use super::checksum::Checksum;
use super::hash::{Hash, Hex};
use super::identity::Identity;
use super::protocol::{Save, Saved};
use super::records::Facet;
use super::snapshot::{Entry, Snapshot};
use super::{FORMAT_VERSION, SaveError, SaveErrorKind};
use alloc::collections::BTreeMap;
use alloc::string::ToString;
use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};

/// The names are such that a format which sorts them still has the version and the identity before the state.
#[derive(Serialize)]
#[serde(rename = "Save")]
pub struct Document<'a> {
    format_version: u32,
    identity: Identity,
    generator: Option<Hex>,
    state: Snapshot<'a>,
    checksum: Option<Hex>,
}

pub fn serialize<S: Serializer>(tree: &impl Saved, serializer: S) -> Result<S::Ok, S::Error> {
    Document::of(tree).map_err(S::Error::custom)?.serialize(serializer)
}

impl<'a> Document<'a> {
    pub fn of<T: Saved>(tree: &'a T) -> Result<Self, SaveError> {
        let plan = T::State::plan();
        let generator = tree.generator_bytes().first().map(|bytes| Hex(u64::from_le_bytes(*bytes)));
        let generator = generator.filter(|&Hex(bits)| bits != 0);
        let (run, kept) = tree.state();
        let mut state = Snapshot::take(Some(run), kept, SaveErrorKind::Unsavable, true)?;
        let checksum = Some(Hex(state.seal(generator)?.sum));
        Ok(Self { format_version: FORMAT_VERSION, identity: Identity::of(plan), generator, state, checksum })
    }
}

impl Snapshot<'_> {
    /// Works out the checksum, and with it which values are fragile and which cannot be saved at all.
    pub(super) fn seal(&mut self, generator: Option<Hex>) -> Result<Checksum, SaveError> {
        let mut checksum = Checksum::default();
        if let Some(Hex(bits)) = generator {
            checksum.mark(Hash::default().text("generator").word(bits));
        }
        self.add_to(&mut checksum, Hash::default())?;
        Ok(checksum)
    }

    fn add_to(&mut self, checksum: &mut Checksum, tree: Hash) -> Result<(), SaveError> {
        for (&node, facets) in &mut self.nodes {
            let owner = tree.text(self.plan.path(node));
            for (facet, entry) in facets {
                let (place, ordered) = (owner.text(facet.to_string()), matches!(facet, Facet::Items | Facet::Order));
                match entry {
                    Entry::Subtree(subtree) => subtree.add_to(checksum, place)?,
                    Entry::Value { value, fragile } => {
                        *fragile = checksum.add(place, value, ordered).map_err(|cause| {
                            let predicate = format_args!("has a `{facet}` that cannot be saved: {cause}").to_string();
                            SaveError::new(self.unsavable, self.plan.about(node, predicate))
                        })?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Serialize for Snapshot<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.nodes.iter().map(|(&node, facets)| (self.plan.path(node), Facets(facets))))
    }
}

struct Facets<'a>(&'a BTreeMap<Facet, Entry<'a>>);

impl Serialize for Facets<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut packed = BTreeMap::new();
        for (facet, entry) in self.0 {
            if let Entry::Value { value, fragile: true } = entry {
                packed.insert(facet, postcard::to_allocvec(value).map_err(S::Error::custom)?);
            }
        }
        let mut map = serializer.serialize_map(Some(self.0.len() - packed.len() + usize::from(!packed.is_empty())))?;
        for (facet, entry) in self.0.iter().filter(|(facet, _)| !packed.contains_key(facet)) {
            match entry {
                Entry::Value { value, .. } => map.serialize_entry(facet, value)?,
                Entry::Subtree(subtree) => map.serialize_entry(facet, subtree)?,
            }
        }
        if !packed.is_empty() {
            map.serialize_entry(&Facet::Packed, &packed)?;
        }
        map.end()
    }
}
