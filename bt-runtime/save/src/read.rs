//! From serde to a tree: the outer fields of a save, and the checks that end a load.

use super::hash::Hex;
use super::identity::Identity;
use super::plan::Plan;
use super::protocol::{Loaded, Save, Target};
use super::source::{Listed, StateReader};
use super::{FORMAT_VERSION, SaveError, SaveErrorKind};
use alloc::string::{String, ToString};
use core::cell::Cell;
use core::fmt;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

const FIELDS: &[&str] = &["format_version", "identity", "generator", "state", "checksum"];

/// Keeps the first cause, which the format's own error may drop.
#[derive(Default)]
pub struct Refusal(Cell<Option<SaveError>>);

impl Refusal {
    pub fn raise<E: de::Error>(&self, cause: SaveError) -> E {
        let first = self.take().unwrap_or(cause);
        let error = E::custom(&first);
        self.0.set(Some(first));
        error
    }

    pub fn take(&self) -> Option<SaveError> {
        self.0.take()
    }
}

pub fn deserialize<'de, T: Loaded, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    tree(deserializer, &Refusal::default())
}

pub fn tree<'de, T: Loaded, D: Deserializer<'de>>(deserializer: D, refusal: &Refusal) -> Result<T, D::Error> {
    let mut tree = T::blank();
    let ((run, kept, generator), is_text) = (tree.parts(), deserializer.is_human_readable());
    let reader = DocumentReader { state: &mut (run, kept), plan: T::State::plan(), generator, is_text, refusal };
    deserializer.deserialize_struct("Save", FIELDS, reader)?;
    Ok(tree)
}

struct DocumentReader<'a> {
    state: &'a mut dyn Target,
    plan: &'static Plan,
    generator: &'a mut [[u8; 8]],
    is_text: bool,
    refusal: &'a Refusal,
}

impl DocumentReader<'_> {
    fn check_version<E: de::Error>(&self, version: u32) -> Result<(), E> {
        if (1..=FORMAT_VERSION).contains(&version) {
            return Ok(());
        }
        let cause =
            alloc::format!("its version is {version}, and the newest that this program reads is {FORMAT_VERSION}");
        Err(self.refusal.raise(SaveError::new(SaveErrorKind::UnknownVersion, cause)))
    }

    fn check_identity<E: de::Error>(&self, identity: &Identity) -> Result<(), E> {
        identity.require(self.plan).map_err(|cause| self.refusal.raise(cause))
    }

    fn state_reader(&mut self) -> StateReader<'_> {
        StateReader { state: self.state, plan: self.plan, refusal: self.refusal }
    }

    /// Saves the loaded state again, and requires that to be what was read.
    fn verify(&mut self, listed: &Listed, generator: Option<Hex>, checksum: Option<Hex>) -> Result<(), SaveError> {
        match (generator, self.generator.first_mut()) {
            (None, _) => {}
            (Some(Hex(bits @ 1..)), Some(ours)) => *ours = bits.to_le_bytes(),
            _ => return Err(SaveError::damaged("it has a `generator` that this tree cannot have")),
        }
        let mut snapshot = self.state.snapshot()?;
        listed.require_same(&snapshot)?;
        let ours = snapshot.seal(generator)?;
        let slack = if self.is_text { ours.slack } else { 0 };
        if checksum.is_some_and(|Hex(saved)| saved.wrapping_sub(ours.sum).cast_signed().unsigned_abs() > slack) {
            return Err(SaveError::damaged("its values do not match its checksum"));
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for DocumentReader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a save of the tree `{}`", self.plan.metadata.name)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
        self.check_version(present(fields.next_element()?, "format_version")?)?;
        self.check_identity(&present(fields.next_element()?, "identity")?)?;
        let generator = present(fields.next_element()?, "generator")?;
        let listed = present(fields.next_element_seed(self.state_reader())?, "state")?;
        let checksum = present(fields.next_element()?, "checksum")?;
        self.verify(&listed, generator, checksum).map_err(|cause| self.refusal.raise(cause))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
        let (mut version, mut identity, mut generator, mut listed, mut checksum) = (None, None, None, None, None);
        let mut unknown = None;
        while let Some(Field::Named(name)) = fields.next_key()? {
            let is_repeated = match name.as_str() {
                "format_version" => version.replace(self.check_version(fields.next_value()?)?).is_some(),
                "identity" => identity.replace(self.check_identity(&fields.next_value()?)?).is_some(),
                "generator" => generator.replace(fields.next_value()?).is_some(),
                "state" => listed.is_some() || listed.replace(fields.next_value_seed(self.state_reader())?).is_some(),
                "checksum" => checksum.replace(fields.next_value()?).is_some(),
                // Reported last, since a newer version would explain it.
                _ => {
                    fields.next_value::<IgnoredAny>()?;
                    unknown = Some(name);
                    continue;
                }
            };
            if is_repeated {
                return Err(self.refusal.raise(SaveError::damaged(format_args!("it has `{name}` twice"))));
            }
        }
        if let Some(name) = unknown {
            return Err(de::Error::unknown_field(&name.escape_debug().to_string(), FIELDS));
        }
        present(version, "format_version")?;
        present(identity, "identity")?;
        let (listed, checksum) = (present(listed, "state")?, present(checksum, "checksum")?);
        // Some formats leave out a `None`.
        self.verify(&listed, generator.flatten(), checksum).map_err(|cause| self.refusal.raise(cause))
    }
}

/// Read as an identifier, which in some formats is not a string.
#[derive(serde::Deserialize)]
#[serde(field_identifier)]
enum Field {
    Named(String),
}

fn present<T, E: de::Error>(field: Option<T>, name: &'static str) -> Result<T, E> {
    field.ok_or_else(|| E::missing_field(name))
}
