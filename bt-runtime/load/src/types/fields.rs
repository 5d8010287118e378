//! How files see into a type.

use super::slot::{Stored, put};
use super::{Field, Shape, Types, Variant};
use crate::expressions::Arguments;
use bt_core::Status;
use bt_core::machine::{Fallible, corrupt};
use std::any::Any;

/// A type whose fields and variants tree files may name. Derive it.
pub trait Fields {
    #[doc(hidden)]
    fn shape(types: &mut Types) -> Shape
    where
        Self: Sized;

    #[doc(hidden)]
    fn variant(&self) -> usize {
        0
    }

    /// A field of the variant that it is.
    #[doc(hidden)]
    fn part(&self, _index: usize) -> &dyn Any {
        corrupt()
    }

    #[doc(hidden)]
    fn build(_variant: usize, _parts: &Arguments<'_>, _cx: &dyn Fields) -> Fallible<Self>
    where
        Self: Sized,
    {
        corrupt()
    }

    /// Moves out the parts of a tuple or an array.
    #[doc(hidden)]
    fn split(self, _parts: &mut [Stored])
    where
        Self: Sized,
    {
        corrupt()
    }
}

/// The context of loaded trees. `#[derive(Fields)]` implements it.
///
/// One that borrows goes by its `'static` form, as in `Library<Frame<'static>>`. Its trees run with any lifetime.
#[diagnostic::on_unimplemented(
    message = "tree files cannot see into `{Self}`",
    note = "put `#[derive(Fields)]` on the context"
)]
pub trait Context: 'static {
    /// The same type, with this lifetime.
    type At<'a>: Fields;
}

impl Context for () {
    type At<'a> = ();
}

impl<T: Any> Fields for Option<T> {
    fn shape(types: &mut Types) -> Shape {
        Shape::Option(types.of::<T>())
    }

    fn variant(&self) -> usize {
        self.is_some().into()
    }

    fn part(&self, _: usize) -> &dyn Any {
        self.as_ref().unwrap_or_else(|| corrupt())
    }

    fn build(variant: usize, parts: &Arguments<'_>, cx: &dyn Fields) -> Fallible<Self> {
        (variant == 1).then(|| parts.value(0, cx)).transpose()
    }
}

impl<T: Any, const N: usize> Fields for [T; N] {
    fn shape(types: &mut Types) -> Shape {
        Shape::Array(types.of::<T>(), N)
    }

    fn part(&self, index: usize) -> &dyn Any {
        &self[index]
    }

    fn build(_: usize, parts: &Arguments<'_>, cx: &dyn Fields) -> Fallible<Self> {
        let mut items = [const { None }; N];
        for (index, item) in items.iter_mut().enumerate() {
            *item = Some(parts.value(index, cx)?);
        }
        Ok(items.map(|item| item.unwrap_or_else(|| corrupt())))
    }

    fn split(self, parts: &mut [Stored]) {
        self.into_iter().zip(parts).for_each(|(item, part)| put(&mut **part, item));
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt)*))*) => {$(
        #[allow(unused_variables, reason = "one has no parts")]
        impl<$($part: Any),*> Fields for ($($part,)*) {
            fn shape(types: &mut Types) -> Shape {
                Shape::Tuple(vec![$(types.of::<$part>()),*])
            }

            fn part(&self, index: usize) -> &dyn Any {
                match index { $($index => &self.$index,)* _ => corrupt() }
            }

            fn build(_: usize, parts: &Arguments<'_>, cx: &dyn Fields) -> Fallible<Self> {
                Ok(($(parts.value::<$part>($index, cx)?,)*))
            }

            fn split(self, parts: &mut [Stored]) {
                $(put(&mut *parts[$index], self.$index);)*
            }
        }

        impl<$($part: Any + Send + Sync),*> Parameters for ($($part,)*) {
            fn stored(self) -> Vec<(Stored, &'static str)> {
                vec![$((Box::new(Some(self.$index)), std::any::type_name::<$part>())),*]
            }
        }
    )*};
}

/// A tuple with a value for each parameter of a tree.
pub trait Parameters {
    #[doc(hidden)]
    fn stored(self) -> Vec<(Stored, &'static str)>;
}

tuples! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

const STATUSES: [(Status, &str); 3] =
    [(Status::Running, "Running"), (Status::Success, "Success"), (Status::Failure, "Failure")];

impl Fields for Status {
    fn shape(_: &mut Types) -> Shape {
        Shape::Enum(STATUSES.map(|(_, name)| Variant::unit(name)).into())
    }

    fn variant(&self) -> usize {
        STATUSES.iter().position(|(status, _)| status == self).unwrap_or_default()
    }

    fn build(variant: usize, _: &Arguments<'_>, _: &dyn Fields) -> Fallible<Self> {
        Ok(STATUSES[variant].0)
    }
}

impl Variant {
    pub fn unit(name: &'static str) -> Self {
        Self { name, form: super::Form::Unit, fields: Vec::<Field>::new() }
    }
}
