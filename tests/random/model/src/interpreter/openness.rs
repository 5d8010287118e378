//! Whether a node would get past its leading gates.

use super::{Context, Live, Scope};
use crate::syntax::{Cond, Kind, Node};

#[derive(Clone, Copy, PartialEq)]
pub enum Openness {
    Open,
    Shut,
    /// Counts as shut, under an inverter too.
    Erred,
    /// It names a binding that is not alive. Counts as open, under an inverter too.
    Unknown,
}

use Openness::{Erred, Open, Shut, Unknown};

fn is_test(node: &Node) -> bool {
    match node.kind {
        Kind::Condition(_) => true,
        Kind::Sequence { threshold: None, .. } | Kind::Selector { .. } | Kind::Inverter | Kind::Subtree { .. } => {
            node.children.iter().all(is_test)
        }
        _ => false,
    }
}

impl Context {
    fn ask(&mut self, cond: &Cond, invert: bool, scope: &Scope) -> Openness {
        if !scope.knows(cond.exprs()) {
            return Unknown;
        }
        self.test(cond, scope).map_or(Erred, |holds| if holds != invert { Open } else { Shut })
    }
}

impl Live<'_> {
    pub(super) fn is_open(&mut self, cx: &mut Context, scope: &Scope) -> bool {
        matches!(self.ask(cx, scope), Open | Unknown)
    }

    fn ask(&mut self, cx: &mut Context, scope: &Scope) -> Openness {
        match &self.node.kind {
            Kind::Condition(cond) => cx.ask(cond, false, scope),
            Kind::Inverter if is_test(self.node) => match self.children[0].ask(cx, scope) {
                Open => Shut,
                Shut => Open,
                other => other,
            },
            Kind::Sequence { threshold: None, .. } => {
                let (mut so_far, scope) = (Open, &self.bound(scope));
                for child in &mut self.children {
                    match child.ask(cx, scope) {
                        refusal @ (Shut | Erred) => return refusal,
                        Unknown => so_far = Unknown,
                        Open => {}
                    }
                    if !is_test(child.node) {
                        break;
                    }
                }
                so_far
            }
            Kind::Selector { .. } | Kind::RandomSelector | Kind::UtilitySelector(_) => {
                let mut so_far = Shut;
                for child in &mut self.children {
                    match child.ask(cx, scope) {
                        Open => return Open,
                        doubt @ (Unknown | Erred) if so_far != Unknown => so_far = doubt,
                        _ => {}
                    }
                }
                so_far
            }
            Kind::Guard(_) | Kind::Cooldown { .. } | Kind::Timeout(_) | Kind::Finally(_) | Kind::Subtree { .. } => {
                self.passage(cx, scope).map_or_else(|refusal| refusal, |inside| self.children[0].ask(cx, &inside))
            }
            _ => Open,
        }
    }

    /// The scope inside this node, unless it is a gate that is closed now.
    pub(super) fn passage(&mut self, cx: &mut Context, scope: &Scope) -> Result<Scope, Openness> {
        match &self.node.kind {
            Kind::Guard(guard) => match cx.ask(&guard.cond, guard.invert, scope) {
                Open | Unknown => Ok(self.bound(scope)),
                refusal => Err(refusal),
            },
            Kind::Cooldown { .. } if !cx.has_come(&mut self.ready_at) => Err(Shut),
            Kind::Subtree { argument: Some(argument) } if scope.knows([argument]) => {
                Ok(scope.without_names().with([(self.node.id, cx.evaluate(argument, scope).map_err(|_| Erred)?)]))
            }
            Kind::Subtree { .. } => Ok(scope.without_names()),
            _ => Ok(self.bound(scope)),
        }
    }
}
