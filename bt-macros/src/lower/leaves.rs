//! Nodes without children.

use super::sites::Site;
use super::{Exits, Lowering, Slot};
use crate::arena::Id;
use crate::ast::{Call, Cond, Kind};
use crate::program;
use crate::quoting::number;
use crate::reading::{LAYERS, Mode, Reader};
use crate::tokens::Code;
use proc_macro2::{Ident, TokenStream};

impl Lowering<'_> {
    pub(super) fn running(&mut self, id: Id, exits: Exits) {
        self.stop_here(id);
        self.place_resume(id);
        self.step.flow.jump(exits.running);
    }

    pub(super) fn wait(&mut self, id: Id, exits: Exits, duration: &Code) {
        let (counter, variant) = (self.counter(id), self.variant(id));
        self.program.payloads.insert(id, code!(__rt::Time));
        self.wake_at(id, &code!(__rt::Wake::At(*own)));
        self.with_duration(
            id,
            "duration",
            duration,
            exits,
            |duration| code!(#counter = #variant(input.now + #duration);),
        );
        self.place_resume(id);
        self.step
            .flow
            .jump_if(code!(__rt::matches!(#counter, #variant(deadline) if input.now < deadline)), exits.running);
        self.step.flow.run(self.leave_stop(id));
        self.step.flow.jump(exits.success);
    }

    pub(super) fn wait_until(&mut self, id: Id, exits: Exits, cond: &Cond) {
        self.wake_at(id, &code!(__rt::Wake::NextTick));
        self.clean_up(id, self.leave_stop(id));
        self.stop_here(id);
        self.place_resume(id);
        self.branch_on(id, cond, [exits.success, exits.running, exits.failure]);
    }

    pub(super) fn test(&mut self, id: Id, exits: Exits, cond: &Cond) {
        self.pass_or_fail(id, cond, exits.failure);
        self.step.flow.jump(exits.success);
    }

    pub(super) fn value(&mut self, id: Id, exits: Exits, dest: Option<&Slot>, value: &Code) {
        self.give_value(id, exits, dest, value, &code!());
    }

    /// Ends a node with the value of an expression, which may use what `prelude` declares.
    pub(super) fn give_value(
        &mut self,
        id: Id,
        exits: Exits,
        dest: Option<&Slot>,
        value: &Code,
        prelude: &TokenStream,
    ) {
        let statement = dest.map_or_else(|| code!(let _value = #value;), |dest| self.store(id, dest, &code!(#value)));
        let site =
            Site { node: id, purpose: "value", uses: value.raw(), body: code!(#prelude #statement __rt::Ok(())) };
        self.run_once(site, exits);
    }

    /// Ends a node with code that fails only by erring.
    fn run_once(&mut self, site: Site, exits: Exits) {
        let evaluated = self.effect(&site, &code!(()));
        self.step.flow.jump_if(code!(#evaluated.is_some()), exits.success);
        self.step.flow.jump(exits.failure);
    }

    pub(super) fn inline(&mut self, id: Id, exits: Exits, dest: Option<&Slot>, rust: &Code) {
        if rust.is_statement() {
            // The `if` keeps what follows a `todo!();` from being unreachable.
            return self.run_once(
                Site {
                    node: id,
                    purpose: "act",
                    uses: rust.raw(),
                    body: code_at!(rust.span()=> if true { #rust; } __rt::Ok(())),
                },
                exits,
            );
        }
        let outcome =
            Reader::new(&self.name(id), rust.span()).outcome(&code_at!(rust.span()=> { #rust }), Mode::Inline, LAYERS);
        let keep = self.keep(id, dest);
        let body = code!(let outcome = #outcome; #keep);
        self.wake_at(id, &code!(__rt::Wake::NextTick));
        self.stop_here(id);
        self.act(id, exits, rust.raw(), body);
    }

    pub(super) fn leaf(&mut self, id: Id, exits: Exits, dest: Option<&Slot>, call: &Call) {
        let alias = self.alias(call);
        let memory = self.enter_leaf(id, exits, &alias);
        let slots = code!(__rt::Slots { state: own, memory: &mut #memory, input });
        let (own, called, keep) =
            (self.payload(id, &self.counter(id)), self.call_leaf(call, &slots), self.keep(id, dest));
        let check =
            dest.is_none().then(|| code_at!(alias.span()=> <#alias>::drops((&__rt::read::of(&outcome)).__kind());));
        let body = code! {
            #own
            let outcome = match <#alias>::resume(own, input) { __rt::Some(outcome) => outcome, __rt::None => #called };
            #check
            #keep
        };
        self.act(id, exits, call.uses(), body);
    }

    /// Makes the `#[state]` of a node that has a `Leaf` type, and returns the place of its `#[memory]`.
    pub(super) fn enter_leaf(&mut self, id: Id, exits: Exits, alias: &Ident) -> TokenStream {
        let (node, counter, variant) = (number(id), self.counter(id), self.variant(id));
        let cx = self.context_at(alias.span());
        self.program.aliases.insert(id, alias.clone());
        self.program.payloads.insert(id, code!(<#alias as __rt::Leaf>::State));
        self.stops.entry(id).or_default().on_halt = Some(code_at!(alias.span()=> <#alias>::halt(#cx, own)));
        self.wake_at(id, &code!(<#alias>::wake(own)));
        self.require(code!(__rt::fresh(state, cx, host, #node)), exits, code!(#counter = #variant(value);));
        self.kept_field(id, "memory", code!(<#alias as __rt::Leaf>::Memory))
    }

    /// Declares `own`, the payload of a stop that `counter` is at.
    pub(super) fn payload(&self, id: Id, counter: &TokenStream) -> TokenStream {
        let variant = self.variant(id);
        code!(let #variant(own) = &mut #counter else { __rt::corrupt() };)
    }

    /// Calls `body`, which gives an `Outcome`, once in each tick until that is not `Running`.
    pub(super) fn act(&mut self, id: Id, exits: Exits, uses: TokenStream, body: TokenStream) {
        let site = Site { node: id, purpose: "act", uses, body };
        let (node, site) =
            (number(id), self.site(&site, &code!(&mut), &code!(input: &__rt::Input<'_>), &code!(__rt::Outcome)));
        let counter = program::counter_type(self.arena[id].region);
        let act = if matches!(self.arena[id].node.kind, Kind::Script) { code!(act_inline) } else { code!(act) };
        self.place_resume(id);
        self.exit_by(code!(__rt::#act::<#counter, _, _, _>(state, cx, host, input, #node, #site)), exits);
    }
}
