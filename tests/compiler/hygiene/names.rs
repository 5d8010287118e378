//! Trees and leaves beside constants and unit structs with ordinary lower-case names.
//!
//! A pattern cannot bind such a name, whatever its hygiene, so each variable in generated code needs another.
#![allow(non_upper_case_globals, non_camel_case_types, dead_code, reason = "it is what is tested")]

/// Gives `$define` the names that generated code uses, with their underscores or without.
macro_rules! ordinary_names {
    ($define:ident) => {
        $define! {
            all alloc allow always answer any argument arguments arm arms attributes before blank block
            by_score by_weight call can_err cfg cfg_attr check child children column context contexts core
            count cx data deadline debug_assertions default deprecated derive describe deserialize
            deserializer disarm doc docs draw e ended error event f failure field file fmt formatter frame
            future generator_bytes generics give halt has_exit_hook has_halt_hook hasher hidden holds hook
            host index inherit_seed inline inner_phase input inspect inspector is_random is_running
            is_stopping is_watching items keeps kept key keyword kind leaves line lingers locals location
            map memory mentions metadata methods move_to must_use name never new next next_wake
            no_state node nodes non_camel_case_types not note_signals now of of_borrowed on_error other out
            outcome outer own pace parameters part parts phase plan prepare private_interfaces process_with
            protection protects read regions remembered reply repr request reset restore result resume_at
            returned returns root rt run running s save schedule seed seq serde serialize serializer serve
            sift signals slots source state status step stops swap_params t take_value task test threshold
            tick tick_all tick_with to tree ty value visitor wait_all wake waker why with_seed x
        }
    };
}

macro_rules! constants {
    ($($name:ident)*) => { $(const $name: u8 = 1;)* };
}

macro_rules! unit_structs {
    ($($name:ident)*) => { $(struct $name;)* };
}

macro_rules! everything {
    () => {
        use ::serde::{Deserialize, Serialize};
        use std::task::{Poll, Waker};
        use trees::prelude::*;

        #[derive(Default)]
        pub struct Farm {
            hay: Key<u8>,
            mule: Key<Option<u8>>,
            scripts: Scripts<Self>,
            blackboard: Blackboard<u32>,
        }

        impl Scripted for Farm {
            type Entity = u32;

            fn scripts(&mut self) -> &mut Scripts<Self> {
                &mut self.scripts
            }

            fn blackboard(&mut self) -> &mut Blackboard<u32> {
                &mut self.blackboard
            }
        }

        #[condition(observe = [hay])]
        pub fn stocked(farm: &Farm, bales: u8) -> bool {
            *farm.hay >= bales
        }

        fn unyoke(_: &mut Farm, _: &mut u8) {}

        #[action(on_halt = unyoke, on_exit = unyoke)]
        pub fn plough(
            _: &mut Farm,
            #[state] _: &mut u8,
            #[memory] _: &mut u8,
            #[now] _: Time,
            #[event] _: Option<&u8>,
            #[waker] _: &Waker,
        ) -> Poll<u8> {
            Poll::Ready(1)
        }

        #[action(context = Farm, on_halt = |_| async {})]
        async fn reap(bales: u8) -> Option<Result<(u8, Status), String>> {
            Some(Ok((bales, Status::Success)))
        }

        #[action]
        fn sell<T>(_: &Farm, crop: T) -> T {
            crop
        }

        #[control(children = 1..)]
        fn foreman<C>(farm: &mut C, hands: &mut impl Children<C>) -> Status {
            hands.tick(0, farm)
        }

        bt! {
            #[derive(Clone, Serialize, Deserialize)]
            #[event(u8)]
            pub tree Acre(farm: Farm, bales: u8) -> u8 { cooldown(1s) { timeout(1s) { plough } } }

            #[derive(Serialize, Deserialize)]
            #[event(u8)]
            #[on_error(|_, _| {})]
            pub tree Year(farm: Farm, bales: u8) -> u8 {
                let (wheat, oats) = join { Acre(bales); plough };
                selector(reactive) {
                    guard(stocked(9) && bb_key_exists(farm.mule), observer_abort = both, retrigger) { running }
                    guard(farm.hay.pow(2) > wheat, observer_abort = lower_priority, polling_rate = 1s, retry_after = 1s) { running }
                    guard(let Some(beast): Option<u8> = *farm.mule && beast > 1) { sell(beast) }
                    guard(bb_key_equals(farm.hay, 0), on_child_complete = |_, _| {}) { reap(oats) }
                }
                sequence(resume) { sequence(reactive) { stocked(0); wait(0s) } sequence(uninterruptible) { plough } }
                try { plough } undo { plough } finally { plough }
                utility_selector(reactive) { #[score = wheat] foreman { plough } }
                random_selector { #[weight = oats] parallel_race { success; forever(every = 1s) { s:forage } } }
                switch(Some(wheat): Option<u8>) { Some(sheaf) => condition(sheaf == 1), None => failure }
                for_each(sheaf: u8 in [1]) { retry(2, pause = 1s..2s, when = Failure::is_timeout) { action(u8::try_from(u16::from(sheaf))) } }
                decision(oats > 0) { finally(|_| {}) { repeat_n(oats) { wait_until(true) } } }
                yield wheat + oats
            }

            #[derive(Debug)]
            tree Fallow(farm: Farm) { sell(1); dyn(Box::new(Barn::new())) }

            #[derive(Clone, Debug)]
            tree Barn<C>(farm: C) { wait(1s) }
        }

        #[test]
        fn the_tree_runs() {
            let mut year = Traced::new(Year::new(2), Recorder::new(9));
            assert!(matches!(year.tick(&mut Farm::default(), Time::ZERO), Outcome::Success(2)));
            assert!(matches!(get_node_metadata!(plough).name, "plough"));
        }
    };
}

mod beside_constants {
    ordinary_names!(constants);
    everything!();
}

mod beside_unit_structs {
    ordinary_names!(unit_structs);
    everything!();
}
