//! Attaching, finding, replacing and halting scripts.

use crate::zombie::{Logger, Zombie, logger};
use bt_runtime::prelude::*;
use std::sync::Arc;
use test_world::{act, say};

fn carrying(name: &str, adapter: Logger) -> Zombie {
    let mut z = Zombie::default();
    z.scripts.attach(name, adapter);
    z
}

#[test]
fn one_tree_runs_whichever_script_its_entity_carries() {
    bt! { #[event(crate::zombie::Noise)] tree Walk(z: Zombie) { s:walk } }
    let (mut slow, mut lazy) = (carrying("walk", logger("slow")), Zombie::default());
    lazy.scripts.attach_fn("walk", |_, _, _| Status::Failure);
    assert_eq!(slow.tick(&mut Walk::new()), "+slow1 R");
    assert_eq!(lazy.tick(&mut Walk::new()), "F");
}

#[test]
fn on_check_is_called_on_each_entry_and_the_fields_last() {
    let (mut z, mut tree) = (carrying("walk", logger("w")), mind!(z { s: walk }));
    assert_eq!(z.ticks(&mut tree, 2), "+w1 R | .w2 R");
    assert_eq!([z.halt(&mut tree), z.halt(&mut tree), z.tick(&mut tree)], ["!w2", "", "+w3 R"]);
    z.scripts.adapter::<Logger>("walk").unwrap().ticks = 10;
    assert_eq!(z.tick(&mut tree), ".w11 R");
}

#[test]
fn a_closure_starts_afresh_on_each_entry() {
    let (mut z, mut tree, mut calls) = (Zombie::default(), mind!(z { s: count }), 0);
    z.scripts.attach_fn("count", move |_, _, tree| {
        calls += 1;
        tree.control_entity().note(calls);
        if calls < 2 { Status::Running } else { Status::Success }
    });
    assert_eq!(z.ticks(&mut tree, 3), "1 R | 2 S | 1 R");
    assert!(z.scripts.adapter::<Logger>("count").is_none());
}

#[test]
fn a_number_reaches_a_script_in_a_form_that_it_can_parse() {
    let mut tree = mind!(z { s: walk(a = 1_000, b = 0x10, c = -1.5, d = 2.5f32, e = -3, f = 250ms, g = 5m, h = true) });
    let mut z = Zombie::default();
    z.scripts.attach_fn("walk", |_, node, tree| {
        node.attributes().iter().for_each(|(_, text)| tree.control_entity().note(text));
    });
    assert_eq!(z.tick(&mut tree), "1000 16 -1.5 2.5 -3 250ms 5m true S");
}

#[test]
fn a_script_sees_its_node_the_time_and_the_debug_flag() {
    let mut tree = mind!(z { #[name = "stroll"] s:walk(speed = "slow", steps = 3) { wait(1s); s:inner(a = "b") } });
    let mut z = Zombie::default();
    z.scripts.attach_fn("walk", |_, node, tree| {
        assert_eq!((node.name(), node.attributes()), ("stroll", &[("speed", "slow"), ("steps", "3")][..]));
        assert_eq!(node.children().map(TreeNode::name).collect::<Vec<_>>(), ["wait", "inner"]);
        assert_eq!((node.child(1).unwrap().attribute("a"), node.attribute("a")), (Some("b"), None));
        assert_eq!(tree.now(), Time::from_secs(4));
        tree.is_debug_on()
    });
    assert_eq!(tree.tick(&mut z, Time::from_secs(4)), Status::Failure.into());
    z.scripts.set_debug(true);
    assert_eq!(tree.tick(&mut z, Time::from_secs(4)), Status::Success.into());
}

#[test]
fn each_way_of_removing_a_running_script_halts_it_once_and_fails_the_node() {
    let changes: [fn(&mut Zombie); 4] = [
        |z| assert!(z.scripts.detach("walk")),
        |z| z.scripts.attach("walk", logger("new")),
        |z| z.scripts = Scripts::new(),
        |z| z.scripts = carrying("walk", logger("new")).scripts,
    ];
    for change in changes {
        let mut tree = mind!(z { selector { s:walk { act("child", "R") } say("next") } });
        let mut z = carrying("walk", logger("old"));
        z.tick(&mut tree);
        change(&mut z);
        assert_eq!([z.tick(&mut tree), z.halt(&mut tree)], ["!child !old1 next S", ""]);
    }
}

#[test]
fn a_replacement_runs_from_the_next_entry() {
    let (mut z, mut tree) = (carrying("walk", logger("old")), mind!(z { s: walk }));
    z.tick(&mut tree);
    z.scripts.attach("walk", logger("new"));
    assert_eq!(z.ticks(&mut tree, 2), "!old1 F | +new1 R");
}

#[test]
fn halting_the_tree_halts_a_detached_script_once() {
    let (mut z, mut tree) = (carrying("walk", logger("w")), mind!(z { s: walk }));
    z.tick(&mut tree);
    z.scripts.detach("walk");
    assert_eq!([z.halt(&mut tree), z.tick(&mut tree)], ["!w1", "E"]);
}

#[test]
fn a_script_may_be_detached_while_it_is_being_checked() {
    let mut tree = mind!(z { s:walk { action(z.scripts.detach("walk");) } });
    let mut z = carrying("walk", logger("w"));
    assert_eq!(z.ticks(&mut tree, 3), "+w1 R | !w1 F | E");
}

#[test]
fn changing_other_scripts_disturbs_nothing() {
    let (mut z, mut tree) = (carrying("walk", logger("w")), mind!(z { s: walk }));
    z.tick(&mut tree);
    z.scripts.attach("bite", logger("b"));
    assert!(!z.scripts.detach("groan"));
    assert_eq!(z.tick(&mut tree), ".w2 R");
}

#[test]
fn one_script_runs_inside_itself_and_beside_itself() {
    let mut tree = mind!(z { parallel { s:walk { s:walk } s:walk } });
    let mut z = carrying("walk", logger("w"));
    assert_eq!(z.ticks(&mut tree, 2), "+w1 +w2 +w3 R | .w4 .w5 .w6 R");
    z.scripts.detach("walk");
    assert_eq!(z.tick(&mut tree), "!w6 !w6 !w6 F");
}

#[test]
fn an_observer_halts_a_script_before_anything_new_starts() {
    let mut tree = mind!(z {
        selector { guard(bb_key_equals(z.a, true), observer_abort = lower_priority) { say("urgent") } s:walk }
    });
    let mut z = carrying("walk", logger("w"));
    z.tick(&mut tree);
    z.a.set(true);
    assert_eq!(z.tick(&mut tree), "!w1 urgent S");
}

#[test]
fn a_missing_script_is_an_error_that_names_it() {
    let error = Zombie::default().error(&mut mind!(z { inverter { #[name = "stroll"] s:btZombieWalking } }));
    assert_eq!(error.downcast_ref(), Some(&MissingScript { name: "btZombieWalking" }));
    assert_eq!(error.node(), "stroll");
    assert!(error.to_string().ends_with("no script named `btZombieWalking` is attached to the control entity"));
}

#[test]
fn a_tree_lists_the_scripts_that_an_entity_lacks() {
    bt! {
        tree Inner(z: Zombie) { s:groan; #[name = "chomp"] s:bite }
        tree Outer(z: Zombie) { s:walk { s:limp } Inner; s:groan }
    }
    assert_eq!(Outer::new().missing_scripts(&carrying("walk", logger("w")).scripts), ["bite", "groan", "limp"]);
}

#[test]
fn an_error_or_a_panic_fails_the_node_and_halts_its_children() {
    let (mut z, mut tree) = (Zombie::default(), mind!(z { s:parse(text = "many") { act("child", "R") } }));
    z.scripts.attach_fn("parse", |event, node, tree| {
        tree.feed().process(0, event);
        node.attribute("text").unwrap().parse::<u8>().map(|number| number > 0)
    });
    let error = z.error(&mut tree);
    assert!(error.find::<std::num::ParseIntError>().is_some());
    assert_eq!((error.node(), z.drain().as_str()), ("parse", "+child !child"));

    z.scripts.attach_fn("parse", |event, _, tree| assert_eq!(tree.feed().process(0, event), Status::Success));
    assert!(z.error(&mut tree).is_panic());
    assert_eq!(z.drain(), "+child !child");
}

#[test]
fn an_adapter_is_usable_after_it_panics() {
    struct Fragile(u32);

    impl Adapter<Zombie> for Fragile {
        fn on_check(&mut self) -> impl Check<Zombie, Self> {
            self.0 += 1;
            assert_ne!(self.0, 1);
            |_, _, tree| {
                assert_ne!(tree.adapter().0, 2);
                Status::Running
            }
        }

        fn on_halt(&mut self, _: TreeNode, zombie: &mut Zombie) {
            zombie.note("halted");
            panic!("in the hook");
        }
    }

    let (mut z, mut tree) = (Zombie::default(), mind!(z { s: walk }));
    z.scripts.attach("walk", Fragile(0));
    assert_eq!(z.ticks(&mut tree, 3), "E | E | R");
    z.scripts.detach("walk");
    assert_eq!([z.tick(&mut tree), z.halt(&mut tree)], ["halted E", ""]);
}

#[test]
fn dropping_a_tree_drops_its_check_function() {
    let (mut z, mut tree, token) = (Zombie::default(), mind!(z { s: hold }), Arc::new(()));
    let held = token.clone();
    z.scripts.attach_fn("hold", move |_, _, _| {
        let _held = &held;
        Status::Running
    });
    z.tick(&mut tree);
    assert_eq!(Arc::strong_count(&token), 3);
    drop(tree);
    assert_eq!(Arc::strong_count(&token), 2);
}

#[test]
fn a_running_adapter_does_not_allocate() {
    let (mut z, mut tree) = (Zombie::default(), mind!(z { s: walk { running } }));
    z.scripts.attach_fn("walk", |event, _, tree| {
        tree.blackboard().set_string("doing", "walk");
        tree.control_entity().plain += 1;
        tree.feed().process(0, event)
    });
    z.tick(&mut tree);
    let heap = allocation_counter::measure(|| (0..9).for_each(|_| drop(tree.tick(&mut z, Time::ZERO))));
    assert_eq!((heap.count_total, z.plain), (0, 10));
}

#[test]
fn a_running_tree_and_its_scripts_are_send_and_sync() {
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    let (mut z, mut tree) = (Zombie::default(), shareable(mind!(z { s: walk })));
    z.scripts = shareable(carrying("walk", logger("w")).scripts);
    z.tick(&mut tree);
    assert_eq!(std::thread::spawn(move || z.tick(&mut tree)).join().unwrap(), ".w2 R");
}
