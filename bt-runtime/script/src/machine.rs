//! What an emitted machine calls for `s:name`.
#![allow(missing_docs, reason = "hidden from users")]

use super::link::Link;
use super::run::Run;
use super::{MissingScript, ScriptContext, ScriptEvent, ScriptView, Scripts, TreeNode};
use alloc::boxed::Box;
use bt_core::machine::{BLANK, Leaf, Slots, Traits, Why, hook_outcome};
use bt_core::{Children, ControlFlowError, NodeMetadata, Observable, Outcome, Stamp, Status};
use core::any::Any;
use core::fmt;
use core::marker::PhantomData;

/// The leaf type of a scripted node that keeps its script in a `K`.
pub struct ScriptNode<K>(PhantomData<K>);

/// The scripted node of a tree that names its context.
pub type ScriptNodeFor<Cx> = ScriptNode<Box<dyn Run<<Cx as ScriptContext>::View>>>;

/// That of a tree whose state cannot name the context. It tests the script's type in each tick.
pub type AnyScriptNode = ScriptNode<Box<dyn Any + Send + Sync>>;

/// Keeps a script that runs on a `V`.
pub trait Keeper<V: ScriptView> {
    fn keep(run: Box<dyn Run<V>>) -> Self;
    /// `None` if it was entered with a context of another type.
    fn kept(&mut self) -> Option<&mut dyn Run<V>>;
}

impl<V: ScriptView> Keeper<V> for Box<dyn Run<V>> {
    #[inline]
    fn keep(run: Self) -> Self {
        run
    }

    #[inline]
    fn kept(&mut self) -> Option<&mut dyn Run<V>> {
        Some(&mut **self)
    }
}

impl<V: ScriptView> Keeper<V> for Box<dyn Any + Send + Sync> {
    fn keep(run: Box<dyn Run<V>>) -> Self {
        Box::new(run)
    }

    #[inline]
    fn kept(&mut self) -> Option<&mut dyn Run<V>> {
        self.downcast_mut::<Box<dyn Run<V>>>()?.kept()
    }
}

/// Empty until the name has been looked up.
pub struct RunningScript<K>(Option<Entered<K>>);

struct Entered<K> {
    keeper: K,
    /// The stamp of the entity's scripts when this one was last known to be among them.
    seen: Stamp,
}

impl<K> Leaf for ScriptNode<K> {
    type State = RunningScript<K>;
    type Memory = ();
    type Value = ();
    type Stamps = ();

    const METADATA: &'static NodeMetadata = &BLANK;
    const TRAITS: Traits = Traits { can_err: true, has_halt_hook: true, ..Traits::NONE };
    const HEARS: bool = true;
}

impl<K> ScriptNode<K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<Cx: ScriptContext>(
        metadata: &'static NodeMetadata,
        cx: &mut Cx,
        mut children: Option<&mut dyn Children<Cx>>,
        slots: Slots<'_, RunningScript<K>, ()>,
    ) -> Outcome
    where
        K: Keeper<Cx::View>,
    {
        let own = slots.state;
        let is_current = own.0.as_ref().is_some_and(|entered| entered.seen == cx.attached().stamp());
        if !is_current
            && let Some(ended) = own.look_up(metadata, cx, children.as_mut().map(|children| &mut **children as _))
        {
            return ended;
        }
        let Some(run) = own.run() else { return Status::Failure.into() };
        let (event, now) = (ScriptEvent(slots.input.unused_event()), slots.input.now);
        cx.link(children, |link| match link {
            Link::Own(cx, None) => run.check_childless(cx, event, now),
            link => run.check(link, event, now),
        })
    }

    #[inline]
    pub fn resume<Cx: ScriptContext>(cx: &mut Cx, slots: &mut Slots<'_, RunningScript<K>, ()>) -> Option<Outcome>
    where
        K: Keeper<Cx::View>,
    {
        match slots.why {
            Why::Halt => Some(hook_outcome(slots.state.run().map_or(Ok(()), |run| run.halt(cx)))),
            _ => slots.passed_over::<Self, ()>(),
        }
    }
}

impl<K> RunningScript<K> {
    #[inline]
    fn run<V: ScriptView>(&mut self) -> Option<&mut dyn Run<V>>
    where
        K: Keeper<V>,
    {
        self.0.as_mut()?.keeper.kept()
    }

    /// Enters the script, or sees whether a change to the entity's scripts has left it in place.
    /// Gives the node's outcome if it cannot go on.
    #[cold]
    #[inline(never)]
    fn look_up<Cx: ScriptContext>(
        &mut self,
        metadata: &'static NodeMetadata,
        cx: &mut Cx,
        children: Option<&mut dyn Children<Cx>>,
    ) -> Option<Outcome>
    where
        K: Keeper<Cx::View>,
    {
        let (name, scripts): (_, &Scripts<_>) = (metadata.keyword, cx.attached());
        let (found, seen) = (scripts.get(name), scripts.stamp());
        let Some(entered) = &mut self.0 else {
            let Some(found) = found else { return Some(ControlFlowError::new(MissingScript { name }).into()) };
            self.0 = Some(Entered { keeper: K::keep(found.clone().enter(TreeNode::new(metadata))), seen });
            return None;
        };
        entered.seen = seen;
        let run = entered.keeper.kept()?;
        if found.is_some_and(|found| core::ptr::addr_eq(&raw const **found, run.attachment())) {
            return None;
        }
        if let Some(children) = children {
            (0..children.len()).for_each(|child| children.halt(child, cx));
        }
        Some(run.halt(cx).map_or_else(Outcome::from, |()| Status::Failure.into()))
    }
}

impl<K> Default for RunningScript<K> {
    #[inline]
    fn default() -> Self {
        Self(None)
    }
}

impl<K> fmt::Debug for RunningScript<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<script>")
    }
}
