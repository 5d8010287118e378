//! Expressions and conditions.

use super::{Context, Fact};
use crate::stage::Cause;
use crate::syntax::{Cond, DURATIONS, Expr, Field, Id, Node};

/// The bindings that are alive.
pub type Scope = std::collections::BTreeMap<Id, i32>;

pub fn with(scope: &Scope, id: Id, value: i32) -> Scope {
    scope.clone().into_iter().chain([(id, value)]).collect()
}

pub fn are_alive<'e>(exprs: impl IntoIterator<Item = &'e Expr>, scope: &Scope) -> bool {
    exprs.into_iter().filter_map(Expr::name).all(|name| scope.contains_key(&name))
}

impl Context {
    pub(super) fn evaluate(&mut self, expr: &Expr, scope: &Scope) -> Result<i32, Cause> {
        match expr {
            Expr::Literal(number) => Ok(*number),
            Expr::Read(field) => Ok(self.stage.read(*field)),
            Expr::Risky(field) => self.stage.risky(*field).map_err(|fault| self.raise(fault)),
            Expr::Name { id, .. } => Ok(scope[id]),
        }
    }

    pub(super) fn duration(&mut self, expr: &Expr, scope: &Scope) -> Result<u64, Cause> {
        Ok((self.evaluate(expr, scope)? % DURATIONS).unsigned_abs().into())
    }

    /// A value of the node's type.
    pub(super) fn filled(&mut self, node: &Node, expr: &Expr, scope: &Scope) -> Result<i32, Cause> {
        let number = self.evaluate(expr, scope)?;
        Ok(node.ty.as_ref().map_or(number, |ty| ty.filled_with(number)))
    }

    pub(super) fn test(&mut self, cond: &Cond, scope: &Scope) -> Result<bool, Cause> {
        Ok(match cond {
            Cond::Over(key, other) | Cond::KeyGreater(key, other) => {
                self.stage.read(*key) > self.evaluate(other, scope)?
            }
            Cond::Flaky { panics } => self.stage.flaky(*panics).map_err(|fault| self.raise(fault))?,
            Cond::KeyExists => self.stage.read(Field::Target) != 0,
            Cond::KeyEquals(key, other) => self.stage.read(*key) == self.evaluate(other, scope)?,
            Cond::Greater(left, right) => self.evaluate(left, scope)? > self.evaluate(right, scope)?,
            Cond::Not(inner) => !self.test(inner, scope)?,
            Cond::And(both) => self.test(&both[0], scope)? && self.test(&both[1], scope)?,
            Cond::Or(both) => self.test(&both[0], scope)? || self.test(&both[1], scope)?,
        })
        .inspect(|&holds| self.facts.push(Fact::Tests(holds)))
    }
}
