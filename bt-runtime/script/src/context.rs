//! What a context needs in order to run scripted nodes.

use super::link::{Lender, Link};
use super::{Blackboard, Scripts};
use bt_core::Children;

/// A control entity: a context that carries scripts.
///
/// A context that borrows implements [`ScriptContext`] instead.
///
/// ```
/// # use bt_runtime::prelude::*;
/// #[derive(Default)]
/// struct Zombie { x: i32, scripts: Scripts<Zombie>, blackboard: Blackboard<u32> }
///
/// impl Scripted for Zombie {
///     type Entity = u32;
///
///     fn scripts(&mut self) -> &mut Scripts<Self> { &mut self.scripts }
///     fn blackboard(&mut self) -> &mut Blackboard<u32> { &mut self.blackboard }
/// }
///
/// bt! { tree Shamble(zombie: Zombie) { s:walk } }
///
/// let mut zombie = Zombie::default();
/// zombie.scripts.attach_fn("walk", |_event, _node, tree| {
///     tree.control_entity().x += 1;
///     Status::Running
/// });
/// Shamble::new().tick(&mut zombie, Time::ZERO);
/// assert_eq!(zombie.x, 1);
/// ```
pub trait Scripted: Sized + 'static {
    /// How your program refers to an entity. The blackboard stores these.
    type Entity;

    /// The scripts that are attached to it.
    fn scripts(&mut self) -> &mut Scripts<Self>;

    /// The blackboard that its scripts share.
    fn blackboard(&mut self) -> &mut Blackboard<Self::Entity>;
}

/// What scripts see of a context. Each [`Scripted`] type is a view of itself.
///
/// Scripts outlive a context that is rebuilt each frame, so they cannot name its lifetimes. Implement
/// this for a marker type to lend them the borrowed parts too.
pub trait ScriptView: Sized + 'static {
    /// How your program refers to an entity. The blackboard stores these.
    type Entity;

    /// What [`ScriptTree::control_entity`](super::ScriptTree::control_entity) returns.
    type Control<'a>;

    /// Only a view that is its own context is ever held by value.
    #[doc(hidden)]
    fn as_context(&mut self) -> &mut dyn ScriptContext<View = Self> {
        bt_core::machine::corrupt()
    }
}

/// A context that borrows, and lends its scripts a [`ScriptView`].
///
/// ```
/// # use bt_runtime::prelude::*;
/// struct Frame<'a> { noises: &'a mut Vec<String>, scripts: &'a mut Scripts<Noises>, blackboard: &'a mut Blackboard<u32> }
///
/// struct Noises;
///
/// impl ScriptView for Noises {
///     type Entity = u32;
///     type Control<'a> = &'a mut Vec<String>;
/// }
///
/// impl ScriptContext for Frame<'_> {
///     type View = Noises;
///
///     fn attached(&mut self) -> &mut Scripts<Noises> { self.scripts }
///     fn shared(&mut self) -> &mut Blackboard<u32> { self.blackboard }
///     fn control_entity(&mut self) -> &mut Vec<String> { self.noises }
/// }
///
/// bt! { tree Groan<'a>(frame: Frame<'a>) { s:groan } }
///
/// let (mut noises, mut scripts, mut blackboard) = (Vec::new(), Scripts::<Noises>::new(), Blackboard::new());
/// scripts.attach_fn("groan", |_event, _node, tree| tree.control_entity().push("Urgh".into()));
/// Groan::new().tick(&mut Frame { noises: &mut noises, scripts: &mut scripts, blackboard: &mut blackboard }, Time::ZERO);
/// assert_eq!(noises, ["Urgh"]);
/// ```
#[diagnostic::on_unimplemented(
    message = "a scripted node is looked up on the context, but `{Self}` carries no scripts",
    label = "needs a context with scripts",
    note = "give `{Self}` a `Scripts<Self>` and a `Blackboard`, and implement `Scripted` for it; if it borrows, implement `ScriptContext`"
)]
pub trait ScriptContext {
    /// What its scripts see of it.
    type View: ScriptView;

    /// The scripts that are attached to it.
    fn attached(&mut self) -> &mut Scripts<Self::View>;

    /// The blackboard that its scripts share.
    fn shared(&mut self) -> &mut Blackboard<<Self::View as ScriptView>::Entity>;

    /// Lends a script what it may use.
    fn control_entity(&mut self) -> <Self::View as ScriptView>::Control<'_>;

    #[doc(hidden)]
    #[inline]
    fn link<R>(&mut self, children: Option<&mut dyn Children<Self>>, call: impl FnOnce(Link<'_, Self::View>) -> R) -> R
    where
        Self: Sized,
    {
        call(Link::Lent(&mut (self, children) as &mut dyn Lender<Self::View>))
    }
}

impl<T: Scripted> ScriptView for T {
    type Entity = T::Entity;
    type Control<'a> = &'a mut T;

    #[inline]
    fn as_context(&mut self) -> &mut dyn ScriptContext<View = Self> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Scripted> ScriptContext for T {
    type View = T;

    #[inline]
    fn attached(&mut self) -> &mut Scripts<T> {
        self.scripts()
    }

    #[inline]
    fn shared(&mut self) -> &mut Blackboard<T::Entity> {
        self.blackboard()
    }

    #[inline]
    fn control_entity(&mut self) -> &mut T {
        self
    }

    #[inline]
    fn link<R>(&mut self, children: Option<&mut dyn Children<T>>, call: impl FnOnce(Link<'_, T>) -> R) -> R {
        call(Link::Own(self, children.map(|children| children as _)))
    }
}
