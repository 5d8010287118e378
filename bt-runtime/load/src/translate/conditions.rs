//! The bindings that a node's code sees, its conditions, and their signals.

use super::tree::Translator;
use crate::expressions::{
    Comparand, Comparison, Condition, Expr, Key, Kind, Let, Place, Root, Source, Sources, inner_handle,
};
use crate::library::Role;
use crate::types::{Context, Ty};
use crate::typing::{Checked, Matcher, Reported, Typed, all};
use bt_compiler::ast::{self, Cond, KeyTest};
use bt_compiler::ir::{self, FieldId, NodeId, Site, SiteId};
use bt_compiler::layout::{Bound, Holder};
use bt_compiler::tokens::{Code, name_of};
use proc_macro2::TokenStream;
use std::sync::Arc;

impl<C: Context> Translator<'_, '_, '_, C> {
    /// Brings into scope the bindings that some of a node's code names.
    pub fn see(&mut self, id: NodeId, code: &TokenStream) {
        self.checker.variables.clear();
        for Bound { holder, variables } in self.layout.named(id, code) {
            for variable in variables.into_iter().map(name_of) {
                let place = match holder {
                    Holder::Parameters => self.parameter(&variable),
                    Holder::Field { field, pattern, .. } => self.bound(field, pattern, &variable),
                    Holder::Untyped(_) => Err(Reported),
                };
                let view = place.map(|place| self.checker.view(place));
                self.checker.variables.insert(variable, view);
            }
        }
    }

    fn parameter(&self, name: &str) -> Checked<Expr> {
        let index = self
            .layout
            .tree
            .parameters
            .iter()
            .position(|parameter| name_of(&parameter.name) == name)
            .ok_or(Reported)?;
        Ok(Expr { ty: self.parameters[index]?, kind: Kind::Place(Place::at(Root::Value(index))) })
    }

    fn bound(&mut self, field: FieldId, pattern: &ast::Pattern, name: &str) -> Checked<Expr> {
        let (index, ty) = self.value(field)?;
        let matcher = self.matcher(pattern, ty)?;
        let variable = matcher.variables.iter().find(|variable| variable.name == name).ok_or(Reported)?;
        Ok(self.checker.place_of(variable, Root::Value(index)))
    }

    pub fn matcher(&mut self, pattern: &ast::Pattern, ty: Ty) -> Checked<Arc<Matcher>> {
        let checker = &mut *self.checker;
        self.matchers
            .entry(std::ptr::from_ref(pattern).addr())
            .or_insert_with(|| checker.matcher(pattern, ty).map(Arc::new))
            .clone()
    }

    /// Brings into scope the variables of a pattern that the subject has matched.
    pub fn see_subject(&mut self, matcher: &Matcher) {
        for variable in &matcher.variables {
            let view = self.checker.view(self.checker.place_of(variable, Root::Subject));
            self.checker.variables.insert(variable.name.clone(), Ok(view));
        }
    }

    pub fn condition(&mut self, cond: &Cond) -> Checked<Condition<C>> {
        Ok(match cond {
            Cond::Not(inner) => Condition::Not(Arc::new(self.condition(inner)?)),
            Cond::All(parts) => Condition::All(all(parts.iter().map(|part| self.condition(part).map(Arc::new)))?),
            Cond::Any(parts) => Condition::Any(all(parts.iter().map(|part| self.condition(part).map(Arc::new)))?),
            Cond::Rust(test) => Condition::Plain(self.checker.value_of(test, Some(Ty::BOOL))?),
            Cond::Let(test) => Condition::Let(Box::new(self.let_condition(test)?)),
            Cond::Leaf(call) => {
                let callee = self.callee(call)?;
                let Role::Leaf(leaf) = &callee.role else {
                    return self.checker.refuse(&call.path, "a tree is not a condition");
                };
                Condition::Leaf(leaf.test, self.arguments(call, &callee)?.into())
            }
            Cond::Key(place, KeyTest::Exists) => {
                let key = self.key(place)?;
                if self.checker.types[key.ty].abilities.existence.is_none() {
                    let message = format!(
                        "`bb_key_exists` cannot tell whether a `{}` exists: it works on an `Option` or a `Weak`",
                        self.checker.types[key.ty].name
                    );
                    return self.checker.refuse(place.raw(), message);
                }
                Condition::Exists(key)
            }
            Cond::Key(place, KeyTest::Equals(other)) => self.key_comparison(place, Comparison::Equal, other)?,
            Cond::Key(place, KeyTest::Greater(other)) => self.key_comparison(place, Comparison::Greater, other)?,
        })
    }

    pub fn let_condition(&mut self, ast::Let { binding, value, more }: &ast::Let) -> Checked<Let<C>> {
        let value = match &binding.ty {
            Some(ty) => self.checker.written_type(ty).and_then(|ty| self.checker.value_of(value, Some(ty)))?,
            None => self.checker.value_of(value, None)?,
        };
        let matcher = self.matcher(&binding.pattern, value.ty)?;
        self.see_subject(&matcher);
        Ok(Let {
            value,
            pattern: matcher.pattern.clone(),
            more: more.as_ref().map(|more| self.condition(more)).transpose()?,
        })
    }

    fn place_in(&mut self, code: &Code) -> Checked<(Place, Ty)> {
        let written = self.checker.parse(code)?;
        match self.checker.expression(&written, None)?.expr {
            Expr { ty, kind: Kind::Place(place) } => Ok((place, ty)),
            _ => self.checker.refuse(code.raw(), format!("expected a field, such as `{}.alarm`", self.checker.context)),
        }
    }

    fn as_key(&self, place: Place, ty: Ty) -> Option<Key> {
        let key = &self.checker.types[ty];
        Some(Key { place, access: key.abilities.key?, ty: key.key_value? })
    }

    fn key(&mut self, code: &Code) -> Checked<Key> {
        let (place, ty) = self.place_in(code)?;
        self.as_key(place, ty).ok_or(Reported).or_else(|_| {
            let name = &self.checker.types[ty].name;
            self.checker.refuse(
                code.raw(),
                format!("a `{name}` is not a `Key`: make the field a `Key<{name}>`, or compare it with `==` or `>`"),
            )
        })
    }

    fn key_comparison(&mut self, place: &Code, comparison: Comparison, other: &Code) -> Checked<Condition<C>> {
        let (key, written) = (self.key(place)?, self.checker.parse(other)?);
        let ours = Typed::from(Expr { ty: key.ty, kind: Kind::Place(key.place.clone()) });
        let operator = if comparison.is_equality() { quote::quote!(==) } else { quote::quote!(>) };
        self.checker.comparable(place.raw(), &ours, operator, comparison)?;
        let mut theirs = self.checker.expression(&written, Some(key.ty))?;
        if let (Kind::Place(place), 0) = (&theirs.expr.kind, theirs.references)
            && self.checker.types[theirs.expr.ty].name.split('<').next().is_some_and(|name| name.ends_with("Key"))
            && let Some(other) = self.as_key(place.clone(), theirs.expr.ty).filter(|other| other.ty == key.ty)
        {
            return Ok(Condition::Compare(key, comparison, Comparand::Key(other)));
        }
        if theirs.expr.ty == key.ty && theirs.references == 1 {
            theirs.references = 0;
        }
        self.checker.comparable_with(&written, &ours, &theirs, comparison)?;
        Ok(Condition::Compare(key, comparison, Comparand::Value(theirs.expr)))
    }

    pub fn sources(&mut self, id: SiteId) -> Checked<Arc<Sources<C>>> {
        if let Some(known) = self.signals.get(&id) {
            return known.clone();
        }
        let Some(Site::Signals(signals)) = self.program.sites.get(&id) else { return Err(Reported) };
        let places = signals.sources.iter().filter_map(|source| source.place()).map(Code::raw);
        self.see(id.node, &quote::quote!(#(#places,)*));
        let sources = all(signals.sources.iter().map(|&source| self.source(source))).map(|sources| {
            let is_complete =
                !signals.is_polled && !sources.is_empty() && sources.iter().all(|(_, _, is_complete)| *is_complete);
            let stamps = sources.iter().map(|(_, stamps, _)| stamps).sum();
            Arc::new(Sources { all: sources.into_iter().map(|(source, ..)| source).collect(), stamps, is_complete })
        });
        self.signals.entry(id).or_insert(sources).clone()
    }

    /// With how many stamps it has, and whether those are all that it depends on.
    fn source(&mut self, source: ir::Source<'_>) -> Checked<(Source<C>, usize, bool)> {
        match source {
            ir::Source::Listed(code) => {
                let (place, ty) = self.place_in(code)?;
                let Some(read) = self.checker.types[ty].abilities.signal else {
                    let name = &self.checker.types[ty].name;
                    return self
                        .checker
                        .refuse(code.raw(), format!("a `{name}` cannot be observed: list a `Key` or a `Signal`"));
                };
                Ok((Source::Place(place, read, code.has_calls()), 1, true))
            }
            ir::Source::Key(code) | ir::Source::Presence(code) => {
                let (key, types) = (self.key(code)?, &self.checker.types);
                let handle = std::iter::successors(Some(key.ty), |&ty| inner_handle(types, ty)).last();
                let can_expire =
                    handle.and_then(|ty| types[ty].abilities.existence).is_some_and(|existence| existence.can_expire);
                Ok((
                    Source::Place(key.place, key.access.signal, code.has_calls()),
                    1,
                    !(can_expire && matches!(source, ir::Source::Presence(_))),
                ))
            }
            ir::Source::Condition { call, is_trusted } => {
                let callee = self.callee(call)?;
                let Role::Leaf(leaf) = &callee.role else { return Err(Reported) };
                Ok((
                    Source::Condition(leaf.signals),
                    leaf.stamps,
                    (is_trusted || leaf.stamps > 0) && !callee.facts.is_volatile,
                ))
            }
        }
    }
}
