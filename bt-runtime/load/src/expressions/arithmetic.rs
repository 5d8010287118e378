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

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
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

    pub fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::Unequal => !order.is_some_and(Ordering::is_eq),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::AtMost => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::AtLeast => order.is_some_and(Ordering::is_ge),
        }
    }
}

impl Arithmetic {
    /// `ty` is that of the result.
    pub fn apply(self, left: Scalar, right: Scalar, ty: Primitive) -> Calculated {
        use Scalar::{Bool, Duration, Float, Integer};
        let duration = |result: Option<_>| result.map(Duration).ok_or(OVERFLOW);
        match (self, left, right) {
            (Self::Divide | Self::Remainder, _, Integer(0)) => Err(DIVISION_BY_ZERO),
            (_, Integer(left), Integer(right)) => fitted(self.on_integers(left, right, ty), ty),
            (Self::Add, Float(left), Float(right)) => Ok(rounded(left + right, ty)),
            (Self::Subtract, Float(left), Float(right)) => Ok(rounded(left - right, ty)),
            (Self::Multiply, Float(left), Float(right)) => Ok(rounded(left * right, ty)),
            (Self::Divide, Float(left), Float(right)) => Ok(rounded(left / right, ty)),
            (Self::Remainder, Float(left), Float(right)) => Ok(rounded(left % right, ty)),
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

    fn on_integers(self, left: i128, right: i128, ty: Primitive) -> Option<i128> {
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
            (Self::Negate, Integer(value)) => return fitted(Some(-value), ty),
            (Self::Negate, Float(value)) => Float(-value),
            (Self::Not, Bool(value)) => Bool(!value),
            (Self::Not, Integer(value)) => Integer(wrapped(!value, ty)),
            (Self::Cast, Bool(value)) => Integer(value.into()),
            (Self::Cast, Char(value)) => Integer(wrapped(u32::from(value).into(), ty)),
            (Self::Cast, Integer(value)) if ty == Primitive::F32 => Float((value as f32).into()),
            (Self::Cast, Integer(value)) if ty == Primitive::F64 => Float(value as f64),
            (Self::Cast, Integer(value)) => Integer(wrapped(value, ty)),
            (Self::Cast, Float(value)) if ty.is_float() => rounded(value, ty),
            (Self::Cast, Float(value)) => Integer((value as i128).clamp(*ty.range().start(), *ty.range().end())),
            _ => corrupt(),
        })
    }
}

fn fitted(value: Option<i128>, ty: Primitive) -> Calculated {
    value.filter(|value| ty.range().contains(value)).map(Scalar::Integer).ok_or(OVERFLOW)
}

fn wrapped(value: i128, ty: Primitive) -> i128 {
    let (least, most) = ty.range().into_inner();
    (value.wrapping_sub(least) & (most - least)) + least
}

/// An `f64` has over twice the digits of an `f32`, so rounding its result gives what the `f32` operator would.
fn rounded(value: f64, ty: Primitive) -> Scalar {
    Scalar::Float(if ty == Primitive::F32 { (value as f32).into() } else { value })
}
