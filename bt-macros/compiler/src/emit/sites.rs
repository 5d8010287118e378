//! Each piece of the user's code is a small function.
//!
//! That keeps the user's names, borrows and `return`s apart from the machine's.

use super::Emitter;
use super::expressions::pattern;
use super::scope::{mention_all, view};
use crate::ast::{Arm, Pattern};
use crate::ir::{FieldId, NodeId, Site, SiteId, Slot};
use crate::kinds::Kind;
use crate::quoting::{mention, number};
use crate::reading::Reader;
use crate::tokens::Code;
use proc_macro2::TokenStream;

/// What a site's function is made of.
pub struct Function {
    /// The user's tokens in it, which say what bindings it needs.
    pub uses: TokenStream,
    pub body: TokenStream,
    pub returns: TokenStream,
    /// Whether it may change the context.
    pub is_effect: bool,
}

impl Function {
    pub fn query(uses: TokenStream, ty: &TokenStream, body: TokenStream) -> Self {
        Self { uses, body, returns: code!(__rt::Fallible<#ty>), is_effect: false }
    }

    pub fn effect(uses: TokenStream, ty: &TokenStream, body: TokenStream) -> Self {
        Self { is_effect: true, ..Self::query(uses, ty, body) }
    }
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn site(&self, id: SiteId, site: &Site<'a>) -> TokenStream {
        let (node, [unit, boolean, integer]) = (id.node, [code!(()), code!(__rt::bool), code!(__rt::u64)]);
        let mut more = code!();
        let mut function = match site {
            Site::Node { call, value } if self.has_children(node) => {
                return self.control_site(id, *call, value.as_ref());
            }
            Site::Node { call, value } => {
                more = code!(__why: __rt::Why);
                self.leaf_site(node, *call, value.as_ref())
            }
            Site::Inline { rust, value } => {
                more = code!(_: __rt::Why);
                self.inline_site(node, rust, value.as_ref())
            }
            Site::Signals(signals) => return self.signals_site(id, signals),

            Site::Test(cond) => {
                let (warnings, test) = (self.unobserved(node), self.condition(node, cond));
                Function::query(cond.uses(), &boolean, code!(#warnings #test))
            }
            Site::Bind(test, field) => {
                Function::query(test.uses(), &boolean, self.let_condition(node, test, Some(self.place(*field))))
            }
            Site::When(function) => {
                more = code!(__failure: &__rt::Failure);
                let answer = function.called_with(&[code!(__failure)]);
                Function::query(function.raw(), &boolean, code!(let __answer: __rt::bool = #answer; __rt::Ok(__answer)))
            }
            Site::NextItem { items, item } => {
                let (items, item) = (self.place(*items), self.place(*item));
                let body =
                    code!(#item = #items.as_mut().and_then(|__items| __items.advance()); __rt::Ok(#item.is_some()));
                Function::query(code!(), &boolean, body)
            }
            Site::Choose(choice) => Function::effect(choice.raw(), &boolean, self.choose(node, choice)),

            Site::Duration(duration) => {
                let body = code_at!(duration.span()=> __rt::Ok(__rt::Length(#duration).nanos()));
                Function::effect(duration.raw(), &integer, body)
            }
            Site::Count(count) => {
                let name = self.layout[node].node.name();
                Function::effect(count.raw(), &integer, code_at!(count.span()=> __rt::count(#name, #count)))
            }
            Site::Float(option, value) => Function::effect(
                value.raw(),
                &integer,
                code_at!(value.span()=> __rt::float(#option, (#value) as __rt::f64)),
            ),
            Site::Arm { scrutinee, arms, value } => {
                let uses = [*scrutinee].into_iter().chain(arms.iter().flat_map(|arm| &arm.guard)).map(Code::raw);
                Function::effect(code!(#(#uses,)*), &integer, self.arm(node, scrutinee, arms, value.as_ref()))
            }

            // The `if` keeps what follows a `todo!();` from being unreachable.
            Site::Statements(rust) => {
                let statements = self.with_places(node, rust);
                Function::effect(rust.raw(), &unit, code_at!(rust.span()=> if true { #statements; } __rt::Ok(())))
            }
            Site::Value { value, into, moved } => Function::effect(
                value.raw(),
                &unit,
                self.value(node, &self.with_places(node, value), into.as_ref(), moved),
            ),
            Site::Items(items, field) => {
                let (place, holder) =
                    (self.place(*field), crate::quoting::shown_at(items.span(), self.items_type(node)));
                let ty = if let Kind::Loop(crate::ast::Repeat::ForEach { item, .. }, _) = &self.layout[node].node.kind {
                    item.ty.as_ref()
                } else {
                    None
                };
                Function::effect(
                    items.raw(),
                    &unit,
                    code_at!(items.span()=> #place = __rt::Some(#holder::<#ty>::new(#items)); __rt::Ok(())),
                )
            }
            Site::Hook { function, takes_status } => {
                more = code!(__status: __rt::Status);
                let cx = &self.tree.context.name;
                let arguments: Vec<_> = [code!(#cx)].into_iter().chain(takes_status.then(|| code!(__status))).collect();
                let body = Reader::new(self.layout[node].node.name(), function.span())
                    .answer(&function.called_with(&arguments), &unit);
                Function::effect(function.raw(), &unit, body)
            }

            Site::Ranks(written) => {
                let ranks = written
                    .iter()
                    .map(|rank| rank.map_or(code!(1.0), |rank| code_at!(rank.span()=> (#rank) as __rt::f64)));
                let (uses, length) = (written.iter().flatten().map(|rank| rank.raw()), number(written.len()));
                let shown = self.show_ranks(node, written);
                let body = code!(let __ranks = [#(#ranks),*]; #shown __rt::Ok(__ranks));
                Function::effect(code!(#(#uses,)*), &code!([__rt::f64; #length]), body)
            }
            Site::Arguments(call) => {
                let (tree, arguments, state) = (self.alias(call), &call.arguments, self.subtree_state(node));
                let witness = self.shows(id).then(|| code!(__witness));
                let body = code_at!(tree.span()=> __rt::Ok(<#tree>::__arguments(#(#arguments,)* #witness)));
                Function::query(call.uses(), &code_at!(tree.span()=> <#state as __rt::State>::Params), body)
            }
        };
        if !matches!(site, Site::When(_) | Site::Hook { .. }) {
            more = code!(__input: &__rt::Input<'_>, #more);
        }
        if let Some(opening) = self.opening(id) {
            let (body, witness) = (&function.body, crate::showing::parameter());
            let comma = matches!(site, Site::Node { .. }).then(|| code!(,));
            (function.body, more) = (code!(#opening #body), code!(#more #comma #witness));
        }
        self.function(id, &code!(&mut), &more, &function)
    }

    /// `borrow` is how it takes the state, and `more` are its last parameters.
    pub(super) fn function(
        &self,
        id: SiteId,
        borrow: &TokenStream,
        more: &TokenStream,
        function: &Function,
    ) -> TokenStream {
        let Function { uses, body, returns, is_effect } = function;
        let (name, cx, context) = (self.site_name(id), &self.tree.context.name, &self.tree.context.ty);
        // A leaf's arguments may be gone after its first call, so it has its views only where it evaluates them.
        let views =
            (!matches!(self.program.sites.get(&id), Some(Site::Node { .. }))).then(|| self.views(id.node, uses));
        let (body, lints) = (self.propagating(id.node, body.clone(), uses), self.lint_levels(id.node));
        let mention = mention([cx]);
        let (parameter, narrowed) =
            if *is_effect { (code!(#cx), code!()) } else { (code!(__cx), code!(let #cx: &#context = __cx;)) };
        code! {
            #lints
            #[inline]
            fn #name(__run: #borrow __State, __kept: #borrow __Kept, #parameter: #borrow #context, #more) -> #returns {
                #narrowed #mention #views #body
            }
        }
    }

    /// Makes the user's `?` fail the node.
    pub(super) fn propagating(&self, id: NodeId, statements: TokenStream, uses: &TokenStream) -> TokenStream {
        let node = self.layout[id].node;
        Reader::new(node.name(), node.span).propagating(statements, uses)
    }

    fn value(&self, id: NodeId, value: &Code, into: Option<&Slot>, moved: &[(&Pattern, FieldId)]) -> TokenStream {
        let moves = moved.iter().map(|(pattern, field)| {
            let (written, value, mention) = (&pattern.written, self.taken(field.node, *field), mention_all(pattern));
            code!(let #written = #value; #mention)
        });
        let statement = into.map_or_else(|| code!(let __value = #value;), |into| self.store(id, into, &code!(#value)));
        code!(#(#moves)* #statement __rt::Ok(()))
    }

    fn arm(&self, id: NodeId, scrutinee: &Code, arms: &[Arm], value: Option<&Slot>) -> TokenStream {
        let cases = arms.iter().enumerate().map(|(index, Arm { pattern, guard })| {
            let (index, views, mention) =
                (number(index), value.map(|_| view(&pattern.variables)), mention(&pattern.variables));
            let pattern = if value.is_some() { &pattern.by_reference } else { &pattern.written };
            let guard = guard.as_ref().map(|guard| code!(if { #views #guard }));
            code!(#pattern #guard => { #mention #index })
        });
        let (cases, span, entry) = (code!(#(#cases)*), scrutinee.span(), &self.layout[id]);
        let Some(Slot { field, ty }) = value else { return code_at!(span=> __rt::Ok(match (#scrutinee) { #cases })) };
        let (place, ty) = (self.place(*field), self.ty(ty));
        let mut store = code!(#place = __rt::Some(__value););
        if matches!(entry.node.kind, Kind::Switch { reactive: Some(_), .. }) {
            let reaches = entry
                .children
                .iter()
                .map(|&child| self.layout[child].reach())
                .enumerate()
                .filter(|(_, stops)| !stops.is_empty());
            let (indices, stops): (Vec<_>, Vec<_>) =
                reaches.map(|(index, stops)| (number(index), pattern(&(stops.start.0..stops.end.0)))).unzip();
            let counter = self.counter(entry.region);
            store = code!(if let (_, 0) #(| (#indices, #stops))* = (__index, #counter.index()) { #store });
        }
        code_at! {span=>
            let __value: #ty = #scrutinee;
            let __index = match __value { #cases };
            #store
            __rt::Ok(__index)
        }
    }

    fn choose(&self, id: NodeId, choice: &Code) -> TokenStream {
        let (context, alias) = (&self.tree.context.ty, self.chosen_alias(id));
        let (counter, variant) = (self.counter(self.layout[id].region), self.stop_variant(id));
        let event = self.tree.attributes.event.as_ref().filter(|event| code!(#event).to_string() != "()");
        let tree = event.map_or_else(
            || code_at!(choice.span()=> __tree),
            |event| code_at!(choice.span()=> __rt::any_event(__rt::PhantomData::<(#event, #context)>, __tree)),
        );
        code_at! {choice.span()=>
            let __rt::Some(__tree) = __rt::choice(#choice) else { return __rt::Ok(false) };
            #counter = #variant(__rt::Chosen::<#alias>(#tree));
            __rt::Ok(true)
        }
    }
}
