//! Which built-in node an unknown name was likely meant as.

use super::KEY_TESTS;
use crate::diagnostics::nearest;
use crate::kinds::KEYWORDS;

/// What other libraries call them.
const SYNONYMS: [(&str, &str); 13] = [
    ("delay", "wait"),
    ("sleep", "wait"),
    ("invert", "inverter"),
    ("not", "inverter"),
    ("race", "parallel_race"),
    ("repeat", "repeat_n"),
    ("select", "selector"),
    ("seq", "sequence"),
    ("random", "random_selector"),
    ("utility", "utility_selector"),
    ("fail", "failure"),
    ("force_success", "always_success"),
    ("force_failure", "always_failure"),
];

pub fn meant_built_in(name: &str) -> Option<&'static str> {
    let synonym = SYNONYMS.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, ours)| *ours);
    synonym.or_else(|| nearest(name, KEYWORDS.iter().map(|keyword| keyword.name).chain(KEY_TESTS)))
}
