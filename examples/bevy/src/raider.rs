//! Raiders hunt the nearest miner that is out in the open.

use crate::world::{Health, Hit, Position, Prey, SHELTER};
use bt_bevy::prelude::*;

bt! {
    #[derive(Clone, Serialize, Deserialize)]
    pub tree Raider(raider: Cx<'_>) {
        always_success { choose_prey; chase; strike }
        wait(1s)
    }
}

// ANCHOR: context
type Cx<'a> = Agent<'a, (&'static mut Position, &'static mut Prey)>;

#[action]
fn choose_prey(raider: &mut Cx) -> Option<()> {
    let Position(here) = *raider.get()?;
    let miners = raider.all::<Health>().filter_map(|(miner, _)| Some((miner, exposed_at(raider, miner)?)));
    let (nearest, _) = miners.min_by_key(|&(_, there)| there.abs_diff(here))?;
    raider.get_mut::<Prey>().0 = Some(nearest);
    Some(())
}
// ANCHOR_END: context

#[action]
fn chase(raider: &mut Cx) -> Status {
    let prey = raider.get::<Prey>().and_then(|prey| prey.0);
    let Some(there) = prey.and_then(|prey| exposed_at(raider, prey)) else { return Status::Failure };
    let here = raider.get_mut::<Position>();
    here.0 += (there - here.0).clamp(-2, 2);
    if here.0 == there { Status::Success } else { Status::Running }
}

#[action]
fn strike(raider: &mut Cx) -> Option<()> {
    let entity = raider.get::<Prey>()?.0?;
    raider.commands().trigger(Hit { entity });
    Some(())
}

fn exposed_at(raider: &Cx, miner: bevy_ecs::entity::Entity) -> Option<i32> {
    raider.get_of::<Position>(miner).map(|position| position.0).filter(|&there| there != SHELTER)
}
