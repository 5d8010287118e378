//! Connections, each with one request and one response.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::vec::Vec;
use std::{format, vec};

const BETWEEN_ACCEPTS: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(30);
/// Cookies are shared by all that serves on localhost, so a request can be long.
const MOST_REQUEST_BYTES: usize = 64 << 10;
const MOST_HEADERS: usize = 100;

pub const TEXT: &str = "text/plain; charset=utf-8";

/// Answers requests until it is dropped.
pub struct Listener {
    pub port: u16,
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn start(
        listener: TcpListener,
        answer: impl Fn(&httparse::Request<'_, '_>, Reply<'_>) -> io::Result<()> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        // Nothing can wake a blocked `accept` without a file descriptor, of which there may be none left.
        listener.set_nonblocking(true)?;
        let (port, answer, (stop, stopped)) = (listener.local_addr()?.port(), Arc::new(answer), mpsc::channel());
        let thread = thread::Builder::new().name("bt-viewer".into()).spawn(move || {
            while stopped.recv_timeout(BETWEEN_ACCEPTS) == Err(RecvTimeoutError::Timeout) {
                // Whatever made an `accept` fail may have passed by the next round.
                for stream in listener.incoming().map_while(Result::ok) {
                    // A thread each, so that a client that stalls holds up nobody else.
                    let answer = answer.clone();
                    let _ = thread::Builder::new().spawn(move || converse(&stream, &*answer));
                }
            }
        })?;
        Ok(Self { port, stop, thread: Some(thread) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn converse(
    mut stream: &TcpStream,
    answer: &impl Fn(&httparse::Request<'_, '_>, Reply<'_>) -> io::Result<()>,
) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let (mut received, mut part) = (Vec::new(), vec![0; 4096]);
    loop {
        let count = stream.read(&mut part)?;
        received.extend(&part[..count]);
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let parsed = request.parse(&received);
        let reply = Reply { stream, has_body: request.method != Some("HEAD") };
        match parsed {
            Ok(httparse::Status::Complete(_)) => return answer(&request, reply),
            Ok(httparse::Status::Partial) if count > 0 && received.len() < MOST_REQUEST_BYTES => {}
            _ => return reply.send("400 Bad Request", TEXT, "The request is not HTTP, or is too long.\n"),
        }
    }
}

pub struct Reply<'a> {
    stream: &'a TcpStream,
    has_body: bool,
}

impl Reply<'_> {
    pub fn send(mut self, status: &'static str, content_type: &'static str, body: &str) -> io::Result<()> {
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\nConnection: close\r\n\
             Allow: GET, HEAD\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n\
             X-Frame-Options: DENY\r\nCross-Origin-Resource-Policy: same-origin\r\n\r\n",
            body.len()
        );
        self.stream.write_all(head.as_bytes())?;
        self.stream.write_all(if self.has_body { body.as_bytes() } else { &[] })
    }
}
