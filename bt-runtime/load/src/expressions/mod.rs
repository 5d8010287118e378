//! A file's expressions, once their types have been checked, and their evaluation.

mod arguments;
mod arithmetic;
mod conditions;
mod patterns;
mod threshold;

pub use arguments::{Arguments, Literals};
pub use arithmetic::{Arithmetic, Comparison, DIVISION_BY_ZERO, Unary};
pub use conditions::{Comparand, Condition, Key, Let, Source, Sources, inner_handle};
pub use patterns::Pattern;
pub use threshold::Threshold;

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
#[repr(u8)]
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
#[repr(u8)]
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

    #[inline(always)]
    pub fn find<'a>(&'a self, scope: &Scope<'a>, cx: &'a dyn Fields) -> &'a dyn Any {
        let mut value = match &self.root {
            Root::Field(index) => cx.part(*index),
            Root::Value(index) => held(&*scope.values[*index]),
            rarer => rarer.find(scope),
        };
        for step in &self.steps {
            value = match *step {
                Step::Part(part, index) => part(value, index),
                Step::Follow(follow) => follow(value),
            };
        }
        value
    }
}

impl Root {
    /// Apart, so that the commoner ones take a comparison and not a table of jumps.
    #[inline(never)]
    fn find<'a>(&'a self, scope: &Scope<'a>) -> &'a dyn Any {
        if let Self::Constant(value) = self { held(&***value) } else { scope.subject }
    }
}

/// Truths, integers and floats each have an evaluator, which is quicker than passing a [`Scalar`] from node to node.
impl Expr {
    #[inline(always)]
    fn primitive(&self) -> Primitive {
        self.ty.primitive().unwrap_or_else(|| corrupt())
    }

    pub fn holds(&self, scope: &Scope<'_>, cx: &dyn Fields) -> Fallible<bool> {
        match &self.kind {
            Kind::Comparison(comparison, both) => {
                let [left, right] = &**both;
                match left.ty.primitive() {
                    Some(ty) if ty.is_integer() => {
                        let left = left.integer_operand(scope, cx)?;
                        Ok(comparison.holds(left.partial_cmp(&right.integer_operand(scope, cx)?)))
                    }
                    Some(ty) if ty.is_float() => {
                        Ok(comparison.holds(left.float(scope, cx)?.partial_cmp(&right.float(scope, cx)?)))
                    }
                    _ => left.compares(*comparison, right, scope, cx),
                }
            }
            Kind::Place(place) => Ok(*known(place.find(scope, cx))),
            Kind::Lazy(decides, both) if both[0].holds(scope, cx)? == *decides => Ok(*decides),
            Kind::Lazy(_, both) => both[1].holds(scope, cx),
            Kind::Failure(test) => Ok(test(known(scope.subject))),
            _ => Ok(matches!(self.scalar(scope, cx)?, Scalar::Bool(true))),
        }
    }

    #[inline(never)]
    fn compares(&self, comparison: Comparison, other: &Self, scope: &Scope<'_>, cx: &dyn Fields) -> Fallible<bool> {
        if self.ty == other.ty && self.ty.primitive().is_some() {
            return Ok(comparison.holds(self.scalar(scope, cx)?.partial_cmp(&other.scalar(scope, cx)?)));
        }
        let compare = |ours: &dyn Any, theirs: &dyn Any| compare(scope.types, comparison, self.ty, ours, theirs);
        self.with(scope, cx, |ours| other.with(scope, cx, |theirs| compare(ours, theirs)))?
    }

    #[inline(always)]
    fn integer_operand(&self, scope: &Scope<'_>, cx: &dyn Fields) -> Fallible<i128> {
        match &self.kind {
            Kind::Scalar(value) => Ok(value.integer()),
            Kind::Place(place) => Ok(self.primitive().read(place.find(scope, cx)).integer()),
            _ => self.integer(scope, cx),
        }
    }

    pub fn integer(&self, scope: &Scope<'_>, cx: &dyn Fields) -> Fallible<i128> {
        match &self.kind {
            Kind::Scalar(_) | Kind::Place(_) => self.integer_operand(scope, cx),
            Kind::Arithmetic(operator, both) => {
                let (left, right) = (both[0].integer_operand(scope, cx)?, both[1].integer_operand(scope, cx)?);
                operator.on_integers(left, right, self.primitive()).map_err(miscalculation)
            }
            _ => self.scalar(scope, cx).map(Scalar::integer),
        }
    }

    pub fn float(&self, scope: &Scope<'_>, cx: &dyn Fields) -> Fallible<f64> {
        Ok(match &self.kind {
            Kind::Scalar(value) => value.float(),
            Kind::Place(place) => self.primitive().read(place.find(scope, cx)).float(),
            Kind::Arithmetic(operator, both) => {
                operator.on_floats(both[0].float(scope, cx)?, both[1].float(scope, cx)?, self.primitive())
            }
            Kind::Unary(Unary::Cast, operand) if operand.ty.is(Primitive::is_integer) => {
                arithmetic::to_float(operand.integer_operand(scope, cx)?, self.primitive())
            }
            _ => self.scalar(scope, cx)?.float(),
        })
    }

    /// For one of a primitive type.
    pub fn scalar(&self, scope: &Scope<'_>, cx: &dyn Fields) -> Fallible<Scalar> {
        let ty = self.primitive();
        match &self.kind {
            Kind::Scalar(value) => Ok(*value),
            Kind::Place(place) => Ok(ty.read(place.find(scope, cx))),
            Kind::Moved(_) | Kind::Build(..) => self.with(scope, cx, |value| ty.read(value)),
            Kind::Unary(operator, operand) => operator.apply(operand.scalar(scope, cx)?, ty).map_err(miscalculation),
            Kind::Arithmetic(..) if ty.is_integer() => self.integer(scope, cx).map(Scalar::Integer),
            Kind::Arithmetic(..) if ty.is_float() => self.float(scope, cx).map(Scalar::Float),
            Kind::Arithmetic(operator, both) => {
                operator.apply(both[0].scalar(scope, cx)?, both[1].scalar(scope, cx)?, ty).map_err(miscalculation)
            }
            Kind::Comparison(..) | Kind::Lazy(..) | Kind::Failure(_) => self.holds(scope, cx).map(Scalar::Bool),
        }
    }

    pub fn write(&self, scope: &Scope<'_>, cx: &dyn Fields, out: &mut dyn Slot) -> Fallible<()> {
        match &self.kind {
            Kind::Place(place) => scope.types.clone_into(self.ty, place.find(scope, cx), out),
            Kind::Moved(index) => out.take_from(&mut *scope.moved[*index].take().unwrap_or_else(|| corrupt())),
            Kind::Build(variant, list) => {
                (scope.types.structure(self.ty).build)(*variant, &Arguments::Written(list, scope), cx, out)?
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

#[cold]
fn miscalculation(message: &str) -> ControlFlowError {
    ControlFlowError::from_message("", format_args!("{message}"))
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
