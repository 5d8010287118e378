//! Outlines and diagrams as text. `browser/diagrams.test.js` gives them to Graphviz and Mermaid.

use bt_runtime::prelude::*;
use test_world::*;

bt! {
    tree Outer(w: World) {
        selector {
            #[name = "flee"]
            guard(*w.hp < 20, invert, observer_abort = both) { let x: i32 = value(1); Inner(x) }
            switch(w.plain) { 0 => success, _ => wait(2s) }
        }
    }

    tree Inner(w: World, x: i32) { say(x) }
}

#[test]
fn the_outline_has_a_line_for_each_node_and_goes_into_subtrees() {
    let outline = "\
Outer
  selector
    flee: guard(*w.hp < 20, invert, observer_abort = both)
      sequence
        let x = value(1)
        Inner(x)
          say(x)
    switch(w.plain)
      0 => success
      _ => wait(2s)";
    assert_eq!(get_node_metadata!(Outer).to_string(), outline);
}

#[test]
fn the_attributes_of_a_definition_are_not_shown_as_arguments() {
    bt! { #[panics(propagate)] tree Hooked(w: World) { random_selector { #[weight = 2] act("a", "R") } } }
    assert_eq!(get_node_metadata!(Hooked).to_string(), "Hooked\n  random_selector\n    act(\"a\", \"R\", weight = 2)");
}

#[test]
fn a_name_cannot_add_a_line_or_control_the_terminal() {
    bt! { tree Odd(w: World) { #[name = "a\n  b\x1b[2J\u{202e}"] success } }
    assert_eq!(get_node_metadata!(Odd).to_string(), "Odd\n  a\\n  b\\u{1b}[2J\\u{202e}: success");
}

#[test]
fn diagrams_go_into_subtrees() {
    let (dot, mermaid) = (get_node_metadata!(Outer).to_dot(), get_node_metadata!(Outer).to_mermaid());
    assert!(dot.contains("n6 [label=\"say\\nx\"") && dot.contains("n5 -> n6\n"), "{dot}");
    assert!(mermaid.contains("n6([\"say<br>x\"])") && mermaid.contains("n5 --> n6\n"), "{mermaid}");
    assert_eq!((dot.matches(" -> ").count(), mermaid.matches(" --> ").count()), (9, 9));
}

#[test]
fn diagrams_escape_their_own_syntax() {
    bt! { tree Odd(w: World) { #[name = "\"]<b>&\\N"] success } }
    assert!(get_node_metadata!(Odd).to_dot().contains(r#"[label="\"]<b>&amp;\\N: success","#));
    assert!(get_node_metadata!(Odd).to_mermaid().contains(r##"(["#34;#93;#60;b#62;#38;#92;N#58; success"])"##));
}

#[test]
fn a_mermaid_chart_keeps_within_its_limits_and_counts_what_it_leaves_out() {
    let army = get_node_metadata!(test_tracing::Army);
    let edges = |chart: &str| chart.matches(" --> ").count();
    let left_out = |chart: &str| -> usize {
        let counts = chart.lines().filter_map(|line| line.split_once(" not shown)")?.0.rsplit_once('('));
        counts.map(|(_, count)| count.parse::<usize>().unwrap()).sum()
    };
    let all = army.to_dot().matches(" -> ").count();
    assert_eq!(edges(&army.to_mermaid()), 500);
    assert_eq!(edges(&army.to_mermaid_within(usize::MAX, usize::MAX)), all);

    for (max_edges, max_size) in [(0, 100), (1, 999), (500, 50_000), (500, 9000), (all - 1, usize::MAX)] {
        let chart = army.to_mermaid_within(max_edges, max_size);
        assert!(edges(&chart) <= max_edges && chart.len() <= max_size, "{chart}");
        assert!(edges(&chart) == max_edges || chart.len() > max_size - 200, "there is room for more:\n{chart}");
        assert_eq!(edges(&chart) + left_out(&chart), all);
    }
}
