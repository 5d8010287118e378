//! The types that operators work on.

use super::slot::{Slot, known, put};
use super::{Ty, Types};
use bt_core::machine::corrupt;
use std::any::{Any, TypeId};
use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Scalar {
    Bool(bool),
    Integer(i128),
    /// An `f32` is held exactly.
    Float(f64),
    Char(char),
    Duration(Duration),
    Text(&'static str),
}

macro_rules! primitives {
    ($($name:ident: $ty:ty => $variant:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Primitive { $($name,)* }

        #[allow(clippy::unnecessary_cast, clippy::cast_lossless, reason = "each type has the same line")]
        impl Primitive {
            const ALL: &[Self] = &[$(Self::$name,)*];

            /// They come first, so that each has a fixed number.
            pub(super) fn describe_all(types: &mut Types) {
                $(crate::__describe!(types, $ty, "");)*
            }

            /// The optimizer works this out.
            #[inline(always)]
            pub fn of<T: Any>() -> Option<Self> {
                $(if TypeId::of::<T>() == TypeId::of::<$ty>() {
                    return Some(Self::$name);
                })*
                None
            }

            #[inline(always)]
            pub fn read(self, value: &dyn Any) -> Scalar {
                match self { $(Self::$name => Scalar::$variant(*known::<$ty>(value) as _),)* }
            }

            /// How a value of this type stands to a literal.
            pub fn order(self) -> fn(&dyn Any, &Scalar) -> Option<Ordering> {
                match self {
                    $(Self::$name => |value, literal| match literal {
                        Scalar::$variant(literal) => known::<$ty>(value).partial_cmp(&(*literal as $ty)),
                        _ => corrupt(),
                    },)*
                }
            }

            pub fn write(self, value: Scalar, out: &mut dyn Slot) {
                match (self, value) {
                    $((Self::$name, Scalar::$variant(value)) => put(out, value as $ty),)*
                    _ => corrupt(),
                }
            }
        }

        impl Scalar {
            /// The optimizer leaves one test of this.
            #[inline(always)]
            #[allow(clippy::unnecessary_cast, reason = "each type has the same line")]
            pub fn to<T: Any>(&self) -> Option<T> {
                let mut found = None;
                $(if let (Some(found), Self::$variant(value)) = ((&mut found as &mut dyn Any).downcast_mut(), self) {
                    *found = Some(*value as $ty);
                })*
                found
            }
        }
    };
}

primitives! {
    U8: u8 => Integer,
    U16: u16 => Integer,
    U32: u32 => Integer,
    U64: u64 => Integer,
    Usize: usize => Integer,
    I8: i8 => Integer,
    I16: i16 => Integer,
    I32: i32 => Integer,
    I64: i64 => Integer,
    Isize: isize => Integer,
    F32: f32 => Float,
    F64: f64 => Float,
    Bool: bool => Bool,
    Char: char => Char,
    Duration: Duration => Duration,
    Text: &'static str => Text,
}

impl Scalar {
    #[inline(always)]
    pub fn integer(self) -> i128 {
        if let Self::Integer(value) = self { value } else { corrupt() }
    }

    #[inline(always)]
    pub fn float(self) -> f64 {
        if let Self::Float(value) = self { value } else { corrupt() }
    }
}

impl Primitive {
    pub const fn ty(self) -> Ty {
        Ty(self as usize)
    }

    /// The width of an integer.
    #[inline]
    pub fn bits(self) -> Option<u32> {
        match self {
            Self::U8 | Self::I8 => Some(8),
            Self::U16 | Self::I16 => Some(16),
            Self::U32 | Self::I32 => Some(32),
            Self::U64 | Self::I64 => Some(64),
            Self::Usize | Self::Isize => Some(usize::BITS),
            _ => None,
        }
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        self.bits().is_some()
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::Isize) || self.is_float()
    }

    /// The values of an integer.
    pub fn range(self) -> RangeInclusive<i128> {
        macro_rules! ranges {
            ($($name:ident $ty:ty),*) => {
                match self { $(Self::$name => <$ty>::MIN as i128..=<$ty>::MAX as i128,)* _ => 0..=1 }
            };
        }
        ranges!(U8 u8, U16 u16, U32 u32, U64 u64, Usize usize, I8 i8, I16 i16, I32 i32, I64 i64, Isize isize)
    }
}

impl Ty {
    pub const BOOL: Self = Primitive::Bool.ty();
    pub const DURATION: Self = Primitive::Duration.ty();
    pub const TEXT: Self = Primitive::Text.ty();

    pub fn primitive(self) -> Option<Primitive> {
        Primitive::ALL.get(self.0).copied()
    }

    pub fn is(self, test: fn(Primitive) -> bool) -> bool {
        self.primitive().is_some_and(test)
    }
}
