//! Turns what a machine reports into what a tracer hears.

use super::event::Moment;
use super::nodes::Cursor;
use super::{AbortMode, Arming, Detail, LastPoll, Node, TraceKind, Tracer, Value};
use bt_core::Outcome;
use bt_core::machine::{self, Host, Inspector, Panic, Probe, State, Witness};
use core::marker::PhantomData;

/// What is remembered about an observer between ticks.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes {
    pub last_poll: Option<LastPoll>,
    arming: Arming,
    /// The machine reports a missed signal in every tick until the guard evaluates again.
    has_missed: bool,
    /// The last tick in which it waited for a section. The machine says so in each.
    waited_in: Option<u64>,
}

/// The host of one call into a traced tree whose state is an `S`.
pub(super) struct Relay<'a, S, R> {
    cursor: Cursor<'a>,
    notes: &'a mut [Notes],
    tracer: &'a mut R,
    moment: Moment,
    /// The machine must not take a tracer's panic for a leaf's, so that waits for the end of the call.
    panic: Option<Panic>,
    /// The observer that will be to blame if a selector goes back.
    fired: Option<Node<'a>>,
    state: PhantomData<S>,
}

impl<'a, S, R: Tracer> Relay<'a, S, R> {
    pub fn new(cursor: Cursor<'a>, notes: &'a mut [Notes], tracer: &'a mut R, moment: Moment) -> Self {
        Self { cursor, notes, tracer, moment, panic: None, fired: None, state: PhantomData }
    }

    pub fn tell(&mut self, node: Node<'_>, kind: TraceKind) {
        self.tracer.hear(&self.moment.event(node, kind));
    }

    pub fn tell_detail(&mut self, node: Node<'_>, detail: Detail) {
        self.tracer.hear_detail(&self.moment.event(node, detail));
    }
}

impl<Cx: ?Sized, S: State, R: Tracer> Host<Cx> for Relay<'_, S, R> {
    const PROPAGATES: bool = S::PROPAGATES;
    const TRACED: bool = true;

    fn audits(&self) -> bool {
        self.tracer.checks_signals()
    }

    fn wants_values(&self) -> bool {
        self.tracer.wants_values()
    }

    fn witness(&mut self, node: u32) -> impl Witness {
        machine::watcher::<Cx>(self, node)
    }

    #[inline(never)]
    fn trace(&mut self, number: u32, probe: Probe<'_>) {
        if let Err(panic) = machine::catch(|| self.relay(number, probe)) {
            self.panic.get_or_insert(panic);
        }
    }
}

impl<S, R: Tracer> Relay<'_, S, R> {
    pub fn pass_on_panic(self) {
        machine::rethrown(self.panic.map_or(Ok(()), Err));
    }

    fn relay(&mut self, number: u32, probe: Probe<'_>) {
        if matches!(probe, Probe::Ascends) {
            return self.cursor.ascend();
        }
        let node = self.cursor.node(number);
        let notes = &mut self.notes[node.index()];
        if matches!(probe, Probe::Entered | Probe::Succeeded | Probe::Failed(_) | Probe::Polled(_)) {
            notes.has_missed = false;
        }
        if matches!(probe, Probe::Entered) {
            notes.waited_in = None;
        }
        let is_told_by_caller = number == 0 && self.cursor.is_in_subtree();
        match probe {
            Probe::Entered | Probe::Succeeded | Probe::Failed(_) | Probe::Halted if is_told_by_caller => {}
            Probe::Entered => self.tell(node, TraceKind::Entered),
            Probe::Failed(failure) => self.tell(node, TraceKind::Ended(Outcome::Failure(failure.clone()))),
            Probe::Succeeded => self.tell(node, TraceKind::Ended(Outcome::Success(()))),
            Probe::Halted => self.tell(node, TraceKind::Halted),
            Probe::Erred(error) => self.tell(node, TraceKind::Erred(error.clone())),
            Probe::Calls => self.tell_detail(node, Detail::Calling),
            Probe::Returns => self.tell_detail(node, Detail::Returned),
            Probe::Polled(holds) => {
                notes.last_poll = Some(LastPoll { holds, time: self.moment.time });
                self.tell_detail(node, Detail::Polled(holds));
            }
            Probe::MissedSignal if notes.has_missed => {}
            Probe::MissedSignal => {
                notes.has_missed = true;
                self.tell(node, TraceKind::MissedSignal);
            }
            Probe::AbortsSelf => self.tell(node, TraceKind::Aborts(AbortMode::OwnChild)),
            Probe::Retriggers => self.tell(node, TraceKind::Aborts(AbortMode::Retrigger)),
            Probe::Fires => self.fired = Some(node),
            Probe::Preempts => self.tell(self.fired.unwrap_or(node), TraceKind::Aborts(AbortMode::LowerPriority)),
            Probe::Value(role, text, value) => {
                self.tracer.hear_value(&self.moment.event(node, Value { role, text, value }));
            }
            Probe::Shut => self.tell_detail(node, Detail::Shut),
            Probe::Descends => self.cursor.descend(number),
            Probe::Ascends => {}
            Probe::Evaluates(role) => self.tell_detail(node, Detail::Evaluates(role)),
            Probe::Stopping => self.tell(node, TraceKind::Stopping),
            Probe::Switches => self.tell(node, TraceKind::Switches),
            Probe::PassedOver => self.tell(node, TraceKind::PassedOver),
            Probe::Pauses => self.tell(node, TraceKind::Pauses),
            Probe::Resumes => self.tell(node, TraceKind::Resumes),
            Probe::UsesEvent => self.tell(node, TraceKind::UsesEvent),
            Probe::Waits => {
                if notes.waited_in.replace(self.moment.tick).is_none_or(|tick| tick + 1 < self.moment.tick) {
                    self.tell(node, TraceKind::Waits);
                }
            }
        }
    }
}

/// Arming changes a whole range at a time, so it is compared after the call rather than reported.
impl<S, R: Tracer> Inspector for Relay<'_, S, R> {
    fn stopped_at(&mut self, _: u32) {}

    fn observer(&mut self, number: u32, arming: machine::Arming, _: &dyn Fn(bool) -> bool) {
        let (node, arming) = (self.cursor.node(number), Arming::of(arming));
        if core::mem::replace(&mut self.notes[node.index()].arming, arming) != arming {
            self.tell_detail(node, Detail::Rearmed(arming));
        }
    }

    fn descend(&mut self, call: u32) {
        self.cursor.descend(call);
    }

    fn ascend(&mut self) {
        self.cursor.ascend();
    }
}
