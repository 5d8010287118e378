//! Finding the class in a file, and reloading it.

use super::{LOGGER, checking, engine, hasty, zombie_with};
use crate::zombie::Zombie;
use bt_runtime::prelude::*;
use test_world::act;

const METHOD: &str = "onCheck() { return () => 'success' }";

#[test]
fn the_class_may_have_any_name_or_be_exported() {
    for source in [
        "class Script { METHOD } // no line break",
        "\u{feff}class Wälker { METHOD }",
        "// This class for walking uses a class Helper.\nclass Helper {} class Walk { METHOD }",
        "class Base { METHOD } class Script extends Base {}",
        "class Script { onCheck() {} } export default class { METHOD }",
        "export class Walk { onCheck = () => function () { return this instanceof Walk && 'success' } }",
    ] {
        let mut z = zombie_with(&engine(), &source.replace("METHOD", METHOD));
        assert_eq!(z.tick(&mut mind!(z { s: it })), "S", "{source}");
    }
}

#[test]
fn a_file_that_cannot_be_used_says_why() {
    let engine = hasty();
    for (source, message) in [
        ("", "my (1).js: TypeError: the file has no class with an onCheck() method"),
        ("class A { METHOD } class B { METHOD }", "my (1).js: TypeError: several classes have onCheck() (A, B): mark"),
        ("class Script {\n\n  onCheck( {\n}", "my (1).js:4: SyntaxError"),
        ("class Script {\n  METHOD", "my (1).js:2: SyntaxError"),
        ("\nnothing();", "my (1).js:2: ReferenceError: nothing is not defined"),
        ("for (;;) {}", "my (1).js:1: it ran past its time limit"),
        ("await new Promise(() => {})", "my (1).js: Error: its top level awaits something that never comes"),
    ] {
        let error = engine.compile("my (1).js", &source.replace("METHOD", METHOD)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    let error = engine.compile("walk.ts", "class Script { steps: number = 0 }").unwrap_err().to_string();
    assert!(error.starts_with("walk.ts:1: SyntaxError") && error.contains("its types stripped"), "{error}");
    assert!(engine.load("absent.js").unwrap_err().to_string().starts_with("absent.js: it cannot be read: "));
}

#[test]
fn a_reload_replaces_the_script_on_every_entity() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, LOGGER).unwrap();
    let script = engine().load(&file).unwrap();
    let mut crowd = [(); 2].map(|()| (Zombie::default(), mind!(z { s:it { act("a", "R") } })));
    for (z, tree) in &mut crowd {
        z.scripts.attach("it", &script);
        assert_eq!(z.tick(tree), "+js1 +a R");
    }
    assert_eq!(script.reload(), Ok(false));
    std::fs::write(&file, checking("this.note('new'); return 'success'")).unwrap();
    assert_eq!([script.reload(), script.reload()], [Ok(true), Ok(false)]);
    for (z, tree) in &mut crowd {
        assert_eq!(z.ticks(tree, 2), "!a !it F | new S");
    }
}

#[test]
fn a_bad_reload_keeps_the_old_script_running_and_is_reported_once() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, LOGGER).unwrap();
    let (script, mut z, mut tree) = (engine().load(&file).unwrap(), Zombie::default(), mind!(z { s: it }));
    z.scripts.attach("it", &script);
    z.tick(&mut tree);

    std::fs::write(&file, checking("\nreturn )")).unwrap();
    let error = script.reload().unwrap_err();
    assert_eq!((error.file.as_ref(), error.line), (file.path().to_str().unwrap(), Some(3)));
    assert_eq!((script.reload(), z.tick(&mut tree).as_str()), (Ok(false), ".js2 R"));

    std::fs::remove_file(&file).unwrap();
    assert!(script.reload().is_err());
    assert_eq!((script.reload(), z.tick(&mut tree).as_str()), (Ok(false), ".js3 R"));

    std::fs::write(&file, LOGGER).unwrap();
    assert_eq!((script.reload(), z.tick(&mut tree).as_str()), (Ok(false), ".js4 R"));
}

#[test]
fn a_script_can_be_replaced_by_its_own_child() {
    bt! {
        #[event(crate::zombie::Noise)]
        tree Editor(z: Zombie, script: JsScript<Zombie>) { s:it { action(script.replace(LOGGER)) } }
    }
    let (script, mut z) = (engine().compile("it.js", LOGGER).unwrap(), Zombie::default());
    z.scripts.attach("it", &script);
    assert_eq!(z.ticks(&mut Editor::new(script), 3), "+js1 R | !it F | +js1 R");
}
