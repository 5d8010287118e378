//! Reads a leaf's options and parameters, and reports what a tree could not call.

use super::Role;
use crate::diagnostics::{Errors, nearest};
use crate::parse::{Arguments, KEY_TESTS, is_built_in};
use crate::tokens::{self, Code, is_capitalised, is_punct, name_of};
use crate::types;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};

/// A function whose body is left unparsed, so that an editor can complete inside it.
pub struct Function {
    pub attributes: Vec<syn::Attribute>,
    pub visibility: syn::Visibility,
    pub signature: syn::Signature,
    body: TokenTree,
}

pub struct Leaf {
    pub role: Role,
    pub parameters: Vec<Parameter>,
    /// What the first parameter refers to, or the option `context`.
    pub context: Option<syn::Type>,
    pub on_halt: Option<Code>,
    pub on_exit: Option<Code>,
    /// It is empty only for a condition that takes the event, and depends on nothing else.
    pub observe: Option<Vec<Code>>,
    pub as_value: bool,
    pub local: bool,
    pub children: Option<(usize, usize)>,
    /// The options, as text.
    pub attributes: Vec<(String, String)>,
}

pub struct Parameter {
    pub source: Source,
    pub pattern: TokenStream,
    /// For a marked parameter, the type inside the `&mut` or `Option<&_>`.
    pub ty: syn::Type,
}

/// What fills a parameter.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Context,
    Children,
    Argument,
    State,
    Memory,
    Now,
    Event,
    Waker,
}

const MARKS: [(&str, Source); 5] = [
    ("state", Source::State),
    ("memory", Source::Memory),
    ("now", Source::Now),
    ("event", Source::Event),
    ("waker", Source::Waker),
];

impl Source {
    /// The attribute that marks it, if any does.
    pub fn mark(self) -> &'static str {
        MARKS.iter().find(|(_, source)| *source == self).map_or("", |(name, _)| name)
    }
}

impl Function {
    pub fn parse(item: TokenStream) -> Option<Self> {
        let function = |input: ParseStream| {
            let attributes = input.call(syn::Attribute::parse_outer)?;
            Ok(Self { attributes, visibility: input.parse()?, signature: input.parse()?, body: input.parse()? })
        };
        function.parse2(item).ok().filter(|function| !is_punct(&function.body, ';'))
    }

    /// Under an `if`, since braces around a lone field would say that it cannot be borrowed.
    pub fn parsed_body(&self) -> Option<syn::Expr> {
        let body = &self.body;
        crate::reads::parsed(&code!(if true #body))
    }

    /// Whether trees in other modules may use it, and so must not see its private types.
    pub fn is_shared(&self) -> bool {
        !matches!(self.visibility, syn::Visibility::Inherited)
    }

    /// Its `cfg`s, and the lints that it allows, which hold for what is generated from it too.
    pub fn shared_attributes(&self) -> TokenStream {
        let is_shared =
            |attribute: &&syn::Attribute| ["cfg", "allow", "expect"].iter().any(|name| attribute.path().is_ident(name));
        self.attributes
            .iter()
            .filter(is_shared)
            .cloned()
            .map(crate::parse::repeatable)
            .map(ToTokens::into_token_stream)
            .collect()
    }

    fn take_second_role(&mut self, errors: &mut Errors) {
        let is_role =
            |attribute: &mut syn::Attribute| Role::ALL.iter().any(|role| attribute.path().is_ident(role.keyword()));
        for attribute in self.attributes.extract_if(.., is_role) {
            errors.over(
                attribute,
                "a function is one kind of leaf: remove this; a condition can be used as a node as it is",
            );
        }
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, signature, body } = self;
        tokens.extend(code!(#(#attributes)* #visibility #signature #body));
    }
}

impl Leaf {
    /// Takes the marks off the function's parameters. `None` if it can have no struct beside it.
    pub fn new(role: Role, options: TokenStream, function: &mut Function, errors: &mut Errors) -> Option<Self> {
        let (parameters, observe, attributes) = Default::default();
        let mut leaf = Self {
            role,
            parameters,
            context: None,
            on_halt: None,
            on_exit: None,
            observe,
            as_value: false,
            local: false,
            children: None,
            attributes,
        };
        function.take_second_role(errors);
        let signature = &mut function.signature;
        if role == Role::Control {
            crate::lifetimes::share_with_children(signature);
        }
        leaf.read_parameters(signature, errors);
        if let Some(receiver) = signature.receiver() {
            errors.over(
                receiver,
                "a leaf cannot be a method: write a free function whose first parameter is the context",
            );
            return None;
        }
        leaf.read_options(options, signature, errors);
        leaf.check_function(signature, errors);

        Some(leaf)
    }

    pub fn parameter(&self, source: Source) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.source == source)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.source == Source::Argument)
    }

    fn read_parameters(&mut self, signature: &mut syn::Signature, errors: &mut Errors) {
        let is_async = signature.asyncness.is_some() && self.role == Role::Action;
        let leading: &[_] = match self.role {
            Role::Control => &[Source::Context, Source::Children],
            _ if is_async => &[],
            _ => &[Source::Context],
        };
        let mut leading = leading.iter().copied();
        for input in &mut signature.inputs {
            let syn::FnArg::Typed(input) = input else { continue };
            let source = self
                .take_mark(&mut input.attrs, is_async, errors)
                .or_else(|| leading.next())
                .unwrap_or(Source::Argument);
            let ty = self.inner_type(source, &input.ty, is_async, &signature.generics).unwrap_or_else(|message| {
                errors.over(&input.ty, message);
                (*input.ty).clone()
            });
            if let (Source::Context, syn::Type::Reference(reference)) = (source, types::bare(&ty)) {
                self.context = Some((*reference.elem).clone());
            }
            let pattern = match &*input.pat {
                syn::Pat::Ident(name) => name.ident.to_token_stream(),
                other => other.to_token_stream(),
            };
            self.parameters.push(Parameter { source, pattern, ty });
        }
        if self.role == Role::Control && leading.next().is_some() {
            errors
                .at(signature.ident.span(), "a control node starts with `cx: &mut C, children: &mut impl Children<C>`");
        }
    }

    fn take_mark(&self, attributes: &mut Vec<syn::Attribute>, is_async: bool, errors: &mut Errors) -> Option<Source> {
        let mut found = None;
        attributes.retain(|attribute| {
            let written = attribute.path().get_ident().map(name_of).unwrap_or_default();
            let meant = nearest(&written, MARKS.map(|(name, _)| name));
            let Some(&(name, source)) = MARKS.iter().find(|(name, _)| Some(*name) == meant) else { return true };
            let message = if written != name {
                format!("unknown attribute `{written}`: did you mean `{name}`?")
            } else if self.role == Role::Condition && matches!(source, Source::State | Source::Memory) {
                format!("a condition cannot have `#[{name}]`: it is a pure test of the context and its arguments")
            } else if self.role == Role::Control && source == Source::Waker {
                "a control node cannot have `#[waker]`: wait in one of its children".into()
            } else if is_async && source != Source::Now {
                format!("an async action cannot have `#[{name}]`, since it outlives the tick: use local variables and arguments")
            } else if found.is_some() || self.parameter(source).is_some() {
                format!("there can be one `#[{name}]` parameter, with no other mark: use a struct or a tuple to hold more")
            } else {
                String::new()
            };
            if !message.is_empty() {
                errors.over(attribute, message);
            }
            found = Some(source);
            false
        });
        found
    }

    fn inner_type(
        &self,
        source: Source,
        ty: &syn::Type,
        is_async: bool,
        generics: &syn::Generics,
    ) -> Result<syn::Type, &'static str> {
        let reference = |ty| if let syn::Type::Reference(reference) = types::bare(ty) { Some(reference) } else { None };
        let stored = match source {
            Source::Context => {
                let reference = reference(ty).ok_or(
                    "the first parameter is the context: write `&mut Context` or `&Context`, and arguments after it",
                )?;
                if self.role == Role::Control && is_children(&reference.elem) {
                    return Err("the context comes first: write `cx: &mut C, children: &mut impl Children<C>`");
                }
                if self.role == Role::Condition && reference.mutability.is_some() {
                    return Err("a condition cannot change the context: take it by `&`, or make this an `#[action]`");
                }
                return Ok(ty.clone());
            }
            Source::Argument
                if is_async
                    && types::borrows(ty)
                    && !matches!(types::bare(ty), syn::Type::ImplTrait(_))
                    && super::borrows::lendable(ty).is_none() =>
            {
                return Err(
                    "an async action outlives the tick, so it can borrow only through a plain `&T` or `&mut T`: pass this by value",
                );
            }
            Source::Children if reference(ty).is_none_or(|reference| reference.mutability.is_none()) => {
                return Err(
                    "a control node's second parameter is `children: &mut impl Children<C>`; arguments come after it",
                );
            }
            Source::Waker if reference(ty).is_none_or(|reference| reference.mutability.is_some()) => {
                return Err("the tree lends its waker to the leaf: write `&Waker`, and clone it to keep it");
            }
            Source::Children | Source::Argument | Source::Now | Source::Waker => return Ok(ty.clone()),
            Source::State | Source::Memory => {
                &reference(ty)
                    .filter(|reference| reference.mutability.is_some())
                    .ok_or("the tree lends this to the leaf: write `&mut Type`")?
                    .elem
            }
            Source::Event => {
                &types::argument_of(ty, &["Option"])
                    .and_then(reference)
                    .ok_or("a tick may carry no event: write `Option<&Type>`")?
                    .elem
            }
        };
        if source == Source::Event && types::is_unsized(stored) {
            return Err(types::UNSIZED_EVENT);
        }
        if types::borrows(stored) || !types::generics_in(stored, generics).is_empty() {
            return Err(
                "the tree holds this, so it must be one type that owns its data: it cannot borrow or be generic",
            );
        }
        Ok((**stored).clone())
    }

    fn read_options(&mut self, options: TokenStream, signature: &syn::Signature, errors: &mut Errors) {
        let tokens: Vec<_> = options.into_iter().collect();
        let mut options = Arguments::new(self.role.keyword(), Span::call_site(), &tokens);
        if self.role == Role::Condition {
            if let Some(list) = options.value(errors, "observe") {
                self.read_sources(&list, errors);
            }
        } else {
            self.on_halt = options.value(errors, "on_halt");
            self.on_exit = options.value(errors, "on_exit");
            self.as_value = options.flag(errors, "value").is_some();
        }
        if self.role == Role::Control {
            self.children = options.value(errors, "children").and_then(|count| children(&count, errors));
        }
        if self.role == Role::Action {
            let local = options.flag(errors, "local");
            if let (Some(span), None) = (local, signature.asyncness) {
                errors.at(span, "`local` is for an `async fn` that is not `Send`: remove it");
            }
            self.local = local.is_some();
            if let Some(context) = options.value(errors, "context") {
                self.context = Some(syn::Type::Verbatim(context.raw()));
            }
        }
        let hook = [("on_halt", &self.on_halt), ("on_exit", &self.on_exit)]
            .into_iter()
            .find_map(|(name, hook)| Some((name, hook.as_ref()?)));
        if let (true, Some((name, hook)), None) = (options.finish(errors), hook, &self.context)
            && self.parameter(Source::Context).is_none()
        {
            errors.over(
                hook.raw(),
                format!("`{name}` is given the context, which this action does not name: add `context = Type`"),
            );
        }
        self.attributes = options.attributes;
    }

    fn read_sources(&mut self, list: &Code, errors: &mut Errors) {
        let inside = list.group(Delimiter::Bracket).unwrap_or_default();
        let sources = tokens::list(&inside);
        if list.group(Delimiter::Bracket).is_some() && sources.is_empty() && self.parameter(Source::Event).is_some() {
            self.observe = Some(Vec::new());
            return;
        }
        let Some(context) = self.parameter(Source::Context).map(|context| context.pattern.to_string()) else {
            errors.over(list.raw(), "`observe` names fields of the context, so the condition must take one");
            return;
        };
        if sources.is_empty() || sources.iter().any(|source| source.is_empty()) {
            errors
                .over(list.raw(), "`observe` takes a list of the context's keys: write `observe = [hp, squad.alarm]`");
        }
        let field = |source: &[TokenTree]| match source {
            [first, dot, rest @ ..] if first.to_string() == context && is_punct(dot, '.') => rest.into(),
            _ => source.into(),
        };
        self.observe = Some(sources.into_iter().map(field).collect());
    }

    fn check_function(&self, signature: &syn::Signature, errors: &mut Errors) {
        let (name, span) = (name_of(&signature.ident), signature.ident.span());
        if is_built_in(&name) && name != "try" || KEY_TESTS.contains(&name.as_str()) {
            errors.at(span, format!("`{name}` is a built-in node: give this function another name"));
        } else if is_capitalised(&signature.ident) {
            errors.at(
                span,
                "in a tree, a name that starts with a capital letter is a subtree: write this one in `snake_case`",
            );
        }
        if let (Some(keyword), true) = (&signature.asyncness, self.role != Role::Action) {
            errors.over(
                keyword,
                format!("only an `#[action]` can be async: a {} answers within the tick", self.role.keyword()),
            );
        }
        if matches!(signature.safety, syn::Safety::Unsafe(_)) {
            errors.at(span, "a leaf cannot be `unsafe`: use an `unsafe` block inside it");
        }
        match &signature.output {
            syn::ReturnType::Default if self.role == Role::Condition => {
                drop(errors.at(span, "a condition returns `bool`: add `-> bool`"))
            }
            syn::ReturnType::Type(_, ty)
                if signature.asyncness.is_some() && !super::returns::is_fixed(ty, &signature.generics) =>
            {
                errors.over(
                    ty,
                    "the tree stores this action's future, so its result must be one type that owns its data",
                );
            }
            _ => {}
        }
    }
}

fn is_children(ty: &syn::Type) -> bool {
    matches!(types::bare(ty), syn::Type::ImplTrait(_) | syn::Type::TraitObject(_))
        && tokens::mentions(ty.to_token_stream()).contains("Children")
}

/// `2`, `1..`, `1..4` or `1..=3`, as the least and the most.
fn children(written: &Code, errors: &mut Errors) -> Option<(usize, usize)> {
    let text = written.text().replace(' ', "");
    let number = |text: &str, absent: usize| if text.is_empty() { Some(absent) } else { text.parse().ok() };
    let bounds = match text.split_once("..") {
        None => number(&text, 0).map(|count| (count, count)),
        Some((least, "")) => number(least, 0).zip(Some(usize::MAX)),
        Some((least, most)) => number(least, 0).zip(match most.strip_prefix('=') {
            Some(most) => most.parse().ok(),
            None => number(most, 0).and_then(|end| end.checked_sub(1)),
        }),
    };
    let bounds = bounds.filter(|(least, most)| least <= most);
    if bounds.is_none() {
        errors.over(written.raw(), "`children` is a number or a range of numbers, such as `2`, `1..` or `1..=3`");
    }
    bounds
}
