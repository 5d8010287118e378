//! Guards, with any options that may be combined.

use super::{Generator, Place, pick};
use crate::syntax::{Cond, Expr, FIELDS, Guard, Id};

impl Generator {
    /// Returns the place behind it too.
    pub(super) fn guard(&mut self, id: Id, place: &Place) -> (Guard, Place) {
        let modes = [(false, false), (true, false), (false, true), (false, true), (true, true), (true, true)];
        let (aborts_self, aborts_lower) = pick(&mut self.rng, &modes);
        let often = if aborts_self || aborts_lower { self.guard_options } else { 0 };
        // When a branch is asked whether it is open is not specified, so the panics of its gates must not escape.
        let (cond, inside) = self.gate(id, place, !self.propagates);
        let mut guard = Guard {
            invert: !matches!(cond, Cond::Let { .. }) && self.chance(2),
            cond,
            aborts_self,
            aborts_lower,
            observe: Vec::new(),
            polling_rate: self.maybe(often, Self::period),
            evaluate_for_observer: self.maybe(often, |this| this.cond(place, true)),
            retrigger: false,
            retry_after: self.maybe(if aborts_lower { often } else { 0 }, Self::period),
            on_child_complete: self.chance(self.guard_options),
        };
        if guard.polling_rate.is_none() && self.chance(2 * often) {
            guard.observe = guard.watched().exprs().into_iter().filter_map(Expr::field).collect();
            guard.observe.push(pick(&mut self.rng, &FIELDS));
        }
        guard.retrigger = (guard.watched().hears() || !guard.signals().is_empty()) && self.chance(often);
        (guard, inside)
    }
}
