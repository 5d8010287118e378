use super::host::{self, EventType, Function, Owner};
use super::turn::Turn;
use super::{JsError, JsScript};
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use bt_script::ScriptView;
use core::any::Any;
use core::fmt;
use core::time::Duration;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::Path;

/// Loads JavaScript files as scripts, and says what they may call.
///
/// A script has no access to files, the network or other modules: only to what is exposed here. Values
/// cross through `serde`. The scripts of one engine run on one thread at a time.
///
/// ```
/// # use bt_runtime::prelude::*;
/// # #[derive(Default)]
/// # struct Zombie { x: i32, scripts: Scripts<Zombie>, blackboard: Blackboard<u32> }
/// # impl Scripted for Zombie {
/// #     type Entity = u32;
/// #     fn scripts(&mut self) -> &mut Scripts<Self> { &mut self.scripts }
/// #     fn blackboard(&mut self) -> &mut Blackboard<u32> { &mut self.blackboard }
/// # }
/// let engine = JsEngine::<Zombie>::new()
///     .getter("position", |zombie| zombie.x)
///     .method("step", |zombie, by: i32| zombie.x += by);
/// let walk = engine.compile("walk.js", "
///     class Script {
///         onCheck() {
///             return () => {
///                 this.entity.step(2);
///                 return this.entity.position() < 6 ? 'running' : 'success';
///             };
///         }
///     }")?;
///
/// bt! { tree Shamble(zombie: Zombie) { s:walk } }
///
/// let (mut zombie, mut ai) = (Zombie::default(), Shamble::new());
/// zombie.scripts.attach("walk", &walk);
/// while ai.tick(&mut zombie, Time::ZERO).is_running() {}
/// assert_eq!(zombie.x, 6);
/// # Ok::<(), JsError>(())
/// ```
pub struct JsEngine<V: ScriptView> {
    pub(super) functions: Vec<Function<V>>,
    pub(super) events: Vec<EventType>,
    pub(super) settings: Settings,
}

/// The part of an engine that does not depend on the context's type.
#[derive(Clone)]
pub(super) struct Settings {
    pub limits: JsLimits,
    pub log: Arc<Log>,
    pub turn: Arc<Turn>,
}

type Log = dyn Fn(&str, &str) + Send + Sync;

/// What a script may use. One that passes a limit fails its node with an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JsLimits {
    /// Wall-clock time for one tick of one node, or for loading a file; 250 ms by default. The time that
    /// a child takes is counted only when it is ticked again in the same tick. After an overrun, calls get
    /// less for a while, so that an endless loop does not cost this much on every entity.
    pub time: Duration,
    /// Bytes that one file may keep, over all the entities that it is attached to; 32 MiB by default.
    /// Allocations fail at a little over one and a half times that, which leaves room for garbage. It also
    /// bounds what the script hands to the host in one tick.
    pub memory: usize,
    /// Bytes of stack, and 16 MiB at most. The default is 512 KiB, or 3.5 MiB in a debug build, whose frames
    /// are larger. On a thread with less than twice that to spare, each call moves to a stack of its own.
    pub stack: usize,
}

impl Default for JsLimits {
    fn default() -> Self {
        let stack = if cfg!(debug_assertions) { 3584 << 10 } else { 512 << 10 };
        Self { time: Duration::from_millis(250), memory: 32 << 20, stack }
    }
}

impl<V: ScriptView> JsEngine<V> {
    /// An engine with the default limits, which exposes nothing of the entity.
    #[must_use]
    pub fn new() -> Self
    where
        V::Entity: Serialize + DeserializeOwned + Clone + PartialEq,
    {
        let log = Arc::new(|file: &str, text: &str| std::eprintln!("{file}: {text}"));
        let settings = Settings { limits: JsLimits::default(), log, turn: Arc::default() };
        Self { functions: host::built_in(), events: Vec::new(), settings }
    }

    /// Sets the limits.
    #[must_use]
    pub fn limits(mut self, limits: JsLimits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Sends `console.log` and its kin to `log(file, text)`, in place of standard error.
    #[must_use]
    pub fn on_log(mut self, log: impl Fn(&str, &str) + Send + Sync + 'static) -> Self {
        self.settings.log = Arc::new(log);
        self
    }

    /// Exposes `entity.name()`, which takes no arguments.
    #[must_use]
    pub fn getter<R: Serialize>(self, name: &str, get: impl Fn(V::Control<'_>) -> R + Send + Sync + 'static) -> Self {
        self.method(name, move |entity, ()| get(entity))
    }

    /// Exposes `entity.name(..)`. `A` is the type of its one argument, a tuple of several, or `()`.
    #[must_use]
    pub fn method<A: DeserializeOwned, R: Serialize>(
        self,
        name: &str,
        call: impl Fn(V::Control<'_>, A) -> R + Send + Sync + 'static,
    ) -> Self {
        self.try_method(name, move |entity, arguments| Ok::<R, String>(call(entity, arguments)))
    }

    /// Like [`JsEngine::method`], but an `Err` is thrown in the script.
    #[must_use]
    pub fn try_method<A: DeserializeOwned, R: Serialize, E: fmt::Display>(
        mut self,
        name: &str,
        call: impl Fn(V::Control<'_>, A) -> Result<R, E> + Send + Sync + 'static,
    ) -> Self {
        self.functions.push(Function::new(Owner::Entity, name, move |visit, arguments| {
            call(visit.call.link.control_entity(), arguments).map_err(|error| error.to_string())
        }));
        self
    }

    /// Lets scripts read events of this type, and make their own to give to children.
    ///
    /// An event of any other type reaches a script as an empty object, which it can only pass on.
    #[must_use]
    pub fn event<E: Serialize + DeserializeOwned + Any>(mut self) -> Self {
        self.events.push(EventType::of::<E>());
        self
    }

    /// Loads a file, and runs its top level.
    ///
    /// # Errors
    ///
    /// If it cannot be read, does not compile, throws, or has no class with `onCheck`.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<JsScript<V>, JsError> {
        JsScript::from_file(self.clone(), path.as_ref())
    }

    /// Like [`JsEngine::load`], for source text that you have already. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// If it does not compile, throws, or has no class with `onCheck`.
    pub fn compile(&self, name: &str, source: &str) -> Result<JsScript<V>, JsError> {
        JsScript::new(self.clone(), name.into(), source, None)
    }
}

impl<V: ScriptView<Entity: Serialize + DeserializeOwned + Clone + PartialEq>> Default for JsEngine<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: ScriptView> Clone for JsEngine<V> {
    fn clone(&self) -> Self {
        Self { functions: self.functions.clone(), events: self.events.clone(), settings: self.settings.clone() }
    }
}

impl<V: ScriptView> fmt::Debug for JsEngine<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JsEngine").field("limits", &self.settings.limits).finish_non_exhaustive()
    }
}
