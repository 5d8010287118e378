//! The lock that keeps an engine's scripts to one thread at a time.
//!
//! A thread holds it while the script's children run, so it may come to need the lock of another engine.

use super::lock;
use alloc::vec::Vec;
use core::cell::RefCell;
use std::sync::{Mutex, MutexGuard, TryLockError};

#[derive(Default)]
pub struct Turn(Mutex<()>);

/// Holds a turn, unless its thread did already.
pub struct Taken<'a>(Option<(&'a Turn, MutexGuard<'a, ()>)>);

/// Waiting would never end.
pub struct Deadlock;

struct Waiter {
    held: Vec<usize>,
    wanted: usize,
}

std::thread_local!(static HELD: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

/// The threads that wait for one turn while they hold another.
static WAITERS: Mutex<Vec<Waiter>> = Mutex::new(Vec::new());

impl Turn {
    pub fn take(&self) -> Result<Taken<'_>, Deadlock> {
        HELD.with_borrow_mut(|held| {
            if held.contains(&self.address()) {
                return Ok(Taken(None));
            }
            let guard = match self.0.try_lock() {
                Ok(guard) => guard,
                Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
                Err(TryLockError::WouldBlock) if held.is_empty() => lock(&self.0),
                Err(TryLockError::WouldBlock) => self.wait_holding(held)?,
            };
            held.push(self.address());
            Ok(Taken(Some((self, guard))))
        })
    }

    /// Every thread takes them in the same order, so none can deadlock with another.
    pub fn take_all<'a>(turns: impl Iterator<Item = &'a Self>) -> Result<Vec<Taken<'a>>, Deadlock> {
        let mut turns: Vec<_> = turns.collect();
        turns.sort_by_key(|turn| turn.address());
        turns.into_iter().map(Self::take).collect()
    }

    fn wait_holding(&self, held: &[usize]) -> Result<MutexGuard<'_, ()>, Deadlock> {
        let mut waiters = lock(&WAITERS);
        let wanted_by_holder = |turn: &usize| Some(waiters.iter().find(|waiter| waiter.held.contains(turn))?.wanted);
        if core::iter::successors(Some(self.address()), wanted_by_holder).any(|turn| held.contains(&turn)) {
            return Err(Deadlock);
        }
        waiters.push(Waiter { held: held.into(), wanted: self.address() });
        drop(waiters);
        let guard = lock(&self.0);
        lock(&WAITERS).retain(|waiter| waiter.held != held);
        Ok(guard)
    }

    fn address(&self) -> usize {
        core::ptr::from_ref(self).addr()
    }
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        if let Some((turn, _)) = &self.0 {
            HELD.with_borrow_mut(|held| held.retain(|&address| address != turn.address()));
        }
    }
}

impl core::fmt::Display for Deadlock {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("its engine is in use by a thread that waits for this one: load both scripts with one engine")
    }
}
