//! Trees and leaves whose parts are `macro_rules!` fragments.

use crate::Log;
use trees::prelude::*;

macro_rules! leaf {
    ($visibility:vis $name:ident, $context:ty) => {
        /// Logs its own name.
        #[action]
        $visibility fn $name(log: &mut $context) {
            log.push(stringify!($name));
        }
    };
}

leaf!(pub greet, Log);
leaf!(leave, Log);

#[condition]
fn is_short(log: &Log, below: usize) -> bool {
    log.len() < below
}

macro_rules! errand {
    (
        $(#[$attribute:meta])* $visibility:vis $name:ident($cx:ident: $context:ty, $parameter:ident: $ty:ty),
        $test:expr, $check:path, $leaf:path, $pause:expr, $times:literal, $pattern:pat, $block:block, $($node:tt)*
    ) => {
        bt! {
            $(#[$attribute])*
            $visibility tree $name($cx: $context, $parameter: $ty) {
                guard($test && $check(9), observer_abort = self) { $leaf }
                wait($pause);
                repeat_n($times) { $crate::from_macros::greet }
                switch($parameter) { $pattern => $leaf(), _ => failure }
                // This binding is the macro's own, and does not hide the caller's of the same name.
                let limit: usize = value(0);
                condition(limit == 0 && $parameter > 0);
                action($block);
                $($node)*
            }
        }
    };
}

errand! {
    /// Made of fragments.
    #[derive(Debug)]
    pub Errand(log: Log, limit: usize),
    log.len() < limit || is_short(0), is_short, self::leave, Duration::ZERO, 1, 1..=5, { log.push("block"); },
    selector { guard(limit > 5) { leave } greet }
}

mod unexported {
    use crate::Log;
    use trees::prelude::*;

    macro_rules! rest {
        () => {
            #[action]
            pub(super) fn doze(_: &Log) {}

            bt! { pub(super) tree Rest(log: Log) { doze } }
        };
    }

    rest!();
}

/// Leaves the other methods of a tree unused, which is no cause for a warning.
#[must_use]
pub fn rests() -> bool {
    unexported::Rest::new().tick(&mut Log::new(), Time::ZERO).is_success()
}

#[test]
fn fragments_act_as_if_written_out() {
    assert_eq!(crate::logged(Errand::new(3)), ["leave", "greet", "leave", "block", "greet"]);
}
