//! Patterns, without their variables: each of those is a place in the value.

use crate::types::{Primitive, Scalar, Ty, Types};
use std::any::Any;
use std::ops::{Bound, RangeBounds};

#[derive(Clone)]
pub enum Pattern {
    Any,
    Range(Primitive, Bound<Scalar>, Bound<Scalar>),
    Variant(Ty, usize, Vec<Pattern>),
    Either(Vec<Pattern>),
}

impl Pattern {
    pub fn matches(&self, value: &dyn Any, types: &Types) -> bool {
        match self {
            Self::Any => true,
            Self::Range(ty, start, end) => (*start, *end).contains(&ty.read(value)),
            Self::Variant(ty, variant, parts) => {
                let structure = types.structure(*ty);
                (structure.variant)(value) == *variant
                    && parts.iter().enumerate().all(|(index, part)| part.matches((structure.part)(value, index), types))
            }
            Self::Either(alternatives) => alternatives.iter().any(|alternative| alternative.matches(value, types)),
        }
    }
}
