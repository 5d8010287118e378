//! Scripted nodes, in each kind of context.

use trees::prelude::*;

/// Carries its scripts.
#[derive(Debug, Default)]
pub struct Entity {
    scripts: Scripts<Self>,
    blackboard: Blackboard<u32>,
}

impl Scripted for Entity {
    type Entity = u32;

    fn scripts(&mut self) -> &mut Scripts<Self> {
        &mut self.scripts
    }

    fn blackboard(&mut self) -> &mut Blackboard<u32> {
        &mut self.blackboard
    }
}

/// Borrows an entity.
#[derive(Debug)]
pub struct Frame<'a>(pub &'a mut Entity);

impl ScriptContext for Frame<'_> {
    type View = Entity;

    fn attached(&mut self) -> &mut Scripts<Entity> {
        &mut self.0.scripts
    }

    fn shared(&mut self) -> &mut Blackboard<u32> {
        &mut self.0.blackboard
    }

    fn control_entity(&mut self) -> &mut Entity {
        self.0
    }
}

bt! {
    /// Names its context.
    #[derive(Debug)]
    pub tree Named(entity: Entity) { s:walk(speed = "slow"); s:walk { Generic } }

    /// Has a context that borrows.
    #[derive(Debug)]
    pub tree Borrowing(frame: Frame<'_>) { s:walk; s:walk { Generic } }

    #[derive(Debug)]
    tree Generic<C: ScriptContext>(cx: C) { s:walk }
}

#[test]
fn each_finds_its_script() {
    let mut entity = Entity::default();
    entity.scripts.attach_fn("walk", |event, node, tree| match node.child(0) {
        Some(child) => tree.feed().process(child, event),
        None => Status::Success,
    });
    assert!(Named::new().tick(&mut entity, Time::ZERO).is_success());
    assert!(Borrowing::new().tick(&mut Frame(&mut entity), Time::ZERO).is_success());
}
