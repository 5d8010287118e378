use super::{FEATURES, defines, expand, flattened, in_tree, messages, tokens};
use crate::leaf::{self, Role};
use crate::parse::{MAX_DEPTH, MAX_NODES};
use proc_macro2::{TokenStream, TokenTree};

/// rustc runs a macro on a stack of this size.
const STACK: usize = 8 << 20;

fn on_the_compilers_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK).spawn(test).unwrap().join().unwrap();
}

fn nested(open: &str, depth: usize, innermost: &str, close: &str) -> String {
    open.repeat(depth) + innermost + &close.repeat(depth)
}

#[track_caller]
fn assert_refused(source: &str, cause: &str) {
    let output = expand(source);
    let errors = messages(output.clone());
    assert!(matches!(&errors[..], [only] if only.contains(cause)), "{errors:?}");
    assert!(defines(output, "T"));
}

#[test]
fn a_tree_may_reach_the_limits() {
    on_the_compilers_stack(|| {
        assert_eq!(messages(expand(&in_tree(&"a;".repeat(MAX_NODES)))), [""; 0]);
        for open in [
            "selector { a; ",
            "parallel { ",
            "guard(c, observer_abort = both) { a; ",
            "retry(2) { ",
            "try { a } undo { ",
        ] {
            assert_eq!(messages(expand(&in_tree(&nested(open, MAX_DEPTH - 1, "a", "}")))), [""; 0]);
        }
    });
}

fn depth(stream: TokenStream) -> usize {
    let inside = |token| if let TokenTree::Group(group) = token { depth(group.stream()) + 1 } else { 0 };
    stream.into_iter().map(inside).max().unwrap_or(0)
}

/// Its parser overflows its stack at 700 levels.
#[test]
fn no_length_of_tree_nests_deeper_than_rustc_can_parse() {
    on_the_compilers_stack(|| {
        for (node, labels) in [("a;", 2), ("guard(c, observer_abort = both) { a; wait(1s) }", 10)] {
            for length in (400..=900).step_by(125).map(|levels| levels / labels) {
                let depth = depth(expand(&in_tree(&format!("selector {{ {} }}", node.repeat(length)))));
                assert!(depth < 520, "{length} of `{node}` nest {depth} deep");
            }
        }
    });
}

#[test]
fn past_a_limit_there_is_one_error() {
    on_the_compilers_stack(|| {
        assert_refused(&in_tree(&"a;".repeat(MAX_NODES + 1)), "at most 10000 nodes");
        assert_refused(&in_tree(&nested("inverter { ", MAX_DEPTH, "a", "}")), "at most 200 deep");
        assert_refused(&in_tree(&nested("inverter { ", 3_000, "a", "}")), "at most 200 deep");
        assert_refused(&in_tree(&nested("try { a } finally { ", 3_000, "a", "}")), "at most 200 deep");
        assert_refused(&in_tree(&nested("decision(c) { a } else ", 3_000, "{ a }", "")), "at most 200 deep");
        assert_refused(&in_tree(&format!("guard({}) {{ a }}", nested("(", 3_000, "c", ")"))), "at most 200 deep");
    });
}

#[test]
fn endless_types_and_patterns_do_not_overflow_the_stack() {
    on_the_compilers_stack(|| {
        for ty in [
            nested("&", 20_000, "u8", ""),
            nested("Box<", 5_000, "u8", ">"),
            nested("fn() -> ", 5_000, "u8", ""),
            nested("A<fn() -> u8, ", 5_000, "u8", ">"),
        ] {
            assert_refused(&format!("tree T(cx: Cx) -> {ty} {{ a }}"), "too long");
            assert_refused(&in_tree(&format!("let x: {ty} = a")), "too long");
            assert_ne!(messages(expand(&format!("tree T<C: Into<{ty}>>(cx: C) {{ a }}"))), [""; 0]);
        }
        assert_refused(&in_tree(&format!("let {} = a", nested("&", 20_000, "x", ""))), "expected a pattern");
        assert_refused(&format!("#[doc = {}] {}", nested("-", 20_000, "1", ""), in_tree("a")), "too long");
        let function = format!("fn f(cx: &mut Cx) {{ {} }}", nested("(", 1_000, "", ")"));
        assert_eq!(messages(leaf::expand(Role::Action, tokens(""), tokens(&function), FEATURES)), [""; 0]);
    });
}

#[test]
fn a_long_condition_is_fine() {
    on_the_compilers_stack(|| {
        let source = in_tree(&format!("guard({} c, observer_abort = both) {{ a }}", "!!c && ".repeat(5_000)));
        assert_eq!(messages(expand(&source)), [""; 0]);
    });
}

#[test]
fn output_grows_in_step_with_the_tree() {
    let guarded = "guard(bb_key_exists(cx.k), observer_abort = both) { ";
    on_the_compilers_stack(move || {
        let shapes: [&dyn Fn(usize) -> String; 7] = [
            &|size| "a(1); wait(1s); Sub;".repeat(size),
            &|size| "let x = a(x);".repeat(size),
            &|size| format!("selector {{ {} }}", format!("{guarded} a }}").repeat(size)),
            &|size| nested(&format!("selector {{ {guarded}"), size, "a", "} b }"),
            &|size| nested("finally(f) { timeout(1s) { a; ", size, "a", "} }"),
            &|size| nested("parallel { a; custom { ", size, "a", "} }"),
            &|size| nested(&format!("retry(2) {{ {guarded}"), size, "Sub", "} }"),
        ];
        for shape in shapes {
            let [small, medium, large] = [20, 40, 80].map(|size| flattened(expand(&in_tree(&shape(size)))).len());
            // The second step adds twice as many nodes. Quadratic growth would add four times the code.
            assert!((large - medium) * 10 <= (medium - small) * 23, "{}: {small}, {medium}, {large}", shape(1));
        }
    });
}
