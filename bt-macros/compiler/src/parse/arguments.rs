//! What is in the parentheses of a built-in node or a leaf's attribute: arguments, then options.

use crate::diagnostics::{Errors, nearest, suggest};
use crate::tokens::durations::DURATION_UNITS;
use crate::tokens::{self, Code, is_punct};
use proc_macro2::{Ident, Span, TokenTree};
use std::collections::VecDeque;

/// The owner asks for each thing that it takes; [`Arguments::finish`] reports the rest.
pub struct Arguments {
    owner: String,
    span: Span,
    positional: VecDeque<Code>,
    options: Vec<(Ident, Code)>,
    known: Vec<&'static str>,
    /// Set once an argument is missing, or one may be an option with its name misspelt.
    confused: bool,
    /// For metadata: the text of the arguments, and of each option.
    pub text: Vec<String>,
    pub attributes: Vec<(String, String)>,
}

impl Arguments {
    pub fn new(owner: &str, span: Span, tokens: &[TokenTree]) -> Self {
        Self::from_items(owner, span, tokens::list(tokens))
    }

    pub fn from_items(owner: &str, span: Span, items: Vec<&[TokenTree]>) -> Self {
        let (mut positional, mut options) = (VecDeque::new(), Vec::new());
        for item in items {
            match tokens::named(item) {
                Some((name, value)) => options.push((name.clone(), value.into())),
                None => positional.push_back(item.into()),
            }
        }
        let (known, text, attributes) = Default::default();
        Self { owner: owner.to_owned(), span, positional, options, known, confused: false, text, attributes }
    }

    /// The next argument. `example` shows how the node is written.
    pub fn required(&mut self, errors: &mut Errors, what: &str, example: &str) -> Code {
        if let Some(argument) = self.positional.pop_front().filter(|argument| !argument.0.is_empty()) {
            self.text.push(argument.text());
            return argument;
        }
        self.confused = true;
        let owner = &self.owner;
        errors.at(self.span, format!("`{owner}` needs {what}: write `{owner}({example})`")).into()
    }

    /// `name = value`.
    pub fn option(&mut self, errors: &mut Errors, name: &'static str) -> Option<(Span, Code)> {
        self.known.push(name);
        let has_colon = |argument: &Code| matches!(&argument.0[..], [key, colon, ..] if tokens::is_word(key, name) && is_punct(colon, ':'));
        if let Some(argument) = self.positional.iter().position(has_colon).and_then(|at| self.positional.remove(at)) {
            errors.at(argument.0[1].span(), format!("an option is written with `=`, as in `{name} = ..`"));
            self.confused = true;
        }
        if let Some(bare) = self.take_flags(name).first() {
            errors.at(bare.span(), format!("`{name}` needs a value: write `{name} = ..`"));
            self.confused = true;
        }
        let mut given = self.options.extract_if(.., |(key, _)| key == name).collect::<Vec<_>>().into_iter();
        let (key, value) = given.next()?;
        for (again, _) in given {
            errors.at(again.span(), format!("`{name}` is given twice: remove one"));
        }
        if value.0.is_empty() {
            errors.at(key.span(), format!("`{name}` needs a value after the `=`"));
            self.confused = true;
            return None;
        }
        self.attributes.push((name.to_owned(), value.text()));
        Some((key.span(), value))
    }

    pub fn value(&mut self, errors: &mut Errors, name: &'static str) -> Option<Code> {
        self.option(errors, name).map(|(_, value)| value)
    }

    /// `name`, or `name = true`.
    pub fn flag(&mut self, errors: &mut Errors, name: &'static str) -> Option<Span> {
        let bare = self.take_flags(name);
        if let Some(again) = bare.get(1) {
            errors.at(again.span(), format!("`{name}` is given twice: remove one"));
        }
        let spelt_out = self.option(errors, name).filter(|(span, value)| match value.text().as_str() {
            "true" | "false" if bare.is_empty() => value.text() == "true",
            _ => {
                errors.at(*span, format!("`{name}` takes no value: write just `{name}`, once"));
                false
            }
        });
        self.attributes.retain(|(key, _)| key != name);
        let span = bare.first().map(Code::span).or(spelt_out.map(|(span, _)| span))?;
        self.attributes.push((name.to_owned(), String::new()));
        Some(span)
    }

    /// `name = word`, with one of these words.
    pub fn choice(&mut self, errors: &mut Errors, name: &'static str, words: &[&'static str]) -> Option<&'static str> {
        if let Some(at) = self
            .positional
            .iter()
            .position(|argument| argument.word().is_some_and(|word| words.iter().any(|known| word == known)))
        {
            let word = self.positional.remove(at)?;
            errors.at(word.span(), format!("this needs the option's name: write `{name} = {}`", word.text()));
            self.confused = true;
        }
        let value = self.value(errors, name)?;
        let written = value.text();
        let exact = words.iter().copied().find(|word| *word == written);
        if exact.is_none() {
            errors.over(value.raw(), format!("`{name}` cannot be `{written}`: {}", suggest(&written, words)));
            self.confused = true;
        }
        exact.or_else(|| nearest(&written, words.iter().copied()))
    }

    /// Reports what the owner did not ask for. It returns whether all was understood: if not, an
    /// option that seems to be missing may only be misspelt.
    pub fn finish(&mut self, errors: &mut Errors) -> bool {
        let understood = !self.confused && self.options.is_empty() && self.positional.is_empty();
        let owner = &self.owner;
        let unknown =
            |name: &Ident| format!("`{owner}` has no option `{name}`: {}", suggest(&name.to_string(), &self.known));
        for argument in self.positional.drain(..) {
            match argument.word().filter(|_| !self.known.is_empty()) {
                Some(name) => errors.at(name.span(), unknown(&name)),
                None if argument.0.is_empty() => errors.at(self.span, format!("`{owner}` has a `,` too many")),
                None if self.known.is_empty() => {
                    errors.over(argument.raw(), format!("`{owner}` does not take this argument: remove it"))
                }
                None => {
                    let options = self.known.join("`, `");
                    errors.over(
                        argument.raw(),
                        format!("`{owner}` does not take this argument; its options go by name: `{options}`"),
                    )
                }
            };
        }
        for (name, _) in self.options.drain(..) {
            errors.at(name.span(), unknown(&name));
        }
        understood
    }

    pub(super) fn take_flags(&mut self, name: &str) -> Vec<Code> {
        let is_flag = |argument: &Code| argument.word().is_some_and(|word| word == name);
        let (flags, others): (Vec<_>, Vec<_>) = self.positional.drain(..).partition(is_flag);
        self.positional = others.into();
        flags
    }
}

/// Refuses a number that has no unit of time.
pub(super) fn duration(errors: &mut Errors, written: Code) -> Code {
    let lacks_end = tokens::find(&written.0, &[".."]).is_some() && written.range().is_none();
    if lacks_end || tokens::starts_with(&written.0, "..") {
        return errors
            .over(written.raw(), "a duration is drawn from between two ends: write both, as in `1s..3s`")
            .into();
    }
    if let Some((shortest, longest)) = written.range() {
        let errors_before = errors.count();
        let ends = [shortest, longest].map(|end| duration(errors, end));
        return match ends.each_ref().map(Code::duration_nanos) {
            _ if errors.count() > errors_before => errors.last().map_or(written, Code::from),
            [Some(shortest), Some(longest)] if shortest > longest => {
                errors.over(written.raw(), "this range is empty: write the shorter duration first").into()
            }
            _ => written,
        };
    }
    if let [TokenTree::Literal(number), TokenTree::Ident(unit)] = &written.0[..] {
        let unit = DURATION_UNITS.iter().find(|(known, _)| unit == known).map_or("s", |(known, _)| known);
        return errors
            .over(written.raw(), format!("a duration has no space before its unit: write `{number}{unit}`"))
            .into();
    }
    let is_negative = matches!(&written.0[..], [minus, TokenTree::Literal(_)] if is_punct(minus, '-'));
    let (digits, unit) = match written.literal() {
        _ if is_negative => (String::new(), String::new()),
        Some(syn::Lit::Int(number)) => (number.base10_digits().to_owned(), number.suffix().to_owned()),
        Some(syn::Lit::Float(number)) => (number.base10_digits().to_owned(), number.suffix().to_owned()),
        _ => return written,
    };
    let message = match unit.as_str() {
        _ if is_negative => "a duration cannot be negative".to_owned(),
        unit if DURATION_UNITS.iter().any(|(known, _)| *known == unit) => return written,
        "" => format!("a duration needs a unit: write `{digits}s` or `{digits}ms`"),
        _ => format!("`{unit}` is not a unit of time: use `ns`, `us`, `ms`, `s`, `min` or `h`"),
    };
    errors.over(written.raw(), message).into()
}
