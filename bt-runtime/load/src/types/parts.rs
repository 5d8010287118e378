//! Tuples, arrays and options that only a file has, and so have no Rust type.

use super::probes::{Abilities, Has, Structure};
use super::slot::{Slot, Stored, held, known, put, typed};
use super::{Ty, Types};
use bt_core::machine::{corrupt, taken};
use std::any::Any;

pub struct Parts {
    pub variant: usize,
    pub values: Vec<Stored>,
}

impl Parts {
    pub(super) fn abilities() -> Abilities {
        let structure = Structure {
            shape: |_| corrupt(),
            variant: |value| known::<Self>(value).variant,
            part: |value, index| held(&*known::<Self>(value).values[index]),
            build: |variant, parts, cx, out| parts.stored(cx).map(|values| put(out, Self { variant, values })),
            split: |whole, parts| parts.swap_with_slice(&mut taken(typed::<Self>(whole)).values),
        };
        let (temporary, stored) = (Has::<Self>::TEMPORARY, Has::<Self>::STORED);
        Abilities { temporary, stored, structure: Some(structure), ..Abilities::default() }
    }
}

impl Types {
    /// Whether a type has an ability, which one that is made of [`Parts`] has if they all do.
    pub fn can(&self, ty: Ty, has: fn(&Abilities) -> bool) -> bool {
        if self[ty].id.is_some() {
            has(&self[ty].abilities)
        } else {
            self[ty].shape.items().all(|part| self.can(part, has))
        }
    }

    pub fn is_copy(&self, ty: Ty) -> bool {
        self.can(ty, |abilities| abilities.copy.is_some())
    }

    pub fn clone_into(&self, ty: Ty, value: &dyn Any, out: &mut dyn Slot) {
        if let Some(clone) = self[ty].abilities.copy.or(self[ty].abilities.clone) {
            return clone(value, out);
        }
        let Parts { variant, values } = known(value);
        let clone = |(value, ty): (&Stored, Ty)| {
            let mut clone = self.stored(ty);
            self.clone_into(ty, held(&**value), &mut *clone);
            clone
        };
        put(out, Parts { variant: *variant, values: values.iter().zip(self.parts(ty, *variant)).map(clone).collect() });
    }

    pub fn are_equal(&self, ty: Ty, left: &dyn Any, right: &dyn Any) -> bool {
        if let Some(equals) = self[ty].abilities.equals {
            return equals(left, right);
        }
        let (left, right) = (known::<Parts>(left), known::<Parts>(right));
        let mut pairs = left.values.iter().zip(&right.values).zip(self.parts(ty, left.variant));
        left.variant == right.variant
            && pairs.all(|((left, right), ty)| self.are_equal(ty, held(&**left), held(&**right)))
    }
}
