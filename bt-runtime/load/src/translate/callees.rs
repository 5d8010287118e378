//! Finds what a tree calls, and checks each use as the constants of a compiled tree do.

use super::tree::Translator;
use crate::expressions::{Expr, Kind, Place, Root};
use crate::library::{AsHook, Callee, Parameter, Role, Use};
use crate::machine::code::Hook;
use crate::types::{Context, Ty};
use crate::typing::{Checked, advice, all};
use bt_compiler::ast::{Call, Usage};
use bt_compiler::ir::NodeId;
use bt_compiler::tokens::{self, Code};
use bt_compiler::{diagnostics, parse};
use bt_core::NodeKind;
use std::sync::Arc;

impl<C: Context> Translator<'_, '_, '_, C> {
    /// What a call names, if it fits its place.
    pub fn callee(&mut self, call: &Call) -> Checked<Arc<Callee<C>>> {
        let callee = self.find(call)?;
        let (name, metadata, given) = (call.keyword(), callee.facts.metadata, call.arguments.len());
        let (least, most) = callee.facts.children;
        let event = self.event?.or(self.checker.types.find::<()>());
        let problem = match (call.usage, metadata.kind) {
            (Usage::Action, NodeKind::Control) => "is a control node: give it children, in `{ .. }`".to_owned(),
            (Usage::Condition, NodeKind::Action | NodeKind::Control) => {
                "is an action, not a condition: test a `#[condition]` or a comparison here".to_owned()
            }
            (Usage::Control { .. }, NodeKind::Condition) => {
                "takes no children: to gate them, write `guard(..) { .. }`".to_owned()
            }
            (Usage::Control { .. }, NodeKind::Action) => "takes no children: put `;` between nodes".to_owned(),
            (Usage::Control { children }, _) if children < least => {
                format!("has too few children: give it at least {least}")
            }
            (Usage::Control { children }, _) if children > most => {
                format!("has too many children: give it at most {most}")
            }
            _ if given != metadata.parameters.len() => {
                let names: Vec<_> = metadata.parameters.iter().map(|parameter| parameter.name).collect();
                let (wanted, plural) = (names.len(), if names.len() == 1 { "" } else { "s" });
                format!("takes {wanted} argument{plural} but is given {given}: write `{name}({})`", names.join(", "))
            }
            _ => match callee.signature.event.filter(|&theirs| Some(theirs) != event) {
                None => return Ok(callee),
                Some(theirs) => {
                    format!("takes `{0}` events: put `#[event({0})]` on this tree", self.checker.types[theirs].name)
                }
            },
        };
        self.checker.refuse(&call.path, format!("`{name}` {problem}"))
    }

    fn find(&mut self, call: &Call) -> Checked<Arc<Callee<C>>> {
        if !call.turbofish.is_empty() {
            return self.checker.refuse(&call.turbofish, "a tree file cannot give generic arguments: remove them");
        }
        let (name, path) = (call.keyword(), call.path.to_string().replace(' ', ""));
        if let Some(tree) = self.trees.get(&name).filter(|_| call.is_bare()) {
            return tree.clone();
        }
        if let Some((_, callee)) =
            self.library.callees.get(&*name).filter(|(listed, _)| call.is_bare() || *listed == path)
        {
            return Ok(Arc::clone(callee));
        }
        let names = self.library.callees.keys().copied().chain(self.trees.keys().map(String::as_str));
        let fix = match parse::meant_built_in(&name).filter(|_| diagnostics::nearest(&name, names.clone()).is_none()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => advice(&name, names, "a file can call only what `library!` lists"),
        };
        self.checker.refuse(&call.path, format!("cannot find the node `{path}`: {fix}"))
    }

    pub fn arguments(&mut self, call: &Call, callee: &Callee<C>) -> Checked<Vec<Expr>> {
        all(call
            .arguments
            .iter()
            .zip(&callee.signature.parameters)
            .map(|(code, &parameter)| self.argument(code, parameter)))
    }

    fn argument(&mut self, code: &Code, Parameter { ty, is_reference }: Parameter) -> Checked<Expr> {
        let (checker, written) = (&mut *self.checker, code.raw());
        if !is_reference {
            return checker.value_of(code, Some(ty));
        }
        let parsed = checker.parse(code)?;
        let is_text = Some(ty) == checker.types.find::<str>();
        let mut given = checker.expression(&parsed, Some(ty))?;
        if is_text && given.expr.ty == Ty::TEXT {
            given = checker.borrowed(&parsed, given)?;
        }
        let (ours, theirs) = (&checker.types[given.expr.ty].name, &checker.types[ty].name);
        let is_slice = ours
            .strip_prefix("Vec<")
            .and_then(|item| item.strip_suffix('>'))
            .is_some_and(|item| *theirs == format!("[{item}]"));
        let fits = given.expr.ty == ty
            || is_slice
            || is_text && [checker.types.find::<String>(), Some(Ty::TEXT)].contains(&Some(given.expr.ty));
        if !fits || given.references == 0 {
            let fix = if fits { format!(": write `&{}`", code.text()) } else { String::new() };
            return checker
                .refuse(written, format!("expected `&{theirs}`, found `{}`{fix}", checker.type_name(&given)));
        }
        if matches!(given.expr.kind, Kind::Place(Place { root: Root::Field(_), .. })) {
            return checker.refuse(
                written,
                "a leaf is given the whole context, so cannot borrow a field too: read the field in the leaf",
            );
        }
        Ok(given.expr)
    }

    /// `told` is what it is given after the context.
    pub fn hook(&mut self, node: NodeId, function: &Code, told: Option<Parameter>) -> Checked<Hook<C>> {
        let written = tokens::unwrapped(&function.0);
        let Some((call, _)) = parse::path(&written).filter(|(_, length)| *length == written.len()) else {
            self.checker.parse(function)?;
            return self.checker.refuse(function.raw(), "in a tree file, a hook is the name of an action");
        };
        let callee = self.find(&call)?;
        let (signature, hears_errors) = (&callee.signature, told.is_some_and(|told| told.is_reference));
        let returns_fit =
            signature.as_hook == AsHook::ReturnsNothing || signature.as_hook == AsHook::ReturnsResult && !hears_errors;
        match &callee.role {
            Role::Leaf(leaf) if returns_fit && signature.parameters == told.as_slice() => {
                let arguments = told.map(|told| Expr { ty: told.ty, kind: Kind::Place(Place::at(Root::Subject)) });
                Ok(Hook {
                    call: leaf.once,
                    written: Use { node: node.0 as u32, arguments: arguments.into_iter().collect(), value: None },
                })
            }
            _ => {
                let told = told.map(|told| {
                    format!(" and a `{}{}`", if told.is_reference { "&" } else { "" }, self.checker.types[told.ty].name)
                });
                let fix = format!(
                    "name an action that takes only the context{}, and returns nothing",
                    told.unwrap_or_default()
                );
                self.checker.refuse(function.raw(), format!("`{}` cannot be this hook: {fix}", call.keyword()))
            }
        }
    }
}
