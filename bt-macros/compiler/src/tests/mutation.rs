//! Valid input with tokens removed, repeated, swapped and replaced, through every stage.
//!
//! `MUTANTS=100000 cargo test -p bt-macros mutation` tries more.

use super::{FEATURES, defines, expand, flattened, messages, tokens};
use crate::compile::{self, Features};
use crate::leaf::{self, Role};
use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::panic::{AssertUnwindSafe, catch_unwind};

const HEADER: &str = "#[derive(Clone, Serialize, Deserialize)] #[event(E)] #[on_error(f)] #[panics(propagate)]
    pub tree T<'a, C: Pawn>(cx: Cx<'a, '_, C>, n: u8) -> (u8, [u8; 1]) where C: Send";

const BODIES: [&str; 6] = [
    "{ selector {
        guard(hurt(20) && !bb_key_exists(cx.k), invert, observer_abort = both, observe = [cx.a], retrigger) { a; wait(1.5s) }
        guard(cx.a < 3, observer_abort = lower_priority, polling_rate = 1s, retry_after = d, on_child_complete = |c, s| f(c)) { Sub(n) }
        cooldown(2min, after = any, observer_abort = lower_priority) { timeout(d) { finally(f) { running } } }
    } yield (1, [2]) }",
    "{ let (a, b): (u8, u8) = join { f(1); m::g::<u8>() }; let [c] = selector { f(a); retry(3, pause = 1s, backoff = 2, when = w) { f(b) } };
       f(c); random_selector { #[weight = 2] f(1); #[name = \"x\"] f(2) } }",
    "{ switch(cx.m: Option<u8>) { Some(x) if x > 1 => f(x), None => { a; b } _ => failure }
       decision(c) { a } else decision(!c) { b } else { value(1) } }",
    "{ parallel(success_threshold = 1, wait_all) { a; parallel_race { forever { b } wait_until(c || d) } }
       sequence(success_threshold = N) { inverter { a } always_success { b } } }",
    "{ for_each(x: u8 in cx.xs.clone(), local) { recovery(x) { a; s:roam(speed = \"slow\") { b } } }
       do_while(c) { repeat_n(n) { action(cx.a += 1;) } } utility_selector { #[score = n] a } }",
    "{ #[allow(unreachable_code)] a; b } tree Other(cx: Cx) { dyn(cx.plan.take(), send); T(1) }",
];

const LEAVES: [(Role, &str, &str); 4] = [
    (
        Role::Action,
        "on_halt = f, value",
        "pub fn a<C: P>(cx: &mut C, x: u8, #[state] s: &mut S, #[event] e: Option<&E>) -> Result<Option<C::T>, E> {}",
    ),
    (
        Role::Action,
        "local, on_halt = f, context = Cx",
        "async fn a<T>(x: T, y: impl Into<u8>, #[now] now: Time) -> Poll<u8> {}",
    ),
    (Role::Condition, "observe = [hp, cx.squad.alarm]", "fn c(cx: &Cx<'_>, (a, b): (u8, u8)) -> Result<bool, &str> {}"),
    (
        Role::Control,
        "children = 1..=3",
        "fn r<C>(cx: &mut C, k: &mut impl Children<C>, #[memory] m: &mut M) -> Status {}",
    ),
];

fn mutants() -> u64 {
    std::env::var("MUTANTS").map_or(500, |count| count.parse().unwrap())
}

struct Mutator {
    random: Rng,
    spare: Vec<TokenTree>,
}

impl Mutator {
    fn new() -> Self {
        let odd = "r#type self crate _ dyn tree yield let else 0 0.0 99999999999999999999999999999999999999999 1e999s 'a' \"\" $ @ é";
        let mut spare = flattened(tokens(&[HEADER, &BODIES.concat(), LEAVES[0].2, odd].join(" ")));
        spare.extend(tokens("() [] {}"));
        Self { random: Rng::with_seed(0), spare }
    }

    fn mutate(&mut self, source: &str) -> TokenStream {
        (0..self.random.u8(1..=3)).fold(tokens(source), |stream, _| self.mutate_once(stream))
    }

    fn mutate_once(&mut self, stream: TokenStream) -> TokenStream {
        let mut tokens: Vec<_> = stream.into_iter().collect();
        let spare = self.spare[self.random.usize(..self.spare.len())].clone();
        if tokens.is_empty() {
            return spare.into();
        }
        let [at, other] = [(); 2].map(|()| self.random.usize(..tokens.len()));
        let groups = (0..tokens.len()).filter(|&index| matches!(tokens[index], TokenTree::Group(_)));
        let inner = self.random.choice(groups.collect::<Vec<_>>()).filter(|_| self.random.u8(..4) > 0);
        let delimiters = [Delimiter::Brace, Delimiter::Bracket, Delimiter::Parenthesis, Delimiter::None];
        match (inner.map(|index| &mut tokens[index]), self.random.u8(..7)) {
            (Some(TokenTree::Group(group)), _) => {
                *group = Group::new(group.delimiter(), self.mutate_once(group.stream()))
            }
            (_, 0) => drop(tokens.remove(at)),
            (_, 1) => tokens.insert(at, tokens[other].clone()),
            (_, 2) => tokens.swap(at, other),
            (_, 3) => tokens.truncate(at),
            (_, 4) => tokens.insert(at, spare),
            (_, 5) => tokens[at] = spare,
            _ => {
                let inside = tokens.drain(at.min(other)..at.max(other)).collect();
                tokens.insert(at.min(other), Group::new(delimiters[self.random.usize(..4)], inside).into());
            }
        }
        tokens.into_iter().collect()
    }
}

fn without_panic(seed: u64, input: &TokenStream, expand: impl FnOnce() -> TokenStream) -> TokenStream {
    catch_unwind(AssertUnwindSafe(expand)).unwrap_or_else(|_| panic!("seed {seed} panics on: {input}"))
}

#[test]
fn the_originals_are_valid_and_always_give_the_same_output() {
    for source in BODIES.map(|body| format!("{HEADER} {body}")) {
        let (_, errors) = super::front_end(&source, FEATURES);
        assert_eq!(errors, [""; 0]);
        assert_eq!(expand(&source).to_string(), expand(&source).to_string());
    }
    for (role, options, function) in LEAVES {
        assert_eq!(messages(leaf::expand(role, tokens(options), tokens(function), FEATURES)), [""; 0]);
    }
}

#[test]
fn no_tree_makes_the_compiler_panic() {
    let mut mutator = Mutator::new();
    for seed in 0..mutants() {
        mutator.random.seed(seed);
        let (body, keeps_header) = (BODIES[mutator.random.usize(..BODIES.len())], mutator.random.u8(..4) > 0);
        let input = if keeps_header {
            [tokens(HEADER), mutator.mutate(body)].into_iter().collect()
        } else {
            mutator.mutate(&format!("{HEADER} {body}"))
        };
        let features = Features { alloc: mutator.random.u8(..8) > 0, trace: mutator.random.bool(), load: true };
        let output = without_panic(seed, &input, || compile::trees(input.clone(), features));
        assert!(!keeps_header || defines(output, "T"), "seed {seed} loses the tree's type: {input}");
    }
}

#[test]
fn no_leaf_makes_the_compiler_panic() {
    let mut mutator = Mutator::new();
    for seed in 0..mutants() {
        mutator.random.seed(seed);
        let (role, options, function) = LEAVES[mutator.random.usize(..LEAVES.len())];
        let (options, function) = if mutator.random.bool() {
            (mutator.mutate(options), tokens(function))
        } else {
            (tokens(options), mutator.mutate(function))
        };
        let input = code!(#[leaf(#options)] #function);
        without_panic(seed, &input, || leaf::expand(role, options, function, FEATURES));
    }
}
