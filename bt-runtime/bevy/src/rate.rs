//! A lower tick rate for one agent.

use bevy_ecs::prelude::*;
use bt_runtime::Time;
use core::time::Duration;

/// Lets an agent's trees have one tick in each such period at most, as for an agent that is far away.
///
/// Signals and events wait for that tick too. Each entity's periods start at an offset of its own, which spreads a crowd over the frames.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TickEvery(pub Duration);

impl TickEvery {
    /// When the agent may have its next tick, if it may not now.
    #[inline(never)]
    pub(crate) fn holds_back(self, entity: Entity, last_tick: Option<Time>, now: Time) -> Option<Time> {
        let last_tick = last_tick?;
        Some(self.next_period(entity, last_tick)).filter(|&next| (last_tick..next).contains(&now))
    }

    /// When the period after the one that holds `time` starts.
    fn next_period(self, entity: Entity, time: Time) -> Time {
        /// 2⁶⁴ over the golden ratio, whose multiples fill a range most evenly.
        const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
        let period = Time::from(self.0).as_nanos();
        let offset = (u128::from(u64::from(entity.index_u32()).wrapping_mul(SPREAD)) * u128::from(period)) >> u64::BITS;
        let into_period = time.as_nanos().saturating_add(offset as u64).checked_rem(period).unwrap_or(0);
        time + Duration::from_nanos(period - into_period)
    }
}
