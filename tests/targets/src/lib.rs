//! A use of each feature. These are plain functions, so that they are also compiled for targets that cannot run tests.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

use bt_runtime::prelude::*;

macro_rules! uses {
    ($($(#[$condition:meta])* fn $name:ident() $body:block)*) => {$(
        $(#[$condition])*
        #[cfg_attr(test, test)]
        pub fn $name() $body
    )*};
}

#[derive(Default)]
#[cfg_attr(feature = "load", derive(Fields))]
pub struct Board {
    pub alarm: Key<bool>,
    pub count: u32,
}

bt! {
    #[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
    tree Watch(board: Board) {
        selector {
            guard(*board.alarm, observer_abort = lower_priority, observe = [board.alarm]) { success }
            random_selector { timeout(5s) { running } }
        }
    }
}

/// Two ticks, of which the second aborts.
fn raise_alarm(tree: &mut impl Tree<Board>) {
    let mut board = Board::default();
    assert!(tree.tick(&mut board, Time::ZERO).is_running());
    board.alarm.set(true);
    assert!(tree.tick(&mut board, Time::from_secs(1)).is_success());
}

/// A clock that jumps to each deadline.
struct Jumping(core::cell::Cell<Time>);

impl Timer for Jumping {
    type Sleep = core::future::Ready<()>;

    fn now(&self) -> Time {
        self.0.get()
    }

    fn sleep_until(&self, deadline: Time) -> Self::Sleep {
        self.0.set(deadline);
        core::future::ready(())
    }
}

uses! {
    fn a_guard_aborts() {
        raise_alarm(&mut Watch::new());
    }

    fn a_run_goes_by_the_timer_that_it_is_given() {
        let (mut tree, mut board, clock) = (Watch::new(), Board::default(), Jumping(Time::ZERO.into()));
        let mut run = core::pin::pin!(tree.run_with(&mut board, &clock));
        let mut task = core::task::Context::from_waker(core::task::Waker::noop());
        assert!((0..10_000).any(|_| run.as_mut().poll(&mut task).is_ready()));
        assert_eq!(clock.now(), Time::from_secs(5));
    }

    #[cfg(feature = "alloc")]
    fn an_async_error_keeps_its_source_and_can_be_shared() {
        #[action]
        async fn parse(text: &'static str) -> Result<u32, core::num::ParseIntError> {
            text.parse()
        }

        bt! {
            tree Count(board: Board) { for_each(n: u32 in 1..4) { action(board.count += n) } }
            tree Parse(board: Board) { dyn(alloc::boxed::Box::new(Count::new()), send); parse("x") }
        }

        fn shared<T: Send + Sync>(value: T) -> T {
            value
        }

        let (mut tree, mut board) = (shared(Parse::new()), Board::default());
        let end = (0..9).map(|_| shared(tree.tick(&mut board, Time::ZERO))).find(|outcome| !outcome.is_running());
        assert!(end.unwrap().error().unwrap().find::<core::num::ParseIntError>().is_some());
        assert_eq!(board.count, 6);
    }

    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    fn a_script_runs() {
        #[derive(Default)]
        struct Actor(Scripts<Self>, Blackboard<u32>);

        impl Scripted for Actor {
            type Entity = u32;

            fn scripts(&mut self) -> &mut Scripts<Self> {
                &mut self.0
            }

            fn blackboard(&mut self) -> &mut Blackboard<u32> {
                &mut self.1
            }
        }

        bt! { tree Act(actor: Actor) { s:act } }

        let mut actor = Actor::default();
        actor.0.attach_fn("act", |_, _, _| Status::Running);
        assert!(Act::new().tick(&mut actor, Time::ZERO).is_running());
    }

    #[cfg(feature = "serde")]
    fn a_save_keeps_its_deadline() {
        let (mut tree, mut board) = (Watch::new(), Board::default());
        tree.tick(&mut board, Time::ZERO);
        let mut loaded: Watch = postcard::from_bytes(&postcard::to_allocvec(&tree).unwrap()).unwrap();
        assert!(loaded.tick(&mut board, Time::from_secs(5)).is_failure());
    }

    #[cfg(feature = "load")]
    fn a_text_is_loaded_and_edited() {
        let file = library!(Board: Watch).parse("idle.bt", "tree Idle(board: Board) { wait(1s) }").unwrap();
        let mut tree = file.tree("Idle").unwrap();
        assert!(tree.tick(&mut Board::default(), Time::ZERO).is_running());
        assert!(file.replace("tree Idle(board: Board) { wiat(1s) }").is_err());
        file.replace("tree Idle(board: Board) { Watch }").unwrap();
        raise_alarm(&mut tree);
    }

    #[cfg(all(feature = "load", feature = "serde"))]
    fn a_save_loads_into_a_text() {
        bt! { #[derive(Serialize)] tree Nap(board: Board) { wait(5s) } }

        let (mut tree, mut board) = (Nap::new(), Board::default());
        tree.tick(&mut board, Time::ZERO);
        let loader = library!(Board).parse("nap.bt", "tree Nap(board: Board) { wait(5s) }").unwrap().loader("Nap").unwrap();
        let save = postcard::to_allocvec(&tree).unwrap();
        let mut loaded = loader.load_unchanged(&mut postcard::Deserializer::from_bytes(&save)).unwrap();
        assert!(loaded.tick(&mut board, Time::from_secs(5)).is_success());
    }

    #[cfg(feature = "trace")]
    fn a_recorder_hears_an_abort() {
        let mut tree = Traced::new(Watch::new(), Recorder::new(99));
        raise_alarm(&mut tree);
        assert!(alloc::format!("{}", tree.tracer()).contains("aborts"));
    }

    #[cfg(feature = "tracing")]
    fn spans_need_no_subscriber() {
        raise_alarm(&mut Traced::new(Watch::new(), Spans::new()));
    }

    #[cfg(feature = "viewer")]
    fn a_recording_becomes_a_page() {
        let mut tree = Traced::new(Watch::new(), Recorder::new(99));
        raise_alarm(&mut tree);
        assert!(tree.tracer().to_html().contains("Watch"));
    }

    #[cfg(all(feature = "viewer", target_os = "unknown"))]
    fn serving_without_sockets_is_an_error() {
        assert!(Viewer::serve(0).is_err());
    }
}
