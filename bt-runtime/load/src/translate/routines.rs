//! Flattens the IR's blocks and nested tests into instructions, and leaves out what the tree's facts rule out.
//!
//! Each piece is translated after what follows it, so it is given the labels that it leads to and gives its own.

use super::fields::push;
use super::sites::Ready;
use super::tree::Translator;
use crate::expressions::{Condition, Kind};
use crate::machine::code::{
    CellOp, Entry, Gathering, Index, Instruction, Label, Leaf, Number, Op, Ranked, Region, Routines, Watch,
};
use crate::machine::quick::{self, Quick};
use crate::machine::store::{Location, NewCell};
use crate::types::{Context, Scalar};
use crate::typing::{Checked, Reported};
use bt_compiler::ir::{
    self, ChildRequest, Exit, Fact, FieldId, Flag, NodeId, Operand, Part, Query, Request, RoutineId, SiteId, Target,
    Test, Update, Usage,
};
use bt_core::Wake;
use bt_core::machine::{Aim, Arming, Blame, Halter, Length, Reply};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

struct Writer<'w, 't, 'a, 'k, C: Context> {
    tree: &'w mut Translator<'t, 'a, 'k, C>,
    regions: &'w [Region],
    is_traced: bool,
    instructions: Vec<Instruction<C>>,
    /// Each routine's first instruction.
    starts: BTreeMap<RoutineId, Label>,
    /// The numbers of the flags of the routine being translated.
    flags: Range<usize>,
    jump: Arc<Op<C>>,
}

pub fn translate<C: Context>(
    tree: &mut Translator<'_, '_, '_, C>,
    regions: &[Region],
    is_traced: bool,
) -> Checked<Routines<C>> {
    let program = tree.program;
    let (instructions, starts, flags) = Default::default();
    let mut writer = Writer { tree, regions, is_traced, instructions, starts, flags, jump: Arc::new(Op::Jump) };
    writer.starts = program.routines.keys().map(|&id| (id, writer.then(Op::Jump, 0))).collect();
    for (id, routine) in &program.routines {
        writer.instructions[writer.starts[id] as usize].to = [writer.routine(routine)?; 4];
    }
    let halt = |region| writer.starts.get(&RoutineId::Halt(region)).copied().filter(|_| writer.tree.renews());
    let halts = writer.tree.layout.regions().map(halt).collect();
    let [fails, succeeds] = [Reply::Failure, Reply::Success].map(|reply| writer.reply(reply));
    let mut entries = [fails; Request::Disarm as usize + 1];
    entries[Request::Opens as usize] = succeeds;
    program.entries.iter().for_each(|(&request, routine)| entries[request as usize] = writer.starts[routine]);
    let entries = entries.map(|start| Entry { any: start, usual: start });
    let mut routines = Routines { instructions: writer.instructions, entries, halts };
    super::threading::tidy(&mut routines);
    super::versions::specialise(&mut routines, writer.flags.end, &mut writer.tree.blueprint.marks);
    quick::choose(&mut routines.instructions);
    Ok(routines)
}

fn halter(halter: Option<ir::Halter>) -> Halter {
    let Some(ir::Halter { node, aim }) = halter else { return Halter::NONE };
    match aim {
        ir::Aim::Fail => Halter(node.0 as u16, Aim::Fail),
        ir::Aim::Restart => Halter(node.0 as u16, Aim::Restart),
        ir::Aim::Enter => Halter(node.0 as u16, Aim::Enter),
        ir::Aim::Outside => Halter::OUTSIDE,
        ir::Aim::Reset => Halter::RESET,
        ir::Aim::Paused => Halter::PAUSED,
    }
}

fn arming(arming: ir::Arming) -> u16 {
    u16::from(match arming {
        ir::Arming::Off => Arming::OFF,
        ir::Arming::Low => Arming::LOW,
        ir::Arming::High => Arming::HIGH,
        ir::Arming::Pending => Arming::PENDING,
    })
}

impl<'a, C: Context> Writer<'_, '_, 'a, '_, C> {
    fn add(&mut self, op: Op<C>, to: [Label; 4], node: NodeId, blame: Blame) -> Label {
        let op = if let Op::Jump = op { Arc::clone(&self.jump) } else { Arc::new(op) };
        let instruction = Instruction { quick: Quick::No, op, to, table: Box::default(), node: node.0 as u32, blame };
        push(&mut self.instructions, instruction) as Label
    }

    fn with_table(&mut self, label: Label, table: impl Into<Box<[Label]>>) -> Label {
        self.instructions[label as usize].table = table.into();
        label
    }

    fn then_at(&mut self, node: NodeId, op: Op<C>, next: Label) -> Label {
        self.add(op, [next; 4], node, Blame::Observes)
    }

    fn then(&mut self, op: Op<C>, next: Label) -> Label {
        self.then_at(NodeId::ROOT, op, next)
    }

    fn reply(&mut self, reply: Reply) -> Label {
        self.then(Op::Return(reply), self.instructions.len() as Label)
    }

    fn branch(&mut self, op: Op<C>, yes: Label, no: Label) -> Label {
        self.add(op, [yes, no, no, no], NodeId::ROOT, Blame::Observes)
    }

    fn within(&mut self, mark: Index, values: Range<usize>, yes: Label, no: Label) -> Label {
        if values.is_empty() || yes == no {
            return no;
        }
        self.branch(Op::Within { mark, first: values.start as u16, count: values.len() as u16 }, yes, no)
    }

    fn is(&mut self, mark: Index, value: u16, yes: Label, no: Label) -> Label {
        self.within(mark, value.into()..usize::from(value) + 1, yes, no)
    }

    fn index(&self, field: FieldId) -> Checked<Index> {
        self.tree.index(field).ok_or(Reported)
    }

    fn region(&self, id: NodeId) -> Index {
        self.tree.regions[&self.tree.layout[id].region]
    }

    fn deadline(&self, id: NodeId) -> Checked<Index> {
        self.regions[self.region(id)].deadline.ok_or(Reported)
    }

    fn arrive(&mut self, id: NodeId, next: Label) -> Label {
        self.then(Op::SetMark(self.region(id), self.tree.layout[id].stop().0 as u16), next)
    }

    fn leaf(&self, site: SiteId) -> Checked<Arc<Leaf>> {
        if let Ready::Leaf(leaf) = &self.tree.sites[&site] { Ok(Arc::clone(leaf)) } else { Err(Reported) }
    }

    fn watch(&mut self, site: SiteId, field: FieldId) -> Checked<Watch<C>> {
        Ok(Watch { sources: self.tree.sources(site)?, first: self.index(field)? })
    }

    fn routine(&mut self, routine: &ir::Routine<'a>) -> Checked<Label> {
        let flags = self.flags.end..self.flags.end + routine.flags;
        self.flags = flags.clone();
        let first = self.instructions.len() as Label;
        routine.blocks.iter().for_each(|_| _ = self.then(Op::Jump, 0));
        for (label, block) in (first..).zip(&routine.blocks) {
            let exit = self.exit(&block.exit, |to| first + to.0 as Label)?;
            let start =
                block.operations.iter().rev().try_fold(exit, |next, operation| self.operation(operation, next))?;
            self.instructions[label as usize].to = [start; 4];
        }
        Ok(self.then(Op::ClearFlags(flags), first))
    }

    fn exit(&mut self, exit: &Exit<ir::BlockId>, label: impl Fn(ir::BlockId) -> Label) -> Checked<Label> {
        match exit {
            Exit::Jump(to) => Ok(label(*to)),
            Exit::Branch(test, yes, no) => self.test(test, label(*yes), label(*no)),
            Exit::Switch(operand, cases, otherwise) => {
                let mut ranges = Vec::new();
                for case in cases {
                    if case.only_if.map_or(Ok(Some(true)), |fact| self.fact(fact))? == Some(true) {
                        ranges.extend(case.values.iter().map(|values| (values.clone(), label(case.to))));
                    }
                }
                self.switch(*operand, &ranges, label(*otherwise))
            }
            Exit::Call(call, to) => self.call(call, to.map(label)),
            Exit::Try { .. } => {
                let Exit::Try { site, blame, usage, erred } = exit.clone().map(label) else { return Err(Reported) };
                self.attempt(
                    site,
                    if blame == ir::Blame::Fails { Blame::Fails } else { Blame::Observes },
                    &usage,
                    erred,
                )
            }
            Exit::Return(reply) => {
                Ok(self.reply([Reply::Success, Reply::Failure, Reply::Running, Reply::Neither][*reply as usize]))
            }
        }
    }

    fn switch(&mut self, operand: Operand, ranges: &[(Range<usize>, Label)], otherwise: Label) -> Checked<Label> {
        // A range may be open, and a table cannot.
        const END: usize = u16::MAX as usize + 1;
        let value = self.number(operand)?;
        match (value, ranges) {
            (Number::Mark(mark), [(values, to)]) => return Ok(self.within(mark, values.clone(), *to, otherwise)),
            (_, [(values, to)]) => return Ok(self.branch(Op::Among(value, values.clone()), *to, otherwise)),
            _ => {}
        }
        let first = ranges.iter().map(|(values, _)| values.start).min().unwrap_or(0);
        let end = ranges.iter().map(|(values, _)| values.end.min(END)).max().unwrap_or(0);
        let mut table = vec![otherwise; end.saturating_sub(first)];
        for (values, to) in ranges.iter().rev().filter(|(values, _)| !values.is_empty()) {
            table[values.start - first..values.end.min(END) - first].fill(*to);
        }
        let switch = self.then(Op::Switch(value, first), otherwise);
        Ok(self.with_table(switch, table))
    }

    fn number(&self, operand: Operand) -> Checked<Number> {
        Ok(match operand {
            Operand::Literal(value) => Number::Literal(value),
            Operand::Number(number) => Number::Register(number as usize),
            Operand::Argument => Number::Argument,
            // Only a call is given one, and it tests that.
            Operand::Flag(Flag::Local(_)) => return Err(Reported),
            Operand::Flag(flag) => Number::Mode(flag),
            Operand::Counter(region) => Number::Mark(self.tree.regions[&region]),
            Operand::Period(field) => Number::Period(self.index(field)?),
            Operand::Next(field) if field.part == Part::Rivals => {
                Number::NextRival(self.index(field.node.field(Part::Order))?)
            }
            Operand::Next(field) => Number::Next(self.index(field)?),
        })
    }

    /// `None` if it depends on the caller.
    fn fact(&mut self, fact: Fact) -> Checked<Option<bool>> {
        let tree = &mut *self.tree;
        Ok(Some(match fact {
            Fact::Resumes if tree.file_keeps_places => return Ok(None),
            Fact::Resumes => false,
            Fact::Renews => tree.renews(),
            Fact::Lingers => tree.traits.lingers,
            Fact::Protects => tree.traits.protects,
            Fact::Arms(id) => !tree.layout[id].slots.is_empty() || tree.callees_in(id).any(|facts| facts.traits.arms),
            Fact::IsTest(id) => tree.callees_in(id).all(|facts| facts.is_test),
            Fact::CanRun(id) => tree.callees_in(id).any(|facts| facts.can_run),
            Fact::HasSignals(site) => tree.sources(site)?.stamps > 0,
            Fact::Hears(id) => tree.hears(id),
        }))
    }

    fn test(&mut self, test: &Test, yes: Label, no: Label) -> Checked<Label> {
        let known = |holds| if holds { yes } else { no };
        Ok(match test {
            Test::Literal(holds) => known(*holds),
            Test::Not(inner) => self.test(inner, no, yes)?,
            Test::All(tests) => tests.iter().rev().try_fold(yes, |rest, test| self.test(test, rest, no))?,
            Test::Any(tests) => tests.iter().rev().try_fold(no, |rest, test| self.test(test, yes, rest))?,
            Test::Fact(fact) => self.fact(*fact)?.map_or_else(|| self.branch(Op::Resumes, yes, no), known),
            Test::Flag(Flag::Local(flag)) => self.branch(Op::Flag(self.flags.start + flag), yes, no),
            Test::Flag(flag) => self.branch(Op::Mode(*flag), yes, no),
            Test::Within(operand, values) => self.switch(*operand, &[(values.clone(), yes)], no)?,
            Test::Is(field, query) => self.query(*field, query, yes, no)?,
            Test::Erred => self.branch(Op::Erred, yes, no),
            Test::HasEvent => self.branch(Op::HasEvent, yes, no),
            Test::HasParameters => self.branch(Op::Full(0), yes, no),
            Test::IsWaiting(id) => {
                let is_due = self.branch(Op::Cell(self.deadline(*id)?, CellOp::Elapsed), no, yes);
                self.is(self.region(*id), self.tree.layout[*id].stop().0 as u16, is_due, no)
            }
            Test::Replies(call, reply) => self.call(call, ir::Reply::ALL.map(|other| known(other == *reply)))?,
            Test::Lingers(call, field, waiter) => {
                let cell = self.tree.index(*field);
                let waits =
                    cell.map_or(no, |cell| self.then(Op::Cell(cell, CellOp::Linger(halter(Some(*waiter)))), yes));
                self.call(call, [no, no, waits, no])?
            }
        })
    }

    fn rule(&self, id: NodeId) -> (usize, usize) {
        let entry = &self.tree.layout[id];
        let threshold = entry.node.threshold().and_then(|written| written.integer());
        (threshold.map_or(entry.children.len(), |threshold| threshold as usize), entry.children.len())
    }

    fn query(&mut self, field: FieldId, query: &Query, yes: Label, no: Label) -> Checked<Label> {
        let Some(index) = self.tree.index(field) else {
            let holds = matches!(query, Query::Stage(ir::Stage::Running) | Query::Halter(None));
            return Ok(if holds { yes } else { no });
        };
        let op = match query {
            Query::Bit => return Ok(self.is(index, 1, yes, no)),
            Query::Armed(state) => return Ok(self.is(index, arming(*state), yes, no)),
            Query::Stage(stage) => return Ok(self.is(index, *stage as u16, yes, no)),
            Query::Full if field.part == Part::Renewal => return Ok(self.is(index, 0, no, yes)),
            Query::Full if matches!(self.tree.location(field), Location::Value(_)) => {
                return Ok(self.branch(Op::Full(index), yes, no));
            }
            Query::Renewed(site) => {
                return self.watch(*site, field).map(|watch| self.branch(Op::Renewed(watch), yes, no));
            }
            // A tracer hears of every look.
            Query::Quiet(site) if self.is_traced || !self.tree.sources(*site)?.is_complete => return Ok(no),
            Query::Quiet(site) => return self.watch(*site, field).map(|watch| self.branch(Op::Quiet(watch), yes, no)),
            Query::Polls(is_forced) => {
                let [forced, usual] =
                    [true, false].map(|is_forced| self.branch(Op::Cell(index, CellOp::Polls(is_forced)), yes, no));
                return self.test(is_forced, forced, usual);
            }
            Query::Full => CellOp::HasFailure,
            Query::Halter(waiter) => CellOp::IsHalter(halter(*waiter)),
            Query::Silences(node) => CellOp::Silences(node.0 as u16),
            Query::Elapsed => CellOp::Elapsed,
            Query::CountsDown => CellOp::CountsDown,
            Query::JustLost => CellOp::JustLost(self.rule(field.node).0, self.rule(field.node).1),
            Query::BeginsWait { backs_off } => CellOp::BeginsWait {
                backs_off: *backs_off,
                longest: self.tree.index(field.node.field(Part::LongestPause)),
            },
            Query::Over => CellOp::Over,
            Query::Polled => CellOp::Polled,
            Query::Expires => CellOp::Expires,
        };
        Ok(self.branch(Op::Cell(index, op), yes, no))
    }

    /// One of two versions of an instruction, by a test.
    fn by_test(&mut self, test: &Test, node: NodeId, op: impl Fn(bool) -> Op<C>, next: Label) -> Checked<Label> {
        if let Test::Literal(holds) = test {
            return Ok(self.then_at(node, op(*holds), next));
        }
        let [yes, no] = [true, false].map(|holds| self.then_at(node, op(holds), next));
        self.test(test, yes, no)
    }

    fn set_flag(&mut self, flag: Flag, value: &Test, next: Label) -> Checked<Label> {
        let flags = self.flags.start;
        let op = |holds: bool| {
            if let Flag::Local(index) = flag { Op::SetFlag(flags + index, holds) } else { Op::SetMode(flag, holds) }
        };
        self.by_test(value, NodeId::ROOT, op, next)
    }

    fn call(&mut self, call: &ir::Call, mut to: [Label; 4]) -> Checked<Label> {
        let blueprint = &mut self.tree.blueprint;
        let changed = call.modes.iter().filter(|(flag, _)| !matches!(flag, Flag::EventUsed | Flag::EventRead));
        let modes: Vec<_> =
            changed.zip(self.flags.len()..).map(|((flag, value), kept)| (*flag, value, Flag::Local(kept))).collect();
        self.flags.end += modes.len();
        let resumable = call.resumable_since.map(|since| {
            (since, push(&mut blueprint.marks, 0), push(&mut blueprint.cells, NewCell::For(Part::Period)))
        });
        let after = to;
        for way in 0..to.len() {
            to[way] = match after[..way].iter().position(|&other| other == after[way]) {
                Some(same) => to[same],
                None => {
                    let next = resumable
                        .map_or(after[way], |(_, mark, cell)| self.then(Op::EndResumable { mark, cell }, after[way]));
                    modes.iter().try_fold(next, |next, &(flag, _, kept)| self.set_flag(flag, &kept.into(), next))?
                }
            };
        }
        let mut start = if let Operand::Flag(flag) = call.argument {
            let [set, clear] = [1, 0].map(|value| self.target(call.target, Number::Literal(value), to));
            self.test(&flag.into(), set?, clear?)?
        } else {
            self.target(call.target, self.number(call.argument)?, to)?
        };
        if let Some((since, mark, cell)) = resumable {
            start = self.then(Op::BeginResumable { since: self.index(since)?, mark, cell }, start);
        }
        start = modes.iter().rev().try_fold(start, |next, &(flag, value, _)| self.set_flag(flag, value, next))?;
        modes.iter().try_fold(start, |next, &(flag, _, kept)| self.set_flag(kept, &flag.into(), next))
    }

    fn target(&mut self, target: Target, argument: Number, to: [Label; 4]) -> Checked<Label> {
        let fails = [to[0], to[1], to[2], to[1]];
        let (op, to, node, blame) = match target {
            Target::Routine(routine) => {
                let call = self.add(Op::Routine(argument), to, NodeId::ROOT, Blame::Observes);
                return Ok(self.with_table(call, [self.starts[&routine]]));
            }
            Target::Leaf(site) => match &self.tree.sites[&site] {
                Ready::Make(making) => {
                    (Op::Inline(Arc::clone(making), self.region(site.node)), fails, site.node, Blame::Acts)
                }
                _ => (Op::Leaf(self.leaf(site)?), fails, site.node, Blame::Acts),
            },
            Target::Control(site) => {
                let child = |request| self.starts[&RoutineId::Child(site.node, request)];
                let [step, halt, opens, forget] =
                    [ChildRequest::Step, ChildRequest::Halt, ChildRequest::Opens, ChildRequest::Forget].map(child);
                let routines = [step, halt, opens, forget, self.starts[&RoutineId::ChildStatus(site.node)]];
                let call = self.add(Op::Control(self.leaf(site)?), fails, site.node, Blame::Controls);
                return Ok(self.with_table(call, routines));
            }
            Target::Test(site) => (Op::AskLeaf(self.leaf(site)?), to, site.node, Blame::Observes),
            Target::OnHalt(_) if !self.tree.traits.has_halt_hook => return Ok(to[3]),
            Target::OnHalt(region) => (Op::OnHalt(self.tree.regions[&region]), to, NodeId::ROOT, Blame::Observes),
            Target::Renew(region) => (Op::Renew(self.tree.regions[&region]), to, NodeId::ROOT, Blame::Observes),
            Target::CutShort(id) => (Op::CutShort, to, id, Blame::Observes),
            Target::Subtree(id, request) => return self.ask_subtree(id, request, argument, false, to),
            Target::AskSubtree(id, request, site) => {
                let ask = self.ask_subtree(id, request, argument, true, to)?;
                (
                    Op::Prepare(self.index(id.field(Part::Subtree))?, site.map(|site| self.list(site)).transpose()?),
                    [ask, ask, ask, to[3]],
                    id,
                    Blame::Observes,
                )
            }
            Target::Tally(id) => {
                let ((threshold, children), waits) = (self.rule(id), self.tree.layout[id].node.waits_for_all());
                (
                    Op::Cell(self.index(id.field(Part::Tally))?, CellOp::Tally(threshold, children, waits)),
                    to,
                    id,
                    Blame::Observes,
                )
            }
            Target::TickChosen(_) | Target::HaltChosen(_) => return Err(Reported),
        };
        Ok(self.add(op, to, node, blame))
    }

    fn ask_subtree(
        &mut self,
        id: NodeId,
        request: Request,
        argument: Number,
        is_prepared: bool,
        to: [Label; 4],
    ) -> Checked<Label> {
        let is_about_observers =
            matches!(request, Request::Look | Request::MayFire | Request::Disarm | Request::WakeArmed);
        if is_about_observers && self.fact(Fact::Arms(id))? == Some(false) {
            return Ok(to[1]);
        }
        Ok(self.add(
            Op::Subtree(self.index(id.field(Part::Subtree))?, request, argument, is_prepared),
            to,
            id,
            Blame::Observes,
        ))
    }

    fn list(&self, site: SiteId) -> Checked<Arc<[crate::expressions::Expr]>> {
        if let Ready::List(list) = &self.tree.sites[&site] { Ok(Arc::clone(list)) } else { Err(Reported) }
    }

    fn attempt(&mut self, site: SiteId, blame: Blame, usage: &Usage<Label>, erred: Label) -> Checked<Label> {
        let order = || self.index(site.node.field(Part::Order));
        let (op, yes, no) = match (&self.tree.sites[&site], usage) {
            (Ready::Test(condition), &Usage::Decide(yes, no)) => {
                return Ok(self.decide(&Arc::clone(condition), [yes, no, erred], site.node, blame));
            }
            (Ready::Bind(test, into), &Usage::Decide(yes, no)) => (Op::Bind(Arc::clone(test), *into), yes, no),
            (Ready::When(test), &Usage::Decide(yes, no)) => (Op::When(Arc::clone(test)), yes, no),
            (Ready::NextItem(items, item), &Usage::Decide(yes, no)) => {
                (Op::NextItem { items: self.index(*items)?, item: self.index(*item)? }, yes, no)
            }
            (Ready::Measure(value), &Usage::Store(number, next)) => match value.kind {
                Kind::Scalar(Scalar::Duration(length)) => {
                    (Op::Set(number as usize, Number::Literal(Length(length).nanos())), next, next)
                }
                _ => (Op::Measure(Arc::clone(value), number as usize), next, next),
            },
            (Ready::Float(value, option), &Usage::Store(number, next)) => {
                (Op::Float(Arc::clone(value), option, number as u8), next, next)
            }
            (Ready::Arms(arms), &Usage::Store(number, next)) => {
                (Op::Arm(Arc::clone(arms), number as usize), next, next)
            }
            (Ready::Make(making), &Usage::Ignore(next)) => (Op::Make(Arc::clone(making)), next, next),
            (Ready::Items(source, field), &Usage::Ignore(next)) => {
                (Op::StartItems(Arc::clone(source), self.index(*field)?), next, next)
            }
            (Ready::Signals, &Usage::Compare(seen, fired, quiet)) => {
                (Op::Compare(self.watch(site, seen)?), quiet, fired)
            }
            (_, &Usage::Rank { is_random, then, .. }) => (
                Op::Rank(self.list(site)?, order()?, if is_random { Ranked::ByWeight } else { Ranked::ByScore }),
                then,
                then,
            ),
            (_, &Usage::Challenge(_, next)) => (Op::Rank(self.list(site)?, order()?, Ranked::AsRivals), next, next),
            (_, &Usage::EnterSubtree(next)) => {
                let (subtree, enter) =
                    (self.index(site.node.field(Part::Subtree))?, self.enter_subtree(site.node, next)?);
                (Op::Prepare(subtree, Some(self.list(site)?)), enter, enter)
            }
            _ => return Err(Reported),
        };
        Ok(self.add(op, [yes, no, erred, erred], site.node, blame))
    }

    /// Each operand is an instruction, so that it has its quick form.
    fn decide(
        &mut self,
        condition: &Arc<Condition<C>>,
        [yes, no, erred]: [Label; 3],
        node: NodeId,
        blame: Blame,
    ) -> Label {
        match &**condition {
            Condition::Not(inner) => self.decide(inner, [no, yes, erred], node, blame),
            Condition::All(parts) => {
                parts.iter().rfold(yes, |rest, part| self.decide(part, [rest, no, erred], node, blame))
            }
            Condition::Any(parts) => {
                parts.iter().rfold(no, |rest, part| self.decide(part, [yes, rest, erred], node, blame))
            }
            _ => self.add(Op::Test(Arc::clone(condition)), [yes, no, erred, erred], node, blame),
        }
    }

    fn enter_subtree(&mut self, id: NodeId, next: Label) -> Checked<Label> {
        let arrive = self.arrive(id, next);
        Ok(self.then(Op::EnterSubtree(self.index(id.field(Part::Subtree))?), arrive))
    }

    fn operation(&mut self, operation: &ir::Op<'a>, next: Label) -> Checked<Label> {
        use ir::Op as Ir;
        let regions = &self.tree.regions;
        let op = match operation {
            Ir::Trace(..) | Ir::TraceHalt(_) | Ir::TraceStopping(_) | Ir::Audit(..) if !self.is_traced => {
                return Ok(next);
            }
            Ir::Trace(id, event) => return Ok(self.then_at(*id, Op::Trace(*event), next)),
            Ir::TraceHalt(region) => Op::TraceHalt(regions[region], region.first().0 as u32),
            Ir::TraceStopping(region) => Op::TraceStopping(regions[region]),
            Ir::Audit(site, believed) => {
                let Ready::Test(condition) = &self.tree.sites[site] else { return Err(Reported) };
                let condition = Arc::clone(condition);
                return self.by_test(believed, site.node, |believed| Op::Audit(Arc::clone(&condition), believed), next);
            }
            Ir::Rare => return Ok(next),
            Ir::Fail => Op::Fail,
            Ir::TimeOut => Op::TimeOut,
            Ir::Propagate => Op::Propagate,
            Ir::Set(number, value) => Op::Set(*number as usize, self.number(*value)?),
            Ir::Draw => Op::Draw,
            Ir::SetFlag(flag, value) => return self.set_flag(*flag, value, next),
            Ir::Call(call) => return self.call(call, [next; 4]),
            Ir::Hook(site, succeeded) => {
                let Ready::Hook(hook) = &self.tree.sites[site] else { return Err(Reported) };
                let hook = Arc::clone(hook);
                return self.by_test(
                    succeeded.as_ref().unwrap_or(&true.into()),
                    site.node,
                    |holds| Op::Hook(Arc::clone(&hook), holds),
                    next,
                );
            }
            Ir::MoveTo(region, stop) => Op::SetMark(regions[region], stop.0 as u16),
            Ir::StepBack(region) => Op::StepBack(regions[region]),
            Ir::Vacate(region) => Op::Vacate(regions[region]),
            Ir::StartWait(id, length) => {
                let arrive = self.arrive(*id, next);
                return Ok(self.then(Op::Cell(self.deadline(*id)?, CellOp::StartTimer(self.number(*length)?)), arrive));
            }
            Ir::ShiftWait(id) => Op::Cell(self.deadline(*id)?, CellOp::Shift),
            Ir::EnterSubtree(id) => return self.enter_subtree(*id, next),
            Ir::Seed(_) => return Err(Reported),
            Ir::Update(field, update) => return self.update(*field, update, next),
            Ir::Disarm(slots) => {
                Op::FillMarks(regions.len() + slots.start..regions.len() + slots.end, Arming::OFF.into())
            }
            Ir::Gather(_, into, gathering) => self.gathering(into.field, gathering)?,
            Ir::TakeValue(_, None) => return Ok(next),
            Ir::TakeValue(id, Some(into)) => {
                Op::TakeValue(self.index(id.field(Part::Subtree))?, self.index(into.field)?)
            }
            Ir::Wake(wake) => return self.wake(wake, next),
        };
        Ok(self.then(op, next))
    }

    fn gathering(&mut self, into: FieldId, gathering: &ir::Gathering) -> Checked<Op<C>> {
        let (into, ty) = self.tree.value(into)?;
        let indices = |fields: &[FieldId]| fields.iter().map(|&field| self.index(field)).collect::<Checked<_>>();
        let gathering = match gathering {
            ir::Gathering::Same(field) => Gathering::Same(self.index(*field)?),
            ir::Gathering::Tuple(fields) => Gathering::Whole(ty, indices(fields)?),
            ir::Gathering::Array(field) => Gathering::Whole(ty, indices(&[*field])?),
            ir::Gathering::Options(fields) => Gathering::Options(ty, indices(fields)?),
            ir::Gathering::Optional(field) => Gathering::Optional(ty, self.index(*field)?),
        };
        Ok(Op::Gather(into, Box::new(gathering)))
    }

    fn update(&mut self, field: FieldId, update: &Update, next: Label) -> Checked<Label> {
        let (Some(index), node) = (self.tree.index(field), field.node) else { return Ok(next) };
        let error = || self.index(node.field(Part::Error));
        let op = match update {
            Update::Release => match self.tree.location(field).clone() {
                Location::Mark(mark, blank) => return Ok(self.then(Op::SetMark(mark, blank), next)),
                Location::Stamps(stamps) if stamps.is_empty() => return Ok(next),
                location => return Ok(self.then_at(node, Op::Release(location), next)),
            },
            Update::SetBit(value) => return Ok(self.then(Op::SetMark(index, (*value).into()), next)),
            Update::Arm(state) => return Ok(self.then(Op::SetMark(index, arming(*state)), next)),
            Update::SetStage(stage) => return Ok(self.then(Op::SetMark(index, *stage as u16), next)),
            Update::NoteError => {
                let keep = self.then(Op::Cell(error()?, CellOp::KeepError), next);
                let note = self.then(Op::SetMark(index, 1), keep);
                return Ok(self.branch(Op::Erred, note, next));
            }
            Update::PreferError => {
                let prefer = self.then_at(node, Op::Cell(error()?, CellOp::PreferError), next);
                return Ok(self.is(index, 1, prefer, next));
            }
            Update::Snapshot(site) if self.tree.sources(*site)?.stamps == 0 => return Ok(next),
            Update::Snapshot(site) => {
                return self.watch(*site, field).map(|watch| self.then(Op::Snapshot(watch), next));
            }
            Update::Store(value) => CellOp::Store(self.number(*value)?),
            Update::SetHalter(waiter) => CellOp::SetHalter(halter(*waiter)),
            Update::StartTimer(length) => CellOp::StartTimer(self.number(*length)?),
            Update::Shift => CellOp::Shift,
            Update::NoteTime => CellOp::NoteTime,
            Update::RecallTime => CellOp::RecallTime,
            Update::KeepFailure => CellOp::KeepFailure,
            Update::ReplayFailure => CellOp::ReplayFailure,
            Update::Count { succeeded } => CellOp::Count(*succeeded),
            Update::StartPause(length) => CellOp::StartPause(self.number(*length)?),
            Update::SetBackoff(factor) => CellOp::SetBackoff(self.number(*factor)?),
            Update::SetMax(length) => CellOp::SetMax(self.number(*length)?),
            Update::StartBeat(period) => CellOp::StartBeat(self.number(*period)?),
            Update::TakeBeat => CellOp::TakeBeat,
            Update::SetPeriod(period) => CellOp::SetPeriod(self.number(*period)?),
            Update::Restart => CellOp::Restart,
            Update::Cancel => CellOp::Cancel,
            Update::Adopt(_) => CellOp::Adopt,
        };
        Ok(self.then(Op::Cell(index, op), next))
    }

    fn wake(&mut self, wake: &ir::Wake, next: Label) -> Checked<Label> {
        let layout = self.tree.layout;
        let op = match wake {
            ir::Wake::Now => Op::Wake(Wake::Now),
            ir::Wake::NextTick | ir::Wake::Signals(None) => Op::Wake(Wake::NextTick),
            ir::Wake::At(field) => Op::WakeAt(self.index(*field)?),
            ir::Wake::Loop { pause, or_at_once } => Op::WakeLoop(
                pause.map(|pause| self.index(pause)).transpose()?,
                if *or_at_once { Wake::Now } else { Wake::NextTick },
            ),
            ir::Wake::Stop(region) => Op::WakeStop(self.tree.regions[region]),
            ir::Wake::Children(id) => {
                let start = |&child: &NodeId| self.starts[&RoutineId::Wake(layout[child].region)];
                let routines: Vec<_> = layout[*id].children.iter().map(start).collect();
                let wake = self.then(Op::WakeChildren, next);
                return Ok(self.with_table(wake, routines));
            }
            ir::Wake::Signals(Some((site, seen))) => Op::WakeSignals(self.watch(*site, *seen)?),
            ir::Wake::Chosen(_) => return Err(Reported),
        };
        Ok(self.then(op, next))
    }
}
