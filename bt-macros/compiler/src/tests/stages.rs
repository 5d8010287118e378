use super::{FEATURES, defines, expand, front_end, in_tree, lowered, messages, tokens};
use crate::ast::{Cond, Node};
use crate::compile::Features;
use crate::ir::RegionId;
use crate::kinds::{self, Kind};
use crate::layout::Layout;
use crate::leaf::{self, Role};
use crate::parse;
use crate::tokens::{self, Code};

fn shape(node: &Node) -> String {
    let children: Vec<_> = node.children.iter().map(shape).collect();
    if children.is_empty() {
        node.label.keyword.clone()
    } else {
        format!("{}[{}]", node.label.keyword, children.join(" "))
    }
}

fn valid(nodes: &str) -> crate::ast::Tree {
    let (mut trees, errors) = front_end(&in_tree(nodes), FEATURES);
    assert_eq!(errors, [""; 0]);
    trees.remove(0)
}

#[test]
fn several_nodes_where_one_belongs_form_a_sequence() {
    assert_eq!(shape(&valid("a").root), "T[a]");
    assert_eq!(
        shape(&valid("a(), inverter { b; c } selector { d; e; }").root),
        "T[sequence[a inverter[sequence[b c]] selector[d e]]]"
    );
}

#[test]
fn a_condition_is_split_by_precedence_and_only_at_its_top() {
    fn describe(cond: &Cond) -> String {
        let all = |parts: &[Cond]| parts.iter().map(describe).collect::<Vec<_>>().join(", ");
        match cond {
            Cond::Not(inner) => format!("not({})", describe(inner)),
            Cond::All(parts) => format!("all({})", all(parts)),
            Cond::Any(parts) => format!("any({})", all(parts)),
            Cond::Leaf(call) => call.keyword(),
            Cond::Key(key, _) => format!("key({})", key.text()),
            Cond::Let(_) => "let".to_owned(),
            Cond::Rust(code) => format!("`{}`", code.text()),
        }
    }
    let tree = valid("condition(!a || cx.x < 3 && (b(1) || bb_key_exists(cx.k)) && cx.v.any(|i| i || j))");
    let Kind::Test(cond) = &tree.root.children[0].kind else { panic!("not a condition") };
    assert_eq!(describe(cond), "any(not(a), all(`cx.x < 3`, any(b, key(cx.k)), `cx.v.any(|i| i || j)`))");
}

#[test]
fn a_list_is_not_split_inside_generics_or_closure_parameters() {
    let written: Vec<_> = tokens("a < b, c > d, f::<A, B>(), |x, y| x, z as Map<K, V>,").into_iter().collect();
    let items: Vec<_> = tokens::list(&written).into_iter().map(|item| Code::from(item).text()).collect();
    assert_eq!(items, ["a < b", "c > d", "f::<A, B>()", "|x, y| x", "z as Map<K, V>"]);
}

#[test]
fn a_duration_literal_is_read_in_nanoseconds() {
    let nanos = |text: &str| tokens::durations::duration_nanos(&text.parse().unwrap());
    assert_eq!(
        ["50us", "1.5s", "2min", "99999999999999999999h", "5", "5u8"].map(nanos),
        [Some(50_000), Some(1_500_000_000), Some(120_000_000_000), Some(u64::MAX), None, None]
    );
}

#[test]
fn parsing_goes_on_after_a_mistake() {
    let (trees, errors) = front_end(&in_tree("a b; gaurd(c, observer_abort = both) { d } wait(1); e"), FEATURES);
    assert_eq!(errors.len(), 3);
    assert_eq!(shape(&trees[0].root), "T[sequence[a b guard[d] wait e]]");
}

#[test]
fn without_a_heap_each_node_that_needs_one_says_so() {
    let features = Features { alloc: false, ..FEATURES };
    let (_, mut errors) = front_end(&in_tree("for_each(x: u8 in xs) { go(x) } dyn(cx.plan); s:roam"), features);
    errors.extend(messages(leaf::expand(Role::Action, tokens(""), tokens("async fn get() {}"), features)));
    assert_eq!(errors.len(), 4);
    assert!(errors.iter().all(|error| error.ends_with("turn on the feature `alloc` of `bt-runtime`")), "{errors:?}");
}

#[test]
fn each_child_of_a_parallel_starts_a_region() {
    let tree = valid("parallel { a; { b; c } } d");
    let layout = Layout::new(&tree);
    assert_eq!(layout.ids().map(|id| layout[id].region.first().0).collect::<Vec<_>>(), [0, 0, 0, 3, 4, 4, 4, 0]);
    assert_eq!(layout.stopping_nodes(RegionId::ROOT).map(|id| id.0).collect::<Vec<_>>(), [2, 7]);
}

#[test]
fn only_a_value_that_is_taken_is_stored() {
    let stored = |nodes| lowered(&in_tree(nodes)).matches("field Value").count();
    assert_eq!(stored("selector { a; b } c"), 0);
    assert_eq!(stored("let x = a; c(x)"), 1);
}

#[test]
fn a_tree_with_a_mistake_still_has_its_type() {
    for source in
        ["tree T(cx: Cx) { 1 + }", "tree T { a }", "tree T(Cx) -> { a }", "struct T(cx: Cx) { a }", "tree T(cx: Cx)"]
    {
        assert_ne!(messages(expand(source)), [""; 0], "{source}");
        assert!(defines(expand(source), "T"), "{source}");
    }
}

#[test]
fn no_built_in_is_taken_for_a_misspelling_of_another() {
    assert!(kinds::KEYWORDS.iter().map(|keyword| keyword.name).all(|name| parse::meant_built_in(name) == Some(name)));
}
