//! From serde to a snapshot: the outer fields of a save, of either version.

use super::parts::{Part, Parts};
use super::records::Hex;
use super::{ErrorRecord, version_1, version_2};
use crate::model::{Plan, Report, Slot, Snapshot, check};
use crate::{FORMAT_VERSION, SaveError, SaveErrorKind};
use alloc::format;
use alloc::string::{String, ToString};
use bt_core::ControlFlowError;
use core::cell::Cell;
use core::fmt::{self, Display};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

pub type Read<T> = Result<T, erased_serde::Error>;

/// What only a tree knows: the types of its values. Nodes are numbered as its [`Plan`] is.
pub trait Values {
    type Value;

    /// The `Items` of a node that has a `Range` are those of format 1, which lists them.
    ///
    /// # Errors
    ///
    /// If it is not of its type.
    fn read(&self, node: u32, slot: Slot, deserializer: &mut dyn erased_serde::Deserializer<'_>) -> Read<Self::Value>;

    /// See [`Fits`](crate::model::Fits).
    fn fits(&self, node: u32, position: usize, bound: &Self::Value) -> bool;

    /// `keeper` is the node that has kept it.
    fn error(&self, record: ErrorRecord, keeper: u32) -> ControlFlowError;
}

/// Whether the tree may have been edited since the save.
#[derive(Clone, Copy, PartialEq)]
pub enum Edits {
    Allowed,
    Refused,
}

/// A save, carried over to the plan that it was read with.
pub struct Contents<V> {
    pub snapshot: Snapshot<V>,
    /// Zero if there is none.
    pub generator: u64,
    pub report: Report,
    pub is_edited: bool,
}

impl<V> Contents<V> {
    /// Refuses a generator that a tree which never draws cannot have saved.
    ///
    /// # Errors
    ///
    /// If there is one.
    pub fn check_generator(&self, is_random: bool) -> Result<(), SaveError> {
        if self.generator != 0 && !is_random && !self.is_edited {
            return Err(SaveError::damaged("it has a `generator` that this tree cannot have"));
        }
        Ok(())
    }
}

/// Keeps the first cause, which the format's own error may drop.
#[derive(Default)]
pub struct Refusal(Cell<Option<SaveError>>);

impl Refusal {
    pub fn raise<E: de::Error>(&self, cause: SaveError) -> E {
        let first = self.0.take().unwrap_or(cause);
        let error = E::custom(&first);
        self.0.set(Some(first));
        error
    }

    /// The cause of an error of the format's.
    pub fn explain(&self, error: impl Display) -> SaveError {
        self.0.take().unwrap_or_else(|| SaveError::damaged(error))
    }
}

/// What the readers of both versions work with.
pub(super) struct Reader<'a, V> {
    pub plan: &'a Plan<'a>,
    pub values: &'a dyn Values<Value = V>,
    pub edits: Edits,
    pub refusal: &'a Refusal,
}

impl<V> Reader<'_, V> {
    pub fn value<'de, D: Deserializer<'de>>(&self, node: u32, slot: Slot, deserializer: D) -> Result<V, D::Error> {
        let mut deserializer = <dyn erased_serde::Deserializer>::erase(deserializer);
        self.values.read(node, slot, &mut deserializer).map_err(de::Error::custom)
    }

    pub fn damaged<E: de::Error>(&self, cause: impl Display) -> E {
        self.refusal.raise(SaveError::damaged(cause))
    }

    pub fn require_name<E: de::Error>(&self, saved: &str) -> Result<(), E> {
        let name = self.plan[0].label();
        let cause = || format!("it is of `{}`, not `{name}`", saved.escape_debug());
        if saved == name { Ok(()) } else { Err(self.refusal.raise(SaveError::new(SaveErrorKind::OtherTree, cause()))) }
    }

    /// For a snapshot of the very same tree.
    pub fn unedited(&self, snapshot: Snapshot<V>) -> Result<Contents<V>, SaveError> {
        let fits = |node, position, bound: &V| self.values.fits(node, position, bound);
        check(self.plan, &snapshot, &fits).map_err(|fault| fault.while_loading(self.plan))?;
        Ok(Contents { snapshot, generator: 0, report: Report::default(), is_edited: false })
    }
}

/// Reads a save of any version.
///
/// # Errors
///
/// If it is of another version or tree, or is damaged. `refusal` then has the cause.
pub fn read<'de, D: Deserializer<'de>, V>(
    deserializer: D,
    plan: &Plan<'_>,
    values: &dyn Values<Value = V>,
    edits: Edits,
    refusal: &Refusal,
) -> Result<Contents<V>, D::Error> {
    let reader = Reader { plan, values, edits, refusal };
    let document = Document { reader, seen: [false; FIELDS.len()], version: 0, generator: None, contents: None };
    deserializer.deserialize_struct("Save", FIELDS, document)
}

const FIELDS: &[&str] = &["format_version", "identity", "generator", "state", "checksum", "run"];

/// The fields of each version, in order.
fn fields(version: u32) -> &'static [&'static str] {
    if version == 1 { &FIELDS[..5] } else { &["format_version", "generator", "run"] }
}

struct Document<'a, V> {
    reader: Reader<'a, V>,
    seen: [bool; FIELDS.len()],
    version: u32,
    generator: Option<Hex>,
    contents: Option<Contents<V>>,
}

impl<V> Parts<&str> for Document<'_, V> {
    fn part<'de, D: Deserializer<'de>>(&mut self, field: &str, deserializer: D) -> Result<(), D::Error> {
        let reader = &self.reader;
        let seen = self.seen.iter_mut().zip(FIELDS).find(|(_, name)| **name == field);
        if seen.is_some_and(|(seen, _)| core::mem::replace(seen, true)) {
            return Err(reader.damaged(format_args!("it has `{field}` twice")));
        }
        match field {
            "format_version" => {
                self.version = u32::deserialize(deserializer)?;
                if !(1..=FORMAT_VERSION).contains(&self.version) {
                    let version = self.version;
                    let cause =
                        format!("its version is {version}, and the newest that this program reads is {FORMAT_VERSION}");
                    return Err(reader.refusal.raise(SaveError::new(SaveErrorKind::UnknownVersion, cause)));
                }
            }
            "generator" => self.generator = Option::deserialize(deserializer)?,
            "run" => self.contents = Some(version_2::run(reader, deserializer)?),
            "identity" => version_1::identity(reader, deserializer)?,
            "state" => self.contents = Some(version_1::state(reader, deserializer)?),
            "checksum" => _ = Option::<Hex>::deserialize(deserializer)?,
            _ => _ = IgnoredAny::deserialize(deserializer)?,
        }
        Ok(())
    }
}

impl<V> Document<'_, V> {
    fn finish<E: de::Error>(self) -> Result<Contents<V>, E> {
        for (&field, is_seen) in FIELDS.iter().zip(self.seen) {
            match (is_seen, fields(self.version).contains(&field)) {
                // Some formats leave out a `None`.
                (false, true) if !matches!(field, "generator" | "checksum") => return Err(E::missing_field(field)),
                (true, false) if self.seen[0] => return Err(E::unknown_field(field, fields(self.version))),
                _ => {}
            }
        }
        match (self.contents, self.generator) {
            (_, Some(Hex(0))) => Err(self.reader.damaged("its `generator` is zero")),
            (contents, generator) => {
                let contents = contents.ok_or_else(|| E::missing_field("run"))?;
                Ok(Contents { generator: generator.map_or(0, |Hex(bits)| bits), ..contents })
            }
        }
    }
}

impl<'de, V> Visitor<'de> for Document<'_, V> {
    type Value = Contents<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a save of the tree `{}`", self.reader.plan[0].label())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Contents<V>, A::Error> {
        let mut index = 0;
        while let Some(&field) = fields(self.version).get(index) {
            items.next_element_seed(Part(&mut self, field))?.ok_or_else(|| de::Error::missing_field(field))?;
            index += 1;
        }
        self.finish()
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Contents<V>, A::Error> {
        let mut unknown = None;
        while let Some(Field::Named(name)) = entries.next_key()? {
            entries.next_value_seed(Part(&mut self, name.as_str()))?;
            unknown = unknown.or(Some(name).filter(|name| !FIELDS.contains(&name.as_str())));
        }
        // Reported last, since a newer version would explain it.
        match unknown {
            Some(name) => Err(de::Error::unknown_field(&name.escape_debug().to_string(), fields(self.version))),
            None => self.finish(),
        }
    }
}

/// Read as an identifier, which in some formats is not a string.
#[derive(serde::Deserialize)]
#[serde(field_identifier)]
enum Field {
    Named(String),
}
