//! The promise jobs that a call leaves behind, and the rejections that nothing handles.

use super::{JsError, clock};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::RefCell;
use rquickjs::{Context, Ctx, Persistent, Runtime, Value};
use std::collections::HashMap;

/// The most errors that one call reports.
const MAX_ERRORS: usize = 16;

type Kept = Persistent<Value<'static>>;

#[derive(Default)]
struct Rejections {
    /// For each promise, its place in the order of rejection, and the reason.
    unhandled: HashMap<Kept, (u64, Kept)>,
    count: u64,
}

std::thread_local!(static REJECTIONS: RefCell<Rejections> = RefCell::default());

pub fn track_rejections(runtime: &Runtime) {
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, is_handled| {
        let promise = Persistent::save(&ctx, promise);
        REJECTIONS.with_borrow_mut(|Rejections { unhandled, count }| {
            if is_handled {
                unhandled.remove(&promise);
            } else {
                unhandled.insert(promise, (*count, Persistent::save(&ctx, reason)));
                *count += 1;
            }
        });
    })));
}

/// The promises of one call. It must be dropped before the call leaves its context.
pub struct Promises {
    first_rejection: u64,
}

impl Promises {
    pub fn watch() -> Self {
        Self { first_rejection: REJECTIONS.with_borrow(|rejections| rejections.count) }
    }

    /// Runs jobs until there are none or time is up, and adds to `errors` what nothing has caught.
    pub fn settle(self, file: &str, ctx: &Ctx<'_>, errors: &mut Vec<JsError>) {
        let mut report = |thrown: rquickjs::Result<Value<'_>>| {
            if errors.len() < MAX_ERRORS {
                let error = match thrown {
                    Ok(value) => JsError::thrown(file, value),
                    Err(error) => JsError::catch(file, ctx, error),
                };
                if !errors.contains(&error) {
                    errors.push(error);
                }
            }
        };
        while !clock::was_enforced() {
            if let Err(job) = ctx.drain_jobs() {
                report(job.into_value(ctx));
                continue;
            }
            let reasons = self.take_rejections();
            if reasons.is_empty() {
                break;
            }
            // Describing a reason can run script code, which may queue more jobs.
            reasons.into_iter().take(MAX_ERRORS).for_each(|(_, reason)| report(reason.restore(ctx)));
        }
    }

    fn take_rejections(&self) -> Vec<(u64, Kept)> {
        REJECTIONS.with_borrow_mut(|rejections| {
            if rejections.count == self.first_rejection {
                return Vec::new();
            }
            let own = rejections.unhandled.extract_if(|_, (place, _)| *place >= self.first_rejection);
            let mut reasons: Vec<_> = own.map(|(_, reason)| reason).collect();
            reasons.sort_by_key(|(place, _)| *place);
            rejections.unhandled.shrink_to(MAX_ERRORS);
            reasons
        })
    }
}

impl Drop for Promises {
    fn drop(&mut self) {
        self.take_rejections();
    }
}

/// Empties the queue of a script that was stopped. QuickJS cannot drop a job, but with no stack to run on,
/// each fails before any script code runs.
pub fn discard_jobs(context: &Context, stack_limit: usize) {
    context.runtime().set_max_stack_size(1);
    context.with(|ctx| {
        let _promises = Promises::watch();
        while let Err(job) = ctx.drain_jobs() {
            drop(job.into_value(&ctx));
        }
    });
    context.runtime().set_max_stack_size(stack_limit);
}
