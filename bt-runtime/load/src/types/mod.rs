//! The types that files can name, and what can be done with their values.
//!
//! A value is of its real Rust type, behind `dyn Any`, so leaves and saves get just what a compiled tree gives them.

mod fields;
mod parts;
pub mod probes;
pub mod saving;
mod scalar;
pub mod slot;

pub use fields::{Context, Fields, Parameters};
pub use parts::Parts;
pub use scalar::{Primitive, Scalar};

use bt_core::machine::corrupt;
use probes::{Abilities, Structure};
use slot::{Slot, Stored};
use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::ops::Index;

/// A type's place in [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(usize);

#[derive(Clone)]
pub struct Types {
    all: Vec<Type>,
    by_id: HashMap<TypeId, Ty>,
    /// `None` for a name that several have.
    by_name: HashMap<String, Option<Ty>>,
    by_shape: HashMap<Shape, Ty>,
}

#[derive(Clone)]
pub struct Type {
    /// Without paths.
    pub name: String,
    /// `None` if it is made of [`Parts`].
    pub id: Option<TypeId>,
    pub shape: Shape,
    pub abilities: Abilities,
    /// What `*` gives.
    pub pointee: Option<Ty>,
    /// What it holds, if it is a key.
    pub key_value: Option<Ty>,
    is_described: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape {
    Opaque,
    Option(Ty),
    Tuple(Vec<Ty>),
    Array(Ty, usize),
    Struct(Variant),
    Enum(Vec<Variant>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    pub name: &'static str,
    pub form: Form,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Unit,
    Tuple,
    Named,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: &'static str,
    /// `None` if it has a lifetime in it.
    pub ty: Option<Ty>,
    /// Whether the field is a reference to that.
    pub is_reference: bool,
}

impl Shape {
    /// The types that an option, a tuple or an array holds, each once.
    pub fn items(&self) -> impl Iterator<Item = Ty> {
        match self {
            Self::Option(item) | Self::Array(item, _) => std::slice::from_ref(item),
            Self::Tuple(items) => items,
            Self::Opaque | Self::Struct(_) | Self::Enum(_) => &[],
        }
        .iter()
        .copied()
    }

    pub fn variants(&self) -> &[Variant] {
        match self {
            Self::Struct(only) => std::slice::from_ref(only),
            Self::Enum(variants) => variants,
            _ => &[],
        }
    }
}

impl Default for Types {
    fn default() -> Self {
        let (all, by_id, by_name, by_shape) = Default::default();
        let mut types = Self { all, by_id, by_name, by_shape };
        Primitive::describe_all(&mut types);
        crate::__describe!(types, (), "");
        crate::__describe!(types, String, "");
        crate::__describe!(types, bt_core::Status, "");
        crate::__describe!(types, bt_core::Failure, "");
        crate::__describe!(types, bt_core::ControlFlowError, "");
        types
    }
}

impl Types {
    /// Adds a type about which nothing is known, unless it is there.
    pub fn of<T: ?Sized + 'static>(&mut self) -> Ty {
        self.add_rust_type(TypeId::of::<T>(), type_name::<T>())
    }

    pub fn describe<T: ?Sized + 'static>(&mut self, abilities: Abilities, alias: &str) -> Ty {
        let ty = self.of::<T>();
        self.learn(ty, abilities, alias);
        ty
    }

    fn add_rust_type(&mut self, id: TypeId, path: &str) -> Ty {
        if let Some(&ty) = self.by_id.get(&id) {
            return ty;
        }
        let ty = self.add(without_paths(path), Some(id), Shape::Opaque, Abilities::default());
        self.by_id.insert(id, ty);
        self.name(self[ty].name.clone(), ty);
        ty
    }

    fn add(&mut self, name: String, id: Option<TypeId>, shape: Shape, abilities: Abilities) -> Ty {
        self.all.push(Type { name, id, shape, abilities, pointee: None, key_value: None, is_described: false });
        Ty(self.all.len() - 1)
    }

    fn name(&mut self, name: String, ty: Ty) {
        self.by_name.entry(name).and_modify(|named| *named = named.filter(|&other| other == ty)).or_insert(Some(ty));
    }

    fn learn(&mut self, ty: Ty, abilities: Abilities, alias: &str) {
        if !alias.is_empty() {
            self.name(alias.to_owned(), ty);
        }
        if std::mem::replace(&mut self.all[ty.0].is_described, true) {
            return;
        }
        let shape = abilities.structure.map_or(Shape::Opaque, |structure| (structure.shape)(self));
        let (pointee, key_value) =
            (abilities.pointer.map(|(find, _)| find(self)), abilities.key.map(|key| (key.value)(self)));
        if matches!(shape, Shape::Option(_) | Shape::Tuple(_) | Shape::Array(..)) {
            self.by_shape.insert(shape.clone(), ty);
        }
        let known = &mut self.all[ty.0];
        (known.shape, known.abilities, known.pointee, known.key_value) = (shape, abilities, pointee, key_value);
    }

    pub fn find<T: ?Sized + 'static>(&self) -> Option<Ty> {
        self.by_id.get(&TypeId::of::<T>()).copied()
    }

    /// `Some(None)` if several types have the name.
    pub fn named(&self, name: &str) -> Option<Option<Ty>> {
        self.by_name.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// The option, tuple or array of this shape: Rust's if the library has that, so that each has one form.
    pub fn compose(&mut self, shape: Shape) -> Ty {
        if let Some(&ty) = self.by_shape.get(&shape) {
            return ty;
        }
        let items: Vec<_> = shape.items().map(|item| &*self[item].name).collect();
        let name = match &shape {
            Shape::Option(_) => format!("Option<{}>", items[0]),
            Shape::Array(_, length) => format!("[{}; {length}]", items[0]),
            _ => format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" }),
        };
        let ty = self.add(name, None, shape.clone(), Parts::abilities());
        self.by_shape.insert(shape, ty);
        ty
    }

    /// Whether a type is the same as one of another file.
    pub fn is_same(&self, ours: Ty, other: &Self, theirs: Ty) -> bool {
        let (our, their) = (&self[ours], &other[theirs]);
        let mut items = our.shape.items().zip(their.shape.items());
        (our.id, &our.name) == (their.id, &their.name)
            && (our.id.is_some() || items.all(|(ours, theirs)| self.is_same(ours, other, theirs)))
    }

    pub fn variant_count(&self, ty: Ty) -> usize {
        match &self[ty].shape {
            Shape::Option(_) => 2,
            Shape::Enum(variants) => variants.len(),
            _ => 1,
        }
    }

    /// The types of a variant's fields.
    pub fn parts(&self, ty: Ty, variant: usize) -> impl Iterator<Item = Ty> {
        let shape = &self[ty].shape;
        let copies = match shape {
            Shape::Option(_) => variant,
            Shape::Array(_, length) => *length,
            _ => 1,
        };
        let fields = shape.variants().get(variant).into_iter().flat_map(|variant| &variant.fields);
        shape.items().flat_map(move |item| std::iter::repeat_n(item, copies)).chain(fields.filter_map(|field| field.ty))
    }

    pub fn structure(&self, ty: Ty) -> &Structure {
        self[ty].abilities.structure.as_ref().unwrap_or_else(|| corrupt())
    }

    pub fn stored(&self, ty: Ty) -> Stored {
        self[ty].abilities.stored.unwrap_or_else(|| corrupt())()
    }

    /// Lends room for a value, on the stack.
    pub fn temporary<R>(&self, ty: Ty, with: impl FnOnce(&mut dyn Slot) -> R) -> R {
        let (mut with, mut answer) = (Some(with), None);
        self[ty].abilities.temporary.unwrap_or_else(|| corrupt())(&mut |slot| {
            answer = with.take().map(|with| with(slot))
        });
        answer.unwrap_or_else(|| corrupt())
    }
}

impl Index<Ty> for Types {
    type Output = Type;

    fn index(&self, ty: Ty) -> &Type {
        &self.all[ty.0]
    }
}

/// `Option<Pos>`, for `core::option::Option<game::Pos>`.
pub fn without_paths(name: &str) -> String {
    let mut pieces = name.split("::").peekable();
    let mut short = String::new();
    while let Some(piece) = pieces.next() {
        let is_segment = |c: char| c.is_alphanumeric() || matches!(c, '_' | '{' | '}');
        short += if pieces.peek().is_some() { piece.trim_end_matches(is_segment) } else { piece };
    }
    short
}
