//! Agents in the viewer.

use crate::game::*;

bt! { tree Ring(cx: Cx<'_>) { note("first"); wait(500ms); note("second"); running } }

#[test]
fn an_agent_is_shown_while_it_has_a_name_and_its_run_goes_on() {
    let viewer = Viewer::serve(0).unwrap();
    let mut game = Game::new(Ring::plugin().show_in(&viewer));
    let [named, later] = [game.spawn(Ring::new(), Name::new("Bellamy")), game.spawn(Ring::new(), ())];
    game.play(2);
    assert!(viewer.to_html().contains("Bellamy"));

    game.entity(later).insert(Name::new("Latecomer"));
    game.play(1);
    assert!(viewer.to_html().contains("Latecomer"));
    let heard = viewer.recording().events().count();
    assert!(heard > 0);

    game.entity(later).remove::<Name>();
    game.play(9);
    assert_eq!(viewer.recording().events().count(), heard);
    assert_eq!([named, later].map(|agent| game.diary(agent)), ["0 first, 500 second"; 2]);
}
