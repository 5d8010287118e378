//! The controller of an espresso machine. It knows no hardware, so it is tested on the host.
//! `firmware` links it for Cortex-M.
#![no_std]

#[cfg(test)]
mod tests;

use bt_runtime::prelude::*;

const BREW_CELSIUS: i16 = 93;
const LIMIT_CELSIUS: i16 = 120;

// ANCHOR: tree
bt! {
    pub tree Espresso(machine: Machine) {
        selector {
            guard(bb_key_greater(machine.celsius, LIMIT_CELSIUS), observer_abort = lower_priority) {
                parallel_race { wait_until(*machine.celsius < BREW_CELSIUS); Blink(100ms) }
            }
            guard(!machine.has_water, observer_abort = both) { Blink(500ms) }
            parallel {
                hold_temperature(BREW_CELSIUS);
                forever {
                    wait_until(machine.button && *machine.celsius >= BREW_CELSIUS - 2);
                    timeout(40s) { pump(36) }
                }
            }
        }
    }

    tree Blink(machine: Machine, period: Duration) {
        finally(|machine| machine.outputs.lamp = false) {
            forever(every = period) { action(machine.outputs.lamp ^= true) }
        }
    }
}
// ANCHOR_END: tree

/// The readings that the tree decides on, and the outputs that it sets.
#[derive(Default)]
pub struct Machine {
    pub celsius: Key<i16>,
    pub has_water: bool,
    pub button: bool,
    /// The flow meter's running total, which wraps.
    pub millilitres: u16,
    pub outputs: Outputs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outputs {
    pub heater: bool,
    pub pump: bool,
    pub lamp: bool,
}

#[action(on_halt = |machine| machine.outputs.heater = false)]
fn hold_temperature(machine: &mut Machine, celsius: i16) -> Status {
    machine.outputs.heater = *machine.celsius < celsius;
    Status::Running
}

// ANCHOR: pump
#[action(on_exit = |machine, _| machine.outputs.pump = false)]
fn pump(machine: &mut Machine, millilitres: u16, #[state] start: &mut Option<u16>) -> Status {
    let poured = machine.millilitres.wrapping_sub(*start.get_or_insert(machine.millilitres));
    machine.outputs.pump = true;
    if poured < millilitres { Status::Running } else { Status::Success }
}
// ANCHOR_END: pump
