//! The text by which a save knows a node. It is part of the format, so it must not change.

use crate::ast::{Arm, Binding, Manner, Tree};
use crate::ir::NodeId;
use crate::kinds::Kind;
use crate::layout::Layout;
use crate::tokens::{contents, is_punct, is_word};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// All that is written for a node, but not its children, its name, its docs or its layout. And its shape: the same
/// without literals, and without what comes after its children.
pub fn of(layout: &Layout, id: NodeId) -> (String, String) {
    let node = layout[id].node;
    let arm = layout[id].parent.and_then(|parent| match &layout[parent].node.kind {
        Kind::Switch { arms, .. } => arms.get(layout[parent].children.binary_search(&id).ok()?),
        _ => None,
    });
    let arm = arm.map(|Arm { pattern, guard }| {
        let (pattern, guard) = (&pattern.written, guard.iter().map(|guard| guard.raw()));
        code!(#pattern #(if #guard)* =>)
    });
    let rank = node.rank.as_ref().map(|(name, value)| (name, value.raw())).map(|(name, value)| code!(#name = #value;));
    let binding = node.binding.as_ref().map(|Binding { pattern, ty }| {
        let (pattern, ty) = (&pattern.written, ty.iter());
        code!(let #pattern #(: #ty)* =)
    });
    let arguments = &node.label.written;
    let (keyword, head) = match (&node.kind, node.label.keyword.as_str()) {
        (Kind::Root, _) => ("tree", signature(layout.tree)),
        (Kind::Subtree(_), _) => ("tree", code!((#arguments))),
        (_, "fallback") if !matches!(node.kind, Kind::Script) => ("selector", code!((#arguments))),
        (_, "parallele") if !matches!(node.kind, Kind::Script) => ("parallel", code!((#arguments))),
        (_, keyword) => (keyword, code!((#arguments))),
    };
    let script = matches!(node.kind, Kind::Script).then(|| code!(s:));
    let (rest, head) = match node.kind {
        Kind::Sequence { yields: Some(ref value), manner, .. } => {
            // Format 1 had only plain sequences, and left their options out.
            let (value, options) = (value.raw(), (manner != Manner::Plain).then_some(&head));
            (Some(code!(#options yield #value)), code!(#head yield))
        }
        Kind::Try { has_undo, has_finally } => {
            let (undo, finally) = (has_undo.then(|| code!(undo)), has_finally.then(|| code!(finally)));
            (Some(code!(#undo #finally)), code!())
        }
        _ => (None, head),
    };
    let (before, bound, head) = (spelt(code!(#arm #rank)), spelt(code!(#binding #script)), spelt(head));
    let line = |before: &[String], rest: &[String]| {
        let start = before.iter().chain(&bound).map(String::as_str).chain([keyword]);
        start.chain(rest.iter().map(String::as_str)).collect::<Vec<_>>().join(" ")
    };
    let text = line(&before, rest.map(spelt).as_ref().unwrap_or(&head));
    // The literals in a type say what a value is.
    let head = if id == NodeId::ROOT { head } else { without_literals(head) };
    (text, line(&without_literals(before), &head))
}

fn spelt(tokens: TokenStream) -> Vec<String> {
    let mut words = Vec::new();
    spell(tokens, &mut words);
    words
}

/// Puts `#` for each literal, with its sign. The index in `pair.0` is no literal.
fn without_literals(words: Vec<String>) -> Vec<String> {
    let mut shape: Vec<String> = Vec::new();
    for word in words {
        let last = |back: usize| shape.len().checked_sub(back).map_or("", |index| shape[index].as_str());
        let is_literal = word.starts_with(|letter: char| letter.is_ascii_digit())
            || word.len() > 1 && word.contains(['"', '\''])
            || matches!(word.as_str(), "true" | "false");
        if !is_literal || last(1) == "." && last(2) != "." {
            shape.push(word);
            continue;
        }
        let follows_operand = last(2).ends_with(|letter: char| letter.is_alphanumeric() || "_#)]}?".contains(letter));
        shape.pop_if(|last| last == "-" && !follows_operand);
        shape.push("#".to_owned());
    }
    shape
}

fn signature(tree: &Tree) -> TokenStream {
    let (names, types): (Vec<_>, Vec<_>) =
        tree.parameters.iter().map(|parameter| (&parameter.name, &parameter.ty)).unzip();
    let value = tree.value.iter();
    code!((#(#names: #types),*) #(-> #value)*)
}

/// Adds a word for each token, except doc comments, empty parentheses and a comma that ends a list.
fn spell(tokens: TokenStream, words: &mut Vec<String>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = &tokens[..];
    while let Some((token, tail)) = rest.split_first() {
        rest = tail;
        match token {
            _ if is_punct(token, '#') && tail.first().is_some_and(is_doc) => rest = &tail[1..],
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis if !group.stream().is_empty() => ("(", ")"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Parenthesis | Delimiter::None => {
                        spell(group.stream(), words);
                        continue;
                    }
                };
                words.push(open.to_owned());
                spell(group.stream(), words);
                words.pop_if(|last| last == ",");
                words.push(close.to_owned());
            }
            _ => words.push(token.to_string()),
        }
    }
}

fn is_doc(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if contents(group).first().is_some_and(|name| is_word(name, "doc")))
}
