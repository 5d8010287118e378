//! A failure inside a value that nothing takes.

use bt_runtime::prelude::*;
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::task::Poll;
use test_world::*;

const JAMMED: Result<(), &str> = Err("jammed");

/// Asserts how a leaf with this return type ends for each value.
macro_rules! reads {
    ($ty:ty: $($value:expr => $letter:literal),+) => {{
        #[action]
        fn give(_: &World, value: $ty) -> $ty {
            value
        }
        $(assert_eq!(World::default().tick(&mut tree!(w { give($value) }), 0), $letter, stringify!($value));)+
    }};
}

#[test]
fn a_result_in_an_option_is_read() {
    reads!(Option<Result<(), &'static str>>: Some(Ok(())) => "S", Some(JAMMED) => "E", None => "F");
    reads!(Option<Status>: Some(Status::Success) => "S", Some(Status::Failure) => "F", Some(Status::Running) => "R");
    reads!(Option<Outcome>: Some(Outcome::Failure(Failure::timeout())) => "T");
    reads!(Poll<Option<Result<(), &'static str>>>: Poll::Pending => "R", Poll::Ready(Some(JAMMED)) => "E");
    reads!(Option<Result<Result<(), &'static str>, u8>>: Some(Ok(JAMMED)) => "E", Some(Err(1)) => "E", Some(Ok(Ok(()))) => "S");
    reads!(Outcome<std::fmt::Result>: Outcome::Success(Err(std::fmt::Error)) => "E");
}

#[test]
fn a_break_is_a_failure() {
    reads!(ControlFlow<u8>: ControlFlow::Break(1) => "F", ControlFlow::Continue(()) => "S");
    reads!(Result<ControlFlow<(), Status>, u8>: Ok(ControlFlow::Continue(Status::Failure)) => "F");
}

#[test]
fn of_several_results_the_worst_counts() {
    use Status::{Failure, Running, Success};
    reads!(Box<Result<(), &'static str>>: Box::new(JAMMED) => "E", Box::new(Ok(())) => "S");
    reads!((u8, Status, Result<(), &'static str>): (1, Failure, JAMMED) => "E", (1, Failure, Ok(())) => "F", (1, Success, Ok(())) => "S");
    reads!([Status; 2]: [Running, Failure] => "F", [Failure, Running] => "F", [Success, Running] => "R", [Success, Success] => "S");
    reads!(Vec<Result<(), &'static str>>: vec![Ok(()), JAMMED] => "E", vec![] => "S");
    reads!(VecDeque<Option<Status>>: [None, Some(Failure)].into() => "F", [None].into() => "S");
    reads!(Box<[Status]>: [Failure].into() => "F");
}

#[test]
fn a_bool_or_a_none_inside_another_value_is_data_and_so_is_a_status_of_the_users() {
    mod http {
        pub struct Status;
    }
    reads!(Option<bool>: Some(false) => "S");
    reads!((bool, Option<u8>): (false, None) => "S");
    reads!(Option<http::Status>: Some(http::Status) => "S");
}

#[action]
async fn next(text: &'static str) -> Option<Result<u8, std::num::ParseIntError>> {
    Some(text.parse())
}

#[test]
fn the_error_is_kept_whole_and_outlasts_a_later_plain_failure() {
    let outcome = tree!(w { selector { next("x"); running_out } }).tick(&mut World::default(), Time::ZERO);
    let Outcome::Failure(failure) = outcome else { panic!("{outcome:?}") };
    let error = failure.error().unwrap();
    assert_eq!(error.node(), "next");
    assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
}

#[action]
fn running_out(_: &World) -> bool {
    false
}

#[test]
fn a_value_that_is_taken_stays_as_it_is() {
    let mut tree = tree!(w { let item = next("x"); say(item.is_err()) });
    assert_eq!(World::default().tick(&mut tree, 0), "true S");
}

#[test]
fn a_leaf_can_call_its_value_data() {
    #[action(value)]
    fn history(_: &World) -> Vec<Result<(), &'static str>> {
        vec![JAMMED]
    }
    assert_eq!(World::default().tick(&mut tree!(w { history }), 0), "S");
}

#[test]
fn a_result_that_borrows_is_read() {
    #[action]
    fn last(w: &World) -> Option<Result<&str, &str>> {
        Some(w.log.last().map(String::as_str).ok_or("empty"))
    }
    assert_eq!(World::default().tick(&mut tree!(w { last }), 0), "E");
    assert_eq!(World::default().tick(&mut tree!(w { say("a"); last }), 0), "a S");
}

#[test]
fn a_leaf_that_runs_by_an_inner_status_is_called_again() {
    #[action]
    fn twice(#[state] calls: &mut u8) -> Option<Status> {
        *calls += 1;
        Some(if *calls < 2 { Status::Running } else { Status::Success })
    }
    #[action]
    async fn once_there(plain: i32) -> Option<Status> {
        Some(if plain < 1 { Status::Running } else { Status::Success })
    }
    assert_eq!(World::default().ticks(&mut tree!(w { twice }), 2), "R | S");

    let (mut world, mut tree) = (World::default(), tree!(w { once_there(w.plain) }));
    assert_eq!(world.tick(&mut tree, 0), "R");
    assert_eq!(tree.next_wake(&world), Wake::NextTick);
    world.plain = 1;
    assert_eq!(world.tick(&mut tree, 1), "S");
}

#[test]
fn a_generic_tree_reads_a_result_whose_error_alone_is_generic() {
    trait Device {
        type Error: std::fmt::Debug + Send + Sync + 'static;

        fn go(&mut self) -> Result<u8, Self::Error>;
    }
    impl Device for () {
        type Error = u8;

        fn go(&mut self) -> Result<u8, u8> {
            Err(1)
        }
    }
    bt! { tree Drive<D: Device>(device: D) { action(device.go()) } }
    assert_eq!(Drive::new().tick(&mut (), Time::ZERO).status(), Status::Failure);
}
