//! The ways in which the tests save and load.

use bt_runtime::save::{self, Report, SaveError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub trait Saved: Serialize + DeserializeOwned + save::Loaded {}

impl<T: Serialize + DeserializeOwned + save::Loaded> Saved for T {}

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    /// Through `serde_json::Value`, which sorts keys.
    SortedJson,
    Postcard,
    Cbor,
}

pub const FORMATS: [Format; 4] = [Format::Json, Format::SortedJson, Format::Postcard, Format::Cbor];

impl Format {
    /// Saves one tree, and loads that as a tree of the type of another.
    pub fn load_like<T: Saved>(self, old: &impl Serialize, _: &T) -> Result<(T, Report), SaveError> {
        match self {
            Self::Json => {
                save::load_with_report(&mut serde_json::Deserializer::from_slice(&serde_json::to_vec(old).unwrap()))
            }
            Self::SortedJson => save::load_with_report(json(old)),
            // ciborium does not give out its deserializer.
            Self::Postcard | Self::Cbor => save::load_with_report(&mut postcard::Deserializer::from_bytes(&bytes(old))),
        }
    }

    #[track_caller]
    pub fn round_trip<T: Serialize + DeserializeOwned>(self, value: &T) -> T {
        match self {
            Self::Json => serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap(),
            Self::SortedJson => serde_json::from_value(json(value)).unwrap(),
            Self::Postcard => postcard::from_bytes(&bytes(value)).unwrap(),
            Self::Cbor => {
                let mut bytes = Vec::new();
                ciborium::into_writer(value, &mut bytes).unwrap();
                ciborium::from_reader(&bytes[..]).unwrap()
            }
        }
    }
}

#[track_caller]
pub fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

#[track_caller]
pub fn bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

pub fn load_bytes<T: Saved>(bytes: &[u8]) -> Result<T, SaveError> {
    save::load(&mut postcard::Deserializer::from_bytes(bytes))
}

#[track_caller]
pub fn refusal<T: Saved>(json: &Value) -> SaveError {
    save::load::<T>(json).err().expect("the save should be refused")
}

#[track_caller]
pub fn assert_says(error: impl ToString, expected: &str) {
    let message = error.to_string();
    assert!(message.contains(expected), "{message:?} does not say {expected:?}");
}

/// A save in format 1 of a tree, with no state.
pub fn in_format_1<T: Saved>(_: &T) -> Value {
    use bt_runtime::__private::save::Save;
    let identity = bt_runtime::save::format::identity_in_format_1(&T::State::definition().plan().0);
    serde_json::json!({ "format_version": 1, "identity": identity, "generator": null, "state": {}, "checksum": null })
}
