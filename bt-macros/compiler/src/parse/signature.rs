//! A tree's generics, context and parameters.

use super::{Cursor, Parser, parse_bounded};
use crate::ast::Parameter;

use crate::tokens::{self, contents, is_punct, is_word};
use proc_macro2::{Delimiter, Group, Ident, TokenTree};
use syn::parse::Parse;

impl Parser<'_> {
    pub(super) fn generics(&mut self, header: &mut Cursor) -> syn::Generics {
        if !header.0.first().is_some_and(|token| is_punct(token, '<')) {
            return syn::Generics::default();
        }
        let end = angle_depths(header.0).position(|depth| depth == 0).map_or(usize::MAX, |index| index + 1);
        let written = header.take(end);
        let message = "expected generic parameters, such as `<C: Pawn>`";
        parse_bounded(written, syn::Generics::parse)
            .map_err(|_| self.errors.over(super::stream(written), message))
            .unwrap_or_default()
    }

    /// The context and the parameters. There is always at least one.
    pub(super) fn parameters(&mut self, header: &mut Cursor, tree: &Ident, body: Option<&Group>) -> Vec<Parameter> {
        let written = header.group(Delimiter::Parenthesis).map(|group| contents(&group)).unwrap_or_default();
        let mut depths = angle_depths(&written);
        let items = written.split(|token| depths.next() == Some(0) && is_punct(token, ','));
        let mut parameters: Vec<Parameter> = Vec::new();
        for item in items.filter(|item| !item.is_empty()) {
            let unnamed = if parameters.is_empty() { None } else { Some(ident!("_unnamed_{}", parameters.len())) };
            let mut parameter = self.parameter(item, || unnamed.unwrap_or_else(|| likely_context(body)));
            if parameters.iter().any(|earlier| earlier.name == parameter.name) {
                let message = format!("there is a parameter named `{}` already: rename one", parameter.name);
                self.errors.at(parameter.name.span(), message);
                parameter.name = ident!("_unnamed_{}", parameters.len());
            }
            parameters.push(parameter);
        }
        if parameters.is_empty() {
            let reported =
                self.errors.at(tree.span(), format!("a tree needs a context: write `tree {tree}(cx: Context)`"));
            parameters.push(Parameter { name: likely_context(body), ty: reported.ty() });
        }
        self.unborrow(&mut parameters[0]);
        parameters
    }

    fn parameter(&mut self, item: &[TokenTree], likely_name: impl FnOnce() -> Ident) -> Parameter {
        let mut rest = Cursor(item);
        if let Some(span) = rest.word("mut") {
            self.errors.at(
                span,
                "remove `mut`: the context can be changed without it, and the other parameters cannot be changed",
            );
        }
        let (written, ty) = self.typed(rest.0);
        let name = parse_bounded(written, Ident::parse).ok();
        match (name, ty) {
            (Some(name), Some(ty)) => Parameter { name, ty },
            (None, Some(ty)) if matches!(&tokens::unwrapped(written)[..], [only] if is_word(only, "_")) => {
                Parameter { name: ident!("_{}", tokens::name_of(&likely_name())), ty }
            }
            (name, _) => Parameter {
                ty: self.errors.over(super::stream(item), "expected `name: Type`, as in `npc: Npc`").ty(),
                name: name.filter(|name| !tokens::is_capitalised(name)).unwrap_or_else(likely_name),
            },
        }
    }

    fn unborrow(&mut self, context: &mut Parameter) {
        if let syn::Type::Reference(reference) = &context.ty {
            let (name, inner) = (&context.name, tokens::text(&reference.elem));
            self.errors.over(reference, format!("each tick borrows the context for you: write `{name}: {inner}`"));
            context.ty = (*reference.elem).clone();
        }
    }
}

/// How many `<` are open after each token.
pub(super) fn angle_depths(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    (0..tokens.len()).scan(0_usize, |open, index| {
        let is_arrow = index > 0 && tokens::starts_with(&tokens[index - 1..], "->");
        *open += usize::from(is_punct(&tokens[index], '<'));
        *open = open.saturating_sub(usize::from(is_punct(&tokens[index], '>') && !is_arrow));
        Some(*open)
    })
}

/// For a context without a name: the first variable in the body that has a field taken of it.
fn likely_context(body: Option<&Group>) -> Ident {
    let mut pending: Vec<_> = body.cloned().into_iter().collect();
    while let Some(group) = pending.pop() {
        let tokens = contents(&group);
        if let Some(pair) = tokens.windows(2).find(|pair| is_punct(&pair[1], '.'))
            && let Ok(name) = parse_bounded(&pair[..1], Ident::parse)
        {
            return name;
        }
        pending.extend(
            tokens
                .into_iter()
                .rev()
                .filter_map(|token| if let TokenTree::Group(inner) = token { Some(inner) } else { None }),
        );
    }
    ident!("cx")
}

/// Names a context such as `Vec<T>` through an alias. Otherwise clippy asks each routine to take a slice instead.
pub(super) fn hide_from_lints(context: &mut syn::Type) {
    if crate::types::last_segment(context, &["Vec", "String", "PathBuf", "Cow"]).is_some() {
        *context = syn::parse_quote!(bt_runtime::__private::Same<#context>);
    }
}
