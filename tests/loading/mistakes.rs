//! What a designer reads after a mistake.

use crate::npc::*;

#[test]
fn all_mistakes_are_shown_at_once() {
    insta::assert_snapshot!(library().load("trees/mistakes.bt").unwrap_err());
}

#[test]
fn each_line_of_that_file_is_refused_alone() {
    let file = std::fs::read_to_string("trees/mistakes.bt").unwrap();
    for line in file.lines().filter(|line| line.starts_with("    ")) {
        assert!(library().parse("test.bt", &text(line)).is_err(), "{line}");
    }
}

#[test]
fn a_bracket_that_does_not_match_is_pointed_at() {
    for (text, line, message) in
        [("tree A(npc: Npc) {\n  say(\"a\"\n}", 3, "closes nothing"), ("\ntree A(npc: Npc) {", 2, "never closed")]
    {
        let error = library().parse("test.bt", text).unwrap_err();
        assert!(matches!(error.mistakes(), [only] if only.line == line && only.message.contains(message)), "{error}");
    }
}

#[test]
fn a_file_can_call_only_what_its_library_lists() {
    let error = library!(Npc: say).parse("test.bt", &text("tidy; Flee(1); std::process::abort()")).unwrap_err();
    assert_eq!(
        error.mistakes().iter().filter(|mistake| mistake.message.starts_with("cannot find the node")).count(),
        3
    );
}

#[test]
fn control_characters_are_not_sent_to_the_terminal() {
    let error = library().parse("test.bt", &text("nothing(\"\u{1b}[2J\"); #[name = \"\u{1b}\"] nothing")).unwrap_err();
    assert!(!error.to_string().contains('\u{1b}'));
}
