//! Room on the stack for a script.
//!
//! QuickJS counts its limit from the place where Rust last called into it. That may be a host function
//! which the script called at its own limit, so a script needs twice the limit.

use super::JsLimits;

/// rquickjs takes a larger limit for none.
const MAX: usize = 16 << 20;
/// For the frames that QuickJS does not count.
const MARGIN: usize = 128 << 10;

pub fn limit(limits: &JsLimits) -> usize {
    // To QuickJS, zero means no limit.
    limits.stack.clamp(1, MAX)
}

/// Moves to a new stack if this one is too short.
pub fn with_room<R>(limits: &JsLimits, work: impl FnOnce() -> R) -> R {
    let needed = 2 * (limit(limits) + MARGIN);
    // With more than is needed, so that nested scripts do not each move again.
    stacker::maybe_grow(needed, needed + (2 << 20), work)
}

/// Whether QuickJS may count its limit from here.
pub fn has_room(limits: &JsLimits) -> bool {
    stacker::remaining_stack().is_none_or(|left| left >= limit(limits) + MARGIN)
}
