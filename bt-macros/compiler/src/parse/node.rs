//! Blocks of nodes, and the nodes that users define.

use super::{Cursor, MAX_DEPTH, MAX_NODES, Parser, is_braced, is_lint_level, stream};
use crate::ast::{Binding, Call, Manner, Node, Usage};
use crate::diagnostics::{Reported, nearest, suggest};
use crate::kinds::{self, Kind};
use crate::tokens::{self, Code, contents, is_punct, is_word, name_of};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

/// What is between a pair of braces.
#[derive(Default)]
pub(super) struct Block {
    pub nodes: Vec<Node>,
    pub yields: Option<(Span, Code)>,
}

impl Parser<'_> {
    /// A block where one child is expected. Several nodes form a sequence.
    pub(super) fn single(&mut self, braces: &Group) -> Node {
        let mut block = self.block(braces);
        if block.yields.is_none() && matches!(&block.nodes[..], [only] if only.binding.is_none()) {
            return block.nodes.remove(0);
        }
        let kind =
            Kind::Sequence { threshold: None, yields: block.yields.map(|(_, value)| value), manner: Manner::Plain };
        Node::new(kind, braces.span_open(), "sequence", block.nodes)
    }

    pub(super) fn block(&mut self, braces: &Group) -> Block {
        let tokens = contents(braces);
        let mut rest = Cursor(&tokens);
        let mut block = Block::default();
        let outer_variables = self.variables.len();
        let mut early_yield = false;
        while self.nodes <= MAX_NODES {
            while rest.punct(';') || rest.punct(',') {}
            if rest.is_empty() {
                break;
            }
            if let (Some((span, _)), false) = (&block.yields, early_yield) {
                self.errors.at(*span, "`yield` must be the last item of its sequence");
                early_yield = true;
            }
            if let Some(span) = rest.word("yield") {
                let value = rest.take(tokens::find(rest.0, &[";", ","]).unwrap_or(usize::MAX));
                let value =
                    if value.is_empty() { self.missing(span, "expected a value after `yield`") } else { value.into() };
                block.yields = Some((span, value));
            } else {
                block.nodes.push(self.item(&mut rest, braces.span_close()));
            }
        }
        self.variables.truncate(outer_variables);
        block
    }

    /// Stands in for an expression that is not there.
    pub(super) fn missing(&mut self, span: Span, message: impl std::fmt::Display) -> Code {
        self.errors.at(span, message).into()
    }

    /// A node with its attributes and its `let`, up to the separator.
    pub(super) fn item(&mut self, rest: &mut Cursor, end: Span) -> Node {
        let attributes = rest.attributes();
        let binding = rest.word("let").map(|keyword| self.let_binding(rest, keyword));
        let start = rest.0;
        let mut node = self.node(rest, end);
        let last = start[..start.len() - rest.0.len()].last();
        let is_closed =
            last.is_none_or(|last| tokens::unwrapped(std::slice::from_ref(last)).last().is_some_and(is_braced));
        if let Some(next) = rest.0.first().filter(|next| !is_closed && !is_separator(next)) {
            if matches!(next, TokenTree::Ident(_)) || is_punct(next, '#') {
                self.errors.at(last.map_or(end, TokenTree::span), "expected `;` after this node");
            } else {
                rest.0 = start;
                node = self.not_a_node(rest, end);
            }
        }
        if let Some(binding) = binding {
            self.variables.extend(binding.pattern.variables.iter().map(name_of));
            node.label.attributes.push(("let".to_owned(), tokens::text(&binding.pattern.written)));
            node.binding = Some(binding);
        }
        self.node_attributes(&attributes, &mut node);
        node
    }

    fn let_binding(&mut self, rest: &mut Cursor, keyword: Span) -> Binding {
        let mut angles = 0_isize;
        let ends = |token: &TokenTree| {
            angles += isize::from(is_punct(token, '<')) - isize::from(is_punct(token, '>'));
            is_punct(token, ';') || is_punct(token, '=') && angles <= 0
        };
        let left = rest.take(rest.0.iter().position(ends).unwrap_or(usize::MAX));
        rest.punct('=');
        self.binding(left, keyword)
    }

    pub(super) fn node(&mut self, rest: &mut Cursor, end: Span) -> Node {
        self.nodes += 1;
        if self.depth == MAX_DEPTH {
            let span = rest.span(end);
            rest.take(usize::MAX);
            return invalid(self.too_deep(span), span);
        }
        self.depth += 1;
        let node = self.node_within_limits(rest, end);
        self.depth -= 1;
        node
    }

    fn node_within_limits(&mut self, rest: &mut Cursor, end: Span) -> Node {
        if let Some(braces) = rest.group(Delimiter::Brace) {
            return self.single(&braces);
        }
        if let [s, colon, TokenTree::Ident(name), ..] = rest.0
            && is_word(s, "s")
            && is_punct(colon, ':')
        {
            rest.take(3);
            return self.script(name, rest);
        }
        if let [TokenTree::Group(fragment), tail @ ..] = rest.0
            && fragment.delimiter() == Delimiter::None
        {
            // A path or an expression from `macro_rules!`: parse it as if it were written out.
            let opened = [&contents(fragment), tail].concat();
            let mut inner = Cursor(&opened);
            let node = self.node_within_limits(&mut inner, end);
            rest.take(1 + tail.len().saturating_sub(inner.0.len()));
            return node;
        }
        let Some((mut call, length)) = path(rest.0) else { return self.not_a_node(rest, end) };
        rest.take(length);
        let arguments = rest.group(Delimiter::Parenthesis);
        let arguments = arguments.or_else(|| call.is_bare().then(|| self.missing_parentheses(&call.name, rest))?);
        let braces = rest.group(Delimiter::Brace);
        let keyword = call.keyword();
        // `r#try` is a user's leaf, since only the keyword is ours.
        if call.is_bare()
            && let Some(built_in) = kinds::keyword(&call.name.to_string())
                .or_else(|| self.misspelt_built_in(&call.name, arguments.as_ref(), braces.as_ref(), rest))
        {
            return self.built_in((built_in, call.name.span()), arguments.as_ref(), braces.as_ref(), rest);
        }
        if let Some(meant) = self.status_as_node(&call) {
            return meant;
        }
        if call.is_bare() && super::KEY_TESTS.contains(&keyword.as_str()) {
            let test: Vec<_> = call.path.into_iter().chain(arguments.map(TokenTree::Group)).collect();
            let mut node = Node::new(Kind::Test(self.condition(&test, end)), call.name.span(), "condition", Vec::new());
            node.label.arguments = tokens::text(stream(&test));
            node.label.written = stream(&test);
            if let Some(braces) = braces {
                self.errors.at(
                    braces.span_open(),
                    format!("a condition has no children: write `guard({keyword}(..)) {{ .. }}`"),
                );
            }
            return node;
        }
        let span = call.name.span();
        let written = arguments.as_ref().map(Group::stream).unwrap_or_default();
        let is_tree = call.names_a_type() || call.is_bare() && self.trees.contains(&call.name.to_string());
        let children = braces.as_ref().map(|braces| self.children(&keyword, braces)).unwrap_or_default();
        call.usage = match braces {
            _ if is_tree => Usage::Subtree,
            Some(_) => Usage::Control { children: children.len() },
            None => Usage::Action,
        };
        let kind = match (self.complete_call(call, arguments.as_ref()), braces) {
            (Err(reported), _) => Kind::Invalid(reported),
            (_, Some(_)) if is_tree => Kind::Invalid(
                self.errors.at(span, format!("the subtree `{keyword}` takes no children: remove the `{{ .. }}`")),
            ),
            (Ok(call), Some(_)) => Kind::Control(call),
            (Ok(call), None) if is_tree => Kind::Subtree(call),
            (Ok(call), None) => Kind::Leaf(call),
        };
        let mut node = Node::new(kind, span, &keyword, children);
        node.label.arguments = tokens::text(&written);
        node.label.written = written;
        node
    }

    /// Gives a call its arguments.
    pub(super) fn complete_call(&mut self, mut call: Call, parentheses: Option<&Group>) -> Result<Call, Reported> {
        self.mentions.call(&call);
        let (name, tokens) = (call.keyword(), parentheses.map(contents).unwrap_or_default());
        for argument in tokens::list(&tokens) {
            if argument.is_empty() {
                return Err(self.errors.at(call.name.span(), format!("`{name}` has a `,` too many")));
            }
            if let Some((key, _)) = tokens::named(argument) {
                let message = format!("`{name}` takes its arguments by position: remove `{key} =`");
                return Err(self.errors.at(key.span(), message));
            }
            call.arguments.push(argument.into());
        }
        if call.usage != Usage::Subtree && call.is_bare() {
            self.leaves.insert(name);
        }
        Ok(call)
    }

    /// The children of a node that is not a sequence.
    pub(super) fn children(&mut self, keyword: &str, braces: &Group) -> Vec<Node> {
        let block = self.block(braces);
        if let Some((span, _)) = block.yields {
            self.errors.at(
                span,
                format!("`yield` belongs in a sequence, not in `{keyword}`: wrap the nodes in `sequence {{ .. }}`"),
            );
        }
        block.nodes
    }

    fn script(&mut self, name: &Ident, rest: &mut Cursor) -> Node {
        let written = rest.group(Delimiter::Parenthesis).map(|group| contents(&group)).unwrap_or_default();
        let children = rest.group(Delimiter::Brace).map(|braces| self.children("a script", &braces));
        let mut node = Node::new(Kind::Script, name.span(), &name_of(name), children.unwrap_or_default());
        node.label.written = stream(&written);
        for attribute in tokens::list(&written) {
            let (key, value) = tokens::named(attribute).unzip();
            let text = value.and_then(|value| attribute_text(&value.into()));
            match (key, text) {
                (Some(key), _) if node.label.attributes.iter().any(|(earlier, _)| *earlier == name_of(key)) => {
                    self.errors.at(key.span(), format!("`{key}` is given twice: remove one"));
                }
                (Some(key), Some(text)) => node.label.attributes.push((name_of(key), text)),
                _ => {
                    let span = attribute.first().map_or(name.span(), TokenTree::span);
                    self.errors.at(span, "a script's attributes are fixed text: write `name = \"text\"`");
                }
            }
        }
        node
    }

    pub(super) fn node_attributes(&mut self, groups: &[Group], node: &mut Node) {
        let mut docs = Vec::new();
        for group in groups {
            let tokens = tokens::unwrapped(&contents(group));
            let Some(TokenTree::Ident(key)) = tokens.first() else {
                self.errors.over(group, "expected an attribute, such as `#[name = \"flee\"]`");
                continue;
            };
            let name = key.to_string();
            match (name.as_str(), &tokens[1..]) {
                ("doc", _) => docs.extend(self.attribute(group)),
                (level, _) if is_lint_level(level) => node.lints.extend(self.attribute(group).map(super::repeatable)),
                ("name", _) if node.label.name.is_none() => node.label.name = self.name_attribute(&tokens),
                ("weight" | "score", [equals, value @ ..])
                    if is_punct(equals, '=') && !value.is_empty() && node.rank.is_none() =>
                {
                    node.label.attributes.push((name, Code::from(value).text()));
                    node.rank = Some((key.clone(), value.into()));
                }
                (other, _) => {
                    let message = match other {
                        "weight" | "score" if node.rank.is_none() => format!("expected `#[{name} = number]`"),
                        "weight" | "score" | "name" => format!("this node has a `{name}` already: remove one"),
                        "cfg" | "cfg_attr" => {
                            "`#[cfg]` does not work on a node: put it on two versions of a subtree or leaf, \
                                               or write `guard(cfg!(..)) { .. }`"
                                .to_owned()
                        }
                        _ => format!("unknown attribute `{name}`: {}", suggest(&name, &["name", "weight", "score"])),
                    };
                    let placeholder = self.missing(key.span(), message);
                    if let Some(meant) = nearest(other, ["weight", "score"]) {
                        node.rank.get_or_insert((Ident::new(meant, key.span()), placeholder));
                    }
                }
            }
        }
        if !docs.is_empty() {
            node.label.docs = tokens::docs(&docs);
        }
    }

    pub(super) fn name_attribute(&mut self, tokens: &[TokenTree]) -> Option<String> {
        if let [_, equals, value @ ..] = tokens
            && is_punct(equals, '=')
            && let Some(syn::Lit::Str(name)) = Code::from(value).literal()
        {
            return Some(name.value());
        }
        self.errors.over(stream(tokens), "a name is a string: write `#[name = \"flee\"]`");
        None
    }
}

pub(super) fn invalid(reported: Reported, span: Span) -> Node {
    Node::new(Kind::Invalid(reported), span, "", Vec::new())
}

pub(super) fn is_separator(token: &TokenTree) -> bool {
    is_punct(token, ';') || is_punct(token, ',')
}

/// The path that `tokens` starts with, as a call without arguments, and its length.
pub fn path(tokens: &[TokenTree]) -> Option<(Call, usize)> {
    let is_name = |ident: &Ident| ident == "dyn" || ident == "try" || syn::parse2::<Ident>(code!(#ident)).is_ok();
    let mut length = if tokens::starts_with(tokens, "::") { 2 } else { 0 };
    loop {
        let TokenTree::Ident(name) = tokens.get(length)? else { return None };
        length += 1;
        let rest = &tokens[length..];
        let continues = tokens::starts_with(rest, "::");
        if continues && !rest.get(2).is_some_and(|token| is_punct(token, '<')) {
            length += 2;
            continue;
        }
        let is_arguments =
            |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis);
        let generic = if continues {
            rest.windows(2).position(|pair| is_punct(&pair[0], '>') && is_arguments(&pair[1]))? + 1
        } else {
            0
        };
        let turbofish: TokenStream = stream(&rest[..generic]);
        let call = Call {
            path: stream(&tokens[..length]),
            name: name.clone(),
            turbofish,
            arguments: Vec::new(),
            usage: Usage::Action,
        };
        return is_name(name).then_some((call, length + generic));
    }
}

/// What a script reads for an attribute. `None` unless it is a literal.
fn attribute_text(value: &Code) -> Option<String> {
    value.decimal().or_else(|| match value.literal() {
        Some(syn::Lit::Str(text)) => Some(text.value()),
        Some(_) => Some(value.text()),
        None => Some(value.text()).filter(|text| text.parse::<bool>().is_ok()),
    })
}
