//! The text of a node that goes into a save's fingerprint. It is part of the format, so it must not change.

use crate::ast::{Arm, Binding, Tree};
use crate::ir::NodeId;
use crate::kinds::Kind;
use crate::layout::Layout;
use crate::tokens::{contents, is_punct, is_word};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// All that is written for a node, but not its children, its name, its docs or its layout.
pub fn of(layout: &Layout, id: NodeId) -> String {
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
    let (keyword, rest) = match (&node.kind, node.label.keyword.as_str()) {
        (Kind::Root, _) => ("tree", signature(layout.tree)),
        (Kind::Subtree(_), _) => ("tree", code!((#arguments))),
        (Kind::Sequence { yields: Some(value), .. }, _) => {
            let value = value.raw();
            ("sequence", code!(yield #value))
        }
        (_, "fallback") if !matches!(node.kind, Kind::Script) => ("selector", code!((#arguments))),
        (_, "parallele") if !matches!(node.kind, Kind::Script) => ("parallel", code!((#arguments))),
        (_, keyword) => (keyword, code!((#arguments))),
    };
    let script = matches!(node.kind, Kind::Script).then(|| code!(s:));
    let mut words = Vec::new();
    spell(code!(#arm #rank #binding #script), &mut words);
    words.push(keyword.to_owned());
    spell(rest, &mut words);
    words.join(" ")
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
