//! Takes out the tests whose answers follow from the way to them.
//!
//! An instruction gets a version for each state of the flags that are read after it, so the flags need not be stored.
//! It also gets one for the usual call, which is neither a repeat nor inside a `sequence(resume)`. A mark that has just
//! been set or tested decides the tests of it that come next.

use super::liveness::{Liveness, MAX_FLAGS};
use crate::machine::code::{Index, Instruction, Label, Number, Op, Routines, ending};
use crate::machine::quick::Quick;
use crate::types::Context;
use bt_compiler::ir::Flag;
use std::ops::Range;
use std::sync::Arc;

/// How many instructions one edge may skip.
const MAX_HOPS: usize = 64;
const USUAL: u8 = 1 << MAX_FLAGS;

/// An instruction, with a bit for each of its live flags, and [`USUAL`].
#[derive(Clone, Copy)]
struct Version {
    at: usize,
    bits: u8,
}

/// A mark, and values among which its own is.
type Known = Option<(Index, Range<usize>)>;

struct Copier<'a, C: Context> {
    old: &'a [Instruction<C>],
    liveness: Liveness,
    /// For each flag, the mark of the first from there on that has to be stored.
    marks: Vec<Index>,
    /// For each instruction, the label of its newest version.
    newest: Vec<Option<Label>>,
    /// By their labels, each with the one before it of the same instruction.
    versions: Vec<(Version, Option<Label>)>,
}

/// Adds a mark for each of the flags that it cannot do without.
pub fn specialise<C: Context>(routines: &mut Routines<C>, flags: usize, marks: &mut Vec<u16>) {
    let old = &std::mem::take(&mut routines.instructions);
    let (liveness, mut places) = (Liveness::new(old, flags), vec![marks.len()]);
    for &is_stored in &liveness.is_stored {
        marks.extend(is_stored.then_some(0));
        places.push(marks.len());
    }
    let mut copier = Copier { old, liveness, marks: places, newest: vec![None; old.len()], versions: Vec::new() };
    let starts = routines.entries.iter_mut().flat_map(|entry| [(&mut entry.usual, USUAL), (&mut entry.any, 0)]);
    for (start, bits) in starts.chain(routines.halts.iter_mut().flatten().map(|halt| (halt, 0))) {
        *start = copier.label(copier.start(*start, bits), &None);
    }
    routines.instructions.reserve(old.len());
    while let Some(&(version, _)) = copier.versions.get(routines.instructions.len()) {
        routines.instructions.push(copier.copy(version));
    }
}

impl<C: Context> Copier<'_, C> {
    fn start(&self, at: Label, bits: u8) -> Version {
        Version { at: at as usize, bits: if self.liveness.asks_if_usual[at as usize] { bits & USUAL } else { 0 } }
    }

    fn flag(&self, Version { at, bits }: Version, flag: usize) -> bool {
        self.liveness.flags(at).position(|live| live == flag).is_some_and(|bit| bits >> bit & 1 == 1)
    }

    /// What is still known after an instruction.
    fn after(&self, from: Version, to: Label) -> Version {
        let op = &*self.old[from.at].op;
        let stays_usual = !matches!(op, Op::SetMode(Flag::Again, true) | Op::BeginResumable { .. });
        let mut next = self.start(to, if stays_usual { from.bits } else { 0 });
        for (bit, flag) in self.liveness.flags(next.at).enumerate() {
            next.bits |= u8::from(op.gives_flag(flag).unwrap_or_else(|| self.flag(from, flag))) << bit;
        }
        next
    }

    /// Where an instruction leads, if it need not be run.
    fn skip(&self, version: Version, known: &Known) -> Option<Label> {
        let Instruction { op, to, table, .. } = &self.old[version.at];
        let values = |mark| known.as_ref().filter(|known| known.0 == mark).map(|known| &known.1);
        match **op {
            Op::Jump => Some(to[0]),
            Op::Flag(flag) if !self.liveness.is_stored[flag] => Some(to[usize::from(!self.flag(version, flag))]),
            Op::SetFlag(flag, _) if !self.liveness.is_stored[flag] => Some(to[0]),
            Op::ClearFlags(ref flags) if self.marks[flags.start] == self.marks[flags.end] => Some(to[0]),
            Op::Mode(Flag::Again) | Op::Resumes if version.bits & USUAL != 0 => Some(to[1]),
            Op::SetMark(mark, value) => (*values(mark)? == only(value.into())).then_some(to[0]),
            Op::Within { mark, first, count } => {
                let (values, first, end) = (values(mark)?, usize::from(first), usize::from(first) + usize::from(count));
                let (all, none) =
                    (first <= values.start && values.end <= end, end <= values.start || values.end <= first);
                (all || none).then_some(to[usize::from(none)])
            }
            Op::Switch(Number::Mark(mark), first) => {
                let mut ways =
                    values(mark)?.clone().map(|value| *table.get(value.wrapping_sub(first)).unwrap_or(&to[0]));
                ways.next().filter(|&way| ways.all(|other| other == way))
            }
            _ => None,
        }
    }

    fn label(&mut self, mut version: Version, known: &Known) -> Label {
        for _ in 0..MAX_HOPS {
            let Some(next) = self.skip(version, known) else { break };
            version = self.after(version, next);
        }
        if let Op::Return(reply) = *self.old[version.at].op {
            return ending(reply);
        }
        let newest = self.newest[version.at];
        let mut made = std::iter::successors(newest, |&label| self.versions[label as usize].1);
        made.find(|&label| self.versions[label as usize].0.bits == version.bits).unwrap_or_else(|| {
            *self.newest[version.at].insert(super::fields::push(&mut self.versions, (version, newest)) as Label)
        })
    }

    fn copy(&mut self, version: Version) -> Instruction<C> {
        let Instruction { op, to, table, node, blame, .. } = &self.old[version.at];
        let (to, table, op) = match (self.skip(version, &None), &**op) {
            (Some(next), _) => ([next; 4], &[][..], Arc::new(Op::Jump)),
            (_, Op::Flag(flag)) => (*to, &[][..], Arc::new(Op::Within { mark: self.marks[*flag], first: 1, count: 1 })),
            (_, Op::SetFlag(flag, value)) => (*to, &[][..], Arc::new(Op::SetMark(self.marks[*flag], (*value).into()))),
            (_, Op::ClearFlags(flags)) => {
                (*to, &[][..], Arc::new(Op::FillMarks(self.marks[flags.start]..self.marks[flags.end], 0)))
            }
            _ => (*to, &**table, Arc::clone(op)),
        };
        let known = |way| match (&*op, way) {
            (&Op::SetMark(mark, value), _) => Some((mark, only(value.into()))),
            (&Op::Within { mark, first, count }, 0) => {
                Some((mark, first.into()..usize::from(first) + usize::from(count)))
            }
            _ => None,
        };
        let mut ways = [0; 4];
        for way in 0..ways.len() {
            let is_as_last = way > 0 && to[way] == to[way - 1] && known(way) == known(way - 1);
            ways[way] = if is_as_last { ways[way - 1] } else { self.label(self.after(version, to[way]), &known(way)) };
        }
        let further = |(index, &label): (usize, &Label)| match *op {
            Op::Switch(Number::Mark(mark), first) => {
                self.label(self.after(version, label), &Some((mark, only(first + index))))
            }
            Op::Switch(..) => self.label(self.after(version, label), &None),
            Op::Routine(_) => self.label(self.start(label, version.bits), &None),
            _ => self.label(self.start(label, 0), &None),
        };
        let table = table.iter().enumerate().map(further).collect();
        Instruction { quick: Quick::No, op, to: ways, table, node: *node, blame: *blame }
    }
}

fn only(value: usize) -> Range<usize> {
    value..value + 1
}
