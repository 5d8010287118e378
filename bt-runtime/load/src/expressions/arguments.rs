//! What a leaf, a subtree or a constructor is given.

use super::{Expr, Kind, Place, Root, Scope};
use crate::types::slot::{Stored, held};
use crate::types::{Fields, Primitive, Scalar};
use bt_core::machine::{Fallible, corrupt};
use std::any::Any;
use std::time::Duration;

const MAX_LITERALS: usize = 6;

/// Each leaf has a call for either kind, and the optimizer leaves in that only what its kind needs.
#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    Written(&'a [Expr], &'a Scope<'a>),
    Literal(&'a Literals),
}

/// Arguments that are all literals. Their types have been checked, so reading one tests nothing.
#[derive(Clone, Default)]
pub struct Literals {
    bits: [u64; MAX_LITERALS],
    texts: [&'static str; MAX_LITERALS],
}

impl Literals {
    pub fn of(list: &[Expr]) -> Option<Self> {
        let mut all = Some(Self::default()).filter(|_| list.len() <= MAX_LITERALS)?;
        for ((argument, bits), text) in list.iter().zip(&mut all.bits).zip(&mut all.texts) {
            match &argument.kind {
                Kind::Scalar(Scalar::Bool(value)) => *bits = (*value).into(),
                Kind::Scalar(Scalar::Integer(value)) => *bits = *value as u64,
                Kind::Scalar(Scalar::Float(value)) => *bits = value.to_bits(),
                Kind::Scalar(Scalar::Char(value)) => *bits = (*value).into(),
                Kind::Scalar(Scalar::Duration(value)) => *bits = value.as_nanos().try_into().ok()?,
                Kind::Scalar(Scalar::Text(value)) => *text = value,
                // A text that is lent as a `&str`.
                Kind::Place(Place { root: Root::Constant(value), steps }) if steps.is_empty() => {
                    *text = held(&***value).downcast_ref::<&str>()?;
                }
                _ => return None,
            }
        }
        Some(all)
    }

    #[inline(always)]
    fn get(&self, index: usize, ty: Primitive) -> Option<Scalar> {
        let bits = *self.bits.get(index)?;
        Some(match ty {
            Primitive::Bool => Scalar::Bool(bits != 0),
            Primitive::F32 | Primitive::F64 => Scalar::Float(f64::from_bits(bits)),
            Primitive::Char => Scalar::Char(char::from_u32(bits as u32)?),
            Primitive::Duration => Scalar::Duration(Duration::from_nanos(bits)),
            Primitive::Text => Scalar::Text(self.texts[index]),
            // It is cut to its width, which gives a negative one its sign back.
            _ => Scalar::Integer(bits.into()),
        })
    }
}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub fn value<T: Any>(&self, index: usize, cx: &dyn Fields) -> Fallible<T> {
        let (argument, scope) = match *self {
            Self::Written(list, scope) => (&list[index], scope),
            Self::Literal(literals) => {
                let value = Primitive::of::<T>().and_then(|ty| literals.get(index, ty));
                return Ok(value.and_then(|value| value.to()).unwrap_or_else(|| corrupt()));
            }
        };
        let mut value = None;
        match (Primitive::of::<T>(), &argument.kind) {
            (Some(_), Kind::Scalar(literal)) => value = literal.to(),
            (Some(ty), _) if ty.is_integer() => value = Scalar::Integer(argument.integer(scope, cx)?).to(),
            (Some(ty), _) if ty.is_float() => value = Scalar::Float(argument.float(scope, cx)?).to(),
            _ => argument.write(scope, cx, &mut value)?,
        }
        Ok(value.unwrap_or_else(|| corrupt()))
    }

    /// It is never in the context, which the leaf borrows too.
    #[inline(always)]
    pub fn reference<T: ?Sized>(&self, index: usize, borrow: Option<fn(&dyn Any) -> &T>) -> &'a T {
        let borrow = borrow.unwrap_or_else(|| corrupt());
        match *self {
            Self::Written(list, scope) => {
                let Kind::Place(place) = &list[index].kind else { corrupt() };
                borrow(place.find(scope, &()))
            }
            Self::Literal(literals) => borrow(literals.texts.get(index).unwrap_or_else(|| corrupt())),
        }
    }

    /// Only leaves are given the other kind.
    pub fn written(&self) -> (&'a [Expr], &'a Scope<'a>) {
        if let Self::Written(list, scope) = *self { (list, scope) } else { corrupt() }
    }

    pub fn stored(&self, cx: &dyn Fields) -> Fallible<Vec<Stored>> {
        let (list, scope) = self.written();
        let evaluate = |argument: &Expr| {
            let mut slot = scope.types.stored(argument.ty);
            argument.write(scope, cx, &mut *slot).map(|()| slot)
        };
        list.iter().map(evaluate).collect()
    }
}
