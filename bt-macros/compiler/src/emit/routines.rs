//! One routine as a function.
//!
//! A step catches panics once, around all its calls of the user's code. Before each call it notes which that is, and
//! after an error the runtime enters it again where that call's node fails. The other routines are rare or short, and
//! have the runtime guard each call.

use super::blocks::{self, Arm, Part, To};
use super::{Emitter, names};
use crate::ir::{Block, BlockId, Case, Exit, NodeId, RegionId, Routine, RoutineId, SiteId, Target, Usage};
use crate::quoting::number;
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
            R::Look(_) | R::Admits(_) | R::Opens(_) => Self::Acts,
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

/// A call that a step can be entered again after.
struct Recovery {
    node: NodeId,
    /// A variant of the runtime's `Blame`.
    blame: TokenStream,
    block: BlockId,
}

struct Writer<'w, 'e, 'a> {
    emitter: &'w Emitter<'e, 'a>,
    form: Form,
    /// `None` unless it is a step.
    recoveries: Option<Vec<Recovery>>,
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn routine(&self, id: RoutineId, routine: &Routine<'a>) -> TokenStream {
        let (form, name, context) = (Form::of(id), self.routine_name(id), &self.tree.context.ty);
        let calls_user = |block: &Block| {
            matches!(&block.exit, Exit::Try { .. })
                || matches!(&block.exit, Exit::Call(call, _) if matches!(call.target, Target::Leaf(_) | Target::Control(_)))
        };
        let region = if let RoutineId::Step(region) = id {
            Some(region).filter(|_| routine.blocks.iter().any(calls_user))
        } else {
            None
        };
        let mut writer = Writer { emitter: self, form, recoveries: region.map(|_| Vec::new()) };
        let mut taken = BTreeSet::new();
        let blocks: Vec<_> = routine
            .blocks
            .iter()
            .enumerate()
            .map(|(index, block)| {
                let name = format!("{}_{}", self.node_name(block.name.0), block.name.1);
                let label = if taken.insert(name.clone()) { name } else { format!("{name}_{index}") };
                let code = block.operations.iter().map(|operation| self.operation(operation)).collect();
                writer.block(label, code, &block.exit)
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
        let entries = writer.recoveries.iter().flatten().map(|recovery| recovery.block.0).collect();
        let parts = blocks::parts(&blocks, entries, region.is_some());
        let flags = number(routine.flags);
        let locals = (form == Form::Acts).then(|| code!(let __locals = &mut __rt::Locals::<#flags>::NEW;));

        let (body, pieces) = match &parts[..] {
            [whole] => (whole.body.clone(), code!()),
            _ => {
                let (mut parameters, mut arguments) = (parameters.clone(), form.arguments(&code!(__argument)));
                parameters.extend(locals.as_ref().map(|_| code!(, __locals: &mut __rt::Locals<#flags>)));
                arguments.extend(locals.as_ref().map(|_| code!(, __locals)));
                parameters.extend(region.map(|_| code!(, __call: &mut __rt::u32)));
                arguments.extend(region.map(|_| code!(, __call)));
                let returns = if region.is_some() { code!(__rt::Fallible<#returns>) } else { returns.clone() };
                let signature =
                    code!(#generics(#parameters, mut __to: __rt::u32) -> __rt::ControlFlow<#returns, __rt::u32>);
                in_parts(&name, &parts, &signature, &arguments, region.is_some())
            }
        };
        let body = region
            .zip(writer.recoveries)
            .map_or(body.clone(), |(region, recoveries)| recovering(region, &recoveries, &body));
        code!(#[inline] fn #name #generics(#parameters) -> #returns { #locals #body } #pieces)
    }
}

/// The body that goes from part to part, and the parts' functions.
fn in_parts(
    name: &Ident,
    parts: &[Part],
    signature: &TokenStream,
    arguments: &TokenStream,
    has_start: bool,
) -> (TokenStream, TokenStream) {
    let names: Vec<_> = (0..parts.len()).map(|index| ident!("{name}_part_{index}")).collect();
    let (starts, ends) =
        (parts.iter().map(|part| number(part.blocks.start)), parts.iter().map(|part| number(part.blocks.end)));
    let (start, bodies) = ((!has_start).then(|| code!(let mut __to = 0;)), parts.iter().map(|part| &part.body));
    let body = code! {
        #start
        loop {
            let __next = match __to { #(#starts..#ends => Self::#names(#arguments, __to),)* _ => __rt::corrupt() };
            match __next {
                __rt::ControlFlow::Continue(__block) => __to = __block,
                __rt::ControlFlow::Break(__reply) => return __reply,
            }
        }
    };
    (body, code!(#(#[inline(never)] fn #names #signature { #bodies })*))
}

fn recovering(region: RegionId, recoveries: &[Recovery], body: &TokenStream) -> TokenStream {
    let counter = names::counter_type(region);
    let calls = recoveries.iter().map(|Recovery { node, blame, block }| {
        let (node, block) = (names::node_number(*node), number(block.0));
        code!((#node, #blame, #block))
    });
    code! {
        __rt::recovering::<#counter, _, _>(__run, __kept, __cx, __host, __frame, &[#(#calls),*],
            |__run, __kept, __cx, __host, __frame, __call, mut __to| { #body })
    }
}

impl Writer<'_, '_, '_> {
    fn block(&mut self, label: String, mut code: TokenStream, exit: &Exit<BlockId>) -> blocks::Block {
        let (emitter, to) = (self.emitter, |block: &BlockId| To::Block(block.0));
        let exit = match exit {
            Exit::Jump(block) => blocks::Exit::Jump(to(block)),
            Exit::Branch(test, yes, no) => blocks::Exit::If(emitter.test(test), yes.0, no.0),
            Exit::Switch(operand, cases, otherwise) => {
                let arms = cases.iter().map(|Case { values, only_if, to: block }| {
                    let (values, guard) = (
                        values.iter().map(super::expressions::pattern),
                        only_if.iter().map(|&fact| emitter.fact(fact)),
                    );
                    Arm::new(code!(#(#values)|* #(if #guard)*), to(block))
                });
                blocks::Exit::Match(
                    emitter.operand(*operand),
                    arms.chain([Arm::new(code!(_), to(otherwise))]).collect(),
                )
            }
            Exit::Call(call, blocks) => {
                match call.target {
                    Target::Leaf(site) => {
                        code.extend(self.note(site, names::variant("Blame", format_args!("Acts")), blocks[1]))
                    }
                    Target::Control(site) => {
                        code.extend(self.note(site, names::variant("Blame", format_args!("Controls")), blocks[1]))
                    }
                    _ => {}
                }
                // The last target is most often shared, and takes whatever is left.
                let named = crate::ir::Reply::ALL.into_iter().zip(blocks).filter(|(_, block)| **block != blocks[3]);
                let arms = named.map(|(reply, block)| Arm::new(names::variant("Reply", reply), to(block)));
                blocks::Exit::Match(emitter.call(call), arms.chain([Arm::new(code!(_), to(&blocks[3]))]).collect())
            }
            Exit::Try { site, blame, usage, erred } => {
                let blame = names::variant("Blame", blame);
                let (value, wrapper, failure) = if self.recoveries.is_some() {
                    code.extend(self.note(*site, blame, *erred));
                    let failure = Arm::new(code!(__rt::Err(__error)), To::Return(code!(__rt::Err(__error))));
                    (emitter.evaluate(*site), code!(__rt::Ok), failure)
                } else {
                    (emitter.attempt(*site, &blame), code!(__rt::Some), Arm::new(code!(__rt::None), to(erred)))
                };
                blocks::Exit::Match(value, self.uses(*site, usage, &wrapper).into_iter().chain([failure]).collect())
            }
            Exit::Return(reply) => {
                let reply = names::variant("Reply", reply);
                blocks::Exit::Jump(To::Return(match self.form {
                    Form::Wakes | Form::Disarms => code!(()),
                    Form::Acts | Form::Reads if self.recoveries.is_some() => code!(__rt::Ok(#reply)),
                    Form::Acts | Form::Reads => reply,
                }))
            }
        };
        blocks::Block { label, code, exit }
    }

    /// Notes that the user's code comes next, and where to go on if it errs.
    fn note(&mut self, site: SiteId, blame: TokenStream, block: BlockId) -> Option<TokenStream> {
        let recoveries = self.recoveries.as_mut()?;
        recoveries.push(Recovery { node: site.node, blame, block });
        let index = number(recoveries.len());
        Some(code!(*__call = #index;))
    }

    /// The arms for what a site gives, inside `wrapper`.
    fn uses(&self, site: SiteId, usage: &Usage<BlockId>, wrapper: &TokenStream) -> Vec<Arm> {
        let (emitter, to) = (self.emitter, |block: &BlockId| To::Block(block.0));
        let then = |code, block| vec![Arm { pattern: code!(#wrapper(__value)), code, to: to(block) }];
        match usage {
            Usage::Ignore(next) => vec![Arm::new(code!(#wrapper(())), to(next))],
            Usage::Decide(yes, no) => {
                vec![Arm::new(code!(#wrapper(true)), to(yes)), Arm::new(code!(#wrapper(false)), to(no))]
            }
            Usage::Store(number, next) => {
                let number = super::expressions::number_place(*number);
                then(code!(#number = __value;), next)
            }
            Usage::Compare(seen, fired, quiet) => {
                let seen = emitter.place(*seen);
                vec![
                    Arm::new(code!(#wrapper(__value) if #seen.is_quiet(__value)), to(quiet)),
                    Arm::new(code!(#wrapper(_)), to(fired)),
                ]
            }
            Usage::Rank { order, is_random, then: next } => {
                let (order, sorted) = (
                    emitter.place(*order),
                    if *is_random { code!(by_weight(&__value, __frame)) } else { code!(by_score(&__value)) },
                );
                then(code!(#order = __rt::Order::#sorted;), next)
            }
            Usage::Challenge(rivals, next) => {
                let rivals = emitter.place(*rivals);
                then(code!(#rivals = __rt::Rivals::of(&__value, __locals.first, __locals.second);), next)
            }
            Usage::EnterSubtree(next) => then(emitter.enter_subtree(site.node, &code!(__rt::Some(__value))), next),
        }
    }
}
