//! Files as editors save them.

use crate::npc::*;

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let plain = "/// Docs\ntree Root(npc: Npc) {\n    say(\"a\nb\")\n}\n";
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let [plain, mut windows] =
        [plain, &windows].map(|text| library().parse("test.bt", text).unwrap().tree("Root").unwrap());
    let mut npc = Npc::new();
    windows.tick(&mut npc, at(0));
    assert_eq!((windows.metadata(), &*npc.said()), (plain.metadata(), "a\nb"));
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ai.bt");
    let problem = || library().load(&path).unwrap_err().to_string();
    assert!(problem().contains("ai.bt: it cannot be read"));
    std::fs::write(&path, b"\xff\xfet\0r\0").unwrap();
    assert!(problem().contains("not UTF-8"));
    std::fs::write(&path, "// Nothing yet\n").unwrap();
    assert!(problem().contains("it has no trees"));
}
