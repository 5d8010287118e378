//! Patterns, and the places of their variables.

use super::{Checked, Checker, Typed, all};
use crate::expressions::{Expr, Kind, Pattern, Place, Root, Step};
use crate::types::{Form, Primitive, Scalar, Shape, Ty};
use bt_compiler::ast;
use bt_compiler::tokens::{is_capitalised, name_of};
use quote::ToTokens;
use std::ops::Bound;
use syn::Pat;

#[derive(Clone)]
pub struct Matcher {
    pub pattern: Pattern,
    pub variables: Vec<Variable>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Ty,
    /// Each value on the way to it, and which part of that comes next.
    pub path: Vec<(Ty, usize)>,
}

/// The walk through one pattern.
struct Walk {
    variables: Vec<Variable>,
    path: Vec<(Ty, usize)>,
    may_bind: bool,
}

impl Checker<'_> {
    pub fn matcher(&mut self, written: &ast::Pattern, ty: Ty) -> Checked<Matcher> {
        self.bounded(&written.written)?;
        let parsed = syn::parse::Parser::parse2(Pat::parse_multi_with_leading_vert, written.written.clone());
        let parsed = parsed.or_else(|_| self.refuse(&written.written, "expected a pattern"))?;
        let mut walk = Walk { variables: Vec::new(), path: Vec::new(), may_bind: true };
        Ok(Matcher { pattern: self.pattern(&parsed, ty, &mut walk)?, variables: walk.variables })
    }

    pub fn place_of(&self, variable: &Variable, root: Root) -> Expr {
        let step =
            |place: Place, &(ty, index): &(Ty, usize)| place.then(Step::Part(self.types.structure(ty).part, index));
        Expr { ty: variable.ty, kind: Kind::Place(variable.path.iter().fold(Place::at(root), step)) }
    }

    /// A variable as nodes see it: a copy if its type is `Copy`, and otherwise a reference.
    pub fn view(&self, expr: Expr) -> Typed {
        Typed { references: (!self.types.is_copy(expr.ty)).into(), expr }
    }

    fn pattern(&mut self, written: &Pat, ty: Ty, walk: &mut Walk) -> Checked<Pattern> {
        let shape = self.types[ty].shape.clone();
        match (written, &shape) {
            (Pat::Wild(_), _) => Ok(Pattern::Any),
            (Pat::Paren(inner), _) => self.pattern(&inner.pat, ty, walk),
            (Pat::Ident(syn::PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. }), _)
                if is_capitalised(ident) =>
            {
                self.unit(&ident.clone().into(), ty)
            }
            (Pat::Ident(syn::PatIdent { ident, by_ref: None, subpat, .. }), _) if !is_capitalised(ident) => {
                let name = name_of(ident);
                if !walk.may_bind {
                    return self
                        .refuse(ident, "in a tree file, alternatives cannot bind names: give each an arm of its own");
                }
                if walk.variables.iter().any(|variable| variable.name == name) {
                    return self.refuse(ident, format!("`{name}` is bound twice: rename one"));
                }
                walk.variables.push(Variable { name, ty, path: walk.path.clone() });
                subpat
                    .as_ref()
                    .map_or(Ok(Pattern::Any), |(_, inner)| self.without_names(std::slice::from_ref(inner), ty, walk))
            }
            (Pat::Or(either), _) => self.without_names(&either.cases.iter().cloned().collect::<Vec<_>>(), ty, walk),
            (Pat::Lit(literal), _) => {
                let (primitive, value) = self.bound(&syn::Expr::Lit(literal.clone()), ty)?;
                Ok(Pattern::Range(primitive, Bound::Included(value), Bound::Included(value)))
            }
            (Pat::Range(range), _) => self.range(range, ty),
            (Pat::Path(syn::ExprPath { qself: None, path, .. }), _) => self.unit(path, ty),
            (Pat::Tuple(tuple), Shape::Tuple(_)) => self.in_order(written, ty, 0, tuple.elems.iter().collect(), walk),
            (Pat::Slice(slice), Shape::Array(..)) => self.in_order(written, ty, 0, slice.elems.iter().collect(), walk),
            (Pat::TupleStruct(syn::PatTupleStruct { qself: None, path, elems, .. }), _) => {
                let variant = match &shape {
                    Shape::Option(_) if path.is_ident("Some") => 1,
                    _ if path.is_ident("Some") => return self.misfit(written, ty),
                    _ => self.variant_of(path, Form::Tuple, ty)?,
                };
                self.in_order(written, ty, variant, elems.iter().collect(), walk)
            }
            (Pat::Struct(named), _) if named.qself.is_none() => {
                let index = self.variant_of(&named.path, Form::Named, ty)?;
                let variant = &shape.variants()[index];
                let mut parts = vec![None; variant.fields.len()];
                for field in &named.fields {
                    let position = self.position(variant, &field.member, |position| parts[position].is_some())?;
                    parts[position] = Some(&*field.pat);
                }
                match parts.iter().position(Option::is_none).filter(|_| named.rest.is_none()) {
                    Some(missing) => self.refuse(
                        written,
                        format!("the field `{}` is missing: add it, or `..`", variant.fields[missing].name),
                    ),
                    None => self.parts(ty, index, &parts, walk),
                }
            }
            _ => self.misfit(written, ty),
        }
    }

    fn misfit<T>(&mut self, written: impl ToTokens, ty: Ty) -> Checked<T> {
        let fix = if self.types[ty].pointee.is_some() { ": put `*` before the value" } else { "" };
        self.refuse(written, format!("this pattern does not fit a `{}`{fix}", self.types[ty].name))
    }

    fn without_names(
        &mut self,
        alternatives: &[impl std::borrow::Borrow<Pat>],
        ty: Ty,
        walk: &mut Walk,
    ) -> Checked<Pattern> {
        let may_bind = std::mem::take(&mut walk.may_bind);
        let alternatives = all(alternatives.iter().map(|alternative| self.pattern(alternative.borrow(), ty, walk)));
        walk.may_bind = may_bind;
        alternatives.map(Pattern::Either)
    }

    fn unit(&mut self, path: &syn::Path, ty: Ty) -> Checked<Pattern> {
        let variant = match self.types[ty].shape {
            Shape::Option(_) if path.is_ident("None") => 0,
            _ if path.is_ident("None") => return self.misfit(path, ty),
            _ => self.variant_of(path, Form::Unit, ty)?,
        };
        Ok(Pattern::Variant(ty, variant, Vec::new()))
    }

    fn variant_of(&mut self, path: &syn::Path, form: Form, ty: Ty) -> Checked<usize> {
        let (owner, index, _) = self.variant(path, form)?;
        if owner == ty { Ok(index) } else { self.misfit(path, ty) }
    }

    fn in_order(&mut self, at: &Pat, ty: Ty, variant: usize, written: Vec<&Pat>, walk: &mut Walk) -> Checked<Pattern> {
        let (count, rest) =
            (self.types.parts(ty, variant).count(), written.iter().position(|part| matches!(part, Pat::Rest(_))));
        let mut parts: Vec<_> = written.into_iter().map(Some).collect();
        if let Some(rest) = rest {
            parts.splice(rest..=rest, vec![None; (count + 1).saturating_sub(parts.len())]);
        }
        self.has_fields(at, parts.len(), count)?;
        self.parts(ty, variant, &parts, walk)
    }

    fn parts(&mut self, ty: Ty, variant: usize, written: &[Option<&Pat>], walk: &mut Walk) -> Checked<Pattern> {
        let types: Vec<_> = self.types.parts(ty, variant).collect();
        let parts = written.iter().zip(types).enumerate().map(|(index, (written, part))| {
            walk.path.push((ty, index));
            let pattern = written.map_or(Ok(Pattern::Any), |written| self.pattern(written, part, walk));
            walk.path.pop();
            pattern
        });
        Ok(Pattern::Variant(ty, variant, all(parts)?))
    }

    fn bound(&mut self, written: &syn::Expr, ty: Ty) -> Checked<(Primitive, Scalar)> {
        let Some(primitive) = ty.primitive().filter(|_| ty != Ty::DURATION) else { return self.misfit(written, ty) };
        let Kind::Scalar(value) = self.value(written, Some(ty))?.kind else {
            return self.refuse(written, "expected a literal");
        };
        Ok((primitive, value))
    }

    fn range(&mut self, range: &syn::ExprRange, ty: Ty) -> Checked<Pattern> {
        let Some(primitive) = ty.primitive().filter(|&ty| ty.is_number() || ty == Primitive::Char) else {
            return self.misfit(range, ty);
        };
        let [start, end] = [&range.start, &range.end]
            .map(|end| end.as_ref().map(|end| self.bound(end, ty).map(|(_, value)| value)).transpose());
        let (start, end, is_closed) = (start?, end?, matches!(range.limits, syn::RangeLimits::Closed(_)));
        let least = match primitive {
            Primitive::Char => Some(Scalar::Char('\0')),
            _ => primitive.is_integer().then(|| Scalar::Integer(*primitive.range().start())),
        };
        if start.or(least).zip(end).is_some_and(|(start, end)| start > end || start == end && !is_closed) {
            return self.refuse(range, "this range is empty: write the smaller end first");
        }
        let end = end.map_or(Bound::Unbounded, if is_closed { Bound::Included } else { Bound::Excluded });
        Ok(Pattern::Range(primitive, start.map_or(Bound::Unbounded, Bound::Included), end))
    }
}
