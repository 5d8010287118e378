//! Recognises what people write by mistake where a node belongs.

use super::node::{invalid, is_separator};
use super::{Cursor, Parser, is_braced, meant_built_in, stream};
use crate::ast::{Call, Node};
use crate::kinds::{self, Keyword};
use crate::tokens::{self, contents, is_punct, is_word, name_of};
use proc_macro2::{Delimiter, Group, Ident, Span};

impl Parser<'_> {
    /// Reports Rust where a node belongs, and skips it.
    pub(super) fn not_a_node(&mut self, rest: &mut Cursor, end: Span) -> Node {
        let span = rest.span(end);
        let first = rest.0.first().map(ToString::to_string).unwrap_or_default();
        let instead = match first.as_str() {
            "if" => Some("`decision(condition) { .. }` or `guard(condition) { .. }`"),
            "match" => Some("`switch(value) { pattern => node, .. }`"),
            "while" => Some("`repeat_while(condition) { .. }`"),
            "for" => Some("`for_each(item: Type in items) { .. }`"),
            "loop" => Some("`forever { .. }`"),
            _ => None,
        };
        let message = match (instead, first.as_str()) {
            (Some(instead), _) => format!("a tree has no `{first}`: write {instead}"),
            (_, "else") => "only `decision(..) { .. }` can have an `else`".to_owned(),
            (_, "!") => "to negate a node, write `inverter { .. }`".to_owned(),
            (_, "" | ";" | ",") => "expected a node here".to_owned(),
            _ => "expected a node: to run Rust here, write `action(..)`, `condition(..)` or `value(..)`".to_owned(),
        };
        if instead.is_some() || first == "else" {
            loop {
                rest.take_until(|token| is_braced(token) || is_punct(token, ';'));
                if rest.take_if(is_braced).is_none() || rest.word("else").is_none() {
                    break;
                }
            }
        } else {
            self.mentions.skipped(rest.take_until(is_separator));
        }
        invalid(self.errors.at(span, message), span)
    }

    /// The built-in that `name` must have been meant as, since only that could be written this way.
    /// Otherwise it may be a leaf with a name like a built-in's, which only rustc can tell.
    pub(super) fn misspelt_built_in(
        &mut self,
        name: &Ident,
        parentheses: Option<&Group>,
        braces: Option<&Group>,
        rest: &Cursor,
    ) -> Option<&'static Keyword> {
        let written = name_of(name);
        let [arguments, children] = [parentheses, braces].map(|group| group.map(contents).unwrap_or_default());
        let is_certain = tokens::is_capitalised(name) && braces.is_some() && !self.trees.contains(&written)
            || tokens::list(&arguments).into_iter().any(|argument| tokens::named(argument).is_some())
            || arguments.windows(2).any(|pair| is_word(&pair[1], "in")) && braces.is_some()
            || (0..children.len()).any(|index| tokens::starts_with(&children[index..], "=>"))
            || rest.0.first().is_some_and(|next| is_word(next, "else"));
        let meant = kinds::keyword(is_certain.then(|| meant_built_in(&written))??)?;
        self.errors.at(name.span(), format!("cannot find the node `{written}`: did you mean `{}`?", meant.name));
        Some(meant)
    }

    /// `Status::Success`, where the node `success` belongs.
    pub(super) fn status_as_node(&mut self, call: &Call) -> Option<Node> {
        let written = tokens::text(&call.path);
        let meant = written.strip_prefix("Status::")?.to_lowercase();
        Some(invalid(
            self.errors.over(&call.path, format!("a status is not a node: write `{meant}`")),
            call.name.span(),
        ))
    }

    /// The parentheses that `wait 2s` or `guard cx.ready { .. }` lacks.
    pub(super) fn missing_parentheses(&mut self, name: &Ident, rest: &mut Cursor) -> Option<Group> {
        kinds::keyword(&name_of(name)).filter(|keyword| keyword.needs_arguments)?;
        let written = rest.take_until(|token| is_braced(token) || is_separator(token));
        let first = written.first()?;
        let text = tokens::text(stream(written));
        self.errors.at(first.span(), format!("this needs parentheses: write `{name}({text})`"));
        Some(Group::new(Delimiter::Parenthesis, stream(written)))
    }
}
