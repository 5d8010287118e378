//! Contexts that borrow or are generic, and nodes from other modules.

use bt_runtime::prelude::*;
use test_world::{World, act, say};

struct Frame<'a, 'b> {
    hp: &'a mut Key<i32>,
    log: &'b mut Vec<&'static str>,
}

#[action]
fn log(frame: &mut Frame, entry: &'static str) {
    frame.log.push(entry);
}

#[test]
fn a_context_may_be_rebuilt_from_borrows_each_frame() {
    bt! {
        tree Heal(frame: Frame<'_, '_>) { log("heal") }
        tree Brain(frame: Frame<'_, '_>) {
            selector {
                guard(bb_key_greater(frame.hp, 0), invert, observer_abort = lower_priority) { Heal }
                dyn(Box::new(Idle::new()))
            }
        }
        tree Idle(frame: Frame<'_, '_>) { finally(|frame| frame.log.push("woke")) { running } }
    }
    let (mut brain, mut hp, mut log) = (Brain::new(), Key::new(1), Vec::new());
    assert!(brain.tick(&mut Frame { hp: &mut hp, log: &mut log }, Time::ZERO).is_running());
    hp.set(0);
    assert!(brain.tick(&mut Frame { hp: &mut hp, log: &mut log }, Time::ZERO).is_success());
    assert_eq!(log, ["woke", "heal"]);
}

trait Pawn {
    fn steps(&mut self) -> &mut i32;
}

impl Pawn for i32 {
    fn steps(&mut self) -> &mut i32 {
        self
    }
}

impl Pawn for World {
    fn steps(&mut self) -> &mut i32 {
        &mut self.plain
    }
}

#[action(on_halt = stumble)]
fn step<P: Pawn, N: Into<i32>>(pawn: &mut P, length: N) -> Status {
    *pawn.steps() += length.into();
    Status::Running
}

fn stumble(pawn: &mut impl Pawn) {
    *pawn.steps() -= 1;
}

#[control(children = 1..)]
fn last<C>(cx: &mut C, children: &mut impl Children<C>, label: &str, #[state] ticks: &mut usize) -> Status {
    *ticks += label.len();
    children.tick(children.len() - 1, cx)
}

#[test]
fn one_tree_runs_in_any_context_that_fits_its_bounds() {
    bt! {
        tree Walk<P>(pawn: P, label: String) where P: Pawn { last(label) { failure; step(3_u8) } }
        tree Stroll(w: World) { timeout(0s) { Walk(String::new()) } }
    }
    let mut steps = 0;
    Walk::new("a".into()).tick(&mut steps, Time::ZERO);
    assert_eq!(steps, 3);
    let mut w = World::default();
    assert_eq!((w.tick(&mut Stroll::new(), 0).as_str(), w.plain), ("T", 2));
}

mod library {
    use super::*;

    #[derive(Clone, Debug, Default)]
    struct Private(u8);

    #[derive(Clone, Debug, PartialEq)]
    pub(super) struct Loot(pub u8);

    #[action]
    pub fn dig(_: &World, #[state] depth: &mut Private, #[memory] finds: &mut Private) -> Outcome<Loot> {
        (depth.0, finds.0) = (depth.0 + 1, finds.0 + 1);
        if depth.0 < 2 { Outcome::Running } else { Outcome::Success(Loot(finds.0)) }
    }

    bt! {
        #[derive(Clone, Debug)]
        pub tree Mine(w: World) -> Loot { dig }
    }
}

#[test]
fn leaves_and_subtrees_from_other_modules_keep_their_types_private() {
    bt! {
        #[derive(Clone, Debug)]
        tree Shift(w: World) { let loot = library::Mine; say(loot.0); library::dig; act("a", "S") }
    }
    let (mut w, mut tree) = (World::default(), Shift::new());
    assert_eq!(w.tick(&mut tree, 0), "R");
    assert_eq!(w.clone().ticks(&mut tree.clone(), 2), "2 R | +a S");
    assert_eq!(w.ticks(&mut tree, 2), "2 R | +a S");
    assert!(format!("{tree:?}").starts_with("Shift"));
}

#[test]
fn trees_are_send_and_sync_and_work_as_trait_objects() {
    #[action]
    async fn pause() {}
    bt! { tree Busy(w: World) { for_each(n: u8 in 0..1) { pause; say(n) } } }
    let mut tree: Box<dyn Tree<World> + Send + Sync> = Box::new(Busy::default());
    assert_eq!(World::default().tick(&mut tree, 0), "0 S");
}

#[test]
fn a_context_may_be_unsized() {
    bt! { tree Pace(pawn: dyn Pawn) { action(*pawn.steps() += 1) } }
    let mut steps = 0;
    assert!(Pace::new().tick(&mut steps as &mut dyn Pawn, Time::ZERO).is_success());
    assert_eq!(steps, 1);
}

#[test]
fn a_context_may_hold_its_own_tree_as_its_last_field() {
    #[derive(Default)]
    struct Agent {
        steps: u32,
        mind: Mind,
    }

    #[control]
    fn only(agent: &mut Agent, children: &mut impl Children<Agent>) -> Status {
        children.tick(0, agent)
    }

    bt! {
        tree Step(agent: Agent) { action(agent.steps += 1) }
        tree Mind(agent: Agent) { only { Step } Step }
    }
    let mut agent = Agent::default();
    assert!(std::mem::take(&mut agent.mind).tick(&mut agent, Time::ZERO).is_success());
    assert_eq!(agent.steps, 2);
}

#[test]
fn a_control_node_need_not_name_the_lifetimes_of_its_context() {
    trait Bell {
        fn ring(&mut self);
    }

    impl Bell for Frame<'_, '_> {
        fn ring(&mut self) {
            self.log.push("ring");
        }
    }

    #[control]
    fn twice(frame: &mut Frame<'_, '_>, children: &mut impl Children<Frame<'_, '_>>, entry: &'static str) -> Status {
        children.tick(0, frame);
        frame.log.push(entry);
        children.tick(0, frame)
    }

    #[control]
    fn rung(bell: &mut dyn Bell, children: &mut impl Children<dyn Bell>) -> Status {
        bell.ring();
        children.tick(0, bell)
    }

    bt! {
        tree Echo(frame: Frame<'_, '_>) { twice("and") { log("again") } }
        tree Peal(bell: dyn Bell) { rung { action(bell.ring()) } }
    }
    let (mut hp, mut entries) = (Key::new(0), Vec::new());
    let mut frame = Frame { hp: &mut hp, log: &mut entries };
    assert!(Echo::new().tick(&mut frame, Time::ZERO).is_success());
    assert!(Peal::new().tick(&mut frame as &mut dyn Bell, Time::ZERO).is_success());
    assert_eq!(entries, ["again", "and", "again", "ring", "ring"]);
}
