//! Scripts in contexts that borrow, and in generic ones.

use crate::zombie::{Id, Zombie, logger};
use bt_runtime::prelude::*;

struct Frame<'a, 'b> {
    zombie: &'a mut Zombie,
    scripts: &'a mut Scripts<Senses>,
    sounds: &'a mut Vec<&'b str>,
}

struct Senses;

struct Sensed<'a> {
    zombie: &'a mut Zombie,
    sounds: &'a [&'a str],
}

impl ScriptView for Senses {
    type Entity = Id;
    type Control<'a> = Sensed<'a>;
}

impl ScriptContext for Frame<'_, '_> {
    type View = Senses;

    fn attached(&mut self) -> &mut Scripts<Senses> {
        self.scripts
    }

    fn shared(&mut self) -> &mut Blackboard<Id> {
        &mut self.zombie.blackboard
    }

    fn control_entity(&mut self) -> Sensed<'_> {
        Sensed { zombie: self.zombie, sounds: self.sounds }
    }
}

struct Echo;

impl Adapter<Senses> for Echo {
    fn on_check(&mut self) -> impl Check<Senses, Self> {
        |event, _, tree| {
            let status = tree.feed().process(0, event);
            let Sensed { zombie, sounds } = tree.control_entity();
            zombie.note(sounds.join("+"));
            status
        }
    }

    fn on_halt(&mut self, _: TreeNode, sensed: Sensed<'_>) {
        sensed.zombie.note("halted");
    }
}

bt! {
    tree Listen<'a, 'b>(frame: Frame<'a, 'b>) { s:echo { forever { action(frame.sounds.push("step")) } } }
    tree Anything<C: ScriptContext>(cx: C) { s:walk }
}

fn listen_with(mut scripts: Scripts<Senses>) -> String {
    let (mut zombie, mut tree) = (Zombie::default(), Listen::new());
    for sound in ["creak", "thud"].map(String::from) {
        let mut frame = Frame { zombie: &mut zombie, scripts: &mut scripts, sounds: &mut vec![&sound] };
        assert!(tree.tick(&mut frame, Time::ZERO).is_running());
    }
    tree.halt(&mut Frame { zombie: &mut zombie, scripts: &mut scripts, sounds: &mut vec![] });
    zombie.drain()
}

#[test]
fn an_adapter_reaches_what_the_context_borrows() {
    let mut scripts = Scripts::new();
    scripts.attach("echo", Echo);
    assert_eq!(listen_with(scripts), "creak+step thud+step halted");
}

#[test]
fn so_does_javascript() {
    let engine = JsEngine::<Senses>::new()
        .getter("sounds", |sensed| sensed.sounds.join("+"))
        .method("note", |sensed, text: String| sensed.zombie.note(text));
    let source = "class Script {
        onCheck() { return (event, node, tree) => {
            const status = tree.getFeed().process(node.getChildren()[0], event);
            this.note(this.sounds());
            return status;
        } }
        onHalt() { this.note('halted') }
    }";
    let mut scripts = Scripts::new();
    scripts.attach("echo", engine.compile("echo.js", source).unwrap());
    assert_eq!(listen_with(scripts), "creak+step thud+step halted");
}

#[test]
fn a_generic_tree_runs_the_scripts_of_any_context() {
    let (mut zombie, mut scripts, mut tree) = (Zombie::default(), Scripts::<Senses>::new(), Anything::new());
    zombie.scripts.attach("walk", logger("w"));
    scripts.attach_fn("walk", |_, _, tree| tree.blackboard().set_bool("walked", true));
    let mut frame = Frame { zombie: &mut zombie, scripts: &mut scripts, sounds: &mut vec![] };
    assert!(tree.tick(&mut frame, Time::ZERO).is_success());
    assert!(tree.tick(&mut zombie, Time::ZERO).is_running());
    assert_eq!((zombie.drain().as_str(), zombie.blackboard.get_bool("walked")), ("+w1", Some(true)));
}

#[test]
fn a_running_script_of_a_generic_tree_is_replaced_like_any_other() {
    let (mut zombie, mut tree) = (Zombie::default(), Anything::new());
    zombie.scripts.attach("walk", logger("w"));
    assert!(tree.tick(&mut zombie, Time::ZERO).is_running());
    zombie.scripts.attach("other", logger("o"));
    assert!(tree.tick(&mut zombie, Time::ZERO).is_running());
    zombie.scripts.attach("walk", logger("x"));
    assert!(tree.tick(&mut zombie, Time::ZERO).is_failure());
    assert_eq!(zombie.drain(), "+w1 .w2 !w2");
}

#[test]
fn a_running_script_fails_when_its_generic_tree_gets_a_context_of_another_type() {
    let (mut zombie, mut scripts, mut tree) = (Zombie::default(), Scripts::<Senses>::new(), Anything::new());
    zombie.scripts.attach("walk", logger("w"));
    scripts.attach_fn("walk", |_, _, _| Status::Running);
    assert!(tree.tick(&mut zombie, Time::ZERO).is_running());
    let mut frame = Frame { zombie: &mut zombie, scripts: &mut scripts, sounds: &mut vec![] };
    assert!(tree.tick(&mut frame, Time::ZERO).is_failure());
    assert!(tree.tick(&mut frame, Time::ZERO).is_running());
}

#[test]
fn a_context_may_leave_its_lifetimes_unnamed_or_bound_them() {
    bt! {
        tree Unnamed(frame: Frame<'_, '_>) { s:walk }
        tree Bounded<'a, 'b: 'a>(frame: Frame<'a, 'b>) { s:walk; Promised }
        tree Promised<'a, 'b>(frame: Frame<'a, 'b>) where Frame<'a, 'b>: ScriptContext { s:walk; Unnamed }
    }
    let (mut zombie, mut scripts) = (Zombie::default(), Scripts::<Senses>::new());
    scripts.attach_fn("walk", |_, _, tree| tree.control_entity().zombie.note("step"));
    let mut frame = Frame { zombie: &mut zombie, scripts: &mut scripts, sounds: &mut vec![] };
    assert!(Bounded::new().tick(&mut frame, Time::ZERO).is_success());
    assert_eq!(zombie.drain(), "step step step");
}

#[test]
fn an_entity_may_hold_the_tree_that_runs_its_scripts() {
    #[derive(Default)]
    struct Ghoul {
        scripts: Scripts<Ghoul>,
        blackboard: Blackboard<Id>,
        mind: Haunt,
    }

    impl Scripted for Ghoul {
        type Entity = Id;

        fn scripts(&mut self) -> &mut Scripts<Self> {
            &mut self.scripts
        }

        fn blackboard(&mut self) -> &mut Blackboard<Id> {
            &mut self.blackboard
        }
    }

    bt! { pub tree Haunt(ghoul: Ghoul) { s:wail } }
    let mut ghoul = Ghoul::default();
    ghoul.scripts.attach_fn("wail", |_, _, _| Status::Running);
    let ticked = std::thread::spawn(move || std::mem::take(&mut ghoul.mind).tick(&mut ghoul, Time::ZERO));
    assert!(ticked.join().unwrap().is_running());
}
