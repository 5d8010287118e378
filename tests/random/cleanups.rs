//! Checks from a trace alone that each `on_exit`, and each clause of a watched `try`, is run exactly once.

use crate::lifetimes::watched_parts;
use crate::player::Record;
use test_model::stage::Entry;
use test_model::syntax::{Kind, Tree};

#[derive(Clone)]
pub struct Cleanups {
    /// The first entry makes a debt of the second.
    debts: Vec<(Entry, Entry)>,
    /// The first entry stands in for the second: a body that succeeds needs no `undo`.
    waivers: Vec<(Entry, Entry)>,
    owed: Vec<Entry>,
}

impl Cleanups {
    pub fn new(tree: &Tree) -> Self {
        let (mut debts, mut waivers) = (Vec::new(), Vec::new());
        let mut nodes = tree.root.all();
        // Calls of one subtree share their ids.
        nodes.sort_by_key(|node| node.id);
        nodes.dedup_by_key(|node| node.id);
        for node in nodes {
            match (&node.kind, watched_parts(node).split_first()) {
                (Kind::Act(_, habits) | Kind::Control(habits), _) if habits.on_exit => {
                    debts.push((Entry::Enter(node.id), Entry::Exit(node.id)));
                }
                (Kind::Try { undoes, .. }, Some((&body, clauses))) => {
                    debts.extend(clauses.iter().map(|&clause| (Entry::Enter(body), Entry::Enter(clause))));
                    waivers.extend(undoes.then_some((Entry::Completed(body, true), Entry::Enter(clauses[0]))));
                }
                _ => {}
            }
        }
        Self { debts, waivers, owed: Vec::new() }
    }

    pub fn follow(&mut self, record: &Record) -> Result<(), String> {
        for &entry in &record.log {
            let paid = self.waivers.iter().find(|(waiver, _)| *waiver == entry).map_or(entry, |(_, debt)| *debt);
            if self.debts.iter().any(|(_, debt)| *debt == paid) {
                let position = self.owed.iter().position(|&owed| owed == paid);
                self.owed.remove(position.ok_or(format!("{entry:?} is one too many"))?);
            }
            self.owed.extend(self.debts.iter().filter(|(cause, _)| *cause == entry).map(|(_, debt)| debt));
            // What runs after a panic that propagates is not specified.
            if entry == Entry::Panicked {
                self.owed.clear();
                return Ok(());
            }
        }
        if record.ends_run() && !self.owed.is_empty() { Err(format!("{:?} never came", self.owed)) } else { Ok(()) }
    }
}
