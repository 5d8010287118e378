//! Reads format 1. It says too little of its tree to load into an edited one.

use super::parts::{self, Parts};
use super::read::{Contents, Reader};
use super::records::{self, Hex};
use crate::model::{Datum, Facet, Hash, Plan, Role, Slot, Snapshot};
use crate::{SaveError, SaveErrorKind};
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

/// Serde knows tuples up to this length. The last item of a longer list is a tuple of the rest.
const MAX_TUPLE: usize = 16;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    tree: String,
    nodes: u32,
    fingerprint: Hex,
}

/// Its fingerprint is the sum of the nodes' hashes, and their sum weighted by position.
#[must_use]
pub fn identity_in_format_1(plan: &Plan<'_>) -> Identity {
    let (mut sum, mut weighted) = (0_u32, 0_u32);
    for node in plan.outline().nodes() {
        let hash = Hash::EMPTY.word(node.into()).word(plan[node].own_children().into()).text(plan[node].text).0 as u32;
        (sum, weighted) = (sum.wrapping_add(hash), weighted.wrapping_add(hash.wrapping_mul(node)));
    }
    let fingerprint = Hex(u64::from(sum) << 32 | u64::from(weighted));
    Identity { tree: plan[0].label().into(), nodes: plan.outline().nodes().end, fingerprint }
}

/// Refuses a tree that is not the one saved.
pub(super) fn identity<'de, V, D: Deserializer<'de>>(reader: &Reader<'_, V>, deserializer: D) -> Result<(), D::Error> {
    let (saved, plan) = (Identity::deserialize(deserializer)?, reader.plan);
    reader.require_name(&saved.tree)?;
    if saved == identity_in_format_1(plan) {
        return Ok(());
    }
    let cause = format!("it has format 1, which loads only into `{}` as it was", plan[0].label());
    Err(reader.refusal.raise(SaveError::new(SaveErrorKind::Restructured, cause)))
}

pub(super) fn state<'de, V, D: Deserializer<'de>>(
    reader: &Reader<'_, V>,
    deserializer: D,
) -> Result<Contents<V>, D::Error> {
    let mut snapshot = Snapshot::default();
    parts::map(deserializer, &mut Tree { reader, snapshot: &mut snapshot, root: 0, seen: BTreeSet::new() })?;
    reader.unedited(snapshot).map_err(|cause| reader.refusal.raise(cause))
}

/// The map from paths to nodes.
struct Tree<'a, V> {
    reader: &'a Reader<'a, V>,
    snapshot: &'a mut Snapshot<V>,
    root: u32,
    seen: BTreeSet<u32>,
}

impl<V> Parts<String> for Tree<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, path: String, deserializer: D) -> Result<(), D::Error> {
        let (reader, plan) = (self.reader, self.reader.plan);
        let Some(node) = plan.find(self.root, &path) else {
            return Err(reader.damaged(format_args!("`{}` has no node {path:?}", plan[self.root].label())));
        };
        if !self.seen.insert(node) {
            return Err(reader.damaged(plan.about(node, "is listed twice")));
        }
        parts::map(deserializer, &mut Facets { reader, snapshot: self.snapshot, node })
    }
}

struct Facets<'a, V> {
    reader: &'a Reader<'a, V>,
    snapshot: &'a mut Snapshot<V>,
    node: u32,
}

impl<V> Parts<Facet> for Facets<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, facet: Facet, deserializer: D) -> Result<(), D::Error> {
        let (reader, node) = (self.reader, self.node);
        match facet {
            Facet::Packed => parts::map(deserializer, &mut Packed(self)),
            Facet::Subtree if reader.plan[node].role == Role::Call => parts::map(
                deserializer,
                &mut Tree { reader, snapshot: self.snapshot, root: node + 1, seen: BTreeSet::new() },
            ),
            _ => self.read(facet, deserializer),
        }
    }
}

impl<V> Facets<'_, V> {
    fn read<'de, D: Deserializer<'de>>(&mut self, facet: Facet, deserializer: D) -> Result<(), D::Error> {
        let (reader, plan, node) = (self.reader, self.reader.plan, self.node);
        let kept_as = if facet == Facet::Items && plan.has(node, Facet::Range) { Facet::Range } else { facet };
        let datum = match facet {
            _ if facet > Facet::Packed || facet != Facet::Running && !plan.has(node, kept_as) => {
                Err(Error::custom("this node never has one"))
            }
            Facet::Arguments => {
                let mut arguments = Arguments { reader, node, values: Vec::new() };
                arguments.read(deserializer).map(|()| Datum::Arguments(arguments.values))
            }
            _ if facet.is_stored() => reader.value(node, Slot::Facet(facet), deserializer).map(Datum::Value),
            _ => records::plain(facet, deserializer, |error| reader.values.error(error, node)).map(Datum::Plain),
        };
        match datum.map(|datum| self.snapshot.put(node, kept_as, datum)) {
            Ok(true) => Ok(()),
            Ok(false) => Err(reader.damaged(plan.about(node, format_args!("has `{facet}` twice")))),
            Err(cause) => Err(reader.damaged(plan.about(node, format_args!("has a bad `{facet}`: {cause}")))),
        }
    }
}

/// Facets as postcard bytes.
struct Packed<'a, 'b, V>(&'a mut Facets<'b, V>);

impl<V> Parts<Facet> for Packed<'_, '_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, facet: Facet, deserializer: D) -> Result<(), D::Error> {
        let bytes = Vec::<u8>::deserialize(deserializer)?;
        let read = self.0.read(facet, &mut postcard::Deserializer::from_bytes(&bytes));
        read.map_err(|cause| self.0.reader.damaged(cause))
    }
}

struct Arguments<'a, V> {
    reader: &'a Reader<'a, V>,
    node: u32,
    values: Vec<Option<V>>,
}

impl<V> Arguments<'_, V> {
    fn left(&self) -> usize {
        self.reader.plan[self.node].parameters.len() - self.values.len()
    }

    fn read<'de, D: Deserializer<'de>>(&mut self, deserializer: D) -> Result<(), D::Error> {
        parts::tuple(deserializer, self.left().min(MAX_TUPLE), self)
    }
}

impl<V> Parts<usize> for Arguments<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, index: usize, deserializer: D) -> Result<(), D::Error> {
        if index == MAX_TUPLE - 1 && self.left() > 1 {
            return self.read(deserializer);
        }
        let value = self.reader.value(self.node, Slot::Argument(self.values.len()), deserializer)?;
        self.values.push(Some(value));
        Ok(())
    }
}
