//! Reads the `run` of format 2. Its outline comes first, so each value is read as the type of the node that it goes to.

use super::parts::{self, Parts};
use super::past::Past;
use super::read::{Contents, Edits, Reader};
use super::records::{self, Form, OutlineRecord, STORED};
use super::unpacking::Unpacker;
use crate::model::{Datum, Facet, Slot, Snapshot};
use crate::{SaveError, SaveErrorKind};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

/// Each takes a whole machine once it is loaded.
const MAX_STRAYS: usize = 4096;

pub(super) fn run<'de, V, D: Deserializer<'de>>(
    reader: &Reader<'_, V>,
    deserializer: D,
) -> Result<Contents<V>, D::Error> {
    let mut run = Run { reader, past: None, snapshot: Snapshot::default() };
    parts::tuple(deserializer, 3, &mut run)?;
    let (Some(past), snapshot) = (run.past, run.snapshot) else { return Err(reader.damaged("it has no outline")) };
    let is_edited = past.needs_carrying(&snapshot, reader.plan);
    let fits = |node, position, bound: &V| reader.values.fits(node, position, bound);
    let carried = past.bring(snapshot, reader.plan, &fits).map_err(|cause| reader.refusal.raise(cause))?;
    Ok(Contents { snapshot: carried.snapshot, generator: 0, report: carried.report, is_edited })
}

impl Past {
    fn read<V>(record: OutlineRecord<'_>, reader: &Reader<'_, V>) -> Result<Self, SaveError> {
        let past = Self::new(record, reader.plan)?;
        if past.is_edited && reader.edits == Edits::Refused {
            return Err(SaveError::new(SaveErrorKind::Restructured, past.first_edit(reader)));
        }
        Ok(past)
    }

    /// Names the innermost node that has all the changes, as far as the outline tells.
    fn first_edit<V>(&self, reader: &Reader<'_, V>) -> String {
        let (old, new) = (&self.outline, reader.plan.outline());
        let inwards = |&(ours, theirs): &(u32, u32)| {
            let is_same = old[ours].own == new[theirs].own && old[ours].children == new[theirs].children;
            let pairs = old.children(ours).zip(new.children(theirs));
            let mut changed = pairs.filter(|&(ours, theirs)| old[ours].whole != new[theirs].whole);
            changed.next().filter(|_| is_same && changed.next().is_none())
        };
        let (_, node) = core::iter::successors(Some((0, 0)), inwards).last().unwrap_or_default();
        reader.plan.about(node, "is not as it was")
    }

    fn describe<V>(&self, node: u32, reader: &Reader<'_, V>) -> String {
        let gone = || format!("the node `{}`", self.outline[node].keyword.escape_debug());
        self.matching.new_of(node).map_or_else(gone, |node| reader.plan.describe(node))
    }
}

struct Run<'a, V> {
    reader: &'a Reader<'a, V>,
    past: Option<Past>,
    snapshot: Snapshot<V>,
}

impl<V> Parts<usize> for Run<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, index: usize, deserializer: D) -> Result<(), D::Error> {
        let reader = self.reader;
        let Some(past) = &self.past else {
            let record = OutlineRecord::deserialize(deserializer)?;
            reader.require_name(&record.tree)?;
            self.past = Some(Past::read(record, reader).map_err(|cause| reader.refusal.raise(cause))?);
            return Ok(());
        };
        let entry = Entry { reader, past, snapshot: &mut self.snapshot, are_strays: index == 2, node: None };
        parts::sequence(deserializer, &mut Entries(entry))
    }
}

struct Entries<'a, V>(Entry<'a, V>);

impl<V> Parts<usize> for Entries<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, _: usize, deserializer: D) -> Result<(), D::Error> {
        parts::tuple(deserializer, 2, &mut self.0)
    }
}

/// The index of a node, and the map of its facets.
struct Entry<'a, V> {
    reader: &'a Reader<'a, V>,
    past: &'a Past,
    snapshot: &'a mut Snapshot<V>,
    are_strays: bool,
    /// The last that was read.
    node: Option<u32>,
}

impl<V> Parts<usize> for Entry<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, index: usize, deserializer: D) -> Result<(), D::Error> {
        if index == 1 {
            return parts::map::<_, Facet>(deserializer, self);
        }
        let node = u32::deserialize(deserializer)?;
        if !self.past.outline.nodes().contains(&node) || !self.are_strays && self.node >= Some(node) {
            return Err(self.reader.damaged(format_args!("its node {node} is out of range or out of order")));
        }
        self.node = Some(node);
        self.snapshot.strays.extend(self.are_strays.then_some((node, None)));
        if self.snapshot.strays.len() > MAX_STRAYS {
            return Err(self.reader.damaged(format_args!("it has over {MAX_STRAYS} strays")));
        }
        Ok(())
    }
}

impl<V> Parts<Facet> for Entry<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, facet: Facet, deserializer: D) -> Result<(), D::Error> {
        let (reader, past, node) = (self.reader, self.past, self.node.unwrap_or(0));
        let fault = |predicate: core::fmt::Arguments<'_>| -> D::Error {
            reader.damaged(format_args!("{}, {predicate}", past.describe(node, reader)))
        };
        let datum = self
            .datum(node, facet, deserializer)
            .map_err(|cause| fault(format_args!("has a bad `{facet}`: {cause}")))?;
        let is_new = match (self.snapshot.strays.last_mut(), datum) {
            (None, datum) => self.snapshot.put(node, facet, datum),
            (Some(_), _) if facet != Facet::State => return Err(fault(format_args!("is a stray with a `{facet}`"))),
            (Some((_, state)), Datum::Value(value)) => state.replace(value).is_none(),
            (Some(_), _) => true,
        };
        if is_new { Ok(()) } else { Err(fault(format_args!("has `{facet}` twice"))) }
    }
}

impl<V> Entry<'_, V> {
    fn datum<'de, D: Deserializer<'de>>(&self, node: u32, facet: Facet, deserializer: D) -> Result<Datum<V>, D::Error> {
        let (reader, past) = (self.reader, self.past);
        if facet.is_stored() {
            let value = stored(reader, past.home(reader.plan, node, Slot::Facet(facet)), deserializer)?;
            return Ok(value.map_or(Datum::Unread, Datum::Value));
        }
        if facet != Facet::Arguments {
            let restore = |error| reader.values.error(error, past.matching.new_of(node).unwrap_or(0));
            return records::plain(facet, deserializer, restore).map(Datum::Plain);
        }
        let mut arguments = Arguments { reader, past, node, values: Vec::new() };
        parts::sequence(deserializer, &mut arguments)?;
        Ok(Datum::Arguments(arguments.values))
    }
}

struct Arguments<'a, V> {
    reader: &'a Reader<'a, V>,
    past: &'a Past,
    node: u32,
    values: Vec<Option<V>>,
}

impl<V> Parts<usize> for Arguments<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, index: usize, deserializer: D) -> Result<(), D::Error> {
        let home = self.past.home(self.reader.plan, self.node, Slot::Argument(index));
        self.values.push(stored(self.reader, home, deserializer)?);
        Ok(())
    }
}

/// Reads a user's value, or passes over it if it has no slot to go to.
fn stored<'de, V, D: Deserializer<'de>>(
    reader: &Reader<'_, V>,
    slot: Option<(u32, Slot)>,
    deserializer: D,
) -> Result<Option<V>, D::Error> {
    let mut stored = Stored { reader, slot, value: None };
    parts::variant(deserializer, STORED, &mut stored)?;
    Ok(stored.value)
}

struct Stored<'a, V> {
    reader: &'a Reader<'a, V>,
    slot: Option<(u32, Slot)>,
    value: Option<V>,
}

impl<V> Parts<Form> for Stored<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, form: Form, deserializer: D) -> Result<(), D::Error> {
        match (form, self.slot) {
            (Form::Plain, None) => _ = IgnoredAny::deserialize(deserializer)?,
            (Form::Packed, None) => _ = Vec::<u8>::deserialize(deserializer)?,
            (Form::Plain, Some((node, slot))) => self.value = Some(self.reader.value(node, slot, deserializer)?),
            (Form::Packed, Some((node, slot))) => {
                let bytes = Vec::<u8>::deserialize(deserializer)?;
                let mut unpacker = Unpacker::new(&bytes);
                let value = self.reader.value(node, slot, &mut unpacker);
                // Some formats drop the text of an error.
                let value = value.and_then(|value| unpacker.finish().map(|()| value)).map_err(|cause| {
                    let predicate = alloc::format!("has a value that is not of its type: {cause}");
                    self.reader.damaged::<D::Error>(self.reader.plan.about(node, predicate))
                });
                self.value = Some(value?);
            }
        }
        Ok(())
    }
}
