//! A tree's doings as spans and events of the `tracing` crate.

use super::{Detail, TraceEvent, TraceKind, Tracer};
use alloc::vec::Vec;
use tracing::Span;
use tracing::field::{Empty, display};

const TARGET: &str = "bt_runtime";

/// Reports one agent to [`tracing`](https://docs.rs/tracing), under the target `bt_runtime`.
///
/// Each node has a `DEBUG` span named `node`, from its entry to its end, inside that of its parent.
/// The outermost is inside the span that is current when the run starts. A leaf's span is entered while
/// its code runs, so what the leaf logs says where in the tree it is.
///
/// | event | level |
/// |---|---|
/// | an error | `ERROR` |
/// | a missed signal | `WARN` |
/// | an abort, a switch | `INFO` |
/// | an enter, an end, a halt, and any other [`TraceKind`] | `DEBUG` |
/// | a poll | `TRACE` |
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Nap(cx: ()) { wait(5s) } }
///
/// let mut nap = Traced::new(Nap::new(), Spans::new());
/// nap.tick(&mut (), Time::ZERO);
/// ```
#[derive(Debug, Default)]
pub struct Spans {
    /// Those of the running nodes, by index.
    open: Vec<Option<Span>>,
}

impl Spans {
    /// No span is open yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// The span of the node or, since an observer need not be running, of the nearest around it.
    fn nearest<Kind>(&self, event: &TraceEvent<'_, Kind>) -> Option<&Span> {
        let mut outwards = core::iter::once(event.node).chain(event.node.ancestors());
        outwards.find_map(|node| self.open.get(node.index())?.as_ref().filter(|span| !span.is_disabled()))
    }

    fn around<Kind>(&self, event: &TraceEvent<'_, Kind>) -> Span {
        self.nearest(event).map_or_else(Span::current, Span::clone)
    }
}

impl Tracer for Spans {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        let (node, time, index) = (event.node.name(), event.time, event.node.index());
        let (kind, source) = (&event.kind, event.node.metadata().location);
        self.open.resize(event.node.nodes.len(), None);
        if *kind == TraceKind::Entered {
            let span =
                tracing::debug_span!(target: TARGET, parent: &self.around(event), "node", name = node, result = Empty);
            self.open[index] = Some(span);
        }
        // A layer may hear the levels above `DEBUG` and filter out our spans. An event with one of those for its
        // parent would have no span there, while one that is sent inside it falls back on the user's.
        let inside = || self.nearest(event).map(Span::enter);
        match kind {
            TraceKind::Erred(error) => {
                let _span = inside();
                tracing::error!(target: TARGET, node, ?time, %source, %error, "erred");
            }
            TraceKind::MissedSignal => {
                let _span = inside();
                tracing::warn!(target: TARGET, node, ?time, %source, "{kind}");
            }
            TraceKind::Aborts(mode) => {
                let _span = inside();
                tracing::info!(target: TARGET, node, ?time, %source, %mode, "aborts");
            }
            TraceKind::Switches => {
                let _span = inside();
                tracing::info!(target: TARGET, node, ?time, %source, "{kind}");
            }
            _ => tracing::debug!(target: TARGET, parent: &self.around(event), node, ?time, "{kind}"),
        }
        if matches!(kind, TraceKind::Ended(_) | TraceKind::Halted)
            && let Some(span) = self.open[index].take()
        {
            span.record("result", display(kind));
        }
    }

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        let (node, time) = (event.node.name(), event.time);
        if event.kind == Detail::Stopped {
            self.open.clear();
        }
        // By hand, since a guard object would have to outlive this call and is not `Send`.
        match (event.kind, self.open.get(event.node.index())) {
            (Detail::Calling, Some(Some(span))) => _ = span.with_subscriber(|(id, subscriber)| subscriber.enter(id)),
            (Detail::Returned, Some(Some(span))) => _ = span.with_subscriber(|(id, subscriber)| subscriber.exit(id)),
            (Detail::Polled(holds), _) => {
                tracing::trace!(target: TARGET, parent: &self.around(event), node, ?time, holds, "polled");
            }
            _ => {}
        }
    }
}
