//! The options of `guard`, and the rules for combining them.

use super::arguments::duration;
use super::condition::place;
use super::{Parser, Reader};
use crate::ast::{Cond, Guard};
use crate::tokens::{self, Code};
use proc_macro2::{Delimiter, Span};

impl Reader<'_, '_> {
    pub fn guard(&mut self) -> Guard {
        let gate = self.binding_condition();
        let (arguments, errors) = (&mut self.arguments, &mut *self.parser.errors);
        let mut invert = arguments.flag(errors, "invert");
        if let Some(span) = invert.take_if(|_| gate.as_let().is_some()) {
            errors.at(span, "a pattern that does not match binds nothing: write `!matches!(value, pattern)`");
        }
        let mode = arguments.choice(errors, "observer_abort", &["none", "self", "lower_priority", "both"]);
        let observe = arguments.option(errors, "observe");
        let polling_rate = arguments.option(errors, "polling_rate");
        let instead = arguments.option(errors, "evaluate_for_observer");
        let retrigger = arguments.flag(errors, "retrigger");
        let retry_after = arguments.option(errors, "retry_after");
        let on_child_complete = arguments.value(errors, "on_child_complete");
        let understood = arguments.finish(errors);

        let aborts_self = matches!(mode, Some("self" | "both"));
        let aborts_lower = matches!(mode, Some("lower_priority" | "both"));
        let span_of = |option: &Option<(Span, Code)>| option.as_ref().map(|(span, _)| *span);
        // `observe` and `evaluate_for_observer` may stay while aborts are switched off with `none`.
        let idle = |option| span_of(option).filter(|_| mode.is_none());
        let needs_mode = [
            ("polling_rate", span_of(&polling_rate)),
            ("retrigger", retrigger),
            ("evaluate_for_observer", idle(&instead)),
        ];
        let stray = needs_mode.into_iter().find_map(|(name, span)| Some((name, span?)));
        if let (Some((name, span)), true) = (stray, understood && !aborts_self && !aborts_lower) {
            errors.at(
                span,
                format!(
                    "`{name}` is for a guard that observes: add `observer_abort = self`, `lower_priority` or `both`"
                ),
            );
        } else if let (Some(span), true) = (span_of(&retry_after), understood && !aborts_lower) {
            errors.at(span, "`retry_after` needs `observer_abort = lower_priority` or `both`");
        } else if let (Some(span), Some(_)) = (span_of(&polling_rate), &observe) {
            errors.at(span, "`polling_rate` and `observe` conflict: a guard polls or waits for signals, so remove one");
        }

        let inverted = |cond: Cond| if invert.is_some() { cond.negated() } else { cond };
        Guard {
            gate: inverted(gate),
            instead: instead.map(|(span, cond)| inverted(self.parser.condition(&cond.0, span))),
            aborts_self,
            aborts_lower,
            observe: observe.and_then(|(_, sources)| self.parser.sources(&sources)),
            polling_rate: polling_rate.map(|(_, period)| duration(self.parser.errors, period)),
            retrigger,
            retry_after: retry_after.map(|(_, period)| duration(self.parser.errors, period)),
            on_child_complete,
        }
    }
}

impl Parser<'_> {
    fn sources(&mut self, list: &Code) -> Option<Vec<Code>> {
        let Some(inside) = list.group(Delimiter::Bracket) else {
            self.errors.over(list.raw(), format!("`observe` takes a list: write `observe = [{}]`", list.text()));
            return Some(vec![place(list)]);
        };
        let sources = tokens::list(&inside);
        if sources.is_empty() || sources.iter().any(|source| source.is_empty()) {
            self.errors
                .over(list.raw(), "`observe` needs the keys to watch, as in `[cx.hp]`; remove it to poll instead");
            return None;
        }
        Some(sources.into_iter().map(|source| place(&source.into())).collect())
    }
}
