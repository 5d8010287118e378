//! Checks each piece of the user's Rust in a tree, and makes it ready to run.

use super::fields::push;
use super::tree::Translator;
use crate::expressions::{Condition, Expr, Kind, Let, Literals, Place, Root};
use crate::library::{Parameter, Role, Use};
use crate::machine::code::{Arms, Dismantling, Hook, Index, ItemSource, Leaf, Lending, Making};
use crate::machine::store::NewCell;
use crate::types::{Context, Primitive, Scalar, Shape, Ty};
use crate::typing::{Checked, Reported, Typed, Variable, all};
use bt_compiler::ast;
use bt_compiler::ir::{FieldId, NodeId, Part, Site, SiteId, Slot};
use bt_compiler::kinds;
use bt_compiler::tokens::{Code, text};
use bt_core::{Failure, Status};
use quote::quote;
use std::sync::Arc;

/// A site that has passed its checks.
pub enum Ready<C: Context> {
    Leaf(Arc<Leaf>),
    Test(Arc<Condition<C>>),
    Bind(Arc<Let<C>>, Index),
    When(Arc<Expr>),
    Measure(Arc<Expr>),
    Float(Arc<Expr>, &'static str),
    Arms(Arc<Arms>),
    Make(Arc<Making>),
    Items(Arc<ItemSource>, FieldId),
    NextItem(FieldId, FieldId),
    Hook(Arc<Hook<C>>),
    /// Ranks or arguments.
    List(Arc<[Expr]>),
    Signals,
}

impl<'a, C: Context> Translator<'_, 'a, '_, C> {
    pub fn site(&mut self, id: SiteId, site: &Site<'a>) -> Checked<Ready<C>> {
        let node = id.node;
        Ok(match site {
            Site::Node { call, value } => Ready::Leaf(Arc::new(self.leaf(node, *call, value.as_ref())?)),
            Site::Inline { rust, value } => Ready::Make(Arc::new(self.inline(node, rust, value.as_ref())?)),
            Site::Statements(rust) => {
                return self
                    .checker
                    .refuse(rust.raw(), "a tree file cannot have statements: put them in an `#[action]`");
            }
            Site::Choose(choice) => {
                let message = "a tree file cannot make the tree of a `dyn(..)`: choose among subtrees with `switch`, or list a compiled subtree that has the `dyn`";
                return self.checker.refuse(choice.raw(), message);
            }
            Site::Test(cond) => {
                self.see(node, &cond.uses());
                Ready::Test(Arc::new(self.condition(cond)?))
            }
            Site::Bind(test, field) => {
                self.see(node, &test.uses());
                Ready::Bind(Arc::new(self.let_condition(test)?), self.value(*field)?.0)
            }
            Site::When(function) => Ready::When(Arc::new(self.when(node, function)?)),
            Site::Duration(length) => {
                let written = self.parsed(node, length)?;
                Ready::Measure(Arc::new(self.checker.value(&written, Some(Ty::DURATION))?))
            }
            Site::Count(count) => {
                let written = self.parsed(node, count)?;
                let typed = self.checker.expression(&written, None)?;
                if typed.references > 0 || !typed.expr.ty.is(Primitive::is_integer) {
                    let pointee = self.checker.types[typed.expr.ty].pointee.filter(|ty| ty.is(Primitive::is_integer));
                    return self.checker.mismatch(&written, &typed, pointee.unwrap_or(Primitive::U32.ty()));
                }
                if matches!(typed.expr.kind, Kind::Scalar(Scalar::Integer(..0))) {
                    return self.checker.refuse(&written, "a count cannot be negative");
                }
                Ready::Measure(Arc::new(typed.expr))
            }
            Site::Float(option, value) => Ready::Float(Arc::new(self.float(node, value)?), option),
            Site::Ranks(ranks) => {
                let one = || Ok(Expr { ty: Primitive::F64.ty(), kind: Kind::Scalar(Scalar::Float(1.0)) });
                Ready::List(all(ranks.iter().map(|rank| rank.map_or_else(one, |rank| self.float(node, rank))))?.into())
            }
            Site::Arm { scrutinee, arms, value } => {
                Ready::Arms(Arc::new(self.arms(node, scrutinee, arms, value.as_ref())?))
            }
            Site::Value { value, into, moved } => {
                Ready::Make(Arc::new(self.making(node, value, into.as_ref(), moved)?))
            }
            Site::Items(items, field) => Ready::Items(Arc::new(self.items(node, items)?), *field),
            Site::NextItem { items, item } => Ready::NextItem(*items, *item),
            Site::Hook { function, takes_status } => {
                let status = self.checker.types.find::<Status>().filter(|_| *takes_status);
                Ready::Hook(Arc::new(self.hook(
                    node,
                    function,
                    status.map(|ty| Parameter { ty, is_reference: false }),
                )?))
            }
            Site::Arguments(call) => {
                let callee = self.called[node.0].clone().ok_or(Reported)?;
                self.see(node, &call.uses());
                Ready::List(self.arguments(call, &callee)?.into())
            }
            Site::Signals(_) => self.sources(id).map(|_| Ready::Signals)?,
        })
    }

    fn parsed(&mut self, node: NodeId, code: &Code) -> Checked<syn::Expr> {
        self.see(node, &code.raw());
        self.checker.parse(code)
    }

    fn float(&mut self, node: NodeId, code: &Code) -> Checked<Expr> {
        self.parsed(node, code).and_then(|written| self.checker.float(&written))
    }

    fn leaf(&mut self, node: NodeId, call: Option<&ast::Call>, value: Option<&Slot<'a>>) -> Checked<Leaf> {
        let (callee, entry) = (self.called[node.0].clone().ok_or(Reported)?, &self.layout[node]);
        let Role::Leaf(leaf) = &callee.role else { return Err(Reported) };
        self.see(node, &call.map(ast::Call::uses).unwrap_or_default());
        let lends = matches!(entry.node.kind, kinds::Kind::Control(_)) || !entry.children.is_empty();
        let bindings = if lends { self.detach(node)? } else { Vec::new() };
        let arguments = call.map_or(Ok(Vec::new()), |call| self.arguments(call, &callee));
        if value.is_none() && callee.signature.hides_failure {
            return self.checker.refuse(
                self.at(node),
                "nothing takes this value, so a failure in it would be lost: bind it with `let`",
            );
        }
        let value = value.map(|slot| self.receiver(node, slot, callee.signature.value));
        let (arguments, value) = (arguments?.into(), value.transpose()?);
        let written = Use {
            node: node.0 as u32,
            arguments,
            value: value.map(|(index, _)| if lends { bindings.len() } else { index }),
        };
        let lending = lends.then(|| {
            let types = bindings.iter().map(|binding| binding.ty).chain(value.map(|(_, ty)| ty)).collect();
            let cell = push(&mut self.blueprint.cells, NewCell::Values(types));
            Lending { cell, bindings, value: value.map(|(index, _)| index), children: entry.children.len() }
        });
        let (holder, region) = (self.index(node.field(Part::Memory)).ok_or(Reported)?, self.regions[&entry.region]);
        let (is_test, traits, needs_vacating) = (callee.facts.is_test, callee.facts.traits, leaf.needs_vacating);
        let is_plain = call.is_some() && !lends && value.is_none();
        let (stop, literals) = (entry.stop().0 as u16, Literals::of(&written.arguments).filter(|_| is_plain));
        Ok(Leaf { written, holder, region, stop, is_test, traits, needs_vacating, lending, literals })
    }

    /// Has the variables in scope name clones, and gives what those are clones of.
    fn detach(&mut self, node: NodeId) -> Checked<Vec<Expr>> {
        let mut originals = Vec::new();
        for (name, variable) in std::mem::take(&mut self.checker.variables) {
            let Typed { expr, references } = variable?;
            self.checker.storable(self.at(node), expr.ty)?;
            if !self.checker.types.can(expr.ty, |abilities| abilities.clone.is_some()) {
                let message = format!(
                    "a control node is given a clone of `{name}`: derive `Clone` on `{}`",
                    self.checker.types[expr.ty].name
                );
                return self.checker.refuse(self.at(node), message);
            }
            let clone = Expr { ty: expr.ty, kind: Kind::Place(Place::at(Root::Value(push(&mut originals, expr)))) };
            self.checker.variables.insert(name, Ok(Typed { expr: clone, references }));
        }
        Ok(originals)
    }

    fn inline(&mut self, node: NodeId, rust: &Code, into: Option<&Slot<'a>>) -> Checked<Making> {
        let (written, hint) = (self.parsed(node, rust)?, into.map(|slot| self.receiver(node, slot, None)).transpose()?);
        let typed = self.checker.expression(&written, None)?;
        self.checker.expect(&written, &typed, typed.expr.ty)?;
        let (value, types) = (self.checker.owned(&written, typed)?, &self.checker.types);
        let given = match value.ty {
            _ if Some(value.ty) == types.find::<Status>() => types.find::<()>(),
            _ if !value.ty.is(|ty| ty != Primitive::Bool) => {
                return self
                    .checker
                    .refuse(&written, "this could fail the node by accident: write `condition(..)` or `value(..)`");
            }
            _ => Some(value.ty),
        };
        into.map(|slot| self.receiver(node, slot, given)).transpose()?;
        Ok(Making { moved: Vec::new(), moved_count: 0, value, into: hint.map(|(index, _)| index) })
    }

    /// A closure that tests a failure.
    fn when(&mut self, node: NodeId, function: &Code) -> Checked<Expr> {
        let failure = Expr {
            ty: self.checker.types.find::<Failure>().ok_or(Reported)?,
            kind: Kind::Place(Place::at(Root::Subject)),
        };
        match self.parsed(node, function)? {
            syn::Expr::Path(path) if text(&path) == "Failure::is_timeout" => {
                Ok(Expr { ty: Ty::BOOL, kind: Kind::Failure(Failure::is_timeout) })
            }
            syn::Expr::Closure(closure)
                if function.text().starts_with('|')
                    && closure.inputs.len() == 1
                    && matches!(closure.output, syn::ReturnType::Default)
                    && matches!(
                        &closure.inputs[0],
                        syn::Pat::Wild(_)
                            | syn::Pat::Ident(syn::PatIdent { by_ref: None, mutability: None, subpat: None, .. })
                    )
                    && text(&closure.inputs[0]) != self.checker.context
                    && !text(&closure.inputs[0]).starts_with(char::is_uppercase) =>
            {
                self.checker.variables.insert(text(&closure.inputs[0]), Ok(Typed { expr: failure, references: 1 }));
                self.checker.value(&closure.body, Some(Ty::BOOL))
            }
            _ => self
                .checker
                .refuse(function.raw(), "expected a test of the failure, such as `|failure| failure.is_timeout()`"),
        }
    }

    fn arms(&mut self, node: NodeId, scrutinee: &Code, arms: &[ast::Arm], value: Option<&Slot<'a>>) -> Checked<Arms> {
        let guards = arms.iter().flat_map(|arm| &arm.guard).chain([scrutinee]).map(Code::raw);
        self.see(node, &quote!(#(#guards,)*));
        let (into, written) =
            (value.map(|slot| self.receiver(node, slot, None)).transpose()?, self.checker.parse(scrutinee)?);
        let subject = match into {
            Some((_, ty)) => self.checker.value(&written, Some(ty))?.into(),
            None => self.checker.expression(&written, None)?,
        };
        let (ty, outer) = (subject.expr.ty, self.checker.variables.clone());
        let checked = all(arms.iter().map(|ast::Arm { pattern, guard }| {
            let matcher = self.matcher(pattern, ty)?;
            let is_copied = |variable: &Variable| subject.references == 0 && self.checker.types.is_copy(variable.ty);
            if into.is_none() && (!matcher.variables.iter().all(is_copied) || ty == Ty::TEXT && subject.references > 0)
            {
                return self
                    .checker
                    .refuse(&pattern.written, "this pattern cannot take that out of its place: write `_` for it");
            }
            let Some(guard) = guard else { return Ok((matcher.pattern.clone(), None)) };
            self.see_subject(&matcher);
            let guard = self.checker.value_of(guard, Some(Ty::BOOL));
            for name in matcher.variables.iter().map(|variable| &variable.name) {
                self.checker.variables.remove(name);
                self.checker.variables.extend(outer.get(name).map(|variable| (name.clone(), variable.clone())));
            }
            Ok((matcher.pattern.clone(), Some(guard?)))
        }))?;
        let unguarded: Vec<_> =
            checked.iter().filter(|(_, guard)| guard.is_none()).map(|(pattern, _)| pattern).collect();
        self.checker.exhaustive(&written, &unguarded, ty, "add an arm for it, or `_ => ..`")?;
        let entry = &self.layout[node];
        let reaches = matches!(entry.node.kind, kinds::Kind::Switch { reactive: Some(_), .. }).then(|| {
            let reaches = entry.children.iter().map(|&child| self.layout[child].reach());
            (self.regions[&entry.region], reaches.map(|stops| stops.start.0..stops.end.0).collect())
        });
        Ok(Arms { scrutinee: subject.expr, arms: checked, into: into.map(|(index, _)| index), reaches })
    }

    fn making(
        &mut self,
        node: NodeId,
        code: &Code,
        into: Option<&Slot<'a>>,
        owned: &[(&ast::Pattern, FieldId)],
    ) -> Checked<Making> {
        let (written, into) = (self.parsed(node, code)?, into.map(|slot| self.receiver(node, slot, None)).transpose()?);
        let (mut moved, mut moved_count, mut given_away) = (Vec::new(), 0, Vec::new());
        whole_names(&written, &mut given_away);
        for &(pattern, field) in owned {
            let (index, ty) = self.value(field)?;
            let (matcher, types) = (self.matcher(pattern, ty)?, &self.checker.types);
            let is_moved = matcher
                .variables
                .iter()
                .any(|variable| !types.is_copy(variable.ty) && given_away.contains(&variable.name));
            let mut how = Dismantling::Drop;
            for variable in &matcher.variables {
                let mut expr = self.checker.place_of(variable, Root::Value(index));
                if is_moved {
                    *self.part_of(&mut how, variable, pattern)? = Dismantling::Keep(moved_count);
                    (expr.kind, moved_count) = (Kind::Moved(moved_count), moved_count + 1);
                }
                self.checker.variables.insert(variable.name.clone(), Ok(expr.into()));
            }
            moved.extend(is_moved.then_some((index, how)));
        }
        let value = self.checker.value(&written, into.map(|(_, ty)| ty))?;
        Ok(Making { moved, moved_count, value, into: into.map(|(index, _)| index) })
    }

    fn part_of<'d>(
        &mut self,
        mut how: &'d mut Dismantling,
        variable: &Variable,
        pattern: &ast::Pattern,
    ) -> Checked<&'d mut Dismantling> {
        for &(ty, index) in &variable.path {
            if !matches!(self.checker.types[ty].shape, Shape::Tuple(_) | Shape::Array(..)) {
                return self
                    .checker
                    .refuse(&pattern.written, "a tree file cannot move a field out of a struct: bind the whole of it");
            }
            all(self.checker.types[ty]
                .shape
                .clone()
                .items()
                .map(|item| self.checker.storable(&pattern.written, item)))?;
            if matches!(how, Dismantling::Drop) {
                *how = Dismantling::Split(ty, self.checker.types.parts(ty, 0).map(|_| Dismantling::Drop).collect());
            }
            let Dismantling::Split(_, parts) = how else { return Err(Reported) };
            how = &mut parts[index];
        }
        Ok(how)
    }

    fn items(&mut self, node: NodeId, items: &Code) -> Checked<ItemSource> {
        let (mut written, (_, item)) = (&self.parsed(node, items)?, self.value(node.field(Part::Bound))?);
        while let syn::Expr::Paren(inner) = written {
            written = &inner.expr;
        }
        if let syn::Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) = written {
            if !item.is(Primitive::is_integer) {
                return self
                    .checker
                    .refuse(written, "a range counts in whole numbers: give the item a type such as `u32`");
            }
            let [start, end] = [start, end].map(|end| self.checker.value(end, Some(item)));
            return Ok(ItemSource::Range {
                start: start?,
                end: end?,
                is_inclusive: matches!(limits, syn::RangeLimits::Closed(_)),
            });
        }
        let hint = if let syn::Expr::Array(array) = written {
            Some(self.checker.types.compose(Shape::Array(item, array.elems.len())))
        } else {
            None
        };
        let typed = self.checker.expression(written, hint)?;
        if typed.references > 0
            || !matches!(self.checker.types[typed.expr.ty].shape, Shape::Array(found, _) if found == item)
        {
            let (wanted, found) = (&self.checker.types[item].name, self.checker.type_name(&typed));
            return self
                .checker
                .refuse(written, format!("expected a range or an array of `{wanted}`, found `{found}`"));
        }
        self.checker.owned(written, typed).map(ItemSource::Array)
    }
}

/// The names that a value is put together from, whole.
fn whole_names(written: &syn::Expr, names: &mut Vec<String>) {
    use syn::Expr as E;
    match written {
        E::Path(path) => names.extend(path.path.get_ident().map(bt_compiler::tokens::name_of)),
        E::Paren(inner) => whole_names(&inner.expr, names),
        E::Tuple(syn::ExprTuple { elems, .. })
        | E::Array(syn::ExprArray { elems, .. })
        | E::Call(syn::ExprCall { args: elems, .. }) => {
            elems.iter().for_each(|part| whole_names(part, names));
        }
        E::Struct(literal) => literal.fields.iter().for_each(|field| whole_names(&field.expr, names)),
        _ => {}
    }
}
