//! The IR of some trees, and one whole expansion, to be read. After a change, run `INSTA_UPDATE=always cargo test -p bt-compiler`.

use super::{FEATURES, expand, lowered, tokens};
use crate::leaf::{self, Role};
use proc_macro2::TokenStream;

fn assert_expands(name: &str, source: &str, output: TokenStream) {
    assert_prints(name, source, &prettyplease::unparse(&syn::parse2(output).unwrap()));
}

fn assert_prints(name: &str, source: &str, printed: &str) {
    insta::with_settings!({ description => source, omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, printed);
    });
}

#[test]
fn a_sequence() {
    let source = "tree Patrol(npc: Npc) { walk_to(10); wait(2s) }";
    assert_expands("sequence", source, expand(source));
}

#[test]
fn an_observer() {
    let source = "tree Sentry(npc: Npc) { selector { guard(hurt, observer_abort = both) { flee } running } }";
    assert_prints("observer", source, &lowered(source));
}

#[test]
fn a_control_node() {
    let source = "tree Chores(npc: Npc) { in_turn { sweep; s:cook; wait(2s) } }";
    assert_prints("control", source, &lowered(source));
}

#[test]
fn clean_up_that_takes_time() {
    let source = "tree Pay(app: App) { timeout(1s) { try { debit } undo { refund } } }";
    assert_prints("clean_up", source, &lowered(source));
}

#[test]
fn an_action() {
    let source = "fn walk_to(npc: &mut Npc, x: i32, #[state] steps: &mut u32) -> Status { todo!() }";
    assert_expands("action", source, leaf::expand(Role::Action, tokens("on_halt = stop"), tokens(source), FEATURES));
}

#[test]
fn a_condition() {
    let source = "fn hurt(npc: &Npc) -> bool { *npc.hp < 20 }";
    assert_expands(
        "condition",
        source,
        leaf::expand(Role::Condition, tokens("observe = [hp]"), tokens(source), FEATURES),
    );
}
