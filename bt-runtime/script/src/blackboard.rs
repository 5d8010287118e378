//! Values by name, for code that cannot see the context's fields.

use alloc::collections::BTreeMap;
use alloc::string::String;
use bt_core::{Exists, Key, Observable, Signal, Stamp};
use core::cmp::Ordering;
use core::fmt;
use core::ops::Index;

/// Entities, strings, numbers and booleans under string keys. `Entity` is your own handle type.
///
/// `blackboard["name"]` is a [`Key`], whether or not it is set, so guards can observe it. A write
/// signals unless it changes nothing. Observing the blackboard itself hears of every key.
///
/// ```
/// # use bt_runtime::prelude::*;
/// struct Zombie { blackboard: Blackboard<u32> }
///
/// bt! { tree Hunt(zombie: Zombie) { guard(bb_key_exists(zombie.blackboard["prey"]), observer_abort = self) { running } } }
///
/// let (mut zombie, mut ai) = (Zombie { blackboard: Blackboard::new() }, Hunt::new());
/// zombie.blackboard.set_entity("prey", 7);
/// assert_eq!(zombie.blackboard.get_entity("prey"), Some(7));
/// assert_eq!(zombie.blackboard.get_string("prey"), None);
/// assert!(ai.tick(&mut zombie, Time::ZERO).is_running());
///
/// zombie.blackboard.remove("prey");
/// assert!(ai.tick(&mut zombie, Time::ZERO).is_failure());
/// ```
#[derive(Clone, PartialEq)]
pub struct Blackboard<Entity> {
    keys: BTreeMap<String, Key<BlackboardValue<Entity>>>,
    /// Stands for every key that is not set. One that is set later has another stamp, and so signals.
    missing: Key<BlackboardValue<Entity>>,
    changed: Signal,
}

/// What a key of a [`Blackboard`] holds.
///
/// It compares with plain strings, numbers and booleans. Values of different kinds are unequal and
/// have no order, so `bb_key_greater` is false for a key that holds no number.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum BlackboardValue<Entity> {
    /// The key is not set.
    Missing,
    /// An entity.
    Entity(Entity),
    /// A string.
    String(String),
    /// A number.
    Number(#[cfg_attr(feature = "serde", serde(with = "crate::numbers"))] f64),
    /// A boolean.
    Bool(bool),
}

impl<Entity> Blackboard<Entity> {
    /// An empty blackboard.
    #[must_use]
    pub fn new() -> Self {
        Self { keys: BTreeMap::new(), missing: Key::new(BlackboardValue::Missing), changed: Signal::new() }
    }

    /// The entity under this key; `None` if it is missing or of another kind.
    #[must_use]
    pub fn get_entity(&self, key: &str) -> Option<Entity>
    where
        Entity: Clone,
    {
        if let BlackboardValue::Entity(entity) = &*self[key] { Some(entity.clone()) } else { None }
    }

    /// The string under this key; `None` if it is missing or of another kind.
    #[must_use]
    pub fn get_string(&self, key: &str) -> Option<&str> {
        if let BlackboardValue::String(text) = &*self[key] { Some(text) } else { None }
    }

    /// The number under this key; `None` if it is missing or of another kind.
    #[must_use]
    pub fn get_number(&self, key: &str) -> Option<f64> {
        if let BlackboardValue::Number(number) = *self[key] { Some(number) } else { None }
    }

    /// The boolean under this key; `None` if it is missing or of another kind.
    #[must_use]
    pub fn get_bool(&self, key: &str) -> Option<bool> {
        if let BlackboardValue::Bool(flag) = *self[key] { Some(flag) } else { None }
    }

    /// Stores an entity.
    pub fn set_entity(&mut self, key: &str, entity: Entity)
    where
        Entity: PartialEq,
    {
        if !matches!(&*self[key], BlackboardValue::Entity(old) if *old == entity) {
            self.store(key, BlackboardValue::Entity(entity));
        }
    }

    /// Stores a string.
    pub fn set_string(&mut self, key: &str, text: impl AsRef<str> + Into<String>) {
        if self.get_string(key) != Some(text.as_ref()) {
            self.store(key, BlackboardValue::String(text.into()));
        }
    }

    /// Stores a number.
    pub fn set_number(&mut self, key: &str, number: impl Into<f64>) {
        let number = number.into();
        if self.get_number(key).map(f64::to_bits) != Some(number.to_bits()) {
            self.store(key, BlackboardValue::Number(number));
        }
    }

    /// Stores a boolean.
    pub fn set_bool(&mut self, key: &str, flag: bool) {
        if self.get_bool(key) != Some(flag) {
            self.store(key, BlackboardValue::Bool(flag));
        }
    }

    /// Unsets a key, and says whether it was set.
    pub fn remove(&mut self, key: &str) -> bool {
        let was_set = self.keys.remove(key).is_some();
        if was_set {
            self.changed.emit();
        }
        was_set
    }

    /// Whether the key is set.
    #[must_use]
    pub fn contains(&self, key: &str) -> bool {
        self.keys.contains_key(key)
    }

    /// The keys that are set, sorted, with their values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &BlackboardValue<Entity>)> {
        self.keys.iter().map(|(key, value)| (key.as_str(), &**value))
    }

    fn store(&mut self, key: &str, value: BlackboardValue<Entity>) {
        self.changed.emit();
        match self.keys.get_mut(key) {
            Some(old) => **old = value,
            None => drop(self.keys.insert(key.into(), Key::new(value))),
        }
    }
}

impl<Entity> Index<&str> for Blackboard<Entity> {
    type Output = Key<BlackboardValue<Entity>>;

    fn index(&self, key: &str) -> &Self::Output {
        self.keys.get(key).unwrap_or(&self.missing)
    }
}

impl<Entity> Default for Blackboard<Entity> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Entity> Observable for Blackboard<Entity> {
    #[inline]
    fn stamp(&self) -> Stamp {
        self.changed.stamp()
    }
}

impl<Entity: fmt::Debug> fmt::Debug for Blackboard<Entity> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.keys.fmt(f)
    }
}

/// As a map of the keys that are set.
#[cfg(feature = "serde")]
impl<Entity: serde::Serialize> serde::Serialize for Blackboard<Entity> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.keys.serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, Entity: serde::Deserialize<'de>> serde::Deserialize<'de> for Blackboard<Entity> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut keys = BTreeMap::<String, Key<BlackboardValue<Entity>>>::deserialize(deserializer)?;
        keys.retain(|_, value| value.exists());
        Ok(Self { keys, missing: Key::loaded(BlackboardValue::Missing), changed: Signal::loaded() })
    }
}

impl<Entity> Exists for BlackboardValue<Entity> {
    const CAN_EXPIRE: bool = false;

    #[inline]
    fn exists(&self) -> bool {
        !matches!(self, Self::Missing)
    }
}

impl<Entity: PartialEq> PartialOrd for BlackboardValue<Entity> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match other {
            Self::Number(number) => self.partial_cmp(number),
            _ => (self == other).then_some(Ordering::Equal),
        }
    }
}

macro_rules! compares_with_numbers {
    ($($number:ty),*) => {$(
        impl<Entity> PartialEq<$number> for BlackboardValue<Entity> {
            fn eq(&self, other: &$number) -> bool {
                self.partial_cmp(other) == Some(Ordering::Equal)
            }
        }

        impl<Entity> PartialOrd<$number> for BlackboardValue<Entity> {
            fn partial_cmp(&self, other: &$number) -> Option<Ordering> {
                if let Self::Number(number) = self { number.partial_cmp(&f64::from(*other)) } else { None }
            }
        }
    )*};
}

compares_with_numbers!(f64, f32, i32, u32);

macro_rules! compares_with_text {
    ($($text:ty),*) => {$(
        impl<Entity> PartialEq<$text> for BlackboardValue<Entity> {
            fn eq(&self, other: &$text) -> bool {
                matches!(self, Self::String(text) if text == other)
            }
        }
    )*};
}

compares_with_text!(str, &str, String);

impl<Entity> PartialEq<bool> for BlackboardValue<Entity> {
    fn eq(&self, other: &bool) -> bool {
        matches!(self, Self::Bool(flag) if flag == other)
    }
}
