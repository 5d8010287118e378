//! A JavaScript file as an entity carries it, and as a node runs it.

use super::convert::to_js;
use super::host::Visit;
use super::program::Handle;
use super::{JsError, JsScript, lock};
use crate::machine::Fallible;
use crate::script::feed::TreeFeed;
use crate::script::link::Link;
use crate::script::run::{Attachment, Call, Run};
use crate::{ControlFlowError, Outcome, Script, ScriptContext, ScriptEvent, ScriptView, Status, Time, TreeNode};
use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::sync::Arc;
use alloc::vec::Vec;
use rquickjs::{Function, Object};
use serde_json::{Map, Value as Json, json};
use std::sync::Mutex;

/// In the order of `STATUSES` in glue.js.
const STATUSES: [Status; 3] = [Status::Running, Status::Success, Status::Failure];

struct Attached<V: ScriptView> {
    script: JsScript<V>,
    /// This entity's instance of the class.
    instance: Mutex<Arc<Handle>>,
}

struct Running<V: ScriptView> {
    attached: Arc<Attached<V>>,
    instance: Arc<Handle>,
    run: Handle,
    node: TreeNode,
    /// The time of its last tick, once it has had one.
    ticked: Option<Time>,
}

impl<V: ScriptView> Script<V, JsScript<V>> for JsScript<V> {
    fn attachment(self) -> Arc<dyn Attachment<V>> {
        Arc::new(Attached { instance: Mutex::new(self.program().handle().into()), script: self })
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
        if instance.program.is_replaced() {
            *instance = self.script.program().handle().into();
        }
        let run = instance.program.handle();
        Box::new(Running { attached: self.clone(), instance: instance.clone(), run, node, ticked: None })
    }
}

impl<V: ScriptView> Running<V> {
    fn visit<'a, 'call>(&'a self, call: &'a mut Call<'call, V>, event: ScriptEvent<'a>) -> Visit<'a, 'call, V> {
        Visit { engine: self.attached.script.engine(), call, event, ticked: BTreeSet::new() }
    }

    fn call_on_check(&self, glue: &Object<'_>) -> rquickjs::Result<()> {
        let key = core::ptr::from_ref(self.node.metadata()).addr();
        let is_known: bool = glue.get::<_, Function<'_>>("knows")?.call((key,))?;
        let outline = to_js(glue.ctx(), &if is_known { Json::Null } else { outline(self.node) })?;
        glue.get::<_, Function<'_>>("enter")?.call((self.run.id, self.instance.id, key, outline))
    }

    fn call_check(&mut self, event: ScriptEvent<'_>, call: &mut Call<'_, V>) -> Result<Status, JsError> {
        let is_new = self.ticked.replace(call.now).is_none();
        let mut visit = self.visit(call, event);
        let event = visit.written_event().map_err(|error| JsError::new(self.attached.script.name(), error))?;
        self.run.program.call(&mut visit, |glue| {
            if is_new {
                self.call_on_check(glue)?;
            }
            let index: usize = glue.get::<_, Function<'_>>("check")?.call((self.run.id, to_js(glue.ctx(), &event)?))?;
            STATUSES.get(index).copied().ok_or(rquickjs::Error::Unknown)
        })
    }

    fn call_on_halt(&self, call: &mut Call<'_, V>) -> Result<(), JsError> {
        let halt = |glue: &Object<'_>| glue.get::<_, Function<'_>>("halt")?.call((self.run.id,));
        self.run.program.call(&mut self.visit(call, ScriptEvent::NONE), halt)
    }
}

impl<V: ScriptView> Run<V> for Running<V> {
    fn check(&mut self, link: Link<'_, V>, event: ScriptEvent<'_>, now: Time) -> Outcome {
        Call::make(link, self.node, now, |call| {
            let status = if self.ticked.is_some() && self.run.program.is_replaced() {
                self.node.children().for_each(|child| TreeFeed(call).halt(child));
                self.call_on_halt(call).map(|()| Status::Failure)
            } else {
                self.call_check(event, call)
            };
            status.map_or_else(|error| ControlFlowError::new(error).into(), Outcome::from)
        })
    }

    fn halt(&mut self, mut cx: &mut dyn ScriptContext<View = V>) -> Fallible<()> {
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
