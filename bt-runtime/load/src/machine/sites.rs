//! The instructions that evaluate a file's expressions, and those that move values.

use super::acting::{Acting, Locals};
use super::code::{Arms, Dismantling, Gathering, Index, Instruction, ItemSource, Making, Op, Watch, way};
use super::store::{Cell, Items, Store};
use crate::expressions::{Arguments, Expr, Kind, Scope};
use crate::types::slot::{Slot, Stored, held, known};
use crate::types::{Context, Scalar, Ty, Types};
use bt_core::machine::{self, Blank, Fallible, Host, Probe, RangeItems, Reply, Seen, Signals, Why, corrupt};
use bt_core::{Outcome, Stamp, Status};
use std::any::Any;

type Moved = Vec<std::cell::Cell<Option<Stored>>>;

impl<C: Context> Acting<'_, '_, '_, '_, C> {
    /// Gives the way on.
    pub fn site(&mut self, instruction: &Instruction<C>, locals: &mut Locals) -> Fallible<usize> {
        let &Instruction { ref op, ref table, node, .. } = instruction;
        let (types, branch) = (&*self.code.tables.types, |holds: bool| Ok((!holds).into()));
        match &**op {
            Op::Test(condition) => return branch(condition.holds(&self.scope(), self.cx, &self.frame.input)?),
            Op::When(test) => {
                return branch(test.holds(&Scope { subject: &self.frame.failure(), ..self.scope() }, self.cx)?);
            }
            Op::Bind(test, into) => {
                return types.temporary(test.value.ty, |value| {
                    let holds = test.bind(value, &self.scope(), self.cx, &self.frame.input)?;
                    if holds {
                        self.store.values[*into].take_from(value);
                    }
                    branch(holds)
                });
            }
            Op::AskLeaf(leaf) => return machine::replied(self.call_leaf(leaf, Why::Ask)).map(way),
            Op::Control(leaf) => return Ok(way(self.tick_control(leaf, table))),
            Op::Measure(value, register) => {
                locals.registers[*register] = match value.scalar(&self.scope(), self.cx)? {
                    Scalar::Duration(length) => machine::Length(length).nanos(),
                    Scalar::Integer(count) => machine::count("", count)?,
                    _ => corrupt(),
                };
            }
            Op::Float(value, option, register) => {
                let Scalar::Float(value) = value.scalar(&self.scope(), self.cx)? else { corrupt() };
                locals.registers[usize::from(*register)] = machine::float(option, value)?;
            }
            Op::Arm(arms, register) => locals.registers[*register] = self.choose_arm(arms)? as u64,
            Op::Make(making) => self.make(making)?,
            Op::Inline(making, region) => return self.inline(making, *region, node).map(way),
            Op::Prepare(subtree, list) => {
                let scope = &Scope::new(types, &self.store.values);
                self.store.subtrees[*subtree]
                    .prepare(list.as_ref().map(|list| Arguments::Written(list, scope)).as_ref(), self.cx)?;
            }
            Op::StartItems(source, cell) => self.store.cells[*cell] = Cell::Items(Some(Box::new(self.items(source)?))),
            Op::NextItem { items, item } => return branch(self.next_item(*items, *item)),
            Op::Rank(ranks, cell, how) => {
                let (scope, cx) = (Scope::new(types, &self.store.values), &*self.cx);
                let Cell::Ranking(ranking) = &mut self.store.cells[*cell] else { corrupt() };
                ranking.rank(
                    &mut ranks.iter().map(|rank| rank.float(&scope, cx)),
                    *how,
                    locals.registers,
                    self.frame,
                )?;
            }
            _ => corrupt(),
        }
        Ok(0)
    }

    fn choose_arm(&mut self, Arms { scrutinee, arms, into, reaches }: &Arms) -> Fallible<usize> {
        let choose = |this: &Self, subject: &dyn Any| {
            let scope = Scope { subject, ..this.scope() };
            for (index, (pattern, guard)) in arms.iter().enumerate() {
                if pattern.matches(subject, scope.types)
                    && guard.as_ref().map_or(Ok(true), |guard| guard.holds(&scope, this.cx))?
                {
                    return Ok(index);
                }
            }
            corrupt()
        };
        let Some(into) = *into else { return scrutinee.with(&self.scope(), self.cx, |value| choose(self, value))? };
        self.code.tables.types.temporary(scrutinee.ty, |value| {
            scrutinee.write(&self.scope(), self.cx, value)?;
            let index = choose(self, held(value))?;
            let stop = |region: Index| usize::from(self.store.marks[region]);
            if reaches
                .as_ref()
                .is_none_or(|(region, reaches)| stop(*region) == 0 || reaches[index].contains(&stop(*region)))
            {
                self.store.values[into].take_from(value);
            }
            Ok(index)
        })
    }

    fn make(&mut self, Making { moved: bindings, moved_count, value, into }: &Making) -> Fallible<()> {
        let types = &*self.code.tables.types;
        let mut moved: Moved = std::iter::repeat_with(Default::default).take(*moved_count).collect();
        for (binding, how) in bindings {
            let blank = types.stored(self.code.blueprint.values[*binding]);
            dismantle(std::mem::replace(&mut self.store.values[*binding], blank), how, types, &mut moved);
        }
        types.temporary(value.ty, |made| {
            value.write(&Scope { moved: &moved, ..self.scope() }, self.cx, made)?;
            into.iter().for_each(|&into| self.store.values[into].take_from(made));
            Ok(())
        })
    }

    fn inline(&mut self, making: &Making, region: Index, node: u32) -> Fallible<Reply> {
        let status = if Some(making.value.ty) == self.code.tables.types.find::<Status>() {
            let status = making.value.with(&self.scope(), self.cx, |status| *known::<Status>(status))?;
            let into = making.into.filter(|_| status == Status::Success);
            into.into_iter().for_each(|into| crate::types::slot::put(&mut *self.store.values[into], ()));
            status
        } else {
            self.make(making).map(|()| Status::Success)?
        };
        self.host.trace(node, Probe::Returns);
        if status != Status::Running {
            self.vacate(region);
        }
        Ok(self.conclude(Some(Outcome::from(status)), node))
    }

    fn items(&self, source: &ItemSource) -> Fallible<Items> {
        let (scope, types) = (self.scope(), &*self.code.tables.types);
        let integer = |end: &Expr| end.integer(&scope, self.cx);
        match source {
            ItemSource::Range { start, end, is_inclusive } => {
                let (ty, start, end) =
                    (start.ty.primitive().unwrap_or_else(|| corrupt()), integer(start)?, integer(end)?);
                Ok(Items::Range(
                    ty,
                    if *is_inclusive { RangeItems::new(start..=end) } else { RangeItems::new(start..end) },
                ))
            }
            ItemSource::Array(array) => types.temporary(array.ty, |whole| {
                array.write(&scope, self.cx, whole)?;
                Ok(Items::List(split(whole, array.ty, types).into_iter().rev().collect()))
            }),
        }
    }

    fn next_item(&mut self, items: Index, item: Index) -> bool {
        let (Cell::Items(items), item) = (&mut self.store.cells[items], &mut *self.store.values[item]) else {
            corrupt()
        };
        item.clear();
        match items.as_deref_mut() {
            Some(Items::Range(ty, range)) => {
                range.advance().into_iter().for_each(|next| ty.write(Scalar::Integer(next), item))
            }
            Some(Items::List(list)) => list.pop().into_iter().for_each(|mut next| item.take_from(&mut *next)),
            None => {}
        }
        item.get().is_some()
    }

    pub fn gather(&mut self, into: Index, gathering: &Gathering) {
        let (types, blueprint, values) = (&*self.code.tables.types, &self.code.blueprint, &mut self.store.values);
        let mut take = |index: Index| {
            (blueprint.values[index], std::mem::replace(&mut values[index], types.stored(blueprint.values[index])))
        };
        let optional = |ty: Ty, part: (Ty, Stored)| {
            let parts: Vec<_> = part.1.get().is_some().then_some(part).into_iter().collect();
            assemble(ty, parts.len(), parts, types)
        };
        values[into] = match gathering {
            Gathering::Same(from) => take(*from).1,
            Gathering::Whole(ty, parts) => assemble(*ty, 0, parts.iter().copied().map(take).collect(), types),
            Gathering::Optional(ty, part) => optional(*ty, take(*part)),
            Gathering::Options(ty, parts) => {
                let options = parts.iter().zip(types.parts(*ty, 0)).map(|(&part, ty)| (ty, optional(ty, take(part))));
                assemble(*ty, 0, options.collect(), types)
            }
        };
    }

    /// Gives each signal, with the stamp that it had.
    fn read_signals(&mut self, watch: &Watch<C>, mut each: impl FnMut(&mut Seen<[Stamp; 1]>, Signals<[Stamp; 1]>)) {
        let Store { values, stamps, .. } = &mut *self.store;
        let (scope, waker) = (Scope::new(&self.code.tables.types, values), self.frame.input.given_waker());
        let stamps = &mut stamps[watch.first..];
        watch.sources.read(&scope, self.cx, waker, move |index, signal| each(&mut stamps[index], signal));
    }

    #[inline(never)]
    pub fn is_quiet(&mut self, watch: &Watch<C>) -> bool {
        let mut is_quiet = watch.sources.is_complete;
        self.read_signals(watch, |seen, signal| is_quiet &= seen.is_quiet(signal));
        is_quiet
    }

    /// What goes wrong is left for the guard to report when it looks.
    pub fn snapshot(&mut self, watch: &Watch<C>) {
        if machine::catch(|| self.read_signals(watch, Seen::snapshot)).is_err() {
            self.store.stamps[watch.first..][..watch.sources.stamps].fill(Blank::BLANK);
        }
    }

    pub fn is_renewed(&mut self, watch: &Watch<C>) -> bool {
        let mut is_renewed = false;
        machine::catch(|| self.read_signals(watch, |seen, signal| is_renewed |= seen.is_renewed(signal))).is_err()
            || is_renewed
    }
}

fn split(whole: &mut dyn Slot, ty: Ty, types: &Types) -> Vec<Stored> {
    let mut parts: Vec<_> = types.parts(ty, 0).map(|part| types.stored(part)).collect();
    (types.structure(ty).split)(whole, &mut parts);
    parts
}

fn dismantle(mut whole: Stored, how: &Dismantling, types: &Types, moved: &mut Moved) {
    match how {
        Dismantling::Drop => {}
        Dismantling::Keep(place) => moved[*place].set(Some(whole)),
        Dismantling::Split(ty, parts) => {
            split(&mut *whole, *ty, types)
                .into_iter()
                .zip(parts)
                .for_each(|(part, how)| dismantle(part, how, types, moved));
        }
    }
}

pub fn assemble(ty: Ty, variant: usize, parts: Vec<(Ty, Stored)>, types: &Types) -> Stored {
    let numbered = parts.into_iter().enumerate();
    let (list, moved): (Vec<_>, Moved) =
        numbered.map(|(index, (ty, part))| (Expr { ty, kind: Kind::Moved(index) }, Some(part).into())).unzip();
    let (mut whole, scope) = (types.stored(ty), &Scope { moved: &moved, ..Scope::new(types, &[]) });
    (types.structure(ty).build)(variant, &Arguments::Written(&list, scope), &(), &mut *whole)
        .unwrap_or_else(|_| corrupt());
    whole
}
