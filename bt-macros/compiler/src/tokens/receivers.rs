//! Finds the method calls on a variable or its fields.

use super::{Code, contents, is_punct};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

impl Code {
    /// It with `root` replaced in each `root.a.method(..)`, apart from those in macros.
    ///
    /// `None` if there is none, or if `root` also stands without a `.` after it, where it may be declared anew.
    pub fn with_receivers(&self, root: &Ident, replace: &dyn Fn(&Ident) -> TokenStream) -> Option<Self> {
        if stands_alone(&self.0, root) { None } else { replaced(&self.0, root, replace).map(Self) }
    }
}

fn stands_alone(tokens: &[TokenTree], root: &Ident) -> bool {
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Ident(name) => name == root && !tokens.get(index + 1).is_some_and(|next| is_punct(next, '.')),
        TokenTree::Group(group) => stands_alone(&contents(group), root),
        _ => false,
    })
}

fn replaced(tokens: &[TokenTree], root: &Ident, replace: &dyn Fn(&Ident) -> TokenStream) -> Option<Vec<TokenTree>> {
    let (mut result, mut has_changed) = (Vec::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let follows = |punct| index > 0 && is_punct(&tokens[index - 1], punct);
        let is_macro = follows('!') && index > 1 && matches!(tokens[index - 2], TokenTree::Ident(_));
        let new = match token {
            TokenTree::Ident(name) if name == root && !follows('.') && !follows(':') => {
                calls_method(&tokens[index + 1..]).then(|| replace(name))
            }
            TokenTree::Group(group) if !is_macro => replaced(&contents(group), root, replace).map(|inside| {
                let mut rebuilt = Group::new(group.delimiter(), inside.into_iter().collect());
                rebuilt.set_span(group.span());
                TokenTree::Group(rebuilt).into()
            }),
            _ => None,
        };
        has_changed |= new.is_some();
        result.extend(new.unwrap_or_else(|| token.clone().into()));
    }
    has_changed.then_some(result)
}

/// Whether these are fields, and then a method's name and arguments.
fn calls_method(tokens: &[TokenTree]) -> bool {
    match tokens {
        [dot, TokenTree::Ident(_) | TokenTree::Literal(_), rest @ ..] if is_punct(dot, '.') => calls_method(rest),
        [TokenTree::Group(group), rest @ ..] => group.delimiter() == Delimiter::Parenthesis || calls_method(rest),
        [colon, ..] => is_punct(colon, ':'),
        [] => false,
    }
}
