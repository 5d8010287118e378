//! Leaves, control nodes and scripts, with their types erased.

use super::{Callee, Facts, Keeping, Keeps, Listed, Role};
use crate::expressions::{Arguments, Expr, Literals, Scope};
use crate::machine::Tables;
use crate::types::saving::Codec;
use crate::types::slot::{Stored, put};
use crate::types::{Context, Types};
use bt_core::machine::{self, Blank, Fallible, Input, Leaf, Signals, Slots, Stamps, Why};
use bt_core::{Children, ControlFlowError, Outcome, Stamp, Status, Wake};
use bt_script::{ScriptContext, ScriptNodeFor};
use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::task::Waker;

pub type TestLiterally<C> = for<'c> fn(&Literals, &<C as Context>::At<'c>, &Input<'_>) -> Verdict;
pub type GiveSignal<'a> = &'a mut dyn FnMut(Signals<[Stamp; 1]>);
pub type ListSignals<C> = for<'c> fn(&<C as Context>::At<'c>, Option<&Waker>, GiveSignal<'_>);
pub type MaybeChildren<'a, Cx> = Option<&'a mut dyn Children<Cx>>;
type State<E, C> = <<E as Entry<C>>::Leaf as Leaf>::State;
type Memory<E, C> = <<E as Entry<C>>::Leaf as Leaf>::Memory;

/// Unlike a `Fallible<bool>`, it is returned in registers.
pub enum Verdict {
    Holds,
    DoesNot,
    Erred(ControlFlowError),
}

/// A condition, for each kind of [`Arguments`].
pub struct TestLeaf<C: Context> {
    pub written: for<'c> fn(&Arguments<'_>, &C::At<'c>, &Input<'_>) -> Fallible<bool>,
    pub literally: TestLiterally<C>,
}

impl<C: Context> Copy for TestLeaf<C> {}

impl<C: Context> Clone for TestLeaf<C> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Where a file uses a leaf.
pub struct Use {
    pub node: u32,
    pub arguments: Box<[Expr]>,
    /// Where its value goes.
    pub value: Option<usize>,
}

/// One call of a leaf.
pub struct Call<'a> {
    pub written: &'a Use,
    pub tables: &'a Tables,
    pub values: &'a mut [Stored],
    pub subject: &'a dyn Any,
    pub input: &'a Input<'a>,
    pub why: Why,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn slots<'s, S, M, Generics>(&self, state: &'s mut S, memory: &'s mut M) -> Slots<'s, S, M, Generics>
    where
        'a: 's,
    {
        Slots { state, memory, input: self.input, why: self.why, generics: PhantomData }
    }

    #[inline(always)]
    pub fn with_arguments<V>(&self, call: impl FnOnce(&Arguments<'_>) -> Fallible<Outcome<V>>) -> Outcome<V> {
        let scope = &Scope { subject: self.subject, ..Scope::new(&self.tables.types, self.values) };
        call(&Arguments::Written(&self.written.arguments, scope)).unwrap_or_else(Outcome::from)
    }

    #[inline(always)]
    pub fn keep<V: Any>(self, outcome: Outcome<V>) -> Outcome {
        outcome.map(|value| self.written.value.map_or((), |slot| put(&mut *self.values[slot], value)))
    }
}

#[inline(always)]
pub fn with_generics<S, M, Generics>(slots: Slots<'_, S, M>) -> Slots<'_, S, M, Generics> {
    Slots { state: slots.state, memory: slots.memory, input: slots.input, why: slots.why, generics: PhantomData }
}

/// A leaf in one context. Only code that names both can call it, so `library!` writes this.
pub trait Entry<C: Context>: 'static {
    type Leaf: Leaf<State: Any + Send + Sync, Memory: Any + Send + Sync>;

    fn act<'c>(
        call: Call<'_>,
        state: &mut State<Self, C>,
        memory: &mut Memory<Self, C>,
        cx: &mut C::At<'c>,
        children: MaybeChildren<'_, C::At<'c>>,
    ) -> Outcome;

    /// The same where there are no children, and nothing takes the value.
    fn act_literally(_: &Literals, _: Slots<'_, State<Self, C>, Memory<Self, C>>, _: &mut C::At<'_>) -> Outcome {
        machine::corrupt()
    }

    fn test(_: &Arguments<'_>, _: &C::At<'_>, _: &Input<'_>) -> Fallible<bool> {
        machine::corrupt()
    }

    fn signals(_: &C::At<'_>, _: Option<&Waker>, _: GiveSignal<'_>) {}

    fn wake(_: &State<Self, C>) -> Wake {
        Wake::NextTick
    }
}

/// The [`Callee`] of a leaf.
#[doc(hidden)]
#[macro_export]
macro_rules! __leaf {
    ($types:expr, $context:ty, $leaf:ty) => {{
        use $crate::__private::{self as __load, machine as __rt};
        use {__load::HidesFailure as _, __load::HidesNothing as _, __load::Lacks as _, __rt::Fallback as _};

        struct __Entry;

        impl __load::Entry<$context> for __Entry {
            type Leaf = $leaf;

            #[inline]
            fn act<'c>(
                call: __load::Call<'_>,
                state: &mut <$leaf as __rt::Leaf>::State,
                memory: &mut <$leaf as __rt::Leaf>::Memory,
                cx: &mut <$context as $crate::Context>::At<'c>,
                children: __load::MaybeChildren<'_, <$context as $crate::Context>::At<'c>>,
            ) -> __rt::Outcome {
                let mut slots = call.slots(state, memory);
                let outcome = match <$leaf>::resume(cx, &mut slots) {
                    __rt::Some(outcome) => outcome,
                    __rt::None => call.with_arguments(|arguments| {
                        let arguments = <$leaf>::read_arguments(arguments, cx)?;
                        __rt::Ok(<$leaf>::call_with(arguments, cx, &mut __load::AnyChildren(children), slots))
                    }),
                };
                if call.written.value.is_some() { call.keep(outcome) } else { __rt::discard(<$leaf>::sift(outcome)) }
            }

            #[inline(always)]
            fn act_literally(
                literals: &__load::Literals,
                slots: __rt::Slots<'_, <$leaf as __rt::Leaf>::State, <$leaf as __rt::Leaf>::Memory>,
                cx: &mut <$context as $crate::Context>::At<'_>,
            ) -> __rt::Outcome {
                let mut slots = __load::with_generics(slots);
                let outcome = match <$leaf>::resume(cx, &mut slots) {
                    __rt::Some(outcome) => outcome,
                    __rt::None => match <$leaf>::read_arguments(&__load::Arguments::Literal(literals), cx) {
                        __rt::Ok(arguments) => {
                            let children =
                                &mut __load::AnyChildren::<<$context as $crate::Context>::At<'_>>(__rt::None);
                            <$leaf>::call_with(arguments, cx, children, slots)
                        }
                        _ => __rt::corrupt(),
                    },
                };
                __rt::discard(<$leaf>::sift(outcome))
            }

            #[inline(always)]
            fn test(
                arguments: &__load::Arguments<'_>,
                cx: &<$context as $crate::Context>::At<'_>,
                input: &__rt::Input<'_>,
            ) -> __rt::Fallible<__rt::bool> {
                <$leaf>::test_with(<$leaf>::read_arguments(arguments, cx)?, cx, input)
            }

            fn signals(
                cx: &<$context as $crate::Context>::At<'_>,
                waker: __rt::Option<&__rt::Waker>,
                give: __load::GiveSignal<'_>,
            ) {
                __load::give_each(<$leaf>::signals(cx, waker), give);
            }

            fn wake(state: &<$leaf as __rt::Leaf>::State) -> __rt::Wake {
                <$leaf>::wake(state)
            }
        }

        __load::Callee::<$context>::leaf::<__Entry>(
            $types,
            (&__load::Sifted::of::<$leaf>(<$leaf>::sift)).hides_failure(),
            [
                __load::Has::<<$leaf as __rt::Leaf>::State>::CODEC,
                __load::Has::<<$leaf as __rt::Leaf>::Memory>::SLOT_CODEC,
            ],
        )
    }};
}

/// What is left of a leaf's value that nothing takes. Method lookup tells whether a failure could be in that.
pub struct Sifted<T>(PhantomData<T>);

impl<T> Sifted<T> {
    pub fn of<L: Leaf>(_: fn(Outcome<L::Value>) -> Outcome<T>) -> Self {
        Self(PhantomData)
    }
}

pub trait HidesFailure<Way> {
    fn hides_failure(&self) -> bool {
        true
    }
}

impl<T: machine::unused::Holds<Way>, Way> HidesFailure<Way> for Sifted<T> {}

pub trait HidesNothing {
    fn hides_failure(&self) -> bool {
        false
    }
}

impl<T> HidesNothing for &Sifted<T> {}

#[inline]
pub fn give_each<S: Stamps>(signals: Signals<S>, give: GiveSignal<'_>) {
    let (give, Signals { stamps, complete, silent, tracked }) = (RefCell::new(give), signals);
    stamps.find(&|stamp| {
        give.borrow_mut()(Signals { stamps: [stamp], complete, silent, tracked });
        false
    });
}

pub struct ErasedLeaf<C: Context> {
    pub holder: fn() -> Box<dyn Holder<C>>,
    /// Calls it with a state of its own, as a hook.
    pub once: for<'c> fn(Call<'_>, &mut C::At<'c>) -> Outcome,
    pub test: TestLeaf<C>,
    pub signals: ListSignals<C>,
    pub stamps: usize,
    pub has_memory: bool,
    /// Whether its end calls a hook or a destructor.
    pub needs_vacating: bool,
    pub keeping: Keeping,
}

impl<C: Context> ErasedLeaf<C> {
    fn of<E: Entry<C>>(codecs: [Option<Codec>; 2]) -> Self {
        Self {
            holder: || Box::new(Held::<E, C> { state: None, memory: Blank::BLANK }),
            once: |call, cx| E::act(call, &mut Default::default(), &mut { Blank::BLANK }, cx, None),
            test: TestLeaf {
                written: E::test,
                literally: |literals, cx, input| match E::test(&Arguments::Literal(literals), cx, input) {
                    Ok(true) => Verdict::Holds,
                    Ok(false) => Verdict::DoesNot,
                    Err(error) => Verdict::Erred(error),
                },
            },
            signals: E::signals,
            stamps: size_of::<<E::Leaf as Leaf>::Stamps>() / size_of::<Stamp>(),
            has_memory: size_of::<Memory<E, C>>() > 0,
            needs_vacating: E::Leaf::TRAITS.has_exit_hook || std::mem::needs_drop::<State<E, C>>(),
            keeping: Keeping::of::<E::Leaf>(codecs),
        }
    }
}

impl<C: Context> Callee<C> {
    pub fn leaf<E: Entry<C, Leaf: Listed>>(types: &mut Types, hides_failure: bool, codecs: [Option<Codec>; 2]) -> Self {
        Self {
            signature: super::Signature { hides_failure, ..E::Leaf::signature(types) },
            facts: Facts::of::<E::Leaf>(),
            role: Role::Leaf(ErasedLeaf::of::<E>(codecs)),
        }
    }
}

/// The `#[state]` and `#[memory]` of a leaf. Those in one region that have no memory share it.
pub trait Holder<C: Context>: Keeps + Send + Sync {
    fn act<'c>(&mut self, call: Call<'_>, cx: &mut C::At<'c>, children: MaybeChildren<'_, C::At<'c>>) -> Outcome;

    fn act_literally(&mut self, _: &Literals, _: &mut C::At<'_>, _: &Input<'_>, _enters: bool) -> Outcome {
        machine::corrupt()
    }

    fn wake(&self) -> Wake;
    fn drop_state(&mut self);
    fn drop_memory(&mut self);
}

pub(super) struct Held<E: Entry<C>, C: Context> {
    pub state: Option<State<E, C>>,
    pub memory: Memory<E, C>,
}

impl<E: Entry<C>, C: Context> Holder<C> for Held<E, C> {
    fn act<'c>(&mut self, call: Call<'_>, cx: &mut C::At<'c>, children: MaybeChildren<'_, C::At<'c>>) -> Outcome {
        if call.why == Why::Enter {
            self.state = None;
        }
        E::act(call, self.state.get_or_insert_default(), &mut self.memory, cx, children)
    }

    fn act_literally(&mut self, literals: &Literals, cx: &mut C::At<'_>, input: &Input<'_>, enters: bool) -> Outcome {
        let why = if enters { Why::Enter } else { Why::Resume };
        if enters {
            self.state = None;
        }
        let (state, memory) = (self.state.get_or_insert_default(), &mut self.memory);
        E::act_literally(literals, Slots { state, memory, input, why, generics: PhantomData }, cx)
    }

    fn wake(&self) -> Wake {
        self.state.as_ref().map_or(Wake::NextTick, E::wake)
    }

    fn drop_state(&mut self) {
        drop(self.state.take());
    }

    fn drop_memory(&mut self) {
        drop(std::mem::replace(&mut self.memory, Blank::BLANK));
    }
}

/// Stands in for the holder of a control node, while that lends the rest of the state to its children.
pub struct Away;

impl<C: Context> Holder<C> for Away {
    fn act<'c>(&mut self, _: Call<'_>, _: &mut C::At<'c>, _: MaybeChildren<'_, C::At<'c>>) -> Outcome {
        machine::corrupt()
    }

    fn wake(&self) -> Wake {
        Wake::NextTick
    }

    fn drop_state(&mut self) {}

    fn drop_memory(&mut self) {}
}

/// `Scripts::<C>::CALLEE` runs scripted nodes, if the context has any.
pub struct Scripts<C>(PhantomData<C>);

pub trait HasNoScripts<C: Context> {
    const CALLEE: Option<fn() -> Callee<C>> = None;
}

impl<C: Context> HasNoScripts<C> for Scripts<C> {}

impl<C: ScriptContext + for<'c> Context<At<'c>: ScriptContext<View = C::View>>> Scripts<C> {
    pub const CALLEE: Option<fn() -> Callee<C>> = Some(|| Callee {
        signature: super::Signature::default(),
        facts: Facts::of::<ScriptNodeFor<C>>(),
        role: Role::Leaf(ErasedLeaf::of::<Self>([None; 2])),
    });
}

impl<C: ScriptContext + for<'c> Context<At<'c>: ScriptContext<View = C::View>>> Entry<C> for Scripts<C> {
    type Leaf = ScriptNodeFor<C>;

    fn act<'c>(
        call: Call<'_>,
        state: &mut State<Self, C>,
        memory: &mut (),
        cx: &mut C::At<'c>,
        children: MaybeChildren<'_, C::At<'c>>,
    ) -> Outcome {
        let (mut slots, metadata) = (call.slots(state, memory), call.tables.metadata.of(call.written.node));
        Self::Leaf::resume(cx, &mut slots).unwrap_or_else(|| Self::Leaf::run(metadata, cx, children, slots))
    }
}

/// Children for a function that takes `impl Children`.
pub struct AnyChildren<'a, Cx>(pub MaybeChildren<'a, Cx>);

impl<Cx> Children<Cx> for AnyChildren<'_, Cx> {
    fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |children| children.len())
    }

    fn tick(&mut self, index: usize, cx: &mut Cx) -> Status {
        self.0.as_mut().map_or(Status::Running, |children| children.tick(index, cx))
    }

    fn process(&mut self, index: usize, cx: &mut Cx, event: Option<&dyn Any>) -> Status {
        self.0.as_mut().map_or(Status::Running, |children| children.process(index, cx, event))
    }

    fn is_running(&self, index: usize) -> bool {
        self.0.as_ref().is_some_and(|children| children.is_running(index))
    }

    fn is_open(&mut self, index: usize, cx: &mut Cx) -> bool {
        self.0.as_mut().is_some_and(|children| children.is_open(index, cx))
    }

    fn halt(&mut self, index: usize, cx: &mut Cx) {
        self.0.iter_mut().for_each(|children| children.halt(index, cx));
    }

    fn reset(&mut self, index: usize, cx: &mut Cx) {
        self.0.iter_mut().for_each(|children| children.reset(index, cx));
    }
}
