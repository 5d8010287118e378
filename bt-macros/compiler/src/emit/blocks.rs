//! Writes a flow graph as labelled blocks.
//!
//! A jump forwards is a `break` out of a block that ends at its target. A jump backwards sets `__to`
//! and goes round a loop. A long routine is cut into parts, since rustc's time grows faster than a
//! function's size and its stack with the nesting.

use crate::quoting::number;
use proc_macro2::{Span, TokenStream};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Going from part to part costs a few nanoseconds, so a routine stays whole for longer than a part may be.
const MAX_BLOCKS_WHOLE: usize = 3000;
/// rustc's parser overflows its stack at 700 labelled blocks.
const MAX_NESTING: usize = 480;
/// Each may open a level.
const MAX_BLOCKS_PER_PART: usize = MAX_NESTING;

pub struct Block {
    pub label: String,
    pub code: TokenStream,
    pub exit: Exit,
}

pub enum Exit {
    Jump(To),
    /// To the first block if the test is true.
    If(TokenStream, usize, usize),
    Match(TokenStream, Vec<Arm>),
}

pub enum To {
    Block(usize),
    Return(TokenStream),
}

pub struct Arm {
    pub pattern: TokenStream,
    /// Runs before the jump, and sees the pattern's variables.
    pub code: TokenStream,
    pub to: To,
}

impl Arm {
    pub fn new(pattern: TokenStream, to: To) -> Self {
        Self { pattern, code: TokenStream::new(), to }
    }
}

impl Exit {
    fn blocks(&self) -> Vec<usize> {
        let block = |to: &To| if let To::Block(block) = to { Some(*block) } else { None };
        match self {
            Self::Jump(to) => block(to).into_iter().collect(),
            Self::If(_, yes, no) => vec![*yes, *no],
            Self::Match(_, arms) => arms.iter().filter_map(|arm| block(&arm.to)).collect(),
        }
    }
}

/// A function's body, and the blocks that it covers.
pub struct Part {
    pub blocks: Range<usize>,
    pub body: TokenStream,
    nesting: usize,
}

/// If there are several parts, each takes the block to start at in `__to`, and returns a `ControlFlow` of the result
/// or the next block.
pub fn parts(blocks: &[Block]) -> Vec<Part> {
    let whole = (blocks.len() <= MAX_BLOCKS_WHOLE).then(|| cut(blocks, 1));
    let whole = whole.filter(|parts| parts[0].nesting <= MAX_NESTING);
    whole.unwrap_or_else(|| cut(blocks, blocks.len().div_ceil(MAX_BLOCKS_PER_PART)))
}

fn cut(blocks: &[Block], count: usize) -> Vec<Part> {
    let mut entries = BTreeSet::new();
    let size = blocks.len().div_ceil(count);
    let mut has_loop = count > 1;
    for (from, block) in blocks.iter().enumerate() {
        let is_indirect = |&to: &usize| bare_return(blocks, to).is_none() && (to <= from || to / size != from / size);
        let indirect: Vec<_> = block.exit.blocks().into_iter().filter(is_indirect).collect();
        has_loop |= !indirect.is_empty();
        entries.extend(indirect);
    }
    let part = |start: usize| {
        let range = start..blocks.len().min(start + size);
        let writer = Writer { blocks, range: range.clone(), is_whole: count == 1, first_breaks: BTreeMap::new() };
        let (statements, nesting) = writer.write(entries.range(range.clone()).copied());
        let body = match (has_loop, count > 1) {
            (false, _) => statements,
            (true, true) => code!('run: loop { #statements }),
            (true, false) => code!(let mut __to = 0; 'run: loop { #statements }),
        };
        Part { body, nesting, blocks: range }
    };
    (0..blocks.len()).step_by(size).map(part).collect()
}

/// What a block returns, if it does nothing else. It is written out wherever it is jumped to.
fn bare_return(blocks: &[Block], index: usize) -> Option<&To> {
    let Block { code, exit: Exit::Jump(to @ To::Return(_)), .. } = &blocks[index] else { return None };
    (index > 0 && code.is_empty()).then_some(to)
}

struct Writer<'a> {
    blocks: &'a [Block],
    range: Range<usize>,
    is_whole: bool,
    /// For each block that is reached by `break`, the first statement that does so.
    first_breaks: BTreeMap<usize, usize>,
}

impl Writer<'_> {
    /// The statements, and how deep their labelled blocks nest.
    fn write(mut self, entries: impl Iterator<Item = usize>) -> (TokenStream, usize) {
        let order: Vec<_> = self.range.clone().filter(|&index| bare_return(self.blocks, index).is_none()).collect();
        let first = order.first().copied();
        // Finished statements, each with the index of the first block in it, and its depth.
        let mut statements: Vec<(usize, usize, TokenStream)> = Vec::new();
        let later = entries.filter(|&entry| Some(entry) != first).map(|entry| {
            let (index, jump) = (number(entry), self.jump(first.unwrap_or(0), &To::Block(entry), None));
            code!(#index => { #jump })
        });
        let later: TokenStream = later.collect();
        let Some(first) = first else { return (code!(match __to { #later _ => __rt::corrupt() }), 0) };
        if !later.is_empty() {
            let start = number(first);
            statements.push((first, 0, code!(if __to != #start { __rt::cold(); match __to { #later _ => {} } })));
        }
        for (position, &index) in order.iter().enumerate() {
            if let Some(&source) = self.first_breaks.get(&index) {
                let outside = statements.partition_point(|(start, ..)| *start < source);
                let is_inside_one = statements.get(outside).is_none_or(|(start, ..)| *start > source);
                let inside = statements.split_off(outside - usize::from(is_inside_one));
                let (start, depth) =
                    (inside[0].0, inside.iter().fold(0, |deepest, (_, depth, _)| deepest.max(depth + 1)));
                let (label, inside) = (self.label(index), inside.into_iter().map(|(.., code)| code));
                statements.push((start, depth, code!(#label: { #(#inside)* })));
            }
            let (code, exit) = (&self.blocks[index].code, self.exit(index, order.get(position + 1).copied()));
            statements.push((index, 0, code!(#code #exit)));
        }
        let nesting = statements.iter().fold(0, |deepest, &(_, depth, _)| deepest.max(depth));
        (statements.into_iter().map(|(.., code)| code).collect(), nesting)
    }

    fn label(&self, block: usize) -> syn::Lifetime {
        syn::Lifetime::new(&format!("'{}", self.blocks[block].label), Span::mixed_site())
    }

    fn exit(&mut self, from: usize, next: Option<usize>) -> TokenStream {
        match &self.blocks[from].exit {
            Exit::Jump(to) => self.jump(from, to, next),
            Exit::If(test, yes, no) if Some(*yes) == next && yes != no => {
                let no = self.jump(from, &To::Block(*no), next);
                code!(if !(#test) { #no })
            }
            Exit::If(test, yes, no) => {
                let (yes, no) = (self.jump(from, &To::Block(*yes), next), self.jump(from, &To::Block(*no), next));
                code!(if #test { #yes } #no)
            }
            Exit::Match(value, arms) => {
                let arms = arms.iter().map(|Arm { pattern, code, to }| {
                    let jump = self.jump(from, to, next);
                    code!(#pattern => { #code #jump })
                });
                code!(match #value { #(#arms)* })
            }
        }
    }

    fn jump(&mut self, from: usize, to: &To, next: Option<usize>) -> TokenStream {
        let to = match to {
            To::Return(value) if self.is_whole => return code!(return #value;),
            To::Return(value) => return code!(return __rt::ControlFlow::Break(#value);),
            To::Block(to) => *to,
        };
        let index = number(to);
        if let Some(returns) = bare_return(self.blocks, to) {
            self.jump(from, returns, None)
        } else if Some(to) == next {
            code!()
        } else if !self.range.contains(&to) {
            code!(return __rt::ControlFlow::Continue(#index);)
        } else if to <= from {
            code!(__to = #index; continue 'run;)
        } else {
            self.first_breaks.entry(to).or_insert(from);
            let label = self.label(to);
            code!(break #label;)
        }
    }
}
