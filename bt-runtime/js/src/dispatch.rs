//! A script's calls, on their way to the host and back.

use super::program::{Program, glue};
use super::reader::Reader;
use super::writer::{Content, to_js};
use super::{clock, stack};
use alloc::boxed::Box;
use alloc::string::String;
use core::any::Any;
use core::panic::AssertUnwindSafe;
use rquickjs::{Array, Ctx, Exception, Function, Result, Value};
use scoped_tls_hkt::scoped_thread_local;
use serde_json::Value as Json;
use std::{panic, thread_local};

/// Answers a script's calls.
pub trait Host {
    /// `instance` is the id of the one whose object the script called.
    fn call(&mut self, function: usize, instance: u64, arguments: Json) -> core::result::Result<Content, String>;
}

/// What host functions need while one call into a script lasts.
struct Caller<'a> {
    program: &'a Program,
    host: &'a mut dyn Host,
    reader: Reader,
    /// A panic in a host function, which goes on once the script has been left.
    panic: Option<Box<dyn Any + Send>>,
}

trait Dispatch {
    fn dispatch<'js>(&mut self, function: usize, instance: u64, given: &Array<'js>) -> Result<Value<'js>>;
}

scoped_thread_local!(static mut CALLER: for<'a> &'a mut (dyn Dispatch + 'a));

/// Lets `host` answer the calls that `program` makes during `work`.
pub fn serve<R>(program: &Program, host: &mut dyn Host, work: impl FnOnce() -> R) -> R {
    let reader = Reader { bytes_left: program.settings.limits.memory };
    let mut caller = Caller { program, host, reader, panic: None };
    let result = CALLER.set(&mut caller, work);
    caller.panic.map_or(result, |panic| panic::resume_unwind(panic))
}

/// A `HostFunction`, as glue.js has it.
pub fn host_function<'js>(ctx: &Ctx<'js>, index: usize) -> Result<Function<'js>> {
    Function::new(ctx.clone(), move |instance: u64, given: Array<'js>| {
        // A getter on an argument can call the host while the host is reading that argument.
        if !CALLER.is_set() {
            return Err(Exception::throw_message(given.ctx(), "the host cannot be called while it reads an argument"));
        }
        CALLER.with(|caller| caller.dispatch(index, instance, &given))
    })
}

/// QuickJS looks at the clock only every few thousand steps, so those that may be slow look for themselves.
pub fn check_clock(ctx: &Ctx<'_>) -> Result<()> {
    if clock::is_expired() { Err(stopped(ctx)) } else { Ok(()) }
}

fn stopped(ctx: &Ctx<'_>) -> rquickjs::Error {
    Exception::throw_message(ctx, "the script has been stopped")
}

impl Dispatch for Caller<'_> {
    fn dispatch<'js>(&mut self, function: usize, instance: u64, given: &Array<'js>) -> Result<Value<'js>> {
        let ctx = given.ctx();
        if self.panic.is_some() {
            return Err(stopped(ctx));
        }
        check_clock(ctx)?;
        if !stack::has_room(&self.program.settings.limits) {
            return Err(Exception::throw_range(ctx, "Maximum call stack size exceeded"));
        }
        let (arguments, entries) = (self.reader.arguments(given)?, self.program.entries());
        let answer = panic::catch_unwind(AssertUnwindSafe(|| self.host.call(function, instance, arguments)));
        let answer = answer.unwrap_or_else(|panic| {
            self.panic = Some(panic);
            Err("the host panicked".into())
        });
        if self.program.entries() != entries {
            // The script was entered again, perhaps on another stack. Any call moves its limit back to this one.
            glue(ctx)?.get::<_, Function<'_>>("resume")?.call::<_, ()>(())?;
        }
        to_js(ctx, &answer.map_err(|message| Exception::throw_message(ctx, &message))?)
    }
}
