//! Entering a script that may be running already, further up this thread's stack.
//!
//! A script's child can be the same script, and QuickJS's lock is not re-entrant.

use rquickjs::{Context, Ctx};
use scoped_tls_hkt::scoped_thread_local;
use std::thread_local;

scoped_thread_local!(static INNERMOST: for<'a> &'a (dyn Entry + 'a));

/// A context that this thread has entered and not yet left.
trait Entry {
    fn place(&self) -> Place<'_>;
    fn lend(&self, work: &mut dyn FnMut(&Ctx<'_>));
}

#[derive(Clone, Copy)]
struct Place<'a> {
    context: &'a Context,
    outer: Option<&'a dyn Entry>,
}

impl Entry for (Place<'_>, Ctx<'_>) {
    fn place(&self) -> Place<'_> {
        self.0
    }

    fn lend(&self, work: &mut dyn FnMut(&Ctx<'_>)) {
        work(&self.1);
    }
}

impl<'a> Place<'a> {
    fn earlier_entry(self) -> Option<&'a dyn Entry> {
        core::iter::successors(self.outer, |entry| entry.place().outer)
            .find(|entry| core::ptr::eq(entry.place().context, self.context))
    }
}

/// Runs `work` in `context`.
pub fn enter<R>(context: &Context, work: impl FnOnce(&Ctx<'_>) -> R) -> R {
    let (mut work, mut result) = (Some(work), None);
    let work: &mut dyn FnMut(&Ctx<'_>) = &mut |ctx| result = work.take().map(|work| work(ctx));
    here(context, |place| match place.earlier_entry() {
        Some(entry) => entry.lend(work),
        None => context.with(|ctx| {
            let entry = (place, ctx);
            INNERMOST.set(&entry, || work(&entry.1));
        }),
    });
    result.expect("the work is done once")
}

/// While this is so, the methods of the context's `Runtime` would wait for ever.
pub fn is_inside(context: &Context) -> bool {
    here(context, |place| place.earlier_entry().is_some())
}

fn here<R>(context: &Context, work: impl FnOnce(Place<'_>) -> R) -> R {
    if INNERMOST.is_set() {
        INNERMOST.with(|outer| work(Place { context, outer: Some(outer) }))
    } else {
        work(Place { context, outer: None })
    }
}
