//! A door that opens for a known badge, and stays open while the fire alarm is on.
//!
//! It needs neither `std` nor a heap. `cargo test -p door` runs it on embassy's executor for the host.
#![no_std]

mod clock;
mod level;

pub use clock::EmbassyClock;
pub use level::Level;

use bt_runtime::prelude::*;
use core::task::{Context, Poll, Waker};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;

/// What the door shares with interrupts and other tasks.
pub struct Wiring {
    pub badges: Channel<CriticalSectionRawMutex, u32, 4>,
    pub fire: Level,
}

pub struct Door {
    pub wiring: &'static Wiring,
    pub known: &'static [u32],
    pub open_for: Duration,
    /// Drives the lock.
    pub set_open: fn(bool),
}

// ANCHOR: tree
#[action]
fn next_badge(door: &Door, #[waker] waker: &Waker) -> Poll<u32> {
    door.wiring.badges.poll_receive(&mut Context::from_waker(waker))
}

#[condition(observe = [wiring.fire])]
fn on_fire(door: &Door) -> bool {
    door.wiring.fire.is_high()
}

bt! {
    pub tree Controller(door: Door) {
        forever {
            selector {
                guard(on_fire, observer_abort = both) { Open(Duration::MAX) }
                sequence {
                    let badge = next_badge;
                    condition(door.known.contains(&badge));
                    Open(door.open_for)
                }
            }
        }
    }

    tree Open(door: Door, time: Duration) {
        action((door.set_open)(true));
        finally(|door| (door.set_open)(false)) { wait(time) }
    }
}
// ANCHOR_END: tree
