//! What the operators do. Where Rust's would panic or wrap, these give an error.

use crate::types::{Primitive, Scalar};
use bt_core::machine::corrupt;
use std::cmp::Ordering;

pub type Calculated = Result<Scalar, &'static str>;

const OVERFLOW: &str = "the result of this arithmetic does not fit its type";
pub const DIVISION_BY_ZERO: &str = "this divides by zero";

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

/// Each has a bit for the orders in which it holds: less, equal, greater and none, from the lowest up.
#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Equal = 0b0010,
    Unequal = 0b1101,
    Less = 0b0001,
    AtMost = 0b0011,
    Greater = 0b0100,
    AtLeast = 0b0110,
}

#[derive(Clone, Copy)]
pub enum Unary {
    Negate,
    Not,
    Cast,
}

impl Comparison {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }

    #[inline(always)]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        self as u8 >> order.map_or(3, |order| order as i8 + 1) & 1 == 1
    }
}

impl Arithmetic {
    /// `ty` is that of the result.
    pub fn apply(self, left: Scalar, right: Scalar, ty: Primitive) -> Calculated {
        use Scalar::{Bool, Duration, Float, Integer};
        let duration = |result: Option<_>| result.map(Duration).ok_or(OVERFLOW);
        match (self, left, right) {
            (_, Integer(left), Integer(right)) => self.on_integers(left, right, ty).map(Integer),
            (_, Float(left), Float(right)) => Ok(Float(self.on_floats(left, right, ty))),
            (Self::Divide, _, Integer(0)) => Err(DIVISION_BY_ZERO),
            (Self::And, Bool(left), Bool(right)) => Ok(Bool(left & right)),
            (Self::Or, Bool(left), Bool(right)) => Ok(Bool(left | right)),
            (Self::Xor, Bool(left), Bool(right)) => Ok(Bool(left ^ right)),
            (Self::Add, Duration(left), Duration(right)) => duration(left.checked_add(right)),
            (Self::Subtract, Duration(left), Duration(right)) => duration(left.checked_sub(right)),
            (Self::Multiply, Duration(length), Integer(times)) | (Self::Multiply, Integer(times), Duration(length)) => {
                duration(length.checked_mul(times as u32))
            }
            (Self::Divide, Duration(length), Integer(parts)) => duration(length.checked_div(parts as u32)),
            _ => corrupt(),
        }
    }

    #[inline(always)]
    pub fn on_floats(self, left: f64, right: f64, ty: Primitive) -> f64 {
        let exact = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => left % right,
            _ => corrupt(),
        };
        rounded(exact, ty)
    }

    #[inline(always)]
    pub fn on_integers(self, left: i128, right: i128, ty: Primitive) -> Result<i128, &'static str> {
        if right == 0 && matches!(self, Self::Divide | Self::Remainder) {
            return Err(DIVISION_BY_ZERO);
        }
        fitted(self.unbounded(left, right, ty), ty)
    }

    #[inline(always)]
    fn unbounded(self, left: i128, right: i128, ty: Primitive) -> Option<i128> {
        let shift = || u32::try_from(right).ok().filter(|&shift| Some(shift) < ty.bits());
        match self {
            Self::Add => Some(left + right),
            Self::Subtract => Some(left - right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => Some(left / right),
            // Rust's overflows where the quotient would.
            Self::Remainder => ty.range().contains(&(left / right)).then(|| left % right),
            Self::And => Some(left & right),
            Self::Or => Some(left | right),
            Self::Xor => Some(left ^ right),
            Self::ShiftLeft => Some(wrapped(left << shift()?, ty)),
            Self::ShiftRight => Some(left >> shift()?),
        }
    }
}

impl Unary {
    /// `ty` is that of the result.
    pub fn apply(self, value: Scalar, ty: Primitive) -> Calculated {
        use Scalar::{Bool, Char, Float, Integer};
        Ok(match (self, value) {
            (Self::Negate, Integer(value)) => Integer(fitted(Some(-value), ty)?),
            (Self::Negate, Float(value)) => Float(-value),
            (Self::Not, Bool(value)) => Bool(!value),
            (Self::Not, Integer(value)) => Integer(wrapped(!value, ty)),
            (Self::Cast, Bool(value)) => Integer(value.into()),
            (Self::Cast, Char(value)) => Integer(wrapped(u32::from(value).into(), ty)),
            (Self::Cast, Integer(value)) if ty.is_float() => Float(to_float(value, ty)),
            (Self::Cast, Integer(value)) => Integer(wrapped(value, ty)),
            (Self::Cast, Float(value)) if ty.is_float() => Float(rounded(value, ty)),
            (Self::Cast, Float(value)) => Integer((value as i128).clamp(*ty.range().start(), *ty.range().end())),
            _ => corrupt(),
        })
    }
}

/// The processor converts 64 bits itself, and no type has more.
#[inline(always)]
pub fn to_float(value: i128, ty: Primitive) -> f64 {
    match (value < 0, ty) {
        (true, Primitive::F32) => (value as i64 as f32).into(),
        (false, Primitive::F32) => (value as u64 as f32).into(),
        (true, _) => value as i64 as f64,
        (false, _) => value as u64 as f64,
    }
}

#[inline(always)]
fn fitted(value: Option<i128>, ty: Primitive) -> Result<i128, &'static str> {
    value.filter(|value| ty.range().contains(value)).ok_or(OVERFLOW)
}

fn wrapped(value: i128, ty: Primitive) -> i128 {
    let (least, most) = ty.range().into_inner();
    (value.wrapping_sub(least) & (most - least)) + least
}

/// An `f64` has over twice the digits of an `f32`, so rounding its result gives what the `f32` operator would.
fn rounded(value: f64, ty: Primitive) -> f64 {
    if ty == Primitive::F32 { (value as f32).into() } else { value }
}
