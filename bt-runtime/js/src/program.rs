//! One version of one file, in a QuickJS runtime of its own. So its memory limit is its own too, and a
//! reload frees all that it made.

use super::clock::{self, TimeLimit};
use super::dispatch::{self, Host};
use super::engine::Settings;
use super::heap::Heap;
use super::host::Owner;
use super::overruns::{Losses, Record};
use super::promises::{self, Promises};
use super::{JsError, lock, reentry, stack};
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use core::time::Duration;
use rquickjs::{Context, Ctx, Exception, Function, Module, Object, Runtime};
use std::sync::Mutex;
use std::time::Instant;

/// Appended to a script, since a module's top-level classes cannot be reached from outside it.
const PROBE: &str = "\n;export const __lookUp = (__name) => eval(__name);";

pub struct Program {
    file: Arc<str>,
    context: Context,
    pub settings: Settings,
    heap: Mutex<Heap>,
    losses: Mutex<Losses>,
    entries: AtomicU64,
    /// The handles that were dropped since the last call.
    released: Mutex<Vec<u64>>,
    is_replaced: AtomicBool,
}

/// Keeps what the glue stores under `id`, for as long as something else keeps the program.
pub struct Handle {
    pub program: Weak<Program>,
    /// Unique over all programs, and never zero.
    pub id: u64,
}

/// Why a script is called.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    /// It has this one chance to clean up, so it is run whatever has overrun before.
    Halt,
}

impl Program {
    pub fn compile<'a>(
        file: &Arc<str>,
        source: &str,
        settings: &Settings,
        functions: impl Iterator<Item = (Owner, &'a str)>,
    ) -> Result<Arc<Self>, JsError> {
        let context = Runtime::new().and_then(|runtime| Context::full(&runtime));
        let context = context.map_err(|error| JsError::new(file, error))?;
        let (runtime, limits) = (context.runtime(), &settings.limits);
        runtime.set_max_stack_size(stack::limit(limits));
        runtime.set_interrupt_handler(Some(Box::new(clock::is_expired)));
        promises::track_rejections(runtime);
        let program = Self {
            file: file.clone(),
            settings: settings.clone(),
            heap: Heap::new(runtime, limits.memory).into(),
            losses: Losses::new(limits.time).into(),
            entries: AtomicU64::new(0),
            released: Mutex::default(),
            is_replaced: AtomicBool::new(false),
            context,
        };
        program.run(&Mutex::default(), Purpose::Check, |ctx| program.install(ctx, source, functions))?;
        Ok(Arc::new(program))
    }

    pub fn handle(self: &Arc<Self>) -> Handle {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Handle { program: Arc::downgrade(self), id: NEXT_ID.fetch_add(1, Ordering::Relaxed) }
    }

    pub fn is_replaced(&self) -> bool {
        self.is_replaced.load(Ordering::Relaxed)
    }

    pub fn mark_replaced(&self) {
        self.is_replaced.store(true, Ordering::Relaxed);
    }

    /// How often it has been entered.
    pub fn entries(&self) -> u64 {
        self.entries.load(Ordering::Relaxed)
    }

    /// Lends `work` the object that glue.js made, while `host` answers the script's calls.
    pub fn call<R>(
        &self,
        host: &mut dyn Host,
        record: &Mutex<Record>,
        purpose: Purpose,
        work: impl FnOnce(&Object<'_>) -> rquickjs::Result<R>,
    ) -> Result<R, JsError> {
        dispatch::serve(self, host, || self.run(record, purpose, |ctx| work(&glue(ctx)?)))
    }

    /// Runs script code, and the promise jobs that it queues, within the limits.
    fn run<R>(
        &self,
        record: &Mutex<Record>,
        purpose: Purpose,
        work: impl FnOnce(&Ctx<'_>) -> rquickjs::Result<R>,
    ) -> Result<R, JsError> {
        let _turn = self.settings.turn.take().map_err(|deadlock| JsError::new(&self.file, deadlock))?;
        let allowed = self.allowance(record, purpose)?;
        self.entries.store(self.entries() + 1, Ordering::Relaxed);
        let mut errors = Vec::new();
        let (answer, spent, was_stopped) = stack::with_room(&self.settings.limits, || {
            reentry::enter(&self.context, |ctx| {
                self.release(ctx);
                let (limit, promises) = (TimeLimit::start(allowed), Promises::watch());
                let answer = work(ctx).map_err(|error| errors.push(JsError::catch(&self.file, ctx, error))).ok();
                // Even after an error, so that no job is left for another entity's tick.
                promises.settle(&self.file, ctx, &mut errors);
                (answer, limit.spent(), clock::was_enforced())
            })
        });
        let is_out_of_memory = errors.iter().any(JsError::is_out_of_memory);
        self.recover(was_stopped, is_out_of_memory);
        let (mut losses, mut record) = (lock(&self.losses), lock(record));
        // An endless loop that allocates may reach the memory limit first.
        if was_stopped || (is_out_of_memory && spent > losses.short(&record)) {
            losses.note_overrun(&mut record, allowed, spent, Instant::now());
        } else {
            record.note_finish(spent);
        }
        drop((losses, record));
        if was_stopped {
            return Err(JsError { line: errors.first().and_then(|error| error.line), ..self.overrun(allowed) });
        }
        let mut errors = errors.into_iter();
        let first = errors.next();
        // A node fails with one error.
        errors.for_each(|error| log::error!("{error}"));
        first.map_or_else(|| Ok(answer.expect("work with no answer has left an error")), Err)
    }

    fn allowance(&self, record: &Mutex<Record>, purpose: Purpose) -> Result<Duration, JsError> {
        let (losses, record) = (lock(&self.losses), lock(record));
        let allowed = losses.allow(&record, Instant::now);
        let allowed = allowed.or_else(|| (purpose == Purpose::Halt).then(|| losses.short(&record)));
        allowed.ok_or_else(|| JsError::new(&self.file, "it is paused, because it keeps running past its limits"))
    }

    fn overrun(&self, allowed: Duration) -> JsError {
        let time = self.settings.limits.time;
        let cut =
            if allowed < time { format!(", which earlier overruns have cut to {allowed:.0?}") } else { "".into() };
        JsError::new(&self.file, format_args!("it ran past its time limit of {time:?}{cut}"))
    }

    fn recover(&self, was_stopped: bool, is_out_of_memory: bool) {
        if !(was_stopped || is_out_of_memory) || reentry::is_inside(&self.context) {
            return;
        }
        if was_stopped {
            promises::discard_jobs(&self.context, stack::limit(&self.settings.limits));
        }
        if is_out_of_memory {
            lock(&self.heap).rescue(self.context.runtime());
        }
    }

    /// One at a time, since that needs no memory, and so works on a full heap.
    fn release(&self, ctx: &Ctx<'_>) {
        let released = core::mem::take(&mut *lock(&self.released));
        if released.is_empty() {
            return;
        }
        let _unlimited = TimeLimit::start(Duration::MAX);
        let release = glue(ctx).and_then(|glue| glue.get::<_, Function<'_>>("release"));
        if let Err(error) = release.and_then(|release| released.iter().try_for_each(|id| release.call((*id,)))) {
            log::error!("{}", JsError::catch(&self.file, ctx, error));
        }
    }

    fn install<'a>(
        &self,
        ctx: &Ctx<'_>,
        source: &str,
        functions: impl Iterator<Item = (Owner, &'a str)>,
    ) -> rquickjs::Result<()> {
        let owners = [Object::new(ctx.clone())?, Object::new(ctx.clone())?, Object::new(ctx.clone())?];
        for (index, (owner, name)) in functions.enumerate() {
            owners[owner as usize].set(name, dispatch::host_function(ctx, index)?)?;
        }
        let (file, log) = (self.file.clone(), self.settings.log.clone());
        let log = Function::new(ctx.clone(), move |text: String| log(&file, &text))?;
        let check_clock = Function::new(ctx.clone(), |ctx: Ctx<'_>| dispatch::check_clock(&ctx))?;
        let watch = evaluate(ctx, "<watch>", include_str!("watch.js"))?;
        watch.get::<_, Function<'_>>("watchBuiltIns")?.call::<_, ()>((check_clock,))?;
        let glue = evaluate(ctx, "<glue>", include_str!("glue.js"))?;
        glue.get::<_, Function<'_>>("addConsole")?.call::<_, ()>((log,))?;

        // Compiled alone first, so that an error at its end is not blamed on the probe.
        Module::declare(ctx.clone(), &*self.file, source)?;
        let script = evaluate(ctx, &self.file, &format!("{source}{PROBE}"))?;
        let [entity, blackboard, tree] = owners;
        let connect: Function<'_> = glue.get("connect")?;
        let connected: Object<'_> = connect.call((script, source, entity, blackboard, tree))?;
        ctx.store_userdata(connected).map(drop).map_err(|_| rquickjs::Error::Unknown)
    }
}

/// What `connect` in glue.js returned.
pub fn glue<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    Ok(ctx.userdata::<Object<'_>>().ok_or(rquickjs::Error::Unknown)?.clone())
}

/// Runs a module, and returns its exports.
fn evaluate<'js>(ctx: &Ctx<'js>, name: &str, source: &str) -> rquickjs::Result<Object<'js>> {
    let (module, done) = Module::declare(ctx.clone(), name, source)?.eval()?;
    done.finish::<()>().map_err(|error| match error {
        rquickjs::Error::WouldBlock => Exception::throw_message(ctx, "its top level awaits something that never comes"),
        error => error,
    })?;
    module.namespace()
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(program) = self.program.upgrade() {
            lock(&program.released).push(self.id);
        }
    }
}
