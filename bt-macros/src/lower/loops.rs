//! Loops. All share one skeleton, and differ in what they do on entry and when an iteration ends.

use super::sites::Site;
use super::{Exits, Lowering, Slot};
use crate::arena::Id;
use crate::ast::{Binding, Cond, Derivable, Pause, Repeat};
use crate::flow::{Label, arm};
use crate::quoting::number;
use crate::tokens::Code;
use proc_macro2::TokenStream;

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, id: Id, exits: Exits, dest: Option<&Slot>, repeat: &Repeat, pause: Option<&Pause>) {
        // A loop that goes on after a success keeps that value aside, until it knows that it is the last.
        let (child_dest, aside) = match repeat {
            Repeat::While { .. } | Repeat::Times(_) => {
                let aside = dest.map(|dest| self.owned_slot(id, id, "inner", dest.ty.clone()));
                (aside.clone(), dest.zip(aside))
            }
            Repeat::Retry { .. } | Repeat::UntilSuccess => (dest.cloned(), None),
            _ => (None, None),
        };
        let [iterate, again, done, success, failure] = self.step.flow.labels();
        let own = Exits { success: done, ..exits };
        let backs_off = pause.is_some_and(|pause| pause.backoff.is_some());
        let begin = if backs_off { code!(begin_and_back_off) } else { code!(begin) };
        let pause = pause.map(|pause| self.start_pause(id, exits, pause));
        let is_counted = matches!(repeat, Repeat::Times(_) | Repeat::Retry { .. } | Repeat::ForEach { .. });
        let wake = if is_counted { code!(__rt::Wake::Now) } else { code!(__rt::Wake::NextTick) };
        let wake = pause.as_ref().map_or(wake.clone(), |pause| code!(#pause.wake(#wake)));
        self.stops.entry(id).or_default().wake.extend(code!(schedule.add_loop(#wake);));

        self.start_loop(id, own, repeat, iterate);

        self.place_resume(id);
        if let Some(pause) = &pause {
            self.step.flow.jump_unless(code!(#pause.is_over(input.now)), exits.running);
        }
        self.step.flow.run(self.leave_stop(id));
        if let Repeat::While { cond, .. } = repeat {
            self.go_on_while(id, own, cond, iterate);
        }

        let bit = self.began_bit();
        self.step.flow.place(iterate);
        self.step.flow.run(code!(began.set(#bit);));
        self.disarm(id + 1);
        self.node(id + 1, Exits { success, failure, ..exits }, child_dest.as_ref());
        self.after_iteration(id, own, repeat, [success, failure], again);

        // An iteration that began in this tick is the tick's last, so a tick always ends.
        self.step.flow.place(again);
        let pauses = pause.map(|pause| code!(#pause.#begin(input.now) ||));
        if self.can_run(id + 1) {
            self.step.flow.jump_unless(code!(#pauses began.get(#bit)), iterate);
        } else if let Some(pauses) = pauses {
            self.step.flow.run(code!(let _ = #pauses true;));
        }
        self.stop_here(id);
        self.step.flow.jump(exits.running);

        self.step.flow.place(done);
        if let Some((dest, aside)) = aside {
            self.step.flow.run(self.store(id, dest, &self.taken(id, &aside)));
        }
        self.step.flow.jump(exits.success);
    }

    fn start_loop(&mut self, id: Id, exits: Exits, repeat: &Repeat, iterate: Label) {
        match repeat {
            Repeat::While { cond, tests_first } => {
                // Until an iteration ends, the last result is a failure.
                let last = self.owned_slot(id, id, "failure", code!(__rt::Failure)).place;
                self.step.flow.run(code!(#last = __rt::Some(__rt::Failure::new());));
                if *tests_first {
                    return self.go_on_while(id, exits, cond, iterate);
                }
            }
            Repeat::Times(count) | Repeat::Retry { attempts: count, .. } => self.start_count(id, exits, count),
            Repeat::ForEach { item, items, local } => {
                self.start_items(id, exits, item, items, *local);
                return self.next_item(id, exits, iterate);
            }
            Repeat::UntilSuccess | Repeat::UntilFailure | Repeat::Forever => {}
        }
        self.step.flow.jump(iterate);
    }

    /// Places the labels at which the child has ended, and decides whether the loop is done.
    fn after_iteration(&mut self, id: Id, exits: Exits, repeat: &Repeat, [success, failure]: [Label; 2], again: Label) {
        let (left, last) = (ident!("left_{id}"), ident!("failure_{id}"));
        let was_last = code!(__rt::count_down(&mut state.#left));
        for (label, succeeded, exit) in [(success, true, exits.success), (failure, false, exits.failure)] {
            self.step.flow.place(label);
            match (repeat, succeeded) {
                (Repeat::While { cond, .. }, _) => {
                    let result = if succeeded { code!(__rt::None) } else { code!(__rt::Some(host.frame().failure())) };
                    self.step.flow.run(code!(state.#last = #result;));
                    self.go_on_while(id, exits, cond, again);
                }
                (Repeat::Retry { .. } | Repeat::UntilSuccess, true) | (Repeat::ForEach { .. }, false) => {
                    self.step.flow.jump(exit)
                }
                (Repeat::Times(_) | Repeat::Retry { .. }, _) => {
                    self.step.flow.jump_if(was_last.clone(), exit);
                    if let Repeat::Retry { when: Some(when), .. } = repeat {
                        self.retry_only_when(id, exits, when);
                    }
                    self.step.flow.jump(again);
                }
                (Repeat::UntilFailure, false) => self.succeed_unless_erred(exits),
                (Repeat::ForEach { .. }, true) => self.next_item(id, exits, again),
                (Repeat::UntilSuccess | Repeat::UntilFailure | Repeat::Forever, _) => self.step.flow.jump(again),
            }
        }
    }

    /// Goes to `next` while the condition holds, and then ends with the child's last result.
    fn go_on_while(&mut self, id: Id, exits: Exits, cond: &Cond, next: Label) {
        let over = self.step.flow.label();
        self.branch_on(id, cond, [next, over, exits.failure]);
        self.step.flow.place(over);
        let last = ident!("failure_{id}");
        self.step.flow.jump_if(code!(host.frame().replay(&mut state.#last)), exits.success);
        self.step.flow.jump(exits.failure);
    }

    fn start_count(&mut self, id: Id, exits: Exits, count: &Code) {
        let left = self.field(id, "left", code!(__rt::u64));
        match count.integer().and_then(|literal| usize::try_from(literal).ok()) {
            Some(literal @ 1..) => {
                let literal = number(literal);
                self.step.flow.run(code!(#left = #literal;));
            }
            _ => {
                let name = self.name(id);
                let body = code_at!(count.span()=> __rt::count(#name, #count));
                let count =
                    self.effect(&Site { node: id, purpose: "count", uses: count.raw(), body }, &code!(__rt::u64));
                self.require(count, exits, code!(#left = value;));
                self.fail_if(code!(#left == 0), exits);
            }
        }
    }

    fn retry_only_when(&mut self, id: Id, exits: Exits, when: &Code) {
        let site = Site { node: id, purpose: "when", uses: when.raw(), body: when.called_with(&[code!(failure)]) };
        let (node, site) =
            (number(id), self.site(&site, &code!(&), &code!(failure: &__rt::Failure), &code!(__rt::bool)));
        self.step.flow.jump_unless(code!(__rt::may_retry(state, cx, host, #node, #site)), exits.failure);
    }

    fn start_items(&mut self, id: Id, exits: Exits, item: &Binding, items: &Code, local: bool) {
        let is_copied = [Derivable::Clone, Derivable::Serialize, Derivable::Deserialize]
            .into_iter()
            .any(|name| self.tree.derives(name));
        let boxed = match (is_copied, local) {
            (true, _) => code!(CloneItems),
            (false, true) => code!(LocalItems),
            (false, false) => code!(Items),
        };
        let ty = &item.ty;
        self.owned_slot(id, id, "bound", code!(#ty));
        let place = self.owned_slot(id, id, "items", code!(__rt::#boxed<#ty>)).place;
        let body = code_at!(items.span()=> #place = __rt::Some(__rt::#boxed::<#ty>::new(#items)); __rt::Ok(()));
        let started = self.effect(&Site { node: id, purpose: "items", uses: items.raw(), body }, &code!(()));
        self.step.flow.jump_if(code!(#started.is_none()), exits.failure);
    }

    fn next_item(&mut self, id: Id, exits: Exits, next: Label) {
        let (item, items) = (ident!("bound_{id}"), ident!("items_{id}"));
        let body = code! {
            state.#item = state.#items.as_mut().and_then(|items| items.advance());
            __rt::Ok(state.#item.is_some())
        };
        let has_item = self.effect(&Site { node: id, purpose: "next_item", uses: code!(), body }, &code!(__rt::bool));
        let arms = vec![
            arm(code!(__rt::Some(true)), next),
            arm(code!(__rt::Some(false)), exits.success),
            arm(code!(__rt::None), exits.failure),
        ];
        self.step.flow.branch(has_item, arms);
    }

    /// Evaluates a loop's pause options, and returns the place of its `Pause`.
    fn start_pause(&mut self, id: Id, exits: Exits, Pause { first, backoff, max }: &Pause) -> TokenStream {
        let place = self.field(id, "pause", code!(__rt::Pause));
        let uses = [first].into_iter().chain(backoff).chain(max).map(Code::raw).collect();
        let backoff = backoff.as_ref().map_or(code!(1.0), |factor| code_at!(factor.span()=> (#factor) as __rt::f64));
        let max = max.as_ref().map_or(code!(__rt::Duration::MAX), |max| max.typed("Duration"));
        let first = first.typed("Duration");
        let body = code!(__rt::Ok(__rt::Pause::new(#first, #backoff, #max)));
        let pause = self.effect(&Site { node: id, purpose: "pause", uses, body }, &code!(__rt::Pause));
        self.require(pause, exits, code!(#place = value;));
        place
    }
}
