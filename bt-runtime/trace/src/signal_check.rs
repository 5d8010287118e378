//! Finds `observe` lists that leave something out.

use super::{TraceEvent, TraceKind, Tracer};
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Reports each guard whose condition changed although none of its signals fired.
///
/// With it, a guard that waits for signals also evaluates its condition in the ticks between them. The
/// tree does not act on those answers, so the bug shows just as it would without the check.
///
/// ```
/// # use bt_runtime::prelude::*;
/// struct Npc { hp: Key<u32>, limit: u32 }
///
/// impl Npc {
///     fn is_well(&self) -> bool { *self.hp > self.limit }
/// }
///
/// bt! { tree Hold(npc: Npc) { guard(npc.is_well(), observe = [npc.hp], observer_abort = self) { running } } }
///
/// let (mut npc, mut hold) = (Npc { hp: Key::new(50), limit: 10 }, Traced::new(Hold::new(), SignalCheck::new()));
/// hold.tick(&mut npc, Time::ZERO);
/// npc.limit = 99;
/// hold.tick(&mut npc, Time::from_secs(1));
/// assert_eq!(hold.tracer().missed().count(), 1);
/// ```
#[derive(Clone, Debug, Default)]
pub struct SignalCheck {
    /// The first report about each guard, so that a long run does not fill the memory.
    reports: BTreeMap<(&'static str, usize), String>,
}

impl SignalCheck {
    /// Nothing is missed yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// A message for each guard that has missed a change, with its source line and the first time.
    pub fn missed(&self) -> impl Iterator<Item = &str> {
        self.reports.values().map(String::as_str)
    }

    /// Asserts that no guard has missed a change.
    ///
    /// # Panics
    ///
    /// With the messages, if one has.
    #[track_caller]
    pub fn assert_none_missed(&self) {
        assert!(self.reports.is_empty(), "{}", self.missed().collect::<Vec<_>>().join("\n"));
    }
}

impl Tracer for SignalCheck {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        if event.kind == TraceKind::MissedSignal {
            let (guard, time) = (event.node.metadata(), event.time);
            self.reports.entry((event.node.nodes.get(0).name(), event.node.index())).or_insert_with(|| {
                format!(
                    "{}: the condition of `{}` changed by {time:?} with no signal: add what it reads to `observe`",
                    guard.location,
                    guard.heading(),
                )
            });
        }
    }

    fn checks_signals(&self) -> bool {
        true
    }
}
