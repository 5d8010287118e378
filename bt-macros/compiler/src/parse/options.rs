//! The arguments and options of built-in nodes, as the table of keywords asks for them.

use super::arguments::duration;
use super::{Arguments, Parser};
use crate::ast::{After, Cond, Manner, Order, Pacing, Pause, Reactive, Repeat};
use crate::kinds::Kind;
use crate::tokens::{self, Code, is_punct, is_word};
use proc_macro2::{Span, TokenTree};

/// What is in the parentheses of one node.
pub(crate) struct Reader<'a, 'errors> {
    pub(super) parser: &'a mut Parser<'errors>,
    pub(super) arguments: Arguments,
    pub(super) tokens: &'a [TokenTree],
    pub(super) span: Span,
}

impl Reader<'_, '_> {
    pub fn required(&mut self, what: &str, example: &str) -> Code {
        self.arguments.required(self.parser.errors, what, example)
    }

    pub fn flag(&mut self, name: &'static str) -> bool {
        self.arguments.flag(self.parser.errors, name).is_some()
    }

    pub fn value(&mut self, name: &'static str) -> Option<Code> {
        self.arguments.value(self.parser.errors, name)
    }

    pub fn duration(&mut self) -> Code {
        let written = self.required("a duration", "2s");
        duration(self.parser.errors, written)
    }

    pub fn condition(&mut self) -> Cond {
        let written = self.required("a condition", "condition");
        match written.0.first().filter(|first| is_word(first, "let")) {
            Some(keyword) => {
                let message = "only `guard` and `decision` can bind with `let`: write `matches!(value, pattern)`";
                Cond::Rust(self.parser.missing(keyword.span(), message))
            }
            None => self.parser.condition(&written.0, self.span),
        }
    }

    /// A condition, which may be `let pattern: Type = value`.
    pub fn binding_condition(&mut self) -> Cond {
        if !self.tokens.first().is_some_and(|first| is_word(first, "let")) {
            return self.condition();
        }
        let written = self.required("a condition", "condition");
        self.parser.let_condition(&written.0)
    }

    pub fn decision(&mut self) -> Kind {
        let cond = self.binding_condition();
        self.refuse_reactive("write `switch(condition, reactive) { true => .., false => .. }`");
        Kind::Decision(cond)
    }

    pub fn random_selector(&mut self) -> Kind {
        self.refuse_reactive("put it last in a `selector(reactive)`, after the branches that may interrupt it");
        Kind::Selector(Order::Random)
    }

    fn refuse_reactive(&mut self, advice: &str) {
        if let Some(flag) = self.arguments.take_flags("reactive").first() {
            self.parser.errors.at(flag.span(), format!("this node chooses once, on entry: {advice}"));
        }
    }

    pub fn statements(&mut self) -> Kind {
        if self.tokens.is_empty() {
            let message = "`action` needs some Rust to run: write `action(cx.count += 1)`";
            return Kind::Invalid(self.parser.errors.at(self.span, message));
        }
        self.arguments.text.push(Code::from(self.tokens).text());
        Kind::Inline(self.tokens.into())
    }

    pub fn sequence(&mut self) -> Kind {
        let threshold = self.threshold();
        let manners =
            [("reactive", Manner::Reactive), ("resume", Manner::Resume), ("uninterruptible", Manner::Uninterruptible)];
        let given: Vec<_> = manners
            .into_iter()
            .filter_map(|(name, manner)| Some((name, manner, self.arguments.flag(self.parser.errors, name)?)))
            .collect();
        let manner = match given[..] {
            [] => Manner::Plain,
            [(_, Manner::Reactive, span)] if threshold.is_some() => {
                self.parser.errors.at(span, "a reactive sequence needs every child, so it has no `success_threshold`");
                Manner::Plain
            }
            [(_, manner, _)] => manner,
            [(first, ..), (second, _, span), ..] => {
                let message = format!("`{first}` and `{second}` conflict: put one sequence inside the other");
                self.parser.errors.at(span, message);
                Manner::Plain
            }
        };
        Kind::Sequence { threshold, yields: None, manner }
    }

    pub fn threshold(&mut self) -> Option<Code> {
        let written = self.value("success_threshold")?;
        let names = tokens::mentions(written.raw());
        let Some(variable) = self.parser.variables.iter().find(|variable| names.contains(*variable)) else {
            return Some(written);
        };
        let message = format!(
            "`success_threshold` is checked at compile time, so it cannot use `{variable}`: write a number or a `const`"
        );
        Some(self.parser.errors.over(written.raw(), message).into())
    }

    /// The flag `reactive`, with the options that go with it.
    pub fn reactive(&mut self, takes_margin: bool) -> Option<Reactive> {
        let is_reactive = self.flag("reactive");
        let errors = &mut *self.parser.errors;
        let margin = takes_margin.then(|| self.arguments.option(errors, "margin")).flatten();
        let rate = self.arguments.option(errors, "polling_rate");
        let understood = self.arguments.finish(errors);
        if let (Some((span, _)), true) = (margin.as_ref().or(rate.as_ref()), understood && !is_reactive) {
            errors.at(*span, "this is for a node that chooses again in each tick: add `reactive`");
        }
        if let Some((_, margin)) = margin.as_ref().filter(|(_, margin)| is_negative(margin)) {
            errors.over(
                margin.raw(),
                "with a negative `margin`, two children would take turns in each tick: write 0 or more",
            );
        }
        let (margin, polling_rate) = (margin.map(|(_, margin)| margin), rate.map(|(_, rate)| duration(errors, rate)));
        is_reactive.then_some(Reactive { margin, polling_rate })
    }

    pub fn switch(&mut self) -> Kind {
        let written = self.required("a value to match", "cx.mode");
        let (scrutinee, ty) = self.parser.typed(&written.0);
        Kind::Switch { scrutinee: scrutinee.into(), ty, arms: Vec::new(), reactive: self.reactive(false) }
    }

    pub fn cooldown(&mut self) -> Kind {
        let period = self.duration();
        let errors = &mut *self.parser.errors;
        let after = match self.arguments.choice(errors, "after", &["success", "failure", "any"]) {
            Some("any") => After::Any,
            Some("failure") => After::Failure,
            _ => After::Success,
        };
        let mode = self.arguments.choice(errors, "observer_abort", &["none", "lower_priority"]);
        Kind::Cooldown { period, after, observes: mode == Some("lower_priority") }
    }

    pub fn count(&mut self, least: i128, too_small: &str) -> Code {
        let count = self.required("a count", "3");
        match count.integer() {
            Some(literal) if literal < least => self.parser.missing(count.span(), too_small),
            _ => count,
        }
    }

    pub fn for_each(&mut self) -> Repeat {
        const FORM: &str = "item: Type in items";
        let was_given = self.arguments.text.len() + 1;
        let written = self.required("items", FORM);
        let (left, items) = match written.0.iter().position(|token| is_word(token, "in")) {
            Some(at) if at + 1 < written.0.len() => (written.0[..at].to_vec(), Code::from(&written.0[at + 1..])),
            _ => {
                let missing = if self.arguments.text.len() < was_given {
                    written
                } else {
                    self.parser.missing(written.span(), format!("expected `for_each({FORM})`"))
                };
                (code!(_: ()).into_iter().collect(), missing)
            }
        };
        let mut item = self.parser.binding(&left, self.span);
        if item.ty.is_none() {
            let name = tokens::text(&item.pattern.written);
            let message = format!("the tree stores each item, so it needs the type: write `{name}: Type in ..`");
            item.ty = Some(self.parser.errors.at(left.first().map_or(self.span, TokenTree::span), message).ty());
        }
        Repeat::ForEach { item: Box::new(item), items, local: self.flag("local") }
    }

    pub fn pacing(&mut self) -> Option<Pacing> {
        let (arguments, errors) = (&mut self.arguments, &mut *self.parser.errors);
        let first = arguments.value(errors, "pause");
        let backoff = arguments.option(errors, "backoff");
        let max = arguments.option(errors, "max_pause");
        let every = arguments.option(errors, "every");
        let understood = arguments.finish(errors);
        if let (None, Some((span, _)), true) = (&first, backoff.as_ref().or(max.as_ref()), understood) {
            errors.at(*span, "this needs a first pause to work on: add `pause = 100ms`");
        }
        if let Some((_, factor)) = backoff.as_ref().filter(|(_, factor)| is_negative(factor)) {
            errors.over(factor.raw(), "`backoff` multiplies the pause, so it cannot be negative");
        }
        match (first, every) {
            (None, every) => every.map(|(_, period)| Pacing::Every(duration(errors, period))),
            (Some(first), every) => {
                if let Some((span, _)) = every {
                    errors.at(span, "`every` and `pause` conflict: a loop keeps a beat or pauses, so remove one");
                }
                Some(Pacing::Pause(Pause {
                    first: duration(errors, first),
                    backoff: backoff.map(|(_, factor)| factor),
                    max: max.map(|(_, max)| duration(errors, max)),
                }))
            }
        }
    }
}

fn is_negative(number: &Code) -> bool {
    matches!(&number.0[..], [minus, TokenTree::Literal(_)] if is_punct(minus, '-'))
}
