//! From a snapshot to serde.

use super::packing::pack;
use super::records::{Hex, OutlineRecord};
use crate::model::{Datum, Facet, Hashes, Plain, Plan, Snapshot};
use crate::{FORMAT_VERSION, SaveError, SaveErrorKind};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use serde::ser::Error;
use serde::{Serialize, Serializer};

/// The parts of `run` can only be read in their order, which no format changes in a tuple.
#[derive(Serialize)]
#[serde(rename = "Save")]
struct Document<'a, V> {
    format_version: u32,
    generator: Option<Hex>,
    run: (OutlineRecord<'a>, Entries<'a, V>, Entries<'a, V>),
}

type Entries<'a, V> = Vec<(u32, Facets<'a, V>)>;

struct Facets<'a, V>(Vec<(Facet, Written<'a, V>)>);

impl<V: Serialize> Serialize for Facets<'_, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(facet, written)| (facet, written)))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Written<'a, V> {
    Plain(&'a Plain),
    Value(Stored<'a, V>),
    Arguments(Vec<Stored<'a, V>>),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Stored<'a, V> {
    Plain(&'a V),
    Packed(Vec<u8>),
}

/// Writes a snapshot that has passed [`check`](crate::model::check). `generator` is zero if there is none.
///
/// # Errors
///
/// If the format fails, or a user's value does.
pub fn write<V: Serialize, S: Serializer>(
    plan: &Plan<'_>,
    snapshot: &Snapshot<V>,
    generator: u64,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let document = Document::of(plan, snapshot, generator, serializer.is_human_readable());
    document.map_err(S::Error::custom)?.serialize(serializer)
}

/// Whether each of the user's values can be saved.
///
/// # Errors
///
/// Names the first that cannot.
pub fn check_values<V: Serialize>(plan: &Plan<'_>, snapshot: &Snapshot<V>) -> Result<(), SaveError> {
    Document::of(plan, snapshot, 0, false).map(drop)
}

impl<'a, V: Serialize> Document<'a, V> {
    fn of(plan: &'a Plan<'_>, snapshot: &'a Snapshot<V>, generator: u64, is_text: bool) -> Result<Self, SaveError> {
        let store = |node: u32, facet: Facet, value: &'a V| match pack(value) {
            Ok(packer) if is_text && !packer.is_fragile => Ok(Stored::Plain(value)),
            Ok(packer) => Ok(Stored::Packed(packer.bytes)),
            Err(cause) => {
                let predicate = alloc::format!("has a `{facet}` that cannot be saved: {cause}");
                Err(SaveError::new(SaveErrorKind::Unsavable, plan.about(node, predicate)))
            }
        };
        let (outline, listed) = outline(plan, snapshot);
        let index = |node: u32| listed.partition_point(|&other| other < node) as u32;
        let (mut state, mut strays) = (Vec::new(), Vec::new());
        for pieces in snapshot.pieces().chunk_by(|ours, theirs| ours.0 == theirs.0) {
            let mut facets = Vec::with_capacity(pieces.len());
            for &(node, facet, ref datum) in pieces {
                let written = match datum {
                    Datum::Plain(plain) => Written::Plain(plain),
                    Datum::Value(value) => Written::Value(store(node, facet, value)?),
                    Datum::Arguments(values) => Written::Arguments(
                        values.iter().flatten().map(|value| store(node, facet, value)).collect::<Result<_, _>>()?,
                    ),
                    Datum::Unread => continue,
                };
                facets.push((facet, written));
            }
            state.push((index(pieces[0].0), Facets(facets)));
        }
        for (node, own) in &snapshot.strays {
            let own = own.as_ref().map(|own| store(*node, Facet::State, own)).transpose()?;
            strays
                .push((index(*node), Facets(own.map(|own| (Facet::State, Written::Value(own))).into_iter().collect())));
        }
        let generator = (generator != 0).then_some(Hex(generator));
        Ok(Self { format_version: FORMAT_VERSION, generator, run: (outline, state, strays) })
    }
}

/// Lists the nodes that have state, those around them, and the children of all these. Also gives their numbers.
pub(super) fn outline<'a, V>(plan: &'a Plan<'_>, snapshot: &Snapshot<V>) -> (OutlineRecord<'a>, Vec<u32>) {
    let (full, mut listed, mut node) = (plan.outline(), Vec::new(), 0);
    let strays: BTreeSet<_> = snapshot.strays.iter().map(|&(node, _)| node).collect();
    let has_state = |nodes: core::ops::Range<u32>| {
        !snapshot.pieces_of(nodes.clone()).is_empty() || strays.range(nodes).next().is_some()
    };
    let (tree, fingerprint, parameters) = (plan[0].label().into(), Hex(plan.fingerprint()), full.parameters.clone());
    let mut record = OutlineRecord { tree, fingerprint, parameters, nodes: Vec::new(), keywords: Vec::new() };
    while full.nodes().contains(&node) {
        let (line, is_open) = (&full[node], has_state(full.within(node)));
        let Hashes { text, shape } = if is_open { line.own } else { line.whole };
        if is_open && (line.cleans_up || has_state(node..node + 1)) {
            record.keywords.push((listed.len() as u32, line.keyword.clone(), line.cleans_up));
        }
        record.nodes.push((if is_open { line.children } else { 0 }, line.name, text, shape));
        listed.push(node);
        node = if is_open { node + 1 } else { full.within(node).end };
    }
    (record, listed)
}
