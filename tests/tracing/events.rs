//! What a tracer hears, and in which order.

use bt_runtime::prelude::*;
use test_world::*;

/// Writes `+a` for an entry, `a=S` for an end, `!a` for a halt, `a:mode` for an abort and `a?` for an error.
#[derive(Default)]
struct Log(Vec<String>);

impl Tracer for Log {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        let name = event.node.name();
        self.0.push(match &event.kind {
            TraceKind::Entered => format!("+{name}"),
            TraceKind::Ended(Outcome::Failure(failure)) if failure.is_timeout() => format!("{name}=T"),
            TraceKind::Ended(outcome) => format!("{name}={}", if outcome.is_success() { 'S' } else { 'F' }),
            TraceKind::Halted => format!("!{name}"),
            TraceKind::Aborts(mode) => format!("{name}:{mode}"),
            TraceKind::Erred(_) => format!("{name}?"),
            other => format!("{name} {other}"),
        });
    }
}

impl Log {
    fn drain(&mut self) -> String {
        std::mem::take(&mut self.0).join(" ")
    }
}

/// Ticks, and returns what was heard.
macro_rules! heard {
    ($tree:ident, $w:ident, $millis:expr) => {{
        $w.tick(&mut $tree, $millis);
        $tree.tracer_mut().drain()
    }};
}

macro_rules! traced {
    ($($tree:tt)*) => { (Traced::new(tree!($($tree)*), Log::default()), World::default()) };
}

#[test]
fn nodes_are_entered_once_however_long_they_run() {
    let (mut tree, mut w) = traced!(w { selector { failure; act("a", "RRS") } });
    assert_eq!(heard!(tree, w, 0), "+Subject +selector +failure failure=F +act");
    assert_eq!(heard!(tree, w, 1), "");
    assert_eq!(heard!(tree, w, 2), "act=S selector=S Subject=S");
}

#[test]
fn halts_go_from_the_inside_out_and_from_left_to_right() {
    let (mut tree, mut w) =
        traced!(w { parallel { inverter { #[name = "a"] running }; success; #[name = "b"] running } });
    heard!(tree, w, 0);
    tree.reset(&mut w);
    assert_eq!(tree.tracer_mut().drain(), "!a !inverter !b !parallel !Subject");
    tree.halt(&mut w);
    assert_eq!(tree.tracer_mut().drain(), "");
}

#[test]
fn each_abort_names_its_guard_and_mode() {
    let (mut tree, mut w) = traced!(w {
        selector {
            #[name = "g"]
            guard(bb_key_exists(w.target), observer_abort = both, retrigger) { #[name = "chase"] running }
            #[name = "idle"] running
        }
    });
    heard!(tree, w, 0);
    w.target.set(Some(1));
    assert_eq!(heard!(tree, w, 1), "g:lower_priority !idle +g +chase");
    w.target.set(Some(2));
    assert_eq!(heard!(tree, w, 2), "g:retrigger !chase +chase");
    w.target.set(None);
    assert_eq!(heard!(tree, w, 3), "g:self !chase g=F +idle");
}

#[test]
fn an_observer_whose_way_is_shut_is_not_blamed() {
    let (mut tree, mut w) = traced!(w {
        selector {
            selector {
                guard(!*w.b) { #[name = "shut in"] guard(*w.a, observer_abort = lower_priority) { running } }
                #[name = "free"] guard(*w.a, observer_abort = lower_priority) { running }
            }
            running
        }
    });
    heard!(tree, w, 0);
    w.a.set(true);
    w.b.set(true);
    assert_eq!(heard!(tree, w, 1), "free:lower_priority !running +selector +guard guard=F +free +running");
}

#[test]
fn a_cooldown_that_observes_aborts_too() {
    let (mut tree, mut w) =
        traced!(w { forever { selector { cooldown(5ms, observer_abort = lower_priority) { success }; running } } });
    heard!(tree, w, 0);
    heard!(tree, w, 1);
    assert!(heard!(tree, w, 5).starts_with("cooldown:lower_priority !running +cooldown"));
}

#[test]
fn a_timeout_halts_its_child_and_says_why_it_failed() {
    let (mut tree, mut w) = traced!(w { timeout(5ms) { running } });
    heard!(tree, w, 0);
    assert_eq!(heard!(tree, w, 5), "!running timeout=T Subject=T");
}

#[test]
fn errors_and_panics_are_heard_at_their_nodes() {
    let (mut tree, mut w) =
        traced!(w { selector { #[name = "e"] act("e", "E"); #[name = "p"] act("p", "P"); success } });
    assert_eq!(heard!(tree, w, 0), "+Subject +selector +e e? e=F +p p? p=F +success success=S selector=S Subject=S");
}

#[test]
fn a_panic_that_propagates_is_heard_with_the_halts_that_tidy_up() {
    bt! { #[panics(propagate)] tree Loud(w: World) { parallel { running; act("p", "P") } } }
    let (mut tree, mut w) = (Traced::new(Loud::new(), Log::default()), World::default());
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| w.tick(&mut tree, 0))).is_err());
    assert_eq!(tree.tracer_mut().drain(), "+Loud +parallel +running +act act? !running !parallel !Loud");
}

bt! {
    tree Alert(w: World) { #[name = "alarmed"] guard(*w.a, observer_abort = lower_priority) { running } }
    tree Wrapped(w: World) { Alert }
    tree Twice(w: World) { selector { Wrapped; #[name = "again"] Wrapped; #[name = "idle"] Resting } }
    tree Resting(w: World) { running }
}

#[test]
fn a_subtree_and_its_call_are_one_node_and_aborts_cross_them() {
    let (mut tree, mut w) = (Traced::new(Twice::new(), Log::default()), World::default());
    heard!(tree, w, 0);
    w.a.set(true);
    assert_eq!(heard!(tree, w, 1), "alarmed:lower_priority !running !idle +Wrapped +Alert +alarmed +running");
}

#[test]
fn each_use_of_a_subtree_has_nodes_of_its_own() {
    let mut guards = Vec::new();
    let mut tree = Traced::with(Twice::new(), |event| {
        if event.kind == TraceKind::Entered && event.node.metadata().kind == NodeKind::Guard {
            guards.push(format!("{} {}", event.node.index(), event.node));
        }
    });
    World::default().tick(&mut tree, 0);
    assert_eq!(
        guards,
        ["4 Twice > selector > Wrapped > Alert > alarmed", "8 Twice > selector > again > Alert > alarmed"]
    );
}

#[test]
fn events_carry_the_tick_and_its_time() {
    let mut moments = Vec::new();
    let mut tree =
        Traced::with(tree!(w { wait(5ms); running }), |event| moments.push((event.tick, event.time.as_millis())));
    let mut w = World::default();
    [10, 12, 20, 30].into_iter().for_each(|millis| drop(w.tick(&mut tree, millis)));
    tree.halt(&mut w);
    moments.dedup();
    assert_eq!(moments, [(1, 10), (3, 20), (4, 30)]);
}

#[test]
fn a_run_under_way_is_told_as_entered() {
    let (mut plain, mut w) = (tree!(w { success; wait(5ms) }), World::default());
    w.tick(&mut plain, 0);
    let mut tree = Traced::new(plain, Log::default());
    assert_eq!(heard!(tree, w, 5), "+Subject +sequence +wait wait=S sequence=S Subject=S");
}

#[test]
fn combined_tracers_each_hear_everything() {
    let (mut lent, shared) = (Log::default(), std::sync::Arc::new(std::sync::Mutex::new(Log::default())));
    let boxed: Box<dyn Tracer> = Box::new(shared.clone());
    let mut tree = Traced::new(tree!(w { success }), (&mut lent, boxed, Some(Log::default()), None::<Log>));
    World::default().tick(&mut tree, 0);
    let optional = tree.tracer_mut().2.as_mut().unwrap().drain();
    for log in [optional, lent.drain(), shared.lock().unwrap().drain()] {
        assert_eq!(log, "+Subject +success success=S Subject=S");
    }
}

#[test]
fn values_events_and_borrowing_contexts_pass_through() {
    struct Borrowed<'a>(&'a mut u32);

    #[action]
    fn add(cx: &mut Borrowed<'_>, #[event] event: Option<&u32>) -> u32 {
        *cx.0 += event.unwrap();
        *cx.0
    }

    bt! { #[event(u32)] tree Sum(cx: Borrowed<'_>) -> u32 { add } }
    let mut tree = Traced::new(Sum::new(), ());
    assert_eq!(tree.process(&mut Borrowed(&mut 1), Time::ZERO, &2), Outcome::Success(3));
}

#[test]
fn a_traced_tree_can_be_chosen_by_dyn_and_reports_its_errors_outwards() {
    bt! {
        tree Shaky(w: World) { selector { act("e", "E"); success } }
        tree Chooser(w: World) { dyn(Box::new(Traced::new(Shaky::new(), ())) as Box<dyn Tree<World>>) }
    }
    let (mut tree, mut w) = (Traced::new(Chooser::new(), Log::default()), World::default());
    assert_eq!(heard!(tree, w, 0), "+Chooser +dyn dyn? dyn=S Chooser=S");
}

#[test]
fn the_wrapper_sleeps_as_the_tree_does() {
    let (mut tree, mut w) = traced!(w { wait(5ms) });
    w.tick(&mut tree, 1);
    assert_eq!(tree.next_wake(&w), Wake::At(Time::from_millis(6)));
}
