//! A tree's attributes and signature.

use super::signature::hide_from_lints;
use super::{Cursor, MAX_BRACKETS, MAX_DEPTH, MAX_NODES, Parser, is_braced, is_lint_level, stream};
use crate::ast::{Derivable, Derive, Node, Tree, TreeAttributes};
use crate::diagnostics::{Reported, nearest};
use crate::kinds::Kind;
use crate::tokens::{self, Code, contents, is_punct, is_word, name_of};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;

const FORM: &str = "`tree Name(cx: Context) { .. }`";

impl Parser<'_> {
    pub(super) fn tree(&mut self, rest: &mut Cursor) -> Option<Tree> {
        let start = rest.span(Span::call_site());
        let attributes = rest.attributes();
        let mut header = Cursor(rest.take_until(|token| is_block_fragment(token) || is_punct(token, ';')));
        let body = rest.group(Delimiter::Brace);
        let (visibility, name) = self.tree_name(&mut header, start)?;
        let mut generics = self.generics(&mut header);
        let mut parameters = self.parameters(&mut header, &name, body.as_ref());
        let mut context = parameters.remove(0);
        let mut context_text = tokens::text(&context.ty);
        let bounded: Vec<_> =
            generics.type_params().filter(|parameter| !parameter.bounds.is_empty()).map(tokens::text).collect();
        context_text.extend((!bounded.is_empty()).then(|| format!(" where {}", bounded.join(", "))));
        crate::lifetimes::name_all(&mut context.ty, &mut generics);
        hide_from_lints(&mut context.ty);
        let value = tokens::starts_with(header.0, "->").then(|| {
            let arrow = header.take(2)[1].span();
            self.ty(header.take_until(|token| is_word(token, "where")), arrow)
        });
        let is_unit =
            |ty: &syn::Type| matches!(crate::types::bare(ty), syn::Type::Tuple(tuple) if tuple.elems.is_empty());
        let value = value.filter(|ty| !is_unit(ty));
        match super::parse_bounded(header.0, syn::parse::Parse::parse) {
            Ok(clause) => generics.where_clause = clause,
            Err(_) => drop(self.errors.over(stream(header.0), "expected `-> Value`, `where` or the tree's `{ .. }`")),
        }

        self.variables = parameters.iter().chain([&context]).map(|parameter| name_of(&parameter.name)).collect();
        let body = self.body(body, &name);
        let mut root = Node::new(Kind::Root, name.span(), &name_of(&name), vec![body]);
        let attributes = self.tree_attributes(&attributes, &mut root, !parameters.is_empty());
        Some(Tree {
            attributes,
            visibility,
            name,
            generics,
            context,
            context_text,
            parameters,
            value,
            root,
            known_leaves: [].into(),
            mentions: std::mem::take(&mut self.mentions),
        })
    }

    fn tree_name(&mut self, header: &mut Cursor, start: Span) -> Option<(syn::Visibility, Ident)> {
        let visibility = match header.0 {
            [word, TokenTree::Group(_), ..] if is_word(word, "pub") => header.take(2),
            [word, ..] if is_word(word, "pub") => header.take(1),
            [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::None => header.take(1),
            _ => &[],
        };
        let visibility =
            super::parse_bounded(visibility, syn::parse::Parse::parse).map_err(|error| self.errors.push(error));
        let keyword = header.word("tree");
        if keyword.is_none() {
            // Only what is followed by a capitalised name and its parameters is taken for a misspelt `tree`.
            let is_signature = |tokens: &[TokenTree]| {
                matches!(tokens, [TokenTree::Ident(name), next, ..]
                    if tokens::is_capitalised(name) && (is_punct(next, '<') || matches!(next, TokenTree::Group(_))))
            };
            let Some(skipped) = (0..header.0.len().min(2)).find(|&skipped| is_signature(&header.0[skipped..])) else {
                self.errors.at(
                    header.span(start),
                    format!("`bt!` holds only trees, written {FORM}: put other items outside it"),
                );
                return None;
            };
            self.errors.at(header.span(start), format!("expected `tree`: a tree is written {FORM}"));
            header.take(skipped);
        }
        let name = super::parse_bounded::<Ident>(header.take(1), syn::parse::Parse::parse).ok();
        if let (None, Some(keyword)) = (&name, keyword) {
            self.errors.at(keyword, format!("expected the tree's name after this: {FORM}"));
        }
        Some((visibility.unwrap_or(syn::Visibility::Inherited), name?))
    }

    fn body(&mut self, body: Option<Group>, tree: &Ident) -> Node {
        let invalid = |reported: Reported| Node::new(Kind::Invalid(reported), tree.span(), "", Vec::new());
        let Some(body) = body else {
            return invalid(self.errors.at(tree.span(), format!("this tree has no nodes: a tree is written {FORM}")));
        };
        if let Some(span) = tokens::too_deep(&body.stream(), MAX_BRACKETS) {
            return invalid(self.too_deep(span));
        }
        self.nodes = 0;
        let node = self.single(&body);
        if self.nodes > MAX_NODES {
            let message = format!("a tree can have at most {MAX_NODES} nodes: move some into subtrees");
            return invalid(self.errors.at(tree.span(), message));
        }
        node
    }

    pub(super) fn too_deep(&mut self, span: Span) -> Reported {
        self.errors
            .at(span, format!("nodes can be nested at most {MAX_DEPTH} deep: move the inner ones into a subtree"))
    }

    fn tree_attributes(&mut self, groups: &[Group], root: &mut Node, has_parameters: bool) -> TreeAttributes {
        let mut attributes = TreeAttributes::default();
        let mut seen = Vec::new();
        for group in groups {
            let Some(attribute) = self.attribute(group) else { continue };
            let name = attribute.path().get_ident().map(Ident::to_string).unwrap_or_default();
            let own = ["event", "on_error", "panics", "name"];
            if let Some(meant) = nearest(&name, own) {
                if meant != name {
                    self.errors.over(attribute.path(), format!("unknown attribute `{name}`: did you mean `{meant}`?"));
                } else if seen.contains(&meant) {
                    self.errors.over(attribute.path(), format!("`{name}` is given twice: remove one"));
                }
                seen.push(meant);
                self.own_attribute(meant, group, &mut attributes, root);
            } else if name == "cfg" || is_lint_level(&name) {
                attributes.shared.push(super::repeatable(attribute));
            } else {
                self.sort_derives(attribute.meta, None, &mut attributes, has_parameters);
            }
        }
        root.label.docs = tokens::docs(&attributes.outer);
        attributes
    }

    fn own_attribute(&mut self, name: &str, group: &Group, attributes: &mut TreeAttributes, root: &mut Node) {
        let tokens = tokens::unwrapped(&contents(group));
        if name == "name" {
            root.label.name = self.name_attribute(&tokens);
            return;
        }
        let inside = Code::from(&tokens[1..]).group(Delimiter::Parenthesis).filter(|inside| !inside.is_empty());
        let inside = inside.map(Code);
        root.label.attributes.push((name.to_owned(), inside.as_ref().map(Code::text).unwrap_or_default()));
        match (name, inside) {
            ("event", Some(written)) => {
                let ty = self.ty(&written.0, group.span());
                let refusal = crate::types::is_unsized(&ty).then(|| self.errors.over(&ty, crate::types::UNSIZED_EVENT));
                attributes.event = Some(refusal.map_or(ty, |reported| reported.ty()));
            }
            ("on_error", Some(hook)) => attributes.on_error = Some(hook),
            ("panics", Some(policy)) if policy.text() == "propagate" => attributes.propagates = true,
            ("panics", Some(policy)) if policy.text() == "catch" => {}
            ("event", _) => drop(self.errors.over(group, "expected `#[event(Type)]`")),
            ("on_error", _) => drop(self.errors.over(group, "expected `#[on_error(function)]`")),
            _ => drop(self.errors.over(group, "expected `#[panics(propagate)]` or `#[panics(catch)]`")),
        }
    }

    /// Takes out the derives that concern the tree's state, and leaves all else for the struct.
    fn sort_derives(
        &mut self,
        meta: syn::Meta,
        condition: Option<TokenStream>,
        out: &mut TreeAttributes,
        has_parameters: bool,
    ) {
        let keep = |meta: TokenStream, out: &mut TreeAttributes| {
            out.outer.push(match &condition {
                Some(condition) => syn::parse_quote!(#[cfg_attr(#condition, #meta)]),
                None => syn::parse_quote!(#[#meta]),
            });
        };
        let items = meta
            .require_list()
            .and_then(|list| list.parse_args_with(Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated));
        match items {
            Ok(items) if meta.path().is_ident("cfg_attr") && condition.is_none() => {
                let mut items = items.into_iter();
                let condition = items.next().map(ToTokens::into_token_stream);
                items.for_each(|item| self.sort_derives(item, condition.clone(), out, has_parameters));
            }
            Ok(items) if meta.path().is_ident("derive") => {
                for path in items.iter().map(syn::Meta::path) {
                    let last = path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
                    let name = match last.as_str() {
                        "Clone" => Derivable::Clone,
                        "Debug" => Derivable::Debug,
                        "Serialize" => Derivable::Serialize,
                        "Deserialize" => Derivable::Deserialize,
                        "Default" if !has_parameters => continue,
                        "Default" | "Copy" | "PartialEq" | "Eq" | "PartialOrd" | "Ord" | "Hash" => {
                            let message = format!(
                                "a tree cannot derive `{last}`: it can derive `Clone`, `Debug`, `Serialize` and `Deserialize`"
                            );
                            self.errors.over(path, message);
                            continue;
                        }
                        _ => {
                            keep(quote::quote!(derive(#path)), out);
                            continue;
                        }
                    };
                    out.derives.push(Derive { name, path: path.clone(), condition: condition.clone() });
                }
            }
            _ => keep(meta.into_token_stream(), out),
        }
    }
}

fn is_block_fragment(token: &TokenTree) -> bool {
    matches!(&tokens::unwrapped(std::slice::from_ref(token))[..], [only] if is_braced(only))
}
