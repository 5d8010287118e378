//! All the agents of one viewer, and how they share its memory.

use super::agent::{Agent, Presence};
use super::lock;
use bt_trace::Recorder;
use bt_trace::log::Size;
use std::collections::{BTreeMap, VecDeque};
use std::string::String;
use std::sync::{Arc, Mutex};
use std::vec::Vec;

/// So many agents are remembered after their tracers were dropped, and as many again that had trouble.
const MOST_GONE: usize = 100;

pub type SharedAgent = Arc<Mutex<Agent>>;

pub struct Roster {
    agents: BTreeMap<u64, SharedAgent>,
    next_id: u64,
    /// Oldest first: those without trouble, and those with.
    gone: [VecDeque<u64>; 2],
    most_for_one: Size,
    bytes_for_all: usize,
    /// The memory is divided for this many agents. It is more than there are, so that few newcomers divide it anew.
    shares: usize,
}

impl Roster {
    pub fn new(most_for_one: Size, bytes_for_all: usize) -> Self {
        let (agents, gone) = Default::default();
        Self { agents, next_id: 0, gone, most_for_one, bytes_for_all, shares: 1 }
    }

    /// The recorder must have been given to a tree.
    pub fn add(&mut self, name: Option<String>, recorder: Recorder) -> (u64, SharedAgent) {
        // Only a newcomer pushes others out, so that a program which ends keeps all of its agents.
        for gone in &mut self.gone {
            gone.drain(..gone.len().saturating_sub(MOST_GONE)).for_each(|id| _ = self.agents.remove(&id));
        }
        let (id, agent) = (self.next_id, Arc::new(Mutex::new(Agent::new(name, recorder))));
        self.next_id += 1;
        self.agents.insert(id, agent.clone());
        if !(self.shares / 2..=self.shares).contains(&self.agents.len()) {
            self.divide(self.bytes_for_all);
        }
        lock(&agent).recorder.log.set_limit(self.share());
        (id, agent)
    }

    pub fn mark_gone(&mut self, id: u64) {
        let mut agent = lock(&self.agents[&id]);
        agent.presence = Presence::Gone;
        self.gone[usize::from(agent.has_trouble())].push_back(id);
    }

    pub fn divide(&mut self, bytes_for_all: usize) {
        (self.bytes_for_all, self.shares) = (bytes_for_all, (self.agents.len() * 5 / 4).max(1));
        self.agents.values().for_each(|agent| lock(agent).recorder.log.set_limit(self.share()));
    }

    pub fn allow_one(&mut self, bytes: usize) {
        self.most_for_one.bytes = bytes;
    }

    pub fn share(&self) -> Size {
        Size { bytes: self.most_for_one.bytes.min(self.bytes_for_all / self.shares), ..self.most_for_one }
    }

    /// Oldest first. They are taken out, so that a reader holds up only the agent that it is at.
    pub fn agents(&self) -> Vec<(u64, SharedAgent)> {
        self.agents.iter().map(|(&id, agent)| (id, agent.clone())).collect()
    }
}
