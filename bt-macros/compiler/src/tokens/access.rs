//! What the user's code does with the names in it, as far as its tokens tell.

use super::{contents, is_capitalised, is_punct, is_word, starts_with, unwrapped};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

/// One place at which code may name a variable.
pub struct Mention {
    pub name: Ident,
    pub form: Form,
    /// Whether a field, a method or an index follows.
    pub is_receiver: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// `name.method()`, which may change it.
    Method,
    /// `&mut name`, or an assignment to it.
    Changed,
    /// `move name`.
    Moved,
}

/// An argument that is `&place` or `&mut place`, with only fields and `*` between the name and the place.
pub struct Reference {
    pub name: Ident,
    pub is_exclusive: bool,
    /// The same, where `name` is a reference to the variable.
    pub through_reference: TokenStream,
}

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="];

impl Reference {
    pub fn of(argument: &[TokenTree]) -> Option<Self> {
        let tokens = unwrapped(argument);
        let (and, rest) = tokens.split_first().filter(|(first, _)| is_punct(first, '&'))?;
        let is_exclusive = is_word(rest.first()?, "mut");
        let stars = rest[usize::from(is_exclusive)..].iter().take_while(|token| is_punct(token, '*')).count();
        let (before, [TokenTree::Ident(name), fields @ ..]) = tokens.split_at(1 + usize::from(is_exclusive) + stars)
        else {
            return None;
        };
        let is_field = |step: &[TokenTree]| matches!(step, [dot, TokenTree::Ident(_) | TokenTree::Literal(_)] if is_punct(dot, '.'));
        // Code that only reads sees a reference anyway, and `&*name` takes that off.
        let root = if stars > 0 && !is_exclusive { code!(#name) } else { code_at!(name.span()=> (*#name)) };
        // With the user's own `&`, lints would judge this by types that the user does not see.
        let before = &before[1..];
        let through_reference = code_at!(and.span()=> & #(#before)* #root #(#fields)*);
        fields.chunks(2).all(is_field).then(|| Self { name: name.clone(), is_exclusive, through_reference })
    }
}

/// Whether the tokens start with `move name`. In Rust, that keyword comes only before a closure or a block.
pub fn starts_with_move(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [keyword, name, ..] if is_word(keyword, "move") && word(name).is_some())
}

fn word(token: &TokenTree) -> Option<Ident> {
    if let [TokenTree::Ident(name)] = &unwrapped(std::slice::from_ref(token))[..] { Some(name.clone()) } else { None }
}

/// Those in format strings are included.
pub fn mentions_in(tokens: TokenStream) -> Vec<Mention> {
    let mut mentions = Vec::new();
    replace_mentions(&tokens.into_iter().collect::<Vec<_>>(), &mut |mention| {
        mentions.push(mention);
        None
    });
    mentions
}

/// The tokens, with what `replace` gives in place of each mention. `None` if it gives nothing.
pub fn replace_mentions(
    tokens: &[TokenTree],
    replace: &mut impl FnMut(Mention) -> Option<TokenStream>,
) -> Option<Vec<TokenTree>> {
    replace_within(tokens, false, replace)
}

fn replace_within(
    tokens: &[TokenTree],
    is_struct: bool,
    replace: &mut impl FnMut(Mention) -> Option<TokenStream>,
) -> Option<Vec<TokenTree>> {
    let (mut replaced, mut has_changed) = (Vec::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        let new = match (word(token), token) {
            (Some(name), _) => mention(&name, before, after).and_then(&mut *replace).map(|new| {
                let is_item = [before.last(), after.first()].into_iter().flatten().all(|next| is_punct(next, ','));
                if is_struct && is_item { code!(#name: #new) } else { new }
            }),
            (None, TokenTree::Group(group)) => {
                let follows_type = matches!(before.last(), Some(TokenTree::Ident(name)) if is_capitalised(name));
                let is_struct = follows_type && group.delimiter() == Delimiter::Brace;
                replace_within(&contents(group), is_struct, replace).map(|inside| {
                    let mut rebuilt = Group::new(group.delimiter(), inside.into_iter().collect());
                    rebuilt.set_span(group.span());
                    code!(#rebuilt)
                })
            }
            (None, TokenTree::Literal(literal)) => {
                for mut name in super::mentions(code!(#literal)).iter().flat_map(|name| syn::parse_str::<Ident>(name)) {
                    name.set_span(literal.span());
                    replace(Mention { name, form: Form::Plain, is_receiver: true });
                }
                None
            }
            (None, _) => None,
        };
        has_changed |= new.is_some();
        replaced.extend(new.unwrap_or_else(|| token.clone().into()));
    }
    has_changed.then_some(replaced)
}

/// `None` for a word that is a field, a macro or a part of a path, or that is being declared.
fn mention(name: &Ident, before: &[TokenTree], after: &[TokenTree]) -> Option<Mention> {
    let ends_with = |text: &str| starts_with(&before[before.len().saturating_sub(text.len())..], text);
    let is_declared = match before {
        [.., first, second] if is_word(second, "mut") => is_word(first, "let"),
        [.., last] => is_word(last, "let"),
        [] => false,
    };
    let is_macro = starts_with(after, "!") && !starts_with(after, "!=");
    if ends_with(".") && !ends_with("..") || ends_with("::") || starts_with(after, ":") || is_macro || is_declared {
        return None;
    }
    let (mut rest, is_delimited) = (
        after,
        |token: &TokenTree, delimiter| matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter),
    );
    loop {
        rest = match rest {
            [dot, TokenTree::Ident(_) | TokenTree::Literal(_), tail @ ..] if is_punct(dot, '.') => tail,
            [index, tail @ ..] if is_delimited(index, Delimiter::Bracket) => tail,
            _ => break,
        };
    }
    let is_receiver = rest.len() < after.len();
    let is_called = rest.first().is_some_and(|next| is_delimited(next, Delimiter::Parenthesis) || is_punct(next, ':'));
    let mut leading = before.iter().rev().skip_while(|token| is_punct(token, '*'));
    let is_borrowed =
        leading.next().is_some_and(|last| is_word(last, "mut")) && leading.next().is_some_and(|and| is_punct(and, '&'));
    let is_assigned = ASSIGNMENTS.iter().any(|operator| starts_with(rest, operator))
        && !["==", "=>"].iter().any(|operator| starts_with(rest, operator));
    let form = match before.last() {
        Some(keyword) if is_word(keyword, "move") => Form::Moved,
        _ if is_called && is_receiver => Form::Method,
        _ if is_borrowed || is_assigned => Form::Changed,
        _ => Form::Plain,
    };
    Some(Mention { name: name.clone(), form, is_receiver })
}
