//! Miners drill their squad's rock. When one is hit, the whole squad runs for shelter.

use crate::world::{Hit, InSquad, Ore, SHELTER, Squad, WalkTo};
use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;

// ANCHOR: tree
bt! {
    #[derive(Clone, Serialize, Deserialize)]
    #[event(Hit)]
    pub tree Miner(agent: Agent<'_>) {
        selector {
            guard(is_hit, observer_abort = lower_priority) { raise_alarm; wait(300ms) }
            guard(is_alarmed, observer_abort = both) { perform(WalkTo(SHELTER)); running }
            sequence {
                perform(WalkTo(squad(agent).rock));
                finally(put_out_laser) { light_laser; forever { wait(500ms); yield_ore } }
            }
        }
    }
}
// ANCHOR_END: tree

// ANCHOR: hit
#[condition]
fn is_hit(#[event] hit: Option<&Hit>) -> bool {
    hit.is_some()
}
// ANCHOR_END: hit

// ANCHOR: squad
fn squad<'a>(agent: &'a Agent) -> &'a Squad {
    agent.get::<InSquad>().and_then(|member| agent.get_of(member.0)).expect("each miner has a squad")
}

#[condition(observe = [changes_via::<InSquad, Squad>(|member| member.0)])]
fn is_alarmed(agent: &Agent) -> bool {
    squad(agent).alarm.is_some()
}

#[action]
fn raise_alarm(agent: &mut Agent) -> Option<()> {
    let InSquad(squad) = *agent.get()?;
    agent.commands().entity(squad).entry::<Squad>().and_modify(|mut squad| squad.alarm = Some(Duration::from_secs(4)));
    Some(())
}
// ANCHOR_END: squad

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Laser;

#[action]
fn light_laser(agent: &mut Agent) {
    agent.insert(Laser);
}

fn put_out_laser(agent: &mut Agent) {
    agent.remove::<Laser>();
}

#[action]
fn yield_ore(agent: &mut Agent) {
    agent.commands().queue(|world: &mut World| world.resource_mut::<Ore>().0 += 1);
}
