//! Builds one routine, from top to bottom like assembly. It knows nothing about behavior trees.

use crate::ir::{Block, BlockId, Call, Case, Exit, FieldId, Flag, NodeId, Op, Operand, Reply, Routine, Test, Update};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label(usize);

pub struct Flow<'a> {
    /// The node that new labels are named after.
    pub node: NodeId,
    closed: Vec<(Vec<Op<'a>>, Exit<Label>)>,
    open: Vec<Op<'a>>,
    /// Each label's name, and the block that it has been placed at.
    labels: Vec<((NodeId, &'static str), Option<usize>)>,
    flags: usize,
}

pub fn case(values: Range<usize>, to: Label) -> Case<Label> {
    Case { values: vec![values], only_if: None, to }
}

impl<'a> Flow<'a> {
    pub fn new(node: NodeId) -> Self {
        Self { node, closed: Vec::new(), open: Vec::new(), labels: Vec::new(), flags: 0 }
    }

    pub fn label(&mut self, name: &'static str) -> Label {
        self.label_of(self.node, name)
    }

    pub fn label_of(&mut self, node: NodeId, name: &'static str) -> Label {
        self.labels.push(((node, name), None));
        Label(self.labels.len() - 1)
    }

    pub fn labels<const N: usize>(&mut self, names: [&'static str; N]) -> [Label; N] {
        names.map(|name| self.label(name))
    }

    /// A flag that is false whenever the routine starts.
    pub fn flag(&mut self) -> Flag {
        self.flags += 1;
        Flag::Local(self.flags - 1)
    }

    /// Puts `label` here. The code before it falls through.
    pub fn place(&mut self, label: Label) {
        if !self.open.is_empty() {
            self.jump(label);
        }
        self.labels[label.0].1 = Some(self.closed.len());
    }

    pub fn run(&mut self, operation: Op<'a>) {
        self.open.push(operation);
    }

    pub fn run_all(&mut self, operations: impl IntoIterator<Item = Op<'a>>) {
        self.open.extend(operations);
    }

    pub fn update(&mut self, field: FieldId, update: Update) {
        self.run(Op::Update(field, update));
    }

    pub fn set(&mut self, flag: Flag, value: impl Into<Test>) {
        self.run(Op::SetFlag(flag, value.into()));
    }

    pub fn close(&mut self, exit: Exit<Label>) {
        let exit = match exit {
            Exit::Branch(Test::Literal(holds), yes, no) => Exit::Jump(if holds { yes } else { no }),
            Exit::Branch(Test::Not(test), yes, no) => Exit::Branch(*test, no, yes),
            exit => exit,
        };
        self.closed.push((std::mem::take(&mut self.open), exit));
    }

    /// Closes the block with an exit that may lead to the code that follows.
    pub fn close_or_go_on(&mut self, exit: impl FnOnce(Label) -> Exit<Label>) {
        let next = self.label("on");
        self.close(exit(next));
        self.place(next);
    }

    pub fn jump(&mut self, to: Label) {
        self.close(Exit::Jump(to));
    }

    pub fn jump_if(&mut self, test: impl Into<Test>, to: Label) {
        self.close_or_go_on(|next| Exit::Branch(test.into(), to, next));
    }

    pub fn jump_unless(&mut self, test: impl Into<Test>, to: Label) {
        self.close_or_go_on(|next| Exit::Branch(test.into(), next, to));
    }

    pub fn branch(&mut self, test: impl Into<Test>, yes: Label, no: Label) {
        self.close(Exit::Branch(test.into(), yes, no));
    }

    /// Builds code that runs only if the test holds.
    pub fn when(&mut self, test: impl Into<Test>, then: impl FnOnce(&mut Self)) {
        let past = self.label("past");
        self.jump_unless(test, past);
        then(self);
        self.place(past);
    }

    /// Jumps by the first case that fits, and goes on if none does.
    pub fn switch(&mut self, operand: Operand, cases: Vec<Case<Label>>) {
        if !cases.is_empty() {
            self.close_or_go_on(|next| Exit::Switch(operand, cases, next));
        }
    }

    /// The same where one must fit, so that the last needs no test.
    pub fn dispatch(&mut self, operand: Operand, mut cases: Vec<Case<Label>>) {
        match cases.pop() {
            None => self.reply(Reply::Neither),
            Some(only) if cases.is_empty() => self.jump(only.to),
            Some(last) => self.close(Exit::Switch(operand, cases, last.to)),
        }
    }

    /// Calls something that succeeds, fails or runs.
    pub fn call(&mut self, call: Call, [success, failure, running]: [Label; 3]) {
        self.close(Exit::Call(call, [success, failure, running, failure]));
    }

    pub fn reply(&mut self, reply: Reply) {
        self.close(Exit::Return(reply));
    }

    pub fn reply_at(&mut self, label: Label, reply: Reply) {
        self.place(label);
        self.reply(reply);
    }

    /// The blocks that can be reached, in order, with jumps to jumps cut short. Falling off the end gives no result.
    pub fn finish(mut self) -> Routine<'a> {
        self.reply(Reply::Neither);
        let placed = |label: Label| self.labels[label.0].1.expect("each label that is jumped to is placed");
        let blocks: Vec<_> = self.closed.into_iter().map(|(operations, exit)| (operations, exit.map(placed))).collect();

        // Backwards, so that each forward jump finds its target already resolved.
        let mut resolved: Vec<_> = (0..blocks.len()).collect();
        for (index, (operations, exit)) in blocks.iter().enumerate().rev() {
            if let (Exit::Jump(to), true) = (exit, operations.is_empty()) {
                resolved[index] = resolved[*to];
            }
        }

        let mut reached = vec![false; blocks.len()];
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                pending.extend(blocks[index].1.targets().into_iter().map(|to| resolved[to]));
            }
        }

        // A block goes by the label that was made first, which is that of the outermost node.
        let mut names = vec![(self.node, "start"); blocks.len()];
        for (name, block) in self.labels.iter().rev().filter_map(|(name, block)| Some((*name, (*block)?))) {
            names[block] = name;
        }
        let count_before =
            |count: &mut usize, &is_reached: &bool| Some(std::mem::replace(count, *count + usize::from(is_reached)));
        let renumbered: Vec<_> = reached.iter().scan(0, count_before).collect();
        let kept = blocks.into_iter().zip(names).zip(reached).filter(|(_, is_reached)| *is_reached);
        let blocks = kept.map(|(((operations, exit), name), _)| Block {
            name,
            operations,
            exit: exit.map(|to| BlockId(renumbered[resolved[to]])),
        });
        Routine { blocks: blocks.collect(), flags: self.flags }
    }
}
