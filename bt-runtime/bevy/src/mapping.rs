//! Renumbering the entities that a tree stores.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use core::any::Any;

/// Maps a value that a tree stores, if it is an `Entity`, or an `Option` or a `Vec` of them.
pub fn map_stored(value: &mut dyn Any, mapper: &mut impl EntityMapper) {
    map_stored_as::<Entity>(value, mapper);
}

/// Maps a value that a tree stores, if it is an `S`, or an `Option` or a `Vec` of them.
pub fn map_stored_as<S: MapEntities + 'static>(value: &mut dyn Any, mapper: &mut impl EntityMapper) {
    if let Some(one) = value.downcast_mut::<S>() {
        one.map_entities(mapper);
    } else if let Some(optional) = value.downcast_mut::<Option<S>>() {
        optional.map_entities(mapper);
    } else if let Some(many) = value.downcast_mut::<Vec<S>>() {
        many.map_entities(mapper);
    }
}
