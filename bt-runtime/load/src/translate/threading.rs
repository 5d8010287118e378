//! Cuts jumps short, and drops the instructions that nothing leads to.

use crate::machine::code::{Instruction, Label, Op, Routines};
use crate::types::Context;

/// How far a jump is followed. A circle of them ends there.
const MAX_HOPS: usize = 1000;

impl<C: Context> Instruction<C> {
    fn labels(&mut self) -> impl Iterator<Item = &mut Label> {
        self.to.iter_mut().chain(&mut self.table)
    }
}

pub fn tidy<C: Context>(Routines { instructions, entries, halts }: &mut Routines<C>) {
    let mut resolved: Vec<_> = (0..instructions.len() as Label).collect();
    // Backwards, since most jumps go forwards.
    for start in (0..instructions.len()).rev() {
        let hop = |&at: &Label| {
            Some(&instructions[at as usize])
                .filter(|next| matches!(*next.op, Op::Jump))
                .map(|jump| resolved[jump.to[0] as usize])
        };
        resolved[start] = std::iter::successors(Some(start as Label), hop).take(MAX_HOPS).last().unwrap_or_default();
    }

    // Depth first, so that what runs together lies together.
    let (mut numbers, mut order) = (vec![None; instructions.len()], Vec::new());
    let mut pending: Vec<_> =
        entries.iter().map(|entry| entry.any).chain(halts.iter().flatten().copied()).rev().collect();
    while let Some(at) = pending.pop().map(|at| resolved[at as usize] as usize) {
        if numbers[at].is_none() {
            numbers[at] = Some(order.len() as Label);
            order.push(at);
            pending.extend(instructions[at].labels().map(|label| *label));
        }
    }
    let renumber = |label: &mut Label| *label = numbers[resolved[*label as usize] as usize].unwrap_or_default();
    let mut old: Vec<_> = std::mem::take(instructions).into_iter().map(Some).collect();
    *instructions = order.into_iter().filter_map(|at| old[at].take()).collect();
    let starts =
        entries.iter_mut().flat_map(|entry| [&mut entry.any, &mut entry.usual]).chain(halts.iter_mut().flatten());
    instructions.iter_mut().flat_map(Instruction::labels).chain(starts).for_each(renumber);
}
