//! What a leaf or a compiled subtree keeps, as saves and reloads reach it.

use super::leaves::{Away, Entry, Held};
use super::subtrees::Called;
use crate::types::Context;
use crate::types::saving::Codec;
use crate::types::slot::{Stored, typed};
use bt_core::machine::{self as rt, Blank, Compiled, KeptBy, Leaf, corrupt};
use bt_save::__private::{Collector, Definition, Restorer, Visitor, loaded};
use bt_save::model::Facet;
use bt_save::{Loaded, Saved};
use std::any::Any;
use std::marker::PhantomData;

/// The facet is `State`, for what lasts as long as it runs, or else `Memory`.
pub trait Keeps: Any {
    fn get(&self, _: Facet) -> Option<&dyn Any> {
        None
    }

    fn take(&mut self, _: Facet) -> Stored {
        corrupt()
    }

    fn put(&mut self, _: Facet, _: Stored) {
        corrupt()
    }

    /// Gives a leaf the state that it starts with.
    fn begin(&mut self) {}

    /// Shows the visitor a leaf's own value, without the wrappers around it.
    fn visit(&mut self, _: Facet, _: &mut Visitor<'_>) {}

    /// Whether the future that a leaf's `on_halt` has returned is running.
    fn awaits_clean_up(&self) -> bool {
        false
    }
}

/// What a save knows of a leaf.
pub struct Keeping {
    pub has_state: bool,
    pub has_hooks: bool,
    pub is_async: bool,
    /// The types of its state and its memory, for errors.
    pub written: &'static str,
    /// For those two.
    codecs: [Option<Codec>; 2],
}

impl Keeping {
    pub fn of<L: Leaf>(codecs: [Option<Codec>; 2]) -> Self {
        let written = L::WRITTEN.keeps;
        let codecs = codecs.map(|codec| codec.and_then(|codec| codec.unless_borrowed(written)));
        Self { has_state: L::HAS_STATE, has_hooks: L::HAS_HOOKS, is_async: L::IS_ASYNC, written, codecs }
    }

    pub fn codec(&self, facet: Facet) -> Option<Codec> {
        self.codecs[usize::from(facet != Facet::State)]
    }
}

fn take<S, M>(state: &mut Option<S>, memory: &mut M, facet: Facet) -> Stored
where
    S: Any + Send + Sync,
    M: Any + Send + Sync + Blank,
{
    if facet == Facet::State { Box::new(state.take()) } else { Box::new(Some(std::mem::replace(memory, M::BLANK))) }
}

fn put<S: Any, M: Any + Blank>(state: &mut Option<S>, memory: &mut M, facet: Facet, mut value: Stored) {
    if facet == Facet::State {
        *state = typed(&mut *value).take();
    } else {
        *memory = typed(&mut *value).take().unwrap_or(M::BLANK);
    }
}

impl Keeps for Away {}

impl<E: Entry<C>, C: Context> Keeps for Held<E, C> {
    fn get(&self, facet: Facet) -> Option<&dyn Any> {
        if facet == Facet::State {
            Some(self.state.as_ref()?)
        } else {
            E::Leaf::remembers(&self.memory).then_some(&self.memory)
        }
    }

    fn take(&mut self, facet: Facet) -> Stored {
        take(&mut self.state, &mut self.memory, facet)
    }

    fn put(&mut self, facet: Facet, value: Stored) {
        put(&mut self.state, &mut self.memory, facet, value);
    }

    fn begin(&mut self) {
        self.state = Some(Default::default());
    }

    fn visit(&mut self, facet: Facet, visitor: &mut Visitor<'_>) {
        if facet == Facet::State {
            self.state.iter_mut().for_each(|state| visitor.state::<E::Leaf>(state));
        } else {
            visitor.memory::<E::Leaf>(&mut self.memory);
        }
    }

    fn awaits_clean_up(&self) -> bool {
        self.state.as_ref().is_some_and(E::Leaf::awaits_clean_up)
    }
}

impl<T: Compiled<State = S> + 'static, S: rt::State<Kept: Send + Sync> + Send + Sync> Keeps for Called<T> {
    fn get(&self, facet: Facet) -> Option<&dyn Any> {
        if facet == Facet::State {
            Some(self.run.as_ref()?)
        } else {
            (self.is_used && size_of::<KeptBy<S>>() > 0).then_some(&self.kept)
        }
    }

    fn take(&mut self, facet: Facet) -> Stored {
        take(&mut self.run, &mut self.kept, facet)
    }

    fn put(&mut self, facet: Facet, value: Stored) {
        self.is_used = true;
        put(&mut self.run, &mut self.kept, facet, value);
    }
}

/// The code that a compiled subtree has for saves.
pub struct CompiledSaving {
    pub definition: fn() -> &'static Definition,
    pub collect: for<'a> fn(&'a dyn Keeps, u32, &mut Collector<'a, '_>),
    pub restore: fn(&mut dyn Keeps, u32, &mut Restorer<'_>),
    pub visit: fn(&mut dyn Keeps, &mut Visitor<'_>),
}

/// `Derives::<T>::SAVING` saves a compiled subtree, if that derives `Serialize` and `Deserialize`.
pub struct Derives<T>(PhantomData<T>);

pub trait LacksDerives {
    const SAVING: Option<CompiledSaving> = None;
}

impl<T> LacksDerives for Derives<T> {}

impl<T: Saved + Loaded + 'static> Derives<T> {
    pub const SAVING: Option<CompiledSaving> = Some(CompiledSaving {
        definition: || (loaded::<T>().definition)(),
        collect: |called, node, out| {
            let Called::<T> { run, kept, .. } = (called as &dyn Any).downcast_ref().unwrap_or_else(|| corrupt());
            out.subtree(node, run.as_ref(), kept, &loaded::<T>());
        },
        restore: |called, node, from| {
            let called = Self::called(called);
            (called.run, called.is_used) = (from.subtree(node, &mut called.kept, &loaded::<T>()), true);
        },
        visit: |called, visitor| {
            let Called { run, kept, .. } = Self::called(called);
            visitor.subtree(run.as_mut(), kept, &loaded::<T>());
        },
    });

    fn called(called: &mut dyn Keeps) -> &mut Called<T> {
        (called as &mut dyn Any).downcast_mut().unwrap_or_else(|| corrupt())
    }
}
