//! What a page asks for and what it gets, in the form that `page/link.js` writes and `page/game.js` reads.

use super::agent::Summary;
use super::batch::{Batch, Trees};
use super::lock;
use super::roster::SharedAgent;
use serde::Serialize;
use std::collections::BTreeMap;
use std::string::String;
use std::vec::Vec;

#[derive(Default)]
pub struct Wish {
    /// Tells one open page from another.
    pub page: Option<u64>,
    pub wants_list: bool,
    /// Whether it wants the records of every agent, and not only of those in `bookmarks`.
    pub wants_all: bool,
    pub bookmarks: BTreeMap<u64, Option<u64>>,
}

impl Wish {
    pub fn everything() -> Self {
        Self { wants_list: true, wants_all: true, ..Self::default() }
    }

    /// Reads `page=7&run=123&list&all&0=512&3=`, where a number stands for an agent and has its bookmark.
    pub fn parse(query: &str, run: &str) -> Self {
        let (mut wish, mut is_of_this_run) = (Self::default(), false);
        for (key, value) in query.split('&').map(|part| part.split_once('=').unwrap_or((part, ""))) {
            match key {
                "page" => wish.page = value.parse().ok(),
                "run" => is_of_this_run = value == run,
                "list" => wish.wants_list = true,
                "all" => wish.wants_all = true,
                agent => wish.bookmarks.extend(agent.parse().ok().map(|agent| (agent, value.parse().ok()))),
            }
        }
        if is_of_this_run { wish } else { Self { wants_list: true, bookmarks: BTreeMap::new(), ..wish } }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Update<'a> {
    /// Tells one run of the program from the next.
    run: &'a str,
    has_ended: bool,
    agents: Option<Vec<Summary>>,
    trees: Trees,
    batches: Vec<Batch>,
}

/// The last update of a run has everything, whatever the wish.
pub fn json(run: &str, agents: &[(u64, SharedAgent)], wish: &Wish, has_ended: bool) -> String {
    let summaries = || agents.iter().map(|(id, agent)| lock(agent).summary(*id)).collect();
    let list = (wish.wants_list || has_ended).then(summaries);
    let mut update = Update { run, has_ended, agents: list, trees: Trees::default(), batches: Vec::new() };
    for (id, agent) in agents {
        let bookmark = wish.bookmarks.get(id);
        if bookmark.is_some() || wish.wants_all || has_ended {
            // A clone shares the pages of records, so a tick does not wait while they are written out.
            let recorder = lock(agent).recorder.clone();
            update.batches.push(Batch::new(*id, &recorder, bookmark.copied().flatten(), &mut update.trees));
        }
    }
    serde_json::to_string(&update).expect("an update holds only numbers, strings and lists")
}
