//! Moving an agent to an edited tree. What goes on and what restarts is decided as it is for a save.

mod moving;

use crate::intern::lock;
use crate::machine::Code;
use crate::types::Context;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// The newest version of one tree. Its file and each of its agents hold it.
pub struct Latest<C: Context> {
    version: AtomicU64,
    code: Mutex<Arc<Code<C>>>,
}

impl<C: Context> Latest<C> {
    pub fn new(code: Arc<Code<C>>) -> Self {
        Self { version: AtomicU64::new(0), code: Mutex::new(code) }
    }

    #[inline]
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Relaxed)
    }

    pub fn get(&self) -> (Arc<Code<C>>, u64) {
        let code = lock(&self.code);
        (Arc::clone(&code), self.version())
    }

    pub fn set(&self, new: Arc<Code<C>>) {
        let mut code = lock(&self.code);
        *code = new;
        self.version.fetch_add(1, Ordering::Relaxed);
    }
}
