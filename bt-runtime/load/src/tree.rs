//! One agent's tree from a file.

use crate::machine::{Code, Instance, Outermost};
use crate::reload::Latest;
use crate::types::slot::{Stored, held, typed};
use crate::types::{Context, Ty, Types, without_paths};
use bt_core::machine::{self, Compiled, Plain, Root, State, Strays, corrupt};
use bt_core::{NodeMetadata, Outcome, Schedule, Step, Time, Tree, Wake};
use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// One agent's state for a tree of a [`TreeFile`](crate::TreeFile). Agents share the tree's code.
pub struct LoadedTree<C: Context, Value = (), Event = ()> {
    pub(crate) root: Root<Outermost<C>, (), 1, Strays<Outermost<C>, ()>>,
    types: PhantomData<fn(Event) -> Value>,
}

/// The tree itself says whether it lets panics through.
type Host = Plain<true>;

fn mismatch<T>(types: &Types, verb: &str, ty: Option<Ty>, given: &str) -> Result<T, String> {
    let (ours, given) = (ty.map_or("()", |ty| &types[ty].name), without_paths(given));
    Err(if ours == given {
        format!("{verb} `{ours}`: list `type {ours}` in `library!`")
    } else {
        format!("{verb} `{ours}`, not `{given}`")
    })
}

/// Whether a tree has this value and these events. The error says what it has.
pub fn check_header<C: Context, Value: Any, Event: Any>(code: &Code<C>) -> Result<(), String> {
    let (signature, types) = (&code.signature, &code.tables.types);
    let is = |ty: Option<Ty>, id| id == TypeId::of::<()>() || ty.is_some_and(|ty| types[ty].id == Some(id));
    if !is(signature.value, TypeId::of::<Value>()) {
        return mismatch(types, "gives a", signature.value, type_name::<Value>());
    }
    if !is(signature.event, TypeId::of::<Event>()) && signature.event.is_some() {
        return mismatch(types, "takes events of type", signature.event, type_name::<Event>());
    }
    Ok(())
}

impl<C: Context, Value: Any, Event: Any> LoadedTree<C, Value, Event> {
    pub(crate) fn new(latest: Arc<Latest<C>>, arguments: Vec<(Stored, &str)>) -> Result<Self, String> {
        let (code, version) = latest.get();
        let (signature, types) = (&code.signature, &code.tables.types);
        check_header::<C, Value, Event>(&code)?;
        if arguments.len() != signature.parameters.len() {
            let (wanted, given) = (signature.parameters.len(), arguments.len());
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(format!("takes {wanted} argument{plural}, not {given}: give its arguments to `tree_with`"));
        }
        for (parameter, (argument, name)) in signature.parameters.iter().zip(&arguments) {
            if types[parameter.ty].id != Some(held(&**argument).type_id()) {
                return mismatch(types, "takes a", Some(parameter.ty), name);
            }
        }
        let mut instance = Instance::new(code);
        instance.store.values.iter_mut().zip(arguments).for_each(|(slot, (argument, _))| *slot = argument);
        Ok(Self::of(instance, latest, version))
    }
}

impl<C: Context, Value: Any, Event> LoadedTree<C, Value, Event> {
    fn step<'c>(
        &mut self,
        cx: &mut C::At<'c>,
        step: &mut Step<'_, C::At<'c>>,
        event: Option<&dyn Any>,
    ) -> Outcome<Value> {
        if self.root.run.is_outdated() && !machine::catch_up(self, cx, step) {
            return Outcome::Running;
        }
        machine::step(self, cx, &mut Host {}, step, event)
    }
}

impl<C: Context, Value, Event> LoadedTree<C, Value, Event> {
    pub(crate) fn of(instance: Instance<C>, latest: Arc<Latest<C>>, version: u64) -> Self {
        let mut root = Root::new(None);
        root.run = Outermost::new(instance, latest, version);
        Self { root, types: PhantomData }
    }

    /// Seeds the generator that random selectors draw from, so that runs repeat.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.root.seed(seed);
        self
    }

    /// Whether a run is under way.
    #[must_use]
    pub fn is_running(&self) -> bool {
        self.root.run.instance().is_running()
    }

    /// What `get_node_metadata!` gives for a compiled tree.
    #[must_use]
    pub fn metadata(&self) -> &'static NodeMetadata {
        self.root.run.instance().code.metadata()
    }
}

impl<C: Context, Value: Any, Event> Compiled for LoadedTree<C, Value, Event> {
    type State = Outermost<C>;
    type Value = Value;
    type Root = ();

    #[inline]
    fn parts(&mut self) -> (&mut Outermost<C>, &mut (), &mut [[u8; 8]]) {
        self.root.parts()
    }

    #[inline]
    fn state(&self) -> (&Outermost<C>, &()) {
        (&self.root.run, &())
    }

    #[inline]
    fn strays(&self) -> &[(Outermost<C>, ())] {
        self.root.strays.as_slice()
    }

    #[inline]
    fn strays_mut(&mut self) -> Option<&mut Strays<Outermost<C>, ()>> {
        Some(&mut self.root.strays)
    }

    fn take_value(run: &mut Outermost<C>) -> Value {
        let Instance { code, store, .. } = run.instance_mut();
        let (slot, mut unit) = (code.value.map(|value| &mut *store.values[value]), Some(()));
        let value = match slot {
            Some(slot) if TypeId::of::<Value>() != TypeId::of::<()>() => typed(slot),
            slot => {
                slot.into_iter().for_each(|slot| slot.clear());
                typed(&mut unit)
            }
        };
        value.take().unwrap_or_else(|| corrupt())
    }
}

impl<'c, C: Context, Value: Any, Event> Tree<C::At<'c>, Value, Event> for LoadedTree<C, Value, Event> {
    #[inline]
    fn tick(&mut self, cx: &mut C::At<'c>, now: Time) -> Outcome<Value> {
        if self.root.run.is_outdated() {
            return self.step(cx, &mut Step::new(now), None);
        }
        machine::tick(self, cx, &mut Host {}, now)
    }

    fn tick_with(&mut self, cx: &mut C::At<'c>, step: &mut Step<'_, C::At<'c>>) -> Outcome<Value> {
        self.step(cx, step, None)
    }

    fn process_with(&mut self, cx: &mut C::At<'c>, step: &mut Step<'_, C::At<'c>>, event: &Event) -> Outcome<Value>
    where
        Event: 'static,
    {
        self.step(cx, step, Some(event))
    }

    fn halt(&mut self, cx: &mut C::At<'c>) {
        machine::halt(self, cx, &mut Host {});
    }

    fn reset(&mut self, cx: &mut C::At<'c>) {
        machine::reset(self, cx, &mut Host {});
    }

    fn next_wake(&self, cx: &C::At<'c>) -> Wake {
        machine::next_wake(self, cx)
    }

    fn schedule(&self, cx: &C::At<'c>, schedule: &mut Schedule) {
        machine::schedule(self, cx, schedule);
    }

    fn shift_time(&mut self, from: Time, to: Time) {
        self.root.run.instance_mut().shift(machine::Jumps::new(from, to));
    }

    fn inherit_seed(&mut self, draw: &mut dyn FnMut() -> u64) {
        if self.root.run.instance().code.traits.is_random {
            self.root.inherit_seed(draw);
        }
    }
}

impl<C: Context, Value, Event> fmt::Debug for LoadedTree<C, Value, Event> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadedTree")
            .field("name", &self.root.run.instance().code.tables.metadata.name())
            .field("is_running", &self.is_running())
            .finish()
    }
}
