//! The IR's operations, as statements.

use super::expressions::{flag_place, halter, number_place};
use super::state::{arming_bits, mask};
use super::{Emitter, names};
use crate::ir::{Event, FieldId, Gathering, NodeId, Op, Part, RegionId, RoutineId, Slot, StopId, Update, Wake};
use crate::quoting::number;
use proc_macro2::{Literal, TokenStream};

impl<'a> Emitter<'_, 'a> {
    pub(super) fn operation(&self, operation: &Op<'a>) -> TokenStream {
        let everything = code!(__run, __kept, __cx, __host, __frame);
        match operation {
            Op::Rare => code!(__rt::cold();),
            Op::Fail => code!(__frame.fail();),
            Op::TimeOut => code!(__frame.time_out();),
            Op::Propagate => code!(if __H::PROPAGATES {
                __frame.propagate();
            }),
            Op::Set(number, operand) => {
                let (number, value) = (number_place(*number), self.operand_as(*operand, "u64"));
                code!(#number = #value;)
            }
            Op::Draw => code!(__locals.first = __frame.draw_between(__locals.first, __locals.second);),
            Op::SetFlag(flag, test) => {
                let (setter, value) = (ident!("set_{}", names::snake(flag)), self.test(test));
                flag_place(*flag).map_or(code!(__frame.input.#setter(#value);), |place| code!(#place = #value;))
            }
            Op::Call(call) => {
                let call = self.call(call);
                code!(#call;)
            }
            Op::Hook(site, succeeded) => {
                let (node, name) = (names::node_number(site.node), self.site_name(*site));
                let succeeded = succeeded.as_ref().map_or(code!(true), |test| self.test(test));
                code!(__rt::hook(Self::#name, #succeeded, #node, #everything);)
            }

            Op::MoveTo(region, stop) => self.move_to(*region, *stop, &code!(__rt::Time::ZERO)),
            Op::StepBack(region) => {
                let counter = names::counter_type(*region);
                code!(__rt::step_back::<#counter, _, _>(#everything);)
            }
            Op::Vacate(region) => {
                let counter = names::counter_type(*region);
                code!(__rt::vacate::<#counter, _, _>(#everything);)
            }
            Op::StartWait(id, duration) => {
                let duration = self.operand(*duration);
                self.move_to(self.layout[*id].region, self.layout[*id].stop(), &code!(__frame.after(#duration)))
            }
            Op::ShiftWait(id) => {
                let (counter, variant) = (self.counter(self.layout[*id].region), self.stop_variant(*id));
                code!(if let #variant(ref mut __deadline) = #counter { __rt::Shift::shift(__deadline, __frame.modes.paused_for); })
            }
            Op::EnterSubtree(id) => self.enter_subtree(*id, &code!(__rt::None)),
            Op::Seed(id) => {
                let (chosen, context) = (self.held(*id, &code!(&mut)), &self.tree.context.ty);
                code!((#chosen).seed::<#context>(__frame);)
            }

            Op::Update(field, update) => {
                let update = self.update(*field, update);
                Self::condition_of(field.part).map_or(update.clone(), |condition| code!(if #condition { #update }))
            }
            Op::Disarm(slots) => {
                if slots.start / 4 == (slots.end - 1) / 4 {
                    let (byte, bits) =
                        (number(slots.start / 4), slots.clone().fold(0, |bits, slot| bits | 3 << (slot % 4 * 2)));
                    let bits = Literal::u8_unsuffixed(bits);
                    return code!(__kept.bits[#byte] |= #bits;);
                }
                let (first, end) = (number(slots.start), number(slots.end));
                code!(__rt::disarm(&mut __kept.bits, #first, #end);)
            }
            Op::Gather(id, into, gathering) => self.store(*id, into, &self.gathered(*id, gathering)),
            Op::TakeValue(id, into) => {
                let (tree, run) = (self.node_alias(*id), self.held(*id, &code!(&mut)));
                let value = code_at!(tree.span()=> <#tree as __rt::Compiled>::take_value(#run));
                // One that nothing takes goes with the subtree's state.
                into.as_ref().map(|into| self.store(*id, into, &value)).unwrap_or_default()
            }
            Op::Wake(wake) => self.wake(wake),

            Op::Trace(id, event) => {
                let node = names::node_number(*id);
                let probe = match event {
                    Event::Failed => code!(__rt::Probe::Failed(&__frame.failure())),
                    Event::Polled(holds) => code!(__rt::Probe::Polled(#holds)),
                    plain => names::variant("Probe", plain),
                };
                let bindings = self.show_bindings(*id, *event);
                code!(if __H::TRACED { #bindings __host.trace(#node, #probe); })
            }
            Op::TraceHalt(region) => {
                let (counter, first) = (names::counter_type(*region), names::node_number(region.first()));
                code!(if __H::TRACED { __rt::trace_halt::<#counter, _, _>(__host, __frame, &__PARENTS, __locals.first, __argument.max(#first)); })
            }
            Op::TraceStopping(region) => {
                let counter = self.counter(*region);
                code!(if __H::TRACED { __host.trace(#counter.node(), __rt::Probe::Stopping); })
            }
            Op::Audit(site, believed) => {
                let (node, name, believed) =
                    (names::node_number(site.node), self.site_name(*site), self.test(believed));
                let site = code!(|__run, __kept, __cx, __input| Self::#name(__run, __kept, __cx, __input, &mut ()));
                code!(if __H::TRACED { __rt::audit(#site, #believed, #node, #everything); })
            }
        }
    }

    fn move_to(&self, region: RegionId, stop: StopId, deadline: &TokenStream) -> TokenStream {
        let (counter, index) = (self.counter(region), names::stop_number(stop));
        code!(#counter.move_to(#index, #deadline);)
    }

    /// `arguments` is an `Option` of them.
    pub(super) fn enter_subtree(&self, id: NodeId, arguments: &TokenStream) -> TokenStream {
        let (counter, variant, kept) =
            (self.counter(self.layout[id].region), self.stop_variant(id), self.place(id.field(Part::Subtree)));
        code_at!(self.layout[id].node.span=> __rt::enter_subtree(&mut #counter, #variant, &mut #kept, #arguments);)
    }

    /// Gives a node its value.
    pub(super) fn store(&self, id: NodeId, into: &Slot, value: &TokenStream) -> TokenStream {
        // The type is written out, so that a mismatch is reported as one with what the user wrote.
        let (place, ty) = (self.place(into.field), self.ty(&into.ty));
        code_at!(self.layout[id].node.span=> { let __value: #ty = #value; #place = __rt::Some(__value); })
    }

    /// Moves the value out of a full field.
    pub(super) fn taken(&self, id: NodeId, field: FieldId) -> TokenStream {
        let place = self.place(field);
        code_at!(self.layout[id].node.span=> __rt::taken(&mut #place))
    }

    fn gathered(&self, id: NodeId, gathering: &Gathering) -> TokenStream {
        let (span, taken) = (self.layout[id].node.span, |field: &FieldId| self.taken(id, *field));
        let optional =
            |field: &FieldId| Some(self.place(*field)).map(|place| code_at!(span=> #place.take())).unwrap_or_default();
        let parts: Vec<_> = match gathering {
            Gathering::Same(field) => return taken(field),
            Gathering::Optional(field) => return optional(field),
            Gathering::Array(field) => {
                return Some(taken(field)).map(|value| code_at!(span=> [#value])).unwrap_or_default();
            }
            Gathering::Tuple(fields) => fields.iter().map(taken).collect(),
            Gathering::Options(fields) => fields.iter().map(optional).collect(),
        };
        code_at!(span=> (#(#parts,)*))
    }

    fn update(&self, field: FieldId, update: &Update) -> TokenStream {
        let (place, node) = (self.place(field), names::node_number(field.node));
        // A method of the runtime's type that has the update's name.
        let method = |arguments: TokenStream| {
            let name = ident!("{}", names::snake(update));
            code!(#place.#name(#arguments);)
        };
        let set_bit = |value: bool| {
            let (byte, shift) = self.bits.byte(field);
            let mask = mask(1, shift);
            if value { code!(#byte &= !#mask;) } else { code!(#byte |= #mask;) }
        };
        match update {
            Update::Release if matches!(field.part, Part::Erred | Part::PassedOver) => set_bit(false),
            Update::Release if matches!(field.part, Part::Tally | Part::Seen | Part::Quiet) => {
                code!(#place = __rt::Blank::BLANK;)
            }
            Update::Release => code!(__rt::release::<__State, _, _, _>(&mut #place, #node, __cx, __host, __frame);),
            Update::Store(value) => {
                let value = self.operand(*value);
                if field.part == Part::Left {
                    code!(#place = #value;)
                } else {
                    code!(#place = __rt::Time::from_nanos(#value);)
                }
            }
            Update::SetBit(value) => set_bit(*value),
            Update::Arm(arming) => {
                let (byte, shift) = self.bits.byte(field);
                let (others, bits) = (Literal::u8_unsuffixed(!(3 << shift)), arming_bits(*arming, shift));
                code!(#byte = #byte & #others | #bits;)
            }
            Update::SetStage(stage) => {
                let stage = names::variant("Stage", stage);
                code!(__rt::put(&mut #place, #stage);)
            }
            Update::SetHalter(waiter) => {
                let waiter = halter(*waiter);
                code!(__rt::put(&mut #place, #waiter);)
            }
            Update::StartTimer(duration) => {
                let duration = self.operand(*duration);
                code!(#place = __frame.after(#duration);)
            }
            Update::Shift => code!(__rt::Shift::shift(&mut #place, __frame.modes.paused_for);),
            Update::NoteTime => code!(#place = __frame.input.now;),
            Update::RecallTime => code!(__frame.input.now = #place;),

            Update::KeepFailure => code!(__frame.keep_failure(&mut #place);),
            Update::ReplayFailure => code!(__frame.replay_failure(&mut #place);),
            Update::NoteError => {
                let (error, set) = (self.place(field.node.field(Part::Error)), set_bit(true));
                code!(if __frame.erred() { #set __frame.keep_error(&mut #error); })
            }
            Update::PreferError => {
                let (error, has_erred) =
                    (self.place(field.node.field(Part::Error)), self.test(&field.is(crate::ir::Query::Bit)));
                code!(if #has_erred { __frame.prefer_error(&mut #error, &__METADATA, #node); })
            }
            Update::Count { succeeded: true } => code!(#place.succeeded += 1;),
            Update::Count { succeeded: false } => code!(#place.failed += 1;),

            Update::StartPause(value)
            | Update::SetBackoff(value)
            | Update::SetMax(value)
            | Update::SetPeriod(value) => method(self.operand(*value)),
            Update::StartBeat(period) => {
                let period = self.operand(*period);
                method(code!(#period, __frame))
            }
            Update::TakeBeat | Update::Restart => method(code!(__frame)),
            Update::Cancel => method(code!()),
            Update::Snapshot(site) => {
                let (has_signals, signals) = (self.fact(crate::ir::Fact::HasSignals(*site)), self.watch(*site));
                code!(if #has_signals { let __signals = #signals; #place.snapshot(__signals); })
            }
            Update::Adopt(rivals) => {
                let rivals = self.place(*rivals);
                method(code!(&#rivals))
            }
        }
    }

    fn wake(&self, wake: &Wake) -> TokenStream {
        let wake = match wake {
            Wake::Now | Wake::NextTick => names::variant("Wake", wake),
            Wake::At(field) => {
                let place = self.place(*field);
                if matches!(field.part, Part::Deadline | Part::ReadyAt) {
                    code!(__rt::Wake::At(#place))
                } else {
                    code!(#place.wake())
                }
            }
            Wake::Loop { pause, or_at_once } => {
                let unpaced = if *or_at_once { code!(__rt::Wake::Now) } else { code!(__rt::Wake::NextTick) };
                let wake =
                    pause.map(|pause| self.place(pause)).map_or(unpaced.clone(), |pause| code!(#pause.wake(#unpaced)));
                return code!(__schedule.add_loop(#wake););
            }
            Wake::Stop(region) => {
                let counter = self.counter(*region);
                code!(#counter.wake())
            }
            Wake::Chosen(id) => {
                let chosen = self.held(*id, &code!(&));
                return code!(__rt::Tree::schedule(&*(#chosen).0, __cx, __schedule););
            }
            Wake::Children(id) => {
                let routines = self.layout[*id]
                    .children
                    .iter()
                    .map(|&child| self.routine_name(RoutineId::Wake(self.layout[child].region)));
                return code!(__schedule.add_lent(|__schedule| { #(Self::#routines(__run, __kept, __cx, __schedule);)* }););
            }
            Wake::Signals(None) => return code!(__rt::poll(__schedule);),
            Wake::Signals(Some((site, seen))) => {
                let (signals, seen) = (self.peek(*site), self.place(*seen));
                return code!(#seen.wake(#signals, __schedule););
            }
        };
        code!(__schedule.add(#wake);)
    }
}
