//! Tuples, arrays, options, structs and enum variants.

use super::expressions::member_name;
use super::operators::is_untyped;
use super::{Checked, Checker, advice, all};
use crate::expressions::{Expr, Kind};
use crate::types::{Form, Shape, Ty, Variant};
use bt_compiler::tokens::{is_capitalised, name_of, text};
use quote::ToTokens;

fn built(ty: Ty, variant: usize, parts: Vec<Expr>) -> Expr {
    Expr { ty, kind: Kind::Build(variant, parts.into()) }
}

impl Checker<'_> {
    pub(super) fn constructed(&mut self, written: &syn::Expr, hint: Option<Ty>) -> Checked<Expr> {
        let shape = hint.map_or(Shape::Opaque, |hint| self.types[hint].shape.clone());
        match written {
            syn::Expr::Tuple(tuple) => {
                let hints =
                    shape.items().filter(|_| matches!(shape, Shape::Tuple(_))).map(Some).chain(std::iter::repeat(None));
                let parts = all(tuple.elems.iter().zip(hints).map(|(part, hint)| self.value(part, hint)))?;
                Ok(built(self.compose(written, Shape::Tuple(parts.iter().map(|part| part.ty).collect()))?, 0, parts))
            }
            syn::Expr::Array(array) => {
                let typed = array.elems.iter().position(|item| !is_untyped(item)).unwrap_or(0);
                let (mut item, mut first) = (if let Shape::Array(item, _) = shape { Some(item) } else { None }, None);
                if let Some(written) = array.elems.iter().nth(typed) {
                    item = Some(first.insert(self.value(written, item)?).ty);
                }
                let Some(item) = item else { return self.refuse(written, "nothing says what type this array has") };
                let mut each = |(index, written)| {
                    first.take_if(|_| index == typed).map_or_else(|| self.value(written, Some(item)), Ok)
                };
                let items = all(array.elems.iter().enumerate().map(&mut each))?;
                Ok(built(self.compose(written, Shape::Array(item, items.len()))?, 0, items))
            }
            syn::Expr::Path(path) if path.path.is_ident("None") => match (hint, shape) {
                (Some(ty), Shape::Option(_)) => Ok(built(ty, 0, Vec::new())),
                (Some(ty), _) => self.refuse(written, format!("expected `{}`, found `None`", self.types[ty].name)),
                (None, _) => self.refuse(written, "nothing says what type this `None` has"),
            },
            syn::Expr::Path(path) => {
                let (ty, index, _) = self.variant(&path.path, Form::Unit)?;
                Ok(built(ty, index, Vec::new()))
            }
            syn::Expr::Call(call) => self.called(call, &shape),
            syn::Expr::Struct(literal) => self.with_named_fields(literal),
            _ => self.refuse(written, "expected a value"),
        }
    }

    fn called(&mut self, call: &syn::ExprCall, hint: &Shape) -> Checked<Expr> {
        let path = match &*call.func {
            syn::Expr::Path(syn::ExprPath { qself: None, path, .. })
                if path.segments.last().is_some_and(|last| is_capitalised(&last.ident)) =>
            {
                path
            }
            _ => {
                return self.refuse(
                    &call.func,
                    "a tree file cannot call a function in an expression: bind a leaf's value with `let`",
                );
            }
        };
        if let (true, Some(inner), 1) = (path.is_ident("Some"), call.args.first(), call.args.len()) {
            let inner = self.value(inner, if let Shape::Option(inner) = hint { Some(*inner) } else { None })?;
            return Ok(built(self.compose(call, Shape::Option(inner.ty))?, 1, vec![inner]));
        }
        let (ty, index, variant) = self.variant(path, Form::Tuple)?;
        self.has_fields(call, call.args.len(), variant.fields.len())?;
        Ok(built(
            ty,
            index,
            all(call.args.iter().zip(&variant.fields).map(|(part, field)| self.value(part, field.ty)))?,
        ))
    }

    pub(super) fn has_fields(&mut self, at: impl ToTokens, given: usize, wanted: usize) -> Checked<()> {
        if given == wanted {
            Ok(())
        } else {
            self.refuse(at, format!("expected {wanted} in the brackets, found {given}"))
        }
    }

    fn with_named_fields(&mut self, literal: &syn::ExprStruct) -> Checked<Expr> {
        if literal.dot2_token.is_some() || literal.qself.is_some() {
            return self.refuse(literal, "write out each field");
        }
        let (ty, index, variant) = self.variant(&literal.path, Form::Named)?;
        let mut parts = vec![None; variant.fields.len()];
        all(literal.fields.iter().map(|given| {
            let position = self.position(&variant, &given.member, |position| parts[position].is_some())?;
            parts[position] = Some(self.value(&given.expr, variant.fields[position].ty));
            Ok(())
        }))?;
        let mut present = |(part, field): (Option<_>, &crate::types::Field)| {
            part.unwrap_or_else(|| self.refuse(&literal.path, format!("the field `{}` is missing: add it", field.name)))
        };
        Ok(built(ty, index, all(parts.into_iter().zip(&variant.fields).map(&mut present))?))
    }

    pub(super) fn position(
        &mut self,
        variant: &Variant,
        member: &syn::Member,
        is_taken: impl Fn(usize) -> bool,
    ) -> Checked<usize> {
        let (name, names) = (member_name(member), || variant.fields.iter().map(|field| field.name));
        match names().position(|field| field == name) {
            Some(position) if is_taken(position) => self.refuse(member, format!("`{name}` is given twice: remove one")),
            Some(position) => Ok(position),
            None => self.refuse(
                member,
                format!("`{}` has no field `{name}`: {}", variant.name, advice(&name, names(), "check its spelling")),
            ),
        }
    }

    /// The struct, or the variant of an enum, that a path names.
    pub(super) fn variant(&mut self, path: &syn::Path, form: Form) -> Checked<(Ty, usize, Variant)> {
        let names: Vec<_> = path.segments.iter().map(|segment| name_of(&segment.ident)).collect();
        if path.leading_colon.is_some()
            || names.len() > 2
            || path.segments.iter().any(|segment| !segment.arguments.is_none())
        {
            return self.refuse(path, "expected a name such as `Pos` or `Mood::Angry`, with no more of a path");
        }
        if names.len() == 1 && self.types.named(&names[0]).is_none() {
            let has_it = |name: &&str| {
                let shape = self.types.named(name).flatten().map(|ty| &self.types[ty].shape);
                matches!(shape, Some(Shape::Enum(variants)) if variants.iter().any(|variant| variant.name == names[0]))
            };
            if let Some(owner) = self.types.names().filter(has_it).min() {
                return self.refuse(path, format!("cannot find `{0}`: did you mean `{owner}::{0}`?", names[0]));
            }
            if form == Form::Unit && names[0] == names[0].to_uppercase() {
                return self.refuse(path, "a tree file cannot name Rust's constants: write the value");
            }
        }
        let ty = self.type_called(&path.segments[0].ident, &names[0])?;
        let (shape, owner) = (&self.types[ty].shape, &names[0]);
        let index = match (shape, &names[1..]) {
            (Shape::Struct(_), []) => 0,
            (Shape::Enum(variants), [name]) => match variants.iter().position(|variant| variant.name == name) {
                Some(index) => index,
                None => {
                    let advice = advice(name, variants.iter().map(|variant| variant.name), "check its spelling");
                    return self.refuse(path, format!("`{owner}` has no variant `{name}`: {advice}"));
                }
            },
            (Shape::Enum(_), _) => return self.refuse(path, format!("name one of its variants, after `{owner}::`")),
            (Shape::Opaque, _) if ty.primitive().is_none() => {
                return self
                    .refuse(path, format!("a tree file cannot see into a `{owner}`: put `#[derive(Fields)]` on it"));
            }
            _ => return self.refuse(path, "a tree file cannot name Rust's constants: write the value"),
        };
        let variant = shape.variants()[index].clone();
        if variant.fields.iter().any(|field| field.ty.is_none() || field.is_reference) {
            return self.refuse(path, "a tree file cannot make or match this, because of the types of its fields");
        }
        if variant.form != form {
            let brackets = match variant.form {
                Form::Unit => "",
                Form::Tuple => "(..)",
                Form::Named => " { .. }",
            };
            return self.refuse(path, format!("this is written `{}{brackets}`", text(path)));
        }
        Ok((ty, index, variant))
    }
}
