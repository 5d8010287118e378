//! Recordings as a web page, and the server that lets that page follow a running program.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

mod agent;
mod audience;
mod batch;
mod html;
mod http;
mod message;
mod roster;
mod server;
mod update;

use agent::Agent;
use bt_trace::log::Size;
use bt_trace::{Detail, Recorder, TraceEvent, Tracer, Value};
use roster::{Roster, SharedAgent};
use server::Server;
use std::string::{String, ToString};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, format, io};

const BYTES_FOR_ALL: usize = 128 << 20;
const BYTES_FOR_ONE: usize = 16 << 20;

/// Shows a program's agents in a browser, live (feature `viewer`).
///
/// [`Viewer::agent`] gives the tracer for each. The viewer records them as a [`Recorder`] does, and serves
/// that from threads of its own. A tick never waits for a browser. The server is read-only, listens on
/// `127.0.0.1` only, and refuses requests from other sites' pages.
///
/// It stops when the viewer, its clones and its agents' tracers have all been dropped. If a page is open,
/// the last of those drops waits until the page has all that was recorded, for ten seconds at most.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Nap(cx: ()) { wait(5s) } }
///
/// let viewer = Viewer::serve(0)?;
/// println!("watch at {}", viewer.url());
/// let mut naps = ["cat", "dog"].map(|name| Traced::new(Nap::new(), viewer.agent(name)));
/// naps.iter_mut().for_each(|nap| _ = nap.tick(&mut (), Time::ZERO));
/// # std::io::Result::Ok(())
/// ```
pub struct Viewer {
    server: Arc<Server>,
    name: Option<String>,
    /// The agent that it traces, and that agent's id.
    own: Option<(u64, SharedAgent)>,
}

impl Viewer {
    /// Starts to serve on this port, or on a free one if it is 0. Its agents share 128 MB for their latest
    /// changes, and one takes 16 MB at most.
    ///
    /// # Errors
    ///
    /// If the port cannot be had.
    pub fn serve(port: u16) -> io::Result<Self> {
        Self::serve_with(port, Recorder::limited(Size { changes: usize::MAX, bytes: BYTES_FOR_ONE }))
    }

    /// The same, but each agent keeps at most as much as this recorder would. If that holds a recording
    /// already, it is shown as an agent.
    ///
    /// # Errors
    ///
    /// If the port cannot be had.
    pub fn serve_with(port: u16, recorder: Recorder) -> io::Result<Self> {
        let limit = recorder.log.limit();
        let mut roster = Roster::new(limit, limit.bytes.max(BYTES_FOR_ALL));
        let own = (recorder.nodes().len() > 0).then(|| roster.add(None, recorder));
        let server = Server::start(port, roster).map_err(|error| {
            io::Error::new(error.kind(), format!("the viewer cannot serve on port {port}: {error}"))
        })?;
        Ok(Self { server: Arc::new(server), name: None, own })
    }

    /// Sets how many bytes of changes it keeps. Its agents share them evenly, and a lone one has them all.
    #[must_use]
    pub fn with_memory(self, bytes: usize) -> Self {
        let mut roster = self.roster();
        roster.allow_one(bytes);
        roster.divide(bytes);
        drop(roster);
        self
    }

    /// The tracer for one agent, which the page lists under this name once it is traced.
    ///
    /// The viewer itself, or a clone, is such a tracer too, for an agent that has the name of its tree.
    #[must_use]
    pub fn agent(&self, name: impl fmt::Display) -> Self {
        Self { server: self.server.clone(), name: Some(name.to_string()), own: None }
    }

    /// The port that it listens on.
    #[must_use]
    pub fn port(&self) -> u16 {
        self.server.listener.port
    }

    /// The address to open in a browser.
    #[must_use]
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port())
    }

    /// Blocks until the page has been opened, for a program that would end too soon for that. Returns false
    /// if `patience` ran out first.
    pub fn wait_for_page(&self, patience: Duration) -> bool {
        self.server.site.audience.wait_for_first(patience)
    }

    /// All its agents' recordings, as one HTML file that needs nothing else.
    #[must_use]
    pub fn to_html(&self) -> String {
        self.server.site.to_html()
    }

    /// What it has recorded of the agent that it traces, or else of the newest. Errors are kept as text.
    #[must_use]
    pub fn recording(&self) -> Recorder {
        let agent = self.own.clone().or_else(|| self.roster().agents().pop());
        agent.map_or_else(|| Recorder::limited(self.roster().share()), |(_, agent)| lock(&agent).recorder.clone())
    }

    fn roster(&self) -> MutexGuard<'_, Roster> {
        lock(&self.server.site.roster)
    }

    fn own(&self) -> Option<MutexGuard<'_, Agent>> {
        self.own.as_ref().map(|(_, agent)| lock(agent))
    }

    fn let_go(&mut self) {
        if let Some((id, _)) = self.own.take() {
            self.roster().mark_gone(id);
        }
    }
}

impl Tracer for Viewer {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        self.own().into_iter().for_each(|mut agent| agent.hear(event));
    }

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        if event.kind == Detail::Attached && self.own().is_none_or(|agent| !agent.recorder.follows(event.node)) {
            let former = self.own.clone();
            self.let_go();
            let mut recorder = Recorder::new(0);
            recorder.hear_detail(event);
            let added = self.roster().add(self.name.clone(), recorder);
            former.inspect(|(_, former)| lock(former).successor = Some(added.0));
            self.own = Some(added);
        } else if let Some(mut agent) = self.own() {
            agent.hear_detail(event);
        }
    }

    fn hear_value(&mut self, event: &TraceEvent<'_, Value<'_>>) {
        self.own().into_iter().for_each(|mut agent| agent.hear_value(event));
    }

    fn wants_values(&self) -> bool {
        true
    }
}

/// The clone shares the server, and traces an agent of its own.
impl Clone for Viewer {
    fn clone(&self) -> Self {
        Self { server: self.server.clone(), name: self.name.clone(), own: None }
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.let_go();
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").field("url", &self.url()).field("agent", &self.name).finish_non_exhaustive()
    }
}

/// A debugger should go on after a panic elsewhere.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives a [`Recorder`] its page.
pub trait ToHtml {
    /// The recording as one HTML file that needs nothing else (feature `viewer`).
    ///
    /// ```no_run
    /// # use bt_runtime::prelude::*;
    /// # bt! { tree Nap(cx: ()) { wait(5s) } }
    /// let mut nap = Traced::new(Nap::new(), Recorder::new(100_000));
    /// nap.tick(&mut (), Time::ZERO);
    /// std::fs::write("nap.html", nap.tracer().to_html())?;
    /// # std::io::Result::Ok(())
    /// ```
    #[must_use]
    fn to_html(&self) -> String;
}

impl ToHtml for Recorder {
    fn to_html(&self) -> String {
        let agent = (self.nodes().len() > 0).then(|| (0, Arc::new(Mutex::new(Agent::new(None, self.clone())))));
        html::page(Some(&update::json("", agent.as_slice(), &update::Wish::everything(), false)))
    }
}
