//! `cargo bench -p async-benchmark` prints what the example workflow costs as a tree and in plain async Rust.

mod contenders;
mod services;
mod throughput;
mod waiting;
mod waking;
mod workloads;

use contenders::{Contender, Plain, WithTree};
use services::InMemory;
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use workflow::Shop;
use workloads::{PATIENCE, Workload};

const ROUNDS: usize = 11;

fn main() {
    println!("| CPU time per quote, median of {ROUNDS} rounds | plain async | tree | ratio |\n|---|---|---|---|");
    Workload::ALL.into_iter().for_each(compare);

    println!("\n| allocations per quote | futures started | errors | plain async | tree |\n|---|---|---|---|---|");
    for (item, story) in [(0, "no fault"), (1, "two retries"), (2, "a fallback"), (4, "a timeout")] {
        let ((plain, ..), (tree, futures, errors)) = (allocations::<Plain>(item), allocations::<WithTree>(item));
        println!("| {story} | {futures} | {errors} | {plain} | {tree} |");
    }

    println!("\n| waiting for {:?} | ticks | CPU time |\n|---|---|---|", waiting::SPAN);
    for trees in [0, 10_000] {
        let (time, ticks) = waiting::measure(trees);
        println!("| {trees} trees | {ticks} | {time:.0?} |");
    }
    println!("| a tree that watches a `SharedKey` | {} | |", waking::idle_ticks(waiting::SPAN));

    println!("\n| time | plain async | tree | ratio |\n|---|---|---|---|");
    print_row("reacting to another task", waking::latencies(waking::Writer::Task));
    print_row("reacting to another thread", waking::latencies(waking::Writer::Thread));
    print_row("each message of a backlog", throughput::backlog());

    let (polls, time) = throughput::join();
    println!("\nA `join` of 1,000 futures that end one by one: {polls} polls, in {time:.1?}.");
}

fn print_row(description: &str, [plain, tree]: [Duration; 2]) {
    println!("| {description} | {plain:.2?} | {tree:.2?} | {:.2} |", tree.div_duration_f64(plain));
}

/// Has no I/O driver, whose system calls would hide what the tree adds.
fn runtime() -> Runtime {
    Builder::new_current_thread().enable_time().build().expect("a runtime can be made")
}

fn networked_runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().expect("a runtime can be made")
}

/// The two take turns, so that a change in the machine's speed falls on both.
fn compare(workload: Workload) {
    let rounds: [_; ROUNDS] = std::array::from_fn(|_| {
        let ((plain, expected), (tree, results)) = (workload.measure::<Plain>(), workload.measure::<WithTree>());
        assert!(results == expected, "the results differ: {}", workload.description());
        [plain, tree].map(|time| time / u32::try_from(results.len()).unwrap())
    });
    let medians = [0, 1].map(|contender| {
        let mut times = rounds.map(|round| round[contender]);
        *times.select_nth_unstable(ROUNDS / 2).1
    });
    print_row(workload.description(), medians);
}

/// The allocations, requests and errors of one quote.
fn allocations<C: Contender>(item: u32) -> (u64, u64, u32) {
    let runtime = runtime();
    let quote = || {
        let mut shop = Shop::new(InMemory::default(), PATIENCE);
        let counted = allocation_counter::measure(|| {
            runtime.block_on(C::quote(&mut shop, item));
        });
        (counted.count_total, shop.service.requests(), shop.errors)
    };
    // The first pays for what the runtime sets up lazily.
    quote();
    quote()
}
