//! One routine as a function.

use super::blocks::{self, Arm, Part, To};
use super::{Emitter, names};
use crate::ir::{Block, BlockId, Case, ChildRequest, Exit, RegionId, Routine, RoutineId, SiteId, Usage};
use crate::quoting::{always_inline, number};
use proc_macro2::{Ident, TokenStream};
use std::collections::BTreeSet;

/// What a routine is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Acts,
    Wakes,
    Reads,
    Disarms,
}

impl Form {
    pub fn of(routine: RoutineId) -> Self {
        use RoutineId as R;
        match routine {
            R::Step(_) | R::Halt(_) | R::HaltChildren(_) | R::CleanUp(_) | R::Child(..) | R::Forget(_) => Self::Acts,
            R::Look(_) | R::MayFire(_) | R::Opens(_) => Self::Acts,
            R::Wake(_) | R::WakeArmed(_) => Self::Wakes,
            R::Protection(_) | R::ChildStatus(_) => Self::Reads,
            R::Disarm(_) => Self::Disarms,
        }
    }

    pub fn takes_context(self) -> bool {
        matches!(self, Self::Acts | Self::Wakes)
    }

    pub fn arguments(self, argument: &TokenStream) -> TokenStream {
        match self {
            Self::Acts => code!(__run, __kept, __cx, __host, __frame, #argument),
            Self::Wakes => code!(__run, __kept, __cx, __schedule),
            Self::Reads => code!(__run, __kept, #argument),
            Self::Disarms => code!(__kept),
        }
    }
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn routine(&self, id: RoutineId, routine: &Routine<'a>) -> TokenStream {
        let (form, name, context) = (Form::of(id), self.routine_name(id), &self.tree.context.ty);
        let mut taken = BTreeSet::new();
        let blocks: Vec<_> = routine
            .blocks
            .iter()
            .enumerate()
            .map(|(index, block)| {
                let name = format!("{}_{}", self.node_name(block.name.0), block.name.1);
                let label = if taken.insert(name.clone()) { name } else { format!("{name}_{index}") };
                let code = block.operations.iter().map(|operation| self.operation(operation)).collect();
                blocks::Block { label, code, exit: self.exit(form, &block.exit) }
            })
            .collect();

        let (host, surroundings) = (self.host_bound(), self.surroundings());
        let (generics, parameters) = match form {
            Form::Acts => (code!(<#host>), code!(__run: &mut __State, #surroundings, __argument: __rt::u32)),
            Form::Wakes => {
                (code!(), code!(__run: &__State, __kept: &__Kept, __cx: &#context, __schedule: &mut __rt::Schedule))
            }
            Form::Reads => (code!(), code!(__run: &__State, __kept: &__Kept, __argument: __rt::u32)),
            Form::Disarms => (code!(), code!(__kept: &mut __Kept)),
        };
        let returns = if matches!(form, Form::Acts | Form::Reads) { code!(__rt::Reply) } else { code!(()) };
        let parts = blocks::parts(&blocks);
        let flags = number(routine.flags);
        let has_locals = parts.len() > 1 || routine.flags > 0 || routine.blocks.iter().any(Block::sets_number);
        let locals =
            (form == Form::Acts && has_locals).then(|| code!(let __locals = &mut __rt::Locals::<#flags>::NEW;));

        let (body, pieces) = match &parts[..] {
            [whole] => (whole.body.clone(), code!()),
            _ => {
                let mut arguments = form.arguments(&code!(__argument));
                // One parameter for both, since clippy allows seven.
                let (mut last, mut ty, mut given) = (code!(mut __to), code!(__rt::u32), code!(__to));
                if locals.is_some() {
                    (last, ty, given) = (
                        code!((__locals, #last)),
                        code!((&mut __rt::Locals<#flags>, #ty)),
                        code!((&mut *__locals, #given)),
                    );
                }
                arguments.extend(code!(, #given));
                let signature = code!(#generics(#parameters, #last: #ty) -> __rt::ControlFlow<#returns, __rt::u32>);
                in_parts(&name, &parts, &signature, &arguments)
            }
        };
        // In the first, a plain tick's frame then stays in registers. In the second, a constant index leaves one call.
        let inline = if matches!(id, RoutineId::Step(RegionId::ROOT) | RoutineId::Child(_, ChildRequest::Step)) {
            always_inline()
        } else {
            code!(#[inline])
        };
        code!(#inline fn #name #generics(#parameters) -> #returns { #locals #body } #pieces)
    }
}

/// The body that goes from part to part, and the parts' functions.
fn in_parts(
    name: &Ident,
    parts: &[Part],
    signature: &TokenStream,
    arguments: &TokenStream,
) -> (TokenStream, TokenStream) {
    let names: Vec<_> = (0..parts.len()).map(|index| ident!("{name}_part_{index}")).collect();
    let (starts, ends) =
        (parts.iter().map(|part| number(part.blocks.start)), parts.iter().map(|part| number(part.blocks.end)));
    let bodies = parts.iter().map(|part| &part.body);
    let body = code! {
        let mut __to = 0;
        loop {
            let __next = match __to { #(#starts..#ends => Self::#names(#arguments),)* _ => __rt::corrupt() };
            match __next {
                __rt::ControlFlow::Continue(__block) => __to = __block,
                __rt::ControlFlow::Break(__reply) => return __reply,
            }
        }
    };
    (body, code!(#(#[inline(never)] fn #names #signature { #bodies })*))
}

impl Emitter<'_, '_> {
    fn exit(&self, form: Form, exit: &Exit<BlockId>) -> blocks::Exit {
        let to = |block: &BlockId| To::Block(block.0);
        match exit {
            Exit::Jump(block) => blocks::Exit::Jump(to(block)),
            Exit::Branch(test, yes, no) => blocks::Exit::If(self.test(test), yes.0, no.0),
            Exit::Switch(operand, cases, otherwise) => {
                let arms = cases.iter().map(|Case { values, only_if, to: block }| {
                    let (values, guard) =
                        (values.iter().map(super::expressions::pattern), only_if.iter().map(|&fact| self.fact(fact)));
                    Arm::new(code!(#(#values)|* #(if #guard)*), to(block))
                });
                blocks::Exit::Match(self.operand(*operand), arms.chain([Arm::new(code!(_), to(otherwise))]).collect())
            }
            Exit::Call(call, blocks) => {
                // The last target is most often shared, and takes whatever is left.
                let named = crate::ir::Reply::ALL.into_iter().zip(blocks).filter(|(_, block)| **block != blocks[3]);
                let arms = named.map(|(reply, block)| Arm::new(names::variant("Reply", reply), to(block)));
                blocks::Exit::Match(self.call(call), arms.chain([Arm::new(code!(_), to(&blocks[3]))]).collect())
            }
            Exit::Try { site, blame, usage, erred } => {
                let (value, failure) = (self.attempt(*site, *blame), Arm::new(code!(__rt::None), to(erred)));
                blocks::Exit::Match(value, self.uses(*site, usage).into_iter().chain([failure]).collect())
            }
            Exit::Return(reply) => blocks::Exit::Jump(To::Return(match form {
                Form::Wakes | Form::Disarms => code!(()),
                Form::Acts | Form::Reads => names::variant("Reply", reply),
            })),
        }
    }

    /// The arms for what a site gives.
    fn uses(&self, site: SiteId, usage: &Usage<BlockId>) -> Vec<Arm> {
        let to = |block: &BlockId| To::Block(block.0);
        let then = |code, block| vec![Arm { pattern: code!(__rt::Some(__value)), code, to: to(block) }];
        match usage {
            Usage::Ignore(next) => vec![Arm::new(code!(__rt::Some(())), to(next))],
            Usage::Decide(yes, no) => {
                vec![Arm::new(code!(__rt::Some(true)), to(yes)), Arm::new(code!(__rt::Some(false)), to(no))]
            }
            Usage::Store(number, next) => {
                let number = super::expressions::number_place(*number);
                then(code!(#number = __value;), next)
            }
            Usage::Compare(seen, fired, quiet) => {
                let seen = self.place(*seen);
                vec![
                    Arm::new(code!(__rt::Some(__value) if #seen.is_quiet(__value)), to(quiet)),
                    Arm::new(code!(__rt::Some(_)), to(fired)),
                ]
            }
            Usage::Rank { order, is_random, then: next } => {
                let (order, sorted) = (
                    self.place(*order),
                    if *is_random { code!(by_weight(&__value, __frame)) } else { code!(by_score(&__value)) },
                );
                then(code!(#order = __rt::Order::#sorted;), next)
            }
            Usage::Challenge(rivals, next) => {
                let rivals = self.place(*rivals);
                then(code!(#rivals.challenge(&__value, __locals.first, __locals.second);), next)
            }
            Usage::EnterSubtree(next) => then(self.enter_subtree(site.node, &code!(__rt::Some(__value))), next),
        }
    }
}
