//! Messages and entity events.

use crate::game::*;

#[derive(EntityEvent, Message, Clone)]
struct Hit {
    entity: Entity,
    damage: u32,
}

#[derive(Message, Clone)]
struct Thunder;

#[derive(Debug)]
enum Stimulus {
    Hit(#[expect(dead_code, reason = "it is printed")] u32),
    Thunder,
}

impl From<Hit> for Stimulus {
    fn from(hit: Hit) -> Self {
        Self::Hit(hit.damage)
    }
}

impl From<Thunder> for Stimulus {
    fn from(_: Thunder) -> Self {
        Self::Thunder
    }
}

#[action]
fn listen(cx: &mut Cx, #[event] heard: Option<&Stimulus>) -> Status {
    cx.get_mut::<Diary>().0.extend(heard.map(|heard| format!("{heard:?}")));
    Status::Running
}

bt! {
    #[event(Stimulus)]
    tree Listen(cx: Cx<'_>) { listen }
}

fn listening() -> (Game, [Entity; 2]) {
    let plugin = Listen::plugin().on_event::<Hit>().on_message_to(|hit: &Hit| hit.entity).on_message::<Thunder>();
    let mut game = Game::new(plugin);
    let agents = [(); 2].map(|()| game.spawn(Listen::new(), ()));
    game.play(1);
    (game, agents)
}

#[test]
fn each_event_reaches_those_it_is_for_once_and_in_order() {
    let (mut game, [first, second]) = listening();
    game.world().trigger(Hit { entity: first, damage: 1 });
    game.world().trigger(Hit { entity: first, damage: 2 });
    game.world().write_message(Hit { entity: second, damage: 3 });
    game.play(1);
    game.world().write_message(Thunder);
    game.play(3);
    assert_eq!([first, second].map(|agent| game.diary(agent)), ["Hit(1), Hit(2), Thunder", "Hit(3), Thunder"]);
}

#[test]
fn events_wait_out_a_pause() {
    let (mut game, [agent, _]) = listening();
    game.set_paused(true);
    game.world().write_message(Thunder);
    game.play(9);
    assert_eq!(game.diary(agent), "");
    game.set_paused(false);
    game.play(1);
    assert_eq!(game.diary(agent), "Thunder");
}

#[condition]
fn is_hit(#[event] heard: Option<&Stimulus>) -> bool {
    matches!(heard, Some(Stimulus::Hit(_)))
}

#[action]
fn walk(cx: &mut Cx, #[now] now: TreeTime) -> Status {
    note(cx, "step", now);
    Status::Running
}

bt! {
    #[event(Stimulus)]
    tree Walk(cx: Cx<'_>) {
        selector {
            guard(is_hit, observer_abort = lower_priority) { note("flinch"); wait(200ms) }
            walk
        }
    }
}

#[test]
fn a_hit_interrupts_and_many_events_make_one_step() {
    let mut game = Game::new(Walk::plugin().on_event::<Hit>().on_message::<Thunder>());
    let agent = game.spawn(Walk::new(), ());
    game.play(1);
    game.world().write_message_batch([Thunder, Thunder, Thunder]);
    game.play(1);
    game.world().trigger(Hit { entity: agent, damage: 1 });
    game.play(2);
    assert_eq!(game.diary(agent), "0 step, 100 step, 200 flinch");
}

#[test]
fn an_action_that_awaits_an_event_with_a_waker_lets_its_agent_sleep() {
    use std::task::{Poll, Waker};

    #[action]
    fn hear(#[event] heard: Option<&Stimulus>, #[waker] _: &Waker) -> Poll<()> {
        heard.map_or(Poll::Pending, |_| Poll::Ready(()))
    }

    bt! {
        #[event(Stimulus)]
        tree Doze(cx: Cx<'_>) { parallel_race { hear; wait(1h) } note("up"); running }
    }

    let mut game = Game::new(Doze::plugin().on_message::<Thunder>());
    let agent = game.spawn(Doze::new(), ());
    game.play(1);
    assert_eq!(game.ticks::<Doze>(agent, 4), 0);
    game.world().write_message(Thunder);
    game.play(1);
    assert_eq!(game.diary(agent), "500 up");
}
