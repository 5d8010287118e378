//! The whole language, as a macro, so that other modules can expand it among their own names.

/// Defines `World`, leaves of each kind, and the tree `Everything`.
macro_rules! every_node {
    () => {
        /// The context.
        #[derive(Debug, Default)]
        pub struct World {
            /// A key.
            pub hp: Key<i32>,
            /// A key that may be empty.
            pub foe: Key<::std::option::Option<i32>>,
            /// How many steps were taken.
            pub steps: i32,
        }

        /// Observes.
        #[condition(observe = [hp])]
        #[must_use]
        pub fn hurt(world: &World, below: i32) -> ::std::primitive::bool {
            *world.hp < below
        }

        #[condition]
        fn heard(_: &World, #[now] now: Time, #[event] event: ::std::option::Option<&i32>) -> ::std::primitive::bool {
            event.is_some() && now > Time::ZERO
        }

        fn stop(world: &mut World, left: &mut i32) {
            world.steps += *left;
        }

        fn tidy(world: &mut World) {
            world.steps += 1;
        }

        /// Has every marked parameter.
        #[action(on_halt = stop, on_exit = stop)]
        pub fn step(
            world: &mut World,
            #[state] left: &mut i32,
            #[memory] last: &mut Time,
            #[now] now: Time,
            #[event] event: ::std::option::Option<&i32>,
        ) -> ::trees::Status {
            (*left, *last) = (event.copied().unwrap_or(0), now);
            world.steps += 1;
            ::trees::Status::Success
        }

        #[action]
        fn parse(_: &World, text: &str) -> ::std::result::Result<i32, ::std::num::ParseIntError> {
            text.parse()
        }

        #[action]
        async fn fetch<T: ::std::marker::Copy>(_item: T, id: i32) -> i32 {
            ::std::future::ready(id).await
        }

        #[control(children = 1..)]
        fn first<C>(cx: &mut C, children: &mut impl Children<C>, index: ::std::primitive::usize) -> ::trees::Status {
            children.tick(index, cx)
        }

        bt! {
            /// Has a parameter, a value and derives.
            #[derive(Clone, Debug)]
            pub tree Twice(world: World, number: i32, unused: i32) -> i32 { yield number * 2 }

            #[derive(Debug)]
            tree Idle<C>(cx: C) { random_selector { #[weight = 2] success; success } }

            /// Has every node.
            #[derive(Debug)]
            #[event(i32)]
            #[on_error(|world, _| world.steps = -1)]
            pub tree Everything(world: World, limit: i32) -> i32 {
                let (one, _two, three) = join { parse("1"); fetch((), 2); Twice(3, 0) };
                let [picked] = selector {
                    guard(hurt(limit) && bb_key_exists(world.foe), observer_abort = both, retrigger) { parse("0") }
                    guard(world.steps > 99, observer_abort = lower_priority, polling_rate = 1s, retry_after = 2s) { parse("0") }
                    guard(bb_key_equals(world.hp, 7) || bb_key_greater(world.hp, one), invert, observer_abort = self,
                          evaluate_for_observer = !hurt(0), on_child_complete = |world, _| tidy(world)) {
                        cooldown(1s, observer_abort = lower_priority) { timeout(Duration::from_secs(1)) { parse("4") } }
                    }
                };
                parallel(success_threshold = 1, wait_all) { step; inverter { step } }
                parallel_race { wait(0s); running; forever(pause = 1s, backoff = 2, max_pause = 1min) { step } }
                sequence(success_threshold = 1) { always_failure { step } always_success { failure } }
                decision(three > 9) { action(todo!()) } else decision(hurt(1)) { finally(tidy) { step } }
                switch(world.steps) { 0 => failure, other if other < 0 => failure, _ => success }
                switch((one, three): (i32, i32)) { (1, second) => condition(second == 6), (first, _) => success }
                utility_selector { #[score = world.steps] first(0) { Idle } }
                first(1) { failure; step; running }
                for_each(item: i32 in [1]) { action(world.steps += item) }
                repeat_n(one) { retry(2, when = Failure::is_timeout) { wait_until(true) } }
                do_while(false) { retry_until_success { retry_until_failed { failure } } }
                always_success { repeat_while(false) { repeat_until(true) { value(1) } } }
                selector(reactive) { guard(heard) { running } hurt(-1); wait(0s..0s) }
                sequence(reactive) { let steps: i32 = value(world.steps); action(world.steps = steps); step }
                sequence(resume) { for_each(index: i32 in 0..one, every = 1s) { Twice(index, 0); step } }
                utility_selector(reactive, margin = 0.5, polling_rate = 1s) { #[score = 1] step; #[score = one] step }
                switch(world.steps: i32, reactive) { 0 => running, other => condition(other.is_positive()) }
                guard(let steps @ 1..: i32 = world.steps.abs() && steps > 0, observer_abort = self) { step }
                decision(let ::std::option::Option::Some(foe): ::std::option::Option<i32> = *world.foe) { value(foe) }
                cooldown(1s..2s, after = failure) { condition(world.foe.is_none()) }
                dyn(::std::boxed::Box::new(Idle::new()));
                action(tidy(world););
                yield picked + three
            }
        }

        #[test]
        fn every_node_runs() {
            let outcome = Everything::new(0).tick(&mut World::default(), Time::ZERO);
            assert!(matches!(outcome, ::trees::Outcome::Success(10)), "{outcome:?}");
            assert_eq!(get_node_metadata!(hurt).name, "hurt");
        }
    };
}

pub(crate) use every_node;
use trees::prelude::*;

every_node!();
