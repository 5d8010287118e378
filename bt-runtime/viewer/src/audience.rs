//! The pages that are watching, so that a program can wait for the first and see the last off.

use super::lock;
use std::collections::HashMap;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

/// The server sets the pace, since a browser slows the timers of a tab that is hidden.
const PACE: Duration = Duration::from_millis(100);
/// A page that has not asked again after this long has been closed.
const SILENCE: Duration = Duration::from_secs(3);
const LONGEST_FAREWELL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Audience {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    has_been_seen: bool,
    has_ended: bool,
    /// Until when each page is worth waiting for.
    pages: HashMap<u64, Instant>,
}

impl Audience {
    /// Holds a page's request until its next update is due. Says whether that is the last.
    pub fn admit(&self, page: Option<u64>) -> bool {
        let (mut state, now) = (lock(&self.state), Instant::now());
        state.has_been_seen = true;
        state.pages.retain(|_, until| *until > now);
        let is_back = page.is_some_and(|page| state.pages.insert(page, now + LONGEST_FAREWELL).is_some());
        self.changed.notify_all();
        let pause = if is_back { PACE } else { Duration::ZERO };
        self.changed.wait_timeout_while(state, pause, |state| !state.has_ended).is_ok_and(|(state, _)| state.has_ended)
    }

    /// Notes that a page has had its answer.
    pub fn served(&self, page: u64, will_be_back: bool) {
        let until = Instant::now() + if will_be_back { SILENCE } else { Duration::ZERO };
        lock(&self.state).pages.insert(page, until);
        self.changed.notify_all();
    }

    pub fn wait_for_first(&self, patience: Duration) -> bool {
        let waited = self.changed.wait_timeout_while(lock(&self.state), patience, |state| !state.has_been_seen);
        waited.is_ok_and(|(state, _)| state.has_been_seen)
    }

    /// Returns when each open page has had the last update. With none open, that is at once.
    pub fn end(&self) {
        let (mut state, limit) = (lock(&self.state), Instant::now() + LONGEST_FAREWELL);
        state.has_ended = true;
        self.changed.notify_all();
        while let Some(left) =
            state.pages.values().max().and_then(|until| limit.min(*until).checked_duration_since(Instant::now()))
        {
            let Ok((woken, _)) = self.changed.wait_timeout(state, left) else { return };
            state = woken;
        }
    }
}
