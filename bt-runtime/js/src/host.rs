//! The Rust functions that a script can call.

use super::dispatch::Host;
use super::run::carries;
use super::writer::{Content, to_content};
use super::{JsEngine, clock};
use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use bt_core::Status;
use bt_script::TreeFeed;
use bt_script::link::Request;
use bt_script::run::Call;
use bt_script::{Blackboard, ScriptEvent, ScriptView};
use core::any::{Any, TypeId};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

/// One call of a script, as its host functions see it.
pub struct Visit<'a, 'call, V: ScriptView> {
    pub engine: &'a JsEngine<V>,
    /// The id of the instance that is being called.
    pub instance: u64,
    pub call: &'a mut Call<'call, V>,
    pub event: ScriptEvent<'a>,
    /// The children that it has ticked.
    pub ticked: BTreeSet<usize>,
}

/// The object that a function belongs to, in the order in which `connect` in glue.js takes them.
#[derive(Clone, Copy)]
pub enum Owner {
    Entity,
    Blackboard,
    Tree,
}

pub struct Function<V: ScriptView> {
    pub owner: Owner,
    pub name: String,
    body: Arc<Body<V>>,
}

/// An `Err` is thrown in the script.
type Body<V> = dyn Fn(&mut Visit<'_, '_, V>, Json) -> Result<Content, String> + Send + Sync;

/// How events of one type cross to scripts and back.
#[derive(Clone, Copy)]
pub struct EventType {
    id: TypeId,
    write: fn(ScriptEvent<'_>) -> Result<Content, String>,
    read: fn(&Json) -> serde_json::Result<Box<dyn Any>>,
}

impl EventType {
    pub fn of<E: Serialize + DeserializeOwned + Any>() -> Self {
        Self {
            id: TypeId::of::<E>(),
            write: |event| to_content(event.get::<E>()),
            read: |json| Ok(Box::new(E::deserialize(json)?)),
        }
    }
}

impl<V: ScriptView> Function<V> {
    pub fn new<A: DeserializeOwned, R: Serialize>(
        owner: Owner,
        name: &str,
        body: impl Fn(&mut Visit<'_, '_, V>, A) -> Result<R, String> + Send + Sync + 'static,
    ) -> Self {
        let body = move |visit: &mut Visit<'_, '_, V>, arguments: Json| {
            let arguments = A::deserialize(arguments).map_err(|error| format!("wrong arguments: {error}"))?;
            to_content(body(visit, arguments)?)
        };
        Self { owner, name: name.into(), body: Arc::new(body) }
    }

    fn on_blackboard<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        name: &str,
        body: fn(&mut Blackboard<V::Entity>, A) -> R,
    ) -> Self {
        Self::new(Owner::Blackboard, name, move |visit, given| Ok(body(visit.call.link.context().shared(), given)))
    }

    fn on_tree<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        name: &str,
        body: fn(&mut Visit<'_, '_, V>, A) -> R,
    ) -> Self {
        Self::new(Owner::Tree, name, move |visit, given| Ok(body(visit, given)))
    }
}

impl<V: ScriptView> Clone for Function<V> {
    fn clone(&self) -> Self {
        Self { owner: self.owner, name: self.name.clone(), body: self.body.clone() }
    }
}

pub fn built_in<V: ScriptView<Entity: Serialize + DeserializeOwned + Clone + PartialEq>>() -> Vec<Function<V>> {
    type Keyed<T> = (String, T);
    Vec::from([
        Function::<V>::on_blackboard("getEntity", |board, key: String| board.get_entity(&key)),
        Function::<V>::on_blackboard("setEntity", |board, (key, entity): Keyed<_>| board.set_entity(&key, entity)),
        Function::on_blackboard("getString", |board, key: String| board.get_string(&key).map(String::from)),
        Function::on_blackboard("setString", |board, (key, text): Keyed<String>| board.set_string(&key, text)),
        Function::on_blackboard("getNumber", |board, key: String| board.get_number(&key)),
        Function::on_blackboard("setNumber", |board, (key, number): Keyed<f64>| board.set_number(&key, number)),
        Function::on_blackboard("getBoolean", |board, key: String| board.get_bool(&key)),
        Function::on_blackboard("setBoolean", |board, (key, flag): Keyed<bool>| board.set_bool(&key, flag)),
        Function::on_blackboard("has", |board, key: String| board.contains(&key)),
        Function::on_blackboard("remove", |board, key: String| board.remove(&key)),
        Function::on_tree("isDebugOn", |visit, ()| visit.call.link.context().attached().is_debug_on()),
        Function::on_tree("getTime", |visit, ()| visit.call.now.as_nanos() as f64 / 1e6),
        Function::on_tree("isRunning", |visit, child: usize| TreeFeed(visit.call).is_running(child)),
        Function::on_tree("halt", |visit, child: usize| TreeFeed(visit.call).halt(child)),
        Function::on_tree("reset", |visit, child: usize| TreeFeed(visit.call).reset(child)),
        Function::on_tree("forward", |visit, child: usize| visit.process(child, visit.event.0)),
        Function::new(Owner::Tree, "process", |visit, (child, event): (usize, Option<Json>)| {
            let event = event.map(|event| visit.read_event(&event)).transpose()?;
            Ok(visit.process(child, event.as_deref()))
        }),
    ])
}

impl<V: ScriptView> Visit<'_, '_, V> {
    /// The tick's event, as the script gets it.
    pub fn written_event(&self) -> Result<Content, String> {
        match self.event_type() {
            Some(known) => (known.write)(self.event),
            None if self.event.is_some() => Ok(Content::Map(Vec::new())),
            None => Ok(Content::Unit),
        }
    }

    fn event_type(&self) -> Option<&EventType> {
        let id = self.event.0?.type_id();
        self.engine.events.iter().find(|known| known.id == id)
    }

    /// Makes an event of the tick's own type if it can, or else of the first type that fits.
    fn read_event(&self, json: &Json) -> Result<Box<dyn Any>, String> {
        let mut attempts = self.event_type().into_iter().chain(&self.engine.events).map(|known| (known.read)(json));
        let first =
            attempts.next().ok_or("the host has no event type that a script can make: see `JsEngine::event`")?;
        first.or_else(|error| attempts.find_map(Result::ok).ok_or_else(|| format!("not an event: {error}")))
    }

    fn process(&mut self, child: usize, event: Option<&dyn Any>) -> &'static str {
        let mut tick = || TreeFeed(self.call).request(child.into(), Request::Process(event));
        // A slow child is not its parent's fault, but a parent that ticks it in an endless loop is at fault.
        match if self.ticked.insert(child) { clock::excluding(tick) } else { tick() } {
            Status::Running => "running",
            Status::Success => "success",
            Status::Failure => "failure",
        }
    }
}

impl<V: ScriptView> Host for Visit<'_, '_, V> {
    fn call(&mut self, function: usize, instance: u64, arguments: Json) -> Result<Content, String> {
        let Function { name, body, .. } = &self.engine.functions[function];
        if instance != self.instance && !carries(self.call.link.context().attached(), instance) {
            return Err(format!("{name}: this object does not belong to the entity that is being ticked"));
        }
        body(self, arguments).map_err(|error| format!("{name}: {error}"))
    }
}
