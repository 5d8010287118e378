//! What may still be tested after each instruction.

use crate::machine::code::{Instruction, Op};
use crate::types::Context;
use bt_compiler::ir::Flag;

/// Each that is live at an instruction may double its versions. Any more are stored.
pub const MAX_FLAGS: usize = 3;
/// So is one that is live along more edges than this, which keeps loading linear.
const MAX_EDGES: usize = 400;

pub struct Liveness {
    /// By instruction.
    flags: Vec<[Option<u32>; MAX_FLAGS]>,
    pub asks_if_usual: Vec<bool>,
    /// By flag.
    pub is_stored: Vec<bool>,
}

impl<C: Context> Op<C> {
    /// The value that it gives a flag.
    pub fn gives_flag(&self, flag: usize) -> Option<bool> {
        match self {
            Self::SetFlag(set, value) if *set == flag => Some(*value),
            Self::ClearFlags(flags) if flags.contains(&flag) => Some(false),
            _ => None,
        }
    }
}

/// Searches against the direction of the edges.
struct Search {
    /// For each instruction, the last of the edges to it.
    last: Vec<Option<u32>>,
    /// Where each comes from, and the edge before it to the same instruction.
    edges: Vec<(u32, Option<u32>)>,
    /// The number of the latest search that came by.
    seen: Vec<usize>,
    count: usize,
}

impl Search {
    fn add(&mut self, from: u32, to: usize) {
        if self.last[to].is_none_or(|edge| self.edges[edge as usize].0 != from) {
            let earlier = self.last[to].replace(self.edges.len() as u32);
            self.edges.push((from, earlier));
        }
    }

    /// All that lead to one of `found` with none on the way that `blocks`. `None` if that takes too many edges.
    fn leading_to(
        &mut self,
        mut found: Vec<usize>,
        mut edges: usize,
        blocks: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        self.count += 1;
        found.iter().for_each(|&at| self.seen[at] = self.count);
        let mut done = 0;
        while let Some(&at) = found.get(done) {
            done += 1;
            let mut edge = self.last[at];
            while let Some((from, earlier)) = edge.map(|edge| self.edges[edge as usize]) {
                (edge, edges) = (earlier, edges.checked_sub(1)?);
                if std::mem::replace(&mut self.seen[from as usize], self.count) != self.count && !blocks(from as usize)
                {
                    found.push(from as usize);
                }
            }
        }
        Some(found)
    }
}

impl Liveness {
    pub fn new<C: Context>(instructions: &[Instruction<C>], flags: usize) -> Self {
        let size = instructions.len();
        let mut search = Search { last: vec![None; size], edges: Vec::new(), seen: vec![0; size], count: 0 };
        let (mut tests, mut is_ever_set, mut of_usual) = (vec![Vec::new(); flags], vec![false; flags], Vec::new());
        for (at, Instruction { op, to, table, .. }) in instructions.iter().enumerate() {
            to.iter().chain(table).for_each(|&next| search.add(at as u32, next as usize));
            match **op {
                Op::Flag(flag) => tests[flag].push(at),
                Op::SetFlag(flag, true) => is_ever_set[flag] = true,
                Op::Mode(Flag::Again) | Op::Resumes => of_usual.push(at),
                _ => {}
            }
        }
        let mut liveness = Self {
            flags: vec![[None; MAX_FLAGS]; size],
            asks_if_usual: vec![false; size],
            is_stored: vec![false; flags],
        };
        for at in search.leading_to(of_usual, usize::MAX, |_| false).into_iter().flatten() {
            liveness.asks_if_usual[at] = true;
        }
        for (flag, tests) in tests.into_iter().enumerate().filter(|(flag, _)| is_ever_set[*flag]) {
            let live = search.leading_to(tests, MAX_EDGES, |at| instructions[at].op.gives_flag(flag).is_some());
            let live = live.filter(|live| live.iter().all(|&at| liveness.flags(at).count() < MAX_FLAGS));
            liveness.is_stored[flag] = live.is_none();
            for at in live.into_iter().flatten() {
                let free = liveness.flags(at).count();
                liveness.flags[at][free] = Some(flag as u32);
            }
        }
        liveness
    }

    /// Those that are not stored, and whose values matter here.
    pub fn flags(&self, at: usize) -> impl Iterator<Item = usize> {
        self.flags[at].into_iter().map_while(|flag| Some(flag? as usize))
    }
}
