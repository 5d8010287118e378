//! The trait that listeners implement, and the ways to combine and share them.

use super::{Detail, TraceEvent, Value};
use alloc::boxed::Box;

/// Hears what a [`Traced`](super::Traced) tree does.
///
/// A tuple of tracers is a tracer, and so is an `Option` of one, a `&mut`, a `Box`, and with `std` an
/// `Arc<Mutex<_>>`. For a closure, see [`Traced::with`](super::Traced::with).
///
/// It is called in the middle of a tick, so it should be quick and must not panic.
///
/// ```
/// # use bt_runtime::prelude::*;
/// struct Errors(usize);
///
/// impl Tracer for Errors {
///     fn hear(&mut self, event: &TraceEvent<'_>) {
///         self.0 += usize::from(matches!(event.kind, TraceKind::Erred(_)));
///     }
/// }
///
/// bt! { tree Parse(text: String) { retry(2) { action(text.parse::<u8>()) } } }
///
/// let mut tree = Traced::new(Parse::new(), Errors(0));
/// while tree.tick(&mut "many".to_owned(), Time::ZERO).is_running() {}
/// assert_eq!(tree.tracer().0, 2);
/// ```
pub trait Tracer {
    /// Hears each enter, end, halt, abort and error.
    fn hear(&mut self, event: &TraceEvent<'_>);

    /// Hears the finer events.
    fn hear_detail(&mut self, _event: &TraceEvent<'_, Detail>) {}

    /// Hears what conditions read, and bindings, arguments and scores, wherever their type has `Debug`.
    fn hear_value(&mut self, _event: &TraceEvent<'_, Value<'_>>) {}

    /// Whether it wants those values. Unless a tracer does, none is sent.
    fn wants_values(&self) -> bool {
        false
    }

    /// Whether observers should also evaluate when no signal has fired, to find a
    /// [`MissedSignal`](super::TraceKind::MissedSignal). The tree still acts only on signals.
    fn checks_signals(&self) -> bool {
        false
    }
}

/// Hears nothing. The tree's view still gains each guard's last poll.
impl Tracer for () {
    fn hear(&mut self, _: &TraceEvent<'_>) {}
}

/// Implements the trait for a holder of tracers, given the expressions that reach each of them.
macro_rules! forward {
    ($(<$($parameter:ident $(: ?$sized:ident)?),*> $holder:ty: |$this:ident| $($tracer:expr),*;)*) => {$(
        impl<$($parameter: Tracer $(+ ?$sized)?),*> Tracer for $holder {
            fn hear(&mut self, event: &TraceEvent<'_>) {
                let $this = self;
                $($tracer.hear(event);)*
            }

            fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
                let $this = self;
                $($tracer.hear_detail(event);)*
            }

            fn hear_value(&mut self, event: &TraceEvent<'_, Value<'_>>) {
                let $this = self;
                $($tracer.hear_value(event);)*
            }

            fn wants_values(&self) -> bool {
                let $this = self;
                $($tracer.wants_values())||*
            }

            fn checks_signals(&self) -> bool {
                let $this = self;
                $($tracer.checks_signals())||*
            }
        }
    )*};
}

forward! {
    <T: ?Sized> &mut T: |this| (**this);
    <T: ?Sized> Box<T>: |this| (**this);
    <A, B> (A, B): |this| this.0, this.1;
    <A, B, C> (A, B, C): |this| this.0, this.1, this.2;
    <A, B, C, D> (A, B, C, D): |this| this.0, this.1, this.2, this.3;
    <A, B, C, D, E> (A, B, C, D, E): |this| this.0, this.1, this.2, this.3, this.4;
}

#[cfg(feature = "std")]
forward! {
    <T: ?Sized> std::sync::Arc<std::sync::Mutex<T>>:
        |this| this.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
}

impl<T: Tracer> Tracer for Option<T> {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        self.iter_mut().for_each(|tracer| tracer.hear(event));
    }

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        self.iter_mut().for_each(|tracer| tracer.hear_detail(event));
    }

    fn hear_value(&mut self, event: &TraceEvent<'_, Value<'_>>) {
        self.iter_mut().for_each(|tracer| tracer.hear_value(event));
    }

    fn wants_values(&self) -> bool {
        self.as_ref().is_some_and(T::wants_values)
    }

    fn checks_signals(&self) -> bool {
        self.as_ref().is_some_and(T::checks_signals)
    }
}

/// A closure as a tracer.
#[derive(Clone, Copy)]
pub struct FnTracer<F>(pub F);

impl<F: FnMut(&TraceEvent<'_>)> Tracer for FnTracer<F> {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        (self.0)(event);
    }
}
