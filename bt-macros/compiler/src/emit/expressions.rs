//! The IR's expressions: tests, flags and operands.

use super::state::{arming_bits, mask};
use super::{Emitter, names};
use crate::ir::{Aim, FieldId, Flag, Halter, NodeId, Number, Operand, Part, Query, Test};
use crate::layout::Store;
use crate::quoting::{balanced, number};
use proc_macro2::{Literal, TokenStream};
use std::ops::Range;

/// A pattern for the values of a range, which must have some.
pub fn pattern(values: &Range<usize>) -> TokenStream {
    let (first, last) = (number(values.start), number(values.end - 1));
    if values.len() == 1 { code!(#first) } else { code!(#first..=#last) }
}

pub fn number_place(number: Number) -> TokenStream {
    let name = ident!("{}", names::snake(number));
    code!(__locals.#name)
}

/// Where a flag is, unless it has to be reached through the tick's input.
pub fn flag_place(flag: Flag) -> Option<TokenStream> {
    let name = ident!("{}", names::snake(flag));
    match flag {
        Flag::Local(index) => Some(number(index)).map(|index| code!(__locals.flags[#index])),
        Flag::Quiet => Some(code!(__frame.input.is_quiet)),
        Flag::Abandons => Some(code!(__frame.abandons)),
        Flag::EventUsed | Flag::EventRead => None,
        Flag::Again | Flag::Keeps | Flag::Discards | Flag::Forced | Flag::Defers => Some(code!(__frame.modes.#name)),
        Flag::Waiting | Flag::Released | Flag::Parked => Some(code!(__frame.modes.#name)),
    }
}

pub fn halter(halter: Option<Halter>) -> TokenStream {
    match halter {
        None => code!(__rt::Halter::NONE),
        Some(Halter { aim: Aim::Outside, .. }) => code!(__rt::Halter::OUTSIDE),
        Some(Halter { aim: Aim::Reset, .. }) => code!(__rt::Halter::RESET),
        Some(Halter { aim: Aim::Paused, .. }) => code!(__rt::Halter::PAUSED),
        Some(Halter { node, aim }) => {
            let (node, aim) = (names::node_number(node), names::variant("Aim", aim));
            code!(__rt::Halter(#node, #aim))
        }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn operand(&self, operand: Operand) -> TokenStream {
        match operand {
            Operand::Literal(value) => {
                Some(Literal::u64_unsuffixed(value)).map(|value| code!(#value)).unwrap_or_default()
            }
            Operand::Number(number) => number_place(number),
            Operand::Argument => code!(__argument),
            Operand::Flag(flag) => self.test(&flag.into()),
            Operand::Counter(region) => {
                let counter = self.counter(region);
                code!(#counter.index())
            }
            Operand::Period(field) => {
                let period = self.place(field);
                code!(#period.as_nanos())
            }
            Operand::Next(field) => {
                let order = self.place(field);
                code!(#order.take_next())
            }
        }
    }

    /// An operand as an integer of this type.
    pub(super) fn operand_as(&self, operand: Operand, ty: &str) -> TokenStream {
        let (value, name) = (self.operand(operand), ident!("{ty}"));
        match (operand, ty) {
            (Operand::Literal(_), _) | (Operand::Argument | Operand::Counter(_), "u32") => value,
            (Operand::Number(_) | Operand::Period(_), "u64") => value,
            _ => code!(#value as __rt::#name),
        }
    }

    pub(super) fn test(&self, test: &Test) -> TokenStream {
        match test {
            Test::Literal(value) => code!(#value),
            Test::Not(inner) => {
                let inner = self.test(inner);
                code!(!#inner)
            }
            Test::All(tests) | Test::Any(tests) => {
                let is_all = matches!(test, Test::All(_));
                let (tests, operator): (Vec<_>, _) =
                    (tests.iter().map(|test| self.test(test)).collect(), if is_all { code!(&&) } else { code!(||) });
                balanced(&tests, &|left, right| code!((#left #operator #right))).unwrap_or(code!(#is_all))
            }
            Test::Fact(fact) => self.fact(*fact),
            Test::Flag(flag) => flag_place(*flag).unwrap_or_else(|| {
                let name = ident!("is_{}", names::snake(flag));
                code!(__frame.input.#name())
            }),
            Test::Within(_, values) if values.is_empty() => code!(false),
            Test::Within(operand, values) => {
                let (operand, first, length) = (self.operand(*operand), number(values.start), number(values.len()));
                match (values.start, values.len()) {
                    (_, 1) => code!((#operand == #first)),
                    (0, _) => code!((#operand < #length)),
                    _ => code!((#operand.wrapping_sub(#first) < #length)),
                }
            }
            Test::Is(field, query) => self.query(*field, query),
            Test::Erred => code!(__frame.erred()),
            Test::HasEvent => code!(__frame.input.has_event()),
            Test::HasParameters => {
                let parameters = self.shared_or_stored(Store::Parameters).unwrap_or_else(Self::parameters);
                code!(#parameters.is_some())
            }
            Test::IsWaiting(id) => {
                let (counter, variant) = (self.counter(self.layout[*id].region), self.stop_variant(*id));
                code!((match #counter { #variant(__deadline) => !__frame.has_reached(__deadline), _ => false }))
            }
            Test::Replies(call, reply) => {
                let (call, reply) = (self.call(call), names::variant("Reply", reply));
                code!((#call as __rt::u8 == #reply as __rt::u8))
            }
            Test::Lingers(call, field, waiter) => {
                let (call, field, waiter) = (self.call(call), self.place(*field), halter(Some(*waiter)));
                code!(({ let __reply = #call; __LINGERS && __rt::lingers(__reply, &mut #field, #waiter, __frame) }))
            }
        }
    }

    /// The threshold of a node and the number of its children, as arguments.
    pub(super) fn tally_rule(&self, id: NodeId) -> TokenStream {
        let (children, constant) = (number(self.layout[id].children.len()), names::threshold(id));
        if self.layout[id].node.threshold().is_some() {
            code!(#constant, #children)
        } else {
            code!(#children, #children)
        }
    }

    fn query(&self, field: FieldId, query: &Query) -> TokenStream {
        let place = self.place(field);
        match query {
            Query::Bit => {
                let (byte, shift) = self.bits.byte(field);
                let mask = mask(1, shift);
                code!((0 == #byte & #mask))
            }
            Query::Armed(arming) => {
                let (byte, shift) = self.bits.byte(field);
                let (mask, bits) = (mask(3, shift), arming_bits(*arming, shift));
                code!((#bits == #byte & #mask))
            }
            Query::Stage(stage) => {
                let stage = names::variant("Stage", stage);
                code!(__rt::is_at_stage(&#place, #stage))
            }
            Query::Halter(waiter) => {
                let waiter = halter(*waiter);
                code!(__rt::halter(&#place).is(#waiter))
            }
            Query::Silences(node) => {
                let node = names::node_number(*node);
                code!(__rt::halter(&#place).silences(#node))
            }
            Query::Full if field.part == Part::Renewal => code!(__rt::is_renewing(&#place)),
            Query::Full => {
                let value = self.shared_or_stored(Store::Field(field)).unwrap_or(place);
                code!(#value.is_some())
            }
            Query::Elapsed => code!(__frame.has_reached(#place)),
            Query::CountsDown => code!(__rt::count_down(&mut #place)),
            Query::JustLost => {
                let rule = self.tally_rule(field.node);
                code!(#place.just_lost(#rule))
            }
            Query::BeginsWait { .. } if field.part == Part::Beat => code!(#place.begin(__frame)),
            Query::BeginsWait { backs_off } => {
                let longest = Some(field.node.field(Part::LongestPause))
                    .filter(|longest| self.program.fields.contains_key(longest));
                match longest.map(|longest| self.place(longest)) {
                    Some(longest) => code!(#place.begin_up_to::<#backs_off>(&mut #longest, __frame)),
                    None => code!(#place.begin::<#backs_off>(__frame)),
                }
            }
            Query::Over => code!(#place.is_over(__frame)),
            Query::Polls(is_forced) => {
                let is_forced = self.test(is_forced);
                code!(#place.polls(#is_forced, __frame))
            }
            Query::Polled => code!(#place.has_polled()),
            Query::Expires => code!(#place.expires(__frame)),
            Query::Renewed(site) => {
                let signals = self.watch(*site);
                code!(({ let __signals = #signals; #place.is_renewed(__signals) }))
            }
            Query::Quiet(site) => {
                // A tracer hears of every look.
                let (signals, has_signals) = (self.watch(*site), self.fact(crate::ir::Fact::HasSignals(*site)));
                code!((!__H::TRACED && #has_signals && { let __signals = #signals; #place.is_quiet(__signals) }))
            }
        }
    }
}
