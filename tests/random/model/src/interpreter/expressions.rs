//! Expressions and conditions.

use super::{Context, DONE, Fact, Scope};
use crate::stage::{Cause, Outcome};
use crate::syntax::{Cond, Expr, Field, Node, PHASE};

impl Context {
    pub(super) fn evaluate(&mut self, expr: &Expr, scope: &Scope) -> Result<i32, Cause> {
        match expr {
            Expr::Literal(number) => Ok(*number),
            Expr::Read(field) => Ok(self.stage.read(*field)),
            Expr::Risky(field) => self.stage.risky(*field).map_err(|fault| self.raise(fault)),
            Expr::Name { id, .. } => Ok(scope.names[id]),
        }
    }

    /// A value of the node's type.
    pub(super) fn filled(&mut self, node: &Node, expr: &Expr, scope: &Scope) -> Result<i32, Cause> {
        let number = self.evaluate(expr, scope)?;
        Ok(node.ty.as_ref().map_or(number, |ty| ty.filled_with(number)))
    }

    /// A leaf that succeeds if the condition holds, and then uses up the event that it read.
    pub(super) fn check(&mut self, cond: &Cond, scope: &Scope, otherwise: Outcome) -> Outcome {
        if !self.test(cond, scope)? {
            return otherwise;
        }
        self.event = self.event.filter(|_| !self.has_read_event);
        DONE
    }

    pub(super) fn test(&mut self, cond: &Cond, scope: &Scope) -> Result<bool, Cause> {
        self.has_read_event = false;
        self.holds(cond, scope)
    }

    fn holds(&mut self, cond: &Cond, scope: &Scope) -> Result<bool, Cause> {
        Ok(match cond {
            Cond::Over(key, other) | Cond::KeyGreater(key, other) => {
                self.stage.read(*key) > self.evaluate(other, scope)?
            }
            Cond::Flaky { panics } => self.stage.flaky(*panics).map_err(|fault| self.raise(fault))?,
            Cond::Hears(least) => {
                let least = self.evaluate(least, scope)?;
                self.has_read_event |= self.event.is_some();
                self.event > Some(least)
            }
            Cond::OddPhase => self.now as u64 / PHASE % 2 == 1,
            Cond::Let { binds, number, more } => {
                self.matched = self.evaluate(number, scope)?;
                let scope = scope.with(binds.map(|id| (id, self.matched)));
                self.matched != 0 && more.as_ref().map_or(Ok(true), |more| self.holds(more, &scope))?
            }
            Cond::KeyExists => self.stage.read(Field::Target) != 0,
            Cond::KeyEquals(key, other) => self.stage.read(*key) == self.evaluate(other, scope)?,
            Cond::Greater(left, right) => self.evaluate(left, scope)? > self.evaluate(right, scope)?,
            Cond::Not(inner) => !self.holds(inner, scope)?,
            Cond::And(both) => self.holds(&both[0], scope)? && self.holds(&both[1], scope)?,
            Cond::Or(both) => self.holds(&both[0], scope)? || self.holds(&both[1], scope)?,
        })
        .inspect(|&holds| self.facts.push(Fact::Tests(holds)))
    }
}
