use super::wheel::{Alarm, Wheel};
use crate::Crowd;
use alloc::vec::Vec;
use bt_runtime::prelude::*;

#[test]
fn the_wheel_gives_up_each_alarm_in_the_first_advance_that_reaches_it() {
    // Spans of every order of magnitude, the same in each run.
    let mut state = 1_u64;
    let mut span = |bits: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        Duration::from_nanos(state >> (63 - (state >> 20) % bits))
    };
    for bits in [4, 12, 30, 45, 62] {
        let (mut wheel, mut waiting, mut now) = (Wheel::new(), Vec::new(), Time::ZERO);
        for round in 0..300 {
            for agent in round * 40..(round + 1) * 40 {
                let deadline = now + span(bits + 2);
                if deadline > now {
                    wheel.add(Alarm { deadline, agent });
                    waiting.push((agent, deadline));
                }
            }
            now += span(bits);
            let mut rung = Vec::new();
            wheel.advance(now, |alarms| rung.extend(alarms.iter().map(|alarm| (alarm.agent, alarm.deadline))));
            rung.sort_unstable();
            assert_eq!(rung, waiting.extract_if(.., |(_, deadline)| *deadline <= now).collect::<Vec<_>>());
            assert_eq!(wheel.len(), waiting.len());
        }
    }
}

#[test]
fn alarms_that_are_left_behind_do_not_pile_up() {
    bt! { tree Nap(cx: ()) { wait(1h) } }

    let mut crowd = Crowd::new();
    let [restless, calm] = [(); 2].map(|()| crowd.insert(Nap::new(), ()));
    for second in 0..100 {
        let (nap, cx) = crowd.agent_mut(restless).unwrap();
        nap.halt(cx);
        crowd.tick(Time::from_secs(second), |_, _| ());
        assert!(crowd.wheel.len() <= 5);
    }
    let mut ended = Vec::new();
    [3600, 3698, 3699]
        .into_iter()
        .for_each(|second| crowd.tick(Time::from_secs(second), |id, _| ended.push((second, id))));
    assert_eq!(ended, [(3600, calm), (3699, restless)]);
}
