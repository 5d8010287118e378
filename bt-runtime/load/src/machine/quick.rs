//! The commonest instructions, in the form that the interpreter's loop reads with the fewest loads and tests.

use super::code::{CellOp, Instruction, Leaf, Number, Op, Watch};
use crate::expressions::{Condition, Expr, Literals, Threshold};
use crate::library::{Asked, TestLiterally};
use crate::types::Context;
use bt_compiler::ir::Request;
use std::sync::Arc;

/// With a tag of its own, since one that is packed into a field takes arithmetic to read.
#[repr(u8)]
pub enum Quick<C: Context> {
    /// The instruction's [`Op`] says what it does.
    No,
    Within(Gate),
    Switch {
        mark: u32,
        first: u32,
    },
    /// A switch on anything else.
    Case(Number, u32),
    SetMark(u32, u16),
    Fail,
    Erred,
    Set(u8, u64),
    /// With its argument.
    Routine(u32),
    Subtree(u32, Asked),
    Cell(u32, Box<CellOp>),
    Compare(Box<Watch<C>>),
    /// These three go the third way if their gate is shut.
    TestLeaf(Gate, TestLiterally<C>, Box<Literals>),
    Test(Gate, Box<Expr>),
    Threshold(Gate, Box<Threshold>),
    Leaf(Arc<Leaf>),
    /// An action that has only literals, and whose value nothing takes.
    Act(Arc<Leaf>, Box<Literals>),
}

/// Open if a mark is among some values, which may wrap around.
#[derive(Clone, Copy)]
pub struct Gate {
    mark: u32,
    first: u16,
    /// One less than how many there are.
    more: u16,
}

impl Gate {
    const OPEN: Self = Self { mark: 0, first: 0, more: u16::MAX };

    #[inline(always)]
    pub fn is_open(&self, marks: &[u16]) -> bool {
        marks[self.mark as usize].wrapping_sub(self.first) <= self.more
    }

    fn opposite(self) -> Self {
        Self { first: self.first.wrapping_add(self.more + 1), more: !(self.more + 1), ..self }
    }
}

impl<C: Context> Quick<C> {
    fn of(&Instruction { ref op, node, .. }: &Instruction<C>) -> Self {
        match **op {
            Op::Within { mark, first, count } => Self::Within(Gate { mark: mark as u32, first, more: count - 1 }),
            Op::Switch(Number::Mark(mark), first) => Self::Switch { mark: mark as u32, first: first as u32 },
            Op::Switch(number, first) => Self::Case(number, first as u32),
            Op::SetMark(mark, value) => Self::SetMark(mark as u32, value),
            Op::FillMarks(ref marks, value) if marks.len() == 1 => Self::SetMark(marks.start as u32, value),
            Op::Fail => Self::Fail,
            Op::Erred => Self::Erred,
            Op::Set(register, Number::Literal(value)) => Self::Set(register as u8, value),
            Op::Routine(Number::Literal(argument)) => Self::Routine(argument as u32),
            Op::Subtree(subtree, request, Number::Literal(argument), is_prepared) if request != Request::Protection => {
                Self::Subtree(subtree as u32, Asked { request, argument: argument as u32, node, is_prepared })
            }
            Op::Cell(cell, ref op) => Self::Cell(cell as u32, Box::new(op.clone())),
            Op::Compare(ref watch) => Self::Compare(Box::new(Watch { sources: Arc::clone(&watch.sources), ..*watch })),
            Op::Leaf(ref leaf) => match leaf.literals.clone() {
                Some(literals) if !leaf.is_test => Self::Act(Arc::clone(leaf), Box::new(literals)),
                _ => Self::Leaf(Arc::clone(leaf)),
            },
            _ => Self::test(op, Gate::OPEN).unwrap_or(Self::No),
        }
    }

    fn test(op: &Op<C>, gate: Gate) -> Option<Self> {
        let Op::Test(condition) = op else { return None };
        match &**condition {
            Condition::Leaf(test, list) => Some(Self::TestLeaf(gate, test.literally, Box::new(Literals::of(list)?))),
            Condition::Plain(test) => Some(match Threshold::of(test) {
                Some(threshold) => Self::Threshold(gate, Box::new(threshold)),
                None => Self::Test(gate, Box::new(test.clone())),
            }),
            _ => None,
        }
    }
}

/// Gives each instruction its quick form. The test of a mark takes in a condition that follows it, as an observer's does.
pub fn choose<C: Context>(instructions: &mut [Instruction<C>]) {
    instructions.iter_mut().for_each(|instruction| instruction.quick = Quick::of(instruction));
    for at in 0..instructions.len() {
        let Instruction { quick: Quick::Within(gate), to: [yes, no, ..], .. } = instructions[at] else { continue };
        let joined = [(gate, yes, no), (gate.opposite(), no, yes)].into_iter().find_map(|(gate, open, shut)| {
            let &Instruction { ref op, to: [holds, does_not, _, erred], node, blame, .. } =
                instructions.get(open as usize)?;
            Some((Quick::test(op, gate)?, [holds, does_not, shut, erred], node, blame))
        });
        if let Some(joined) = joined {
            let Instruction { quick, to, node, blame, .. } = &mut instructions[at];
            (*quick, *to, *node, *blame) = joined;
        }
    }
}
