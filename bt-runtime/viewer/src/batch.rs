//! Records as JSON, in the form that `page/recording.js` reads.

use bt_core::NodeMetadata;
use bt_trace::log::{Change, Record};
use bt_trace::{Node, Recorder, TraceKind};
use serde::Serialize;
use std::collections::HashMap;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// More than the highest [`Change::code`].
const CODES: usize = 32;

/// Some of one agent's records.
#[derive(Serialize)]
pub struct Batch {
    agent: u64,
    /// What the page asks with to get the records after these.
    bookmark: u64,
    /// Present if the page must drop what it has and start from here.
    start: Option<Start>,
    /// How many bytes the program keeps of this agent, at most.
    capacity: usize,
    /// The last tick, and its time.
    last: (u64, f64),
    /// Each tick that has records, its time, and the records as `node * CODES + code`.
    moments: Vec<(u64, f64, Vec<usize>)>,
    /// For each error and each set of values among the records, its position in `texts`.
    said: Vec<usize>,
    texts: Vec<String>,
}

#[derive(Serialize)]
struct Start {
    /// A position in [`Trees`].
    tree: usize,
    /// The first tick whose records are all here. Earlier ones only say how each node stood.
    first: u64,
}

/// The trees that some batches are about, each described once.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Trees {
    described: Vec<Vec<Described>>,
    #[serde(skip)]
    roots: Vec<&'static NodeMetadata>,
}

#[derive(Serialize)]
struct Described {
    parent: Option<usize>,
    name: &'static str,
    keyword: &'static str,
    kind: String,
    title: String,
    heading: String,
    arguments: &'static str,
    attributes: &'static [(&'static str, &'static str)],
    docs: &'static str,
    source: String,
}

impl Batch {
    /// The records since `bookmark`, or all of them if there is none or it is too old.
    pub fn new(agent: u64, recorder: &Recorder, bookmark: Option<u64>, trees: &mut Trees) -> Self {
        let (log, (last, end)) = (&recorder.log, recorder.settled);
        let next = bookmark.filter(|next| (log.start..=end).contains(next));
        let (moments, said, texts) = Default::default();
        let start = next.is_none().then(|| Start { tree: trees.position(recorder), first: log.first_tick });
        let (capacity, last) = (log.limit().bytes, (last.tick, millis(last.time)));
        let mut batch = Self { agent, bookmark: end, start, capacity, last, moments, said, texts };

        let (from, mut positions) = (next.unwrap_or(log.start), HashMap::new());
        // A tick that is under way waits for the next batch.
        let kept = log.records_from(from).take(end.saturating_sub(from) as usize);
        let baseline = next.is_none().then(|| log.baseline()).into_iter().flatten();
        baseline.chain(kept).for_each(|record| batch.add(record, &mut positions));
        batch.texts.resize(positions.len(), String::new());
        positions.into_iter().for_each(|(text, position)| batch.texts[position] = text);
        batch
    }

    fn add(&mut self, record: &Record, positions: &mut HashMap<String, usize>) {
        let (packed, moment) = (record.node() * CODES + record.change.code(), record.moment);
        match self.moments.last_mut() {
            Some((tick, _, records)) if *tick == moment.tick => records.push(packed),
            _ => self.moments.push((moment.tick, millis(moment.time), std::vec![packed])),
        }
        let text = match &record.change {
            Change::Event(TraceKind::Erred(error)) => super::message::text_of(error),
            Change::Values(_, text) => text.to_string(),
            _ => return,
        };
        let next = positions.len();
        self.said.push(*positions.entry(text).or_insert(next));
    }
}

impl Trees {
    fn position(&mut self, recorder: &Recorder) -> usize {
        let root = recorder.nodes().get(0).metadata();
        // A constant can have several addresses.
        self.roots.iter().position(|known| std::ptr::eq(*known, root) || *known == root).unwrap_or_else(|| {
            self.roots.push(root);
            self.described.push(recorder.nodes().iter().map(describe).collect());
            self.roots.len() - 1
        })
    }
}

#[expect(clippy::cast_precision_loss, reason = "JavaScript has no other numbers")]
fn millis(time: bt_core::Time) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn describe(node: Node<'_>) -> Described {
    let metadata = node.metadata();
    Described {
        parent: node.parent().map(Node::index),
        name: metadata.name,
        keyword: metadata.keyword,
        kind: format!("{:?}", metadata.kind),
        title: metadata.title().to_string(),
        heading: metadata.heading().to_string(),
        arguments: metadata.arguments,
        attributes: metadata.attributes,
        docs: metadata.docs,
        source: metadata.location.to_string(),
    }
}
