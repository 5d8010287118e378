//! A JavaScript file as an entity carries it, and as a node runs it.

use super::host::Visit;
use super::overruns::Record;
use super::program::{Handle, Program, Purpose};
use super::turn::Turn;
use super::writer::{to_content, to_js};
use super::{JsError, JsScript, lock};
use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::sync::Arc;
use alloc::vec::Vec;
use bt_core::{ControlFlowError, Outcome, Status, Time};
use bt_script::TreeFeed;
use bt_script::link::Link;
use bt_script::run::{Attachment, Call, Run};
use bt_script::{Script, ScriptContext, ScriptEvent, ScriptView, Scripts, TreeNode};
use rquickjs::{Function, Object};
use serde_json::{Map, Value as Json, json};
use std::sync::Mutex;

/// In the order of `STATUSES` in glue.js.
const STATUSES: [Status; 3] = [Status::Running, Status::Success, Status::Failure];

struct Attached<V: ScriptView> {
    script: JsScript<V>,
    instance: Mutex<Arc<Instance>>,
}

/// One entity's instance of the class.
struct Instance {
    handle: Handle,
    record: Mutex<Record>,
}

struct Running<V: ScriptView> {
    attached: Arc<Attached<V>>,
    instance: Arc<Instance>,
    run: Handle,
    /// Keeps a program that is replaced, but only while this node has something left to call in it.
    needed: Option<Arc<Program>>,
    node: TreeNode,
    /// The time of its last tick, once it has had one.
    ticked: Option<Time>,
}

impl Instance {
    fn new(program: &Arc<Program>) -> Arc<Self> {
        Arc::new(Self { handle: program.handle(), record: Mutex::default() })
    }
}

/// Whether the instance with this id is one of this entity's.
pub fn carries<V: ScriptView>(scripts: &Scripts<V>, instance: u64) -> bool {
    scripts.attachments::<Attached<V>>().any(|attached| lock(&attached.instance).handle.id == instance)
}

impl<V: ScriptView> Script<V, JsScript<V>> for JsScript<V> {
    fn attachment(self) -> Arc<dyn Attachment<V>> {
        Arc::new(Attached { instance: Instance::new(&self.program()).into(), script: self })
    }
}

impl<V: ScriptView> Script<V, JsScript<V>> for &JsScript<V> {
    fn attachment(self) -> Arc<dyn Attachment<V>> {
        self.clone().attachment()
    }
}

impl<V: ScriptView> Attachment<V> for Attached<V> {
    fn enter(self: Arc<Self>, node: TreeNode) -> Box<dyn Run<V>> {
        let mut instance = lock(&self.instance);
        let program = instance.handle.program.upgrade().filter(|program| !program.is_replaced());
        let program = program.unwrap_or_else(|| {
            let program = self.script.program();
            *instance = Instance::new(&program);
            program
        });
        let (attached, instance, run) = (self.clone(), instance.clone(), program.handle());
        Box::new(Running { attached, instance, run, needed: Some(program), node, ticked: None })
    }
}

impl<V: ScriptView> Running<V> {
    fn visit<'a, 'call>(&'a self, call: &'a mut Call<'call, V>, event: ScriptEvent<'a>) -> Visit<'a, 'call, V> {
        let (engine, instance) = (self.attached.script.engine(), self.instance.handle.id);
        Visit { engine, instance, call, event, ticked: BTreeSet::new() }
    }

    fn error(&self, message: impl core::fmt::Display) -> JsError {
        JsError::new(self.attached.script.name(), message)
    }

    /// The turns of all the entity's engines, if this node's children may need another than its own.
    fn turns_for_children(&self, call: &mut Call<'_, V>) -> Vec<Arc<Turn>> {
        if self.node.children().len() == 0 {
            return Vec::new();
        }
        let (own, scripts) = (&self.attached.script.engine().settings.turn, call.link.context().attached());
        let turns = || scripts.attachments::<Attached<V>>().map(|other| &other.script.engine().settings.turn);
        if turns().all(|turn| Arc::ptr_eq(turn, own)) { Vec::new() } else { turns().cloned().collect() }
    }

    fn call_on_check(&self, glue: &Object<'_>) -> rquickjs::Result<()> {
        let key = core::ptr::from_ref(self.node.metadata()).addr();
        let is_known: bool = glue.get::<_, Function<'_>>("knows")?.call((key,))?;
        let outline = to_content((!is_known).then(|| outline(self.node))).map_err(|_| rquickjs::Error::Unknown)?;
        let outline = to_js(glue.ctx(), &outline)?;
        glue.get::<_, Function<'_>>("enter")?.call((self.run.id, self.instance.handle.id, key, outline))
    }

    fn call_check(
        &mut self,
        program: Arc<Program>,
        event: ScriptEvent<'_>,
        call: &mut Call<'_, V>,
    ) -> Result<Status, JsError> {
        let is_new = self.ticked.replace(call.now).is_none();
        let turns = self.turns_for_children(call);
        let _taken = Turn::take_all(turns.iter().map(|turn| &**turn)).map_err(|deadlock| self.error(deadlock))?;
        let mut visit = self.visit(call, event);
        let event = visit.written_event().map_err(|error| self.error(error))?;
        let answer: usize = program.call(&mut visit, &self.instance.record, Purpose::Check, |glue| {
            if is_new {
                self.call_on_check(glue)?;
            }
            glue.get::<_, Function<'_>>("check")?.call((self.run.id, to_js(glue.ctx(), &event)?))
        })?;
        self.needed = (answer >= STATUSES.len()).then_some(program);
        Ok(STATUSES[answer % STATUSES.len()])
    }

    fn call_on_halt(&self, call: &mut Call<'_, V>) -> Result<(), JsError> {
        let Some(program) = self.run.program.upgrade() else { return Ok(()) };
        let halt = |glue: &Object<'_>| glue.get::<_, Function<'_>>("halt")?.call((self.run.id,));
        program.call(&mut self.visit(call, ScriptEvent::NONE), &self.instance.record, Purpose::Halt, halt)
    }
}

impl<V: ScriptView> Run<V> for Running<V> {
    fn check(&mut self, link: Link<'_, V>, event: ScriptEvent<'_>, now: Time) -> Outcome {
        Call::make(link, self.node, now, |call| {
            let program = self.run.program.upgrade().filter(|it| self.ticked.is_none() || !it.is_replaced());
            let status = if let Some(program) = program {
                self.call_check(program, event, call)
            } else {
                self.node.children().for_each(|child| TreeFeed(call).halt(child));
                self.call_on_halt(call).map(|()| Status::Failure)
            };
            status.map_or_else(|error| ControlFlowError::new(error).into(), Outcome::from)
        })
    }

    fn halt(&mut self, mut cx: &mut dyn ScriptContext<View = V>) -> Result<(), ControlFlowError> {
        let (node, now) = (self.node, self.ticked.unwrap_or_default());
        self.call_on_halt(&mut Call { link: Link::Lent(&mut cx), node, now, stray: None })
            .map_err(ControlFlowError::new)
    }

    fn attachment(&self) -> &dyn Attachment<V> {
        &*self.attached
    }
}

/// An `Outline`, as glue.js has it.
fn outline(node: TreeNode) -> Json {
    let attributes: Map<_, _> = node.attributes().iter().map(|&(name, text)| (name.into(), text.into())).collect();
    let mut outline = json!({ "name": node.name(), "attributes": attributes });
    outline["children"] = node.children().map(self::outline).collect::<Vec<_>>().into();
    outline
}
