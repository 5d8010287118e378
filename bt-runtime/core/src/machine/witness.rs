//! How the user's values reach a tracer.

use super::{Host, Probe, catch};
use core::fmt::Debug;

/// What a value is to the node at which it is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueRole {
    /// The node's condition reads it: on entry, in an observer's look, or when asked whether it is open.
    Read,
    /// The node has just bound it.
    Binding,
    /// A leaf is being called with it, or a subtree entered.
    Argument,
    /// It ranks the node among its siblings.
    Score,
}

/// Takes a name or an expression, and its value if that has `Debug`.
pub type Tell<'a> = dyn FnMut(&'static str, Option<&dyn Debug>) + 'a;

/// Is shown the values that a node uses. In a tree that is not traced it is `()`, and the code that shows them vanishes.
pub trait Witness {
    /// The values that follow belong to one evaluation.
    fn begin(&mut self, role: ValueRole);

    /// The same, for another node.
    fn begin_at(&mut self, node: u32, role: ValueRole);

    /// `values` is called only if they are wanted, and a panic in it changes nothing.
    fn show(&mut self, values: impl FnOnce(&mut Tell<'_>));
}

impl Witness for () {
    #[inline(always)]
    fn begin(&mut self, _: ValueRole) {}

    #[inline(always)]
    fn begin_at(&mut self, _: u32, _: ValueRole) {}

    #[inline(always)]
    fn show(&mut self, _: impl FnOnce(&mut Tell<'_>)) {}
}

/// The witness of a host that traces. It sends the values to that host, as probes.
pub fn watcher<Cx: ?Sized>(host: &mut impl Host<Cx>, node: u32) -> impl Witness {
    let is_wanted = host.wants_values();
    let trace = is_wanted.then_some(move |node, probe: Probe<'_>| host.trace(node, probe));
    Watcher { trace, node, role: ValueRole::Read }
}

struct Watcher<F> {
    trace: Option<F>,
    node: u32,
    role: ValueRole,
}

impl<F: FnMut(u32, Probe<'_>)> Witness for Watcher<F> {
    fn begin(&mut self, role: ValueRole) {
        self.begin_at(self.node, role);
    }

    fn begin_at(&mut self, node: u32, role: ValueRole) {
        (self.node, self.role) = (node, role);
        self.trace.iter_mut().for_each(|trace| trace(node, Probe::Evaluates(role)));
    }

    fn show(&mut self, values: impl FnOnce(&mut Tell<'_>)) {
        let Self { trace: Some(trace), node, role } = self else { return };
        // The way to a field may lead through a `Deref` of the user's, which the condition itself would have skipped.
        _ = catch(|| {
            values(&mut |text, value| {
                value.into_iter().for_each(|value| trace(*node, Probe::Value(*role, text, value)))
            });
        });
    }
}

/// A reference to a value. Method lookup prefers the impl that needs no extra `&`.
pub struct Showable<'a, T>(pub &'a T);

pub trait ShowDebug {
    fn __shown(&self) -> Option<&dyn Debug>;
}

impl<T: Debug> ShowDebug for Showable<'_, T> {
    fn __shown(&self) -> Option<&dyn Debug> {
        Some(self.0)
    }
}

pub trait ShowNothing {
    fn __shown(&self) -> Option<&dyn Debug> {
        None
    }
}

impl<T> ShowNothing for &Showable<'_, T> {}
