//! The live viewer's server, spoken to over plain sockets. `browser/` tests the page.

use bt_runtime::prelude::*;
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::TcpStream;
use test_world::*;

bt! { tree Blink(w: World) { success } }

fn send(viewer: &Viewer, head: &str) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", viewer.port())).unwrap();
    write!(stream, "{head}\r\n\r\n").unwrap();
    stream
}

fn ask(viewer: &Viewer, head: &str) -> (u16, String) {
    let mut answer = String::new();
    send(viewer, head).read_to_string(&mut answer).unwrap();
    (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
}

/// The first agent's records since an earlier answer.
fn changes(viewer: &Viewer, since: &Value) -> Value {
    let (run, bookmark) = (since["run"].as_str().unwrap_or_default(), &since["bookmark"]);
    let (_, answer) = ask(viewer, &format!("GET /changes?all&run={run}&0={bookmark} HTTP/1.0\r\nHost: localhost"));
    let mut update: Value = serde_json::from_str(&answer).unwrap();
    update["batches"][0]["run"] = update["run"].take();
    update["batches"][0].take()
}

#[test]
fn it_answers_its_own_page_and_nobody_else() {
    let viewer = Viewer::serve(0).unwrap();
    let _tree = Traced::new(Blink::new(), viewer.clone());
    let own = format!("127.0.0.1:{}", viewer.port());
    let cases = [
        (200, format!("\r\nHost: {own}")),
        (200, format!("\r\nHost: {own}\r\nOrigin: http://{own}")),
        (200, "\r\nhost: LOCALHOST:9000".into()),
        (403, String::new()),
        (403, format!("\r\nHost: evil.example:{}", viewer.port())),
        (403, "\r\nHost: localhost.evil.example".into()),
        (403, "\r\nHost: 127.0.0.1:80@evil.example".into()),
        (403, format!("\r\nHost: {own}\r\nHost: evil.example")),
        (403, format!("\r\nHost: {own}\r\nOrigin: http://evil.example")),
        (403, format!("\r\nHost: {own}\r\nOrigin: http://127.0.0.1:1")),
        (403, format!("\r\nHost: {own}\r\nOrigin: null")),
    ];
    for (expected, headers) in cases {
        for path in ["/changes", "/recording.html"] {
            let (status, body) = ask(&viewer, &format!("GET {path} HTTP/1.0{headers}"));
            assert_eq!((status, body.contains("Blink")), (expected, expected == 200), "{path} {headers:?}");
        }
    }
}

#[test]
fn it_is_read_only_and_serves_no_files() {
    let viewer = Viewer::serve(0).unwrap();
    for (expected, request) in
        [(405, "POST /changes"), (405, "DELETE /"), (404, "GET /../Cargo.toml"), (400, "?"), (200, "GET /")]
    {
        assert_eq!(ask(&viewer, &format!("{request} HTTP/1.0\r\nHost: localhost")).0, expected, "{request}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_on_one_loopback_address_only() {
    let viewer = Viewer::serve(0).unwrap();
    // A listener on all addresses would have taken this one too.
    std::net::TcpListener::bind(("127.0.0.2", viewer.port())).unwrap();
}

#[test]
fn a_port_that_is_taken_is_a_clear_error() {
    let first = Viewer::serve(0).unwrap();
    let error = Viewer::serve(first.port()).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::AddrInUse);
    assert!(error.to_string().starts_with(&format!("the viewer cannot serve on port {}: ", first.port())));
}

#[test]
fn dropping_the_last_clone_frees_the_port() {
    let port = Viewer::serve(0).unwrap().port();
    Viewer::serve(port).unwrap();
}

#[test]
fn a_page_gets_what_is_new_or_starts_again_if_it_fell_behind() {
    let viewer = Viewer::serve_with(0, Recorder::new(8)).unwrap();
    let (mut tree, mut w) = (Traced::new(Blink::new(), viewer.clone()), World::default());
    w.tick(&mut tree, 5);
    let first = changes(&viewer, &Value::Null);
    assert_eq!((&first["start"]["first"], &first["moments"]), (&json!(1), &json!([[1, 5.0, [0, 32, 34, 2]]])));

    w.tick(&mut tree, 6);
    let second = changes(&viewer, &first);
    assert_eq!((&second["start"], &second["moments"]), (&Value::Null, &json!([[2, 6.0, [0, 32, 34, 2]]])));

    w.ticks(&mut tree, 10);
    let third = changes(&viewer, &second);
    assert_eq!((&third["start"]["first"], &third["moments"][0]), (&json!(11), &json!([10, 7.0, [0, 32, 34, 2]])));
}

#[test]
fn clients_that_stall_hold_up_neither_ticks_nor_other_clients_nor_the_end() {
    // So long that the answer cannot fit in a socket's buffers.
    bt! { tree Wordy(w: World) { action(Err::<(), _>(format!("{:4000}", w.plain))) } }
    let viewer = Viewer::serve(0).unwrap();
    let (mut tree, mut w) = (Traced::new(Wordy::new(), viewer.clone()), World::default());
    for millis in 0..3000 {
        w.plain += 1;
        w.tick(&mut tree, millis);
    }
    let caught_up = changes(&viewer, &Value::Null);

    let mut silent = TcpStream::connect(("127.0.0.1", viewer.port())).unwrap();
    silent.write_all(b"GET / HT").unwrap();
    let mut deaf = send(&viewer, "GET /changes?all HTTP/1.1\r\nHost: localhost");
    deaf.read_exact(&mut [0; 100]).unwrap();

    w.tick(&mut tree, 16);
    assert_eq!(changes(&viewer, &caught_up)["last"], json!([3001, 16.0]));
    drop((tree, viewer));
}

#[test]
fn it_waits_for_a_page_only_as_long_as_it_is_told() {
    let viewer = Viewer::serve(0).unwrap();
    assert!(!viewer.wait_for_page(Duration::from_millis(1)));
    let _page = send(&viewer, "GET /changes HTTP/1.0\r\nHost: localhost");
    assert!(viewer.wait_for_page(Duration::from_secs(60)));
}

fn names(viewer: &Viewer) -> Vec<String> {
    let update: Value = serde_json::from_str(&ask(viewer, "GET /changes HTTP/1.0\r\nHost: localhost").1).unwrap();
    update["agents"].as_array().unwrap().iter().map(|agent| agent["name"].as_str().unwrap().into()).collect()
}

#[test]
fn each_clone_traces_an_agent_of_its_own() {
    let viewer = Viewer::serve(0).unwrap();
    let _trees = [viewer.clone(), viewer.clone(), viewer.agent(7)].map(|tracer| Traced::new(Blink::new(), tracer));
    assert_eq!(names(&viewer), ["Blink", "Blink", "7"]);
}

#[test]
fn agents_that_are_gone_make_room_but_do_not_push_out_one_that_erred() {
    let (viewer, mut w) = (Viewer::serve(0).unwrap(), World::default());
    let _alive = Traced::new(Blink::new(), viewer.agent("alive"));
    w.tick(&mut Traced::new(tree!(w { action(Err::<(), _>("no")) }), viewer.agent("erred")), 0);
    (0..1000).for_each(|number| _ = Traced::new(Blink::new(), viewer.agent(number)));
    let names = names(&viewer);
    assert_eq!(names[..3], ["alive", "erred", "899"]);
    assert_eq!(names.len(), 103);
}

#[test]
fn agents_share_the_memory_even_with_one_that_no_longer_ticks() {
    let (viewer, mut w) = (Viewer::serve(0).unwrap().with_memory(100_000), World::default());
    let mut trees = Vec::new();
    for number in 0..20 {
        trees.push(Traced::new(Blink::new(), viewer.agent(number)));
        w.ticks(&mut trees[number], 1000);
        let kept: usize = trees.iter().map(|tree| tree.tracer().recording().events().count()).sum();
        assert!((1500..=2500).contains(&kept), "{kept} events of about 50 bytes each");
    }
}

#[test]
fn it_holds_on_to_no_error() {
    let cargo = std::sync::Arc::new(());
    bt! { tree Laden(cargo: std::sync::Arc<()>) { action(Err::<(), _>(cargo.clone())) } }
    let mut tree = Traced::new(Laden::new(), Viewer::serve(0).unwrap());
    assert!(tree.tick(&mut cargo.clone(), Time::ZERO).error().is_some());
    assert_eq!(std::sync::Arc::strong_count(&cargo), 1);
    assert!(tree.tracer().recording().to_string().contains("erred"));
}
