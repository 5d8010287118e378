//! Literals, names and places.

use super::{Checked, Checker, MAX_DEPTH, Reported, Typed, advice};
use crate::expressions::{Expr, Kind, Place, Root, Scope, Step};
use crate::intern;
use crate::types::{Field, Primitive, Scalar, Shape, Ty};
use bt_compiler::tokens::durations::duration_nanos;
use bt_compiler::tokens::{is_capitalised, name_of, text};
use bt_core::Failure;
use quote::ToTokens;
use std::sync::Arc;
use std::time::Duration;

const SUBSET: &str =
    "a tree file cannot have this: it has literals, fields, bindings and operators. Put the rest in a leaf";

pub(super) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

pub(super) fn without_parentheses(written: &syn::Expr) -> &syn::Expr {
    if let syn::Expr::Paren(inner) = written { without_parentheses(&inner.expr) } else { written }
}

fn scalar(value: Scalar, ty: Primitive) -> Expr {
    Expr { ty: ty.ty(), kind: Kind::Scalar(value) }
}

impl Checker<'_> {
    /// `hint` is the type that is wanted, which decides that of a number or a `None`.
    pub fn expression(&mut self, written: &syn::Expr, hint: Option<Ty>) -> Checked<Typed> {
        if self.depth == MAX_DEPTH {
            return self.refuse(written, "this expression is nested too deeply: move it into a leaf");
        }
        self.depth += 1;
        let typed = self.by_form(written, hint);
        self.depth -= 1;
        typed
    }

    fn by_form(&mut self, written: &syn::Expr, hint: Option<Ty>) -> Checked<Typed> {
        use syn::Expr as E;
        if written.to_token_stream().into_iter().next().is_some_and(|first| bt_compiler::tokens::is_punct(&first, '#'))
        {
            return self.refuse(written, SUBSET);
        }
        Ok(match written {
            E::Paren(inner) => return self.expression(&inner.expr, hint),
            E::Lit(literal) => self.literal(&literal.lit, false, hint)?,
            E::Path(syn::ExprPath { qself: None, path, .. }) => match path.get_ident() {
                Some(name) if !is_capitalised(name) => return self.variable(name),
                _ => self.constructed(written, hint)?,
            },
            E::Field(access) => return self.field(access),
            E::Index(access) => self.item(access)?,
            E::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => {
                let pointer = self.expression(expr, None)?;
                return self.follow(&pointer).map_or_else(
                    || {
                        let message =
                            format!("a `{}` has nothing for `*` to read: remove the `*`", self.type_name(&pointer));
                        self.refuse(written, message)
                    },
                    Ok,
                );
            }
            E::Reference(syn::ExprReference { mutability: None, expr, .. }) => {
                return self.expression(expr, hint).and_then(|typed| self.borrowed(expr, typed));
            }
            E::Unary(unary) => self.unary(unary, hint)?,
            E::Binary(binary) => self.binary(binary, hint)?,
            E::Cast(cast) => self.cast(cast)?,
            E::Call(_) | E::Struct(_) | E::Tuple(_) | E::Array(_) => self.constructed(written, hint)?,
            E::MethodCall(call) => self.about_failure(call)?,
            _ => return self.refuse(written, SUBSET),
        }
        .into())
    }

    pub(super) fn literal(&mut self, literal: &syn::Lit, is_negated: bool, hint: Option<Ty>) -> Checked<Expr> {
        let suffix = literal.suffix();
        let written = self.types.named(suffix).flatten().and_then(Ty::primitive).filter(|ty| ty.is_number());
        let chosen = |fits, usual| written.or(hint.filter(|ty| ty.is(fits)).and_then(Ty::primitive)).unwrap_or(usual);
        let (digits, ty) = match literal {
            syn::Lit::Int(number) => (number.base10_digits(), chosen(Primitive::is_integer, Primitive::I32)),
            syn::Lit::Float(number) => (number.base10_digits(), chosen(Primitive::is_float, Primitive::F64)),
            _ if is_negated || !suffix.is_empty() => return self.refuse(literal, "expected a number"),
            syn::Lit::Bool(truth) => return Ok(scalar(Scalar::Bool(truth.value), Primitive::Bool)),
            syn::Lit::Char(letter) => return Ok(scalar(Scalar::Char(letter.value()), Primitive::Char)),
            syn::Lit::Str(text) => return Ok(scalar(Scalar::Text(intern::text(&text.value())), Primitive::Text)),
            _ => return self.refuse(literal, SUBSET),
        };
        if written.is_none() && !suffix.is_empty() {
            let nanos = syn::parse2(literal.to_token_stream()).ok().and_then(|literal| duration_nanos(&literal));
            return match nanos {
                Some(_) if is_negated => self.refuse(literal, "a duration cannot be negative"),
                Some(nanos) => Ok(scalar(Scalar::Duration(Duration::from_nanos(nanos)), Primitive::Duration)),
                None => self
                    .refuse(literal, format!("unknown unit `{suffix}`: expected `ns`, `us`, `ms`, `s`, `min` or `h`")),
            };
        }
        let digits = format!("{}{digits}", if is_negated { "-" } else { "" });
        let is_decimal = !["0b", "0o"].iter().any(|base| text(literal).starts_with(base));
        let float = |value: Option<f64>| value.filter(|value| value.is_finite() && is_decimal).map(Scalar::Float);
        let value = match ty {
            Primitive::F32 => float(digits.parse::<f32>().ok().map(f64::from)),
            Primitive::F64 => float(digits.parse().ok()),
            _ if is_negated && !ty.is_signed() => None,
            _ => digits.parse().ok().filter(|value| ty.range().contains(value)).map(Scalar::Integer),
        };
        let (name, (least, most)) = (&self.types[ty.ty()].name, ty.range().into_inner());
        let range =
            if ty.is_integer() { format!(", which holds whole numbers from {least} to {most}") } else { String::new() };
        match value {
            Some(value) => Ok(scalar(value, ty)),
            None => self.refuse(literal, format!("{digits} does not fit `{name}`{range}")),
        }
    }

    fn variable(&mut self, written: &syn::Ident) -> Checked<Typed> {
        let name = name_of(written);
        if let Some(variable) = self.variables.get(&name).cloned() {
            if matches!(&variable, Ok(Typed { expr: Expr { kind: Kind::Moved(_), .. }, .. })) {
                self.variables.remove(&name);
                self.variables.insert(format!("moved {name}"), Err(Reported));
            }
            return variable;
        }
        let (context, fields) =
            (&self.context, self.context_shape.variants().iter().flat_map(|variant| &variant.fields));
        let message = if name == *context {
            format!("`{name}` is the context, which every leaf is given: name one of its fields, or leave it out")
        } else if self.variables.contains_key(&format!("moved {name}")) {
            format!("`{name}` has been given away by this `yield` already")
        } else if fields.into_iter().any(|field| field.name == name) {
            format!("cannot find `{name}`: did you mean `{context}.{name}`?")
        } else {
            let names = self.variables.keys().map(String::as_str).chain([&**context]);
            match bt_compiler::diagnostics::nearest(&name, names) {
                Some(meant) => format!("cannot find `{name}`: did you mean `{meant}`?"),
                None => format!("cannot find `{name}`: bind it with `let`, or make it a parameter of the tree"),
            }
        };
        self.refuse(written, message)
    }

    /// What `*` gives.
    fn follow(&self, Typed { expr, references }: &Typed) -> Option<Typed> {
        if *references > 0 {
            return Some(Typed { expr: expr.clone(), references: references - 1 });
        }
        let (Kind::Place(place), pointer) = (&expr.kind, &self.types[expr.ty]) else { return None };
        Some(
            Expr {
                ty: pointer.pointee?,
                kind: Kind::Place(place.clone().then(Step::Follow(pointer.abilities.pointer?.1))),
            }
            .into(),
        )
    }

    fn field(&mut self, access: &syn::ExprField) -> Checked<Typed> {
        let name = member_name(&access.member);
        if matches!(&*access.base, syn::Expr::Path(base) if base.path.get_ident().is_some_and(|base| name_of(base) == self.context))
        {
            let (shape, owner) = (self.context_shape, &self.context_names[0]);
            return self.field_of(access, shape, owner, |index| Place::at(Root::Field(index)));
        }
        let has_field = |shape: &Shape| match shape {
            Shape::Struct(only) => only.fields.iter().any(|field| field.name == name),
            other => matches!(other, Shape::Tuple(_)),
        };
        let mut base = self.expression(&access.base, None)?.expr;
        for _ in 0..MAX_DEPTH {
            match self.follow(&base.clone().into()).filter(|_| !has_field(&self.types[base.ty].shape)) {
                Some(pointee) => base = pointee.expr,
                None => break,
            }
        }
        let Kind::Place(place) = base.kind else {
            return self.refuse(access, "only a binding or a field has fields to read");
        };
        let owner = self.types[base.ty].clone();
        let part = owner.abilities.structure.map(|structure| structure.part);
        self.field_of(access, &owner.shape, &owner.name, |index| {
            part.into_iter().fold(place, |place, part| place.then(Step::Part(part, index)))
        })
    }

    fn field_of(
        &mut self,
        access: &syn::ExprField,
        shape: &Shape,
        owner: &str,
        place: impl FnOnce(usize) -> Place,
    ) -> Checked<Typed> {
        let name = member_name(&access.member);
        let fields = if let Shape::Struct(only) = shape { &only.fields[..] } else { &[] };
        let found = match (shape, &access.member) {
            (Shape::Tuple(items), syn::Member::Unnamed(syn::Index { index, .. })) => items
                .get(*index as usize)
                .map(|&ty| (*index as usize, Field { name: "", ty: Some(ty), is_reference: false })),
            _ => fields.iter().cloned().enumerate().find(|(_, field)| field.name == name),
        };
        let message = match found {
            Some((index, Field { ty: Some(ty), is_reference, .. })) if self.types[ty].abilities.temporary.is_some() => {
                return Ok(Typed {
                    expr: Expr { ty, kind: Kind::Place(place(index)) },
                    references: is_reference.into(),
                });
            }
            Some(_) => format!("a tree file cannot read `{name}`, because of its type: read it in a leaf"),
            None if *shape == Shape::Opaque => format!(
                "a tree file cannot see into a `{owner}`: only types with `#[derive(Fields)]` show their fields"
            ),
            None => format!(
                "`{owner}` has no field `{name}`: {}",
                advice(&name, fields.iter().map(|field| field.name), "check its spelling")
            ),
        };
        self.refuse(&access.member, message)
    }

    /// The index is a literal, so that its bounds are checked on loading.
    fn item(&mut self, access: &syn::ExprIndex) -> Checked<Expr> {
        let array = self.expression(&access.expr, None)?.expr;
        let array = self.follow(&array.clone().into()).map_or(array, |pointee| pointee.expr);
        let (Kind::Place(place), &Shape::Array(ty, length)) = (array.kind, &self.types[array.ty].shape) else {
            return self.refuse(access, "a tree file can index only an array, in a field or a binding");
        };
        match self.value(&access.index, Some(Primitive::Usize.ty()))?.kind {
            Kind::Scalar(Scalar::Integer(index)) if index < length as i128 => Ok(Expr {
                ty,
                kind: Kind::Place(place.then(Step::Part(self.types.structure(array.ty).part, index as usize))),
            }),
            _ => self.refuse(&access.index, format!("expected a number below {length}, written out")),
        }
    }

    pub fn borrowed(&mut self, inner: &syn::Expr, Typed { mut expr, references }: Typed) -> Checked<Typed> {
        if !matches!(expr.kind, Kind::Place(_)) {
            if !expr.is_constant() {
                return self
                    .refuse(inner, "`&` goes before a binding, a field or a literal: bind this with `let` first");
            }
            self.storable(inner, expr.ty)?;
            let mut constant = self.types.stored(expr.ty);
            expr.write(&Scope::new(&self.types, &[]), &(), &mut *constant)
                .or_else(|error| self.refuse(inner, error))?;
            expr.kind = Kind::Place(Place::at(Root::Constant(Arc::new(constant))));
        }
        Ok(Typed { expr, references: references + 1 })
    }

    /// The only methods: those that `when` needs.
    fn about_failure(&mut self, call: &syn::ExprMethodCall) -> Checked<Expr> {
        let (mut receiver, mut methods) = (&*call.receiver, vec![call]);
        if let syn::Expr::MethodCall(first) = receiver {
            receiver = &first.receiver;
            methods.insert(0, first);
        }
        let is_failure = |typed: &Typed| {
            Some(typed.expr.ty) == self.types.find::<Failure>()
                && matches!(&typed.expr.kind, Kind::Place(Place { root: Root::Subject, steps }) if steps.is_empty())
        };
        let is_about_failure =
            self.variables.get(&text(receiver)).is_some_and(|variable| variable.as_ref().is_ok_and(is_failure));
        let names: Vec<_> = methods.iter().map(|call| call.method.to_string()).collect();
        let is_plain = methods.iter().all(|call| call.args.is_empty() && call.turbofish.is_none());
        let test: fn(&Failure) -> bool = match &*names.join(".") {
            _ if !is_about_failure => {
                return self.refuse(&call.method, "a tree file cannot call methods: put this in a leaf");
            }
            "is_timeout" if is_plain => Failure::is_timeout,
            "is_stopped" if is_plain => Failure::is_stopped,
            "error.is_some" if is_plain => |failure| failure.error().is_some(),
            "error.is_none" if is_plain => |failure| failure.error().is_none(),
            _ => {
                return self.refuse(
                    call,
                    "expected `is_timeout()`, `is_stopped()`, `error().is_some()` or `error().is_none()`",
                );
            }
        };
        Ok(Expr { ty: Ty::BOOL, kind: Kind::Failure(test) })
    }
}
