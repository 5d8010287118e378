//! The commonest of conditions: a field or a binding, compared with a literal.

use super::{Comparison, Expr, Kind, Place, Scope};
use crate::types::{Fields, Scalar};
use std::any::Any;
use std::cmp::Ordering;

pub struct Threshold {
    place: Place,
    order: fn(&dyn Any, &Scalar) -> Option<Ordering>,
    literal: Scalar,
    comparison: Comparison,
}

impl Threshold {
    pub fn of(test: &Expr) -> Option<Self> {
        let Kind::Comparison(comparison, both) = &test.kind else { return None };
        let [Expr { ty, kind: Kind::Place(place) }, Expr { kind: Kind::Scalar(literal), .. }] = &**both else {
            return None;
        };
        Some(Self { place: place.clone(), order: ty.primitive()?.order(), literal: *literal, comparison: *comparison })
    }

    #[inline(never)]
    pub fn holds(&self, scope: &Scope<'_>, cx: &dyn Fields) -> bool {
        self.comparison.holds((self.order)(self.place.find(scope, cx), &self.literal))
    }
}
