//! Expressions and conditions.

use super::{Generator, Place, pick};
use crate::additions::Addition;
use crate::syntax::{Cond, Expr, FIELDS, Field, Id, Span};
use std::ops::Bound;

impl Generator {
    /// A literal or a binding.
    pub(super) fn constant(&mut self, place: &Place) -> Expr {
        if place.names.is_empty() || self.chance(4) {
            return Expr::Literal(self.rng.i32(0..3));
        }
        let (id, is_number) = pick(&mut self.rng, &place.names);
        Expr::Name { id, is_number }
    }

    pub(super) fn safe_expr(&mut self, place: &Place) -> Expr {
        if self.chance(4) { Expr::Read(pick(&mut self.rng, &FIELDS)) } else { self.constant(place) }
    }

    pub(super) fn expr(&mut self, place: &Place) -> Expr {
        self.operand(place, true)
    }

    /// Most often a field.
    pub(super) fn changing(&mut self, place: &Place) -> Expr {
        if self.chance(6) { Expr::Read(pick(&mut self.rng, &FIELDS)) } else { self.expr(place) }
    }

    pub(super) fn operand(&mut self, place: &Place, may_panic: bool) -> Expr {
        if may_panic && self.chance(self.faults) {
            Expr::Risky(pick(&mut self.rng, &FIELDS))
        } else {
            self.safe_expr(place)
        }
    }

    pub(super) fn duration(&mut self, place: &Place) -> Span {
        self.span(|this| if this.chance(6) { Expr::Literal(this.rng.i32(0..8)) } else { this.expr(place) })
    }

    /// A duration that cannot fail and names no binding.
    pub(super) fn period(&mut self) -> Span {
        self.span(|this| {
            if this.chance(7) { Expr::Literal(this.rng.i32(0..8)) } else { Expr::Read(pick(&mut this.rng, &FIELDS)) }
        })
    }

    pub(super) fn span(&mut self, mut length: impl FnMut(&mut Self) -> Expr) -> Span {
        if self.ranges_left == 0 || !self.tries(Addition::Ranges, 5) {
            return Span::exactly(length(self));
        }
        self.ranges_left -= 1;
        let (start, end) = match (length(self), length(self)) {
            (Expr::Literal(one), Expr::Literal(other)) => {
                (Expr::Literal(one.min(other)), Expr::Literal(one.max(other)))
            }
            ends => ends,
        };
        Span { start, end: if self.chance(5) { Bound::Included(end) } else { Bound::Excluded(end) } }
    }

    pub(super) fn count(&mut self, least: i32, place: &Place) -> Expr {
        match self.expr(place) {
            Expr::Literal(_) => Expr::Literal(self.rng.i32(least..4)),
            other => other,
        }
    }

    /// The condition of the guard or the decision `id`, and the place behind it.
    pub(super) fn gate(&mut self, id: Id, place: &Place, may_panic: bool) -> (Cond, Place) {
        if !self.tries(Addition::Let, 4) {
            return (self.cond(place, may_panic), place.clone());
        }
        let number =
            if self.chance(7) { Expr::Read(pick(&mut self.rng, &FIELDS)) } else { self.operand(place, may_panic) };
        let binds = self.chance(8).then_some(id);
        let inside = binds.map_or(place.clone(), |id| place.binding(id, true));
        let more = self.maybe(4, |this| Box::new(this.cond(&inside, may_panic)));
        (Cond::Let { binds, number, more }, inside)
    }

    pub(super) fn cond(&mut self, place: &Place, may_panic: bool) -> Cond {
        let key = pick(&mut self.rng, &[Field::A, Field::B, Field::C]);
        let other = if self.chance(self.polling) { self.operand(place, may_panic) } else { self.constant(place) };
        match self.rng.u32(0..12) {
            0 => Cond::Not(Box::new(self.cond(place, may_panic))),
            1 => Cond::And(Box::new([self.cond(place, may_panic), self.cond(place, may_panic)])),
            2 => Cond::Or(Box::new([self.cond(place, may_panic), self.cond(place, may_panic)])),
            _ if self.tries(Addition::Events, 3) => Cond::Hears(other),
            _ if self.tries(Addition::Now, 2) => Cond::OddPhase,
            _ if self.chance(self.faults) => Cond::Flaky { panics: may_panic && self.chance(5) },
            _ if self.chance(2 * self.polling) => Cond::Greater(Expr::Read(pick(&mut self.rng, &FIELDS)), other),
            3 => Cond::KeyExists,
            4 => Cond::KeyEquals(key, other),
            5..8 => Cond::KeyGreater(key, other),
            _ => Cond::Over(key, other),
        }
    }
}
