//! What the read-only server behind a live page answers.

use super::audience::Audience;
use super::http::{Listener, Reply, TEXT};
use super::roster::Roster;
use super::update::{self, Wish};
use super::{html, lock};
use httparse::Request;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::string::{String, ToString};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};
use std::vec::Vec;

const HTML: &str = "text/html; charset=utf-8";

pub struct Server {
    pub site: Arc<Site>,
    pub listener: Listener,
}

impl Server {
    pub fn start(port: u16, roster: Roster) -> io::Result<Self> {
        // First, since a target without sockets has no clock either, and asking for the time would panic.
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let run = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().to_string();
        let site = Arc::new(Site { roster: Mutex::new(roster), audience: Audience::default(), run });
        let served = site.clone();
        Ok(Self { site, listener: Listener::start(socket, move |request, reply| served.answer(request, reply))? })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.site.audience.end();
    }
}

pub struct Site {
    pub roster: Mutex<Roster>,
    pub audience: Audience,
    run: String,
}

impl Site {
    pub fn to_html(&self) -> String {
        html::page(Some(&self.update(&Wish::everything(), false)))
    }

    fn update(&self, wish: &Wish, has_ended: bool) -> String {
        let agents = lock(&self.roster).agents();
        update::json(&self.run, &agents, wish, has_ended)
    }

    fn answer(&self, request: &Request<'_, '_>, reply: Reply<'_>) -> io::Result<()> {
        if !is_local(request) {
            let refusal = "The viewer answers only its own page, at localhost or 127.0.0.1.\n";
            return reply.send("403 Forbidden", TEXT, refusal);
        }
        if !matches!(request.method, Some("GET" | "HEAD")) {
            return reply.send("405 Method Not Allowed", TEXT, "The viewer is read-only.\n");
        }
        let url = request.path.unwrap_or_default();
        match url.split_once('?').unwrap_or((url, "")) {
            ("/", _) => reply.send("200 OK", HTML, &html::page(None)),
            ("/recording.html", _) => reply.send("200 OK", HTML, &self.to_html()),
            ("/changes", query) => self.send_changes(&Wish::parse(query, &self.run), reply),
            _ => reply.send("404 Not Found", TEXT, "The viewer has no such page.\n"),
        }
    }

    fn send_changes(&self, wish: &Wish, reply: Reply<'_>) -> io::Result<()> {
        let has_ended = self.audience.admit(wish.page);
        let sent = reply.send("200 OK", "application/json", &self.update(wish, has_ended));
        if let Some(page) = wish.page {
            self.audience.served(page, sent.is_ok() && !has_ended);
        }
        sent
    }
}

/// A foreign `Host` is a site that points its own name at loopback; a foreign `Origin` is another
/// site's script. Any port will do, since a tunnel may have changed it.
fn is_local(request: &Request<'_, '_>) -> bool {
    let values = |name| {
        let named = request.headers.iter().filter(move |header| header.name.eq_ignore_ascii_case(name));
        named.map(|header| str::from_utf8(header.value).unwrap_or_default())
    };
    let [host] = values("Host").collect::<Vec<_>>()[..] else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|local| name.eq_ignore_ascii_case(local))
        && values("Origin").all(|origin| origin.strip_prefix("http://") == Some(host))
}
