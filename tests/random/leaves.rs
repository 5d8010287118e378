//! All that the generated trees name. Each leaf asks the stage what to do.

pub use crate::value::{Value, filled};
pub use crate::world::World;
pub use bt_runtime::prelude::*;
pub use test_model::stage::Entry;
pub use test_model::syntax::Field;

use crate::hooks::*;
use crate::world::Line;
use std::rc::Rc;
use std::task::Poll;
use test_model::stage::{Answer, CUT_SHORT, Fault, Order};
use test_model::syntax::{DURATIONS, Id, PHASE};

/// Panics with no message on the terminal, or returns the error. Either way the text is the id.
pub(crate) fn commit(fault: Fault) -> String {
    if fault.panics { std::panic::resume_unwind(Box::new(fault.id.to_string())) } else { fault.id.to_string() }
}

/// The id that an error's message ends with.
pub fn culprit(error: &ControlFlowError) -> Id {
    let message = error.to_string();
    let last_word = message.rsplit(' ').next().and_then(|word| word.trim_matches('"').parse().ok());
    let cut_short = message.contains("this halt cannot wait").then_some(CUT_SHORT);
    last_word.or(cut_short).unwrap_or_else(|| panic!("no leaf raised this error: {message}"))
}

pub(crate) fn outcome(answer: Answer) -> Result<Outcome<i32>, String> {
    match answer {
        Poll::Pending => Ok(Outcome::Running),
        Poll::Ready(result) => Ok(result.map_err(commit)?.map_or(Outcome::Failure(Failure::new()), Outcome::Success)),
    }
}

impl World {
    pub fn note(&self, entry: Entry) {
        self.stage().note(entry);
    }

    pub fn risky(&self, field: Field) -> i32 {
        self.stage().risky(field).map_err(commit).expect("it can only panic")
    }

    pub fn nonzero(&self, number: i32) -> Option<i32> {
        (number != 0).then_some(number)
    }

    pub fn hook(&mut self, id: Id, entry: Entry) {
        self.staged(|stage| stage.hook(id, entry)).map_err(commit).expect("it can only panic");
    }

    pub fn inline(&mut self, id: Id) -> Result<Outcome<i32>, String> {
        self.note(Entry::Saw(id, 0));
        outcome(self.staged(|stage| stage.answer(id)))
    }

    fn reply(&mut self, id: Id) -> Result<Outcome<i32>, String> {
        let answer = self.staged(|stage| stage.answer(id));
        outcome(self.stage().answered(id, answer))
    }

    fn heard(&self, id: Id, status: Status) {
        if status != Status::Running {
            self.note(Entry::Completed(id, status.into()));
        }
    }
}

pub fn report(w: &mut World, error: &ControlFlowError) {
    w.stage().report(culprit(error));
}

pub fn millis(number: i32) -> Duration {
    Duration::from_millis((number % DURATIONS).unsigned_abs().into())
}

pub fn score(number: i32) -> f64 {
    if number == 0 { f64::NAN } else { number.into() }
}

pub fn boxed<E>(tree: impl Tree<World, (), E> + 'static) -> Box<dyn Tree<World, (), E>> {
    Box::new(tree)
}

#[condition(observe = [a])]
pub fn a_over(w: &World, limit: i32) -> bool {
    *w.a > limit
}

#[condition(observe = [b])]
pub fn b_over(w: &World, limit: i32) -> bool {
    *w.b > limit
}

#[condition(observe = [c])]
pub fn c_over(w: &World, limit: i32) -> bool {
    *w.c > limit
}

#[condition(observe = [b, c])]
pub fn flaky(w: &World, panics: bool) -> Result<bool, String> {
    w.stage().flaky(panics).map_err(commit)
}

#[condition(observe = [])]
pub fn event_over(_: &World, limit: i32, #[event] event: Option<&i32>) -> bool {
    event > Some(&limit)
}

#[condition]
pub fn odd_phase(_: &World, #[now] now: Time) -> bool {
    (now - Time::ZERO).as_millis() / u128::from(PHASE) % 2 == 1
}

#[action]
pub fn attempt(w: &mut World, id: Id) -> Result<Option<i32>, String> {
    w.note(Entry::Saw(id, 0));
    w.staged(|stage| stage.attempt(id)).map_err(commit)
}

#[action]
pub fn say(w: &World, id: Id, number: i32) {
    w.note(Entry::Saw(id, number));
}

#[action]
pub fn listen(_: &World, #[event] event: Option<&i32>) -> Poll<i32> {
    event.map_or(Poll::Pending, |event| Poll::Ready(*event))
}

/// The action, the control node and the async action that have these hooks.
macro_rules! with_hooks {
    ($act:ident, $direct:ident: [$($hooks:tt)*], $fetch:ident: [$($async_hooks:tt)*]) => {
        #[action($($hooks)*)]
        pub fn $act(
            w: &mut World,
            id: Id,
            argument: i32,
            #[state] entered: &mut Option<Id>,
            #[memory] calls: &mut i32,
        ) -> Result<Outcome<i32>, String> {
            acting(w, id, argument, entered, calls)
        }

        #[control($($hooks)*)]
        pub fn $direct(
            w: &mut World,
            children: &mut impl Children<World>,
            id: Id,
            #[state] entered: &mut Option<Id>,
        ) -> Result<Status, String> {
            directing(w, children, id, entered)
        }

        #[action(local, $($async_hooks)*)]
        pub async fn $fetch(line: Rc<Line>, id: Id) -> Result<Outcome<i32>, String> {
            fetching(line, id).await
        }
    };
}

with_hooks!(act, direct: [on_halt = halted], fetch: []);
with_hooks!(act_status, direct_status: [on_halt = by_status], fetch_status: [context = World, on_halt = nameless_by_status]);
with_hooks!(act_poll, direct_poll: [on_halt = by_poll], fetch_poll: [context = World, on_halt = nameless_by_poll]);
with_hooks!(act_future, direct_future: [on_halt = by_future], fetch_future: [context = World, on_halt = nameless_by_future]);
with_hooks!(act_exit, direct_exit: [on_halt = halted, on_exit = exited], fetch_exit: [context = World, on_exit = nameless_exited]);
with_hooks!(
    act_status_exit, direct_status_exit: [on_halt = by_status, on_exit = exited],
    fetch_status_exit: [context = World, on_halt = nameless_by_status, on_exit = nameless_exited]
);
with_hooks!(
    act_poll_exit, direct_poll_exit: [on_halt = by_poll, on_exit = exited],
    fetch_poll_exit: [context = World, on_halt = nameless_by_poll, on_exit = nameless_exited]
);
with_hooks!(
    act_future_exit, direct_future_exit: [on_halt = by_future, on_exit = exited],
    fetch_future_exit: [context = World, on_halt = nameless_by_future, on_exit = nameless_exited]
);

#[action(on_halt = halted)]
pub fn act_event(
    w: &mut World,
    id: Id,
    argument: i32,
    #[state] entered: &mut Option<Id>,
    #[memory] calls: &mut i32,
    #[event] event: Option<&i32>,
) -> Result<Outcome<i32>, String> {
    w.note(Entry::Heard(event.copied()));
    acting(w, id, argument, entered, calls)
}

#[control(on_halt = halted)]
pub fn direct_event(
    w: &mut World,
    children: &mut impl Children<World>,
    id: Id,
    #[state] entered: &mut Option<Id>,
    #[event] event: Option<&i32>,
) -> Result<Status, String> {
    w.note(Entry::Heard(event.copied()));
    directing(w, children, id, entered)
}

fn acting(
    w: &mut World,
    id: Id,
    argument: i32,
    entered: &mut Option<Id>,
    calls: &mut i32,
) -> Result<Outcome<i32>, String> {
    *calls += 1;
    w.stage().called(id, entered.replace(id).is_none());
    w.note(Entry::Saw(id, *calls * 10_000 + argument));
    w.reply(id)
}

/// Logs a halt if it is dropped while it holds an id.
struct Unfinished(Rc<Line>, Option<Id>);

impl Drop for Unfinished {
    fn drop(&mut self) {
        self.1.into_iter().for_each(|id| self.0.stage.borrow_mut().note(Entry::Halt(id)));
    }
}

async fn fetching(line: Rc<Line>, id: Id) -> Result<Outcome<i32>, String> {
    let mut unfinished = Unfinished(line.clone(), Some(id));
    line.stage.borrow_mut().called(id, true);
    let due = line.stage.borrow_mut().due();
    line.delivery(due).await;
    unfinished.1.take();
    let mut stage = line.stage.borrow_mut();
    let answer = stage.conclude(id, true);
    outcome(stage.answered(id, answer))
}

fn directing(
    w: &mut World,
    children: &mut impl Children<World>,
    id: Id,
    entered: &mut Option<Id>,
) -> Result<Status, String> {
    w.stage().called(id, entered.replace(id).is_none());
    let orders = w.stage().orders(children.len());
    for (order, child) in orders {
        w.note(Entry::Saw(id, children.is_running(child).into()));
        match order {
            Order::Tick => {
                let status = children.tick(child, w);
                w.heard(id, status);
            }
            Order::Halt => children.halt(child, w),
            Order::Reset => children.reset(child, w),
            Order::Ask => {
                let is_open = children.is_open(child, w);
                w.note(Entry::Open(is_open));
            }
        }
    }
    Ok(w.reply(id)?.status())
}

/// The script that does what `direct` does.
pub struct Director;

fn id_of(node: TreeNode) -> Id {
    node.attribute("id").and_then(|id| id.parse().ok()).expect("each scripted node has an id")
}

impl Adapter<World> for Director {
    fn on_check(&mut self) -> impl Check<World, Self> {
        let mut is_entering = true;
        move |event, node, tree| -> Result<Status, String> {
            let id = id_of(node);
            tree.control_entity().stage().called(id, std::mem::take(&mut is_entering));
            let orders = tree.control_entity().stage().orders(node.children().len());
            for (order, child) in orders {
                let is_running = tree.feed().is_running(child);
                tree.control_entity().note(Entry::Saw(id, is_running.into()));
                match order {
                    Order::Tick => {
                        let status = tree.feed().process(child, event);
                        tree.control_entity().heard(id, status);
                    }
                    Order::Halt => tree.feed().halt(child),
                    Order::Reset => tree.feed().reset(child),
                    Order::Ask => {}
                }
            }
            Ok(tree.control_entity().reply(id)?.status())
        }
    }

    fn on_halt(&mut self, node: TreeNode, w: &mut World) {
        halted(w, &mut Some(id_of(node)));
    }
}
