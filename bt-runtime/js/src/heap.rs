//! A file's memory limit, and the collection of its cyclic garbage.

use rquickjs::Runtime;
use std::time::Instant;

pub struct Heap {
    ceiling: usize,
    next_rescue: Instant,
}

impl Heap {
    /// QuickJS next collects when the heap is half as large again as what it last found alive, and not
    /// when an allocation fails. So the ceiling has to be above that point.
    pub fn new(runtime: &Runtime, limit: usize) -> Self {
        // To QuickJS, zero means no limit.
        let ceiling = limit.saturating_add(limit / 2).saturating_add(limit / 16).max(1);
        runtime.set_memory_limit(ceiling);
        Self { ceiling, next_rescue: Instant::now() }
    }

    /// After memory has run out, the next collection may be planned for a size that cannot be reached.
    pub fn rescue(&mut self, runtime: &Runtime) {
        let start = Instant::now();
        if start < self.next_rescue {
            return;
        }
        runtime.run_gc();
        let alive = usize::try_from(runtime.memory_usage().malloc_size).unwrap_or(self.ceiling);
        runtime.set_gc_threshold(alive + alive.min(self.ceiling.saturating_sub(alive)) / 2);
        // Memory may run out on every entity, and each must not pay for a collection.
        self.next_rescue = start + 5 * start.elapsed();
    }
}
