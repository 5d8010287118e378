//! Trees that between them have every kind of state.

use crate::world::{World, count, in_turn, say, shaky, slow, work};
use bt_runtime::prelude::*;

bt! {
    #[derive(Serialize, Deserialize)]
    pub tree Composites(w: World) {
        forever {
            selector {
                sequence(success_threshold = 2) { work(1); work(2); work(3) }
                parallel(success_threshold = 2, wait_all) { work(4); work(5); { work(6); wait(20ms) } }
                parallel_race { work(7); forever(pause = 15ms) { count } }
            }
            random_selector { #[weight = 3] work(8); work(9); { work(10); work(11) } }
            utility_selector { #[score = w.plain] work(12); #[score = 1.5] work(13); #[score = 0.5] work(14) }
            decision(*w.a) { work(15) } else { inverter { work(16) } }
            in_turn { work(17); finally(|w| w.note("finally")) { work(18) }; wait_until(*w.b) }
        }
    }

    #[derive(Serialize, Deserialize)]
    pub tree Loops(w: World) {
        parallel(success_threshold = 0) {
            repeat_n(3, pause = 15ms, backoff = 1.7, max_pause = 50ms) { work(1) }
            retry(w.plain + 1) { timeout(25ms) { work(2) } }
            retry_until_failed { work(3) }
            for_each(item: u32 in (0..w.plain + 2).map(|item| item * 10), pause = 5ms) { work(item) }
            repeat_n(4) { cooldown(Duration::from_millis(20 * u64::from(w.plain)), after = any) { work(4) } }
        }
    }

    /// Its outcome shows the failures and values that are kept from earlier ticks.
    #[derive(Serialize, Deserialize)]
    pub tree Kept(w: World) -> (u32, [u32; 1]) {
        join(wait_all) {
            do_while(*w.a, pause = 25ms) { timeout(15ms) { work(1) } }
            selector { repeat_while(*w.b) { Errand(2) }; guard(shaky) { work(3) } }
        }
    }

    #[derive(Serialize, Deserialize)]
    pub tree Values(w: World) {
        let first = work(1);
        let nothing = decision(*w.a) { say("then") };
        let (one, other) = sequence(success_threshold = 1) { work(2); wait(10ms) };
        let both = sequence(success_threshold = 0) { wait(10ms); decision(*w.b) { success }; work(3) };
        let pair = join { work(4); { work(5); count } };
        switch(*w.target: Option<u32>) {
            Some(0) => work(6),
            Some(target) => { work(target); say(target) },
            None => wait(10ms),
        }
        say((first, nothing, one, other, both, pair))
    }

    #[derive(Serialize, Deserialize)]
    pub tree Observers(w: World) {
        forever {
            let limit = count;
            selector {
                guard(bb_key_equals(w.a, true) && bb_key_exists(w.target), observer_abort = both) { work(1) }
                guard(w.plain == limit % 4, observer_abort = both, polling_rate = 25ms) { work(2) }
                Wary(limit % 3);
                guard(bb_key_equals(w.b, true), observer_abort = lower_priority, retry_after = 30ms) { work(3) }
                cooldown(70ms, observer_abort = lower_priority) { work(4) }
                guard(*w.a, evaluate_for_observer = *w.a || *w.b, observe = [w.a, w.b], observer_abort = self) { work(5) }
                repeat_n(4) { work(6) }
            }
        }
    }

    /// Enough signalled guards in a row for the selector to skip them together.
    #[derive(Serialize, Deserialize)]
    pub tree Quiet(w: World) {
        selector {
            guard(bb_key_equals(w.target, Some(0)), observer_abort = both) { work(1) }
            guard(bb_key_equals(w.target, Some(1)), observer_abort = both) { work(2) }
            guard(bb_key_equals(w.a, true), observer_abort = lower_priority) { guard(w.plain > 1) { work(3) } }
            guard(bb_key_equals(w.b, true), observer_abort = both) { work(4) }
            running
        }
    }

    #[derive(Serialize, Deserialize)]
    pub tree Retriggers(w: World) {
        selector {
            guard(bb_key_exists(w.target), observer_abort = both, retrigger) { repeat_n(2) { work(1) } }
            Alarmed;
            running
        }
    }

    #[derive(Serialize, Deserialize)]
    pub tree Reactive(w: World) {
        selector(reactive) {
            guard(let Some(target): Option<u32> = *w.target, observer_abort = self) { slow(target) }
            sequence(reactive) { condition(*w.a); let limit: u32 = value(w.plain); work(limit) }
            utility_selector(reactive, polling_rate = 15ms) { #[score = w.plain] slow(3); #[score = 1.5] guard(*w.b) { work(4) } }
            switch(w.plain: u32, reactive) { 0 => slow(5), other => decision(let 1: u32 = other) { work(6) } else { wait(10ms..40ms) } }
            repeat_n(3, every = 25ms) { for_each(step: u32 in 0..=2, pause = 5ms..20ms) { work(step) } }
        }
    }

    #[derive(Serialize, Deserialize)]
    pub tree Resuming(w: World) {
        selector {
            guard(*w.a, observer_abort = both) { work(1) }
            sequence(resume) {
                let first = count;
                timeout(90ms) { parallel { slow(2); { wait(30ms); Errand(first) }; sequence(uninterruptible) { work(3); wait(10ms) } } }
                for_each(step: u32 in 0..first % 3, pause = 10ms) { Chore(step) }
                say(first)
            }
        }
    }

    #[derive(Serialize, Deserialize)]
    tree Chore(w: World, id: u32) { guard(!*w.b, observer_abort = self) { sequence(resume) { work(id); wait(25ms); slow(id) } } }

    #[derive(Serialize, Deserialize)]
    pub tree CleanUp(w: World) -> u32 {
        parallel_race {
            guard(!*w.a, observer_abort = self) {
                let mut sum: u32 = value(0);
                try { slow(1); action(sum += 1;); sequence(uninterruptible) { work(2); work(3) } } undo { work(sum) } finally { wait(15ms) }
                yield sum
            }
            timeout(70ms) { try { slow(4) } finally { slow(5) } }
            { in_turn { slow(6); finally(|w| w.note("finally")) { slow(7) } }; yield 0 }
        }
    }

    #[derive(Serialize, Deserialize)]
    tree Alarmed(w: World) {
        guard(*w.a, observe = [w.a, w.alarm], observer_abort = lower_priority, retrigger) { work(2) }
    }

    #[derive(Serialize, Deserialize)]
    tree Errand(w: World, id: u32) -> u32 { guard(shaky) { work(id) } }

    #[derive(Serialize, Deserialize)]
    tree Wary(w: World, of: u32) {
        guard(*w.target == Some(of), observer_abort = lower_priority) { cooldown(20ms) { count; Errand(of + 20) } }
    }
}

/// Calls a generic function with each tree.
macro_rules! for_each_tree {
    ($test:ident) => {{
        use crate::trees::*;
        $test(|| Composites::new().with_seed(7));
        $test(Loops::new);
        $test(Kept::new);
        $test(Values::new);
        $test(Observers::new);
        $test(Quiet::new);
        $test(Retriggers::new);
        $test(|| Reactive::new().with_seed(7));
        $test(Resuming::new);
        $test(CleanUp::new);
    }};
}

pub(crate) use for_each_tree;
