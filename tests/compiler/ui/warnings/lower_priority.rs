#![deny(deprecated)]

use bt_runtime::prelude::*;

bt! {
    tree Live(hunger: u32) {
        utility_selector {
            #[score = 2]
            // error
            guard(*hunger > 5, observer_abort = lower_priority) { success }
            #[score = 1]
            random_selector {
                // error
                guard(*hunger > 5, observer_abort = both) { success }
                #[allow(deprecated)]
                guard(*hunger > 5, observer_abort = both) { success }
                guard(*hunger > 5, observer_abort = self) { running }
            }
        }
    }
}

fn main() {}
