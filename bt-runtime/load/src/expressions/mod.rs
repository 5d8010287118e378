//! A file's expressions, once their types have been checked, and their evaluation.

mod arithmetic;
mod conditions;
mod patterns;

pub use arithmetic::{Arithmetic, Comparison, DIVISION_BY_ZERO, Unary};
pub use conditions::{Comparand, Condition, Key, Let, Source, Sources, inner_handle};
pub use patterns::Pattern;

use crate::types::probes::{Follow, Part, text};
use crate::types::slot::{Slot, Stored, held, known};
use crate::types::{Fields, Primitive, Scalar, Ty, Types};
use bt_core::machine::{Fallible, corrupt};
use bt_core::{ControlFlowError, Failure};
use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

#[derive(Clone)]
pub struct Expr {
    pub ty: Ty,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Scalar(Scalar),
    Place(Place),
    /// One of [`Scope::moved`].
    Moved(usize),
    Build(usize, Box<[Expr]>),
    Unary(Unary, Box<Expr>),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Comparison(Comparison, Box<[Expr; 2]>),
    /// `&&` or `||`, by the value of the first operand that decides it.
    Lazy(bool, Box<[Expr; 2]>),
    /// About the subject, which is a failure.
    Failure(fn(&Failure) -> bool),
}

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Root {
    /// A field of the context.
    Field(usize),
    Value(usize),
    Subject,
    Constant(Arc<Stored>),
}

#[derive(Clone, Copy)]
pub enum Step {
    Part(Part, usize),
    Follow(Follow),
}

/// What expressions see, apart from the context.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub types: &'a Types,
    pub values: &'a [Stored],
    /// The value that is being matched, or that a hook is told of.
    pub subject: &'a dyn Any,
    /// What has been taken out of bindings, to make another value of.
    pub moved: &'a [Cell<Option<Stored>>],
}

impl<'a> Scope<'a> {
    #[inline(always)]
    pub fn new(types: &'a Types, values: &'a [Stored]) -> Self {
        Self { types, values, subject: &(), moved: &[] }
    }
}

impl Place {
    pub fn at(root: Root) -> Self {
        Self { root, steps: Vec::new() }
    }

    pub fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub fn find<'a>(&'a self, scope: &Scope<'a>, cx: &'a dyn Fields) -> &'a dyn Any {
        let root = match &self.root {
            Root::Field(index) => cx.part(*index),
            Root::Value(index) => held(&*scope.values[*index]),
            Root::Subject => scope.subject,
            Root::Constant(value) => held(&***value),
        };
        self.steps.iter().fold(root, |value, step| match *step {
            Step::Part(part, index) => part(value, index),
            Step::Follow(follow) => follow(value),
        })
    }
}

impl Expr {
    fn primitive(&self) -> Primitive {
        self.ty.primitive().unwrap_or_else(|| corrupt())
    }

    pub fn holds(&self, scope: &Scope<'_>, cx: &dyn Fields) -> Fallible<bool> {
        Ok(self.scalar(scope, cx)? == Scalar::Bool(true))
    }

    /// For one of a primitive type.
    pub fn scalar(&self, scope: &Scope<'_>, cx: &dyn Fields) -> Fallible<Scalar> {
        let calculated = match &self.kind {
            Kind::Scalar(value) => Ok(*value),
            Kind::Place(place) => Ok(self.primitive().read(place.find(scope, cx))),
            Kind::Moved(_) | Kind::Build(..) => Ok(self.with(scope, cx, |value| self.primitive().read(value))?),
            Kind::Unary(operator, operand) => operator.apply(operand.scalar(scope, cx)?, self.primitive()),
            Kind::Arithmetic(operator, both) => {
                operator.apply(both[0].scalar(scope, cx)?, both[1].scalar(scope, cx)?, self.primitive())
            }
            Kind::Comparison(comparison, both) => {
                let [left, right] = &**both;
                Ok(Scalar::Bool(if left.ty == right.ty && left.ty.primitive().is_some() {
                    comparison.holds(left.scalar(scope, cx)?.partial_cmp(&right.scalar(scope, cx)?))
                } else {
                    let compare =
                        |ours: &dyn Any, theirs: &dyn Any| compare(scope.types, *comparison, left.ty, ours, theirs);
                    left.with(scope, cx, |ours| right.with(scope, cx, |theirs| compare(ours, theirs)))??
                }))
            }
            Kind::Lazy(decides, both) if both[0].holds(scope, cx)? == *decides => Ok(Scalar::Bool(*decides)),
            Kind::Lazy(_, both) => return both[1].scalar(scope, cx),
            Kind::Failure(test) => Ok(Scalar::Bool(test(known(scope.subject)))),
        };
        calculated.map_err(|message| ControlFlowError::from_message("", format_args!("{message}")))
    }

    pub fn write(&self, scope: &Scope<'_>, cx: &dyn Fields, out: &mut dyn Slot) -> Fallible<()> {
        match &self.kind {
            Kind::Place(place) => scope.types.clone_into(self.ty, place.find(scope, cx), out),
            Kind::Moved(index) => out.take_from(&mut *scope.moved[*index].take().unwrap_or_else(|| corrupt())),
            Kind::Build(variant, list) => {
                (scope.types.structure(self.ty).build)(*variant, &Arguments { list, scope }, cx, out)?
            }
            _ => self.primitive().write(self.scalar(scope, cx)?, out),
        }
        Ok(())
    }

    /// Lends its value. A place is not copied.
    pub fn with<R>(&self, scope: &Scope<'_>, cx: &dyn Fields, with: impl FnOnce(&dyn Any) -> R) -> Fallible<R> {
        match &self.kind {
            Kind::Place(place) => Ok(with(place.find(scope, cx))),
            _ => scope.types.temporary(self.ty, |slot| self.write(scope, cx, slot).map(|()| with(held(slot)))),
        }
    }

    /// Whether it reads nothing.
    pub fn is_constant(&self) -> bool {
        match &self.kind {
            Kind::Scalar(_) | Kind::Place(Place { root: Root::Constant(_), .. }) => true,
            Kind::Build(_, parts) => parts.iter().all(Self::is_constant),
            _ => false,
        }
    }
}

/// `ty` is that of the left. Only a `String` and a `&str` may differ in type.
fn compare(types: &Types, comparison: Comparison, ty: Ty, left: &dyn Any, right: &dyn Any) -> bool {
    if left.type_id() != right.type_id() {
        comparison.holds(text(left).partial_cmp(text(right)))
    } else if comparison.is_equality() {
        types.are_equal(ty, left, right) == (comparison == Comparison::Equal)
    } else {
        comparison.holds(types[ty].abilities.order.and_then(|order| order(left, right)))
    }
}

/// The expressions that a leaf, a subtree or a constructor is given.
pub struct Arguments<'a> {
    pub list: &'a [Expr],
    pub scope: &'a Scope<'a>,
}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub fn value<T: Any>(&self, index: usize, cx: &dyn Fields) -> Fallible<T> {
        let argument = &self.list[index];
        if let Kind::Scalar(value) = &argument.kind
            && let Some(value) = value.to()
        {
            return Ok(value);
        }
        let mut value = None;
        argument.write(self.scope, cx, &mut value)?;
        Ok(value.unwrap_or_else(|| corrupt()))
    }

    /// It is never in the context, which the leaf borrows too.
    pub fn reference<T: ?Sized>(&self, index: usize, borrow: Option<fn(&dyn Any) -> &T>) -> &'a T {
        let (Kind::Place(place), Some(borrow)) = (&self.list[index].kind, borrow) else { corrupt() };
        borrow(place.find(self.scope, &()))
    }

    pub fn stored(&self, cx: &dyn Fields) -> Fallible<Vec<Stored>> {
        let evaluate = |argument: &Expr| {
            let mut slot = self.scope.types.stored(argument.ty);
            argument.write(self.scope, cx, &mut *slot).map(|()| slot)
        };
        self.list.iter().map(evaluate).collect()
    }
}
